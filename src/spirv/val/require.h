/* require.h - validating a module that has been parsed, in the middle of another call. */
#ifndef SW_SPIRV_VAL_REQUIRE_H
#define SW_SPIRV_VAL_REQUIRE_H

#include "seawall/validate.h"
#include "spirv/assemble.h"
#include "spirv/module.h"

/* The first error, or NULL. The arena may be rewound afterwards. `assembly` is NULL for a binary. */
const sw_finding *sw_spirv_first_error(sw_arena *arena, sw_spirv_module *module,
                                       const sw_spirv_assembly *assembly, const sw_validate_options *options);

#endif
