/* ranges.c - ranges on demand, sharpened by dominating tests and proved for loops by induction.
 *
 * A phi is guessed to keep the range that it begins with, and the guess is widened until the ways round the
 * loop bear it out. The rules for each operation are those of ir/known. A budget bounds the work, and with it
 * the recursion. */
#include "passes/robust/ranges.h"

#include "ir/build.h"
#include "ir/known_rules.h"

enum { BUDGET = 600, DEEPEST = 24, NEAREST_FACTS = 32, MOST_PHI_ARGS = 8, DEEPEST_CONDITION = 3 };
enum { MOST_GUESSES = 3, MOST_CASES = 48 };

/* A value stands in some relation to another. Facts form chains, which share their ends. */
typedef struct fact {
    sw_value value, other;
    uint8_t relation;
    bool is_signed;
    uint32_t next; /* counted from 1 */
} fact;

typedef struct chains {
    uint32_t within, leaving[2];
} chains;

/* A block, or the edge from it to `to` if that is not 0. */
typedef struct place {
    sw_block block, to;
} place;

typedef struct guess {
    sw_value value;
    sw_known known;
} guess;

struct sw_ranges {
    sw_function *function;
    const sw_dominators *dominators;
    SW_VECTOR(fact) facts;
    chains *facts_of; /* by block */
    guess guesses[DEEPEST];
    SW_VECTOR(sw_known) proved;
    sw_map proved_by_phi; /* counted from 1 */
    guess assumed;        /* the case being tried */
    unsigned id_uses[3];  /* how often the question has come to each local id */
    unsigned guess_count, budget, depth;
    bool is_in_fact; /* so that two compared values do not ask about each other for ever */
};

/* Collecting facts */

static void learn(sw_ranges *ranges, uint32_t *chain, sw_value condition, bool holds, unsigned depth)
{
    const sw_function *function = ranges->function;
    sw_inst *inst = sw_inst_of(function, condition);
    const sw_value *args = sw_args(function, inst);
    if (inst->op == (holds ? SW_OP_AND : SW_OP_OR) && depth < DEEPEST_CONDITION) {
        learn(ranges, chain, args[0], holds, depth + 1);
        learn(ranges, chain, args[1], holds, depth + 1);
    }
    if (inst->op != SW_OP_UCOMPARE && inst->op != SW_OP_SCOMPARE)
        return;
    unsigned relation = holds ? inst->immediate : inst->immediate ^ SW_ORDERED;
    for (unsigned side = 0; side < 2 && sw_op_of(function, args[side]) != SW_OP_CONSTANT; side++) {
        SW_PUSH(sw_scratch(function), &ranges->facts,
                (fact){args[side], args[!side], (uint8_t)(side ? sw_mirror_relation(relation) : relation),
                       inst->op == SW_OP_SCOMPARE, *chain});
        *chain = ranges->facts.count;
    }
}

static uint32_t facts_at(const sw_ranges *ranges, place where)
{
    const chains *own = &ranges->facts_of[where.block];
    return where.to ? own->leaving[sw_successor_index(ranges->function, where.block, where.to)] : own->within;
}

sw_ranges *sw_new_ranges(sw_function *function, const sw_dominators *dominators)
{
    sw_arena *scratch = sw_scratch(function);
    sw_ranges *ranges = SW_NEW(scratch, sw_ranges, 1);
    ranges->function = function;
    ranges->dominators = dominators;
    ranges->proved_by_phi.arena = scratch;
    ranges->facts_of = SW_NEW(scratch, chains, function->blocks.count);
    SW_EACH (block, &dominators->order) {
        const sw_block_data *data = sw_block_of(function, *block);
        uint32_t chain =
            facts_at(ranges, (place){dominators->parent[*block], data->predecessors.count == 1 ? *block : 0});
        chains *own = &ranges->facts_of[*block];
        *own = (chains){chain, {chain, chain}};
        for (unsigned side = 0; data->successors[1] && side < 2; side++)
            learn(ranges, &own->leaving[side], sw_arg(function, data->last, 0), side == 0, 0);
    }
    return ranges;
}

/* Using them */

static sw_known range_at(sw_ranges *ranges, sw_value value, place where);

static unsigned width_of(const sw_ranges *ranges, sw_value value)
{
    return sw_type_bits(sw_type_of(ranges->function, value));
}

/* Only an end of a range can be left out. */
static void exclude(sw_known *known, const sw_known *other)
{
    if (other->umin != other->umax || known->umin == known->umax)
        return;
    known->umin += known->umin == other->umin;
    known->umax -= known->umax == other->umin;
    known->smin += known->smin == other->smin && known->smin < INT64_MAX;
    known->smax -= known->smax == other->smin && known->smax > INT64_MIN;
}

static void apply(sw_known *known, const fact *test, const sw_known *other)
{
    bool is_strict = !(test->relation & SW_EQUAL);
    if (test->relation == SW_NOT_EQUAL)
        exclude(known, other);
    if (!(test->relation & SW_GREATER) && test->is_signed)
        sw_bound_signed(known, INT64_MIN, other->smax - (is_strict && other->smax > INT64_MIN));
    else if (!(test->relation & SW_GREATER))
        sw_bound_unsigned(known, 0, other->umax - (is_strict && other->umax > 0));
    if (!(test->relation & SW_LESS) && test->is_signed)
        sw_bound_signed(known, other->smin + (is_strict && other->smin < INT64_MAX), INT64_MAX);
    else if (!(test->relation & SW_LESS))
        sw_bound_unsigned(known, other->umin + (is_strict && other->umin < UINT64_MAX), UINT64_MAX);
}

static void apply_facts(sw_ranges *ranges, sw_known *known, sw_value value, place where)
{
    uint32_t number = facts_at(ranges, where);
    for (unsigned seen = 0; number && seen < NEAREST_FACTS; seen++) {
        const fact *test = &ranges->facts.items[number - 1];
        number = test->next;
        bool is_narrowed = sw_op_of(ranges->function, test->value) == SW_OP_TRUNCATE &&
                           sw_arg(ranges->function, test->value, 0) == value &&
                           sw_bit_length(known->umax) < width_of(ranges, test->value);
        if (test->value != value && !is_narrowed)
            continue;
        sw_value compared = sw_current(ranges->function, test->other);
        sw_known other = sw_known_at_a_glance(ranges->function, compared);
        if (!ranges->is_in_fact) {
            ranges->is_in_fact = true;
            other = range_at(ranges, compared, where);
            ranges->is_in_fact = false;
        }
        if (!is_narrowed || other.smin >= 0)
            apply(known, test, &other);
        sw_reconcile_known(known, width_of(ranges, value));
    }
}

/* Phis */

static sw_known intersect(sw_known a, const sw_known *b, unsigned width)
{
    sw_bound_unsigned(&a, b->umin, b->umax);
    sw_bound_signed(&a, b->smin, b->smax);
    sw_copy_known_bits(&a, b, UINT64_MAX);
    sw_reconcile_known(&a, width);
    return a;
}

static bool contains(const sw_known *outer, const sw_known *inner)
{
    return outer->umin <= inner->umin && inner->umax <= outer->umax && outer->smin <= inner->smin &&
           inner->smax <= outer->smax && !(outer->zeros & ~inner->zeros) && !(outer->ones & ~inner->ones);
}

/* An end that moved goes to zero, or else near the end of its type, leaving room for a step. */
static sw_known widen(const sw_known *old, const sw_known *seen, unsigned width)
{
    sw_known wider = sw_known_anything(width);
    int64_t least = seen->smin >= old->smin ? old->smin : seen->smin >= 0 ? 0 : wider.smin / 2;
    int64_t most = seen->smax <= old->smax ? old->smax : wider.smax / 2;
    sw_bound_signed(&wider, SW_MIN(least, seen->smin), SW_MAX(most, seen->smax));
    wider.zeros |= sw_low_mask(SW_MIN(sw_low_zeros(old), sw_low_zeros(seen)));
    sw_reconcile_known(&wider, width);
    return wider;
}

/* Adds what comes along the edges that go back, or along the others. True if there are any of the rest. */
static bool add_inputs(sw_ranges *ranges, sw_value phi, bool backwards, sw_known *known)
{
    const sw_inst *inst = sw_inst_of(ranges->function, phi);
    const sw_block *sources = sw_block_of(ranges->function, inst->block)->predecessors.items;
    const uint32_t *position = ranges->dominators->position;
    bool has_others = false, is_first = !backwards;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        if ((position[sources[i]] >= position[inst->block]) != backwards) {
            has_others = true;
            continue;
        }
        sw_known input = range_at(ranges, sw_arg(ranges->function, phi, i), (place){sources[i], inst->block});
        sw_know_either(known, is_first ? &input : known, &input);
        is_first = false;
    }
    return has_others;
}

static sw_known prove_phi(sw_ranges *ranges, sw_value phi)
{
    unsigned width = width_of(ranges, phi);
    sw_known certain = sw_known_of(ranges->function, phi), start = certain;
    if (sw_inst_of(ranges->function, phi)->arg_count > MOST_PHI_ARGS)
        return certain;
    guess *own = &ranges->guesses[ranges->guess_count++];
    *own = (guess){phi, certain};
    bool loops = add_inputs(ranges, phi, false, &start);
    sw_known result = loops ? certain : start;
    own->known = start;
    for (unsigned round = 0; loops && round <= MOST_GUESSES; round++) {
        if (round == MOST_GUESSES)
            own->known = certain;
        sw_known seen = start;
        add_inputs(ranges, phi, true, &seen);
        seen = intersect(seen, &certain, width);
        if (round == MOST_GUESSES || contains(&own->known, &seen)) {
            result = seen;
            break;
        }
        own->known = intersect(widen(&own->known, &seen, width), &certain, width);
    }
    ranges->guess_count--;
    return intersect(result, &certain, width);
}

/* What rests on another phi's guess is not kept. */
static sw_known range_of_phi(sw_ranges *ranges, sw_value phi)
{
    for (unsigned i = 0; i < ranges->guess_count; i++)
        if (ranges->guesses[i].value == phi)
            return ranges->guesses[i].known;
    uint32_t number = sw_map_get(&ranges->proved_by_phi, phi);
    if (number)
        return ranges->proved.items[number - 1];
    sw_known known = prove_phi(ranges, phi);
    if (ranges->guess_count == 0 && !ranges->is_in_fact && !ranges->assumed.value) {
        SW_PUSH(sw_scratch(ranges->function), &ranges->proved, known);
        *sw_map_slot(&ranges->proved_by_phi, phi) = ranges->proved.count;
    }
    return known;
}

/* Other instructions */

static sw_known range_of_compare(const sw_inst *inst, const sw_known *a, const sw_known *b)
{
    bool is_signed = inst->op == SW_OP_SCOMPARE;
    bool may_be_less = is_signed ? a->smin < b->smax : a->umin < b->umax;
    bool may_be_greater = is_signed ? a->smax > b->smin : a->umax > b->umin;
    bool may_be_equal = a->umin <= b->umax && b->umin <= a->umax && a->smin <= b->smax && b->smin <= a->smax;
    unsigned possible =
        (may_be_less ? SW_LESS : 0) | (may_be_equal ? SW_EQUAL : 0) | (may_be_greater ? SW_GREATER : 0);
    if (possible & inst->immediate && possible & ~inst->immediate)
        return sw_known_anything(1);
    return sw_known_exactly(1, (possible & inst->immediate) != 0);
}

static sw_known range_of_inst(sw_ranges *ranges, sw_value value, place where)
{
    const sw_function *function = ranges->function;
    sw_inst *inst = sw_inst_of(function, value);
    const sw_value *args = sw_args(function, inst);
    sw_known known = sw_known_anything(width_of(ranges, value)), a, b;
    switch (inst->op) {
    case SW_OP_PHI: return range_of_phi(ranges, value);
    case SW_OP_LOCAL_ID:
        ranges->id_uses[inst->immediate % 3]++;
        return ranges->assumed.value == value ? ranges->assumed.known : sw_known_of(function, value);
    case SW_OP_SELECT:
        known = range_at(ranges, args[0], where);
        if (known.umin == known.umax)
            return range_at(ranges, args[known.umin ? 1 : 2], where);
        a = range_at(ranges, args[1], where);
        b = range_at(ranges, args[2], where);
        sw_know_either(&known, &a, &b);
        return known;
    case SW_OP_TRUNCATE:
    case SW_OP_ZERO_EXTEND:
    case SW_OP_SIGN_EXTEND:
        a = range_at(ranges, args[0], where);
        sw_know_unary(&known, inst, &a, width_of(ranges, args[0]));
        return known;
    case SW_OP_UCOMPARE:
    case SW_OP_SCOMPARE:
        a = range_at(ranges, args[0], where);
        b = range_at(ranges, args[1], where);
        return range_of_compare(inst, &a, &b);
    case SW_OP_ADD:
    case SW_OP_SUB:
    case SW_OP_MUL:
    case SW_OP_UMUL_WIDE:
    case SW_OP_SMUL_WIDE:
    case SW_OP_UDIV:
    case SW_OP_SDIV:
    case SW_OP_UREM:
    case SW_OP_SREM:
    case SW_OP_AND:
    case SW_OP_OR:
    case SW_OP_XOR:
    case SW_OP_SHL:
    case SW_OP_LSHR:
    case SW_OP_ASHR:
    case SW_OP_UMIN:
    case SW_OP_UMAX:
    case SW_OP_SMIN:
    case SW_OP_SMAX:
        a = range_at(ranges, args[0], where);
        b = range_at(ranges, args[1], where);
        sw_know_binary(&known, inst, &a, &b);
        return known;
    default: return sw_known_of(function, value);
    }
}

static sw_known range_at(sw_ranges *ranges, sw_value value, place where)
{
    if (sw_op_of(ranges->function, value) == SW_OP_CONSTANT || ranges->budget == 0 ||
        ranges->depth == DEEPEST)
        return sw_known_at_a_glance(ranges->function, value);
    ranges->budget--;
    ranges->depth++;
    sw_known known = range_of_inst(ranges, value, where);
    sw_reconcile_known(&known, width_of(ranges, value));
    apply_facts(ranges, &known, value, where);
    ranges->depth--;
    return known;
}

sw_known sw_range_in(sw_ranges *ranges, sw_value value, sw_block block)
{
    ranges->budget = BUDGET;
    return range_at(ranges, value, (place){block, 0});
}

/* Ranges forget that two uses of a value are the same, as in `2 * id - (id & 3)`. Halving the value's range,
 * wherever the answer is in doubt, makes up for that. */
static bool holds_in_every_case(sw_ranges *ranges, sw_value condition, sw_block block, sw_value id)
{
    sw_known pending[MOST_CASES + 2] = {sw_range_in(ranges, id, block)};
    unsigned count = 1;
    for (unsigned tried = 0; count > 0 && tried < MOST_CASES; tried++) {
        sw_known whole = pending[count - 1];
        ranges->assumed = (guess){id, whole};
        sw_known answer = sw_range_in(ranges, condition, block);
        if (!answer.umin && (!answer.umax || whole.umin == whole.umax))
            break;
        count--;
        uint64_t middle = whole.umax & ~sw_low_mask(sw_bit_length((whole.umin ^ whole.umax) >> 1));
        for (unsigned upper = 0; !answer.umin && upper < 2; upper++) {
            sw_known *half = &pending[count++];
            *half = whole;
            sw_bound_unsigned(half, upper ? middle : 0, upper ? UINT64_MAX : middle - 1);
            sw_reconcile_known(half, 32);
        }
    }
    ranges->assumed.value = 0;
    return count == 0;
}

sw_value sw_decide_in(sw_ranges *ranges, sw_value condition, sw_block block)
{
    sw_function *function = ranges->function;
    memset(ranges->id_uses, 0, sizeof ranges->id_uses);
    sw_known known = sw_range_in(ranges, condition, block);
    if (known.umin == known.umax)
        return sw_constant(function, SW_TYPE_I1, known.umin);
    uint32_t dimension = 0;
    while (dimension < 3 && ranges->id_uses[dimension] < 2)
        dimension++;
    bool holds =
        dimension < 3 && holds_in_every_case(ranges, condition, block,
                                             sw_floating(function, SW_OP_LOCAL_ID, SW_TYPE_I32, dimension));
    return holds ? sw_constant(function, SW_TYPE_I1, 1) : condition;
}
