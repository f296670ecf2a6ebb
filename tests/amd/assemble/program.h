/* program.h - assembling a list of instructions in which BLOCK starts each block but the first. */
#ifndef SW_TESTS_AMD_ASSEMBLE_PROGRAM_H
#define SW_TESTS_AMD_ASSEMBLE_PROGRAM_H

#include "amd/assemble/assemble.h"
#include "amd/instructions.h"

#define GFX900 sw_amd_target_named("gfx900")
#define BLOCK ((sw_amd_inst){.opcode = SW_AMD_NO_OPCODE})
#define END CONTROL(S_ENDPGM, 0)

enum { SPARE_PAIR = 10 };

typedef struct program {
    const sw_amd_inst *list;
    size_t length;
    const sw_amd_target *target; /* NULL for gfx900 */
    sw_amd_function function;
    sw_amd_code code;
} program;

#define PROGRAM(...)                                       \
    ((program){.list = (const sw_amd_inst[]){__VA_ARGS__}, \
               .length = sizeof((const sw_amd_inst[]){__VA_ARGS__}) / sizeof(sw_amd_inst)})

/* A body for sw_guarded_call. The results last until the context's next call. */
static inline void assemble_program(sw_context *context, void *argument)
{
    program *p = argument;
    sw_amd_inst *insts = SW_NEW(&context->results, sw_amd_inst, p->length);
    uint32_t *starts = SW_NEW(&context->results, uint32_t, p->length + 2), count = 0, blocks = 1;
    for (size_t i = 0; i < p->length; i++) {
        if (p->list[i].opcode == SW_AMD_NO_OPCODE)
            starts[blocks++] = count;
        else
            insts[count++] = p->list[i];
    }
    starts[blocks] = count;
    p->function = (sw_amd_function){
        .insts = insts, .block_starts = starts, .block_count = blocks, .spare_pair = SPARE_PAIR};
    p->code = sw_amd_assemble(&context->results, p->target ? p->target : GFX900, &p->function);
}

#endif
