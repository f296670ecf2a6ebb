/* decorations.c - no rules yet. */
#include "spirv/val/subjects.h"

void sw_check_decorations(sw_validator *v)
{
    (void)v;
}
