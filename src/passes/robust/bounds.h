/* bounds.h - following each pointer back to its object, in values that run alongside it. */
#ifndef SW_PASSES_ROBUST_BOUNDS_H
#define SW_PASSES_ROBUST_BOUNDS_H

#include "ir/build.h"

enum { SW_MOST_BOUNDS = 3 };

/* When a 32-bit pointer's object is not known, all of the program's data in that space stands in for it. */
typedef union sw_bounds {
    struct {
        sw_value offset; /* from the object's start; as wide as the pointer */
        sw_value size;   /* an i32 */
        sw_value space;  /* only for a generic pointer: the object's sw_space, or generic if it has none */
    };
    sw_value parts[SW_MOST_BOUNDS];
} sw_bounds;

/* Where the bounds of a function's parameters and results go: after those that it had, in their order. */
typedef struct sw_extension {
    uint32_t *parameters, *results; /* for each that it had: the index of its first bound, or 0 */
    uint32_t result_count;
} sw_extension;

typedef struct sw_tracker {
    sw_function *function;
    const sw_extension *extensions; /* by function */
    const sw_extension *own;
    sw_bounds *bounds; /* by value, for those that were there at the start */
    uint32_t value_limit;
    sw_map result_places; /* by call and result: the index of its first bound */
    sw_ids phis;
    sw_ids launched; /* where the pointers to workgroup memory are in the argument block */
    sw_value workgroup_limit;
} sw_tracker;

/* How many values describe the bounds of a value of this type: 0 if it has none. */
unsigned sw_bound_count(const sw_module *module, sw_type type);

/* Not if its space is not covered, or if it is generic but plainly leads to global memory. */
bool sw_needs_checks(const sw_function *function, sw_value pointer);

/* Extends the types of every function alike, so that indirect calls agree. The result is in scratch. */
sw_extension *sw_extend_signatures(sw_module *module);

sw_tracker sw_new_tracker(sw_function *function, const sw_extension *extensions, uint32_t index);

/* Every instruction must be shown in dominator order, with the builder standing before it. */
void sw_track(sw_tracker *tracker, sw_builder *builder, sw_value value);
void sw_finish_tracking(sw_tracker *tracker);

sw_bounds sw_bounds_of(sw_tracker *tracker, sw_builder *builder, sw_value pointer);

/* The end of workgroup memory, with what the launch adds. */
sw_value sw_load_workgroup_limit(sw_builder *builder);

#endif
