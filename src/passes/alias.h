/* alias.h - which accesses may touch the same memory.
 *
 * Memory is divided into at most 64 regions: by space, then by allocation, global and restrict parameter,
 * which share regions when there are too many. Accesses are apart when their sets of regions are, or when
 * they have one base and their bytes differ. Everything here lives in the scratch arena. */
#ifndef SW_PASSES_ALIAS_H
#define SW_PASSES_ALIAS_H

#include "ir/ir.h"

enum { SW_REGION_COUNT = 64 };
typedef uint64_t sw_regions;

typedef struct sw_aliases {
    const sw_function *function;
    sw_regions *pointers; /* by value */
    uint32_t limit;       /* a pointer made since may lead anywhere */
    sw_regions writable;  /* all that are in use, other than read-only memory */
    sw_regions written;   /* by some instruction of this function */
} sw_aliases;

sw_aliases sw_find_aliases(const sw_function *function);

typedef struct sw_location {
    sw_regions regions;
    sw_value base; /* 0 for anywhere in the regions */
    int32_t offset;
    uint32_t size;
} sw_location;

/* A volatile or atomic access counts as both reading and writing, which keeps it in order. */
typedef struct sw_effects {
    sw_location place;
    bool reads, writes;  /* the place */
    sw_regions observes; /* what else it may read, or let another work-item read */
    sw_regions clobbers; /* what else it may write, or show another work-item's writes to */
} sw_effects;

sw_effects sw_effects_of(const sw_aliases *aliases, sw_value value);

static inline sw_regions sw_changed_regions(const sw_effects *effects)
{
    return effects->clobbers | (effects->writes ? effects->place.regions : 0);
}

/* When each place was last touched, for a sweep that counts time from 1. It answers in constant time where a
 * list of accesses would need a search. `{.cells.arena = arena}` is an empty one. */
typedef struct sw_timeline {
    struct sw_region_history {
        sw_value base;            /* of the latest touch */
        uint32_t time, elsewhere; /* of the latest, and of the latest with any other base */
    } regions[SW_REGION_COUNT];
    sw_map cells;
    SW_VECTOR(struct sw_cell) times;
} sw_timeline;

void sw_touch_place(sw_timeline *timeline, const sw_location *place, uint32_t time);
void sw_touch_regions(sw_timeline *timeline, sw_regions regions, uint32_t time);

/* The latest touch that may overlap a place, or 0. The second leaves out those with the place's own base. */
uint32_t sw_last_touch(const sw_timeline *timeline, const sw_location *place);
uint32_t sw_last_touch_elsewhere(const sw_timeline *timeline, const sw_location *place);

#endif
