/** A WebAssembly.Module, whose type a Node project without the DOM library lacks. */
type CompiledModule = object;

export interface LoadOptions {
  /** False takes the scalar build even where SIMD would run. */
  simd?: boolean;
  /** One of the scheme's two .wasm files, if you serve or load it yourself. */
  wasm?: URL | string | Uint8Array | ArrayBuffer | CompiledModule;
}

/** A Uint8Array that has an ArrayBuffer to itself, as Web Crypto's types want. */
export type Bytes = ReturnType<Uint8Array["slice"]>;
