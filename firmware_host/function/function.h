/* What kemgen appends to a user's sources. Each returns 0, or the function's int or long result. */
#ifndef FUNCTION_H
#define FUNCTION_H

int kemgen_bench_setup(void);
int kemgen_bench_function(void);

#endif
