/* zeroing.c - the work-items of a workgroup share the job of clearing its memory, and then wait for each
 * other.
 *
 * When the variables that a kernel uses are in plain view, each is cleared by itself, mostly with no loop.
 * Otherwise everything is, from address zero to the end of what the launch gave. */
#include "passes/robust/zeroing.h"

#include "base/bits.h"
#include "passes/bytes.h"
#include "passes/pointers.h"
#include "passes/robust/bounds.h"

enum { WIDEST_PIECE = 16, MOST_STRAIGHT_ROUNDS = 8, MOST_VARIABLES = 8, PACKET_SIZES = 4, PACKET_GRID = 12 };

typedef struct survey {
    sw_ids variables;
    bool may_access, needs_everything;
} survey;

typedef struct team {
    sw_builder builder;
    sw_value member, size; /* a work-item's number, and how many there are */
} team;

static void note_source(const sw_function *kernel, survey *found, sw_bits seen, sw_value value)
{
    const sw_inst *inst = sw_inst_of(kernel, value);
    if (inst->op == SW_OP_GLOBAL_ADDRESS && inst->immediate + 1 == kernel->module->workgroup_sink)
        return;
    if (inst->type != SW_TYPE_WORKGROUP_POINTER || !sw_bits_add(seen, value))
        return;
    found->may_access = true;
    if (inst->op == SW_OP_GLOBAL_ADDRESS && !kernel->module->globals.items[inst->immediate].is_external)
        SW_PUSH(sw_scratch(kernel), &found->variables, value);
    else
        found->needs_everything |= sw_passed_pointers(inst).end == 0;
}

static bool has_workgroup_memory(const sw_function *kernel)
{
    SW_EACH (parameter, &kernel->signature.parameters)
        if (parameter->kind == SW_PARAMETER_WORKGROUP)
            return true;
    const sw_module *module = kernel->module;
    for (uint32_t i = 0; i < module->globals.count; i++)
        if (module->globals.items[i].space == SW_SPACE_WORKGROUP && i + 1 != module->workgroup_sink)
            return true;
    return false;
}

static survey take_survey(const sw_function *kernel)
{
    survey found = {0};
    sw_bits seen = sw_bits_new(sw_scratch(kernel), kernel->value_limit);
    bool hides_accesses = false;
    sw_each_block (block, kernel)
        sw_each_inst (value, kernel, block) {
            sw_op op = sw_op_of(kernel, value);
            hides_accesses |= sw_is_call(op);
            for (unsigned i = 0; i < sw_address_count(op); i++)
                hides_accesses |= sw_type_of(kernel, sw_arg(kernel, value, i)) == SW_TYPE_GENERIC_POINTER;
            sw_each_arg (arg, kernel, value)
                note_source(kernel, &found, seen, *arg);
        }
    if (hides_accesses && has_workgroup_memory(kernel))
        found.may_access = found.needs_everything = true;
    found.needs_everything |= found.variables.count > MOST_VARIABLES;
    return found;
}

static sw_value load_from_packet(sw_builder *builder, sw_type type, uint32_t offset)
{
    sw_value packet = sw_floating(builder->function, SW_OP_DISPATCH_PACKET, SW_TYPE_CONSTANT_POINTER, 0);
    sw_value field = sw_load(builder, type, sw_offset_pointer(builder, packet, offset),
                             (sw_access){.alignment_log2 = sw_alignment_at(2, offset)}, SW_INVARIANT);
    return sw_convert(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, field);
}

/* The last workgroup along a dimension may be cut short. */
static sw_value size_along(sw_builder *builder, uint32_t dimension)
{
    sw_function *kernel = builder->function;
    uint32_t required = kernel->signature.required_size[dimension];
    sw_value size = required ? sw_constant(kernel, SW_TYPE_I32, required)
                             : load_from_packet(builder, SW_TYPE_I16, PACKET_SIZES + 2 * dimension);
    if (kernel->signature.whole_workgroups || required == 1)
        return size;
    sw_value start =
        sw_binary(builder, SW_OP_MUL, sw_floating(kernel, SW_OP_WORKGROUP_ID, SW_TYPE_I32, dimension), size);
    sw_value grid = load_from_packet(builder, SW_TYPE_I32, PACKET_GRID + 4 * dimension);
    return sw_binary(builder, SW_OP_UMIN, size, sw_binary(builder, SW_OP_SUB, grid, start));
}

static void number_members(team *all)
{
    sw_builder *builder = &all->builder;
    sw_function *kernel = builder->function;
    all->member = sw_constant(kernel, SW_TYPE_I32, 0);
    all->size = sw_constant(kernel, SW_TYPE_I32, 1);
    for (uint32_t dimension = 0; dimension < 3; dimension++) {
        if (kernel->signature.required_size[dimension] == 1)
            continue;
        sw_value id = sw_floating(kernel, SW_OP_LOCAL_ID, SW_TYPE_I32, dimension);
        all->member =
            sw_binary(builder, SW_OP_ADD, all->member, sw_binary(builder, SW_OP_MUL, id, all->size));
        all->size = sw_binary(builder, SW_OP_MUL, all->size, size_along(builder, dimension));
    }
}

static void clear_piece(sw_builder *builder, sw_value start, sw_value at, uint32_t piece)
{
    sw_value pointer = sw_binary(builder, SW_OP_POINTER_ADD, start, at);
    sw_value zero = sw_constant(builder->function, sw_integer_type(8 * SW_MIN(piece, 8)), 0);
    for (uint32_t done = 0; done < piece; done += 8)
        sw_store(builder, sw_offset_pointer(builder, pointer, done), zero,
                 (sw_access){.alignment_log2 = sw_alignment_at(sw_trailing_zeros(piece), done)}, 0);
}

/* The members take turns at the pieces from `from` up to `end`. */
static void clear_in_loop(team *all, sw_value start, sw_value from, sw_value end, uint32_t piece)
{
    sw_builder *builder = &all->builder;
    sw_function *kernel = builder->function;
    sw_value first =
        sw_binary(builder, SW_OP_ADD, from, sw_binary_with(builder, SW_OP_MUL, all->member, piece));
    sw_value stride = sw_binary_with(builder, SW_OP_MUL, all->size, piece);
    sw_block body = sw_add_block(kernel), after = sw_add_block(kernel);
    sw_branch(builder, sw_compare(builder, SW_OP_UCOMPARE, SW_LESS, first, end), body, after);
    builder->block = body;
    sw_value at = sw_add_phi(kernel, body, SW_TYPE_I32);
    clear_piece(builder, start, at, piece);
    sw_value next = sw_binary(builder, SW_OP_ADD, at, stride);
    sw_branch(builder, sw_compare(builder, SW_OP_UCOMPARE, SW_LESS, next, end), body, after);
    sw_add_arg(kernel, at, first);
    sw_add_arg(kernel, at, next);
    builder->block = after;
}

/* In the last round, members that have no piece of their own clear the last one again. */
static void clear_variable(team *all, sw_value variable)
{
    sw_builder *builder = &all->builder;
    sw_function *kernel = builder->function;
    sw_global *global = &kernel->module->globals.items[sw_inst_of(kernel, variable)->immediate];
    uint32_t piece = 1U << sw_trailing_zeros(global->size | WIDEST_PIECE);
    global->alignment = SW_MAX(global->alignment, piece);
    uint64_t members;
    if (!sw_is_constant(kernel, all->size, &members) ||
        global->size > members * piece * MOST_STRAIGHT_ROUNDS) {
        sw_value size = sw_constant(kernel, SW_TYPE_I32, global->size);
        clear_in_loop(all, variable, sw_constant(kernel, SW_TYPE_I32, 0), size, piece);
        return;
    }
    for (uint64_t done = 0; done < global->size; done += members * piece) {
        uint64_t left = global->size - done;
        while (piece > 4 && members * piece / 2 >= left)
            piece /= 2;
        sw_value own = sw_binary_with(builder, SW_OP_MUL, all->member, piece);
        if (members * piece > left)
            own = sw_binary_with(builder, SW_OP_UMIN, own, left - piece);
        clear_piece(builder, sw_offset_pointer(builder, variable, (int64_t)done), own, piece);
    }
}

static void clear_everything(team *all)
{
    sw_builder *builder = &all->builder;
    sw_value start = sw_constant(builder->function, SW_TYPE_WORKGROUP_POINTER, 0);
    sw_value end = sw_load_workgroup_limit(builder);
    sw_value whole = sw_binary_with(builder, SW_OP_AND, end, ~(uint64_t)(WIDEST_PIECE - 1));
    clear_in_loop(all, start, sw_constant(builder->function, SW_TYPE_I32, 0), whole, WIDEST_PIECE);
    clear_in_loop(all, start, whole, end, 1);
}

void sw_zero_workgroup_memory(sw_function *kernel)
{
    survey found = take_survey(kernel);
    if (!found.may_access)
        return;
    /* Allocations stay in the entry block. */
    sw_value first = sw_block_of(kernel, SW_ENTRY_BLOCK)->first;
    sw_block rest = sw_split_block(kernel, first);
    sw_each_inst (value, kernel, rest)
        if (sw_op_of(kernel, value) == SW_OP_ALLOCATE &&
            sw_op_of(kernel, sw_arg(kernel, value, 0)) == SW_OP_CONSTANT) {
            sw_unlink(kernel, value);
            sw_insert(kernel, value, SW_ENTRY_BLOCK, 0);
        }
    team all = {.builder = {.function = kernel, .block = SW_ENTRY_BLOCK, .line = kernel->place.line}};
    number_members(&all);
    if (found.needs_everything)
        clear_everything(&all);
    else
        SW_EACH (variable, &found.variables)
            clear_variable(&all, *variable);
    sw_build(&all.builder,
             (sw_inst){.op = SW_OP_FENCE, .access = {.ordering = SW_RELEASE, .scope = SW_SCOPE_WORKGROUP}});
    sw_build(&all.builder, (sw_inst){.op = SW_OP_BARRIER, .access = {.scope = SW_SCOPE_WORKGROUP}});
    sw_build(&all.builder,
             (sw_inst){.op = SW_OP_FENCE, .access = {.ordering = SW_ACQUIRE, .scope = SW_SCOPE_WORKGROUP}});
    sw_jump(&all.builder, rest);
}
