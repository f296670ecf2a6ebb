/* address.c - sw_lower_memory has shaped pointers as (uniform part + lane part) + constant; this takes them
 * apart. */
#include "amd/codegen/address.h"

#include "amd/codegen/memory_rules.h"

static bool fits(int64_t offset, sw_amd_offsets offsets)
{
    return offset >= offsets.least && offset <= offsets.greatest && offset % offsets.step == 0;
}

/* Returns what is left of the pointer. */
static sw_value peel_constant(const sw_amd_selector *selector, sw_value pointer, sw_amd_offsets offsets,
                              int32_t *offset)
{
    const sw_inst *sum = sw_amd_look_into(selector, pointer, SW_OP_POINTER_ADD);
    uint64_t bits;
    if (!sum || !sw_is_constant(selector->function, sum->few_args[1], &bits))
        return pointer;
    int64_t constant = sw_sign_extend(bits, sw_type_bits(sum->type));
    if (!fits(constant, offsets))
        return pointer;
    *offset = (int32_t)constant;
    return sum->few_args[0];
}

/* A scalar base and an offset that is zero above its 32 bits: the sum that has them, or NULL. */
static sw_inst *base_and_word(const sw_amd_selector *selector, sw_value pointer)
{
    sw_inst *sum = sw_amd_look_into(selector, pointer, SW_OP_POINTER_ADD);
    uint64_t high;
    return sum && sw_amd_is_scalar(selector->writer, sw_amd_arg(selector, sum, 0)) &&
                   sw_amd_is_number(selector->writer, sw_amd_word(sw_amd_arg(selector, sum, 1).high),
                                    &high) &&
                   high == 0
               ? sum
               : NULL;
}

static void split_global(sw_amd_selector *selector, sw_value base, sw_amd_address *address)
{
    sw_inst *sum = base_and_word(selector, base);
    if (sum) {
        address->scalar = sw_amd_arg(selector, sum, 0);
        address->vector = sw_amd_word(sw_amd_arg(selector, sum, 1).low);
    } else if (sw_amd_is_scalar(selector->writer, address->vector)) {
        address->scalar = address->vector;
        address->vector = sw_amd_number(selector->writer, 0);
    }
}

/* A variable's own address is a number, which may fit in the offset field as well. Private memory checks the
 * register alone against its bounds, so there the rest must not be negative. */
static void fold_variable(sw_amd_selector *selector, sw_value base, sw_amd_offsets offsets,
                          sw_amd_address *address)
{
    sw_amd_writer *writer = selector->writer;
    sw_inst *sum = sw_amd_look_into(selector, base, SW_OP_POINTER_ADD);
    uint64_t start;
    sw_amd_value rest = sw_amd_number(writer, 0);
    if (!sw_amd_is_number(writer, address->vector, &start)) {
        if (!sum || !sw_amd_is_number(writer, sw_amd_arg(selector, sum, 0), &start) ||
            (sum->type == SW_TYPE_PRIVATE_POINTER &&
             !sw_known_non_negative(selector->function, sum->few_args[1])))
            return;
        rest = sw_amd_arg(selector, sum, 1);
    }
    if (fits(address->offset + (int64_t)start, offsets)) {
        address->offset += (int32_t)start;
        address->vector = rest;
    }
}

sw_amd_address sw_amd_vector_address(sw_amd_selector *selector, sw_value pointer, sw_amd_offsets offsets)
{
    sw_amd_address address = {0};
    sw_value base = peel_constant(selector, pointer, offsets, &address.offset);
    address.vector = sw_amd_value_of(selector, base);
    sw_space space = sw_pointer_space(sw_type_of(selector->function, pointer));
    if (space == SW_SPACE_GLOBAL || space == SW_SPACE_CONSTANT)
        split_global(selector, base, &address);
    else if (space != SW_SPACE_GENERIC)
        fold_variable(selector, base, offsets, &address);
    if (space == SW_SPACE_PRIVATE && sw_amd_is_scalar(selector->writer, address.vector))
        SW_SWAP(sw_amd_value, address.scalar, address.vector);
    return address;
}

/* The hardware drops the two low bits of each part, so each must be aligned by itself. */
sw_amd_address sw_amd_scalar_address(sw_amd_selector *selector, sw_value pointer)
{
    sw_amd_offsets offsets = {0, sw_amd_memory_rules(selector->writer->target)->uniform_loads.greatest_offset,
                              4};
    sw_amd_address address = {0};
    sw_value base = peel_constant(selector, pointer, offsets, &address.offset);
    address.scalar = sw_amd_value_of(selector, base);
    sw_inst *sum = base_and_word(selector, base);
    int64_t hidden_start = (int64_t)sw_align_up(selector->function->signature.size, SW_AMD_HIDDEN_ALIGNMENT);
    if (selector->function->is_kernel && sw_op_of(selector->function, base) == SW_OP_HIDDEN_ARGUMENTS &&
        fits(address.offset + hidden_start, offsets)) {
        address.scalar = selector->frame->inputs[SW_AMD_INPUT_KERNARG_POINTER];
        address.offset += (int32_t)hidden_start;
    } else if (sum && sw_known_trailing_zeros(selector->function, sum->few_args[1]) >= 2) {
        address.scalar = sw_amd_arg(selector, sum, 0);
        address.scalar_offset = sw_amd_word(sw_amd_arg(selector, sum, 1).low);
    }
    return address;
}
