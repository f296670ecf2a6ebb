/* glsl.h - the parts of GLSL.std.450. */
#ifndef SW_FRONT_BUILTINS_GLSL_H
#define SW_FRONT_BUILTINS_GLSL_H

#include "front/builtins/formulas.h"
#include "spirv/generated/enums.h"

#define GLSL(name) SPV_GLSL_STD_450_##name

/* From Tan to Atan2, on one f16 or f32. `b` is 0 except for Atan2. */
sw_value sw_glsl_trigonometry(sw_builder *builder, uint32_t number, sw_value a, sw_value b);

/* The functions whose lanes depend on one another. False for any other. */
bool sw_glsl_on_whole_vectors(sw_builtin_call *call);

#endif
