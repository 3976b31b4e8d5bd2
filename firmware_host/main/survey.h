/* Left alone after boot, a profiling build makes a whole profile's requests of itself, so that a
 * serial monitor's log is all that kemgen needs. The table of them is generated. */
#ifndef SURVEY_H
#define SURVEY_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *request; /* NULL ends the table */
    uint32_t runs;
    bool traced; /* each run is followed by "trace 0" */
} survey_step_t;

extern const char survey_title[];
extern const survey_step_t survey_steps[];

/* Makes the next request. Returns false after the last, and from the first input on. */
bool survey_next(void);

/* What to add to each "@SEED", so that every run of a step has other inputs. */
uint32_t survey_seed(void);

/* describe -> begin SCHEME TARGET FINGERPRINT SOURCE COMPILER... */
void survey_describe_command(void);

#endif
