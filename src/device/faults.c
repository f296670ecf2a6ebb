/* faults.c - merge what the threads found, and put it into words. */
#include "device/faults.h"

#include <inttypes.h>

#include "base/buffer.h"

static void print_position(sw_buffer *text, const uint64_t position[3], uint32_t dimensions)
{
    for (uint32_t axis = 0; axis < dimensions; axis++)
        sw_print(text, "%s%" PRIu64, axis ? "," : "(", position[axis]);
    sw_append_text(text, ")");
}

static void print_work_item(sw_buffer *text, const sw_grid *grid, const uint32_t workgroup[3], uint32_t index)
{
    uint64_t global[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t first = workgroup[axis] * grid->workgroup_size[axis];
        uint32_t size = SW_MIN(grid->workgroup_size[axis], grid->size[axis] - first);
        global[axis] = grid->offset[axis] + first + index % size;
        index /= size;
    }
    sw_append_text(text, "work-item ");
    print_position(text, global, grid->dimensions);
}

static void print_fault(sw_buffer *text, const sw_dispatch *dispatch, const uint32_t workgroup[3],
                        const sw_fault *fault)
{
    sw_print(text, "kernel %s, ", dispatch->kernel_name);
    print_work_item(text, &dispatch->grid, workgroup, fault->work_item);
    sw_append_text(text, " in workgroup ");
    print_position(text, (uint64_t[]){workgroup[0], workgroup[1], workgroup[2]}, dispatch->grid.dimensions);
    sw_print(text, ": %s", fault->message);
    if (fault->instruction[0])
        sw_print(text, "\n  in: %s", fault->instruction);
}

static void print_related(sw_buffer *text, const sw_grid *grid, const sw_kernel_finding *finding)
{
    const struct sw_related *related = &finding->related;
    const char *file = related->file ? related->file : text->arena->context->source_name;
    if (!related->text[0])
        return;
    sw_print(text, "\n  %s", related->text);
    if (related->work_item != SW_NO_WORK_ITEM) {
        sw_append_text(text, " by ");
        print_work_item(text, grid, finding->workgroup, (uint32_t)related->work_item);
    }
    if (related->place.line)
        sw_print(text, " at %s%s%u", file ? file : "line ", file ? ":" : "", related->place.line);
    if (related->place.column)
        sw_print(text, ":%u", related->place.column);
}

static void add_diagnostic(sw_context *context, const sw_fault *fault, sw_buffer *text)
{
    const char *file =
        fault->file ? sw_copy_string(&context->results, sw_string_of(fault->file)) : context->source_name;
    SW_PUSH(&context->results, &context->diagnostics,
            (sw_diagnostic){file, fault->place.line, fault->place.column, sw_buffer_text(text)});
}

static bool comes_before(const uint32_t a[3], const uint32_t b[3])
{
    return a[2] != b[2] ? a[2] < b[2] : a[1] != b[1] ? a[1] < b[1] : a[0] < b[0];
}

/* The earliest that has not been taken, or NULL. Each worker's are in order already. */
static const sw_kernel_finding *take_finding(sw_worker *const *workers, uint32_t count, uint32_t *taken)
{
    const sw_kernel_finding *earliest = NULL;
    uint32_t owner = 0;
    for (uint32_t i = 0; i < count; i++) {
        const sw_findings *findings = workers[i]->findings;
        if (!findings || taken[i] == findings->count)
            continue;
        if (!earliest || comes_before(findings->items[taken[i]].workgroup, earliest->workgroup)) {
            earliest = &findings->items[taken[i]];
            owner = i;
        }
    }
    taken[owner] += earliest != NULL;
    return earliest;
}

static void report_findings(sw_context *context, sw_worker *const *workers, uint32_t count,
                            const sw_worker *faulted)
{
    const sw_dispatch *dispatch = workers[0]->dispatch;
    sw_findings *told = SW_NEW(&context->work, sw_findings, 1);
    uint32_t *taken = SW_NEW(&context->work, uint32_t, count);
    for (const sw_kernel_finding *finding; (finding = take_finding(workers, count, taken));) {
        sw_buffer text = {.arena = &context->results};
        if (faulted && comes_before(faulted->workgroup, finding->workgroup))
            return;
        if (sw_findings_hold(told, finding->key))
            continue;
        if (told->count == SW_MOST_FINDINGS) {
            sw_print(&text, "only the first %d findings are shown", SW_MOST_FINDINGS);
            add_diagnostic(context, &(sw_fault){0}, &text);
            return;
        }
        told->items[told->count++].key = finding->key;
        print_fault(&text, dispatch, finding->workgroup, &finding->fault);
        print_related(&text, &dispatch->grid, finding);
        add_diagnostic(context, &finding->fault, &text);
    }
}

void sw_report_faults(sw_context *context, sw_worker *const *workers, uint32_t count,
                      const sw_worker *faulted)
{
    if (count > 0 && workers[0]->findings)
        report_findings(context, workers, count, faulted);
    if (faulted) {
        sw_buffer text = {.arena = &context->results};
        print_fault(&text, faulted->dispatch, faulted->workgroup, &faulted->fault);
        add_diagnostic(context, &faulted->fault, &text);
    }
    if (context->diagnostics.count > 0)
        sw_fail_as_told(context, faulted ? faulted->fault.status : SW_KERNEL_FAULT);
}
