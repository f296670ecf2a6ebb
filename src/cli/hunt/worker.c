/* worker.c - one process's part of a hunt: shares of scripts, their variants, and shrinking what goes wrong.
 */
#define _POSIX_C_SOURCE 200809L
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hunt.h"

/* A common fault would otherwise take all the time, and each step of a hang takes the whole timeout. */
enum { MOST_SAVED = 3, SHRINKING_STEPS = 400, STEPS_FOR_A_HANG = 24 };

typedef struct worker {
    const hunt_plan *plan;
    const journal *done;
    sw_context *context;
    char *folder; /* for the outside optimiser */
    script_file file;
    runner helper;
    uint64_t text_hash, key;
    bool *usable;    /* by shader and then place */
    unsigned *saved; /* by place */
} worker;

/* Keeps what the outside optimiser made of the module in `what->optimised`. */
static outcome try_module(worker *self, finding *what, const void *words, size_t size)
{
    sw_source module = {NULL, words, size};
    if (self->plan->optimiser) {
        free(what->optimised.data);
        const char *environment = sw_script_shader_at(self->file.script, what->shader)->environment;
        outcome answer = optimise_outside(self->plan, self->folder, environment, &module, &what->optimised);
        if (answer.kind != OUTCOME_SAME)
            return answer;
        module = (sw_source){NULL, what->optimised.data, what->optimised.size};
    }
    return run_apart(&self->helper, what->place, what->shader, &module);
}

/* A buffer is of use if it never changes, and every pipeline with the shader sees the same there. */
static bool is_settled(const sw_script *script, const sw_script_uniform *uniform)
{
    const sw_script_uniform *other;
    for (size_t i = 0; (other = sw_script_uniform_at(script, i)); i++)
        if (other->shader == uniform->shader && other->set == uniform->set &&
            other->binding == uniform->binding &&
            (other->changes || other->element || other->data != uniform->data ||
             other->size != uniform->size))
            return false;
    return true;
}

static sw_status fuzz_shader(worker *self, size_t shader, sw_fuzz_options options, const sw_fuzzed **variant)
{
    sw_uniform_buffer buffers[16];
    const sw_script_uniform *uniform;
    for (size_t i = 0;
         options.buffer_count < COUNT_OF(buffers) && (uniform = sw_script_uniform_at(self->file.script, i));
         i++)
        if (uniform->shader == shader && is_settled(self->file.script, uniform))
            buffers[options.buffer_count++] =
                (sw_uniform_buffer){uniform->set, uniform->binding, uniform->data, uniform->size};
    sw_validate_options rules = rules_for(&self->file, shader);
    options.size = sizeof options;
    options.validation = &rules;
    options.buffers = buffers;
    return sw_spirv_fuzz(self->context, &self->file.modules[shader], &options, variant);
}

/* Shrinking */

typedef struct shrinking {
    worker *self;
    finding *found;
} shrinking;

static sw_interest goes_wrong_alike(void *user, const sw_candidate *candidate)
{
    shrinking *state = user;
    outcome answer = try_module(state->self, state->found, candidate->data, candidate->size);
    if (answer.kind == OUTCOME_STOPPED)
        return SW_STOP;
    if (!is_alike(&answer, &state->found->what))
        return SW_BORING;
    state->found->what = answer;
    return SW_INTERESTING;
}

/* False if it does not happen a second time. */
static bool shrink_and_save(worker *self, finding *found, transformation_log log)
{
    sw_fuzz_options options = {.action = SW_FUZZ_SHRINK,
                               .transformations = log.items,
                               .transformation_count = log.count,
                               .judge = goes_wrong_alike,
                               .user = &(shrinking){self, found},
                               .step_limit =
                                   found->what.kind == OUTCOME_HANG ? STEPS_FOR_A_HANG : SHRINKING_STEPS};
    if (fuzz_shader(self, found->shader, options, &found->variant) != SW_OK)
        return false;
    if (self->plan->optimiser)
        try_module(self, found, found->variant->data, found->variant->size);
    if (!must_stop(self->plan))
        save_finding(self->plan, found);
    self->saved[found->place]++;
    return true;
}

/* Variants */

static bool *usable_places(const worker *self, size_t shader)
{
    return &self->usable[shader * self->plan->places.count];
}

/* The seed's own, or the next that can run somewhere. */
static bool choose_shader(const worker *self, uint64_t seed, size_t *shader)
{
    for (size_t i = 0; i < self->file.shader_count; i++) {
        *shader = (seed + i) % self->file.shader_count;
        if (memchr(usable_places(self, *shader), true, self->plan->places.count))
            return true;
    }
    return false;
}

static void try_variant(worker *self, size_t shader, uint64_t seed)
{
    const hunt_plan *plan = self->plan;
    const sw_fuzzed *variant;
    sw_fuzz_options options = {.seed = self->text_hash + seed, .length = at_most_32_bits(plan->length)};
    check_call(fuzz_shader(self, shader, options, &variant), self->context, NULL);
    bytes module = {copy_bytes(variant->data, variant->size), variant->size};
    transformation_log log = copy_log(variant);
    unsigned findings = 0, runs = 0;
    for (size_t place = 0; place < plan->places.count && !must_stop(plan); place++) {
        if (!usable_places(self, shader)[place])
            continue;
        finding found = {&self->file, place, shader, seed, .first_length = log.count};
        found.what = try_module(self, &found, module.data, module.size);
        runs += found.what.kind != OUTCOME_REFUSED;
        plan->tally->refusals += found.what.kind == OUTCOME_REFUSED;
        if (found.what.kind >= OUTCOME_WRONG) {
            bool is_real = self->saved[place] >= MOST_SAVED || shrink_and_save(self, &found, log);
            findings += is_real;
            plan->tally->flukes += !is_real;
        }
        free(found.optimised.data);
    }
    if (!must_stop(plan)) {
        note_variant(self->done, self->key, seed, findings);
        plan->tally->variants++;
        plan->tally->runs += runs;
        plan->tally->findings += findings;
    }
    free(module.data);
    free_log(&log);
}

/* Scripts */

/* The unfuzzed shader must be valid, and must pass by the same road as its variants. */
static outcome try_unfuzzed(worker *self, size_t place, size_t shader)
{
    const sw_source *module = &self->file.modules[shader];
    sw_validate_options rules = rules_for(&self->file, shader);
    if (sw_spirv_validate(self->context, module, &rules, NULL) != SW_OK)
        return make_outcome(OUTCOME_INVALID, "%s", sw_context_diagnostic(self->context, 0)->message);
    finding trial = {.place = place, .shader = shader};
    outcome answer = try_module(self, &trial, module->data, module->size);
    free(trial.optimised.data);
    return answer;
}

static void find_usable_places(worker *self, bool complains)
{
    const hunt_plan *plan = self->plan;
    self->usable = allocate_zeroed(self->file.shader_count * plan->places.count, sizeof(bool));
    for (size_t place = 0; place < plan->places.count; place++) {
        outcome failure = {.kind = OUTCOME_SAME};
        for (size_t shader = 0; shader < self->file.shader_count && !must_stop(plan); shader++) {
            outcome answer = try_unfuzzed(self, place, shader);
            usable_places(self, shader)[place] = answer.kind == OUTCOME_SAME;
            failure = answer.kind == OUTCOME_SAME ? failure : answer;
        }
        if (failure.kind != OUTCOME_SAME && complains && !must_stop(plan)) {
            clear_for_output();
            warn(self->file.source.name, "skipped on %s, where it does not pass unfuzzed: %s",
                 plan->places.words[place], failure.message);
        }
    }
}

/* FNV-1a. */
static uint64_t hash_bytes(uint64_t hash, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)data)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return hash_bytes(hash, text ? text : "", text ? strlen(text) + 1 : 1);
}

static void identify_script(worker *self)
{
    const hunt_plan *plan = self->plan;
    const script_file *file = &self->file;
    self->text_hash = hash_bytes(1, file->source.data, file->source.size);
    self->key = hash_text(hash_text(self->text_hash + plan->length, plan->run_flags), plan->optimiser);
    for (size_t i = 0; i < plan->places.count; i++)
        self->key = hash_text(self->key, plan->places.words[i]);
    for (size_t i = 0; i < file->named_files.count; i++) {
        bytes contents;
        if (try_to_read_named_file(file, file->named_files.words[i], &contents)) {
            self->key = hash_bytes(self->key + contents.size, contents.data, contents.size);
            free(contents.data);
        }
    }
}

/* The script is run only if the journal leaves something to do. False if it can run nowhere. */
static bool try_variants(worker *self, uint64_t share)
{
    const hunt_plan *plan = self->plan;
    identify_script(self);
    for (uint64_t n = 0, ours = 0; n < plan->variants && !must_stop(plan); n++) {
        uint64_t seed = plan->first_seed + n;
        unsigned findings;
        size_t shader;
        if ((self->text_hash % plan->shard_count + seed) % plan->shard_count !=
                plan->shard % plan->shard_count ||
            ours++ % plan->shares_per_script != share)
            continue;
        if (look_up_variant(self->done, self->key, seed, &findings)) {
            plan->tally->resumed++;
            plan->tally->findings += findings;
            continue;
        }
        if (!self->usable)
            find_usable_places(self, share == 0);
        if (!choose_shader(self, seed, &shader))
            return false;
        try_variant(self, shader, seed);
    }
    return true;
}

static void work_on_share(worker *self, const char *path, uint64_t share)
{
    const hunt_plan *plan = self->plan;
    if (open_script(&self->file, self->context, path, plan->environment) != SW_OK ||
        !try_variants(self, share))
        plan->tally->skipped += share == 0 && !must_stop(plan);
    dismiss_runner(&self->helper);
    close_script(&self->file);
    free(self->usable);
    self->usable = NULL;
}

void work_on_scripts(const hunt_plan *plan, const journal *done)
{
    worker self = {plan,
                   done,
                   new_context(),
                   plan->optimiser ? make_temporary_folder() : NULL,
                   .helper = {.plan = plan, .file = &self.file},
                   .saved = allocate_zeroed(plan->places.count, sizeof(unsigned))};
    uint64_t shares = plan->shares_per_script;
    for (uint64_t next;
         !must_stop(plan) && (next = plan->tally->next_share++) < plan->scripts.count * shares;) {
        memset(self.saved, 0, plan->places.count * sizeof(unsigned));
        work_on_share(&self, plan->scripts.words[next / shares], next % shares);
    }
    if (self.folder)
        rmdir(self.folder);
    free(self.folder);
    free(self.saved);
    sw_context_destroy(self.context);
}
