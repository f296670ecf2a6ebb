/* object_targets.h - which processor a code object is for. The loaders know, and `dis` asks them too. */
#ifndef SW_DEVICE_OBJECT_TARGETS_H
#define SW_DEVICE_OBJECT_TARGETS_H

#include "device/elf.h"
#include "intel/isa/target.h"

/* It may name one that is no target. */
const char *sw_amd_object_target(sw_context *context, const sw_elf *elf);

/* It needs the notes of SW_INTEL_NOTE_SECTION. */
const sw_intel_target *sw_intel_object_target(sw_context *context, const sw_elf *elf);

#endif
