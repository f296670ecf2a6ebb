/* select_memory.c - loads, stores and atomics. */
#include "amd/codegen/address.h"
#include "amd/codegen/memory_model.h"
#include "amd/codegen/memory_rules.h"
#include "amd/codegen/pairs.h"
#include "amd/codegen/resident.h"
#include "passes/pointers.h"

enum family { FLAT, GLOBAL, SCRATCH, DS, FAMILY_COUNT };
enum queue { SCALAR_QUEUE = 1, VECTOR_QUEUE, WORKGROUP_QUEUE };
enum width {
    BYTE,
    SHORT,
    ONE_DWORD,
    TWO_DWORDS,
    THREE_DWORDS,
    FOUR_DWORDS,
    SIGNED_BYTE,
    SIGNED_SHORT,
    WIDTH_COUNT
};
enum { MOST_DWORDS = 4 };

/* clang-format off */
static const struct { uint8_t family, memory, queue; } spaces[SW_SPACE_COUNT] = {
    [SW_SPACE_GENERIC]   = {FLAT,    SW_ANY_MEMORY,       VECTOR_QUEUE},
    [SW_SPACE_GLOBAL]    = {GLOBAL,  SW_GLOBAL_MEMORY,    VECTOR_QUEUE},
    [SW_SPACE_CONSTANT]  = {GLOBAL,  0,                   VECTOR_QUEUE},
    [SW_SPACE_WORKGROUP] = {DS,      SW_WORKGROUP_MEMORY, WORKGROUP_QUEUE},
    [SW_SPACE_PRIVATE]   = {SCRATCH, SW_PRIVATE_MEMORY,   VECTOR_QUEUE},
};

#define FAMILIES(name, ds) {SW_FLAT_##name, SW_GLOBAL_##name, SW_SCRATCH_##name, SW_DS_##ds}
static const uint16_t loads[WIDTH_COUNT][FAMILY_COUNT] = {
    FAMILIES(LOAD_UBYTE, READ_U8),    FAMILIES(LOAD_USHORT, READ_U16),  FAMILIES(LOAD_DWORD, READ_B32),
    FAMILIES(LOAD_DWORDX2, READ_B64), FAMILIES(LOAD_DWORDX3, READ_B96), FAMILIES(LOAD_DWORDX4, READ_B128),
    FAMILIES(LOAD_SBYTE, READ_I8),    FAMILIES(LOAD_SSHORT, READ_I16),
};
static const uint16_t stores[WIDTH_COUNT][FAMILY_COUNT] = {
    FAMILIES(STORE_BYTE, WRITE_B8),     FAMILIES(STORE_SHORT, WRITE_B16),   FAMILIES(STORE_DWORD, WRITE_B32),
    FAMILIES(STORE_DWORDX2, WRITE_B64), FAMILIES(STORE_DWORDX3, WRITE_B96), FAMILIES(STORE_DWORDX4, WRITE_B128),
};

/* Each at 32 and at 64 bits. */
typedef struct atomic_row {
    uint16_t flat[2], global[2], ds[2], ds_returning[2];
} atomic_row;

#define WIDTHS(name) {name, name##_X2}
#define ATOMIC(name, ds, type) {WIDTHS(SW_FLAT_ATOMIC_##name), WIDTHS(SW_GLOBAL_ATOMIC_##name), \
    {SW_DS_##ds##_##type##32, SW_DS_##ds##_##type##64}, {SW_DS_##ds##_RTN_##type##32, SW_DS_##ds##_RTN_##type##64}}
static const atomic_row compare_swap = ATOMIC(CMPSWAP, CMPST, B);
static const atomic_row atomics[SW_ATOMIC_COUNT] = {
    [SW_ATOMIC_SWAP] = {WIDTHS(SW_FLAT_ATOMIC_SWAP), WIDTHS(SW_GLOBAL_ATOMIC_SWAP),
                        {SW_DS_WRXCHG_RTN_B32, SW_DS_WRXCHG_RTN_B64}, {SW_DS_WRXCHG_RTN_B32, SW_DS_WRXCHG_RTN_B64}},
    [SW_ATOMIC_ADD]       = ATOMIC(ADD,  ADD, U),
    [SW_ATOMIC_SUB]       = ATOMIC(SUB,  SUB, U),
    [SW_ATOMIC_AND]       = ATOMIC(AND,  AND, B),
    [SW_ATOMIC_OR]        = ATOMIC(OR,   OR,  B),
    [SW_ATOMIC_XOR]       = ATOMIC(XOR,  XOR, B),
    [SW_ATOMIC_SMIN]      = ATOMIC(SMIN, MIN, I),
    [SW_ATOMIC_SMAX]      = ATOMIC(SMAX, MAX, I),
    [SW_ATOMIC_UMIN]      = ATOMIC(UMIN, MIN, U),
    [SW_ATOMIC_UMAX]      = ATOMIC(UMAX, MAX, U),
    [SW_ATOMIC_INCREMENT] = ATOMIC(INC,  INC, U),
    [SW_ATOMIC_DECREMENT] = ATOMIC(DEC,  DEC, U),
    [SW_ATOMIC_FADD]      = {.ds = {SW_DS_ADD_F32}, .ds_returning = {SW_DS_ADD_RTN_F32}},
};
/* clang-format on */

static sw_space space_of(const sw_amd_selector *selector, sw_inst *inst)
{
    return sw_pointer_space(sw_type_of(selector->function, sw_arg_slots(inst)[0]));
}

static void describe_access(const sw_amd_selector *selector, sw_amd_draft *draft, sw_amd_opcode opcode,
                            const sw_inst *inst, sw_space space)
{
    sw_amd_begin(draft, opcode);
    if (sw_has_effect(inst)) {
        draft->traits = SW_HAS_EFFECT;
        draft->writes = spaces[space].memory;
    } else {
        draft->traits = inst->flags & SW_INVARIANT ? SW_RISES_FREELY : 0;
        draft->reads = spaces[space].memory;
        draft->queue = spaces[space].queue;
    }
    if (space != SW_SPACE_WORKGROUP && inst->op <= SW_OP_STORE)
        draft->native.flags = sw_amd_cache_policy(selector, inst);
}

static sw_amd_offsets offsets_in(const sw_amd_selector *selector, sw_space space)
{
    const sw_access_rules *rules = &sw_amd_memory_rules(selector->writer->target)->spaces[space];
    return (sw_amd_offsets){rules->least_offset, rules->greatest_offset, 1};
}

static void use_address(sw_amd_writer *writer, sw_amd_draft *draft, sw_amd_address address)
{
    if (address.vector.low)
        sw_amd_use_value(writer, draft, 0, SW_BANK_VECTOR, address.vector);
    if (address.scalar.low)
        sw_amd_use_value(writer, draft, 2, SW_BANK_SCALAR, address.scalar);
    draft->native.immediate = address.offset;
}

/* Workgroup memory takes a wide access that is only half aligned as two elements side by side. */
static bool needs_two_elements(const sw_inst *inst, sw_space space, unsigned bytes)
{
    return space == SW_SPACE_WORKGROUP && (bytes == 8 || bytes == 16) &&
           inst->access.alignment_log2 < sw_bit_length(bytes - 1);
}

static void address_access(sw_amd_selector *selector, sw_amd_draft *draft, sw_inst *inst, unsigned bytes)
{
    sw_space space = space_of(selector, inst);
    int32_t element = (int32_t)bytes / 2;
    bool is_pair = sw_amd_info_of(&draft->native)->traits & SW_AMD_PAIR;
    sw_amd_offsets offsets =
        is_pair ? (sw_amd_offsets){0, (UINT8_MAX - 1) * element, element} : offsets_in(selector, space);
    sw_amd_address address = sw_amd_vector_address(selector, sw_arg_slots(inst)[0], offsets);
    if (is_pair)
        address.offset = address.offset / element | (address.offset / element + 1) << 8;
    use_address(selector->writer, draft, address);
}

static enum width width_of(unsigned bytes)
{
    return bytes < 4 ? BYTE + bytes - 1 : ONE_DWORD + bytes / 4 - 1;
}

bool sw_amd_loads_with_sign(const sw_amd_selector *selector, sw_value load)
{
    return selector->values[load].use_count == 1 &&
           sw_op_of(selector->function, selector->values[load].user) == SW_OP_SIGN_EXTEND;
}

/* The scalar cache does not see vector stores. */
static bool suits_scalar_load(const sw_amd_selector *selector, sw_inst *inst, unsigned bytes)
{
    sw_space space = space_of(selector, inst);
    return (space == SW_SPACE_CONSTANT || (space == SW_SPACE_GLOBAL && inst->flags & SW_INVARIANT)) &&
           !sw_has_effect(inst) && bytes >= 4 && sw_is_power_of_two(bytes) &&
           inst->access.alignment_log2 >= 2 &&
           sw_amd_is_scalar(selector->writer, sw_amd_arg(selector, inst, 0));
}

static sw_virtual load_scalars(sw_amd_selector *selector, sw_inst *inst, unsigned dwords)
{
    static const uint16_t opcodes[] = {SW_S_LOAD_DWORD, SW_S_LOAD_DWORDX2, SW_S_LOAD_DWORDX4,
                                       SW_S_LOAD_DWORDX8, SW_S_LOAD_DWORDX16};
    sw_amd_writer *writer = selector->writer;
    sw_amd_address address = sw_amd_scalar_address(selector, inst->few_args[0]);
    sw_amd_draft draft;
    describe_access(selector, &draft, opcodes[sw_trailing_zeros(dwords)], inst, space_of(selector, inst));
    draft.queue = SCALAR_QUEUE;
    draft.native.flags = 0;
    draft.native.immediate = address.offset;
    sw_amd_use_value(writer, &draft, 0, SW_BANK_SCALAR, address.scalar);
    if (address.scalar_offset.low)
        sw_amd_use_value(writer, &draft, 2, SW_BANK_SCALAR, address.scalar_offset);
    return sw_amd_finish_with_result(writer, &draft, SW_BANK_SCALAR, dwords).low;
}

/* One that was made wide for the scalar unit, but whose address is not there after all. */
static void load_in_pieces(sw_amd_selector *selector, sw_inst *inst, sw_virtual first, unsigned dwords)
{
    sw_space space = space_of(selector, inst);
    sw_amd_offsets offsets = offsets_in(selector, space);
    offsets.greatest -= SW_WIDEST_UNIFORM_LOAD;
    sw_amd_address address = sw_amd_vector_address(selector, inst->few_args[0], offsets);
    for (unsigned done = 0; done < dwords; done += MOST_DWORDS, address.offset += 4 * MOST_DWORDS) {
        sw_amd_draft draft;
        describe_access(selector, &draft, loads[FOUR_DWORDS][spaces[space].family], inst, space);
        use_address(selector->writer, &draft, address);
        sw_amd_define(selector->writer, &draft, 0, first + done, MOST_DWORDS);
        sw_amd_finish(selector->writer, &draft);
    }
}

void sw_amd_note_effect(sw_amd_selector *selector, sw_value value, sw_inst *inst)
{
    sw_amd_stores *latest = &selector->stores;
    bool is_plain =
        inst->op == SW_OP_STORE && !(inst->flags & SW_VOLATILE) && inst->access.ordering == SW_NOT_ATOMIC;
    sw_space space = is_plain ? space_of(selector, inst) : SW_SPACE_GENERIC;
    if (space == SW_SPACE_GENERIC)
        latest->count = 0;
    if (space != SW_SPACE_GLOBAL)
        return;
    sw_based place = sw_peel_offset(selector->function, sw_arg_slots(inst)[0]);
    latest->count = latest->base == place.base ? latest->count : 0;
    latest->base = place.base;
    latest->ring[latest->count++ % SW_AMD_REMEMBERED_STORES] = (struct sw_amd_stored){
        place.offset, place.offset + (int32_t)sw_access_size(selector->function, value)};
}

static unsigned count_missed_stores(const sw_amd_selector *selector, sw_value pointer, unsigned bytes)
{
    const sw_amd_stores *latest = &selector->stores;
    sw_based place = sw_peel_offset(selector->function, pointer);
    unsigned missed = 0,
             known = place.base == latest->base ? SW_MIN(latest->count, SW_AMD_REMEMBERED_STORES) : 0;
    for (; missed < known; missed++) {
        struct sw_amd_stored stored = latest->ring[(latest->count - 1 - missed) % SW_AMD_REMEMBERED_STORES];
        if (stored.start < place.offset + (int32_t)bytes && place.offset < stored.end)
            break;
    }
    return missed;
}

static sw_virtual load_vectors(sw_amd_selector *selector, sw_value value, sw_inst *inst, unsigned bytes)
{
    unsigned dwords = (bytes + 3) / 4;
    sw_virtual first = sw_new_virtuals(selector->writer->machine, SW_BANK_VECTOR, dwords);
    if (dwords > MOST_DWORDS) {
        load_in_pieces(selector, inst, first, dwords);
        return first;
    }
    sw_space space = space_of(selector, inst);
    enum width width =
        width_of(bytes) + (bytes < 4 && sw_amd_loads_with_sign(selector, value) ? SIGNED_BYTE : 0);
    sw_amd_opcode opcode = loads[width][spaces[space].family];
    if (needs_two_elements(inst, space, bytes))
        opcode = bytes == 8 ? SW_DS_READ2_B32 : SW_DS_READ2_B64;
    sw_amd_draft draft;
    describe_access(selector, &draft, opcode, inst, space);
    address_access(selector, &draft, inst, bytes);
    sw_amd_define(selector->writer, &draft, 0, first, dwords);
    sw_amd_finish(selector->writer, &draft);
    if (selector->stores.count > 0)
        SW_LAST(&selector->writer->machine->blocks.items[selector->writer->block].insts)->missed_stores =
            count_missed_stores(selector, inst->few_args[0], bytes);
    sw_amd_pair_access(selector->writer, inst, bytes);
    return first;
}

static sw_amd_value select_load(sw_amd_selector *selector, sw_value value, sw_inst *inst)
{
    unsigned bytes = inst->type == SW_TYPE_TUPLE ? 4U * inst->access.dwords : sw_type_bits(inst->type) / 8;
    sw_virtual first = suits_scalar_load(selector, inst, bytes) ? load_scalars(selector, inst, bytes / 4)
                                                                : load_vectors(selector, value, inst, bytes);
    return sw_amd_pair(first, sw_type_bits(inst->type) == 64 ? first + 1 : 0);
}

/* Returns how many there are now. */
static unsigned add_parts(sw_virtual *parts, unsigned count, sw_amd_value value)
{
    parts[count++] = value.low;
    if (value.high)
        parts[count++] = value.high;
    return count;
}

static void select_store(sw_amd_selector *selector, sw_inst *inst)
{
    sw_virtual parts[MOST_DWORDS + 1];
    unsigned count = 0, bytes = 0;
    for (unsigned i = 1; i < inst->arg_count; i++) {
        count = add_parts(parts, count, sw_amd_arg(selector, inst, i));
        bytes += sw_type_bits(sw_type_of(selector->function, sw_arg_slots(inst)[i])) / 8;
        SW_ASSERT(sw_context_of(selector->function), count <= MOST_DWORDS);
    }
    sw_space space = space_of(selector, inst);
    bool is_pair = needs_two_elements(inst, space, bytes);
    sw_amd_opcode pair = bytes == 8 ? SW_DS_WRITE2_B32 : SW_DS_WRITE2_B64;
    sw_amd_draft draft;
    describe_access(selector, &draft, is_pair ? pair : stores[width_of(bytes)][spaces[space].family], inst,
                    space);
    address_access(selector, &draft, inst, bytes);
    sw_amd_use(selector->writer, &draft, 1, SW_BANK_VECTOR, parts, is_pair ? count / 2 : count);
    if (is_pair)
        sw_amd_use(selector->writer, &draft, 2, SW_BANK_VECTOR, parts + count / 2, count / 2);
    sw_amd_finish(selector->writer, &draft);
    sw_amd_pair_access(selector->writer, inst, bytes);
}

static sw_amd_opcode atomic_opcode(const sw_inst *inst, sw_space space, bool is_used)
{
    const atomic_row *row = inst->op == SW_OP_COMPARE_SWAP ? &compare_swap : &atomics[inst->access.atomic];
    const uint16_t *by_family[] = {row->flat, row->global, NULL, is_used ? row->ds_returning : row->ds};
    const uint16_t *opcodes = by_family[spaces[space].family];
    return opcodes && sw_type_bits(inst->type) >= 32 ? opcodes[sw_type_bits(inst->type) == 64]
                                                     : SW_AMD_NO_OPCODE;
}

static sw_amd_value select_atomic(sw_amd_selector *selector, sw_value value, sw_inst *inst)
{
    sw_amd_writer *writer = selector->writer;
    sw_space space = space_of(selector, inst);
    bool returns = selector->values[value].use_count > 0;
    sw_amd_opcode opcode = atomic_opcode(inst, space, returns);
    if (!opcode)
        sw_amd_refuse(selector, value);
    sw_amd_draft draft;
    describe_access(selector, &draft, opcode, inst, space);
    address_access(selector, &draft, inst, 0);
    if (space == SW_SPACE_WORKGROUP) {
        for (unsigned i = 1; i < inst->arg_count; i++)
            sw_amd_use_value(writer, &draft, i, SW_BANK_VECTOR, sw_amd_arg(selector, inst, i));
        returns = sw_amd_table[opcode].destinations[0];
    } else { /* here the new value comes before the expected one */
        sw_virtual parts[MOST_DWORDS];
        unsigned count = 0;
        for (unsigned i = inst->arg_count; i-- > 1;)
            count = add_parts(parts, count, sw_amd_arg(selector, inst, i));
        sw_amd_use(writer, &draft, 1, SW_BANK_VECTOR, parts, count);
        draft.native.flags = returns ? SW_AMD_GLC : 0;
    }
    unsigned dwords = sw_type_bits(inst->type) / 32;
    sw_virtual first = sw_new_virtuals(writer->machine, SW_BANK_VECTOR, dwords);
    if (returns)
        sw_amd_define(writer, &draft, 0, first, dwords);
    sw_amd_finish(writer, &draft);
    return sw_amd_starting_at(first, dwords);
}

static sw_amd_value select_access(sw_amd_selector *selector, sw_value value, sw_inst *inst)
{
    if (selector->frame->resident.cell_count && space_of(selector, inst) == SW_SPACE_PRIVATE)
        return sw_amd_select_resident(selector, value, inst);
    sw_access access = inst->access;
    if (access.ordering & SW_RELEASE)
        sw_amd_write_fence(selector, access.scope, SW_RELEASE);
    sw_amd_value result = SW_AMD_NO_VALUE;
    if (inst->op == SW_OP_LOAD)
        result = select_load(selector, value, inst);
    else if (inst->op == SW_OP_STORE)
        select_store(selector, inst);
    else
        result = select_atomic(selector, value, inst);
    if (access.ordering & SW_ACQUIRE && inst->op != SW_OP_STORE)
        sw_amd_write_fence(selector, access.scope, SW_ACQUIRE);
    else if (inst->flags & SW_VOLATILE && inst->op <= SW_OP_STORE &&
             space_of(selector, inst) != SW_SPACE_WORKGROUP)
        sw_amd_finish_volatile(selector->writer, inst);
    return result;
}

sw_amd_value sw_amd_select_memory(sw_amd_selector *selector, sw_value value, sw_inst *inst)
{
    switch (inst->op) {
    case SW_OP_FENCE: sw_amd_write_fence(selector, inst->access.scope, inst->access.ordering); break;
    case SW_OP_BARRIER: sw_amd_write_barrier(selector, inst->access.scope); break;
    case SW_OP_ALLOCATE:
    case SW_OP_COPY_MEMORY:
    case SW_OP_FILL_MEMORY: sw_amd_refuse(selector, value);
    default: return select_access(selector, value, inst);
    }
    return SW_AMD_NO_VALUE;
}
