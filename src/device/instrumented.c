/* instrumented.c - a program that is an instrumented shader, and hides the buffers which that adds.
 *
 * A launch makes the tables from its arguments, runs the shader, and puts its records into words. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "device/launch.h"
#include "seawall/instrument.h"
#include "spirv/grammar.h"

enum { MOST_RECORDS = 4096, MOST_MESSAGES = 20, MOST_BINDINGS = 1 << 16 };

typedef struct wrapped {
    sw_context *keeper; /* holds `description` as its result */
    const sw_instrumented *description;
    sw_program *inner;
} wrapped;

typedef struct records {
    uint32_t words;
    sw_access_record each[MOST_RECORDS];
} records;

typedef struct checked_launch {
    const sw_launcher *outer;
    const wrapped *code;
    size_t *places;  /* of each of the caller's arguments among the inner ones */
    uint64_t *own;   /* the addresses of the caller's arguments */
    uint64_t *table; /* of addresses, with room for every argument and a zero */
    records *records;
} checked_launch;

static bool is_added(const wrapped *code, const sw_parameter_info *parameter)
{
    return parameter->kind == SW_ARGUMENT_BUFFER && parameter->set == code->description->set;
}

/* Tables */

/* Adds zeros, and returns where they start. */
static uint32_t add_words(sw_arena *arena, sw_ids *table, uint64_t count)
{
    if (count > MOST_BINDINGS)
        sw_fail(arena->context, SW_UNSUPPORTED, SW_NOWHERE,
                "checking sets or bindings beyond %d is not supported", MOST_BINDINGS);
    uint32_t start = table->count;
    while (count-- > 0)
        SW_PUSH(arena, table, 0);
    return start;
}

/* The buffers are in order, so going backwards meets each set and binding at its largest number first. */
static sw_argument descriptor_table(const sw_launcher *outer)
{
    sw_arena *arena = &outer->context->work;
    const sw_kernel_info *kernel = &outer->kernel->info;
    sw_ids table = {0};
    for (size_t i = kernel->parameter_count; i-- > 0;) {
        const sw_parameter_info *buffer = kernel->parameters[i];
        if (buffer->kind != SW_ARGUMENT_BUFFER)
            continue;
        if (table.count == 0) {
            add_words(arena, &table, (uint64_t)buffer->set + 2);
            uint32_t sets = add_words(arena, &table, (uint64_t)buffer->set + 1);
            table.items[0] = sets;
        }
        uint32_t of_counts = 1 + buffer->set, of_flags = table.items[0] + buffer->set;
        if (table.items[of_counts] == 0) {
            uint32_t counts = add_words(arena, &table, (uint64_t)buffer->binding + 1);
            uint32_t flags = add_words(arena, &table, (uint64_t)buffer->binding + 1);
            table.items[of_counts] = counts;
            table.items[of_flags] = flags;
        }
        uint32_t count = table.items[of_counts] + buffer->binding,
                 first = table.items[of_flags] + buffer->binding;
        if (table.items[count] == 0) {
            uint32_t flags = add_words(arena, &table, (uint64_t)buffer->element + 1);
            table.items[count] = buffer->element + 1;
            table.items[first] = flags;
        }
        table.items[table.items[first] + buffer->element] =
            outer->options.arguments[i].kind == SW_ARGUMENT_BUFFER;
    }
    return (sw_argument){SW_ARGUMENT_BUFFER, table.items, table.count * sizeof(uint32_t)};
}

static int compare_addresses(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Where buffers overlap, each reaches as far as any that starts before it. */
static void fill_address_table(void *user, const uint64_t *addresses)
{
    const checked_launch *self = user;
    const sw_launch_options *options = &self->outer->options;
    size_t count = options->argument_count + 1;
    uint64_t *starts = self->table + 1, *lengths = starts + count, reach = 0;
    self->table[0] = 1 + count;
    for (size_t i = 0; i < options->argument_count; i++)
        starts[i] = self->own[i] = addresses[self->places[i]];
    qsort(starts, count, sizeof *starts, compare_addresses);
    for (size_t i = 0; i < options->argument_count; i++) {
        const uint64_t *found = bsearch(&self->own[i], starts, count, sizeof *starts, compare_addresses);
        if (self->own[i] != 0)
            lengths[found - starts] = SW_MAX(lengths[found - starts], options->arguments[i].size);
    }
    for (size_t i = 0; i < count; i++) {
        reach = SW_MAX(reach, starts[i] + lengths[i]);
        lengths[i] = reach - starts[i];
    }
    if (options->tell_addresses)
        options->tell_addresses(options->address_user, self->own);
}

static void add_buffers(checked_launch *self, sw_launcher *inner)
{
    sw_arena *arena = &inner->context->work;
    const sw_launch_options *given = &self->outer->options;
    const sw_kernel_info *kernel = &inner->kernel->info;
    size_t count =
               kernel->parameter_count + given->argument_count - self->outer->kernel->info.parameter_count,
           table_words = 2 * given->argument_count + 3;
    self->records = SW_NEW(arena, records, 1);
    self->table = SW_NEW(arena, uint64_t, table_words);
    self->own = SW_NEW(arena, uint64_t, given->argument_count);
    self->places = SW_NEW(arena, size_t, given->argument_count);
    const sw_argument added[] = {
        [SW_BINDING_RECORDS] = {SW_ARGUMENT_BUFFER, self->records, sizeof(records)},
        [SW_BINDING_DESCRIPTORS] = descriptor_table(self->outer),
        [SW_BINDING_ADDRESSES] = {SW_ARGUMENT_BUFFER, self->table, table_words * sizeof(uint64_t)}};
    sw_argument *arguments = SW_NEW(arena, sw_argument, count);
    for (size_t i = 0, next = 0; i < count; i++) {
        if (i < kernel->parameter_count && is_added(self->code, kernel->parameters[i])) {
            arguments[i] = added[kernel->parameters[i]->binding];
        } else {
            arguments[i] = given->arguments[next];
            self->places[next++] = i;
        }
    }
    inner->options.arguments = arguments;
    inner->options.argument_count = count;
    if (self->code->description->bindings >> SW_BINDING_ADDRESSES & 1 || given->tell_addresses) {
        inner->options.tell_addresses = fill_address_table;
        inner->options.address_user = self;
    }
}

/* Records */

/* By instruction and error, then by invocation, so that the threads' order does not show. */
static int compare_records(const void *left, const void *right)
{
    const sw_access_record *a = left, *b = right;
    const uint32_t one[] = {a->instruction,   a->error,      a->invocation[2], a->invocation[1],
                            a->invocation[0], a->details[1], a->details[0]};
    const uint32_t other[] = {b->instruction,   b->error,      b->invocation[2], b->invocation[1],
                              b->invocation[0], b->details[1], b->details[0]};
    size_t i = 0;
    while (i + 1 < SW_COUNT_OF(one) && one[i] == other[i])
        i++;
    return (one[i] > other[i]) - (one[i] < other[i]);
}

static const sw_checked_access *find_access(const sw_instrumented *description, uint32_t instruction)
{
    static const sw_checked_access unknown = {.operation =
                                                  "an access"}; /* a stray store may spoil a record */
    for (size_t i = 0; i < description->access_count; i++)
        if (description->accesses[i]->instruction == instruction)
            return description->accesses[i];
    return &unknown;
}

static void describe_record(sw_context *context, const wrapped *code, const sw_access_record *record,
                            uint32_t others)
{
    const sw_checked_access *access = find_access(code->description, record->instruction);
    const char *descriptor = access->descriptor ? access->descriptor : "an array of descriptors";
    sw_buffer text = {.arena = &context->results};
    if (record->error == SW_ACCESS_INDEX_OUT_OF_RANGE)
        sw_print(&text, "index %" PRId32 " is out of range: %s has %u", (int32_t)record->details[0],
                 descriptor, record->details[1]);
    else if (record->error == SW_ACCESS_UNWRITTEN_DESCRIPTOR)
        sw_print(&text, "descriptor %u of %s was never written", record->details[0], descriptor);
    else
        sw_print(&text, "the access at address 0x%" PRIx64 " is not inside any buffer",
                 (uint64_t)record->details[1] << 32 | record->details[0]);
    sw_print(&text, "\n  at %s (instruction %u), in invocation %u,%u,%u", access->operation,
             record->instruction, record->invocation[0], record->invocation[1], record->invocation[2]);
    if (others > 0)
        sw_print(&text, ", and %u more time%s", others, others == 1 ? "" : "s");
    const char *file = access->source_file
                           ? sw_copy_string(&context->results, sw_string_of(access->source_file))
                           : context->source_name;
    SW_PUSH(&context->results, &context->diagnostics,
            (sw_diagnostic){file, access->source_line, 0, sw_buffer_text(&text)});
}

static _Noreturn void report(sw_context *context, const wrapped *code, records *found)
{
    uint32_t total = found->words / (sizeof(sw_access_record) / sizeof(uint32_t)),
             count = SW_MIN(total, MOST_RECORDS), shown = 0;
    const sw_access_record *each = found->each;
    qsort(found->each, count, sizeof *each, compare_records);
    for (uint32_t messages = 0; shown < count && messages < MOST_MESSAGES; messages++) {
        const sw_access_record *first = &each[shown];
        while (shown < count && each[shown].instruction == first->instruction &&
               each[shown].error == first->error)
            shown++;
        describe_record(context, code, first, (uint32_t)(&each[shown] - first) - 1);
    }
    if (shown < total)
        sw_fail(context, SW_KERNEL_FAULT, SW_NOWHERE, "there were %u more bad accesses", total - shown);
    sw_fail_as_told(context, SW_KERNEL_FAULT);
}

static void launch(sw_launcher *outer, const sw_program *program, sw_run_statistics *statistics)
{
    checked_launch self = {.outer = outer, .code = program->code};
    sw_launcher inner = {.context = outer->context,
                         .options = outer->options,
                         .kernel = &self.code->inner->kernels.items[outer->kernel - program->kernels.items]};
    sw_check_arguments(outer);
    add_buffers(&self, &inner);
    sw_run_kernel(&inner, self.code->inner, statistics);
    outer->dispatch.grid = inner.dispatch.grid;
    if (self.records->words > 0)
        report(outer->context, self.code, self.records);
}

/* Loading */

typedef struct load_call {
    wrapped code;
    sw_status status; /* of the instrumenting */
    sw_arena results; /* the compiler's, which are kept over the last call */
    sw_program *program;
} load_call;

static void release(const void *code)
{
    const wrapped *self = code;
    sw_program_destroy(self->inner);
    sw_context_destroy(self->keeper);
}

static void pass_failure_on(sw_context *context, void *argument)
{
    const load_call *call = argument;
    if (call->status == SW_OUT_OF_MEMORY)
        sw_fail_out_of_memory(context);
    const sw_diagnostic *first = sw_context_diagnostic(call->code.keeper, 0);
    sw_set_source_name(context, first->file);
    sw_fail(context, call->status, (sw_place){first->line, first->column}, "%s", first->message);
}

static void wrap(sw_context *context, void *argument)
{
    load_call *call = argument;
    const sw_program *inner = call->code.inner;
    sw_arena *arena = &context->work;
    context->results = call->results;
    sw_program *program = SW_NEW(arena, sw_program, 1);
    *program = (sw_program){.target = inner->target,
                            .source_name = inner->source_name,
                            .code = sw_copy(arena, &call->code, 1, sizeof call->code),
                            .hand_over = launch,
                            .release = release};
    SW_EACH (kernel, &inner->kernels) {
        sw_device_kernel shown = {
            .info = kernel->info, .refusal = kernel->refusal, .refusal_place = kernel->refusal_place};
        const sw_parameter_info **list =
            SW_NEW(arena, const sw_parameter_info *, kernel->info.parameter_count);
        shown.info.parameters = list;
        shown.info.parameter_count = 0;
        for (size_t i = 0; i < kernel->info.parameter_count; i++)
            if (!is_added(&call->code, kernel->info.parameters[i]))
                list[shown.info.parameter_count++] = kernel->info.parameters[i];
        SW_PUSH(arena, &program->kernels, shown);
    }
    program->storage = sw_keep_work(context);
    call->program = program;
}

sw_status sw_program_load_instrumented(sw_context *context, sw_device *device, const sw_source *source,
                                       const sw_compile_options *options, sw_program **program,
                                       const sw_compiled **compiled)
{
    /* Whoever loads the result checks its layouts. */
    sw_validate_options validation = {.size = sizeof validation, .skip_block_layout = true};
    sw_instrument_options wishes = {.size = sizeof wishes, .validation = &validation};
    load_call call = {.code.keeper = sw_context_create(&context->allocator), .results = {.context = context}};
    wrapped *code = &call.code;
    sw_status status = call.status =
        code->keeper ? sw_spirv_instrument(code->keeper, source, &wishes, &code->description)
                     : SW_OUT_OF_MEMORY;
    if (compiled)
        *compiled = NULL;
    if (status == SW_OK) {
        sw_source module = {source->name, code->description->data, code->description->size};
        status = device ? sw_device_load(context, device, &module, options, &code->inner)
                        : sw_program_load(context, &module, options, &code->inner, compiled);
    } else {
        status = sw_guarded_call(context, pass_failure_on, &call);
    }
    if (status == SW_OK) {
        SW_SWAP(sw_arena, context->results, call.results);
        status = sw_guarded_call(context, wrap, &call);
    }
    if (status != SW_OK)
        release(code);
    *program = call.program;
    return status;
}
