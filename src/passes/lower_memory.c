/* lower_memory.c - the order of the steps, and the small ones: parameters and alignment. */
#include "passes/lower_memory.h"

#include "passes/addresses.h"
#include "passes/bytes.h"
#include "passes/generic.h"
#include "passes/merge.h"
#include "passes/pointers.h"
#include "passes/structure.h"

enum { LONGEST_ADDRESS = 6 };

/* More parameters than this would only be spilled, so each is loaded where it is used. */
enum { MOST_LOADED_FIRST = 128 };

static sw_value load_parameter(sw_builder *builder, sw_value parameter)
{
    sw_function *function = builder->function;
    const sw_inst *inst = sw_inst_of(function, parameter);
    sw_value block = sw_floating(function, SW_OP_ARGUMENT_BLOCK, SW_TYPE_CONSTANT_POINTER, 0);
    sw_access access = {.alignment_log2 =
                            sw_alignment_at(sw_own_alignment(function, block), inst->immediate)};
    sw_type type = inst->type == SW_TYPE_I1 ? SW_TYPE_I8 : inst->type;
    sw_value value =
        sw_load(builder, type, sw_offset_pointer(builder, block, inst->immediate), access, SW_INVARIANT);
    return sw_convert(builder, SW_OP_TRUNCATE, inst->type, value);
}

/* An edge from each parameter in use to its first user, or to 0 unless one block has them all. */
static sw_edges find_parameters(const sw_function *function)
{
    sw_arena *arena = sw_scratch(function);
    sw_map numbers = {.arena = arena};
    sw_edges found = {0};
    sw_each_block (block, function) {
        sw_each_inst (value, function, block) {
            sw_each_arg (arg, function, value) {
                if (sw_op_of(function, *arg) != SW_OP_KERNEL_PARAMETER)
                    continue;
                uint32_t *number = sw_map_slot(&numbers, *arg);
                if (!*number) {
                    SW_PUSH(arena, &found, (sw_edge){*arg, value});
                    *number = found.count;
                }
                sw_value *user = &found.items[*number - 1].to;
                if (sw_inst_of(function, *user)->block != block || sw_op_of(function, value) == SW_OP_PHI)
                    *user = 0;
            }
        }
    }
    return found;
}

/* Gives an edge from each parameter that is loaded at the start to its load. The others are replaced at once,
 * or a later step might use them higher up. */
static sw_edges load_parameters(sw_function *function)
{
    sw_edges found = find_parameters(function), first = {found.items, 0, 0};
    sw_builder start = sw_builder_before(function, sw_block_of(function, SW_ENTRY_BLOCK)->first);
    SW_EACH (use, &found) {
        if (found.count > MOST_LOADED_FIRST && use->to) {
            sw_builder builder = sw_builder_before(function, use->to);
            sw_replace(function, use->from, load_parameter(&builder, use->from));
        } else {
            first.items[first.count++] = (sw_edge){use->from, load_parameter(&start, use->from)};
        }
    }
    return first;
}

static unsigned widest_piece(const sw_access_rules *rules, unsigned size, unsigned alignment_log2)
{
    while (size > 1 &&
           (!rules->alignments[size] || sw_trailing_zeros(rules->alignments[size]) > alignment_log2))
        size /= 2;
    return size;
}

static void split_access(sw_function *function, sw_value access, unsigned piece_size)
{
    const sw_inst *inst = sw_inst_of(function, access);
    sw_builder builder = sw_builder_before(function, access);
    sw_type type = sw_accessed_type(function, access), piece_type = sw_integer_type(8 * piece_size);
    sw_part parts[sizeof(uint64_t)];
    uint32_t count = 0;
    for (unsigned at = 0; at < sw_type_size(type); at += piece_size) {
        sw_value pointer = sw_offset_pointer(&builder, sw_arg(function, access, 0), at);
        sw_access how = {.alignment_log2 = sw_alignment_at(inst->access.alignment_log2, at)};
        if (inst->op == SW_OP_LOAD)
            parts[count++] = (sw_part){sw_load(&builder, piece_type, pointer, how, inst->flags), (int32_t)at};
        else
            sw_store(&builder, pointer, sw_take_bytes(&builder, sw_arg(function, access, 1), at, piece_type),
                     how, inst->flags);
    }
    if (inst->op == SW_OP_LOAD)
        sw_replace(function, access, sw_gather_bytes(&builder, parts, count, 0, type));
    else
        sw_remove(function, access);
}

/* The compiler lays out workgroup memory, so it may align an array for the widest access. Only one whose size
 * is a multiple of that is, to keep padding rare. */
static void align_variable(sw_function *function, sw_value pointer)
{
    for (unsigned i = 0; i < LONGEST_ADDRESS && sw_op_of(function, pointer) == SW_OP_POINTER_ADD; i++)
        pointer = sw_arg(function, pointer, 0);
    const sw_inst *inst = sw_inst_of(function, pointer);
    if (inst->op != SW_OP_GLOBAL_ADDRESS)
        return;
    sw_global *global = &function->module->globals.items[inst->immediate];
    if (global->space == SW_SPACE_WORKGROUP && !global->is_external && global->size % SW_WIDEST_ACCESS == 0)
        global->alignment = SW_MAX(global->alignment, SW_WIDEST_ACCESS);
}

static void prepare_access(sw_function *function, const sw_memory_rules *rules, sw_value access)
{
    sw_inst *inst = sw_inst_of(function, access);
    sw_value pointer = sw_arg(function, access, 0);
    sw_space space = sw_pointer_space(sw_type_of(function, pointer));
    if (space == SW_SPACE_CONSTANT && inst->op == SW_OP_LOAD && !sw_has_effect(inst))
        inst->flags |= SW_INVARIANT;
    if (inst->type == SW_TYPE_TUPLE || inst->arg_count > 2 || inst->access.ordering != SW_NOT_ATOMIC)
        return;
    if (space == SW_SPACE_WORKGROUP)
        align_variable(function, pointer);
    sw_based based = sw_peel_offset(function, pointer);
    uint8_t known = sw_alignment_at(sw_own_alignment(function, based.base), based.offset);
    inst->access.alignment_log2 = SW_MAX(inst->access.alignment_log2, known);
    unsigned size = sw_access_size(function, access);
    unsigned piece_size = widest_piece(&rules->spaces[space], size, inst->access.alignment_log2);
    if (piece_size < size)
        split_access(function, access, piece_size);
}

void sw_lower_memory(sw_function *function, const sw_memory_rules *rules)
{
    if (rules->lacks_generic_accesses)
        sw_dispatch_generic_accesses(function);
    sw_structure(function);
    sw_edges parameters = rules->keeps_parameters ? (sw_edges){0} : load_parameters(function);
    sw_each_block (block, function)
        sw_each_inst (value, function, block)
            if (sw_op_of(function, value) == SW_OP_LOAD || sw_op_of(function, value) == SW_OP_STORE)
                prepare_access(function, rules, value);
    sw_addressing addressing = {.function = function,
                                .rules = rules,
                                .divergence = sw_find_divergence(function),
                                .bases.arena = sw_scratch(function)};
    sw_share_bases(&addressing);
    sw_merge_accesses(&addressing);
    sw_fit_offsets(&addressing);
    /* Only now, because a parameter says what it may alias and a load does not. */
    SW_EACH (parameter, &parameters)
        sw_replace(function, parameter->from, parameter->to);
}
