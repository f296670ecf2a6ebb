/* terms.c - taking an address apart.
 *
 * Arithmetic that is as wide as the address wraps with it, and always comes apart. Under an extension it only
 * does when it cannot wrap, which a flag or the ranges of its arguments must show. */
#include "passes/terms.h"

enum { MOST_STEPS = 6, MOST_NODES = 48 };

/* How a value's bits count towards the address. */
typedef enum view { WRAPPING, UNSIGNED, SIGNED } view;

typedef struct walk {
    sw_address_reader *reader;
    const sw_function *function;
    sw_address *address;
    unsigned width;
    bool apart;
    unsigned nodes_left, terms_left, constants_seen;
} walk;

sw_address_reader sw_new_address_reader(const sw_function *function, const sw_divergence *divergence)
{
    return (sw_address_reader){
        .function = function, .divergence = divergence, .memo = sw_new_known_memo(function)};
}

bool sw_differs_here(const sw_address_reader *reader, sw_value value)
{
    return sw_bits_has(reader->divergence->values, value) ||
           sw_outlives_loop(reader->divergence, sw_inst_of(reader->function, value)->block, reader->block);
}

static bool is_modest(int64_t number)
{
    return number >= -SW_UNBOUNDED / 2 && number <= SW_UNBOUNDED / 2;
}

static sw_extent extent_of(walk *w, sw_value value, view seen, int64_t scale)
{
    sw_known known = sw_recall_known(w->reader, value);
    int64_t least = known.smin, greatest = known.smax;
    if (seen == UNSIGNED) {
        least = (int64_t)known.umin;
        greatest = (int64_t)known.umax;
    }
    if (__builtin_mul_overflow(least, scale, &least) || __builtin_mul_overflow(greatest, scale, &greatest) ||
        !is_modest(least) || !is_modest(greatest))
        return (sw_extent){-SW_UNBOUNDED, SW_UNBOUNDED};
    return (sw_extent){SW_MIN(least, greatest), SW_MAX(least, greatest)};
}

static sw_term make_term(walk *w, sw_value value, view seen, uint64_t scale)
{
    return (sw_term){.value = value,
                     .is_signed = seen == SIGNED && sw_recall_known(w->reader, value).smin < 0,
                     .is_divergent = sw_differs_here(w->reader, value),
                     .scale = scale,
                     .extent = extent_of(w, value, seen, sw_sign_extend(scale, w->width))};
}

static void add_canonical(sw_terms *terms, sw_term term)
{
    uint32_t at = 0;
    while (at < terms->count && terms->items[at].value < term.value)
        at++;
    sw_term *place = &terms->items[at];
    if (at < terms->count && place->value == term.value && place->is_signed == term.is_signed) {
        place->scale += term.scale;
        return;
    }
    memmove(place + 1, place, (terms->count++ - at) * sizeof term);
    *place = term;
}

static uint64_t constant_in_view(const sw_inst *constant, view seen)
{
    return seen == UNSIGNED ? constant->bits
                            : (uint64_t)sw_sign_extend(constant->bits, sw_type_bits(constant->type));
}

/* What a multiplication or shift by a constant multiplies its first argument by, or 0. */
static uint64_t factor_of(const sw_function *function, sw_value value, view seen)
{
    const sw_inst *inst = sw_inst_of(function, value),
                  *second = sw_inst_of(function, sw_arg(function, value, 1));
    if (second->op != SW_OP_CONSTANT)
        return 0;
    if (inst->op == SW_OP_SHL)
        return second->bits < sw_type_bits(inst->type) ? UINT64_C(1) << second->bits : 0;
    return constant_in_view(second, seen);
}

static bool have_no_common_bits(walk *w, sw_value value)
{
    return (sw_recall_known(w->reader, sw_arg(w->function, value, 0)).zeros |
            sw_recall_known(w->reader, sw_arg(w->function, value, 1)).zeros) == UINT64_MAX;
}

/* For an add or sub, or a multiplication or shift by a constant. */
static bool cannot_wrap(walk *w, sw_value value, view seen)
{
    const sw_function *function = w->function;
    const sw_inst *inst = sw_inst_of(function, value);
    if (seen == WRAPPING || inst->flags & (seen == SIGNED ? SW_NO_SIGNED_WRAP : SW_NO_UNSIGNED_WRAP))
        return true;
    bool sums = inst->op == SW_OP_ADD || inst->op == SW_OP_SUB;
    sw_extent result =
        extent_of(w, sw_arg(function, value, 0), seen, sums ? 1 : (int64_t)factor_of(function, value, seen));
    if (sums)
        result = sw_add_extents(
            result, extent_of(w, sw_arg(function, value, 1), seen, inst->op == SW_OP_ADD ? 1 : -1));
    int64_t span = INT64_C(1) << sw_type_bits(inst->type), least = seen == SIGNED ? -span / 2 : 0;
    return (result.least >= least && result.greatest < least + span) ||
           (inst->op == SW_OP_ADD && have_no_common_bits(w, value));
}

/* A value that is not negative reads the same either way, so whichever view does not wrap will do. */
static bool choose_view(walk *w, sw_value value, view *seen)
{
    if (cannot_wrap(w, value, *seen))
        return true;
    view other = *seen == SIGNED ? UNSIGNED : SIGNED;
    if (sw_recall_known(w->reader, value).smin < 0 || !cannot_wrap(w, value, other))
        return false;
    *seen = other;
    return true;
}

static void visit(walk *w, sw_value value, view seen, uint64_t scale);

static bool visit_sum(walk *w, sw_value value, view seen, uint64_t scale)
{
    sw_op op = sw_op_of(w->function, value);
    if (w->terms_left == 0 ||
        !(op == SW_OP_OR ? have_no_common_bits(w, value) : choose_view(w, value, &seen)))
        return false;
    w->terms_left--;
    visit(w, sw_arg(w->function, value, 0), seen, scale);
    visit(w, sw_arg(w->function, value, 1), seen, op == SW_OP_SUB ? 0 - scale : scale);
    return true;
}

static bool visit_product(walk *w, sw_value value, view seen, uint64_t scale)
{
    sw_op op = sw_op_of(w->function, value);
    if (!factor_of(w->function, value, seen))
        return false;
    if (op == SW_OP_UMUL_WIDE || op == SW_OP_SMUL_WIDE)
        seen = w->width == 32 ? WRAPPING : op == SW_OP_UMUL_WIDE ? UNSIGNED : SIGNED;
    else if (!choose_view(w, value, &seen))
        return false;
    visit(w, sw_arg(w->function, value, 0), seen, scale * factor_of(w->function, value, seen));
    return true;
}

static bool visit_conversion(walk *w, sw_value value, view seen, uint64_t scale)
{
    sw_op op = sw_op_of(w->function, value);
    sw_value inner = sw_arg(w->function, value, 0);
    if ((op == SW_OP_TRUNCATE && seen != WRAPPING) || (op == SW_OP_SIGN_EXTEND && seen == UNSIGNED))
        return false;
    bool wide_enough = sw_type_bits(sw_type_of(w->function, inner)) >= w->width;
    visit(w, inner, wide_enough ? WRAPPING : op == SW_OP_SIGN_EXTEND ? SIGNED : UNSIGNED, scale);
    return true;
}

static bool visit_arguments(walk *w, sw_value value, view seen, uint64_t scale)
{
    if (w->nodes_left == 0)
        return false;
    w->nodes_left--;
    switch (sw_op_of(w->function, value)) {
    case SW_OP_ADD:
    case SW_OP_SUB:
    case SW_OP_OR: return visit_sum(w, value, seen, scale);
    case SW_OP_MUL:
    case SW_OP_SHL:
    case SW_OP_UMUL_WIDE:
    case SW_OP_SMUL_WIDE: return visit_product(w, value, seen, scale);
    case SW_OP_ZERO_EXTEND:
    case SW_OP_SIGN_EXTEND:
    case SW_OP_TRUNCATE: return visit_conversion(w, value, seen, scale);
    default: return false;
    }
}

/* The terms from `first` on came from one value, with no constant among them. Puts that value in their place,
 * unless they are better apart: for being narrower than it, or of different kinds. */
static void prefer_whole(walk *w, uint32_t first, sw_value value, view seen, uint64_t scale)
{
    sw_terms *terms = &w->address->cheapest;
    sw_extent extent = {0, 0};
    bool divergent = sw_differs_here(w->reader, value), mixed = false;
    for (uint32_t i = first; i < terms->count; i++) {
        extent = sw_add_extents(extent, terms->items[i].extent);
        mixed |= terms->items[i].is_divergent != divergent;
    }
    bool narrow = w->width == 32 || extent.greatest - extent.least <= UINT32_MAX;
    bool is_wide = sw_type_of(w->function, value) == SW_TYPE_I64;
    bool scales_simply = narrow || sw_is_power_of_two(terms->items[first].scale);
    if ((mixed && w->apart) || (narrow && is_wide) || (terms->count == first + 1 && scales_simply))
        return;
    sw_term whole = make_term(w, value, seen, scale);
    if (extent.greatest - extent.least < whole.extent.greatest - whole.extent.least)
        whole.extent = extent;
    terms->items[first] = whole;
    terms->count = first + 1;
}

/* The recursion is bounded by `nodes_left`. */
static void visit(walk *w, sw_value value, view seen, uint64_t scale)
{
    sw_address *address = w->address;
    const sw_inst *inst = sw_inst_of(w->function, value);
    uint32_t first = address->cheapest.count, constants_seen = w->constants_seen;
    if (inst->op == SW_OP_CONSTANT) {
        address->constant += scale * constant_in_view(inst, seen);
        w->constants_seen++;
        w->terms_left++;
    } else if (!visit_arguments(w, value, seen, scale)) {
        sw_term term = make_term(w, value, seen, scale);
        address->cheapest.items[address->cheapest.count++] = term;
        add_canonical(&address->canonical, term);
    } else if (constants_seen == w->constants_seen) {
        prefer_whole(w, first, value, seen, scale);
    }
}

void sw_read_address(sw_address_reader *reader, sw_value pointer, bool apart, sw_address *address)
{
    const sw_function *function = reader->function;
    walk w = {.reader = reader,
              .function = function,
              .address = address,
              .width = sw_type_bits(sw_type_of(function, pointer)),
              .apart = apart,
              .nodes_left = MOST_NODES,
              .terms_left = SW_MOST_TERMS};
    address->constant = address->steps = address->canonical.count = address->cheapest.count = 0;
    for (unsigned step = 0; step < MOST_STEPS && w.terms_left > 0; step++) {
        if (sw_op_of(function, pointer) != SW_OP_POINTER_ADD)
            break;
        sw_value offset = sw_arg(function, pointer, 1);
        address->steps += sw_op_of(function, offset) != SW_OP_CONSTANT;
        w.terms_left--;
        visit(&w, offset, WRAPPING, 1);
        pointer = sw_arg(function, pointer, 0);
    }
    address->base = pointer;
    address->constant = (uint64_t)sw_sign_extend(address->constant, w.width);
}
