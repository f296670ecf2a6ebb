/* objects.c - the object that a pointer came from, and whether an access stays inside it. */
#include "base/buffer.h"
#include "ir/interpreter/sanitizer/shadow.h"

/* It lies in the cells of the gap before a private object, which no access can reach. */
typedef struct header {
    uint32_t size, line;
} header;
enum { HEADER_CELLS = sizeof(header) / sizeof(sw_cell) };
_Static_assert((int)HEADER_CELLS <= (int)SW_PRIVATE_GAP, "the header fits in the gap");

static void add_object(sw_sanitizer *self, sw_arena *arena, sw_object object)
{
    uint32_t workgroup_bytes = self->interpreter->plan->dispatch->workgroup_bytes;
    object.tag = object.name && self->objects.count < SW_PRIVATE_TAG ? self->objects.count : 0;
    SW_PUSH(arena, &self->objects, object);
    if (object.tag && object.space == SW_SPACE_WORKGROUP)
        for (uint64_t at = object.address; at < SW_MIN(object.address + object.size, workgroup_bytes); at++)
            self->workgroup_tags[at] = object.tag;
}

static sw_object object_of_global(const sw_kernel_plan *plan, uint32_t index, sw_arena *arena)
{
    const sw_global *global = &plan->program->module->globals.items[index];
    const char *source_name = sw_debug_line_at(&plan->program->debug, global->place.line).name;
    bool is_workgroup = global->space == SW_SPACE_WORKGROUP;
    if (!plan->is_reached[index])
        return (sw_object){0};
    sw_buffer name = {.arena = arena};
    sw_print(&name, "the %svariable `%.80s`", is_workgroup ? "workgroup " : "",
             source_name ? source_name : global->name);
    return (sw_object){.name = sw_buffer_text(&name),
                       .space = is_workgroup ? SW_SPACE_WORKGROUP : SW_SPACE_GLOBAL,
                       .address = plan->addresses[index],
                       .size = is_workgroup && !global->size ? plan->dispatch->unsized_array_bytes
                                                             : global->size};
}

void sw_list_objects(sw_sanitizer *self, sw_arena *arena)
{
    const sw_kernel_plan *plan = self->interpreter->plan;
    self->workgroup_tags = SW_NEW(arena, uint32_t, plan->dispatch->workgroup_bytes);
    add_object(self, arena, (sw_object){0});
    for (uint32_t i = 0; i < plan->program->module->globals.count; i++)
        add_object(self, arena, object_of_global(plan, i, arena));
    SW_EACH (binding, &plan->dispatch->bindings)
        add_object(self, arena,
                   (sw_object){.name = binding->name,
                               .space = binding->is_workgroup ? SW_SPACE_WORKGROUP : SW_SPACE_GLOBAL,
                               .address = binding->address,
                               .size = binding->size});
}

uint32_t sw_tag_of_floating(const sw_sanitizer *self, const sw_inst *inst)
{
    const sw_dispatch *dispatch = self->interpreter->plan->dispatch;
    const sw_object *bound = self->objects.items + self->objects.count - dispatch->bindings.count;
    if (inst->op == SW_OP_GLOBAL_ADDRESS)
        return self->objects.items[1 + inst->immediate].tag;
    for (uint32_t i = 0; inst->op == SW_OP_KERNEL_PARAMETER && i < dispatch->bindings.count; i++)
        if (dispatch->bindings.items[i].parameter_offset == inst->immediate)
            return bound[i].tag;
    return 0;
}

/* Private objects */

static sw_cell *private_cells(const sw_sanitizer *self, uint64_t lane)
{
    return self->subgroups[sw_running_subgroup(self)].private_cells +
           lane * self->interpreter->plan->private_bytes;
}

static uint8_t *private_states(const sw_sanitizer *self, uint64_t lane)
{
    return self->interpreter->subgroup->private_states + lane * self->interpreter->plan->private_bytes;
}

uint32_t sw_note_private_object(sw_sanitizer *self, sw_inst *inst, uint64_t lane)
{
    sw_frame *frame = sw_running_frame(self);
    uint32_t start = (uint32_t)sw_row_of(frame, frame->current, 0)[lane];
    header object = {frame->private_top[lane] - start, inst->line};
    sw_cell *cells = private_cells(self, lane) + start;
    memcpy(cells - HEADER_CELLS, &object, sizeof object);
    for (uint32_t i = 0; i < object.size; i++)
        cells[i] = (sw_cell){.unset = UINT8_MAX};
    return SW_PRIVATE_TAG + start;
}

/* None if the object has ended. */
static sw_object private_object_at(const sw_sanitizer *self, uint64_t start, uint64_t lane)
{
    header object;
    if (start > sw_running_frame(self)->private_top[lane] ||
        private_states(self, lane)[start - 1] != SW_BEFORE_OBJECT)
        return (sw_object){0};
    memcpy(&object, private_cells(self, lane) + start - HEADER_CELLS, sizeof object);
    return (sw_object){NULL,  object.line, SW_PRIVATE_TAG + (uint32_t)start, SW_SPACE_PRIVATE,
                       start, object.size};
}

/* Searched for by the address, if the pointer did not say. */
static sw_object object_of_target(const sw_sanitizer *self, const sw_access_target *target, uint64_t lane)
{
    uint64_t at = target->address;
    if (target->object.tag)
        return target->object;
    if (target->space == SW_SPACE_WORKGROUP && at < self->interpreter->plan->dispatch->workgroup_bytes)
        return self->objects.items[self->workgroup_tags[at]];
    if (target->space != SW_SPACE_PRIVATE || at >= sw_running_frame(self)->private_top[lane] ||
        private_states(self, lane)[at] != SW_IN_OBJECT)
        return (sw_object){0};
    while (private_states(self, lane)[at - 1] == SW_IN_OBJECT)
        at--;
    return private_object_at(self, at, lane);
}

/* Targets */

static uint64_t aperture_of(sw_space space)
{
    return space == SW_SPACE_PRIVATE     ? SW_PRIVATE_APERTURE
           : space == SW_SPACE_WORKGROUP ? SW_WORKGROUP_APERTURE
                                         : 0;
}

/* An offset may have taken a generic pointer out of its object's aperture, so the object has the last word.
 */
static void decode(sw_access_target *target, sw_space pointer, uint64_t address)
{
    if (pointer != SW_SPACE_GENERIC) {
        target->space = pointer == SW_SPACE_CONSTANT ? SW_SPACE_GLOBAL : pointer;
        target->address = aperture_of(pointer) ? (uint64_t)sw_sign_extend(address, 32) : address;
        if (target->object.space != target->space)
            target->object = (sw_object){0};
        return;
    }
    uint64_t aperture = address >> 32 << 32;
    target->space = target->object.tag                  ? target->object.space
                    : aperture == SW_PRIVATE_APERTURE   ? SW_SPACE_PRIVATE
                    : aperture == SW_WORKGROUP_APERTURE ? SW_SPACE_WORKGROUP
                                                        : SW_SPACE_GLOBAL;
    target->address = address - aperture_of(target->space);
}

static bool is_in_bounds(const sw_sanitizer *self, sw_access_target *target, uint64_t lane)
{
    if (!target->object.tag && target->space == SW_SPACE_GLOBAL) {
        const sw_region *region = sw_memory_find(self->interpreter->plan->dispatch->memory, target->address);
        return region && sw_region_bytes(region, target->address, target->size);
    }
    target->object = object_of_target(self, target, lane);
    uint64_t offset = target->address - target->object.address;
    return offset < target->object.size && target->size <= target->object.size - offset;
}

bool sw_find_target(sw_sanitizer *self, sw_inst *inst, uint32_t index, uint64_t lane, uint64_t size)
{
    sw_frame *frame = sw_running_frame(self);
    sw_access_target *target = &self->targets[index];
    uint32_t tag = sw_arg_shadows(self, inst, index)[lane].tag;
    bool writes = index == 0 && inst->op != SW_OP_LOAD, is_private = tag >= SW_PRIVATE_TAG;
    *target = (sw_access_target){.object = is_private ? private_object_at(self, tag - SW_PRIVATE_TAG, lane)
                                                      : self->objects.items[tag],
                                 .size = size};
    if (is_private && !target->object.tag) {
        sw_report_dangling(self, target, lane, writes);
        return false;
    }
    decode(target, sw_pointer_space(sw_arg_type(frame, inst, index)), sw_arg_row(frame, inst, index)[lane]);
    if (!is_in_bounds(self, target, lane)) {
        sw_report_stray(self, target, lane, writes);
        return false;
    }
    if (target->space != SW_SPACE_GLOBAL)
        target->cells =
            (target->space == SW_SPACE_PRIVATE ? private_cells(self, lane) : self->workgroup_cells) +
            target->address;
    return true;
}
