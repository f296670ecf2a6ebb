/* promote.c - keeping private memory in values.
 *
 * An allocation whose address goes nowhere but into accesses at constant offsets is cut wherever one of them
 * begins or ends. Each piece becomes a variable, and an access that spans several joins or splits its value.
 * The allocations lie end to end on one line of positions, so a single sort finds all the pieces. */
#include "passes/promote.h"

#include "base/sort.h"
#include "ir/flow.h"
#include "passes/allocations.h"
#include "passes/bytes.h"
#include "passes/constant_loads.h"
#include "passes/copies.h"
#include "passes/pointers.h"
#include "passes/simplify.h"
#include "passes/spaces.h"
#include "passes/variables.h"

/* A round frees the allocations whose addresses were kept in those of the round before. */
enum { MOST_ROUNDS = 16, MOST_INDEXED_BYTES = 192, WIDEST_SCALAR = 8 };

typedef struct use {
    sw_value access;
    uint32_t size;
    uint64_t position;
    uint32_t first_piece;
} use;

typedef struct piece {
    uint64_t position;
    sw_type type;
} piece;

typedef struct promoter {
    sw_function *function;
    sw_arena *arena;
    sw_flow flow;
    SW_VECTOR(use) uses; /* in dominator order */
    SW_VECTOR(piece) pieces;
    sw_variables *variables;
} promoter;

/* A stretch that is longer than any scalar lies between accesses, and needs no piece. */
static void cut_into_pieces(promoter *p)
{
    sw_keys cuts = {0};
    sw_map piece_at = {.arena = p->arena};
    SW_EACH (each, &p->uses) {
        uint32_t *last_size = sw_map_slot(&piece_at, each->position); /* most uses repeat an earlier one */
        if (*last_size == each->size)
            continue;
        *last_size = each->size;
        SW_PUSH(p->arena, &cuts, each->position);
        SW_PUSH(p->arena, &cuts, each->position + each->size);
    }
    sw_sort_keys(&cuts);
    for (uint32_t i = 1; i < cuts.count; i++) {
        uint64_t at = cuts.items[i - 1], end = cuts.items[i];
        while (at < end && end - at <= WIDEST_SCALAR) {
            unsigned size = 1U << (sw_bit_length(end - at) - 1);
            *sw_map_slot(&piece_at, at) = p->pieces.count;
            SW_PUSH(p->arena, &p->pieces, (piece){at, sw_integer_type(8 * size)});
            at += size;
        }
    }
    SW_EACH (each, &p->uses)
        each->first_piece = sw_map_get(&piece_at, each->position);
}

static bool covers(const promoter *p, const use *access, uint32_t index)
{
    return index < p->pieces.count && p->pieces.items[index].position < access->position + access->size;
}

/* Copies move integers, so any other type says more about what a piece holds. */
static void declare_variables(promoter *p)
{
    const sw_function *function = p->function;
    p->variables = sw_new_variables(p->function, &p->flow, p->pieces.count);
    SW_EACH (each, &p->uses) {
        const sw_inst *inst = sw_inst_of(function, each->access);
        piece *first = &p->pieces.items[each->first_piece];
        if (sw_type_size(first->type) == each->size && sw_is_integer(first->type))
            first->type = sw_accessed_type(function, each->access);
        for (uint32_t i = each->first_piece; covers(p, each, i); i++)
            sw_mention_variable(p->variables, i, inst->block, inst->op == SW_OP_STORE);
    }
    sw_place_phis(p->variables);
}

static void replace_load(promoter *p, const use *load)
{
    sw_builder builder = sw_builder_before(p->function, load->access);
    sw_part parts[WIDEST_SCALAR];
    uint32_t count = 0;
    for (uint32_t i = load->first_piece; covers(p, load, i); i++)
        parts[count++] = (sw_part){sw_read_variable(p->variables, i, p->pieces.items[i].type),
                                   (int32_t)(p->pieces.items[i].position - load->position)};
    sw_type type = sw_type_of(p->function, load->access);
    sw_replace(p->function, load->access, sw_gather_bytes(&builder, parts, count, 0, type));
}

static void replace_store(promoter *p, const use *store)
{
    sw_builder builder = sw_builder_before(p->function, store->access);
    sw_value value = sw_arg(p->function, store->access, 1);
    for (uint32_t i = store->first_piece; covers(p, store, i); i++) {
        unsigned offset = (unsigned)(p->pieces.items[i].position - store->position);
        sw_write_variable(p->variables, i, sw_take_bytes(&builder, value, offset, p->pieces.items[i].type));
    }
    sw_remove(p->function, store->access);
}

static void replace_uses(promoter *p)
{
    uint32_t next = 0;
    SW_EACH (block, &p->flow.dominators.order) {
        sw_enter_block(p->variables, *block);
        for (; next < p->uses.count; next++) {
            const use *each = &p->uses.items[next];
            const sw_inst *inst = sw_inst_of(p->function, each->access);
            if (inst->block != *block)
                break;
            (inst->op == SW_OP_LOAD ? replace_load : replace_store)(p, each);
        }
    }
    sw_finish_variables(p->variables);
}

static bool is_promotable(const sw_allocations *allocations, sw_spot spot)
{
    const sw_allocation *allocation = &allocations->all.items[spot.allocation];
    return !allocation->escapes && !allocation->is_indexed;
}

/* Says how many allocations went. Indexing is expanded last, as promotion may yet make an index constant. */
static uint32_t promote_allocations(sw_function *function, uint32_t *indexed_room)
{
    promoter p = {.function = function, .arena = sw_scratch(function), .flow = sw_find_flow(function)};
    sw_remove_unreachable_blocks(function, &p.flow.dominators);
    sw_allocations found = sw_survey_allocations(function, &p.flow.dominators);
    bool any = false;
    SW_EACH (pointer, &found.pointers)
        any |= is_promotable(&found, found.spots[*pointer]);
    if (!any && *indexed_room && sw_expand_indexing(function, &found, indexed_room))
        found = sw_survey_allocations(function, &p.flow.dominators);
    SW_EACH (each, &found.uses)
        if (is_promotable(&found, each->spot))
            SW_PUSH(p.arena, &p.uses,
                    (use){each->access, each->size,
                          sw_pair_key(each->spot.allocation, (uint32_t)each->spot.offset), 0});
    if (p.uses.count > 0) {
        cut_into_pieces(&p);
        declare_variables(&p);
        replace_uses(&p);
    }
    uint32_t promoted = 0;
    SW_EACH (pointer, &found.pointers)
        if (is_promotable(&found, found.spots[*pointer])) {
            promoted += sw_op_of(function, *pointer) == SW_OP_ALLOCATE;
            sw_remove(function, *pointer);
        }
    return promoted;
}

typedef struct census {
    uint32_t allocations, copies;
    bool folded, has_generic_pointers;
} census;

static bool is_copy(sw_op op)
{
    return op == SW_OP_COPY_MEMORY || op == SW_OP_FILL_MEMORY;
}

static bool has_constant_data(const sw_module *module)
{
    SW_EACH (global, &module->globals)
        if (global->space != SW_SPACE_WORKGROUP)
            return true;
    return false;
}

static bool may_have_work(const sw_function *function)
{
    const bool *has = function->has_had_op;
    return has[SW_OP_ALLOCATE] || has[SW_OP_COPY_MEMORY] || has[SW_OP_FILL_MEMORY] || has[SW_OP_GUARD] ||
           function->has_had_generic_pointer || has_constant_data(function->module);
}

/* Going by number also reaches the loads that an expansion makes. */
static census expand_and_fold(sw_function *function)
{
    census found = {0};
    if (!may_have_work(function))
        return found;
    for (sw_value value = 1; value < function->value_limit; value++) {
        const sw_inst *inst = sw_inst_of(function, value);
        if (!inst->block || (sw_address_count(inst->op) && sw_remove_if_forbidden(function, value)))
            continue;
        found.has_generic_pointers |= inst->type == SW_TYPE_GENERIC_POINTER;
        if (inst->op == SW_OP_ALLOCATE)
            found.allocations++;
        else if (inst->op == SW_OP_LOAD)
            found.folded |= sw_fold_constant_load(function, value);
        else if (is_copy(inst->op))
            found.copies += !sw_expand_short_copy(function, value);
    }
    return found;
}

static void expand_long_copies(sw_function *function)
{
    sw_ids copies = {0};
    sw_each_block (block, function)
        sw_each_inst (value, function, block)
            if (is_copy(sw_op_of(function, value)))
                SW_PUSH(sw_scratch(function), &copies, value);
    while (copies.count > 0)
        sw_expand_copy_as_loops(function, SW_POP(&copies));
}

void sw_promote_plainly(sw_function *function)
{
    sw_arena_mark mark = sw_arena_here(sw_scratch(function));
    uint32_t no_room = 0;
    for (unsigned round = 0; round < MOST_ROUNDS && promote_allocations(function, &no_room); round++)
        sw_arena_rewind(sw_scratch(function), mark);
}

/* True if the function is left simplified. */
static bool promote(sw_function *function, uint32_t indexed_room)
{
    bool is_simple = false;
    sw_arena_mark mark = sw_arena_here(sw_scratch(function));
    census found = {0};
    for (unsigned round = 0; round < MOST_ROUNDS; round++) {
        found = expand_and_fold(function);
        uint32_t promoted = found.allocations ? promote_allocations(function, &indexed_room) : 0;
        function->is_raw &= !promoted;
        /* Pointers, offsets and sizes that were in memory, or behind a constant branch, are now in view. */
        if (promoted || found.folded || (round == 1 && found.has_generic_pointers))
            sw_infer_spaces(function);
        else if (is_simple || (function->is_raw && !found.copies))
            break;
        is_simple = promoted < found.allocations || found.copies || found.has_generic_pointers ||
                    has_constant_data(function->module);
        if (!is_simple)
            break;
        sw_simplify(function);
        sw_arena_rewind(sw_scratch(function), mark);
    }
    if (found.copies)
        expand_long_copies(function);
    return is_simple && !found.copies;
}

void sw_promote(sw_function *function)
{
    promote(function, MOST_INDEXED_BYTES);
}

void sw_promote_and_simplify(sw_function *function)
{
    if (!promote(function, 0) && !function->is_raw)
        sw_simplify(function);
}

void sw_promote_indexed(sw_function *function)
{
    if (sw_has_fixed_allocation(function) && !promote(function, MOST_INDEXED_BYTES))
        sw_simplify(function);
}
