/* pending.c - a refusal that the linker takes only while the library has no emulator. */
#include "amd/emu/emulator.h"

sw_executor sw_amd_emulator_prepare(sw_arena *arena, const sw_dispatch *dispatch,
                                    const sw_amd_emulated_kernel *kernel)
{
    (void)dispatch, (void)kernel;
    sw_fail(arena->context, SW_UNSUPPORTED, SW_NOWHERE, "this build has no emulator");
}
