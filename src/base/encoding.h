/* encoding.h - the check that every reader makes first: for what editors and shells do to files. */
#ifndef SW_BASE_ENCODING_H
#define SW_BASE_ENCODING_H

#include "base/context.h"

/* Returns the input without UTF-8's byte-order mark. Fails, naming the cause, for text in UTF-16, for a
 * binary file that has been saved as text, and past the limit on size. Only a file's ends are read. */
sw_string sw_check_encoding(sw_context *context, sw_string input);

#endif
