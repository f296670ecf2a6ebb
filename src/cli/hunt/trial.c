/* trial.c - inside a runner: optimising a variant, running its script, and comparing with the unfuzzed run.
 */
#define _POSIX_C_SOURCE 200809L
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "hunt.h"
#include "seawall/optimise.h"

/* An endless loop runs to the limit at each step of shrinking, so the limit follows the script: the first of
 * a rising series that lets it end unfuzzed, times the most by which fuzzing may slow it. */
enum { FIRST_LIMIT = 15625, LIMIT_FACTOR = 4, SLOWDOWN = 50 };
enum { HEADER_WORDS = 5, OP_TYPE_FLOAT = 22 };

/* Hiding a constant may change which operations are fused or folded, and so the last bits of a float. */
#define FLOAT_TOLERANCE 1e-4f

typedef struct bench {
    const hunt_plan *plan;
    const script_file *file;
    sw_context *context, *optimising;
    sw_device *device;
    sw_source *modules;
    bytes **baselines; /* by place: the buffers after the unfuzzed run, or NULL */
    uint64_t *limits;  /* by place: of instructions, for the unfuzzed run */
    bool has_floats;
} bench;

/* A script can ask for layouts that only some devices allow. */
sw_validate_options rules_for(const script_file *file, size_t shader)
{
    return (sw_validate_options){.size = sizeof(sw_validate_options),
                                 .environment = sw_script_shader_at(file->script, shader)->environment,
                                 .scalar_block_layout = true,
                                 .workgroup_scalar_block_layout = true,
                                 .allow_local_size_id = true};
}

static bool declares_floats(const sw_source *module)
{
    const uint32_t *words = module->data;
    for (size_t at = HEADER_WORDS; at < module->size / 4 && words[at] >> 16; at += words[at] >> 16)
        if ((words[at] & 0xffff) == OP_TYPE_FLOAT)
            return true;
    return false;
}

static outcome outcome_of(sw_status status, const sw_context *context, outcome_kind usual)
{
    if (status == SW_OK)
        return (outcome){.kind = OUTCOME_SAME};
    const sw_diagnostic *first = sw_context_diagnostic(context, 0);
    return make_outcome(status == SW_UNSUPPORTED    ? OUTCOME_REFUSED
                        : status == SW_KERNEL_FAULT ? OUTCOME_FAULT
                                                    : usual,
                        "%s", first ? first->message : "");
}

static outcome run_script(bench *self, size_t place, const sw_source *modules,
                          const sw_script_outcome **result)
{
    const hunt_plan *plan = self->plan;
    const char *name = plan->places.words[place];
    sw_compile_options compile = plan->compile;
    compile.target = name == plan->device ? NULL : name;
    if (name == plan->device && !self->device) {
        sw_device_options wanted = {sizeof wanted, name, compile.robustness == SW_ROBUST_ALL};
        sw_status status = sw_device_open(self->context, &wanted, &self->device);
        if (status != SW_OK)
            return outcome_of(status, self->context, OUTCOME_ERROR);
    }
    sw_script_run_options options = {
        sizeof options, modules,
        &compile,       compile.target ? NULL : self->device,
        .threads = 1,   self->limits[place] * (modules == self->modules ? SLOWDOWN : 1)};
    sw_status status = sw_script_run(self->context, self->file->script, &options, result);
    return outcome_of(status, self->context, *result ? OUTCOME_WRONG : OUTCOME_ERROR);
}

static outcome run_unfuzzed(bench *self, size_t place)
{
    const sw_script_outcome *result;
    outcome answer;
    uint64_t most = self->plan->max_instructions, *limit = &self->limits[place];
    do {
        *limit = *limit ? *limit * LIMIT_FACTOR : FIRST_LIMIT;
        *limit = *limit < most ? *limit : most;
        answer = run_script(self, place, self->file->modules, &result);
    } while (answer.kind == OUTCOME_FAULT && *limit < most);
    if (answer.kind != OUTCOME_SAME)
        return answer;
    bytes *buffers = self->baselines[place] = allocate_zeroed(result->buffer_count, sizeof(bytes));
    for (size_t i = 0; i < result->buffer_count; i++)
        buffers[i] =
            (bytes){copy_bytes(result->buffers[i]->data, result->buffers[i]->size), result->buffers[i]->size};
    return answer;
}

static bool are_close_floats(uint32_t a_bits, uint32_t b_bits)
{
    float a, b;
    memcpy(&a, &a_bits, sizeof a);
    memcpy(&b, &b_bits, sizeof b);
    return (a_bits | b_bits) << 1 == 0 ||
           (isnormal(a) && isnormal(b) && fabsf(a - b) <= FLOAT_TOLERANCE * fabsf(b));
}

static outcome compare(const bench *self, const sw_script_buffer *buffer, bytes wanted)
{
    if (memcmp(buffer->data, wanted.data, wanted.size) == 0)
        return (outcome){.kind = OUTCOME_SAME};
    for (size_t at = 0; at < wanted.size; at += 4) {
        uint32_t found = 0, before = 0;
        size_t size = wanted.size - at < 4 ? wanted.size - at : 4;
        memcpy(&found, (const char *)buffer->data + at, size);
        memcpy(&before, wanted.data + at, size);
        if (found != before && !(self->has_floats && are_close_floats(found, before)))
            return make_outcome(OUTCOME_WRONG,
                                "buffer `%s` has 0x%08x at byte %zu, and 0x%08x without fuzzing",
                                buffer->name, found, at, before);
    }
    return (outcome){.kind = OUTCOME_SAME};
}

static outcome optimise(bench *self, size_t shader, sw_source *module)
{
    sw_validate_options rules = rules_for(self->file, shader);
    if (self->plan->opt.count) {
        sw_optimise_options options = {sizeof options, self->plan->opt.words, self->plan->opt.count, &rules};
        const sw_optimised *result;
        sw_status status = sw_spirv_optimise(self->optimising, module, &options, &result);
        if (status != SW_OK)
            return outcome_of(status, self->optimising, OUTCOME_ERROR);
        *module = (sw_source){module->name, result->data, result->size};
    }
    sw_status status = self->plan->opt.count || self->plan->optimiser
                           ? sw_spirv_validate(self->context, module, &rules, NULL)
                           : SW_OK;
    return outcome_of(status, self->context, OUTCOME_INVALID);
}

static outcome run_variant(bench *self, const trial_request *request, const void *words)
{
    const sw_script_outcome *result;
    sw_source *module = &self->modules[request->shader];
    memcpy(self->modules, self->file->modules, self->file->shader_count * sizeof(sw_source));
    *module = (sw_source){module->name, words, request->size};
    outcome answer = optimise(self, request->shader, module);
    if (answer.kind != OUTCOME_SAME)
        return answer;
    answer = run_script(self, request->place, self->modules, &result);
    for (size_t i = 0; answer.kind == OUTCOME_SAME && i < result->buffer_count; i++)
        answer = compare(self, result->buffers[i], self->baselines[request->place][i]);
    return answer;
}

/* The process ends with the socket, so nothing is freed. */
void serve_trials(const hunt_plan *plan, const script_file *file, int socket)
{
    bench self = {plan,
                  file,
                  new_context(),
                  new_context(),
                  .modules = allocate_zeroed(file->shader_count, sizeof(sw_source)),
                  .baselines = allocate_zeroed(plan->places.count, sizeof(bytes *)),
                  .limits = allocate_zeroed(plan->places.count, sizeof(uint64_t))};
    for (size_t i = 0; i < file->shader_count; i++)
        self.has_floats |= declares_floats(&file->modules[i]);
    trial_request request;
    while (recv(socket, &request, sizeof request, MSG_WAITALL) == sizeof request) {
        void *words = allocate_zeroed(request.size, 1);
        if (request.size && recv(socket, words, request.size, MSG_WAITALL) != (ssize_t)request.size)
            return;
        outcome answer = self.baselines[request.place] ? (outcome){.kind = OUTCOME_SAME}
                                                       : run_unfuzzed(&self, request.place);
        if (answer.kind == OUTCOME_SAME && request.size)
            answer = run_variant(&self, &request, words);
        free(words);
        if (!send_all(socket, &answer, sizeof answer))
            return;
    }
}
