/* compile.c - refusals that the linker takes only while the library has no compiler. */
#include "base/context.h"

const char *sw_target_name(size_t index)
{
    return index == 0 ? "gfx900" : NULL;
}

static void refuse(sw_context *context, void *argument)
{
    (void)argument;
    sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE, "this build has no compiler");
}

sw_status sw_compile(sw_context *context, const sw_source *source, const sw_compile_options *options,
                     const sw_compiled **result)
{
    (void)source, (void)options;
    *result = NULL;
    return sw_guarded_call(context, refuse, NULL);
}
