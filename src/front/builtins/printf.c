/* printf.c - OpenCL's printf, which leaves its arguments in a buffer for the host to format.
 *
 * The buffer is an ordinary last parameter, so no target needs to know of it. Until the whole module has been
 * read, a call to a function that has no body stands for it. */
#include "base/graph.h"
#include "base/printed.h"
#include "front/builtins/opencl.h"

#define STAND_IN "printf.buffer"

static sw_value as_record_word(sw_builder *builder, sw_value a)
{
    return sw_resize(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I64, to_bits(builder, a));
}

/* C makes a double of a float argument, which a target may lack. */
static sw_value before_promotion(const sw_builder *builder, sw_value a)
{
    const sw_function *function = builder->function;
    bool was_widened = sw_op_of(function, a) == SW_OP_FCONVERT && type_of(builder, a) == SW_TYPE_F64;
    return was_widened ? sw_arg(function, a, 0) : a;
}

static uint32_t list_words(const sw_builtin_call *call, sw_value *words)
{
    sw_builder *builder = call->builder;
    uint32_t count = 1;
    words[count++] = as_record_word(builder, call->operands[0].parts[0]);
    for (const sw_builtin_operand *operand = call->operands + 1;
         operand < call->operands + call->operand_count; operand++) {
        sw_value first =
            operand->count == 1 ? before_promotion(builder, operand->parts[0]) : operand->parts[0];
        uint32_t kind = bits_of(builder, first) * SW_PRINTF_BITS_UNIT +
                        (sw_is_float(type_of(builder, first)) ? SW_PRINTF_IS_FLOAT : 0);
        words[count++] = sw_constant(builder->function, SW_TYPE_I64, kind + operand->count);
        for (uint32_t i = 0; i < operand->count; i++)
            words[count++] = as_record_word(builder, i ? operand->parts[i] : first);
    }
    words[0] = sw_constant(builder->function, SW_TYPE_I64, count);
    return count;
}

const char *sw_opencl_printf(sw_builtin_call *call)
{
    sw_builder *builder = call->builder;
    uint64_t bytes = 8;
    for (uint32_t i = 0; i < call->operand_count; i++) {
        if (call->operands[i].count - 1 >= SW_MOST_BUILTIN_PARTS || call->count != 1)
            return SW_WRONG_BUILTIN_TYPES;
        bytes += 8 * ((uint64_t)call->operands[i].count + (i > 0));
    }
    if (bytes > SW_PRINTF_LARGEST_RECORD)
        return "printf with more than 16 KiB of arguments is not supported";
    sw_value *words = SW_NEW(builder->function->arena, sw_value, bytes / 8);
    sw_builtin_operand record = {words, list_words(call, words)};

    uint32_t stand_in = sw_find_or_add_function(builder, call->functions, STAND_IN);
    sw_value buffer = sw_build_list(builder, SW_OP_CALL, SW_TYPE_GLOBAL_POINTER, stand_in, NULL, 0);
    sw_value size = sw_constant(builder->function, SW_TYPE_I32, bytes);
    sw_value start = sw_build(builder, (sw_inst){.few_args = {buffer, size},
                                                 .access = {2, SW_RELAXED, SW_SCOPE_DEVICE, {SW_ATOMIC_ADD}},
                                                 .op = SW_OP_ATOMIC,
                                                 .type = SW_TYPE_I32,
                                                 .arg_count = 2});
    sw_value room = sw_load(builder, SW_TYPE_I32, sw_binary_with(builder, SW_OP_POINTER_ADD, buffer, 4),
                            aligned_to(4), 0);
    sw_value end = sw_binary(builder, SW_OP_UADD_SATURATE, start, size);
    sw_value is_lost = sw_compare(builder, SW_OP_UCOMPARE, SW_GREATER, end, room);
    sw_value place = sw_element_address(builder, buffer, sw_select(builder, is_lost, room, start), 1);
    sw_store_parts(builder, sw_binary_with(builder, SW_OP_POINTER_ADD, place, SW_PRINTF_HEADER_BYTES), record,
                   8);
    call->results[0] = sw_convert(builder, SW_OP_SIGN_EXTEND, SW_TYPE_I32, is_lost);
    return NULL;
}

static sw_value add_buffer_parameter(sw_function *function)
{
    sw_arena *arena = function->module->arena;
    if (!function->is_kernel) {
        SW_PUSH(arena, &function->parameter_types, SW_TYPE_GLOBAL_POINTER);
        return sw_floating(function, SW_OP_PARAMETER, SW_TYPE_GLOBAL_POINTER,
                           function->parameter_types.count - 1);
    }
    sw_signature *signature = &function->signature;
    uint32_t offset = (uint32_t)sw_align_up(signature->size, 8);
    SW_PUSH(arena, &signature->parameters,
            (sw_parameter){"printf", SW_PRINTF_BUFFER_TYPE, SW_PARAMETER_BUFFER, SW_SPACE_GLOBAL, offset, 8,
                           .pointee_alignment = 8});
    signature->size = offset + 8;
    signature->alignment = SW_MAX(signature->alignment, 8);
    return sw_floating(function, SW_OP_KERNEL_PARAMETER, SW_TYPE_GLOBAL_POINTER, offset);
}

typedef struct printers {
    sw_module *module;
    bool *prints; /* by function: itself, or through those that it calls */
    bool *is_stand_in;
    sw_ids list;
    bool has_indirect_call; /* which would not pass the buffer */
} printers;

static void find_printers(printers *found)
{
    sw_module *module = found->module;
    sw_arena *scratch = &module->context->scratch;
    sw_edges calls = {0};
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const sw_function *function = module->functions.items[i];
        sw_each_block (block, function)
            sw_each_inst (value, function, block) {
                found->has_indirect_call |= sw_op_of(function, value) == SW_OP_CALL_INDIRECT;
                if (sw_op_of(function, value) == SW_OP_CALL)
                    SW_PUSH(scratch, &calls, (sw_edge){sw_inst_of(function, value)->immediate, i});
            }
    }
    sw_lists callers = sw_group_edges(scratch, &calls, module->functions.count, false);
    for (uint32_t i = 0; i < found->list.count; i++) {
        sw_ids list = sw_list(callers, found->list.items[i]);
        SW_EACH (caller, &list) {
            if (!found->prints[*caller])
                SW_PUSH(scratch, &found->list, *caller);
            found->prints[*caller] = true;
        }
    }
}

static void pass_buffer_on(const printers *found, sw_function *function)
{
    if (found->has_indirect_call && !function->is_kernel)
        sw_fail(sw_context_of(function), SW_UNSUPPORTED, function->place,
                "printf outside a kernel is not supported in a module that calls through pointers");
    sw_value buffer = add_buffer_parameter(function);
    sw_each_block (block, function) {
        sw_each_inst (value, function, block) {
            const sw_inst *inst = sw_inst_of(function, value);
            if (inst->op == SW_OP_CALL && found->is_stand_in[inst->immediate])
                sw_replace(function, value, buffer);
            else if (inst->op == SW_OP_CALL && found->prints[inst->immediate])
                sw_add_arg(function, value, buffer);
        }
    }
}

void sw_add_printf_buffers(sw_module *module)
{
    sw_arena *scratch = &module->context->scratch;
    sw_arena_mark mark = sw_arena_here(scratch);
    uint32_t count = module->functions.count;
    printers found = {module, SW_NEW(scratch, bool, count), SW_NEW(scratch, bool, count), {0}, false};
    for (uint32_t i = 0; i < count; i++) {
        const sw_function *function = module->functions.items[i];
        if (function->blocks.count == 0 && strcmp(function->name, STAND_IN) == 0) {
            found.is_stand_in[i] = true;
            SW_PUSH(scratch, &found.list, i);
        }
    }
    if (found.list.count > 0) {
        find_printers(&found);
        SW_EACH (index, &found.list)
            if (!found.is_stand_in[*index])
                pass_buffer_on(&found, module->functions.items[*index]);
    }
    sw_arena_rewind(scratch, mark);
}
