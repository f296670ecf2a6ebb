/* block_layouts.c - no rules yet. */
#include "spirv/val/subjects.h"

void sw_check_block_layouts(sw_validator *v)
{
    (void)v;
}
