/* The assembly needs all 32 registers and a multiplier. */
#if defined(__riscv_mul) && __riscv_xlen == 32 && !defined(__riscv_32e) && !defined(KEMGEN_FORCE_C)
#define KEMGEN_ASSEMBLY 1
#else
#define KEMGEN_ASSEMBLY 0
#endif
