/* builtins.c - no rules yet. */
#include "spirv/val/subjects.h"

void sw_check_builtins(sw_validator *v)
{
    (void)v;
}
