/* describe.h - the details of a kernel's finished code. */
#ifndef SW_INTEL_CODEGEN_DESCRIBE_H
#define SW_INTEL_CODEGEN_DESCRIBE_H

#include "intel/object/object.h"
#include "machine/recorder.h"

/* In the scratch arena. */
sw_listing sw_intel_list_code(const sw_intel_target *target, const sw_intel_kernel *kernel,
                              const sw_machine *machine);

#endif
