/* assemble.h - SPIR-V's assembly text into words, for any tool that reads a module. */
#ifndef SW_SPIRV_ASSEMBLE_H
#define SW_SPIRV_ASSEMBLE_H

#include "base/context.h"
#include "spirv/environment.h"

typedef struct sw_spirv_assembly {
    sw_ids words;               /* with the header, in the host's byte order */
    SW_VECTOR(sw_place) places; /* of each instruction, from 1, as a module numbers them */
    SW_VECTOR(sw_string) names; /* by id, as the text spells them, without the %. Empty for a preserved id */

    /* The first instruction that only a later version could provide, or NULL. */
    const sw_spirv_entry *too_new;
    sw_place too_new_place;
} sw_spirv_assembly;

/* Does it begin like assembly text? Anything else is best refused as a binary. */
bool sw_spirv_is_text(const void *data, size_t size);

/* Fails at the first error. Without an environment, the version is that of a disassembler's header comment,
 * or else the latest. The names point into the text. */
sw_spirv_assembly sw_spirv_assemble_text(sw_arena *arena, sw_string text,
                                         const sw_spirv_environment *environment, bool preserve_numeric_ids);

#endif
