export { Buffer } from "buffer";
export const webcrypto = globalThis.crypto;
