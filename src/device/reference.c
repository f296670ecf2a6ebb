/* reference.c - load a source for the interpreter. */
#include "device/program.h"

void sw_load_for_interpreter(sw_context *context, sw_program *program, const sw_source *source)
{
    (void)program, (void)source;
    sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE, "this build has no interpreter");
}
