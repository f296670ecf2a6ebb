/* assemble.h - from blocks of instructions on physical registers to finished machine code.
 *
 * It chooses encodings, adds the waits for memory and the wait states that the hardware leaves to software,
 * and resolves branches. On RDNA it also pairs instructions, and marks clauses and delays. Its input follows
 * these rules:
 *
 * - Blocks are in layout order, and block 0 is the entry, where no memory operation is in flight. A block
 *   falls into the next unless it ends in an SW_AMD_ENDS instruction.
 * - A branch (s_branch, s_cbranch_*) has the number of its target block as its immediate. Only branches may
 *   follow one in a block. A branch to the place where control would go anyway is dropped, and a conditional
 *   branch over an s_branch is inverted.
 * - SW_P_SYMBOL_ADDRESS puts the address of the module's symbol number `literal`, plus `immediate`, into an
 * SGPR pair. It overwrites SCC.
 * - An s_waitcnt orders memory for a fence or barrier (s_barrier itself waits for nothing). It loses the
 *   counts that are sure to be met already, and so does sw_amd_wait_for_stores. Waits for registers need not
 * be given. */
#ifndef SW_AMD_ASSEMBLE_ASSEMBLE_H
#define SW_AMD_ASSEMBLE_ASSEMBLE_H

#include "amd/isa/isa.h"
#include "base/buffer.h"
#include "base/context.h"

/* No count is ever as high. */
#define SW_AMD_NO_WAIT ((sw_amd_wait){SW_AMD_MAX_VMCNT, SW_AMD_MAX_EXPCNT, SW_AMD_MAX_VMCNT})

/* For RDNA, whose s_waitcnt leaves them out. */
static inline sw_amd_inst sw_amd_wait_for_stores(void)
{
    sw_amd_inst wait = sw_amd_blank(SW_S_WAITCNT_VSCNT);
    wait.sources[0] = SW_AMD_NULL;
    return wait;
}

typedef struct sw_amd_function {
    const sw_amd_inst *insts;
    const uint32_t
        *block_starts; /* block b is from block_starts[b] up to block_starts[b + 1]; it may be empty */
    uint32_t block_count;
    /* For branches beyond 128 KiB: an SGPR pair that holds nothing at any branch. SCC survives them. */
    uint16_t spare_pair;

    /* May be NULL. Otherwise it is zeroed, and each instruction but a branch or a wait gets its byte offset
     * plus one, or SW_AMD_PAIRED_WITH plus the index of the one that it is issued with. */
    uint32_t *offsets;
} sw_amd_function;

#define SW_AMD_PAIRED_WITH UINT32_C(0x80000000)

/* An SW_P_SYMBOL_ADDRESS, as three instructions: s_getpc_b64, then two additions whose literals are left for
 * the object writer to fill in. */
typedef struct sw_amd_reference {
    uint32_t offset; /* of the first addition, which is the address that s_getpc_b64 gives */
    uint32_t symbol;
    int32_t addend;
} sw_amd_reference;

typedef struct sw_amd_code {
    const uint8_t *bytes;
    uint32_t size;
    uint32_t instruction_count;
    SW_VECTOR(sw_amd_reference) references; /* by rising offset */
    uint32_t vgprs, sgprs;                  /* one more than the highest that any instruction names */
    bool uses_vcc, uses_flat_scratch;
    bool uses_spare_pair;                /* `sgprs` then counts it */
    struct sw_function_details *details; /* may be NULL; the object's writer sets its address */
} sw_amd_code;

/* The result lives in `arena`, which must not be the context's scratch arena. An instruction that cannot be
 * encoded is an internal error. */
sw_amd_code sw_amd_assemble(sw_arena *arena, const sw_amd_target *target, const sw_amd_function *function);

#endif
