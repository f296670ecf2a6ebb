/* timing.h - an estimate of the cycles that a workgroup takes. docs/timing.md describes the model. */
#ifndef SW_AMD_EMU_TIMING_H
#define SW_AMD_EMU_TIMING_H

#include "amd/emu/wave.h"

sw_emu_timing *sw_emu_make_timing(const sw_emu_program *program, sw_arena *arena);

void sw_emu_time_workgroup_start(sw_emu_core *core);

/* After the step has run. */
void sw_emu_time_step(const sw_emu_wave *wave, const sw_emu_step *step);

/* Before the waves are released. */
void sw_emu_time_barrier(sw_emu_core *core);

/* Gives the worker its estimate. */
void sw_emu_time_workgroup_end(const sw_emu_core *core);

#endif
