/* emulator.h - runs AMD machine code on the host, more strictly than hardware would.
 *
 * docs/emulator.md lists what it checks, what it approximates and what it refuses. */
#ifndef SW_AMD_EMU_EMULATOR_H
#define SW_AMD_EMU_EMULATOR_H

#include "base/dispatch.h"

typedef struct sw_amd_emulated_kernel {
    const char *target;    /* "gfx900" */
    uint64_t code;         /* any address in the region that holds all the code */
    uint64_t descriptor;   /* the address of the 64-byte kernel descriptor, in any region */
    uint64_t load_base;    /* faults give addresses less this, so that they match a disassembly of the file */
    bool without_sram_ecc; /* the code is only for processors that have it switched off */
    bool portable;         /* leave the host's wider vector unit unused; the results are the same */
} sw_amd_emulated_kernel;

/* Fails with SW_UNSUPPORTED for another target, and with SW_INVALID_INPUT for a malformed descriptor.
 * The result lives in `arena` and refers to `dispatch`. */
sw_executor sw_amd_emulator_prepare(sw_arena *arena, const sw_dispatch *dispatch,
                                    const sw_amd_emulated_kernel *kernel);

#endif
