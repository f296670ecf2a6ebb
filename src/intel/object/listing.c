/* listing.c - text for iga64, which assembles it into the kernels' code, one after another. */
#include "base/bits.h"
#include "intel/object/object.h"

static sw_bits find_labels(sw_arena *arena, const sw_intel_kernel *kernel)
{
    sw_bits labels = sw_bits_new(arena, kernel->code.count + 1);
    for (uint32_t i = 0; i < kernel->code.count; i++) {
        const sw_intel_instruction *instruction = &kernel->code.items[i];
        if (instruction->jip)
            sw_bits_add(labels, i + (uint32_t)(instruction->jip / SW_INTEL_INSTRUCTION_BYTES));
        if (instruction->uip)
            sw_bits_add(labels, i + (uint32_t)(instruction->uip / SW_INTEL_INSTRUCTION_BYTES));
    }
    return labels;
}

static void list_kernel(sw_buffer *out, const sw_intel_module *module, const sw_intel_kernel *kernel,
                        uint32_t start)
{
    sw_bits labels = find_labels(&module->source->context->scratch, kernel);
    uint32_t relocated = 0;
    sw_append_text(out, "// kernel ");
    sw_intel_quote(out, kernel->source->name);
    sw_print(out, " for %s, SIMD%u\n", module->target->name, kernel->lanes);
    for (uint32_t i = 0; i < kernel->code.count; i++) {
        uint32_t address = (start + i) * SW_INTEL_INSTRUCTION_BYTES;
        char text[SW_INTEL_TEXT_BYTES];
        if (sw_bits_has(labels, i))
            sw_print(out, "L%u:\n", address);
        sw_intel_print(module->target, &kernel->code.items[i], address, text);
        sw_print(out, "    %s", text);
        if (relocated < kernel->relocations.count && kernel->relocations.items[relocated].instruction == i) {
            const sw_intel_relocation *relocation = &kernel->relocations.items[relocated++];
            const char *name = module->source->globals.items[relocation->global].name;
            sw_print(out, " // the %s half of the address of ", relocation->is_high ? "high" : "low");
            sw_intel_quote(out, name ? name : "");
        }
        sw_append_text(out, "\n");
    }
}

void sw_intel_write_listing(sw_buffer *out, const sw_intel_module *module)
{
    uint32_t start = 0;
    SW_EACH (kernel, &module->kernels) {
        list_kernel(out, module, kernel, start);
        start += kernel->code.count;
    }
}
