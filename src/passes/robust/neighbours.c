/* neighbours.c - one test for accesses that are a constant distance apart, such as a[i], a[i + 1] and a[i +
 * 2].
 *
 * If the lowest and the highest are in bounds, all are. If not, some may still be, so the stretch of code is
 * kept in both forms. Linear. */
#include "passes/pointers.h"
#include "passes/robust/conditions.h"
#include "passes/robust/robust.h"
#include "passes/robust/twin.h"

enum { MOST_TERMS = 4, DEEPEST = 5, FARTHEST = 1 << 16, FEWEST_WORTHWHILE = 3, LONGEST_GAP = 24 };

/* An offset as scaled values and a constant. Equal terms are only recognised in the same order. */
typedef struct sum {
    struct {
        uint64_t value, scale;
    } terms[MOST_TERMS];
    uint64_t count, constant;
} sum;

typedef struct stretch {
    sw_ids guards;
    sw_value last;
    int64_t least, greatest; /* distances from the first guard's offset */
    unsigned distinct;
} stretch;

static void add_terms(const sw_function *function, sum *total, sw_value value, uint64_t scale, unsigned depth)
{
    sw_op op = depth < DEEPEST ? sw_op_of(function, value) : SW_OP_NONE;
    uint64_t bits;
    if (sw_is_constant(function, value, &bits)) {
        total->constant += bits * scale;
    } else if (op == SW_OP_ADD) {
        add_terms(function, total, sw_arg(function, value, 0), scale, depth + 1);
        add_terms(function, total, sw_arg(function, value, 1), scale, depth + 1);
    } else if ((op == SW_OP_MUL || op == SW_OP_SHL) &&
               sw_is_constant(function, sw_arg(function, value, 1), &bits) &&
               (op == SW_OP_MUL || bits < 32)) {
        add_terms(function, total, sw_arg(function, value, 0), op == SW_OP_MUL ? scale * bits : scale << bits,
                  depth + 1);
    } else if (total->count++ < MOST_TERMS) {
        total->terms[total->count - 1].value = value;
        total->terms[total->count - 1].scale = scale;
    }
}

static sum take_apart(const sw_function *function, sw_value offset)
{
    sum total = {0};
    add_terms(function, &total, offset, 1, 0);
    return total;
}

static void offer(const sw_function *function, stretch *found, const sum *first, sw_value guard,
                  sw_value offset)
{
    sum own = take_apart(function, offset);
    int64_t distance =
        sw_sign_extend(own.constant - first->constant, sw_type_bits(sw_type_of(function, offset)));
    if (own.count > MOST_TERMS || own.count != first->count ||
        memcmp(own.terms, first->terms, sizeof own.terms) != 0 || distance < -FARTHEST || distance > FARTHEST)
        return;
    found->distinct += found->guards.count == 0 || distance < found->least || distance > found->greatest;
    found->least = SW_MIN(found->least, distance);
    found->greatest = SW_MAX(found->greatest, distance);
    SW_PUSH(sw_scratch(function), &found->guards, guard);
}

/* It ends with the access of its last guard. */
static stretch find_stretch(const sw_function *function, sw_value guard)
{
    sw_limit_test test = sw_read_limit_test(function, guard);
    sum first = take_apart(function, test.offset);
    stretch found = {0};
    unsigned length = 0, gap = 0;
    for (sw_value at = guard; at && length++ < SW_LONGEST_TWIN && gap++ < LONGEST_GAP;
         at = sw_inst_of(function, at)->next) {
        const sw_inst *inst = sw_inst_of(function, at);
        if (!sw_may_be_copied(inst))
            break;
        sw_limit_test own = sw_read_limit_test(function, at);
        if (own.starts == test.starts && sw_condition_of(function, inst->next))
            offer(function, &found, &first, at, own.offset);
        if (found.guards.count > 0 && SW_LAST(&found.guards) == at) {
            found.last = inst->next;
            gap = 0;
        }
    }
    return found;
}

static void merge(sw_function *function, const stretch *found, sw_map *afterwards)
{
    sw_value first = found->guards.items[0];
    sw_limit_test test = sw_read_limit_test(function, first);
    sw_builder builder = sw_builder_before(function, first);
    sw_value lowest = sw_binary_with(&builder, SW_OP_ADD, test.offset, (uint64_t)found->least);
    sw_value reach =
        sw_constant(function, sw_type_of(function, lowest), (uint64_t)(found->greatest - found->least));
    sw_value starts = sw_excess(&builder, test.starts, reach);
    sw_value is_safe = sw_compare(&builder, SW_OP_UCOMPARE, SW_LESS, lowest, starts);
    sw_block after = sw_split_block(function, sw_inst_of(function, found->last)->next);
    sw_block block = sw_split_block(function, first);
    builder.before = 0;
    sw_jump(&builder, block);
    builder.block = block;
    sw_jump(&builder, after);
    sw_make_twin(function, block, is_safe, &found->guards, afterwards);
}

void sw_merge_guards(sw_function *function)
{
    if (function->module->robustness == SW_ROBUST_NONE)
        return;
    SW_VECTOR(stretch) stretches = {0};
    sw_each_block (block, function)
        for (sw_value at = sw_block_of(function, block)->first; at; at = sw_inst_of(function, at)->next) {
            stretch found =
                sw_read_limit_test(function, at).starts ? find_stretch(function, at) : (stretch){0};
            if (found.distinct < FEWEST_WORTHWHILE || found.guards.items[0] != at)
                continue;
            SW_PUSH(sw_scratch(function), &stretches, found);
            at = found.last;
        }
    sw_map afterwards = {.arena = sw_scratch(function)};
    while (stretches.count > 0)
        merge(function, &SW_POP(&stretches), &afterwards);
    sw_finish_twins(function, &afterwards);
}
