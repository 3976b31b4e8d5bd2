// Times each package's three operations in short batches that take turns, so noise hits all alike.
import { ml_kem768 as noble } from "@noble/post-quantum/ml-kem.js";
import kyber from "crystals-kyber";
import { createMlKem768 } from "mlkem";

const ROUNDS = 25;
const BATCH_MS = 15;
const WARM_UP_MS = 300;
const KEYS = 32; // with one, the processor would learn the matrix's rejections by heart

// Each has keygen() -> [ek, dk], encaps(ek) -> [ct, ss] and decaps(ct, dk) -> ss.
async function contenders(load, pqclean) {
  const ours = (kem) => ({
    keygen: () => pair(kem.keygen(), "ek", "dk"),
    encaps: (ek) => pair(kem.encaps(ek), "ct", "ss"),
    decaps: kem.decaps,
  });
  const mlkem = await createMlKem768();
  return {
    kemgen: ours(await load()),
    "kemgen, scalar": ours(await load({ simd: false })),
    pqclean,
    "@noble/post-quantum": {
      keygen: () => pair(noble.keygen(), "publicKey", "secretKey"),
      encaps: (ek) => pair(noble.encapsulate(ek), "cipherText", "sharedSecret"),
      decaps: (ct, dk) => noble.decapsulate(ct, dk),
    },
    mlkem: {
      keygen: () => mlkem.generateKeyPair(),
      encaps: (ek) => mlkem.encap(ek),
      decaps: (ct, dk) => mlkem.decap(ct, dk),
    },
    "crystals-kyber": {
      keygen: kyber.KeyGen768,
      encaps: kyber.Encrypt768,
      decaps: kyber.Decrypt768,
    },
  };
}

export const pair = (object, first, second) => [object[first], object[second]];

function operations(name, kem) {
  const cases = Array.from({ length: KEYS }, () => {
    const [ek, dk] = kem.keygen();
    const [ct, ss] = kem.encaps(ek);
    if (!kem.decaps(ct, dk).every((byte, i) => byte === ss[i])) {
      throw new Error(`${name} does not agree with itself`);
    }
    return { ek, dk, ct };
  });
  let calls = 0;
  const next = () => cases[calls++ % KEYS];
  const decaps = ({ ct, dk }) => kem.decaps(ct, dk);
  return { keygen: kem.keygen, encaps: () => kem.encaps(next().ek), decaps: () => decaps(next()) };
}

// The clock is read before every few calls only, since a browser's is slow.
function microsecondsEach(call, milliseconds, stride) {
  const start = performance.now();
  let [calls, elapsed] = [0, 0];
  for (; elapsed < milliseconds; calls += stride, elapsed = performance.now() - start) {
    for (let i = 0; i < stride; i++) call();
  }
  return (1000 * elapsed) / calls;
}

// The kernels of one build. None takes a time that depends on its data, so zeros will do.
async function kernels(bytes) {
  const { exports } = (await WebAssembly.instantiate(bytes)).instance;
  const a = exports.memory.grow(1) * 65536;
  const [b, out] = [a + 4096, a + 8192];
  return {
    NTT: () => exports.kemgen_mlkem_ntt(a),
    "Base multiplication": () => exports.kemgen_mlkem_dot1(out, a, b),
    "Inverse NTT": () => exports.kemgen_mlkem_inverse_ntt(a),
    "Inner product, k = 3": () => exports.kemgen_mlkem_dot3(out, a, b),
    "CBD, eta = 2": () => exports.kemgen_mlkem_cbd2(out, a),
    "Compress to 10 bits": () => exports.kemgen_mlkem_compress10(out, a),
    "Two Keccak permutations": () => exports.kemgen_keccak_f1600_pair(a, b),
  };
}

// `read` gives a file's bytes.
export async function race(load, pqclean, read) {
  const packages = Object.entries(await contenders(load, pqclean));
  const builds = ["simd", "scalar"].map(async (b) => [b, await kernels(await read(`${b}.wasm`))]);
  return {
    packages: await timed(packages.map(([name, kem]) => [name, operations(name, kem)])),
    kernels: await timed(await Promise.all(builds)),
  };
}

async function timed(rivals) {
  const pause = () => new Promise((resolve) => setTimeout(resolve)); // compilers finish here
  const times = {};
  const runners = [];
  for (const [name, calls] of rivals) {
    times[name] = {};
    for (const [operation, call] of Object.entries(calls)) {
      const stride = Math.ceil(1000 / microsecondsEach(call, WARM_UP_MS, 1));
      runners.push({ operation, call, stride, found: (times[name][operation] = []) });
      await pause();
    }
  }
  runners.sort((a, b) => a.operation.localeCompare(b.operation));
  for (let round = 0; round < ROUNDS; round++) {
    for (const { call, stride, found } of runners.reverse()) {
      found.push(microsecondsEach(call, BATCH_MS, stride));
    }
    await pause();
  }
  return times;
}
