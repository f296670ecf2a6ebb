/* derivatives.c - no rules yet. */
#include "spirv/val/subjects.h"

bool sw_check_derivatives(sw_validator *v, val_inst *inst)
{
    (void)v, (void)inst;
    return false;
}
