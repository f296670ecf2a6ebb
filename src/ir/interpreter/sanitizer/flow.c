/* flow.c - how unset bits and objects' tags pass from an operation's arguments to its result.
 *
 * Bits are followed exactly where optimised code mixes set and unset ones on purpose: in masks, shifts,
 * selects and compares. Other arithmetic spoils its whole result. */
#include "ir/interpreter/sanitizer/shadow.h"
#include "ir/interpreter/scalars.h"

/* How many leading arguments have their bits only moved about, as the others direct. */
static uint32_t moved_arguments(sw_op op)
{
    switch (op) {
    case SW_OP_SHL:
    case SW_OP_LSHR:
    case SW_OP_ASHR:
    case SW_OP_BIT_REVERSE:
    case SW_OP_BYTE_SWAP:
    case SW_OP_HIGH_HALF:
    case SW_OP_TRUNCATE:
    case SW_OP_ZERO_EXTEND:
    case SW_OP_SIGN_EXTEND: return 1;
    case SW_OP_FUNNEL_RIGHT:
    case SW_OP_JOIN: return 2;
    default: return 0;
    }
}

static uint64_t move_unset_bits(sw_scalars operation, const uint64_t *unset)
{
    uint32_t moved = moved_arguments(operation.op);
    if (unset[moved])
        return UINT64_MAX;
    memcpy(operation.args, unset, moved * sizeof *unset);
    return sw_interpret_integers(&operation);
}

/* Would the outcome be the same whatever the unset bits were? */
static bool is_decided(const sw_scalars *compare, const uint64_t *unset)
{
    uint64_t sign = compare->op == SW_OP_SCOMPARE ? UINT64_C(1) << (sw_type_bits(compare->first) - 1) : 0;
    uint64_t a = compare->args[0] ^ sign, b = compare->args[1] ^ sign;
    unsigned possible = ((a & ~unset[0]) < (b | unset[1]) ? SW_LESS : 0) |
                        ((a | unset[0]) > (b & ~unset[1]) ? SW_GREATER : 0) |
                        ((a ^ b) & ~unset[0] & ~unset[1] ? 0 : SW_EQUAL);
    return !(possible & compare->immediate) || !(possible & ~compare->immediate);
}

/* The least and the greatest sum differ in every bit that a carry can reach. */
static uint64_t unset_in_sum(uint64_t a, uint64_t b, const uint64_t *unset, unsigned carry)
{
    uint64_t least = (a & ~unset[0]) + (b & ~unset[1]) + carry,
             most = (a | unset[0]) + (b | unset[1]) + carry;
    return unset[0] | unset[1] | (least ^ most);
}

/* For when some argument has an unset bit. */
static uint64_t unset_in_result(const sw_scalars *operation, const uint64_t *unset)
{
    uint64_t a = operation->args[0], b = operation->args[1], either = unset[0] | unset[1];
    switch (operation->op) {
    case SW_OP_AND: return either & (a | unset[0]) & (b | unset[1]);
    case SW_OP_OR: return either & (~a | unset[0]) & (~b | unset[1]);
    case SW_OP_XOR: return either;
    case SW_OP_ADD: return unset_in_sum(a, b, unset, 0);
    case SW_OP_SUB: return unset_in_sum(a, ~b, unset, 1);
    case SW_OP_MUL: return (a | unset[0]) && (b | unset[1]) ? either | -either : 0;
    case SW_OP_SELECT: return unset[1] | unset[2] | (b ^ operation->args[2]);
    case SW_OP_UCOMPARE:
    case SW_OP_SCOMPARE: return !is_decided(operation, unset);
    default: return moved_arguments(operation->op) ? move_unset_bits(*operation, unset) : UINT64_MAX;
    }
}

static sw_shadow spoiled_shadow(const sw_sanitizer *self, sw_inst *inst, uint64_t lane)
{
    sw_frame *frame = sw_running_frame(self);
    sw_scalars operation = {inst->op, inst->type, sw_arg_type(frame, inst, 0), inst->immediate, NULL, {0}};
    uint64_t unset[SW_COUNT_OF(operation.args)] = {0};
    bool only_packs = moved_arguments(inst->op) || inst->op == SW_OP_AND || inst->op == SW_OP_OR;
    sw_shadow result = {.computed = !only_packs};
    for (uint32_t i = SW_MIN(inst->arg_count, SW_COUNT_OF(unset)); i-- > 0;) {
        sw_shadow shadow = sw_arg_shadows(self, inst, i)[lane];
        operation.args[i] = sw_arg_row(frame, inst, i)[lane];
        unset[i] = shadow.unset;
        result.tag = shadow.unset ? shadow.tag : result.tag;
        result.computed |= shadow.computed;
    }
    result.unset = unset_in_result(&operation, unset) & sw_low_mask(sw_type_bits(inst->type));
    return result.unset ? result : (sw_shadow){0};
}

/* Arithmetic on an integer loses its object, because it may rightly lead to another. */
static bool keeps_object(sw_op op)
{
    return op == SW_OP_POINTER_ADD || op == SW_OP_SPACE_CAST || op == SW_OP_ZERO_EXTEND ||
           op == SW_OP_TRUNCATE;
}

static void shadow_arithmetic(const sw_sanitizer *self, sw_inst *inst, sw_shadow *result)
{
    sw_frame *frame = sw_running_frame(self);
    sw_lanes spoiled = 0;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        const sw_shadow *shadows = sw_arg_shadows(self, inst, i);
        sw_each_lane (lane, frame->active)
            spoiled |= (sw_lanes)(shadows[lane].unset != 0) << lane;
    }
    const sw_shadow *source = keeps_object(inst->op) ? sw_arg_shadows(self, inst, 0) : NULL;
    sw_each_lane (lane, frame->active & ~spoiled)
        result[lane] = source ? source[lane] : (sw_shadow){0};
    sw_each_lane (lane, spoiled)
        result[lane] = spoiled_shadow(self, inst, lane);
}

static sw_shadow selected(const sw_sanitizer *self, sw_inst *inst, uint64_t lane)
{
    if (sw_arg_shadows(self, inst, 0)[lane].unset)
        return spoiled_shadow(self, inst, lane);
    return sw_arg_shadows(self, inst, sw_arg_row(sw_running_frame(self), inst, 0)[lane] ? 1 : 2)[lane];
}

static sw_shadow extracted(const sw_sanitizer *self, sw_inst *inst, uint64_t lane)
{
    sw_frame *frame = sw_running_frame(self);
    sw_value tuple = sw_arg_slots(inst)[0];
    sw_shadow low = sw_shadows_of(self, sw_row_of(frame, tuple, inst->immediate))[lane];
    if (sw_op_of(frame->plan->function, tuple) != SW_OP_LOAD || sw_type_bits(inst->type) != 64)
        return low;
    sw_shadow high = sw_shadows_of(self, sw_row_of(frame, tuple, inst->immediate + 1))[lane];
    high.unset = high.unset << 32 | low.unset;
    return low.unset ? (sw_shadow){high.unset, low.tag, low.computed} : high;
}

static void shadow_ballot(const sw_sanitizer *self, sw_inst *inst, sw_shadow *result)
{
    const sw_shadow *votes = sw_arg_shadows(self, inst, 0);
    sw_lanes active = sw_running_frame(self)->active;
    sw_shadow all = {0};
    sw_each_lane (lane, active)
        if (votes[lane].unset)
            all = (sw_shadow){all.unset | UINT64_C(1) << lane, votes[lane].tag, true};
    sw_each_lane (lane, active)
        result[lane] = all;
}

static void shadow_scan(const sw_sanitizer *self, sw_inst *inst, sw_shadow *result)
{
    const sw_shadow *terms = sw_arg_shadows(self, inst, 0);
    sw_lanes active = sw_running_frame(self)->active;
    sw_each_lane (lane, active) {
        result[lane] = (sw_shadow){0};
        sw_each_lane (term, sw_scanned_lanes(inst, active, lane))
            if (terms[term].unset)
                result[lane] = (sw_shadow){sw_low_mask(sw_type_bits(inst->type)), terms[term].tag, true};
    }
}

/* An unset factor spoils every sum; an unset addend, only its own bits. */
static void shadow_matrix_product(const sw_sanitizer *self, sw_inst *inst)
{
    uint32_t factors = 2 * sw_wmma_factor_dwords(inst->immediate);
    sw_lanes active = sw_running_frame(self)->active;
    sw_shadow spoiled = {0};
    for (uint32_t i = 0; i < factors; i++)
        sw_each_lane (lane, active)
            if (sw_arg_shadows(self, inst, i)[lane].unset)
                spoiled = (sw_shadow){UINT32_MAX, sw_arg_shadows(self, inst, i)[lane].tag, true};
    for (uint32_t i = factors; i < inst->arg_count; i++)
        sw_each_lane (lane, active)
            sw_result_shadows(self, i - factors)[lane] =
                spoiled.unset ? spoiled : sw_arg_shadows(self, inst, i)[lane];
}

/* Exchanges the lanes' numbers in place of their values, to learn where each result comes from. */
static void shadow_exchange(const sw_sanitizer *self, sw_inst *inst, sw_shadow *result)
{
    sw_frame *frame = sw_running_frame(self);
    uint32_t last = inst->arg_count - 1;
    sw_row numbers[2];
    for (uint64_t lane = 0; lane < SW_LANES; lane++) {
        numbers[0][lane] = 1 + lane;
        numbers[1][lane] = 1 + lane + SW_LANES;
    }
    bool first_steers = inst->op == SW_OP_AMD_DS_PERMUTE;
    bool last_steers = inst->op == SW_OP_SHUFFLE || inst->op == SW_OP_READ_LANE;
    const uint64_t *a = first_steers ? sw_arg_row(frame, inst, 0) : numbers[0];
    const uint64_t *b = last_steers ? sw_arg_row(frame, inst, last) : numbers[1];
    sw_each_lane (lane, frame->active) {
        uint64_t source = sw_lane_result(self->interpreter, inst, a, b, lane) - 1;
        sw_shadow steering = sw_arg_shadows(self, inst, last)[lane];
        result[lane] = (sw_shadow){0};
        if (last_steers && steering.unset)
            result[lane] = (sw_shadow){UINT32_MAX, steering.tag, true};
        else if (source / SW_LANES < 2)
            result[lane] = sw_arg_shadows(self, inst, source < SW_LANES ? 0 : last)[source % SW_LANES];
        if (!result[lane].unset) /* another lane's private object is not this one's */
            result[lane].tag = 0;
    }
}

static sw_shadow moved(const sw_sanitizer *self, sw_inst *inst, uint64_t lane)
{
    switch (inst->op) {
    case SW_OP_PHI: return sw_result_shadows(self, 1)[lane];
    case SW_OP_SELECT: return selected(self, inst, lane);
    case SW_OP_EXTRACT: return extracted(self, inst, lane);
    default: return sw_arg_shadows(self, inst, 0)[lane];
    }
}

void sw_shadow_value(sw_sanitizer *self, sw_inst *inst)
{
    sw_shadow *result = sw_result_shadows(self, 0);
    switch (inst->op) {
    case SW_OP_PHI:
    case SW_OP_SELECT:
    case SW_OP_EXTRACT:
    case SW_OP_BITCAST:
    case SW_OP_PER_LANE:
        sw_each_lane (lane, sw_running_frame(self)->active)
            result[lane] = moved(self, inst, lane);
        break;
    case SW_OP_AMD_WMMA: shadow_matrix_product(self, inst); break;
    case SW_OP_BALLOT: shadow_ballot(self, inst, result); break;
    case SW_OP_REDUCE:
    case SW_OP_SCAN: shadow_scan(self, inst, result); break;
    default: (sw_op_has(inst->op, SW_CONVERGENT) ? shadow_exchange : shadow_arithmetic)(self, inst, result);
    }
}
