/* reports.c - the words and places of findings, and which of them count as the same. */
#include <inttypes.h>
#include <stdio.h>

#include "ir/interpreter/sanitizer/shadow.h"

typedef enum finding_kind { STRAY_READ, STRAY_WRITE, DANGLING, UNSET, RACE, BARRIER } finding_kind;

typedef struct phrase {
    char text[112];
} phrase;

static sw_debug_line debug_line(const sw_sanitizer *self, uint32_t line)
{
    return sw_debug_line_at(&self->interpreter->plan->program->debug, line);
}

static uint32_t current_line(const sw_frame *frame)
{
    return sw_place_of(frame->plan->function, frame->current).line;
}

/* So a mistake in a library that has no debug information is told at the call. */
uint32_t sw_site_of(const sw_sanitizer *self, const sw_frame *frame)
{
    enum { DEEPEST_LIBRARY = 16 };
    const sw_frame *outer = frame->caller ? frame : NULL;
    for (unsigned depth = 0; outer && depth < DEEPEST_LIBRARY; outer = outer->caller, depth++)
        if (debug_line(self, current_line(outer)).file)
            return current_line(outer);
    return current_line(frame);
}

static uint32_t current_site(const sw_sanitizer *self)
{
    return sw_site_of(self, sw_running_frame(self));
}

static void locate(const sw_sanitizer *self, uint32_t site, const char **file, sw_place *place)
{
    sw_debug_line line = debug_line(self, site);
    *file = line.file;
    *place = line.file ? line.place : (sw_place){site, 0};
}

void sw_sanitize_fault(const sw_sanitizer *self, sw_fault *fault)
{
    locate(self, current_site(self), &fault->file, &fault->place);
}

static uint64_t mix_text(uint64_t hash, const char *text)
{
    for (; text && *text; text++)
        hash = sw_hash_mix(hash, (uint8_t)*text);
    return hash;
}

/* The copies that inlining and unrolling make of a statement have one key. */
static uint64_t key_of_site(const sw_sanitizer *self, uint32_t site)
{
    sw_fault at;
    locate(self, site, &at.file, &at.place);
    return mix_text(sw_hash_mix(1, sw_pair_key(at.place.line, at.place.column)), at.file);
}

static uint64_t key_of_object(const char *name, uint32_t line)
{
    return mix_text(sw_hash_mix(2, line), name);
}

static sw_kernel_finding *new_finding(sw_sanitizer *self, finding_kind kind, uint64_t key, uint64_t lane)
{
    sw_kernel_finding *finding = sw_new_finding(self->interpreter->worker, sw_hash_mix(key, kind));
    if (finding) {
        finding->fault.work_item = self->interpreter->subgroup->first_work_item + (uint32_t)lane;
        sw_sanitize_fault(self, &finding->fault);
    }
    return finding;
}

static phrase name_object(const sw_sanitizer *self, const char *name, uint32_t line)
{
    const char *variable = debug_line(self, line).name;
    phrase words;
    if (name)
        (void)snprintf(words.text, sizeof words.text, "%s", name);
    else if (variable)
        (void)snprintf(words.text, sizeof words.text, "the private variable `%.80s`", variable);
    else
        (void)snprintf(words.text, sizeof words.text, "the private object of line %u", line);
    return words;
}

static const char *verb(bool writes)
{
    return writes ? "write" : "read";
}

void sw_report_stray(sw_sanitizer *self, const sw_access_target *target, uint64_t lane, bool writes)
{
    const sw_object *object = &target->object;
    uint64_t key = key_of_site(self, current_site(self)) + key_of_object(object->name, object->line);
    sw_kernel_finding *finding = new_finding(self, writes ? STRAY_WRITE : STRAY_READ, key, lane);
    if (!finding)
        return;
    if (object->tag)
        sw_fault_report(&finding->fault,
                        "a %" PRIu64 "-byte %s at offset %" PRId64 " is outside %s (%" PRIu64 " bytes)",
                        target->size, verb(writes), (int64_t)(target->address - object->address),
                        name_object(self, object->name, object->line).text, object->size);
    else if (target->space == SW_SPACE_GLOBAL)
        sw_fault_stray(&finding->fault, self->interpreter->plan->dispatch->memory, target->address,
                       target->size, writes);
    else
        sw_fault_report(
            &finding->fault, "a %" PRIu64 "-byte %s at %s address 0x%" PRIx32 " is outside every object",
            target->size, verb(writes), target->space == SW_SPACE_PRIVATE ? "private" : "workgroup",
            (uint32_t)target->address);
}

void sw_report_dangling(sw_sanitizer *self, const sw_access_target *target, uint64_t lane, bool writes)
{
    sw_kernel_finding *finding = new_finding(self, DANGLING, key_of_site(self, current_site(self)), lane);
    if (finding)
        sw_fault_report(&finding->fault,
                        "a %" PRIu64 "-byte %s is of a private variable whose function has returned",
                        target->size, verb(writes));
}

void sw_report_race(sw_sanitizer *self, const sw_access_target *target, sw_touch touch, sw_touch rival)
{
    const sw_object *object = &target->object;
    uint64_t key =
        key_of_site(self, touch.site) + key_of_site(self, rival.site) + key_of_object(object->name, 0);
    sw_kernel_finding *finding =
        new_finding(self, RACE, key, touch.work_item % self->interpreter->plan->subgroup_size);
    if (!finding)
        return;
    sw_fault_report(&finding->fault, "a %" PRIu64 "-byte %s at offset %" PRIu64 " of %s is in a race",
                    target->size, sw_touch_text(touch), target->address - object->address, object->name);
    sw_describe_related(finding, "with the %s", sw_touch_text(rival));
    finding->related.work_item = rival.work_item;
    locate(self, rival.site, &finding->related.file, &finding->related.place);
}

void sw_report_barrier(sw_sanitizer *self, uint32_t absent, const sw_frame *elsewhere)
{
    sw_kernel_finding *finding = new_finding(self, BARRIER, key_of_site(self, current_site(self)),
                                             sw_trailing_zeros(sw_running_frame(self)->active));
    if (!finding)
        return;
    sw_fault_report(&finding->fault, "only some of the workgroup comes to this barrier");
    sw_describe_related(finding, elsewhere ? "another is reached instead" : "it is missed");
    finding->related.work_item = (int32_t)absent;
    if (elsewhere)
        locate(self, sw_site_of(self, elsewhere), &finding->related.file, &finding->related.place);
}

/* Unset memory */

static bool are_same(const sw_unset_origin *a, const sw_unset_origin *b)
{
    return a->site == b->site && a->offset == b->offset && a->size == b->size && a->name == b->name &&
           a->line == b->line;
}

/* The table never grows. Once it is half full, new origins get a tag beyond it, and go unnamed. */
uint32_t sw_origin_of_read(sw_sanitizer *self, const sw_access_target *target)
{
    const sw_object *object = &target->object;
    sw_unset_origin origin = {
        self->generation,       current_site(self), (uint32_t)(target->address - object->address),
        (uint32_t)target->size, object->name,       object->line};
    for (uint64_t probe = sw_hash_mix(1, sw_pair_key(origin.site, origin.offset));; probe++) {
        sw_unset_origin *slot = &self->origins[probe % SW_ORIGIN_SLOTS];
        if (slot->generation != self->generation) {
            if (self->origin_count == SW_ORIGIN_SLOTS / 2)
                return SW_ORIGIN_SLOTS + 1;
            self->origin_count++;
            *slot = origin;
        }
        if (are_same(slot, &origin))
            return (uint32_t)(slot - self->origins) + 1;
    }
}

bool sw_report_if_unset(sw_sanitizer *self, sw_shadow shadow, uint64_t lane, const char *what)
{
    if (!shadow.unset)
        return false;
    const sw_unset_origin *origin = shadow.tag - 1 < SW_ORIGIN_SLOTS ? &self->origins[shadow.tag - 1] : NULL;
    uint64_t key = origin ? key_of_site(self, origin->site) + key_of_object(origin->name, origin->line)
                          : key_of_site(self, current_site(self));
    sw_kernel_finding *finding = new_finding(self, UNSET, key, lane);
    if (finding)
        sw_fault_report(&finding->fault, "%s depends on unset memory", what);
    if (finding && origin) {
        sw_describe_related(finding, "from a %u-byte read at offset %u of %s,", origin->size, origin->offset,
                            name_object(self, origin->name, origin->line).text);
        locate(self, origin->site, &finding->related.file, &finding->related.place);
    }
    return true;
}
