/* interfaces.c - no rules yet. */
#include "spirv/val/subjects.h"

void sw_check_interfaces(sw_validator *v)
{
    (void)v;
}
