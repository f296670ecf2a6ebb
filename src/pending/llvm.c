/* llvm.c - a refusal that the linker takes only while the library has no LLVM IR reader. */
#include "front/llvm/llvm.h"

sw_module *sw_read_llvm(sw_context *context, sw_string text)
{
    (void)text;
    sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE, "this build has no LLVM IR reader");
}
