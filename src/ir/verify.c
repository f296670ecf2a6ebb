/* verify.c - checks a function: first its lists and edges, so that the rest may rely on them, then each
 * instruction against its shape in the table of operations, and last that definitions dominate uses. */
#include "ir/verify.h"

#include "ir/flow.h"
#include "ir/subgroup.h"
#include "ir/text.h"

typedef struct verifier {
    const sw_function *function;
    sw_status status;
    sw_block block;
    sw_value value;      /* under inspection, or 0 */
    uint32_t *positions; /* by value: within its block, from 1 */
    sw_dominators dominators;
} verifier;

static _Noreturn void complain(const verifier *state, const char *rule)
{
    const sw_function *function = state->function;
    sw_context *context = sw_context_of(function);
    sw_place place = sw_place_of(function, state->value);
    if (state->status == SW_INVALID_INPUT)
        sw_fail(context, state->status, place, "%s", rule);
    sw_buffer text = {.arena = sw_scratch(function)};
    if (state->value) {
        sw_append_text(&text, ", at `");
        sw_print_inst(&text, function, state->value);
        sw_append_text(&text, "`");
    }
    sw_fail(context, state->status, place, "internal error: in %s, block b%u%s: %s", function->name,
            (unsigned)state->block, sw_buffer_text(&text), rule);
}

static void require(const verifier *state, bool condition, const char *rule)
{
    if (!condition)
        complain(state, rule);
}

/* Lists and edges */

static void check_list(verifier *state)
{
    const sw_function *function = state->function;
    const sw_block_data *data = sw_block_of(function, state->block);
    sw_value previous = 0;
    uint32_t position = 0;
    sw_each_inst (value, function, state->block) {
        const sw_inst *inst = sw_inst_of(function, value);
        state->value = value;
        require(state, inst->block == state->block && inst->previous == previous,
                "the block's list is broken");
        require(state, inst->op > SW_OP_PLACEHOLDER && !sw_op_has(inst->op, SW_FLOATING),
                "this operation belongs in no block");
        require(state, inst->op != SW_OP_PHI || !previous || sw_op_of(function, previous) == SW_OP_PHI,
                "phis must come first in a block");
        require(state, sw_op_has(inst->op, SW_ENDS_BLOCK) == !inst->next,
                "a block must end at its first jump, branch, return, unreachable or trap, and nowhere else");
        state->positions[value] = ++position;
        previous = value;
    }
    require(state, data->last == previous, "the block's list is broken");
}

static bool is_block(const sw_function *function, sw_block block)
{
    return block < function->blocks.count && sw_block_of(function, block)->first;
}

static void check_edges(const verifier *state)
{
    const sw_function *function = state->function;
    const sw_block_data *data = sw_block_of(function, state->block);
    sw_op end = sw_op_of(function, data->last);
    unsigned count = end == SW_OP_BRANCH ? 2 : end == SW_OP_JUMP;
    for (unsigned i = 0; i < 2; i++)
        require(state, (data->successors[i] != 0) == (i < count),
                "a branch needs two targets, a jump one, and others none");
    require(state, count < 2 || data->successors[0] != data->successors[1], "a branch's targets must differ");
    for (unsigned i = 0; i < count; i++) {
        require(state, is_block(function, data->successors[i]), "a target is not a block");
        require(state, data->successors[i] != SW_ENTRY_BLOCK, "nothing may lead to the entry block");
        const sw_ids *sources = &sw_block_of(function, data->successors[i])->predecessors;
        require(state,
                data->phi_positions[i] < sources->count &&
                    sources->items[data->phi_positions[i]] == state->block,
                "a target does not list this block as its predecessor");
    }
    for (uint32_t i = 0; i < data->predecessors.count; i++) {
        require(state, is_block(function, data->predecessors.items[i]), "a predecessor is not a block");
        const sw_block_data *source = sw_block_of(function, data->predecessors.items[i]);
        unsigned side = source->successors[0] != state->block;
        require(state, source->successors[side] == state->block && source->phi_positions[side] == i,
                "a predecessor does not lead to this block");
    }
}

/* Types */

static bool is_scalar(sw_type type)
{
    return sw_type_bits(type) != 0;
}

static bool fits_letter(char letter, sw_type type)
{
    switch (letter | 0x20) {
    case 'i': return sw_is_integer(type);
    case 'f': return sw_is_float(type);
    case 'p': return sw_is_pointer(type);
    case 't': return is_scalar(type);
    case 'b': return type == SW_TYPE_I1;
    case 'w': return type == SW_TYPE_I32;
    case 'l': return type == SW_TYPE_I64;
    case 'h': return type == SW_TYPE_F16;
    case 's': return type == SW_TYPE_F32;
    case 'd': return type == SW_TYPE_F64;
    case 'c': return type == SW_TYPE_CONSTANT_POINTER;
    case 'v': return type == SW_TYPE_VOID;
    default: return true;
    }
}

static sw_type arg_type(const verifier *state, uint32_t index)
{
    return sw_type_of(state->function, sw_arg(state->function, state->value, index));
}

static void check_shape(const verifier *state, const sw_inst *inst)
{
    const char *shape = sw_op_table[inst->op].shape, *letters = shape + 2;
    uint32_t fixed = (uint32_t)strcspn(letters, "*");
    require(state, letters[fixed] ? inst->arg_count >= fixed : inst->arg_count == fixed,
            "the operation has the wrong number of arguments");
    require(state, fits_letter(shape[0], inst->type), "the operation cannot give this type");
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        sw_type type = arg_type(state, i);
        require(state, inst->op == SW_OP_EXTRACT ? type == SW_TYPE_TUPLE : is_scalar(type),
                "an extract needs a tuple, and other operations scalars");
        if (i >= fixed || letters[i] == '?')
            continue;
        require(state, fits_letter(letters[i], type),
                "an argument has a type that the operation cannot take");
        const char *first = strchr(shape, letters[i]);
        require(state, type == (first == shape ? inst->type : arg_type(state, (uint32_t)(first - letters))),
                "two types that must be the same differ");
    }
}

static void check_args_match(const verifier *state, const sw_inst *inst, const sw_types *types,
                             const char *rule)
{
    require(state, inst->arg_count == types->count, rule);
    for (uint32_t i = 0; i < types->count; i++)
        require(state, arg_type(state, i) == types->items[i], rule);
}

static const sw_function *callee_of(const verifier *state, const sw_inst *inst)
{
    const sw_module *module = state->function->module;
    require(state, inst->immediate < module->functions.count, "there is no function of that index");
    return module->functions.items[inst->immediate];
}

static void check_call(const verifier *state, const sw_inst *inst)
{
    const sw_function *callee = callee_of(state, inst);
    if (callee->refusal || callee->is_kernel)
        return; /* its types may be unknown, and whatever needs the call refuses it */
    const sw_types *results = &callee->result_types;
    sw_type type = results->count > 1 ? SW_TYPE_TUPLE : results->count ? results->items[0] : SW_TYPE_VOID;
    require(state, inst->type == type, "a call must give what the function returns");
    if (!state->function->frame.is_laid_out) /* which adds an argument */
        check_args_match(state, inst, &callee->parameter_types,
                         "a call's arguments must match the parameters");
}

static void check_extract(const verifier *state, const sw_inst *inst)
{
    const sw_inst *tuple = sw_inst_of(state->function, sw_arg(state->function, state->value, 0));
    if (tuple->op == SW_OP_LOAD)
        require(state,
                (uint64_t)inst->immediate + (sw_type_bits(inst->type) + 31) / 32 <= tuple->access.dwords,
                "an extract must lie within the load");
    if (tuple->op == SW_OP_AMD_WMMA)
        require(state, inst->immediate < sw_wmma_result_dwords(tuple) && sw_type_bits(inst->type) == 32,
                "an extract must be one dword of the matrix product");
    if (tuple->op == SW_OP_CALL && !callee_of(state, tuple)->refusal) {
        const sw_types *results = &callee_of(state, tuple)->result_types;
        require(state, inst->immediate < results->count && results->items[inst->immediate] == inst->type,
                "an extract must match one of the call's results");
    }
}

static void check_matrix_product(const verifier *state, const sw_inst *inst)
{
    uint32_t kind = inst->immediate & SW_DOT_KINDS, sums = sw_wmma_result_dwords(inst);
    require(state,
            inst->type == SW_TYPE_TUPLE && kind > SW_DOT_16 && kind <= SW_DOT_BF16 &&
                (sums == 4 || sums == 8),
            "a matrix product gives a tuple, from two matrices and four or eight sums");
    for (uint32_t i = 0; i < inst->arg_count; i++)
        require(state, arg_type(state, i) == SW_TYPE_I32, "a matrix product takes only dwords");
}

static void check_scan(const verifier *state, const sw_inst *inst)
{
    bool on_floats = (inst->immediate & SW_SCAN_COMBINERS) >= SW_SCAN_FADD;
    require(state,
            sw_scan_combiner(inst->immediate) != SW_OP_NONE && sw_type_bits(inst->type) >= 8 &&
                (on_floats ? sw_is_float : sw_is_integer)(inst->type),
            "what combines the lanes must suit their type");
}

static void check_store(const verifier *state, const sw_inst *inst)
{
    require(state, arg_type(state, 1) != SW_TYPE_I1, "memory cannot hold an i1");
    for (uint32_t i = 1; inst->arg_count > 2 && i < inst->arg_count; i++)
        require(state, sw_type_bits(arg_type(state, i)) >= 32,
                "each of several stored values needs 32 or 64 bits");
}

static void check_floating(const verifier *state, const sw_inst *inst)
{
    const sw_function *function = state->function;
    uint32_t index = inst->immediate;
    require(state, fits_letter(sw_op_table[inst->op].shape[0], inst->type),
            "an argument cannot have its type");
    switch (inst->op) {
    case SW_OP_CONSTANT:
        require(state, inst->bits <= sw_low_mask(sw_type_bits(inst->type)), "a constant is too wide");
        break;
    case SW_OP_GLOBAL_ADDRESS:
        require(state, index < function->module->globals.count, "there is no global of that index");
        break;
    case SW_OP_FUNCTION_ADDRESS: callee_of(state, inst); break;
    case SW_OP_PARAMETER:
        require(state,
                index < function->parameter_types.count &&
                    function->parameter_types.items[index] == inst->type,
                "the function has no such parameter");
        break;
    case SW_OP_KERNEL_PARAMETER:
        require(state, (uint64_t)index + (sw_type_bits(inst->type) + 7) / 8 <= function->signature.size,
                "a kernel parameter must lie within the argument block");
        break;
    case SW_OP_WORKGROUP_SIZE:
    case SW_OP_WORKGROUP_COUNT:
    case SW_OP_GLOBAL_OFFSET:
    case SW_OP_DIMENSIONS:
    case SW_OP_LOCAL_ID:
    case SW_OP_WORKGROUP_ID: require(state, index < 3, "a dimension must be 0, 1 or 2"); break;
    default: break;
    }
}

/* What a shape cannot say. */
static void check_particulars(const verifier *state, const sw_inst *inst)
{
    unsigned to = sw_type_bits(inst->type), from = inst->arg_count ? sw_type_bits(arg_type(state, 0)) : 0;
    switch (inst->op) {
    case SW_OP_PHI:
        require(state, inst->arg_count == sw_block_of(state->function, inst->block)->predecessors.count,
                "a phi needs one argument for each predecessor");
        for (uint32_t i = 0; i < inst->arg_count; i++)
            require(state, arg_type(state, i) == inst->type, "a phi's arguments must have its type");
        break;
    case SW_OP_TRUNCATE: require(state, to < from, "a truncation must narrow"); break;
    case SW_OP_ZERO_EXTEND:
    case SW_OP_SIGN_EXTEND: require(state, to > from, "an extension must widen"); break;
    case SW_OP_BITCAST: require(state, to == from, "a bitcast must keep the width"); break;
    case SW_OP_FCONVERT: require(state, to != from, "a conversion must change the width"); break;
    case SW_OP_JOIN: require(state, to == 2 * from, "a join must double the width"); break;
    case SW_OP_HIGH_HALF: require(state, from == 2 * to, "a half must have half the width"); break;
    case SW_OP_POINTER_ADD:
        require(state, sw_type_bits(arg_type(state, 1)) == to, "an offset must be as wide as its pointer");
        break;
    case SW_OP_UCOMPARE:
    case SW_OP_SCOMPARE:
        require(state, !sw_is_float(arg_type(state, 0)) && inst->immediate <= SW_ORDERED,
                "this compare is not for floats");
        break;
    case SW_OP_FCOMPARE:
        require(state, inst->immediate <= (SW_ORDERED | SW_UNORDERED), "there is no such relation");
        break;
    case SW_OP_ALLOCATE:
        require(state, inst->type == SW_TYPE_PRIVATE_POINTER && inst->immediate < 32,
                "an allocation is private, and aligned to less than 4 GiB");
        break;
    case SW_OP_LOAD:
        require(state, inst->type == SW_TYPE_TUPLE ? inst->access.dwords > 0 : to >= 8,
                "a load must give at least a byte");
        break;
    case SW_OP_DOT:
        require(state,
                (inst->immediate & SW_DOT_KINDS) <= SW_DOT_BF16 &&
                    inst->type == (sw_dot_is_float(inst->immediate) ? SW_TYPE_F32 : SW_TYPE_I32),
                "a dot product's type must suit its factors");
        break;
    case SW_OP_REDUCE:
    case SW_OP_SCAN: check_scan(state, inst); break;
    case SW_OP_AMD_WMMA: check_matrix_product(state, inst); break;
    case SW_OP_STORE: check_store(state, inst); break;
    case SW_OP_FILL_MEMORY:
        require(state, arg_type(state, 1) == SW_TYPE_I8, "memory is filled with an i8");
        break;
    case SW_OP_EXTRACT: check_extract(state, inst); break;
    case SW_OP_CALL: check_call(state, inst); break;
    case SW_OP_RETURN:
        check_args_match(state, inst, &state->function->result_types,
                         "a return must match the function's results");
        break;
    case SW_OP_AND:
    case SW_OP_OR:
    case SW_OP_XOR: break;
    default:
        require(state, inst->type != SW_TYPE_I1 || strncmp(sw_op_table[inst->op].shape, "i:i", 3) != 0,
                "the only arithmetic on i1 is and, or and xor");
    }
}

/* Definitions and uses */

static void check_use(const verifier *state, const sw_inst *user, uint32_t index)
{
    const sw_function *function = state->function;
    sw_value arg = sw_arg(function, state->value, index);
    const sw_inst *definition = sw_inst_of(function, arg);
    if (sw_op_has(definition->op, SW_FLOATING)) {
        check_floating(state, definition);
        return;
    }
    require(state, state->positions[arg] != 0, "an argument is in no block");
    bool is_phi = user->op == SW_OP_PHI;
    sw_block block = is_phi ? sw_block_of(function, user->block)->predecessors.items[index] : user->block;
    bool comes_first = definition->block == block
                           ? is_phi || state->positions[arg] < state->positions[state->value]
                           : sw_dominates(&state->dominators, definition->block, block);
    require(state, comes_first, "an argument is not defined on every path to its use");
}

static void check_inst(const verifier *state)
{
    const sw_function *function = state->function;
    sw_inst *inst = sw_inst_of(function, state->value);
    for (uint32_t i = 0; i < inst->arg_count; i++)
        require(state,
                sw_arg_slots(inst)[i] < function->value_limit &&
                    sw_op_of(function, sw_arg(function, state->value, i)) != SW_OP_NONE,
                "an argument is missing or was removed");
    require(state, function->has_had_op[inst->op], "the op was changed without sw_change_op");
    check_shape(state, inst);
    check_particulars(state, inst);
    for (uint32_t i = 0; i < inst->arg_count; i++)
        if (inst->op != SW_OP_PHI ||
            sw_is_reachable(&state->dominators, sw_block_of(function, inst->block)->predecessors.items[i]))
            check_use(state, inst, i);
}

static void verify(const sw_function *function, sw_status status)
{
    if (function->blocks.count == 0)
        return;
    sw_arena *scratch = sw_scratch(function);
    sw_arena_mark mark = sw_arena_here(scratch);
    verifier state = {.function = function,
                      .status = status,
                      .positions = SW_NEW(scratch, uint32_t, function->value_limit)};
    require(&state, is_block(function, SW_ENTRY_BLOCK), "the entry block is empty");
    sw_each_block (block, function) {
        state.block = block;
        check_list(&state);
        check_edges(&state);
    }
    state.dominators = sw_find_flow(function).dominators;
    SW_EACH (block, &state.dominators.order) {
        state.block = *block;
        sw_each_inst (value, function, *block) {
            state.value = value;
            check_inst(&state);
        }
    }
    sw_arena_rewind(scratch, mark);
}

void sw_verify(const sw_function *function)
{
    verify(function, SW_INTERNAL_ERROR);
}

void sw_verify_input(const sw_function *function)
{
    verify(function, SW_INVALID_INPUT);
}
