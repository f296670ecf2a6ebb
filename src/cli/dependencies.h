/* dependencies.h - the text of `--depfile`. */
#ifndef SW_CLI_DEPENDENCIES_H
#define SW_CLI_DEPENDENCIES_H

#include "options.h"

/* A rule that makes the output depend on all that read_source read for it. Free it. */
char *dependency_rule(const settings *chosen);

#endif
