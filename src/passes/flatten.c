/* flatten.c - this optional pass does nothing yet. */
#include "passes/flatten.h"

void sw_flatten(sw_function *function)
{
    (void)function;
}
