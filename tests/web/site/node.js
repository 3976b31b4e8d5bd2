import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { runInNewContext } from "node:vm";
import * as lib from "kemgen-wasm";
import { load } from "kemgen-wasm/ml-kem-768";
import { report } from "./scenarios.js";

const path = fileURLToPath(import.meta.resolve("kemgen-wasm/ml-kem-768.scalar.wasm"));
if ((await load({ wasm: path })).simd) throw new Error("the path was not used");

const kem = await load();
kem.keygenDerand(Buffer.alloc(64));
kem.keygenDerand(runInNewContext("new Uint8Array(64)")); // as under a test runner
console.log(JSON.stringify(await report(lib, JSON.parse(readFileSync("vectors.json")))));
