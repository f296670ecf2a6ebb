/* describe.c - instructions are emitted in their final order, so each has the note of its own index. */
#include "intel/codegen/describe.h"

sw_listing sw_intel_list_code(const sw_intel_target *target, const sw_intel_kernel *kernel,
                              const sw_machine *machine)
{
    sw_arena *scratch = sw_machine_scratch(machine);
    sw_listing listing = {0};
    sw_add_emitted(machine, (sw_note){0}, kernel->code.count, kernel->code.count);
    for (uint32_t i = 0; i < kernel->code.count; i++) {
        const sw_intel_instruction *instruction = &kernel->code.items[i];
        sw_listed listed = {.offset = i * SW_INTEL_INSTRUCTION_BYTES,
                            .note = machine->notes->emitted.items[i]};
        char text[SW_INTEL_TEXT_BYTES];
        sw_intel_print(target, instruction, listed.offset, text);
        listed.text = sw_copy_string(scratch, sw_string_of(text));
        if (sw_intel_opcodes[instruction->opcode].format == SW_INTEL_FORMAT_BRANCH)
            listed.target = 1 + listed.offset + (uint32_t)instruction->jip;
        if (instruction->opcode == SW_INTEL_SYNC)
            listed.note.role = SW_ROLE_WAIT;
        if (instruction->opcode == SW_INTEL_ENDIF || instruction->opcode == SW_INTEL_ELSE)
            listed.note.origin = 0;
        SW_PUSH(scratch, &listing, listed);
    }
    return listing;
}
