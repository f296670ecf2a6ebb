/* validator_flags.h - the part of `val`'s command line that `opt` shares. */
#ifndef SW_CLI_VALIDATOR_FLAGS_H
#define SW_CLI_VALIDATOR_FLAGS_H

#include "seawall/validate.h"

/* False if the word at the cursor is none of them. Otherwise the cursor is left on the flag's last word. */
bool read_validation_flag(sw_validate_options *options, char ***cursor);

/* Their lines of help. */
void print_validator_switches(int width);
void print_validator_limits(void);

#endif
