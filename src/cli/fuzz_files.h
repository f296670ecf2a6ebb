/* fuzz_files.h - logs of transformations and `.facts` files, to and from JSON. docs/fuzzing.md has both. */
#ifndef SW_CLI_FUZZ_FILES_H
#define SW_CLI_FUZZ_FILES_H

#include "seawall/fuzz.h"

typedef struct transformation_log {
    sw_transformation *items;
    size_t count;
} transformation_log;

typedef struct fact_list {
    sw_uniform_fact *items;
    size_t *numbers; /* each one's place in its file, from 1 */
    size_t count;
} fact_list;

/* Both exit on a file that is not of their format. Facts of other kinds get a warning and are left out. */
transformation_log read_log(const char *path);
fact_list read_facts(const char *path);

transformation_log copy_log(const sw_fuzzed *result);
void free_log(transformation_log *log);
void free_facts(fact_list *facts);

/* Free these texts. */
char *print_log(const sw_fuzzed *result);
char *print_facts(const sw_fuzzed *result);

#endif
