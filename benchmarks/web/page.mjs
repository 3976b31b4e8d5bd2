import algorithms from "pqclean/wasm/gen/algorithms.json";
import { race } from "./race.mjs";

// npm has pqclean's WebAssembly, but JavaScript for Node alone. This is the least that can stand in
// for it: no checks, no wiping, and no allocation in the module.
async function pqclean() {
  const { properties, functions } = algorithms.kem.find((a) => a.properties.name === "ml-kem-768");
  const file = await fetch("node_modules/pqclean/wasm/gen/pqclean.wasm");
  const { instance } = await WebAssembly.instantiate(await file.arrayBuffer(), {
    env: { PQCLEAN_randombytes: (at, size) => crypto.getRandomValues(heap.subarray(at, at + size)) },
    wasi_snapshot_preview1: { proc_exit: () => {} },
  });
  const { exports } = instance;
  const [ek, dk, ct, ss] = ["publicKey", "privateKey", "encryptedKey", "key"].map((name) => {
    const size = properties[`${name}Size`];
    return { at: exports.malloc(size), size };
  });
  const heap = new Uint8Array(exports.memory.buffer);
  const copy = ({ at, size }) => heap.slice(at, at + size);
  return {
    keygen() {
      exports[functions.keypair](ek.at, dk.at);
      return [copy(ek), copy(dk)];
    },
    encaps(key) {
      heap.set(key, ek.at);
      exports[functions.enc](ct.at, ss.at, ek.at);
      return [copy(ct), copy(ss)];
    },
    decaps(ciphertext, key) {
      heap.set(ciphertext, ct.at);
      heap.set(key, dk.at);
      exports[functions.dec](ss.at, ct.at, dk.at);
      return copy(ss);
    },
  };
}

async function report() {
  const { load } = await import("./kemgen/lib/schemes/ml-kem-768.js");
  const [, name, version] = navigator.userAgent.match(/(Firefox|Chrome)\/(\d+)/);
  const place = `${name.replace("Chrome", "Chromium")} ${version}`;
  const read = async (name) => (await fetch(name)).arrayBuffer();
  return { place, ...(await race(load, await pqclean(), read)) };
}

report()
  .catch((error) => ({ error: `${error} ${error.stack}` }))
  .then((found) => fetch("/", { method: "POST", body: JSON.stringify(found) }));
