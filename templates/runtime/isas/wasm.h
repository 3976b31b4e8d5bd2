/* Here the kernels that replace their twins are C too, written in SIMD128 intrinsics. */
#if defined(__wasm_simd128__) && !defined(KEMGEN_FORCE_C)
#define KEMGEN_ASSEMBLY 1
#else
#define KEMGEN_ASSEMBLY 0
#endif
