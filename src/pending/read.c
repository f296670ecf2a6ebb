/* read.c - a refusal that the linker takes only while the library has no reader. */
#include "ir/ir.h"

sw_module *sw_read_source(sw_context *context, const sw_source *source);

sw_module *sw_read_source(sw_context *context, const sw_source *source)
{
    (void)source;
    sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE, "this build has no reader");
}
