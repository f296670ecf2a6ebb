/* switch.c - sorts the cases, joins runs of them, and halves the list until a few tests in a row will do. */
#include "front/switch.h"

enum { LONGEST_CHAIN = 3 }; /* of tests one after another; more cases are split in two */

static bool is_before(const sw_case *a, const sw_case *b)
{
    return a->high != b->high ? a->high < b->high : a->low < b->low;
}

static void sort_cases(sw_case *cases, sw_case *spare, uint32_t count)
{
    if (count < 2)
        return;
    uint32_t half = count / 2;
    sort_cases(cases, spare, half);
    sort_cases(cases + half, spare, count - half);
    memcpy(spare, cases, half * sizeof *cases);
    for (uint32_t left = 0, right = half, out = 0; left < half; out++)
        cases[out] = right < count && is_before(&cases[right], &spare[left]) ? cases[right++] : spare[left++];
}

/* Joins neighbours that go the same way, drops what the default covers, and gives the new count. */
static uint32_t merge_cases(sw_case *cases, uint32_t count, sw_block otherwise)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        sw_case *last = &cases[kept ? kept - 1 : 0];
        if (kept && last->target == cases[i].target && last->high == cases[i].high &&
            last->low + last->more + 1 == cases[i].low)
            last->more++;
        else if (cases[i].target != otherwise)
            cases[kept++] = cases[i];
    }
    return kept;
}

static sw_wide number_like(sw_function *function, sw_wide value, uint64_t low, uint64_t high)
{
    sw_type type = sw_type_of(function, value.low);
    return (sw_wide){sw_constant(function, type, low), value.high ? sw_constant(function, type, high) : 0};
}

static sw_value compare(sw_builder *builder, unsigned relation, sw_wide value, uint64_t low, uint64_t high)
{
    sw_wide number = number_like(builder->function, value, low, high);
    return value.high ? sw_wide_compare(builder, SW_OP_UCOMPARE, relation, value, number)
                      : sw_compare(builder, SW_OP_UCOMPARE, relation, value.low, number.low);
}

static sw_value test_case(sw_builder *builder, sw_wide value, const sw_case *one)
{
    if (one->more == 0)
        return compare(builder, SW_EQUAL, value, one->low, one->high);
    sw_wide first = number_like(builder->function, value, one->low, one->high);
    sw_wide distance = value.high ? sw_wide_binary(builder, SW_OP_SUB, value, first)
                                  : (sw_wide){sw_binary(builder, SW_OP_SUB, value.low, first.low), 0};
    return compare(builder, SW_LESS_OR_EQUAL, distance, one->more, 0);
}

static sw_block add_block(const sw_switch *choice)
{
    return choice->add_block ? choice->add_block(choice->state) : sw_add_block(choice->builder->function);
}

static void build_tests(const sw_switch *choice, const sw_case *cases, uint32_t count)
{
    sw_builder *builder = choice->builder;
    while (count > LONGEST_CHAIN) {
        uint32_t half = count / 2;
        sw_block below = add_block(choice), above = add_block(choice);
        sw_branch(builder, compare(builder, SW_LESS, choice->value, cases[half].low, cases[half].high), below,
                  above);
        builder->block = below;
        build_tests(choice, cases, half);
        builder->block = above;
        cases += half;
        count -= half;
    }
    if (count == 0)
        sw_jump(builder, choice->otherwise);
    for (uint32_t i = 0; i < count; i++) {
        sw_block next = i + 1 < count ? add_block(choice) : choice->otherwise;
        sw_branch(builder, test_case(builder, choice->value, &cases[i]), cases[i].target, next);
        builder->block = next;
    }
}

const sw_case *sw_build_switch(const sw_switch *choice, sw_cases *cases)
{
    sort_cases(cases->items, SW_NEW_UNSET(sw_scratch(choice->builder->function), sw_case, cases->count / 2),
               cases->count);
    for (uint32_t i = 1; i < cases->count; i++)
        if (!is_before(&cases->items[i - 1], &cases->items[i]))
            return &cases->items[i];
    build_tests(choice, cases->items, merge_cases(cases->items, cases->count, choice->otherwise));
    return NULL;
}
