/* pairs.c - ds_read2 and ds_write2 take two elements at any two small offsets from one address.
 *
 * A pair of loads goes where the first was, and a pair of stores where the second was. */
#include "amd/codegen/pairs.h"

/* In instructions. Further apart, the registers cost more than the instruction saves. */
enum { FURTHEST_PARTNER = 24 };
enum { LONG_STRIDE = 64 };

typedef struct pair_row {
    uint16_t single, pair, long_pair; /* sw_amd_opcode */
} pair_row;

static const pair_row rows[2][2] = {
    {{SW_DS_READ_B32, SW_DS_READ2_B32, SW_DS_READ2ST64_B32},
     {SW_DS_READ_B64, SW_DS_READ2_B64, SW_DS_READ2ST64_B64}},
    {{SW_DS_WRITE_B32, SW_DS_WRITE2_B32, SW_DS_WRITE2ST64_B32},
     {SW_DS_WRITE_B64, SW_DS_WRITE2_B64, SW_DS_WRITE2ST64_B64}},
};

static const sw_amd_inst *native_of(const sw_machine_inst *inst)
{
    return inst->native;
}

static const sw_operand *address_of(const sw_machine_inst *inst)
{
    return &inst->operands[inst->definition_count];
}

static bool fits(int32_t offset, int32_t unit)
{
    return offset % unit == 0 && offset / unit <= UINT8_MAX;
}

/* False if the two cannot be one instruction. */
static bool begin_pair(sw_amd_draft *draft, const pair_row *row, const sw_machine_inst *first,
                       const sw_machine_inst *second, int32_t bytes)
{
    int32_t one = native_of(first)->immediate, other = native_of(second)->immediate;
    int32_t unit = fits(one, bytes) && fits(other, bytes) ? bytes : LONG_STRIDE * bytes;
    if (native_of(first)->opcode != row->single || address_of(first)->value != address_of(second)->value ||
        one == other || !fits(one, unit) || !fits(other, unit))
        return false;
    sw_amd_begin(draft, unit == bytes ? row->pair : row->long_pair);
    draft->native.immediate = one / unit | other / unit << 8;
    draft->traits = first->traits & second->traits;
    draft->reads = first->reads;
    draft->writes = first->writes;
    draft->queue = first->queue;
    draft->uses[draft->use_count++] = *address_of(first);
    return true;
}

static void add_element(sw_amd_draft *draft, const sw_machine_inst *single, uint8_t data_slot)
{
    for (unsigned i = 0; i < single->definition_count; i++) {
        draft->definitions[draft->definition_count] = single->operands[i];
        draft->definitions[draft->definition_count++].size = 0;
        draft->definitions[0].size = draft->definition_count;
    }
    for (unsigned i = single->definition_count + 1U; i < single->operand_count; i++) {
        draft->uses[draft->use_count] = single->operands[i];
        draft->uses[draft->use_count++].slot = data_slot;
    }
}

static void finish_pair(sw_amd_writer *writer, sw_amd_draft *draft, sw_machine_insts *insts, uint32_t first)
{
    add_element(draft, insts->items[first], 1);
    add_element(draft, SW_POP(insts), 2);
    sw_amd_finish(writer, draft);
    if (draft->definition_count > 0)
        insts->items[first] = SW_POP(insts);
    else /* with no effect left, it is pruned */
        insts->items[first]->traits = insts->items[first]->writes = 0;
}

void sw_amd_pair_access(sw_amd_writer *writer, const sw_inst *access, unsigned bytes)
{
    sw_machine_insts *insts = &writer->machine->blocks.items[writer->block].insts;
    bool stores = access->op == SW_OP_STORE;
    const pair_row *row = &rows[stores][bytes == 8];
    uint32_t last = insts->count - 1;
    if (native_of(insts->items[last])->opcode != row->single || access->flags & SW_VOLATILE ||
        access->access.ordering != SW_NOT_ATOMIC || access->access.alignment_log2 < sw_trailing_zeros(bytes))
        return;
    for (uint32_t at = last; at-- > 0 && last - at <= FURTHEST_PARTNER;) {
        const sw_machine_inst *other = insts->items[at];
        sw_amd_draft draft;
        if (other->traits & SW_MAY_PAIR &&
            begin_pair(&draft, row, other, insts->items[last], (int32_t)bytes)) {
            finish_pair(writer, &draft, insts, at);
            return;
        }
        if ((other->writes | (stores ? other->reads : 0)) & SW_WORKGROUP_MEMORY || sw_is_machine_call(other))
            break;
    }
    insts->items[last]->traits |= SW_MAY_PAIR;
}
