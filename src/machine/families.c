/* families.c - a union-find forest whose links carry a distance in columns. */
#include "machine/families.h"

enum { WIDEST_FAMILY = 16 };

typedef struct tree_node {
    sw_virtual parent;
    int8_t offset;      /* from the parent */
    int8_t left, right; /* of a root: its outermost members */
    uint8_t rank : 7, is_related : 1;
} tree_node;

typedef struct finder {
    const sw_machine *machine;
    const sw_register_file *file;
    const sw_liveness *liveness;
    tree_node *nodes;
    sw_member *members;
    uint32_t *claimed_in; /* by virtual: the block, plus one, where it cannot join another phi */
} finder;

static sw_virtual find_root(const tree_node *nodes, sw_virtual value, int *offset)
{
    for (*offset = 0; nodes[value].parent; value = nodes[value].parent)
        *offset += nodes[value].offset;
    return value;
}

/* Puts `second` so many columns to the right of `first`, unless they are related already. */
static void relate(finder *state, sw_virtual first, sw_virtual second, int distance)
{
    if (sw_is_immediate(state->machine, second))
        return;
    int first_offset, second_offset;
    sw_virtual upper = find_root(state->nodes, first, &first_offset);
    sw_virtual lower = find_root(state->nodes, second, &second_offset);
    if (upper == lower)
        return;
    int shift = first_offset + distance - second_offset;
    if (state->nodes[upper].rank < state->nodes[lower].rank) {
        SW_SWAP(sw_virtual, upper, lower);
        shift = -shift;
    }
    tree_node *root = &state->nodes[upper], *child = &state->nodes[lower];
    int left = SW_MIN(root->left, child->left + shift), right = SW_MAX(root->right, child->right + shift);
    if (right - left >= WIDEST_FAMILY)
        return;
    child->parent = upper;
    child->offset = (int8_t)shift;
    child->is_related = root->is_related = true;
    root->left = (int8_t)left;
    root->right = (int8_t)right;
    root->rank += root->rank == child->rank;
}

static void relate_group(finder *state, const sw_operand *group)
{
    int anchor = 0;
    while (anchor + 1 < group->size && sw_is_immediate(state->machine, group[anchor].value))
        anchor++;
    for (int i = anchor + 1; i < group->size; i++)
        relate(state, group[anchor].value, group[i].value, i - anchor);
}

static void relate_phis(finder *state, uint32_t index)
{
    const sw_machine_block *block = &state->machine->blocks.items[index];
    if (block->phis.count == 0)
        return;
    sw_ids live_in = sw_list(state->liveness->live_in, index);
    SW_EACH (value, &live_in)
        state->claimed_in[*value] = index + 1;
    SW_EACH (phi, &block->phis)
        state->claimed_in[phi->value] = index + 1;
    SW_EACH (phi, &block->phis) {
        if (!sw_is_in_bank(state->machine, phi->value, state->file->bank))
            continue;
        for (uint32_t i = 0; i < block->predecessors.count; i++) {
            if (state->claimed_in[phi->inputs[i]] != index + 1)
                relate(state, phi->value, phi->inputs[i], 0);
            state->claimed_in[phi->inputs[i]] = index + 1;
        }
    }
}

static sw_family *new_family(sw_arena *scratch, uint32_t width)
{
    sw_family *family = SW_NEW_UNSET(scratch, sw_family, 1);
    *family = (sw_family){SW_NEW_UNSET(scratch, sw_span, width), width, 1, 0, SW_NO_LOCATION};
    for (uint32_t i = 0; i < width; i++)
        family->columns[i] = (sw_span){UINT32_MAX, 0};
    return family;
}

/* Members must be enrolled from the last definition to the first. */
static void enrol(finder *state, sw_virtual value)
{
    int offset;
    sw_virtual root = find_root(state->nodes, value, &offset);
    const tree_node *node = &state->nodes[root];
    sw_family **family = &state->members[root].family;
    if (!*family)
        *family = new_family(sw_machine_scratch(state->machine), (uint32_t)(node->right - node->left + 1));
    uint32_t index = (uint32_t)(offset - node->left);
    sw_span *column = &(*family)->columns[index], span = state->liveness->spans[value];
    state->members[value] = (sw_member){*family, index, column->start == UINT32_MAX ? 0 : column->start};
    *column = (sw_span){span.start, SW_MAX(column->end, span.end)};
}

static void note_alignment(finder *state, const sw_operand *group)
{
    const sw_member *member = &state->members[group->value];
    uint32_t alignment = sw_group_alignment(state->file, group->size);
    if (member->family && alignment > member->family->alignment) {
        member->family->alignment = alignment;
        member->family->aligned_column = member->column;
    }
}

sw_member *sw_find_families(const sw_machine *machine, const sw_register_file *file,
                            const sw_liveness *liveness)
{
    sw_arena *scratch = sw_machine_scratch(machine);
    uint32_t count = machine->virtuals.count;
    finder state = {machine,
                    file,
                    liveness,
                    SW_NEW(scratch, tree_node, count),
                    SW_NEW(scratch, sw_member, count),
                    SW_NEW(scratch, uint32_t, count)};
    for (uint32_t i = machine->blocks.count; i-- > 0;)
        relate_phis(&state, i);
    SW_EACH (group, &liveness->groups)
        relate_group(&state, *group);
    for (uint32_t i = liveness->definitions.count; i-- > 0;)
        if (state.nodes[liveness->definitions.items[i]].is_related)
            enrol(&state, liveness->definitions.items[i]);
    if (file->widest_alignment > 1)
        SW_EACH (group, &liveness->groups)
            note_alignment(&state, *group);
    return state.members;
}
