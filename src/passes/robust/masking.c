/* masking.c - turns guards into branches, which the back end makes scalar jumps or execution masks.
 *
 * Neighbouring accesses with one condition share a branch. Linear. */
#include "base/bits.h"
#include "passes/pointers.h"
#include "passes/robust/bounds.h"
#include "passes/robust/conditions.h"
#include "passes/robust/robust.h"
#include "passes/robust/zeroing.h"

enum { FARTHEST_NEIGHBOUR = 8 };

/* Generic pointers with no object */

static sw_value fits_space(sw_builder *builder, sw_value address, sw_value width, sw_space space,
                           uint32_t low_bits)
{
    if (space == SW_SPACE_WORKGROUP)
        return sw_fits_within(builder, address, width, sw_load_workgroup_limit(builder), 0);
    sw_value limit = sw_floating(builder->function, SW_OP_PRIVATE_LIMIT, SW_TYPE_I32, 0);
    return sw_fits_within(builder, address, width, limit, low_bits);
}

static sw_value is_in_aperture(sw_builder *builder, sw_value address, sw_space space)
{
    sw_value aperture = sw_floating(builder->function, SW_OP_APERTURE, SW_TYPE_I32, space);
    return sw_compare(builder, SW_OP_UCOMPARE, SW_EQUAL, sw_unary(builder, SW_OP_HIGH_HALF, address),
                      aperture);
}

/* An access may also begin below an aperture and end inside it. */
static sw_value respects_space(sw_builder *builder, sw_value pointer, sw_value width, sw_space space,
                               uint32_t low_bits)
{
    sw_value first = sw_convert(builder, SW_OP_BITCAST, SW_TYPE_I64, pointer);
    sw_value reach = sw_excess(builder, width, sw_constant(builder->function, SW_TYPE_I32, 1));
    sw_value last =
        sw_binary(builder, SW_OP_ADD, first, sw_convert(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I64, reach));
    sw_value address = sw_convert(builder, SW_OP_TRUNCATE, SW_TYPE_I32, first);
    sw_value begins_inside = is_in_aperture(builder, first, space);
    sw_value fits = fits_space(builder, address, width, space, low_bits);
    return sw_select(builder, begins_inside, fits, sw_not(builder, is_in_aperture(builder, last, space)));
}

/* If the pointer's space has been inferred, so has the access's, and it is the narrow address that counts. */
static sw_value expand_confinement(sw_function *function, sw_value test)
{
    sw_builder builder = sw_builder_before(function, test);
    sw_value pointer = sw_uncast(function, sw_arg(function, test, 0)), width = sw_arg(function, test, 1);
    sw_type type = sw_type_of(function, pointer);
    uint32_t low_bits = sw_inst_of(function, test)->immediate;
    if (!sw_bound_count(function->module, type))
        return sw_constant(function, SW_TYPE_I1, 1);
    if (type != SW_TYPE_GENERIC_POINTER)
        return fits_space(&builder, sw_convert(&builder, SW_OP_BITCAST, SW_TYPE_I32, pointer), width,
                          sw_pointer_space(type), low_bits);
    sw_value confined = respects_space(&builder, pointer, width, SW_SPACE_PRIVATE, low_bits);
    if (function->module->robustness == SW_ROBUST_ALL)
        confined = sw_binary(&builder, SW_OP_AND, confined,
                             respects_space(&builder, pointer, width, SW_SPACE_WORKGROUP, 0));
    return confined;
}

/* Branches */

static void give_zero_when_skipped(sw_function *function, sw_value access, sw_block after)
{
    sw_inst *inst = sw_inst_of(function, access);
    if (inst->type == SW_TYPE_VOID)
        return;
    sw_value copy = sw_new_value(function, inst), phi = sw_add_phi(function, after, inst->type);
    sw_insert(function, copy, inst->block, access);
    sw_add_arg(function, phi, copy);
    sw_add_arg(function, phi, sw_constant(function, inst->type, 0));
    sw_replace(function, access, phi);
}

static bool uses_result_of(const sw_function *function, sw_value user, sw_bits results)
{
    sw_each_arg (arg, function, user)
        if (sw_bits_has(results, *arg))
            return true;
    return false;
}

/* Gathers the accesses that follow the first and have its condition, by moving the arithmetic between them
 * ahead of it. Gives the last. `results` marks every guarded access that has been gathered. */
static sw_value gather(sw_function *function, sw_value first, sw_bits results)
{
    sw_value condition = sw_condition_of(function, first), last = first;
    sw_bits_add(results, first);
    for (unsigned distance = 0; distance < FARTHEST_NEIGHBOUR; distance++) {
        sw_value next = sw_inst_of(function, last)->next;
        sw_op op = sw_op_of(function, next);
        if (uses_result_of(function, next, results))
            break;
        if (sw_condition_of(function, next) == condition) {
            sw_bits_add(results, last = next);
            distance = 0;
        } else if (sw_op_has(op, SW_PURE) || op == SW_OP_GUARD) {
            sw_unlink(function, next);
            sw_insert(function, next, sw_inst_of(function, first)->block, first);
        } else {
            break;
        }
    }
    return last;
}

static sw_edges find_stretches(sw_function *function)
{
    sw_edges stretches = {0};
    sw_bits results = sw_bits_new(sw_scratch(function), function->value_limit);
    sw_each_block (block, function)
        for (sw_value at = sw_block_of(function, block)->first; at; at = sw_inst_of(function, at)->next) {
            if (!sw_condition_of(function, at))
                continue;
            SW_PUSH(sw_scratch(function), &stretches, (sw_edge){at, gather(function, at, results)});
            for (; at != SW_LAST(&stretches).to; at = sw_inst_of(function, at)->next)
                sw_bits_remove(results, at);
            sw_bits_remove(results, at);
        }
    return stretches;
}

static void mask_stretch(sw_function *function, sw_edge stretch)
{
    sw_block after =
        sw_run_only_if(function, stretch.from, stretch.to, sw_condition_of(function, stretch.from));
    sw_each_inst (value, function, sw_inst_of(function, stretch.from)->block)
        give_zero_when_skipped(function, value, after);
}

static void branch_around_guards(sw_function *function)
{
    sw_ids guards = {0};
    sw_each_block (block, function)
        sw_each_inst (value, function, block)
            if (sw_op_of(function, value) == SW_OP_GUARD)
                SW_PUSH(sw_scratch(function), &guards, value);
            else if (sw_op_of(function, value) == SW_OP_IS_CONFINED)
                sw_replace(function, value, expand_confinement(function, value));
    sw_edges stretches = find_stretches(function);
    while (stretches.count > 0)
        mask_stretch(function, SW_POP(&stretches));
    SW_EACH (guard, &guards)
        sw_replace(function, *guard, sw_arg(function, *guard, 0));
}

void sw_lower_guards(sw_function *function)
{
    sw_robustness robustness = function->module->robustness;
    if (robustness != SW_ROBUST_NONE)
        branch_around_guards(function);
    if (function->is_kernel && (robustness == SW_ROBUST_ALL || function->zeroes_workgroup_memory))
        sw_zero_workgroup_memory(function);
}
