/* resident.h - keeping all of a kernel's private memory in vector registers, which M0 indexes. */
#ifndef SW_AMD_CODEGEN_RESIDENT_H
#define SW_AMD_CODEGEN_RESIDENT_H

#include "amd/codegen/selector.h"

/* Sets `frame->resident` if the kernel suits that. */
void sw_amd_consider_residence(sw_amd_selector *selector);

/* For a private load or store of such a kernel. */
sw_amd_select_function sw_amd_select_resident;

/* Once the other vector registers are allocated. */
void sw_amd_place_resident(const sw_amd_frame *frame, uint32_t first_vgpr);

#endif
