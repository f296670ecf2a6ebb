/* validate.h - the part of `val`'s command line that `opt` shares. */
#ifndef SW_CLI_VALIDATE_H
#define SW_CLI_VALIDATE_H

#include "seawall/validate.h"

/* False if the word at the cursor is not one of them. Otherwise the cursor is left on the flag's last word.
 */
bool read_validation_flag(sw_validate_options *options, char ***cursor);

/* True if one of the words asked for either. */
bool answer_help_or_version(int count, char **words, void (*help)(void));

#endif
