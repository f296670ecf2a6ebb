/* validated.h - validating in the middle of another call, for a tool that goes on to use the module. */
#ifndef SW_SPIRV_VAL_VALIDATED_H
#define SW_SPIRV_VAL_VALIDATED_H

#include "seawall/validate.h"
#include "spirv/assemble.h"
#include "spirv/decorations.h"
#include "spirv/flow.h"
#include "spirv/types.h"
#include "spirv/uses.h"

/* With the analyses that its validation made. */
typedef struct sw_valid_module {
    const sw_spirv_module *module;     /* it may borrow the source's bytes */
    const sw_spirv_assembly *assembly; /* NULL when the source is a binary */
    sw_spirv_types types;
    sw_spirv_uses uses;
    sw_spirv_decorations decorations;
    sw_spirv_functions functions;
    sw_spirv_flow flow;
} sw_valid_module;

/* Within a call of the library. It fails with the first error, and allocates in the work arena. */
sw_valid_module sw_validate_for_use(sw_context *context, const sw_source *source,
                                    const sw_validate_options *options);

/* Of a module that has been parsed, or NULL. The arena may be rewound afterwards. `assembly` is NULL for a
 * binary. */
const sw_finding *sw_spirv_first_error(sw_arena *arena, sw_spirv_module *module,
                                       const sw_spirv_assembly *assembly, const sw_validate_options *options);

#endif
