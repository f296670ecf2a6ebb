/* amd_metadata.h - the kernels that an AMDHSA code object describes. */
#ifndef SW_DEVICE_AMD_METADATA_H
#define SW_DEVICE_AMD_METADATA_H

#include "device/program.h"

/* Adds the kernels to the program, all but their entries. Returns their descriptors' symbols, in order. */
const char **sw_read_amd_metadata(sw_context *context, sw_program *program, sw_string note);

#endif
