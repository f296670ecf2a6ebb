/* rotate.c - this optional pass does nothing yet. */
#include "passes/rotate.h"

void sw_rotate_loops(sw_function *function)
{
    (void)function;
}
