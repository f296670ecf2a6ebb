/* argument.h - the SPEC of --arg. */
#ifndef SW_CLI_ARGUMENT_H
#define SW_CLI_ARGUMENT_H

#include "npy.h"
#include "seawall/run.h"

typedef struct argument {
    sw_argument_kind kind;
    array values;   /* workgroup memory has a size but no data */
    bool is_triple; /* a vector of three, with zeros after it for a parameter that is padded to four */
} argument;

argument read_argument(const char *spec);

#endif
