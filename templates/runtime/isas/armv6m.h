#if defined(__ARM_ARCH_6M__) && defined(__ARMEL__) && !defined(KEMGEN_FORCE_C)
#define KEMGEN_ASSEMBLY 1
#else
#define KEMGEN_ASSEMBLY 0
#endif
