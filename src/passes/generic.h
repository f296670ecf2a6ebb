/* generic.h - accesses through generic pointers, for a target that has none. */
#ifndef SW_PASSES_GENERIC_H
#define SW_PASSES_GENERIC_H

#include "ir/ir.h"

/* Makes each one a branch on the address's aperture, with an access for every space that the kernel has. */
void sw_dispatch_generic_accesses(sw_function *kernel);

#endif
