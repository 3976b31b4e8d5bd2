/* What kemgen appends to a user's sources. Each returns 0, or else the function's own int. */
#ifndef FUNCTION_H
#define FUNCTION_H

int kemgen_bench_setup(void);
int kemgen_bench_function(void);

#endif
