/* generate.c - choosing transformations from a seed.
 *
 * Each seed favours some kinds and drops others ("Swarm testing", Groce and others, 2012). A kind is offered
 * random subjects, one at a time and each from the module as it then is, until its precondition holds. */
#include "spirv/fuzz/fuzzer.h"

/* The spare ids let a transformation declare, in a subsequence, what it found declared in the whole. */
enum { SPARE_IDS = 16, MOST_OFFERS = 12, MOST_KINDS = 64, OBFUSCATED_PERCENT = 70 };

typedef struct generator {
    sw_fuzzer *f;
    SW_VECTOR(sw_edit_inst *) insts; /* of all blocks, with their labels */
    sw_ids recent; /* the indexes of those that the latest transformation made or is next to */
} generator;

uint32_t sw_draw(sw_fuzzer *f, uint32_t limit)
{
    return (uint32_t)((sw_hash_mix(f->seed, ++f->draws) >> 32) * limit >> 32);
}

static uint32_t draw_literal(sw_fuzzer *f)
{
    uint32_t form = sw_draw(f, 5), power = 1u << sw_draw(f, 32), any = sw_draw(f, UINT32_MAX);
    uint32_t forms[] = {any % 70, power, power - 1, 0 - any % 18, any};
    return forms[form];
}

uint32_t sw_draw_available(sw_fuzzer *f, const sw_edit_inst *before, uint32_t type)
{
    const sw_spirv_flow *flow = sw_fuzz_flow(f, before->block);
    uint32_t seen = 0, chosen = 0;
    for (const sw_edit_block *block = before->block; block;
         block = f->flow.blocks[flow->dominators.parent[block->number]])
        for (const sw_edit_inst *inst = block->first; inst && inst != before; inst = inst->next)
            if ((type ? inst->type == type : sw_is_plain_type(f, inst->type)) && sw_draw(f, ++seen) == 0)
                chosen = inst->id;
    return chosen;
}

static void list_instructions(generator *self)
{
    sw_editor *editor = self->f->editor;
    uint32_t newest = self->f->applied.count ? SW_LAST(&self->f->applied).fresh : UINT32_MAX;
    self->insts.count = self->recent.count = 0;
    SW_EDIT_EACH (function, editor) {
        SW_EDIT_EACH (block, function) {
            for (sw_edit_inst *inst = block->label; inst;
                 inst = inst == block->label ? block->first : inst->next) {
                if (inst->id >= newest || sw_edit_label(block) >= newest)
                    SW_PUSH(editor->arena, &self->recent, self->insts.count);
                SW_PUSH(editor->arena, &self->insts, inst);
            }
        }
    }
}

static uint32_t kind_named(const char *name)
{
    uint32_t index = 0;
    while (strcmp(sw_fuzz_kind_at(index)->described.name, name) != 0)
        index++;
    return index;
}

static bool record(sw_fuzzer *f, uint32_t kind, const sw_change *change)
{
    sw_transformation self = {kind, f->editor->ids.count + SPARE_IDS, .word = change->word,
                              .list = change->list.items, .list_count = change->list.count};
    memcpy(self.values, change->values, sizeof self.values);
    if (change->at)
        self.at = sw_describe_instruction(f, change->at);
    if (change->end)
        self.end = sw_describe_instruction(f, change->end);
    return sw_try_transformation(f, &self);
}

/* The change has its subject. */
static bool offer(sw_fuzzer *f, uint32_t index, sw_change change)
{
    const sw_fuzz_kind *kind = sw_fuzz_kind_at(index);
    if (!sw_complete_change(f, kind, &change))
        return false;
    for (size_t i = 0; i < SW_TRANSFORMATION_VALUES && kind->described.values[i]; i++)
        change.values[i] = kind->limits[i] ? sw_draw(f, kind->limits[i]) : draw_literal(f);
    /* Constant conditions are the only ones outside compute shaders, and the stuff of obfuscation. */
    if (kind->limits[0] >= SW_CONDITION_COUNT && strcmp(kind->described.values[0], "condition") == 0 &&
        (!f->is_compute || sw_draw(f, 5) == 0))
        change.values[0] = 0;
    if (kind->choose)
        kind->choose(f, &change);
    return record(f, index, &change);
}

/* A few instructions or constructs further on. */
static sw_edit_inst *draw_end(sw_fuzzer *f, sw_edit_inst *inst)
{
    for (uint32_t steps = 1 + sw_draw(f, 4u << sw_draw(f, 5)); steps > 0 && inst->opcode != SPV_OP_LABEL;
         steps--) {
        const sw_edit_block *block = inst->block;
        const sw_edit_inst *merge = sw_edit_merge_of(block);
        if (inst != block->last && inst != merge)
            inst = inst->next;
        else if (merge || inst->opcode == SPV_OP_BRANCH)
            inst = sw_edit_top_of(sw_edit_block_named(f->editor, (merge ? merge : inst)->words[1])).before;
    }
    return inst;
}

static sw_change draw_subject(generator *self, sw_transformation_subject subject)
{
    sw_fuzzer *f = self->f;
    bool follows_up = self->recent.count && sw_draw(f, 3) == 0;
    sw_change change = {.at =
                            self->insts.items[follows_up ? self->recent.items[sw_draw(f, self->recent.count)]
                                                         : sw_draw(f, self->insts.count)]};
    if (subject == SW_ON_BLOCK)
        change.at = change.at->block->label;
    if (subject == SW_ON_REGION)
        change.end = draw_end(f, change.at);
    for (uint32_t word = 1, seen = 0; subject == SW_ON_USE && word < change.at->count; word++)
        if (sw_is_replaceable(f, change.at, word) && sw_draw(f, ++seen) == 0)
            change.word = word;
    return change;
}

/* Passes */

/* Booleans, both kinds of integer and floats, each with 0 and 1. */
static void add_useful_constructs(sw_fuzzer *f)
{
    const uint32_t ones[] = {1, 1, 1, 0x3f800000};
    for (uint32_t scalar = 0; scalar < SW_COUNT_OF(ones); scalar++) {
        record(f, kind_named("addType"), &(sw_change){.values = {scalar}});
        record(f, kind_named("addConstant"), &(sw_change){.values = {scalar, 0, 0}});
        record(f, kind_named("addConstant"), &(sw_change){.values = {scalar, 0, ones[scalar]}});
    }
}

/* `true` becomes a comparison of literals, and they become uniforms. */
static void obfuscate_constant(sw_fuzzer *f, sw_edit_inst *inst, uint32_t word)
{
    if (!offer(f, kind_named("replaceBooleanWithComparison"), (sw_change){.at = inst, .word = word}))
        return;
    for (uint32_t side = 3; side <= 4; side++)
        offer(f, kind_named("replaceConstantWithUniform"),
              (sw_change){.at = def_of(f, inst->words[word]), .word = side});
}

static void obfuscate_constants(generator *self, uint32_t most)
{
    sw_fuzzer *f = self->f;
    SW_EACH (inst, &self->insts) {
        SW_EDIT_EACH_REFERENCE (word, *inst) {
            uint32_t opcode = def_of(f, (*inst)->words[word])->opcode;
            if ((opcode == SPV_OP_CONSTANT_TRUE || opcode == SPV_OP_CONSTANT_FALSE) &&
                f->applied.count < most && sw_draw(f, 100) < OBFUSCATED_PERCENT)
                obfuscate_constant(f, *inst, word);
        }
    }
}

static void transform_at_random(generator *self, uint32_t length)
{
    sw_fuzzer *f = self->f;
    uint32_t ends[MOST_KINDS] = {0}, total = 0, wanted = f->applied.count + length;
    for (uint32_t i = 0; sw_fuzz_kind_at(i); i++) {
        static const uint8_t favours[] = {0, 1, 4, 12};
        ends[i] = total += sw_fuzz_kind_at(i)->weight * favours[sw_draw(f, SW_COUNT_OF(favours))];
    }
    for (uint32_t round = 0; total && self->insts.count && f->applied.count < wanted && round < 8 * length;
         round++) {
        uint32_t index = 0, ticket = sw_draw(f, total), offers = 0;
        while (ticket >= ends[index])
            index++;
        while (offers < MOST_OFFERS &&
               !offer(f, index, draw_subject(self, sw_fuzz_kind_at(index)->described.subject)))
            offers++;
        if (offers < MOST_OFFERS)
            list_instructions(self);
    }
}

void sw_generate_transformations(sw_fuzzer *f, uint64_t seed, uint32_t length)
{
    generator self = {.f = f};
    SW_ASSERT(f->scratch->context, !sw_fuzz_kind_at(MOST_KINDS));
    f->seed = sw_hash_mix(seed, 1);
    length = length ? SW_MIN(length, 10000) : 8 + sw_draw(f, 24u << sw_draw(f, 3));
    add_useful_constructs(f);
    list_instructions(&self);
    transform_at_random(&self, length);
    obfuscate_constants(&self, f->applied.count + length / 2);
}
