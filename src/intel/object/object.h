/* object.h - writing a zebin, or the assembly text of its kernels. */
#ifndef SW_INTEL_OBJECT_OBJECT_H
#define SW_INTEL_OBJECT_OBJECT_H

#include "base/buffer.h"
#include "intel/isa/isa.h"
#include "ir/ir.h"

/* A thread starts with a header in r0, the three local ids in a register each, and then the data that all
 * threads share: the argument block, and after it the fields that the kernel asks for. */
enum { SW_INTEL_LOCAL_IDS = 1, SW_INTEL_SHARED_DATA = 4 };

typedef enum sw_intel_field_kind {
    SW_INTEL_GLOBAL_OFFSET, /* these three have a dword for each dimension */
    SW_INTEL_LOCAL_SIZE,
    SW_INTEL_GROUP_COUNT,
    SW_INTEL_DIMENSIONS,
    SW_INTEL_BUFFER_OFFSET, /* from the start of a parameter's surface to its buffer */
    SW_INTEL_PRIVATE_BASE,  /* of the buffer that has every thread's private memory */
    SW_INTEL_LOCAL_END      /* how much workgroup memory the launch adds */
} sw_intel_field_kind;

typedef struct sw_intel_payload_field {
    sw_intel_field_kind kind;
    uint32_t offset, size;
    uint32_t parameter;
} sw_intel_payload_field;

/* An instruction whose immediate the loader sets to half of a global's address. */
typedef struct sw_intel_relocation {
    uint32_t instruction, global;
    bool is_high;
} sw_intel_relocation;

typedef struct sw_intel_kernel {
    const sw_function *source;
    SW_VECTOR(sw_intel_instruction) code;
    SW_VECTOR(sw_intel_relocation) relocations;
    SW_VECTOR(sw_intel_payload_field) fields;
    sw_ids surfaces; /* by binding table index: the parameter */
    uint32_t shared_bytes, lanes;
    uint32_t workgroup_bytes;
    uint32_t scratch_bytes, private_bytes; /* for each thread; the second is what lies outside the first */
    bool has_barrier, has_atomics, has_branches, has_local_memory;
} sw_intel_kernel;

typedef struct sw_intel_module {
    const sw_intel_target *target;
    const sw_module *source;
    SW_VECTOR(sw_intel_kernel) kernels;
} sw_intel_module;

#define SW_INTEL_ZE_INFO_VERSION "1.20"

/* `out` is empty, and not in the context's scratch arena. */
void sw_intel_write_object(sw_buffer *out, const sw_intel_module *module);
void sw_intel_write_listing(sw_buffer *out, const sw_intel_module *module);

/* Appends the YAML that tells a runtime how to launch the kernels. */
void sw_intel_write_ze_info(sw_buffer *out, const sw_intel_module *module);

/* Appends a name in double quotes, on one line whatever its bytes. */
void sw_intel_quote(sw_buffer *out, const char *name);

#endif
