/* coherence.h - in WGP mode, whether a barrier really carries global memory from one wave to another. */
#ifndef SW_AMD_EMU_COHERENCE_H
#define SW_AMD_EMU_COHERENCE_H

#include "amd/emu/memory.h"

/* NULL if the kernel needs no watching. */
sw_emu_coherence *sw_emu_make_coherence(const sw_emu_program *program, sw_arena *arena);

void sw_emu_cohere_workgroup_start(sw_emu_core *core);
void sw_emu_cohere_barrier(sw_emu_core *core);
void sw_emu_cohere_invalidation(sw_emu_wave *wave);
bool sw_emu_cohere_transfer(sw_emu_wave *wave, const sw_emu_step *step, const sw_emu_request *request);

#endif
