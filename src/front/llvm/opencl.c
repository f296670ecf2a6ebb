/* opencl.c - calls to OpenCL C's built-in functions, and spir64's pointers.
 *
 * On spir64 a private or workgroup pointer has 64 bits and null is zero. Here it has 32, and zero is an
 * address. So in memory, and as an integer, it has 1 as its upper half, and an upper half of zero means null.
 */
#include "front/builtins/builtins.h"
#include "front/llvm/intrinsics.h"

sw_value sw_llvm_pointer_from_halves(sw_builder *builder, sw_value low, sw_value high)
{
    sw_type type = sw_type_of(builder->function, low);
    sw_value null = sw_constant(builder->function, type, sw_null_bits(type));
    return sw_select(builder, sw_compare_with(builder, SW_OP_UCOMPARE, SW_EQUAL, high, 0), null, low);
}

sw_value sw_llvm_padded_address(sw_builder *builder, sw_value pointer)
{
    sw_value low = sw_convert(builder, SW_OP_BITCAST, SW_TYPE_I32, pointer);
    sw_value address = sw_binary_with(builder, SW_OP_JOIN, low, 1),
             zero = sw_constant(builder->function, SW_TYPE_I64, 0);
    return sw_select(builder, sw_compare_with(builder, SW_OP_UCOMPARE, SW_EQUAL, low, UINT32_MAX), zero,
                     address);
}

static bool is_plain(const llvm_type *type)
{
    return type->lane && !is_bfloat(type->lane) && type->lane->bits == sw_type_bits(type->lane->part);
}

llvm_value sw_llvm_call_builtin(llvm_reader *reader, const llvm_call *call, const llvm_symbol *callee)
{
    bool is_void = call->result == reader->types->basic[BASIC_VOID], fits = is_void || is_plain(call->result);
    sw_builtin_operand *operands = SW_NEW(&reader->context->scratch, sw_builtin_operand, call->count);
    for (uint32_t i = 0; i < call->count && fits; i++) {
        fits = call->args[i].parts && is_plain(call->args[i].type);
        operands[i] = (sw_builtin_operand){call->args[i].parts, call->args[i].type->part_count};
    }
    sw_builtin_call builtin = {.builder = reader->builder,
                               .functions = &reader->added_functions,
                               .operands = operands,
                               .operand_count = call->count,
                               .type = fits && !is_void ? call->result->lane->part : SW_TYPE_VOID,
                               .count = is_void ? 0 : call->result->part_count};
    const char *refusal = fits ? sw_opencl_function(&builtin, token_text(&callee->name))
                               : "an OpenCL built-in function with these types is not supported";
    if (refusal)
        sw_llvm_refuse(reader, "cannot call '%.*s': %s", TOKEN_ARGS(callee->name), refusal);
    reader->calls_builtins = true;
    sw_value *parts = new_parts(reader, builtin.count);
    memcpy(parts, builtin.results, builtin.count * sizeof *parts);
    return (llvm_value){call->result, parts};
}
