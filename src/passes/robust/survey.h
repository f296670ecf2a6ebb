/* survey.h - listing the bounds checks that are left in a function, for the details of a compile. */
#ifndef SW_PASSES_ROBUST_SURVEY_H
#define SW_PASSES_ROBUST_SURVEY_H

#include "ir/ir.h"

typedef struct sw_surveyed_check {
    sw_value condition;
    uint32_t line;
    sw_op op; /* of the access */
    sw_space space;
} sw_surveyed_check;
typedef SW_VECTOR(sw_surveyed_check) sw_surveyed_checks;

/* A copy or fill is checked by a branch, which later passes cannot tell from the program's own. So straight
 * after sw_add_guards this notes their lines, each with its space plus one. */
void sw_survey_copies(const sw_module *module, sw_map *lines);

/* After the last pass that removes guards, and before the first that lowers any. */
sw_surveyed_checks sw_survey_checks(sw_arena *arena, const sw_function *function, const sw_map *copy_lines);

#endif
