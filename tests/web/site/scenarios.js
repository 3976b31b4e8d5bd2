// What the package must do, in Node, in a page and in a Worker. Each scenario throws if it does not.
const SCHEME = "ml-kem-768";

const bytes = (hex) => Uint8Array.from(hex.match(/../g), (pair) => parseInt(pair, 16));
const equal = (a, b) => a.length === b.length && a.every((byte, i) => byte === b[i]);

function expect(condition, what) {
  if (!condition) throw new Error(`expected ${what}`);
}

function thrown(type, call) {
  try {
    call();
  } catch (error) {
    expect(error instanceof type, `${type.name}, not ${error}`);
    return error;
  }
  throw new Error(`expected ${type.name} from ${call}`);
}

async function replacing(object, name, value, work) {
  const original = object[name];
  object[name] = value;
  try {
    return await work();
  } finally {
    object[name] = original;
  }
}

// Also gives the module and its exports, of which `amend` may replace some.
async function opened(lib, options, amend = () => ({})) {
  const { instantiate } = WebAssembly;
  const seen = {};
  const spy = async (module) => {
    const { exports } = await instantiate(module);
    Object.assign(seen, { module, exports });
    return { exports: { ...exports, ...amend(exports) } };
  };
  const kem = await replacing(WebAssembly, "instantiate", spy, () => lib.load(SCHEME, options));
  const memory = new Uint8Array(seen.exports.memory.buffer);
  const before = memory.slice();
  const expectWiped = (after) => expect(equal(memory, before), `no trace of ${after} in memory`);
  return { kem, expectWiped, ...seen };
}

const withBadCoefficient = (ek) => ek.slice().fill(255, 0, 2);

const scenarios = {
  async vectors(lib, options, vectors) {
    for (const name of lib.schemes) {
      const kem = await lib.load(name, options);
      const own = vectors.filter(({ scheme }) => scheme === name);
      expect(own.length > 0, `vectors of ${name}`);
      for (const { scheme, ...hex } of own) {
        const v = Object.fromEntries(Object.entries(hex).map(([k, value]) => [k, bytes(value)]));
        const found = {
          ...(v.seed && kem.keygenDerand(v.seed)),
          ...(v.m && kem.encapsDerand(v.ek, v.m)),
        };
        for (const [k, value] of Object.entries(found)) expect(equal(value, v[k]), `${name}'s ${k}`);
        if (v.dk && v.ct) expect(equal(kem.decaps(v.ct, v.dk), v.ss), `${name}'s decaps`);
      }
    }
  },

  async exchange(lib, options) {
    const { keygen, encaps, decaps, sizes } = await lib.load(SCHEME, options);
    const { ek, dk } = keygen();
    const { ct, ss } = encaps(ek);
    expect(equal(decaps(ct, dk), ss), "one secret");
    expect(!equal(keygen().ek, ek) && !equal(encaps(ek).ss, ss), "fresh randomness");
    expect(!equal(decaps(ct.map((byte) => byte ^ 1), dk), ss), "another secret for a forgery");
    for (const [name, value] of Object.entries({ ek, dk, ct, ss })) {
      expect(value.buffer.byteLength === sizes[name], `${name} to have a buffer of its own`);
    }
  },

  async lengths(lib, options) {
    const kem = await lib.load(SCHEME, options);
    const { ek, dk } = kem.keygen();
    const error = thrown(lib.LengthError, () => kem.encaps(ek.subarray(1)));
    expect(`${error}` === "LengthError: ek must have 1184 bytes, not 1183", "its message");
    expect(error instanceof lib.KemgenError && error.actual === 1183, "its fields");
    thrown(lib.LengthError, () => kem.decaps(dk, kem.encaps(ek).ct));
    thrown(lib.LengthError, () => kem.keygenDerand(new Uint8Array(32)));
    structuredClone(ek, { transfer: [ek.buffer] });
    thrown(lib.LengthError, () => kem.encaps(ek));
  },

  async types(lib, options) {
    const kem = await lib.load(SCHEME, options);
    const { ek } = kem.keygen();
    const lookAlike = { length: ek.length, [Symbol.toStringTag]: "Uint8Array" };
    for (const value of [undefined, null, "ek", [...ek], ek.buffer, new Int8Array(ek), lookAlike]) {
      expect(thrown(lib.ArgumentTypeError, () => kem.encaps(value)).argument === "ek", "its name");
      thrown(lib.ArgumentTypeError, () => kem.checkEk(value));
    }
    thrown(lib.ArgumentTypeError, () => kem.keygen(new Uint8Array(64)));
  },

  async keys(lib, options) {
    const kem = await lib.load(SCHEME, options);
    const { ek, dk } = kem.keygen();
    expect(kem.checkEk(ek) === true && kem.checkDk(dk) === true, "good keys to pass");
    expect(!kem.checkEk(withBadCoefficient(ek)) && !kem.checkEk(dk), "a bad ek to fail");
    expect(!kem.checkDk(dk.map((byte, i) => byte ^ (i === 1200))), "a bad dk to fail");
    thrown(lib.InvalidKeyError, () => kem.encaps(withBadCoefficient(ek)));
  },

  async randomness(lib, options) {
    const { kem, expectWiped } = await opened(lib, options);
    const sevens = (array) => array.fill(7);
    const { dk } = await replacing(crypto, "getRandomValues", sevens, kem.keygen);
    expect(equal(dk, kem.keygenDerand(sevens(new Uint8Array(64))).dk), "the generator's bytes");
    const failing = (array) => sevens(array).noSuchMethod();
    for (const generator of [failing, undefined]) {
      const attempt = () => thrown(lib.RandomnessError, kem.keygen);
      await replacing(crypto, "getRandomValues", generator, attempt);
    }
    expectWiped("a failed draw");
  },

  async wiping(lib, options) {
    const { kem, expectWiped } = await opened(lib, options);
    const { ek, dk } = kem.keygen();
    expectWiped("keygen");
    const { ct } = kem.encaps(ek);
    expectWiped("encaps");
    kem.decaps(ct, dk);
    expectWiped("decaps");
    kem.checkDk(dk);
    expectWiped("checkDk");
    thrown(lib.InvalidKeyError, () => kem.encaps(withBadCoefficient(ek)));
    expectWiped("a refusal");
  },

  // With too little stack left, the module really traps, in the midst of its work.
  async trap(lib, options) {
    let room;
    const cramped = (exports) => ({
      call_decaps() {
        if (room) exports.__stack_pointer.value = room;
        return exports.call_decaps();
      },
    });
    const { kem, expectWiped, exports } = await opened(lib, options, cramped);
    const top = exports.__stack_pointer.value;
    const { ek, dk } = kem.keygen();
    const { ct, ss } = kem.encaps(ek);
    room = 128;
    thrown(WebAssembly.RuntimeError, () => kem.decaps(ct, dk));
    expectWiped("a trap");
    room = 0;
    expect(exports.__stack_pointer.value === top && equal(kem.decaps(ct, dk), ss), "recovery");
  },

  async loading(lib, options) {
    const { kem, module } = await opened(lib, options);
    expect((await lib.load(SCHEME, { wasm: module })).simd === kem.simd, "the module given");
    const empty = new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]);
    const absent = new URL(/* @vite-ignore */ "absent.wasm", import.meta.url);
    const attempts = [
      () => lib.load("ml-kem-769"),
      () => opened(lib, options, () => ({ layout: () => 1 })),
      ...[empty, empty.subarray(1), absent, 5].map((wasm) => () => lib.load(SCHEME, { wasm })),
    ];
    for (const attempt of attempts) {
      const error = await attempt().then(() => null, (error) => error);
      expect(error instanceof lib.LoadError, `a LoadError, not ${error}`);
    }
  },
};

export async function report(lib, vectors) {
  const builds = [{}, { simd: false }];
  const found = { simd: [], scenarios: {} };
  for (const options of builds) {
    found.simd.push((await lib.load(SCHEME, options)).simd);
    for (const [name, scenario] of Object.entries(scenarios)) {
      found.scenarios[name] ||= await scenario(lib, options, vectors).then(() => "", String);
    }
  }
  return found;
}
