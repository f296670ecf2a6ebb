/* encoding.h - text as Windows saves it. */
#ifndef SW_CLI_ENCODING_H
#define SW_CLI_ENCODING_H

#include "files.h"

bool has_byte_order_mark(bytes contents);

/* Text with a byte-order mark becomes plain UTF-8. Anything else is left for its reader to judge. */
void decode_text(bytes *contents);

#endif
