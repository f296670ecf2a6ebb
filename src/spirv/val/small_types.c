/* small_types.c - no rules yet. */
#include "spirv/val/subjects.h"

void sw_check_small_types(sw_validator *v)
{
    (void)v;
}
