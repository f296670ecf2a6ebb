/* encoding.h - the check that every reader makes first: for what editors and shells do to files. */
#ifndef SW_BASE_ENCODING_H
#define SW_BASE_ENCODING_H

#include "base/context.h"

/* Returns the input without UTF-8's byte-order mark. Fails, naming the cause, for text that no reader takes,
 * for a binary file that has been saved as text, and past the limit on size. It reads little but the two
 * ends. */
sw_string sw_check_encoding(sw_context *context, sw_string input);

#endif
