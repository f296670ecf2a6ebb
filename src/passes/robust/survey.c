/* survey.c - finds guards, and the branches around copies. It changes nothing. Linear. */
#include "passes/robust/survey.h"

#include "passes/pointers.h"

static sw_space space_of_access(const sw_function *function, sw_value access, uint32_t address)
{
    return sw_pointer_space(sw_type_of(function, sw_arg(function, access, address)));
}

static bool follows_own_branch(const sw_function *function, const sw_inst *inst)
{
    const sw_ids *predecessors = &sw_block_of(function, inst->block)->predecessors;
    const sw_inst *end =
        sw_inst_of(function, predecessors->count ? sw_block_of(function, predecessors->items[0])->last : 0);
    return end->op == SW_OP_BRANCH && end->line == inst->line;
}

static void survey_copies_in(const sw_function *function, sw_map *lines)
{
    sw_each_block (block, function)
        sw_each_inst (value, function, block) {
            const sw_inst *inst = sw_inst_of(function, value);
            bool is_copy = inst->op == SW_OP_COPY_MEMORY;
            if ((!is_copy && inst->op != SW_OP_FILL_MEMORY) || !inst->line ||
                !follows_own_branch(function, inst))
                continue;
            uint32_t checked = is_copy && space_of_access(function, value, 0) == SW_SPACE_GLOBAL;
            uint32_t *space = sw_map_slot(lines, inst->line);
            if (is_copy || !*space) /* a fill may be what stands in for the copy */
                *space = 1 + space_of_access(function, value, checked);
        }
}

void sw_survey_copies(const sw_module *module, sw_map *lines)
{
    SW_EACH (function, &module->functions)
        survey_copies_in(*function, lines);
}

/* The loops that a long copy becomes have its line too, but they test for equality and a check does not. */
static bool tests_equality(const sw_inst *condition)
{
    return condition->op == SW_OP_UCOMPARE &&
           (condition->immediate == SW_EQUAL || condition->immediate == SW_NOT_EQUAL);
}

/* Its condition is 0 if it is none. */
static sw_surveyed_check check_at(const sw_function *function, sw_value value, const sw_map *copy_lines)
{
    const sw_inst *inst = sw_inst_of(function, value);
    sw_value condition = sw_condition_of(function, value);
    if (condition)
        return (sw_surveyed_check){condition, inst->line, inst->op, space_of_access(function, value, 0)};
    uint32_t space = inst->op == SW_OP_BRANCH ? sw_map_get(copy_lines, inst->line) : 0;
    if (!space || tests_equality(sw_inst_of(function, sw_arg(function, value, 0))))
        return (sw_surveyed_check){0};
    return (sw_surveyed_check){sw_arg(function, value, 0), inst->line, SW_OP_COPY_MEMORY, space - 1};
}

/* The parts of one access in the source share a line and a condition, and are one check. */
sw_surveyed_checks sw_survey_checks(sw_arena *arena, const sw_function *function, const sw_map *copy_lines)
{
    sw_surveyed_checks checks = {0};
    sw_map seen = {.arena = arena};
    sw_each_block (block, function)
        sw_each_inst (value, function, block) {
            sw_surveyed_check check = check_at(function, value, copy_lines);
            if (check.condition && sw_op_of(function, check.condition) != SW_OP_CONSTANT &&
                (*sw_map_slot(&seen, sw_pair_key(check.line, check.condition)))++ == 0)
                SW_PUSH(arena, &checks, check);
        }
    return checks;
}
