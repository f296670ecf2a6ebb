/* generic.c - a generic access becomes a choice among the accesses of each space. */
#include "passes/generic.h"

#include "ir/build.h"
#include "passes/pointers.h"

/* Ends the builder's block with the access in one space, and adds its result to the phi. */
static void access_in(sw_builder *builder, sw_inst access, sw_space space, sw_value phi, sw_block tail)
{
    sw_value *pointer = sw_arg_slots(&access);
    if (space == SW_SPACE_GLOBAL) {
        *pointer = sw_convert(builder, SW_OP_SPACE_CAST, SW_TYPE_GLOBAL_POINTER, *pointer);
    } else {
        sw_value address = sw_convert(builder, SW_OP_BITCAST, SW_TYPE_I64, *pointer);
        address = sw_convert(builder, SW_OP_TRUNCATE, SW_TYPE_I32, address);
        *pointer = sw_convert(builder, SW_OP_BITCAST, sw_pointer_type(space), address);
    }
    sw_value result = sw_build(builder, access);
    if (phi)
        sw_add_arg(builder->function, phi, result);
    sw_jump(builder, tail);
}

static void dispatch(sw_function *kernel, sw_value value, const bool *has_space)
{
    sw_args(kernel, sw_inst_of(kernel, value));
    sw_inst access = *sw_inst_of(kernel, value);
    sw_builder builder = {.function = kernel, .block = access.block, .line = access.line};
    sw_block tail = sw_split_block(kernel, value);
    sw_value phi = access.type == SW_TYPE_VOID ? 0 : sw_add_phi(kernel, tail, access.type);
    sw_value address = sw_convert(&builder, SW_OP_BITCAST, SW_TYPE_I64, access.few_args[0]);
    sw_value high = sw_unary(&builder, SW_OP_HIGH_HALF, address);
    for (sw_space space = SW_SPACE_WORKGROUP; space <= SW_SPACE_PRIVATE; space++) {
        if (!has_space[space])
            continue;
        sw_block inside = sw_add_block(kernel), outside = sw_add_block(kernel);
        sw_value aperture = sw_floating(kernel, SW_OP_APERTURE, SW_TYPE_I32, space);
        sw_branch(&builder, sw_compare(&builder, SW_OP_UCOMPARE, SW_EQUAL, high, aperture), inside, outside);
        builder.block = inside;
        access_in(&builder, access, space, phi, tail);
        builder.block = outside;
    }
    access_in(&builder, access, SW_SPACE_GLOBAL, phi, tail);
    if (phi)
        sw_replace(kernel, value, phi);
    else
        sw_remove(kernel, value);
}

void sw_dispatch_generic_accesses(sw_function *kernel)
{
    bool has_space[SW_SPACE_COUNT] = {false};
    sw_ids accesses = {0};
    sw_each_block (block, kernel) {
        sw_each_inst (value, kernel, block) {
            sw_each_arg (arg, kernel, value)
                if (sw_is_pointer(sw_type_of(kernel, *arg)))
                    has_space[sw_pointer_space(sw_type_of(kernel, *arg))] = true;
            if (sw_address_count(sw_op_of(kernel, value)) &&
                sw_type_of(kernel, sw_arg(kernel, value, 0)) == SW_TYPE_GENERIC_POINTER)
                SW_PUSH(sw_scratch(kernel), &accesses, value);
        }
    }
    /* Backwards, so that splitting a block moves each instruction only once. */
    while (accesses.count > 0)
        dispatch(kernel, SW_POP(&accesses), has_space);
}
