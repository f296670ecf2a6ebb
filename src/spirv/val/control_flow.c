/* control_flow.c - the order of blocks, the predecessors that phis list, and definitions dominating their
 * uses. */
#include "spirv/val/structure.h"
#include "spirv/val/subjects.h"

typedef struct checker {
    sw_validator *v;
    sw_spirv_flow flow;
    const sw_spirv_block *blocks;
    uint32_t *awaited_by; /* by block: the phi that has yet to list it */
} checker;

/* Could the graph have missed an edge that was meant? */
static bool has_sound_edges(const checker *c, uint32_t number)
{
    const sw_spirv_block *block = &c->blocks[number];
    val_inst *merge = sw_spirv_merge_of(block);
    const sw_block_structure *structure = &c->flow.blocks[number];
    for (uint32_t word = 0; (word = sw_spirv_next_target(block->last, word));)
        if (!sw_spirv_block_named(&c->v->functions, number, block->last->words[word]))
            return false;
    if (!merge)
        return true;
    if (!structure->merge || (merge->opcode == SPV_OP_LOOP_MERGE && !structure->continue_target) ||
        structure->merge == structure->continue_target)
        return false;
    uint32_t first = c->flow.blocks[structure->merge].merged_header;
    return REQUIRE(c->v, merge, first == number, NULL, "%s is the merge block of %s already",
                   show_block(c->v, structure->merge), show_block(c->v, first));
}

static bool check_order(const checker *c, uint32_t number)
{
    uint32_t dominator = c->flow.dominators.parent[number];
    return REQUIRE(c->v, c->blocks[number].label, dominator < number || dominator == c->flow.graph.entry,
                   NULL, "this block must come after %s, which dominates it", show_block(c->v, dominator));
}

/* Is the id's value there at the end of the block? Anything of the right function will do in dead code. */
static bool check_available(const checker *c, val_inst *user, uint32_t id, uint32_t block, bool reachable)
{
    sw_validator *v = c->v;
    val_inst *def = def_of(v, id);
    if (def->opcode == SPV_OP_FUNCTION_PARAMETER)
        return REQUIRE(v, user, function_of(v, def) == function_of(v, user), NULL,
                       "%s is a parameter of another function, %s", sw_show_id(v, id),
                       sw_show_id(v, function_of(v, def)->inst->id));
    if (!def->block || def->block == block || def->opcode == SPV_OP_LABEL || !reachable ||
        sw_dominates(&c->flow.dominators, def->block, block))
        return true;
    if (function_of(v, def) != function_of(v, user))
        return sw_report(v, user, NULL, "%s is defined in another function, %s", sw_show_id(v, id),
                         sw_show_id(v, function_of(v, def)->inst->id));
    return sw_report(v, user, NULL, "%s is defined in %s, which is not on every path to %s",
                     sw_show_id(v, id), show_block(v, def->block), show_block(v, block));
}

static void check_phi(const checker *c, val_inst *phi, bool reachable)
{
    sw_validator *v = c->v;
    sw_ids predecessors = sw_list(c->flow.graph.predecessors, phi->block);
    uint32_t listed = (phi->count - 3u) / 2;
    if (!REQUIRE(v, phi, listed == predecessors.count, NULL, "it lists %u blocks, but %u branch to %s",
                 listed, predecessors.count, show_block(v, phi->block)))
        return;
    SW_EACH (predecessor, &predecessors)
        c->awaited_by[*predecessor] = phi->id;
    for (uint32_t word = 3; word < phi->count; word += 2) {
        uint32_t from = sw_spirv_block_named(&v->functions, phi->block, phi->words[word + 1]);
        if (c->awaited_by[from] != phi->id) {
            sw_report(v, phi, NULL, "%s is listed twice, or does not branch to %s",
                      sw_show_id(v, phi->words[word + 1]), show_block(v, phi->block));
            return;
        }
        c->awaited_by[from] = 0;
        check_available(c, phi, phi->words[word], from,
                        reachable && sw_is_reachable(&c->flow.dominators, from));
    }
}

static bool is_from_another_block(const checker *c, val_inst *inst, uint32_t word)
{
    val_inst *def = def_at(c->v, inst, word);
    return def->block ? def->block != inst->block : def->opcode == SPV_OP_FUNCTION_PARAMETER;
}

static void check_uses(const checker *c, uint32_t number)
{
    bool reachable = sw_is_reachable(&c->flow.dominators, number);
    for (val_inst *inst = c->blocks[number].label; inst <= c->blocks[number].last; inst++) {
        if (inst->opcode == SPV_OP_PHI) {
            check_phi(c, inst, reachable);
            continue;
        }
        if (!c->v->has_doubtful_uses)
            continue;
        for (uint32_t word = inst->id ? 3 : 1; word < inst->count; word++)
            if (sw_spirv_is_reference(inst->kinds[word]) && is_from_another_block(c, inst, word))
                check_available(c, inst, inst->words[word], number, reachable);
    }
}

static bool is_declared_join(const checker *c, uint32_t number)
{
    sw_spirv_use_list uses = uses_of(c->v, c->blocks[number].label->id);
    SW_EACH (use, &uses) {
        uint32_t opcode = user_of(c->v, use)->opcode;
        if (sw_spirv_is_merge(opcode) || opcode == SPV_OP_SWITCH)
            return true;
    }
    return c->flow.blocks[number].continue_target;
}

static void check_reconvergence(const checker *c, uint32_t number)
{
    val_inst *last = c->blocks[number].last;
    if (last->opcode == SPV_OP_BRANCH_CONDITIONAL && last->words[2] == last->words[3])
        sw_report(c->v, last, NULL, "with MaximallyReconvergesKHR, the two targets must differ");
    if (sw_list(c->flow.graph.predecessors, number).count > 1 && !is_declared_join(c, number))
        sw_report(c->v, c->blocks[number].label, NULL,
                  "with MaximallyReconvergesKHR, paths may join only at a loop header, merge block, continue "
                  "target or case");
}

static bool reconverges_maximally(const sw_validator *v, const sw_spirv_function *function)
{
    SW_EACH (index, &function->entry_points)
        if (mode_of(v, &v->functions.entry_points.items[*index],
                    SPV_EXECUTION_MODE_MAXIMALLY_RECONVERGES_KHR))
            return true;
    return false;
}

static void check_function(const checker *c, const sw_spirv_function *function)
{
    uint32_t end = function->first_block + function->block_count;
    bool reconverges = reconverges_maximally(c->v, function);
    for (uint32_t number = function->first_block; number < end; number++) {
        if (!check_order(c, number))
            return;
        /* Where a module has one block, no value can come from another. */
        if (c->v->functions.blocks.count > 2 || c->v->functions.functions.count > 2)
            check_uses(c, number);
        if (reconverges)
            check_reconvergence(c, number);
    }
}

void sw_check_control_flow(sw_validator *v)
{
    const sw_spirv_functions *functions = &v->functions;
    checker c = {v, v->flow, functions->blocks.items,
                 SW_NEW(v->arena, uint32_t, functions->blocks.count + 1)};
    sw_bits broken = sw_bits_new(v->arena, functions->functions.count);
    for (uint32_t number = 1; number < functions->blocks.count; number++)
        if (!has_sound_edges(&c, number))
            sw_bits_add(broken, c.blocks[number].function);
    if (has_capability(v, SPV_CAPABILITY_SHADER))
        sw_check_structure(v, &c.flow, broken);
    for (uint32_t number = 1; number < functions->functions.count; number++)
        if (!sw_bits_has(broken, number))
            check_function(&c, &functions->functions.items[number]);
}
