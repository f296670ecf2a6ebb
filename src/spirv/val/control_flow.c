/* control_flow.c - no rules yet. */
#include "spirv/val/subjects.h"

void sw_check_control_flow(sw_validator *v)
{
    (void)v;
}
