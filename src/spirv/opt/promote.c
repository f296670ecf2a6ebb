/* promote.c - local variables become values, by Cytron's method.
 *
 * A store to a part becomes an insertion, and a load of one an extraction. Phis are planned on the iterated
 * dominance frontiers of the stores, but only below a first store that dominates every access, and made only
 * if a load reaches them. */
#include "base/frontiers.h"
#include "spirv/opt/locals.h"

typedef struct variable {
    sw_edit_inst *def, *description; /* the latter is a DebugDeclare, or NULL */
    uint32_t type;
    uint32_t latest; /* among the definitions */
} variable;

/* A variable's value from some block on. 0 is an undefined one. */
typedef struct definition {
    uint32_t value, block, earlier;
    uint32_t phi; /* among the plans, if it is one */
} definition;

typedef struct plan {
    uint32_t variable, block, next; /* the next in that block */
    uint32_t id;                    /* once it is needed */
    uint32_t *arguments;            /* definitions, in the order of the block's predecessors */
} plan;

typedef struct promoter {
    sw_optimiser *o;
    sw_opt_locals locals;
    sw_edit_flow flow;
    sw_frontiers frontiers;
    uint32_t *first_plan, *arrivals; /* by block */
    uint32_t *sources; /* in step with the graph's predecessors: the blocks in the order that they arrived */
    SW_VECTOR(variable) variables; /* these three: from 1 */
    SW_VECTOR(definition) definitions;
    SW_VECTOR(plan) plans;
    sw_ids needed, writers, path;
} promoter;

static void prepare_blocks(promoter *p)
{
    const sw_spirv_flow *facts = &p->flow.facts;
    uint32_t limit = facts->graph.limit;
    p->frontiers = (sw_frontiers){.arena = p->o->scratch, .graph = &facts->graph, .tree = &facts->dominators};
    p->first_plan = SW_NEW(p->o->scratch, uint32_t, limit);
    p->arrivals = SW_NEW(p->o->scratch, uint32_t, limit);
    p->sources = SW_NEW(p->o->scratch, uint32_t, facts->graph.predecessors.starts[limit]);
}

static bool comes_before(const promoter *p, const sw_edit_inst *a, const sw_edit_inst *b)
{
    const uint32_t *position = p->flow.facts.dominators.position;
    return a->block == b->block ? a->mark < b->mark : position[a->block->number] < position[b->block->number];
}

/* The block outside whose dominance the variable is dead; 0 if some access is in dead code. */
static uint32_t home_of(const promoter *p, const sw_edit_inst *def)
{
    const sw_dominators *tree = &p->flow.facts.dominators;
    const sw_edit_inst *first = NULL;
    SW_EACH (access, &p->locals.accesses) {
        if (sw_edit_is_debug_info(*access))
            continue;
        if (!sw_is_reachable(tree, (*access)->block->number))
            return 0;
        if (!first || comes_before(p, *access, first))
            first = *access;
    }
    if (!first || first->opcode != SPV_OP_STORE || first->words[1] != def->id)
        return 1;
    SW_EACH (access, &p->locals.accesses)
        if (!sw_edit_is_debug_info(*access) &&
            !sw_dominates(tree, first->block->number, (*access)->block->number))
            return 1;
    return first->block->number;
}

static sw_ids find_joins(promoter *p, uint32_t home)
{
    p->writers.count = 0;
    SW_PUSH(p->o->scratch, &p->writers, home);
    SW_EACH (access, &p->locals.accesses)
        if ((*access)->opcode == SPV_OP_STORE && (*access)->block->number != home)
            SW_PUSH(p->o->scratch, &p->writers, (*access)->block->number);
    return sw_find_joins(&p->frontiers, p->writers, home);
}

static void define(promoter *p, uint32_t number, uint32_t block, uint32_t value, uint32_t phi)
{
    uint32_t *latest = &p->variables.items[number].latest;
    SW_PUSH(p->o->scratch, &p->definitions, (definition){value, block, *latest, phi});
    *latest = p->definitions.count - 1;
}

static void consider(promoter *p, uint32_t pointer)
{
    sw_optimiser *o = p->o;
    sw_edit_inst *def = p->locals.pointers.items[pointer].def;
    sw_opt_usage usage = sw_opt_examine(&p->locals, pointer);
    uint32_t type = sw_edit_pointee(o->editor, def->id), home = home_of(p, def);
    if (usage.escapes || !home)
        return;
    if (usage.is_indexed ||
        (usage.partial_stores && sw_edit_member_count(o->editor, type) > SW_MAX(o->split_limit, 16))) {
        sw_opt_bypass(&p->locals, pointer, usage);
        return;
    }
    sw_ids joins = find_joins(p, home);
    bool is_unsure = joins.count > 0 || (!usage.whole_stores && def->count == 4);
    if (is_unsure && sw_opt_holdings(o, type) && !o->legalising)
        return;
    uint32_t number = p->locals.pointers.items[pointer].variable = p->variables.count;
    SW_PUSH(o->scratch, &p->variables, (variable){.def = def, .type = type});
    define(p, number, 1, sw_edit_resolved(o->editor, sw_edit_word(def, 4)), 0);
    SW_EACH (chain, &p->locals.derived)
        p->locals.pointers.items[sw_opt_pointer_number(&p->locals, (*chain)->id)].variable = number;
    SW_EACH (access, &p->locals.accesses)
        if (sw_opt_is_debug(*access, SPV_SHADER_DEBUG_DECLARE) && (*access)->words[6] == def->id)
            p->variables.items[number].description = *access;
    for (uint32_t at = 0; at < joins.count; at++) {
        uint32_t block = joins.items[at];
        SW_PUSH(o->scratch, &p->plans,
                (plan){number, block, p->first_plan[block], 0,
                       SW_NEW(o->scratch, uint32_t, sw_list(p->flow.facts.graph.predecessors, block).count)});
        p->first_plan[block] = p->plans.count - 1;
    }
}

/* Renaming. Blocks come in a preorder of the dominator tree, so a definition that is out of reach stays so.
 */

static uint32_t reaching(promoter *p, uint32_t number, uint32_t block)
{
    uint32_t *latest = &p->variables.items[number].latest;
    while (!sw_dominates(&p->flow.facts.dominators, p->definitions.items[*latest].block, block))
        *latest = p->definitions.items[*latest].earlier;
    return *latest;
}

static uint32_t value_of(promoter *p, uint32_t number, uint32_t reached)
{
    const definition *found = &p->definitions.items[reached];
    if (!found->phi)
        return found->value ? found->value : sw_edit_undef(p->o->editor, p->variables.items[number].type);
    plan *phi = &p->plans.items[found->phi];
    if (!phi->id) {
        phi->id = sw_edit_fresh_id(p->o->editor);
        SW_PUSH(p->o->scratch, &p->needed, found->phi);
    }
    return phi->id;
}

/* Two spare words, then the indexes that lead from the variable to the pointer. */
static sw_operands path_to(promoter *p, uint32_t pointer)
{
    const sw_editor *e = p->o->editor;
    p->path.count = 0;
    for (const sw_edit_inst *def = sw_edit_def(e, pointer); def->opcode != SPV_OP_VARIABLE;
         def = sw_edit_def(e, def->words[3])) {
        for (uint32_t word = def->count; word-- > 4;) {
            uint64_t index;
            sw_edit_scalar_bits(e, def->words[word], &index);
            SW_PUSH(p->o->scratch, &p->path, (uint32_t)index);
        }
    }
    for (unsigned i = 0; i < 2; i++)
        SW_PUSH(p->o->scratch, &p->path, 0);
    for (uint32_t i = 0; i < p->path.count / 2; i++)
        SW_SWAP(uint32_t, p->path.items[i], p->path.items[p->path.count - 1 - i]);
    return SW_OPERANDS_IN(p->path);
}

static void describe(promoter *p, const variable *v, sw_edit_cursor at, uint32_t value)
{
    if (!v->description)
        return;
    sw_edit_inst *inst = sw_edit_insert(p->o->editor, at, sw_edit_duplicate(p->o->editor, v->description, 0));
    inst->words[4] = SPV_SHADER_DEBUG_VALUE;
    inst->words[6] = value;
    if (at.before->place)
        inst->place = at.before->place;
}

static void rename_load(promoter *p, sw_edit_inst *load, uint32_t number)
{
    uint32_t value = value_of(p, number, reaching(p, number, load->block->number));
    sw_operands path = path_to(p, load->words[3]);
    if (path.count == 2) {
        sw_opt_forward(p->o, load, value);
        return;
    }
    p->path.items[1] = value;
    sw_edit_rewrite(p->o->editor, load, SPV_OP_COMPOSITE_EXTRACT, load->type,
                    (sw_operands){path.items + 1, path.count - 1});
}

static void rename_store(promoter *p, sw_edit_inst *store, uint32_t number)
{
    sw_editor *e = p->o->editor;
    const variable *v = &p->variables.items[number];
    uint32_t value = store->words[2], block = store->block->number, old = reaching(p, number, block);
    sw_operands path = path_to(p, store->words[1]);
    if (path.count > 2) {
        p->path.items[0] = value;
        p->path.items[1] = value_of(p, number, old);
        value = sw_edit_emit(e, sw_edit_before(store), SPV_OP_COMPOSITE_INSERT, v->type, path)->id;
    }
    describe(p, v, sw_edit_before(store), value);
    define(p, number, block, value, 0);
    sw_edit_remove(e, store);
}

static void rename_block(promoter *p, sw_edit_block *block)
{
    const sw_graph *graph = &p->flow.facts.graph;
    for (uint32_t at = p->first_plan[block->number]; at; at = p->plans.items[at].next)
        define(p, p->plans.items[at].variable, block->number, 0, at);
    SW_EDIT_EACH (inst, block) {
        if (inst->opcode != SPV_OP_LOAD && inst->opcode != SPV_OP_STORE)
            continue;
        uint32_t pointer = sw_opt_pointer_number(&p->locals, inst->words[inst->id ? 3 : 1]);
        uint32_t number = p->locals.pointers.items[pointer].variable;
        if (number)
            (inst->id ? rename_load : rename_store)(p, inst, number);
    }
    sw_ids successors = sw_list(graph->successors, block->number);
    SW_EACH (next, &successors) {
        uint32_t slot = p->arrivals[*next]++;
        p->sources[graph->predecessors.starts[*next] + slot] = block->number;
        for (uint32_t at = p->first_plan[*next]; at; at = p->plans.items[at].next)
            p->plans.items[at].arguments[slot] = reaching(p, p->plans.items[at].variable, block->number);
    }
}

static void make_phi(promoter *p, plan phi)
{
    sw_editor *e = p->o->editor;
    const sw_spirv_flow *facts = &p->flow.facts;
    const variable *v = &p->variables.items[phi.variable];
    sw_ids predecessors = sw_list(facts->graph.predecessors, phi.block), *words = &p->path;
    const uint32_t *sources = p->sources + facts->graph.predecessors.starts[phi.block];
    words->count = 0;
    for (uint32_t slot = 0; slot < p->arrivals[phi.block]; slot++) {
        SW_PUSH(p->o->scratch, words, value_of(p, phi.variable, phi.arguments[slot]));
        SW_PUSH(p->o->scratch, words, sw_edit_label(p->flow.blocks[sources[slot]]));
    }
    SW_EACH (from, &predecessors) {
        if (sw_is_reachable(&facts->dominators, *from))
            continue;
        SW_PUSH(p->o->scratch, words, phi.id);
        SW_PUSH(p->o->scratch, words, sw_edit_label(p->flow.blocks[*from]));
    }
    sw_edit_block *block = p->flow.blocks[phi.block];
    sw_edit_insert(e, (sw_edit_cursor){block, block->first},
                   sw_edit_make(e, SPV_OP_PHI, v->type, phi.id, SW_OPERANDS_IN(*words)));
    sw_edit_pass_on(e, v->def->id, phi.id, SPV_DECORATION_RELAXED_PRECISION);
    if (v->description)
        describe(p, v, sw_edit_top_of(block), phi.id);
}

static void remove_pointers(promoter *p)
{
    for (uint32_t number = 1; number < p->locals.pointers.count; number++) {
        if (!p->locals.pointers.items[number].variable)
            continue;
        if (p->o->has_debug_info)
            SW_OPT_EACH_USE (use, &p->locals, number)
                if (sw_edit_is_debug_info(use.inst))
                    sw_edit_remove(p->o->editor, use.inst);
        sw_edit_remove(p->o->editor, p->locals.pointers.items[number].def);
    }
}

bool sw_opt_promote(sw_optimiser *o, sw_edit_function *function)
{
    promoter p = {.o = o, .locals = sw_opt_find_locals(o, function)};
    if (!p.locals.variables.count)
        return false;
    sw_opt_split(&p.locals);
    p.flow = sw_opt_flow(o, function);
    prepare_blocks(&p);

    SW_PUSH(o->scratch, &p.variables, (variable){0});
    SW_PUSH(o->scratch, &p.definitions, (definition){0});
    SW_PUSH(o->scratch, &p.plans, (plan){0});
    SW_EACH (pointer, &p.locals.variables)
        if (p.locals.pointers.items[*pointer].def->block)
            consider(&p, *pointer);
    if (p.variables.count == 1)
        return p.locals.changed;
    SW_OPT_EACH_IN_ORDER (block, p.flow, p.flow.facts.dominators)
        rename_block(&p, block);
    for (uint32_t at = 0; at < p.needed.count; at++)
        make_phi(&p, p.plans.items[p.needed.items[at]]);
    remove_pointers(&p);
    return true;
}
