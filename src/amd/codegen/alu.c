/* alu.c - where each source of an ALU instruction may come from.
 *
 * A scalar instruction may hold one literal. On GFX9 a vector instruction has one place on the constant bus,
 * for a literal or a scalar operand, and only its short encoding has room for a literal. RDNA has two places,
 * and room for one literal in the long encoding too. Inline constants are free. */
#include "amd/codegen/writer.h"

typedef struct sources_state {
    sw_amd_writer *writer;
    sw_amd_draft *draft;
    const sw_amd_info *info;
    const sw_amd_value *sources;
    unsigned has_operand; /* a bit for each slot */
    unsigned bus_places;  /* that are left */
    bool has_literal;
    uint8_t literal_type;
} sources_state;

static bool try_constant_code(sources_state *state, unsigned slot)
{
    sw_amd_value value = state->sources[slot];
    uint64_t bits;
    unsigned code = value.code ? value.code : SW_AMD_NONE;
    if (sw_amd_is_number(state->writer, value, &bits) && state->info->sources[slot] != SW_AMD_TYPE_MASK)
        code = sw_amd_inline_constant(bits, state->info->sources[slot]);
    state->draft->native.sources[slot] = (uint16_t)code;
    return code != SW_AMD_NONE;
}

static bool try_literal(sources_state *state, unsigned slot)
{
    uint64_t bits;
    sw_amd_inst *native = &state->draft->native;
    if (state->sources[slot].high || !sw_amd_is_number(state->writer, state->sources[slot], &bits) ||
        (state->has_literal && native->literal != bits))
        return false;
    native->sources[slot] = SW_AMD_LITERAL;
    native->literal = (uint32_t)bits;
    state->literal_type = state->info->sources[slot];
    return state->has_literal = true;
}

static void add_scalar_sources(sources_state *state)
{
    for (unsigned slot = 0; slot < 2 && state->info->sources[slot]; slot++)
        if (!try_constant_code(state, slot) && !try_literal(state, slot))
            sw_amd_use_value(state->writer, state->draft, slot, SW_BANK_SCALAR, state->sources[slot]);
}

/* A lane mask may end up outside VCC, which would rule the short encoding out. */
static bool has_room_for_literal(const sources_state *state, unsigned slot)
{
    const sw_amd_info *info = state->info;
    const sw_amd_inst *native = &state->draft->native;
    if (native->encoding > SW_AMD_E64)
        return false;
    if (sw_amd_is_rdna(state->writer->target))
        return !state->has_literal && !sw_amd_is_mixed(info);
    if (native->neg || native->abs || native->flags || native->omod)
        return false;
    if (info->format == SW_AMD_VOP1)
        return true;
    return info->format == SW_AMD_VOP2 && !info->destinations[1] && !info->sources[2] &&
           (slot == 0 || info->swapped) && !sw_amd_is_scalar(state->writer, state->sources[!slot]);
}

static inline void add_vector_source(sources_state *state, unsigned slot, bool is_number)
{
    sw_amd_value value = state->sources[slot];
    if ((is_number || value.code) && try_constant_code(state, slot))
        return;
    state->draft->native.sources[slot] = SW_AMD_NONE;
    for (unsigned others = state->has_operand; others; others &= others - 1) {
        unsigned other = sw_trailing_zeros(others);
        if (state->sources[other].low == value.low && state->sources[other].high == value.high) {
            state->draft->native.sources[slot] = (uint16_t)(SW_AMD_SAME_AS_SOURCE + other);
            return;
        }
    }
    if (is_number && state->has_literal && state->info->sources[slot] == state->literal_type &&
        try_literal(state, slot))
        return;
    bool takes_bus = state->bus_places > 0 && sw_amd_is_scalar(state->writer, value);
    state->bus_places -= takes_bus;
    if (takes_bus && is_number && has_room_for_literal(state, slot) && try_literal(state, slot))
        return;
    sw_amd_use_value(state->writer, state->draft, slot, takes_bus ? SW_BANK_SCALAR : SW_BANK_VECTOR, value);
    state->has_operand |= 1U << slot;
}

static void add_mask_source(sources_state *state, unsigned slot)
{
    sw_operand *mask =
        sw_amd_use_value(state->writer, state->draft, slot, SW_BANK_SCALAR, state->sources[slot]);
    state->bus_places--;
    if (slot == 3) { /* no encoding has a fourth field */
        mask->flags |= SW_FIXED;
        mask->assigned = SW_AMD_VCC;
    }
}

/* Variables get the bus first, as a constant is no dearer to make in a vector register. Of several constants
 * the last gets the literal, because a multiply-add with a literal addend has a short form. */
static void add_vector_sources(sources_state *state)
{
    const uint8_t *types = state->info->sources;
    sw_amd_inst *native = &state->draft->native;
    unsigned numbers = 0, variables = 0; /* a bit for each slot */
    state->bus_places = sw_amd_constant_bus_limit(state->writer->target, native->opcode);
    for (unsigned slot = 0; slot < 4 && types[slot]; slot++) {
        uint64_t bits;
        native->neg |= (uint8_t)(state->sources[slot].neg << slot);
        native->abs |= (uint8_t)(state->sources[slot].abs << slot);
        if (types[slot] == SW_AMD_TYPE_MASK)
            add_mask_source(state, slot);
        else if (sw_amd_is_number(state->writer, state->sources[slot], &bits))
            numbers |= 1U << slot;
        else
            variables |= 1U << slot;
    }
    for (; variables; variables &= variables - 1)
        add_vector_source(state, sw_trailing_zeros(variables), false);
    for (unsigned slot; numbers; numbers &= ~(1U << slot))
        add_vector_source(state, slot = sw_bit_length(numbers) - 1, true);
}

static bool multiplies_wide(const sw_amd_draft *draft)
{
    return draft->native.opcode == SW_V_MAD_U64_U32 || draft->native.opcode == SW_V_MAD_I64_I32;
}

static sw_amd_value add_result(sw_amd_writer *writer, sw_amd_draft *draft, unsigned slot)
{
    const sw_amd_info *info = sw_amd_info_of(&draft->native);
    sw_amd_type type = info->destinations[slot];
    if (!type || draft->native.destinations[slot] != SW_AMD_NONE)
        return SW_AMD_NO_VALUE;
    bool is_vector = sw_amd_is_valu(info->format) && type != SW_AMD_TYPE_MASK;
    unsigned count = sw_amd_slot_dwords(writer->target, type);
    sw_virtual first = sw_new_virtuals(writer->machine, is_vector ? SW_BANK_VECTOR : SW_BANK_SCALAR, count);
    sw_operand *group = sw_amd_define(writer, draft, slot, first, count);
    if (type == SW_AMD_TYPE_MASK) {
        group->flags |= SW_PREFERRED;
        group->assigned = SW_AMD_VCC;
    }
    if (is_vector && multiplies_wide(draft) && writer->target->features & SW_AMD_MAD_FORWARD_BUG)
        group->flags |= SW_EARLY;
    return sw_amd_starting_at(first, count);
}

sw_amd_value sw_amd_finish_alu(sw_amd_writer *writer, sw_amd_draft *draft, const sw_amd_value *sources,
                               sw_amd_value *second)
{
    sources_state state = {
        .writer = writer, .draft = draft, .info = sw_amd_info_of(&draft->native), .sources = sources};
    if (sw_amd_is_salu(state.info->format))
        add_scalar_sources(&state);
    else
        add_vector_sources(&state);
    if (state.info->traits & SW_AMD_READS_SCC)
        draft->traits |= SW_ATTACHED;
    if (!second && state.info->format == SW_AMD_VOP3 && state.info->destinations[1] &&
        sw_amd_is_rdna(writer->target))
        draft->native.destinations[1] = SW_AMD_NULL;
    sw_amd_value result = add_result(writer, draft, 0);
    sw_amd_value carry = state.info->destinations[1] ? add_result(writer, draft, 1) : SW_AMD_NO_VALUE;
    if (second)
        *second = carry;
    sw_amd_finish(writer, draft);
    return result;
}

sw_amd_value sw_amd_alu3(sw_amd_writer *writer, sw_amd_opcode opcode, sw_amd_value a, sw_amd_value b,
                         sw_amd_value c)
{
    sw_amd_draft draft;
    sw_amd_begin(&draft, opcode);
    return sw_amd_finish_alu(writer, &draft, (sw_amd_value[4]){a, b, c}, NULL);
}

sw_amd_value sw_amd_alu2(sw_amd_writer *writer, sw_amd_opcode opcode, sw_amd_value a, sw_amd_value b)
{
    return sw_amd_alu3(writer, opcode, a, b, SW_AMD_NO_VALUE);
}

sw_amd_value sw_amd_alu1(sw_amd_writer *writer, sw_amd_opcode opcode, sw_amd_value a)
{
    return sw_amd_alu3(writer, opcode, a, SW_AMD_NO_VALUE, SW_AMD_NO_VALUE);
}

sw_amd_value sw_amd_mask_alu(sw_amd_writer *writer, sw_amd_opcode opcode, sw_amd_value a, sw_amd_value b)
{
    return sw_amd_alu2(writer, sw_amd_for_masks(writer->target, opcode), a, b);
}

static bool needs_bus(const sw_amd_writer *writer, sw_amd_value value)
{
    uint64_t bits;
    if (sw_amd_is_number(writer, value, &bits))
        return sw_amd_inline_constant(bits, SW_AMD_TYPE_B32) == SW_AMD_NONE;
    return sw_amd_is_scalar(writer, value);
}

bool sw_amd_fit_constant_bus(const sw_amd_writer *writer, sw_amd_value a, sw_amd_value b, sw_amd_value c)
{
    return needs_bus(writer, a) + needs_bus(writer, b) + needs_bus(writer, c) <=
           1 + sw_amd_is_rdna(writer->target);
}
