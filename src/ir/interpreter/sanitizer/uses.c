/* uses.c - loads that the programmer did not ask for. Clang loads four elements of a vector of three, and
 * moves a load above the test that guards it. */
#include "ir/interpreter/sanitizer/shadow.h"

sw_value *sw_find_users(sw_arena *arena, const sw_function *function)
{
    sw_value *users = SW_NEW(arena, sw_value, function->value_limit);
    sw_ids pending = {0};
    sw_each_block (block, function)
        sw_each_inst (value, function, block)
            if (sw_has_effect(sw_inst_of(function, value))) {
                users[value] = SW_MANY_USERS;
                SW_PUSH(arena, &pending, value);
            }
    while (pending.count > 0) {
        sw_value user = SW_POP(&pending);
        sw_inst *inst = sw_inst_of(function, user);
        for (uint32_t i = 0; i < inst->arg_count; i++) {
            sw_value arg = sw_arg_slots(inst)[i];
            if (users[arg] == SW_UNUSED)
                SW_PUSH(arena, &pending, arg);
            users[arg] = users[arg] == SW_UNUSED ? user : SW_MANY_USERS;
        }
    }
    return users;
}

static const sw_value *running_users(const sw_sanitizer *self)
{
    return self->users[sw_running_frame(self)->plan - self->interpreter->plan->program->plans];
}

bool sw_load_is_unused(const sw_sanitizer *self)
{
    return running_users(self)[sw_running_frame(self)->current] == SW_UNUSED;
}

/* For an argument of an instruction later in the load's block. Readers number values in order. */
static bool is_ready(const sw_frame *frame, const sw_inst *user, sw_value arg)
{
    const sw_function *function = frame->plan->function;
    sw_block block = sw_inst_of(function, frame->current)->block;
    return user->block == block && (arg < frame->current || sw_inst_of(function, arg)->block != block);
}

/* May `user` make nothing of its argument `value`, in this lane? */
static bool may_drop(sw_frame *frame, sw_inst *user, sw_value value, uint64_t lane)
{
    const sw_value *args = sw_arg_slots(user);
    if (user->op == SW_OP_SELECT && value != args[0])
        return !is_ready(frame, user, args[0]) || value == args[1 + (sw_arg_row(frame, user, 0)[lane] & 1)];
    if (user->type != SW_TYPE_I1 || (user->op != SW_OP_AND && user->op != SW_OP_OR))
        return false;
    uint32_t other = args[0] == value;
    return is_ready(frame, user, args[other]) &&
           sw_arg_row(frame, user, other)[lane] == (user->op == SW_OP_OR);
}

bool sw_load_is_speculative(const sw_sanitizer *self, uint64_t lane)
{
    enum { LONGEST_CHAIN = 8 };
    sw_frame *frame = sw_running_frame(self);
    const sw_function *function = frame->plan->function;
    const sw_value *users = running_users(self);
    sw_value value = frame->current;
    for (unsigned i = 0; i < LONGEST_CHAIN && users[value] != SW_MANY_USERS; i++, value = users[value]) {
        if (users[value] == SW_UNUSED)
            return true;
        sw_inst *user = sw_inst_of(function, users[value]);
        if (!sw_op_has(user->op, SW_PURE) && user->op != SW_OP_PHI)
            return false;
        if (may_drop(frame, user, value, lane))
            return true;
    }
    return false;
}
