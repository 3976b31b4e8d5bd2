// Runs the firmware, built as WebAssembly, on standard input and output: node firmware.mjs FILE
import { readFileSync, readSync, writeSync } from "node:fs";

const WARM_UP_READINGS = 100_000;

const platform = {
  read: (address, capacity) => readSync(0, new Uint8Array(memory.buffer, address, capacity)),
  write(address, length) {
    const bytes = new Uint8Array(memory.buffer, address, length);
    for (let done = 0; done < length; ) done += writeSync(1, bytes, done);
  },
  nanoseconds() {
    const [seconds, nanoseconds] = process.hrtime();
    return (Math.imul(seconds, 1e9) + nanoseconds) | 0;
  },
};

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), { platform });
const { memory, app_main } = instance.exports;

// The clock is JavaScript, and costs the same each time only after the engine has optimised it.
for (let i = 0; i < WARM_UP_READINGS; i++) platform.nanoseconds();
app_main();
