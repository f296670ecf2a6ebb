/* abi.h - the calling convention, and what a caller must know of the functions that it calls.
 *
 * docs/abi.md describes it. Functions are compiled before their callers wherever that is possible, so a
 * direct call passes only the inputs that are needed and spares the registers that the callee leaves alone.
 */
#ifndef SW_AMD_CODEGEN_ABI_H
#define SW_AMD_CODEGEN_ABI_H

#include "amd/object/object.h"
#include "passes/frame.h"

enum {
    SW_AMD_SAVED_EXEC = 18, /* these three SGPRs are free as a function begins and ends */
    SW_AMD_SAVE_ADDRESS = 20,
    SW_AMD_ABI_SGPRS = 21,
    SW_AMD_MOST_LANE_VGPRS = 4 /* that a function may fill with spilled scalars */
};

/* What code finds in registers when it begins. The launch gives a kernel those marked K, in this order. */
typedef enum sw_amd_input {
    SW_AMD_INPUT_DISPATCH_POINTER, /* K */
    SW_AMD_INPUT_QUEUE_POINTER,    /* K */
    SW_AMD_INPUT_KERNARG_POINTER,  /* K only */
    SW_AMD_INPUT_DISPATCH_ID,      /* K */
    SW_AMD_INPUT_SCRATCH_BASE,     /* K only */
    SW_AMD_INPUT_HIDDEN_ARGUMENTS,
    SW_AMD_INPUT_RETURN_ADDRESS,
    SW_AMD_INPUT_WORKGROUP_ID, /* K; three of them. From here on each is one dword */
    SW_AMD_INPUT_WAVE_OFFSET = SW_AMD_INPUT_WORKGROUP_ID + 3, /* K only */
    SW_AMD_INPUT_SAVE_POINTER,                                /* where spilled registers go */
    SW_AMD_INPUT_SAVE_LIMIT,
    SW_AMD_INPUT_PRIVATE_LIMIT,
    SW_AMD_INPUT_WORKGROUP_BYTES,
    SW_AMD_INPUT_LOCAL_ID, /* K; three of them. From here on they are VGPRs */
    SW_AMD_INPUT_STACK = SW_AMD_INPUT_LOCAL_ID + 3,
    SW_AMD_INPUT_WORD, /* arguments, and on the way back results */
    SW_AMD_INPUT_COUNT = SW_AMD_INPUT_WORD + SW_WORDS_IN_REGISTERS
} sw_amd_input;

/* Where a function has it. */
unsigned sw_amd_input_register(sw_amd_input input);

/* The input that a floating value stands for in a function, or SW_AMD_INPUT_COUNT. */
sw_amd_input sw_amd_input_for(const sw_function *function, const sw_inst *inst);

/* The needs of a function together with all that it may call. */
typedef struct sw_amd_needs {
    uint32_t inputs;      /* a bit for each below SW_AMD_INPUT_WORD */
    uint32_t clobbers[2]; /* by sw_bank */
    uint32_t vgprs, sgprs;
    uint64_t data_bytes, saved_bytes; /* of the two stacks, leaving out what recursion and growth add */
    bool is_unbounded;
    bool uses_workgroup_memory;
} sw_amd_needs;

void sw_amd_merge_needs(sw_amd_needs *into, const sw_amd_needs *other);

typedef struct sw_amd_callees {
    sw_amd_needs *needs;  /* by function; with no clobbers until it is compiled */
    sw_amd_needs unknown; /* what to assume of one that is not */
    sw_amd_needs all;     /* of those compiled so far */
    uint32_t vgpr_limit;  /* for a function, besides those for spilled scalars */
    uint32_t stack_bytes; /* what each stack gets where no bound is known */
    sw_ids
        workgroup_globals; /* those that functions name: they come first in every kernel that may call one */
} sw_amd_callees;

/* `order` lists what will be compiled. `vgpr_limit` is the least that any kernel has. */
sw_amd_callees sw_amd_survey_callees(const sw_module *module, const sw_ids *order, uint32_t vgpr_limit,
                                     uint32_t sgpr_limit);

const sw_amd_needs *sw_amd_needs_of_call(const sw_amd_callees *callees, const sw_inst *call);

#endif
