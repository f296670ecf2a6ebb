/* properties_tool.c - seeded properties of the fuzzer and the reducer.
 *
 * usage: properties_tool SEEDS MODULE SCRIPT [MODULE SCRIPT]...
 *
 * A script of "-" is none; otherwise each variant of its module must leave the same buffers on the
 * interpreter. Every step is validated, so it is the preconditions that are tested, not the validator behind
 * them. It prints the kinds that were never applied. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "amd/random.h"
#include "seawall/fuzz.h"
#include "seawall/script.h"

enum { MOST_KINDS = 64, LENGTH = 30, MUTANTS = 3 };

typedef struct subject {
    sw_source module;
    sw_script *script;
    sw_uniform_buffer buffer;
    sw_context *contexts[4]; /* for the variant, its replay, and the two runs */
    const sw_script_outcome *wanted;
    uint64_t seed;
} subject;

static bool was_applied[MOST_KINDS];

static void require(bool holds, const subject *self, const char *what, const sw_context *context)
{
    const sw_diagnostic *diagnostic = context ? sw_context_diagnostic(context, 0) : NULL;
    if (holds)
        return;
    fprintf(stderr, "%s, seed %u: %s: %s\n", self->module.name, (unsigned)self->seed, what,
            diagnostic ? diagnostic->message : "");
    _Exit(1);
}

static sw_source read_whole(const char *path)
{
    enum { ROOM = 1 << 18 };
    char *data = malloc(ROOM);
    FILE *file = fopen(path, "rb");
    if (!data || !file)
        _Exit(2);
    sw_source source = {path, data, fread(data, 1, ROOM, file)};
    fclose(file);
    return source;
}

static const sw_script_outcome *run(const subject *self, sw_context *context, const sw_source *module)
{
    sw_compile_options compile = {.size = sizeof compile, .target = "ref"};
    sw_script_run_options options = {sizeof options, module, &compile, .threads = 1};
    const sw_script_outcome *outcome;
    require(sw_script_run(context, self->script, &options, &outcome) == SW_OK, self, "the run fails",
            context);
    return outcome;
}

static const sw_fuzzed *fuzz(const subject *self, sw_context *context, const sw_transformation *log,
                             size_t count)
{
    sw_fuzz_options options = {sizeof options,
                               log ? SW_FUZZ_REPLAY : SW_FUZZ_GENERATE,
                               .validate_steps = true,
                               .buffers = &self->buffer,
                               .buffer_count = 1,
                               .seed = self->seed,
                               .length = LENGTH,
                               .transformations = log,
                               .transformation_count = count};
    const sw_fuzzed *result;
    require(sw_spirv_fuzz(context, &self->module, &options, &result) == SW_OK, self, "fuzzing fails",
            context);
    for (size_t i = 0; i < result->transformation_count; i++)
        was_applied[result->transformations[i].kind] = true;
    if (self->script) {
        const sw_script_outcome *found =
            run(self, self->contexts[3], &(sw_source){NULL, result->data, result->size});
        for (size_t i = 0; i < found->buffer_count; i++)
            require(
                memcmp(found->buffers[i]->data, self->wanted->buffers[i]->data, found->buffers[i]->size) == 0,
                self, "the results differ", NULL);
    }
    return result;
}

/* Fields that come from another transformation are often nearly right, which is the hard case. */
static void damage(sw_transformation *log, size_t count, uint64_t *chance)
{
    sw_transformation *victim = &log[below(chance, count)], *donor = &log[below(chance, count)];
    uint32_t *fields[] = {&victim->kind,      &victim->fresh,     &victim->word,     &victim->at.base,
                          &victim->at.opcode, &victim->at.skip,   &victim->end.base, &victim->values[0],
                          &victim->values[1], &victim->values[2], &victim->values[3]};
    uint32_t *field = fields[below(chance, sizeof fields / sizeof *fields)];
    switch (below(chance, 7)) {
    case 0: victim->kind = donor->kind; break;
    case 1: victim->at = donor->at; break;
    case 2: victim->end = donor->at; break;
    case 3: *field = donor->at.base; break;
    case 4: *field += below(chance, 5) - 2; break;
    case 5: *field = below(chance, 40); break;
    default: *field = (uint32_t)next_random(chance) | 1u << 31; break;
    }
}

static void try_seed(subject *self)
{
    const sw_fuzzed *first = fuzz(self, self->contexts[0], NULL, 0);
    size_t count = first->transformation_count;
    const sw_fuzzed *again = fuzz(self, self->contexts[1], first->transformations, count);
    require(again->size == first->size && memcmp(again->data, first->data, first->size) == 0, self,
            "the replay differs", NULL);
    sw_transformation *log = malloc(count * sizeof *log);
    uint64_t chance = self->seed;
    for (unsigned mutant = 0; mutant < MUTANTS; mutant++) {
        memcpy(log, first->transformations, count * sizeof *log);
        for (size_t i = 0; i < count / (mutant + 1); i++)
            damage(log, count, &chance);
        fuzz(self, self->contexts[1], log, count);
    }
    free(log);
}

/* No precondition knows of this limit, so what breaks it must be skipped afterwards. */
static void fuzz_within_a_limit(const subject *self)
{
    sw_validate_options rules = {sizeof rules, NULL, 1 << SW_LIMIT_CONTROL_FLOW_DEPTH,
                                 .limits[SW_LIMIT_CONTROL_FLOW_DEPTH] = 3};
    sw_fuzz_options options = {sizeof options, .validation = &rules, .seed = self->seed,
                               .length = 10 * LENGTH};
    const sw_fuzzed *result;
    require(sw_spirv_fuzz(self->contexts[0], &self->module, &options, &result) == SW_OK, self,
            "a limit stops it", self->contexts[0]);
    sw_status status =
        sw_spirv_validate(self->contexts[1], &(sw_source){NULL, result->data, result->size}, &rules, NULL);
    require(status == SW_OK, self, "a limit is broken", self->contexts[1]);
}

/* The reducer and the shrinker, with a judge that is fickle. */
static sw_interest toss(void *user, const sw_candidate *candidate)
{
    subject *self = user;
    sw_validate_options options = {.size = sizeof options};
    sw_status status = sw_spirv_validate(
        self->contexts[3], &(sw_source){NULL, candidate->data, candidate->size}, &options, NULL);
    require(status == SW_OK, self, "a candidate is invalid", self->contexts[3]);
    return candidate->step == 0 || below(&self->seed, 6) == 0 ? SW_INTERESTING : SW_BORING;
}

static sw_status search(subject *self, sw_context *context, const sw_fuzzed *variant, bool shrinks,
                        uint32_t steps)
{
    sw_fuzz_options shrinking = {sizeof shrinking,
                                 SW_FUZZ_SHRINK,
                                 .transformations = variant->transformations,
                                 .transformation_count = variant->transformation_count,
                                 .judge = toss,
                                 self,
                                 steps};
    sw_reduce_options reducing = {sizeof reducing, NULL, toss, self, steps, .fail_on_validation_error = true};
    const sw_fuzzed *shrunk;
    const sw_reduced *reduced;
    return shrinks ? sw_spirv_fuzz(context, &self->module, &shrinking, &shrunk)
                   : sw_spirv_reduce(context, &(sw_source){NULL, variant->data, variant->size}, &reducing,
                                     &reduced);
}

static void *allocate_while_any_left(void *left, size_t size)
{
    return (*(size_t *)left)-- > 0 ? malloc(size) : NULL;
}

static void release(void *left, void *memory, size_t size)
{
    (void)left, (void)size;
    free(memory);
}

static void search_with_little_memory(subject *self, const sw_fuzzed *variant, bool shrinks)
{
    sw_status status = SW_OUT_OF_MEMORY;
    for (size_t allowed = 1; status == SW_OUT_OF_MEMORY; allowed++) {
        size_t left = allowed;
        sw_context *context = sw_context_create(&(sw_allocator){allocate_while_any_left, release, &left});
        status = search(self, context, variant, shrinks, 2);
        require(status == SW_OK || status == SW_OUT_OF_MEMORY, self, "a failed allocation is misreported",
                context);
        sw_context_destroy(context);
    }
}

static void open_script(subject *self, const char *path)
{
    sw_source text = read_whole(path);
    sw_script_read_options options = {.size = sizeof options};
    require(sw_script_read(self->contexts[2], &text, &options, &self->script) == SW_OK, self, path,
            self->contexts[2]);
    free((void *)text.data);
    const sw_script_uniform *uniform = sw_script_uniform_at(self->script, 0);
    if (uniform)
        self->buffer = (sw_uniform_buffer){uniform->set, uniform->binding, uniform->data, uniform->size};
    self->wanted = run(self, self->contexts[2], &self->module);
}

static void try_module(const char *path, const char *script, uint64_t first_seed, uint64_t seeds)
{
    subject self = {.module = read_whole(path)};
    for (size_t i = 0; i < 4; i++)
        self.contexts[i] = sw_context_create(NULL);
    if (strcmp(script, "-") != 0)
        open_script(&self, script);
    for (self.seed = first_seed; self.seed < first_seed + seeds; self.seed++)
        try_seed(&self);
    fuzz_within_a_limit(&self);
    const sw_fuzzed *variant = fuzz(&self, self.contexts[0], NULL, 0);
    for (int shrinks = 0; shrinks < 2; shrinks++) {
        require(search(&self, self.contexts[1], variant, shrinks, 200) == SW_OK, &self, "a search fails",
                self.contexts[1]);
        if (first_seed == 0)
            search_with_little_memory(&self, variant, shrinks);
    }
    for (size_t i = 0; i < 4; i++)
        sw_context_destroy(self.contexts[i]);
    sw_script_destroy(self.script);
    free((void *)self.module.data);
}

int main(int count, char **words)
{
    uint64_t seeds = count > 1 ? strtoull(words[1], NULL, 10) : 0;
    for (int i = 2; i + 1 < count; i += 2)
        try_module(words[i], words[i + 1], (uint64_t)(i / 2 - 1) * (seeds + 1), seeds);
    for (size_t i = 0; sw_transformation_kind_at(i); i++)
        if (!was_applied[i])
            puts(sw_transformation_kind_at(i)->name);
    return 0;
}
