/* resident.c - an array that is too long to become values, but that loops index uniformly.
 *
 * Each cell of the frame gets a register above those that the allocator gives out. A cell is as wide as the
 * accesses, which must all be alike, or else whole dwords. They keep their order, and an address that is out
 * of range reaches some cell or none, never another register. */
#include "amd/codegen/resident.h"

#include "amd/codegen/address.h"
#include "passes/inline_call.h"
#include "passes/lower_memory.h"
#include "passes/pointers.h"

enum { MOST_CELLS = 64, DWORD = 4 };

/* An index that differs between lanes costs two instructions for each cell. */
enum { MOST_DIVERGENT_ACCESSES = 2 };

typedef struct survey {
    unsigned cell_size, divergent_accesses;
    bool is_worthwhile;
} survey;

/* False if it rules residence out. */
static bool note_access(const sw_amd_selector *selector, survey *found, sw_value value)
{
    const sw_function *function = selector->function;
    const sw_inst *inst = sw_inst_of(function, value);
    sw_value pointer = sw_arg(function, value, 0);
    if (sw_type_of(function, pointer) != SW_TYPE_PRIVATE_POINTER)
        return sw_type_of(function, pointer) != SW_TYPE_GENERIC_POINTER;
    if (inst->op > SW_OP_STORE || sw_access_size(function, value) > function->frame.bytes ||
        inst->flags & SW_VOLATILE || inst->access.ordering != SW_NOT_ATOMIC)
        return false;
    unsigned size = sw_access_size(function, value), cell_size = SW_MIN(size, DWORD);
    bool is_in_loop = selector->divergence->flow.loops.innermost[inst->block] != 0;
    if (!sw_amd_is_uniform(selector, pointer) &&
        (is_in_loop || size > DWORD || ++found->divergent_accesses > MOST_DIVERGENT_ACCESSES))
        return false;
    found->is_worthwhile |= is_in_loop;
    found->cell_size = found->cell_size ? found->cell_size : cell_size;
    return found->cell_size == cell_size;
}

void sw_amd_consider_residence(sw_amd_selector *selector)
{
    const sw_function *function = selector->function;
    if (function->frame.bytes == 0 || function->frame.bytes > DWORD * MOST_CELLS || function->frame.grows ||
        !function->is_kernel || !sw_amd_is_rdna(selector->writer->target) ||
        function->module->robustness != SW_ROBUST_NONE)
        return;
    survey found = {0};
    sw_each_block (block, function) {
        sw_each_inst (value, function, block) {
            sw_op op = sw_op_of(function, value);
            if (sw_is_call(op) || (sw_address_count(op) && !note_access(selector, &found, value)))
                return;
        }
    }
    if (found.is_worthwhile &&
        function->frame.bytes / found.cell_size <= SW_MIN(selector->frame->resident.room, MOST_CELLS))
        selector->frame->resident = (sw_amd_resident){.cell_size = found.cell_size,
                                                      .cell_count = function->frame.bytes / found.cell_size};
    if (selector->writer->machine->notes)
        selector->writer->machine->notes->set_aside = selector->frame->resident.cell_count;
}

/* Finishes an instruction that names cells, by their numbers from v0. */
static void finish_on_cells(sw_amd_selector *selector, sw_amd_draft *draft)
{
    sw_amd_writer *writer = selector->writer;
    draft->traits |= SW_HAS_EFFECT;
    sw_amd_finish(writer, draft);
    SW_PUSH(writer->machine->arena, &selector->frame->resident.insts,
            SW_LAST(&writer->machine->blocks.items[writer->block].insts)->native);
}

/* A plain or relative move. A load sets `part`. */
static void move_cell(sw_amd_selector *selector, sw_amd_draft *draft, uint32_t cell, bool stores,
                      sw_virtual part)
{
    if (stores) {
        draft->native.destinations[0] = (uint16_t)(SW_AMD_VGPR + cell);
        sw_amd_use(selector->writer, draft, 0, SW_BANK_VECTOR, &part, 1);
    } else {
        draft->native.sources[0] = (uint16_t)(SW_AMD_VGPR + cell);
        sw_amd_define(selector->writer, draft, 0, part, 1);
    }
    finish_on_cells(selector, draft);
}

static void access_together(sw_amd_selector *selector, sw_amd_address address, bool stores,
                            const sw_virtual *parts, unsigned count)
{
    sw_amd_writer *writer = selector->writer;
    const sw_amd_resident *resident = &selector->frame->resident;
    uint32_t first = (uint32_t)address.offset / resident->cell_size,
             reach = resident->cell_count - first - count;
    sw_amd_value index =
        sw_amd_word(sw_amd_in_bank(writer, address.scalar.low | address.vector.low, SW_BANK_SCALAR));
    uint64_t bits;
    bool is_relative = !sw_amd_is_number(writer, index, &bits) || bits != 0;
    if (is_relative && resident->cell_size > 1)
        index = sw_amd_apply(writer, SW_OP_LSHR, index,
                             sw_amd_number(writer, sw_trailing_zeros(resident->cell_size)));
    if (is_relative)
        sw_amd_set_m0(writer, SW_S_MIN_U32, index, sw_amd_number(writer, reach));
    for (unsigned i = 0; i < count; i++) {
        sw_amd_draft draft;
        if (is_relative)
            sw_amd_begin_relative_move(&draft, stores ? SW_V_MOVRELD_B32 : SW_V_MOVRELS_B32, reach + 1);
        else
            sw_amd_begin(&draft, SW_V_MOV_B32);
        move_cell(selector, &draft, first + i, stores, parts[i]);
    }
}

/* Gives what a load has read. */
static sw_virtual access_by_lane(sw_amd_selector *selector, sw_amd_address address, bool stores,
                                 sw_virtual part)
{
    sw_amd_writer *writer = selector->writer;
    const sw_amd_resident *resident = &selector->frame->resident;
    sw_amd_value base = sw_amd_word(address.scalar.low | address.vector.low);
    for (uint32_t at = (uint32_t)address.offset; at < resident->cell_count * resident->cell_size;
         at += resident->cell_size) {
        uint16_t cell = (uint16_t)(SW_AMD_VGPR + at / resident->cell_size);
        sw_amd_value is_elsewhere =
            sw_amd_alu2(writer, SW_V_CMP_NE_U32, sw_amd_number(writer, at - (uint32_t)address.offset), base);
        sw_amd_draft draft;
        sw_amd_begin(&draft, SW_V_CNDMASK_B32);
        draft.native.sources[stores] = cell;
        sw_amd_use(writer, &draft, !stores, SW_BANK_VECTOR, &part, 1);
        sw_amd_use_value(writer, &draft, 2, SW_BANK_SCALAR, is_elsewhere);
        if (stores)
            draft.native.destinations[0] = cell;
        else
            sw_amd_define(writer, &draft, 0, part = sw_new_virtuals(writer->machine, SW_BANK_VECTOR, 1), 1);
        finish_on_cells(selector, &draft);
    }
    return part;
}

/* Returns how many dwords the access moves. */
static unsigned list_parts(sw_amd_selector *selector, sw_value value, sw_inst *inst, sw_virtual *parts)
{
    sw_amd_writer *writer = selector->writer;
    unsigned count = 0;
    for (unsigned i = 1; i < inst->arg_count; i++) {
        sw_amd_value stored = sw_amd_arg(selector, inst, i);
        parts[count++] = sw_amd_in_bank(writer, stored.low, SW_BANK_VECTOR);
        if (stored.high)
            parts[count++] = sw_amd_in_bank(writer, stored.high, SW_BANK_VECTOR);
    }
    for (; DWORD * count < sw_access_size(selector->function, value); count++)
        parts[count] = sw_new_virtuals(writer->machine, SW_BANK_VECTOR, 1);
    return count;
}

sw_amd_value sw_amd_select_resident(sw_amd_selector *selector, sw_value value, sw_inst *inst)
{
    sw_amd_writer *writer = selector->writer;
    const sw_amd_resident *resident = &selector->frame->resident;
    sw_value pointer = sw_arg_slots(inst)[0];
    unsigned size = sw_access_size(selector->function, value);
    sw_amd_offsets offsets = {0, (int32_t)(resident->cell_count * resident->cell_size - size),
                              (int32_t)resident->cell_size};
    sw_amd_address address = sw_amd_vector_address(selector, pointer, offsets);
    sw_virtual parts[SW_WIDEST_ACCESS / DWORD] = {0};
    unsigned count = list_parts(selector, value, inst, parts);
    bool stores = inst->op == SW_OP_STORE;
    if (sw_amd_is_uniform(selector, pointer))
        access_together(selector, address, stores, parts, count);
    else
        parts[0] = access_by_lane(selector, address, stores, stores ? parts[0] : sw_amd_immediate(writer, 0));
    if (stores)
        return SW_AMD_NO_VALUE;
    if (size >= DWORD)
        return sw_amd_pair(parts[0], sw_type_bits(inst->type) == 64 ? parts[1] : 0);
    return sw_amd_alu3(writer, sw_amd_loads_with_sign(selector, value) ? SW_V_BFE_I32 : SW_V_BFE_U32,
                       sw_amd_word(parts[0]), sw_amd_number(writer, 0), sw_amd_number(writer, 8 * size));
}

void sw_amd_place_resident(const sw_amd_frame *frame, uint32_t first_vgpr)
{
    SW_EACH (inst, &frame->resident.insts) {
        uint16_t *slots[] = {&(*inst)->destinations[0], &(*inst)->sources[0], &(*inst)->sources[1]};
        for (unsigned i = 0; i < SW_COUNT_OF(slots); i++)
            *slots[i] += sw_amd_is_vgpr(*slots[i]) ? first_vgpr : 0;
    }
}
