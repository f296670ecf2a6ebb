/* recorder.c - lists a function's IR, links its code to that, and gives each line its place in the source. */
#include "machine/recorder.h"

#include "ir/text.h"

enum { DEEPEST_CONDITION = 3 };

typedef struct lister {
    sw_recorder *recorder;
    sw_arena *results;
    const sw_function *function;
    SW_VECTOR(sw_ir_line *) lines;
    uint32_t *line_of; /* by value, from 1 */
} lister;

sw_recorder *sw_new_recorder(sw_context *context)
{
    sw_arena *work = &context->work;
    sw_recorder *recorder = SW_NEW(&context->results, sw_recorder, 1); /* its lines must outlast a failure */
    *recorder = (sw_recorder){.context = context,
                              .debug = {.numbers.arena = &context->results, .wants_origins = true},
                              .copy_lines.arena = work,
                              .file_numbers.arena = work,
                              .origin_numbers.arena = work};
    return recorder;
}

void sw_record_pass(sw_recorder *recorder, const sw_function *function, const char *pass)
{
    if (recorder->has_surveyed || (strcmp(pass, "divert-guards") != 0 && strcmp(pass, "lower-guards") != 0))
        return;
    recorder->checks = sw_survey_checks(&recorder->context->work, function, &recorder->copy_lines);
    recorder->has_surveyed = true;
}

/* Origins */

static const char *kept_file(sw_recorder *recorder, const char *name)
{
    uint32_t *number = sw_name_map_slot(&recorder->file_numbers, sw_string_of(name));
    if (!*number) {
        SW_PUSH(&recorder->context->work, &recorder->files,
                sw_copy_string(&recorder->context->results, sw_string_of(name)));
        *number = recorder->files.count;
    }
    return recorder->files.items[*number - 1];
}

static const sw_origin *new_origin(sw_recorder *recorder, uint32_t line)
{
    const sw_debug_line own = sw_debug_line_at(&recorder->debug, line);
    const sw_origin *first = NULL, **link = &first;
    for (const sw_debug_line *debug = &own; debug; debug = debug->inlined_at) {
        sw_origin *origin = SW_NEW(&recorder->context->results, sw_origin, 1);
        *origin = (sw_origin){line, debug->file ? kept_file(recorder, debug->file) : NULL, debug->place.line,
                              debug->place.column, NULL};
        *link = origin;
        link = &origin->inlined_at;
    }
    return first;
}

static const sw_origin *origin_at(sw_recorder *recorder, uint32_t line)
{
    uint32_t *number = sw_map_slot(&recorder->origin_numbers, line);
    if (!*number) {
        SW_PUSH(&recorder->context->work, &recorder->origins, new_origin(recorder, line));
        *number = recorder->origins.count;
    }
    return recorder->origins.items[*number - 1];
}

/* The IR */

static sw_ir_line *add_line(lister *self, sw_buffer *text, uint32_t input_line)
{
    sw_ir_line *line = SW_NEW(self->results, sw_ir_line, 1);
    line->text = sw_copy_string(self->results, sw_string_of(sw_buffer_text(text)));
    line->origin = origin_at(self->recorder, input_line);
    SW_PUSH(self->results, &self->lines, line);
    text->count = 0;
    return line;
}

/* In the order that the code has. */
static void list_ir(lister *self, const sw_divergence *divergence)
{
    sw_buffer text = {.arena = sw_scratch(self->function)};
    for (const sw_step *step = divergence->steps; step->block; step++) {
        sw_print(&text, "b%u:", step->block);
        add_line(self, &text, 0)->is_label = true;
        sw_each_inst (value, self->function, step->block) {
            sw_print_inst(&text, self->function, value);
            add_line(self, &text, sw_inst_of(self->function, value)->line);
            self->line_of[value] = self->lines.count;
        }
    }
}

/* Bounds checks */

static sw_ir_line *line_of_value(const lister *self, sw_value value)
{
    return self->line_of[value] ? self->lines.items[self->line_of[value] - 1] : NULL;
}

static void mark_condition(const lister *self, sw_value value, unsigned depth)
{
    sw_ir_line *line = line_of_value(self, value);
    if (!line || sw_type_of(self->function, value) != SW_TYPE_I1 || depth > DEEPEST_CONDITION ||
        sw_op_of(self->function, value) == SW_OP_PHI)
        return;
    line->is_check = true;
    sw_each_arg (arg, self->function, value)
        mark_condition(self, *arg, depth + 1);
}

static void mark_users_of_conditions(const lister *self)
{
    const sw_function *function = self->function;
    for (sw_value value = 1; value < function->value_limit; value++) {
        sw_op op = sw_op_of(function, value);
        if (!line_of_value(self, value) || (op != SW_OP_BRANCH && op != SW_OP_SELECT))
            continue;
        const sw_ir_line *condition = line_of_value(self, sw_arg(function, value, 0));
        line_of_value(self, value)->is_check |= condition && condition->is_check;
    }
}

static void list_checks(const lister *self, sw_function_details *details)
{
    const sw_surveyed_checks *found = &self->recorder->checks;
    const sw_bounds_check **checks = SW_NEW(self->results, const sw_bounds_check *, found->count);
    SW_EACH (surveyed, found) {
        sw_value condition = sw_current(self->function, surveyed->condition);
        sw_bounds_check check = {.origin = origin_at(self->recorder, surveyed->line),
                                 .access = surveyed->op == SW_OP_LOAD          ? "load"
                                           : surveyed->op == SW_OP_STORE       ? "store"
                                           : surveyed->op == SW_OP_COPY_MEMORY ? "copy"
                                                                               : "atomic",
                                 .memory = sw_type_table[sw_pointer_type(surveyed->space)].text,
                                 .ir_line = self->line_of[condition]};
        checks[details->bounds_check_count++] = sw_copy(self->results, &check, 1, sizeof check);
        mark_condition(self, condition, 0);
    }
    details->bounds_checks = checks;
    mark_users_of_conditions(self);
}

/* The code */

/* From 1. */
static uint32_t number_at(const sw_listing *listing, uint32_t offset)
{
    uint32_t low = 0;
    for (uint32_t high = listing->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (listing->items[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static sw_instruction describe(const lister *self, const sw_listing *listing, const sw_listed *listed)
{
    const sw_note *note = &listed->note;
    const sw_ir_line *line = line_of_value(self, note->origin);
    bool is_check = line && line->is_check && (note->role == SW_ROLE_WORK || note->role == SW_ROLE_CONTROL);
    return (sw_instruction){.text = sw_copy_string(self->results, sw_string_of(listed->text)),
                            .offset = listed->offset,
                            .role = is_check ? SW_ROLE_CHECK : note->role,
                            .ir_lines = {self->line_of[note->origin], self->line_of[listed->second_origin]},
                            .target = listed->target ? number_at(listing, listed->target - 1) : 0,
                            .vector_pressure = note->pressures[SW_BANK_VECTOR],
                            .scalar_pressure = note->pressures[SW_BANK_SCALAR]};
}

/* Waits and constants serve the instruction that follows them. */
static void borrow_origins(sw_instruction *code, uint32_t count)
{
    for (uint32_t i = count, line = 0; i-- > 0;) {
        if (!code[i].ir_lines[0] && (code[i].role == SW_ROLE_WORK || code[i].role == SW_ROLE_WAIT))
            code[i].ir_lines[0] = line;
        else if (code[i].role != SW_ROLE_RELOAD && code[i].role != SW_ROLE_COPY)
            line = code[i].target ? 0 : code[i].ir_lines[0];
    }
}

/* Pressures are one too high so far, and 0 where they are unknown. */
static void settle_pressure(uint32_t *pressure, uint32_t *latest)
{
    *pressure = *latest = *pressure ? *pressure - 1 : *latest;
}

static void list_code(const lister *self, const sw_listing *listing, sw_function_details *details)
{
    sw_instruction *code = SW_NEW(self->results, sw_instruction, listing->count);
    const sw_instruction **list = SW_NEW(self->results, const sw_instruction *, listing->count);
    for (uint32_t i = 0, vectors = 0, scalars = 0; i < listing->count; i++) {
        code[i] = describe(self, listing, &listing->items[i]);
        settle_pressure(&code[i].vector_pressure, &vectors);
        settle_pressure(&code[i].scalar_pressure, &scalars);
        list[i] = &code[i];
    }
    borrow_origins(code, listing->count);
    details->instructions = list;
    details->instruction_count = listing->count;
}

sw_function_details *sw_record_function(sw_recorder *recorder, const sw_function *function,
                                        const sw_divergence *divergence, const sw_notes *notes,
                                        const sw_listing *listing)
{
    static const sw_kernel_statistics to_come;
    lister self = {.recorder = recorder,
                   .results = &recorder->context->results,
                   .function = function,
                   .line_of = SW_NEW(sw_scratch(function), uint32_t, function->value_limit)};
    list_ir(&self, divergence);
    sw_function_details *details = SW_NEW(self.results, sw_function_details, 1);
    *details = (sw_function_details){.name = sw_copy_string(self.results, sw_string_of(function->name)),
                                     .statistics = function->is_kernel ? &to_come : NULL,
                                     .ir_lines = (const sw_ir_line *const *)self.lines.items,
                                     .ir_line_count = self.lines.count,
                                     .vector_budget = notes->budgets[SW_BANK_VECTOR],
                                     .scalar_budget = notes->budgets[SW_BANK_SCALAR]};
    list_checks(&self, details);
    list_code(&self, listing, details);
    SW_PUSH(self.results, &recorder->functions, details);
    recorder->checks = (sw_surveyed_checks){0};
    recorder->has_surveyed = false;
    return details;
}

void sw_record_occupancy(sw_recorder *recorder, sw_function_details *kernel, const sw_occupancy_limit *limits,
                         size_t count)
{
    sw_arena *results = &recorder->context->results;
    const sw_occupancy_limit **list = SW_NEW(results, const sw_occupancy_limit *, count);
    for (size_t i = 0; i < count; i++) {
        list[i] = sw_copy(results, &limits[i], 1, sizeof *limits);
        if (!kernel->limited_by || limits[i].waves < kernel->limited_by->waves)
            kernel->limited_by = list[i];
    }
    kernel->occupancy_limits = list;
    kernel->occupancy_limit_count = count;
}

const sw_details *sw_finish_recording(sw_recorder *recorder, const sw_kernel_statistics *const *kernels)
{
    sw_arena *results = &recorder->context->results;
    SW_EACH (function, &recorder->functions)
        if ((*function)->statistics)
            (*function)->statistics = *kernels++;
    SW_VECTOR(const sw_source *) sources = {0};
    SW_EACH (held, &recorder->debug.sources) {
        sw_source source = {kept_file(recorder, held->name),
                            sw_copy_string(results, (sw_string){held->data, held->size}), held->size};
        SW_PUSH(results, &sources, sw_copy(results, &source, 1, sizeof source));
    }
    sw_details details = {(const sw_function_details *const *)recorder->functions.items,
                          recorder->functions.count, sources.items, sources.count};
    return sw_copy(results, &details, 1, sizeof details);
}

void sw_restore_places(sw_recorder *recorder)
{
    if (!recorder->debug.numbers_instructions)
        return;
    SW_EACH (diagnostic, &recorder->context->diagnostics) {
        diagnostic->line = sw_debug_line_at(&recorder->debug, diagnostic->line).place.line;
        diagnostic->column = diagnostic->line != 0;
    }
}
