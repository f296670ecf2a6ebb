/* entry_points.c - no rules yet. */
#include "spirv/val/subjects.h"

void sw_check_entry_points(sw_validator *v)
{
    (void)v;
}
