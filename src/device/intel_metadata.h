/* intel_metadata.h - the kernels that a zebin's .ze_info describes. */
#ifndef SW_DEVICE_INTEL_METADATA_H
#define SW_DEVICE_INTEL_METADATA_H

#include "device/program.h"
#include "intel/emu/emulator.h"

/* Adds them to the program. A kernel's `entry` is its index in the result, which still lacks the code. */
sw_intel_emulated_kernel *sw_read_intel_metadata(sw_context *context, sw_program *program,
                                                 const sw_intel_target *target, sw_string text);

#endif
