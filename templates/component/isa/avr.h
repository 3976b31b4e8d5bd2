#if defined(__AVR_HAVE_MUL__) && defined(__AVR_HAVE_JMP_CALL__) && !defined(KEMGEN_FORCE_C)
#define KEMGEN_ASSEMBLY 1
#else
#define KEMGEN_ASSEMBLY 0
#endif
