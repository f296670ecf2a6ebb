/* verdict.h - what `val` says about one file, as text or as JSON. */
#ifndef SW_CLI_VERDICT_H
#define SW_CLI_VERDICT_H

#include <stdio.h>

#include "seawall/validate.h"

/* Prints nothing for a valid module. */
void print_verdict(FILE *out, const char *path, const sw_validated *result);

/* One line. */
void print_verdict_as_json(FILE *out, const char *path, const sw_validated *result);

#endif
