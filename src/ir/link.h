/* link.h - joining modules, so that what one declares another may define. */
#ifndef SW_IR_LINK_H
#define SW_IR_LINK_H

#include "ir/ir.h"

/* Takes the modules' functions and globals, and leaves the modules useless. They must share one arena. Two
 * exported definitions of a name fail the call, as does a declaration of another type. Local names that clash
 * get a number. */
sw_module *sw_link_modules(sw_module *const *modules, uint32_t count);

#endif
