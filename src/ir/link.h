/* link.h - joining modules, so that what one declares another may define. */
#ifndef SW_IR_LINK_H
#define SW_IR_LINK_H

#include "ir/ir.h"

typedef struct sw_link_part {
    sw_module *module;

    /* Definitions that other modules may use, exported or not. They give way to an ordinary exported one, or
     * else to the first of their name. */
    sw_name_map weak_names;
} sw_link_part;

/* Takes the modules' functions and globals, and leaves the modules useless. They must share one arena. Two
 * exported definitions of a name fail the call, as does a declaration of another type. Local names that clash
 * get a number. */
sw_module *sw_link_modules(const sw_link_part *parts, uint32_t count);

#endif
