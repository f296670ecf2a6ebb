/* shadow.h - what the sanitizer knows beside each value and each byte of private and workgroup memory. */
#ifndef SW_IR_INTERPRETER_SANITIZER_SHADOW_H
#define SW_IR_INTERPRETER_SANITIZER_SHADOW_H

#include "base/findings.h"
#include "base/races.h"
#include "ir/interpreter/sanitizer/sanitizer.h"

/* An object's tag is its index among the launch's objects, or SW_PRIVATE_TAG plus its private address. */
enum { SW_TAG_BITS = 23, SW_PRIVATE_TAG = 1 << (SW_TAG_BITS - 1) };

typedef struct sw_shadow {
    uint64_t unset; /* the bits that come from memory that nothing had written */
    uint32_t tag;   /* with any of those, their origin; otherwise the object it points into; 0 if unknown */
    bool computed;  /* the unset bits were not only copied */
} sw_shadow;

/* The same for a byte. An unset one with no origin has never been written. */
typedef struct sw_cell {
    uint32_t unset : 8, computed : 1, tag : SW_TAG_BITS;
} sw_cell;

typedef struct sw_object {
    const char *name; /* fits after "outside"; NULL for a private object, which goes by its line */
    uint32_t line;
    uint32_t tag;   /* 0 when there is no object */
    sw_space space; /* global, workgroup or private */
    uint64_t address, size;
} sw_object;

/* A read of bytes that had never been written. */
typedef struct sw_unset_origin {
    uint32_t generation; /* of the workgroup that made the entry */
    uint32_t site, offset, size;
    const char *name; /* these two: of the object */
    uint32_t line;
} sw_unset_origin;

/* One lane's bytes behind one pointer. */
typedef struct sw_access_target {
    sw_object object;
    sw_space space;
    uint64_t address, size; /* the address is within its space */
    sw_cell *cells;         /* NULL in global memory */
} sw_access_target;

#define SW_UNUSED UINT32_C(0)
#define SW_MANY_USERS UINT32_MAX

struct sw_sanitizer {
    sw_interpreter *interpreter;
    SW_VECTOR(sw_object) objects; /* none, the globals, then the dispatch's bindings */
    uint32_t *workgroup_tags;     /* by byte: the object that lies there */
    sw_cell *workgroup_cells;
    struct sw_subgroup_shadows {
        sw_shadow *frames; /* one for each word of the subgroup's frames */
        sw_cell *private_cells;
    } * subgroups;
    sw_value **users; /* by function and value: its one user that matters, SW_UNUSED or SW_MANY_USERS */
    sw_races *races;
    sw_unset_origin *origins;
    uint32_t origin_count, generation;
    sw_access_target targets[2]; /* of the access under way, by argument */
};

static inline sw_frame *sw_running_frame(const sw_sanitizer *self)
{
    return self->interpreter->subgroup->frame;
}

static inline uint32_t sw_running_subgroup(const sw_sanitizer *self)
{
    return (uint32_t)(self->interpreter->subgroup - self->interpreter->subgroups);
}

/* For a row of any of the running subgroup's frames. */
static inline sw_shadow *sw_shadows_of(const sw_sanitizer *self, const uint64_t *row)
{
    size_t word = (size_t)((const char *)row - self->interpreter->subgroup->frames) / sizeof *row;
    return self->subgroups[sw_running_subgroup(self)].frames + word;
}

static inline sw_shadow *sw_arg_shadows(const sw_sanitizer *self, sw_inst *inst, uint32_t index)
{
    return sw_shadows_of(self, sw_arg_row(sw_running_frame(self), inst, index));
}

static inline sw_shadow *sw_result_shadows(const sw_sanitizer *self, uint32_t row)
{
    sw_frame *frame = sw_running_frame(self);
    return sw_shadows_of(self, sw_row_of(frame, frame->current, row));
}

/* objects.c */

void sw_list_objects(sw_sanitizer *self, sw_arena *arena);
uint32_t sw_tag_of_floating(const sw_sanitizer *self, const sw_inst *inst);

/* Notes the object that the lane has just allocated, and gives its tag. */
uint32_t sw_note_private_object(sw_sanitizer *self, sw_inst *inst, uint64_t lane);

/* Fills in the target of a pointer argument. False after reporting that the access is out of bounds. */
bool sw_find_target(sw_sanitizer *self, sw_inst *inst, uint32_t index, uint64_t lane, uint64_t size);

/* reports.c. A site is a line of the file that was loaded. */

enum { SW_ORIGIN_SLOTS = 1 << 15 };

/* The innermost of the frames' instructions that has a place in the source, or else the innermost. */
uint32_t sw_site_of(const sw_sanitizer *self, const sw_frame *frame);

/* The tag for what the current instruction reads from a target that is not all written. */
uint32_t sw_origin_of_read(sw_sanitizer *self, const sw_access_target *target);

/* The object may be none. */
void sw_report_stray(sw_sanitizer *self, const sw_access_target *target, uint64_t lane, bool writes);
void sw_report_dangling(sw_sanitizer *self, const sw_access_target *target, uint64_t lane, bool writes);
void sw_report_race(sw_sanitizer *self, const sw_access_target *target, sw_touch touch, sw_touch rival);

/* If the shadow has unset bits, reports that `what` depends on them, and returns true. */
bool sw_report_if_unset(sw_sanitizer *self, sw_shadow shadow, uint64_t lane, const char *what);

/* `elsewhere` is where the absent work-item waits, or NULL if it does not. */
void sw_report_barrier(sw_sanitizer *self, uint32_t absent, const sw_frame *elsewhere);

/* uses.c */

sw_value *sw_find_users(sw_arena *arena, const sw_function *function);

/* These ask about the current instruction, a load. */
bool sw_load_is_unused(const sw_sanitizer *self);
bool sw_load_is_speculative(const sw_sanitizer *self, uint64_t lane);

/* flow.c: sets the shadows of an instruction that only computes a value. */
void sw_shadow_value(sw_sanitizer *self, sw_inst *inst);

#endif
