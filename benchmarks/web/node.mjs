// pqclean's index would prefer a native addon, which it compiles when it is installed.
import { readFile } from "node:fs/promises";
import backend from "pqclean/wasm/index.js";
import { load } from "./kemgen/lib/schemes/ml-kem-768.js";
import { pair, race } from "./race.mjs";

const kem = new backend.KEM("ml-kem-768");
const pqclean = {
  keygen: () => pair(kem.keypair(), "publicKey", "privateKey"),
  encaps: (ek) => pair(kem.generateKey(ek), "encryptedKey", "key"),
  decaps: (ct, dk) => kem.decryptKey(dk, ct),
};
const times = await race(load, pqclean, readFile);
console.log(JSON.stringify({ place: `Node ${parseInt(process.versions.node)}`, ...times }));
