/* object.h - writing a linked AMDHSA code object, version 5, or the assembly text that stands for one. */
#ifndef SW_AMD_OBJECT_OBJECT_H
#define SW_AMD_OBJECT_OBJECT_H

#include "amd/assemble/assemble.h"
#include "amd/object/descriptor.h"
#include "base/kernel.h"

/* The hidden arguments follow the signature's block, at the next multiple of the alignment. */
enum { SW_AMD_HIDDEN_ALIGNMENT = 8, SW_AMD_HIDDEN_BYTES = 256 };

typedef struct sw_amd_kernel {
    const char *name;
    const sw_signature *signature;
    sw_amd_code code; /* the register counts come from here, raised to cover those that a launch fills */
    uint32_t spilled_vgprs, spilled_sgprs;
    uint32_t private_bytes, workgroup_bytes;
    uint16_t user_sgprs;       /* sw_amd_user_sgpr */
    uint8_t unused_user_sgprs; /* after those */
    uint8_t workgroup_ids;     /* a bit for each dimension; they follow the user SGPRs */
    uint8_t work_item_ids;     /* how many of v0, v1 and v2 hold one; v0 always does */
    bool wave_offset; /* the last system SGPR is the wave's offset in scratch memory. Private memory needs it
                       */
    bool dynamic_stack;
    bool hidden_arguments;
    bool flush_f32_denormals, flush_f16_f64_denormals;
    bool no_ieee_mode, no_dx10_clamp;
} sw_amd_kernel;

/* Eight bytes of an initialiser that the loader sets to a symbol's address. */
typedef struct sw_amd_pointer {
    uint64_t offset;
    uint32_t symbol;
    int64_t addend;
} sw_amd_pointer;

/* A variable in global or constant memory, or a function. */
typedef struct sw_amd_symbol {
    const char *name; /* may be NULL unless it is exported */
    uint64_t size;
    uint32_t alignment;
    const uint8_t *bytes;           /* NULL for zeros */
    const sw_amd_pointer *pointers; /* by rising offset */
    uint32_t pointer_count;
    const sw_amd_code *code; /* of a function, in place of `bytes` */
    bool is_constant;
    bool is_exported; /* the host can look it up */
} sw_amd_symbol;

typedef struct sw_amd_module {
    const sw_amd_target *target;
    SW_VECTOR(sw_amd_kernel) kernels;
    SW_VECTOR(sw_amd_symbol) symbols;
} sw_amd_module;

/* What a launch allocates for each wave. The SGPRs include VCC and the other named pairs. */
typedef struct sw_amd_register_counts {
    uint32_t vgprs, sgprs;
} sw_amd_register_counts;
sw_amd_register_counts sw_amd_kernel_registers(const sw_amd_target *target, const sw_amd_kernel *kernel);

/* `out` is empty, and not in the context's scratch arena. A kernel that needs more memory than the target has
 * is refused. */
void sw_amd_write_object(sw_buffer *out, const sw_amd_module *module);
void sw_amd_write_listing(sw_buffer *out, const sw_amd_module *module);

#endif
