/* sanitize.h - what the emulator calls when a launch is sanitized. docs/sanitize.md has the rules. */
#ifndef SW_AMD_EMU_SANITIZE_H
#define SW_AMD_EMU_SANITIZE_H

#include "amd/emu/memory.h"

sw_emu_sanitizer *sw_emu_make_sanitizer(const sw_emu_program *program, sw_arena *arena);
void sw_emu_sanitize_workgroup_start(sw_emu_core *core);

/* When the waves that wait at a barrier are let go. */
void sw_emu_sanitize_barrier(sw_emu_core *core);

/* After an access that did not fault. */
void sw_emu_sanitize_transfer(sw_emu_wave *wave, const sw_emu_step *step, const sw_emu_request *request);
void sw_emu_sanitize_scalar_load(sw_emu_wave *wave, const sw_emu_step *step, uint64_t address, unsigned size);

#endif
