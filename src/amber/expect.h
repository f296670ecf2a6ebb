/* expect.h - judge a script's expectations. */
#ifndef SW_AMBER_EXPECT_H
#define SW_AMBER_EXPECT_H

#include "amber/script.h"

/* `buffers` are the script's as they are now. On false, `message` has the buffer, the place and both values.
 */
bool sw_amber_holds(const sw_amber_command *command, const sw_script_buffer *buffers, sw_buffer *message);

#endif
