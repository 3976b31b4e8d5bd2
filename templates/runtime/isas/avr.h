/* The assembly leaves RAMPZ set, which on a chip with RAMPD would also redirect reads of RAM. */
#if defined(__AVR_HAVE_MUL__) && defined(__AVR_HAVE_JMP_CALL__) && !defined(__AVR_HAVE_RAMPD__) && \
    !defined(KEMGEN_FORCE_C)
#define KEMGEN_ASSEMBLY 1
#else
#define KEMGEN_ASSEMBLY 0
#endif
