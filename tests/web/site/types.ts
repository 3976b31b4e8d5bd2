import { KemgenError, LengthError, load as loadByName } from "kemgen-wasm";
import { load, type Scheme } from "kemgen-wasm/ml-kem-768";

const kem: Scheme = await load({ simd: false });
const { ek, dk } = kem.keygen();
const { ct } = (await loadByName("ml-kem-768")).encaps(ek);
export const size: 1184 = kem.sizes.ek;
export const valid: boolean = kem.checkDk(dk);
try {
  await crypto.subtle.importKey("raw", kem.decaps(ct, dk), "HKDF", false, ["deriveKey"]);
} catch (error) {
  if (error instanceof LengthError) console.log(error.expected - error.actual);
  else if (error instanceof KemgenError) console.log(error.message);
}

// @ts-expect-error: not bytes
kem.encaps("ek");
// @ts-expect-error: only keygenDerand takes a seed
kem.keygen(dk);
// @ts-expect-error: not in this package
await loadByName("ml-kem-769");
