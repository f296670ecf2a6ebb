/* switch.h - a switch as a tree of two-way branches, for any front end. */
#ifndef SW_FRONT_SWITCH_H
#define SW_FRONT_SWITCH_H

#include "ir/wide.h"

typedef struct sw_case {
    uint64_t low, high; /* its value */
    uint64_t more;      /* how many values after it go the same way: 0 at first */
    sw_block target;
    sw_place place;
} sw_case;
typedef SW_VECTOR(sw_case) sw_cases;

typedef struct sw_switch {
    sw_builder *builder;
    sw_wide value; /* of 8 bits or more; `high` is 0 unless it has more than 64 */
    sw_block otherwise;
    sw_block (*add_block)(void *state); /* may be NULL */
    void *state;
} sw_switch;

/* Ends the builder's block, and reorders the cases. Phis in the targets are not touched. If two cases have
 * one value, it builds nothing and gives the later. */
const sw_case *sw_build_switch(const sw_switch *choice, sw_cases *cases);

#endif
