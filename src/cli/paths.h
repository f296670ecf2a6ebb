/* paths.h - names of files. */
#ifndef SW_CLI_PATHS_H
#define SW_CLI_PATHS_H

#include <stdbool.h>

bool is_standard_stream(const char *path);   /* it is "-" */
const char *name_of_input(const char *path); /* as messages give it */

bool has_suffix(const char *path, const char *suffix);
const char *file_name_of(const char *path); /* what follows the last slash */

/* Free these. The second leads to `name` from the folder that holds `path`. */
char *path_in(const char *folder, const char *name, const char *suffix);
char *path_beside(const char *path, const char *name);

/* False unless both exist. Links are followed. */
bool are_one_file(const char *path, const char *other);

/* As /dev/stdout does for the open file with the number 1. */
bool stands_for_stream(const char *path, int number);

#endif
