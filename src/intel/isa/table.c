/* table.c - the opcodes and types, and what follows from them about an instruction. */
#include "intel/isa/isa.h"

enum {
    NO = SW_INTEL_NO_NUMBER,
    INTEGERS = SW_INTEL_INTEGERS,
    FLOATS = SW_INTEL_FLOATS,
    DWORDS = SW_INTEL_DWORDS,
    MODIFIERS = SW_INTEL_MODIFIERS,
    LOGIC = SW_INTEL_LOGIC,
    SATURATES = SW_INTEL_SATURATES,
    CONDITIONS = SW_INTEL_CONDITIONS,
    READS_ACCUMULATOR = SW_INTEL_READS_ACCUMULATOR,
    HAS_UIP = SW_INTEL_HAS_UIP
};

const sw_intel_opcode_info sw_intel_opcodes[SW_INTEL_OPCODE_COUNT] = {
#define OP(name, mnemonic, gen7, gen12, format, traits) \
    {mnemonic, gen7, gen12, SW_INTEL_FORMAT_##format, traits},
#include "intel/isa/opcodes.def"
};

const sw_intel_type_info sw_intel_types[SW_INTEL_TYPE_COUNT] = {
    {"ud", 4, false, false}, {"d", 4, true, false},   {"uw", 2, false, false}, {"w", 2, true, false},
    {"ub", 1, false, false}, {"b", 1, true, false},   {"f", 4, true, true},    {"hf", 2, true, true},
    {"df", 8, true, true},   {"uv", 2, false, false}, {"v", 2, true, false},   {"vf", 4, true, true},
};

bool sw_intel_has_opcode(const sw_intel_target *target, sw_intel_opcode opcode)
{
    const sw_intel_opcode_info *info = &sw_intel_opcodes[opcode];
    return (target->generation == SW_INTEL_GEN12 ? info->gen12 : info->gen7) != SW_INTEL_NO_NUMBER;
}

bool sw_intel_has_uip(const sw_intel_target *target, sw_intel_opcode opcode)
{
    return (sw_intel_opcodes[opcode].traits & SW_INTEL_HAS_UIP) &&
           (opcode != SW_INTEL_ELSE || target->generation == SW_INTEL_GEN12);
}

bool sw_intel_has_destination(const sw_intel_instruction *instruction)
{
    switch (sw_intel_opcodes[instruction->opcode].format) {
    case SW_INTEL_FORMAT_UNARY:
    case SW_INTEL_FORMAT_BINARY:
    case SW_INTEL_FORMAT_TERNARY:
    case SW_INTEL_FORMAT_MATH:
    case SW_INTEL_FORMAT_SEND:
    case SW_INTEL_FORMAT_CALL: return true;
    default: return false;
    }
}

unsigned sw_intel_source_count(const sw_intel_target *target, const sw_intel_instruction *instruction)
{
    switch (sw_intel_opcodes[instruction->opcode].format) {
    case SW_INTEL_FORMAT_UNARY:
    case SW_INTEL_FORMAT_RETURN:
    case SW_INTEL_FORMAT_SYNC: return 1;
    case SW_INTEL_FORMAT_BINARY: return 2;
    case SW_INTEL_FORMAT_TERNARY: return 3;
    case SW_INTEL_FORMAT_MATH: return instruction->function >= SW_INTEL_FDIV ? 2 : 1;
    case SW_INTEL_FORMAT_SEND: return target->generation == SW_INTEL_GEN12 ? 2 : 1;
    default: return 0;
    }
}

sw_intel_type sw_intel_execution_type(const sw_intel_target *target, const sw_intel_instruction *instruction)
{
    unsigned bytes = 2;
    bool is_float = false;
    for (unsigned i = sw_intel_source_count(target, instruction); i-- > 0;) {
        const sw_intel_type_info *type = &sw_intel_types[instruction->sources[i].type];
        bytes = SW_MAX(bytes, type->bytes);
        is_float |= type->is_float;
    }
    if (!is_float)
        return bytes == 2 ? SW_INTEL_W : SW_INTEL_D;
    if (bytes == 2 && instruction->destination.type != SW_INTEL_F)
        return SW_INTEL_HF;
    return bytes == 8 ? SW_INTEL_DF : SW_INTEL_F;
}

/* Rows as long as they can be without crossing a register. */
static sw_intel_operand with_region(sw_intel_operand source, unsigned size)
{
    unsigned stride = source.horizontal, bytes = sw_intel_types[source.type].bytes;
    if (stride == 0 || size == 1)
        return sw_intel_region(source, 0, 1, 0);
    unsigned width = stride > 4 ? 1 : SW_MIN(SW_MIN(size, 16u), 32 / stride);
    unsigned step = stride * bytes, start = source.byte - source.byte % step;
    if (start + size * step > SW_INTEL_REGISTER_BYTES)
        while (width > 1 && (width * step > SW_INTEL_REGISTER_BYTES || start % (width * step) != 0))
            width /= 2;
    return sw_intel_region(source, width * stride, width, width == 1 ? 0 : stride);
}

void sw_intel_choose_regions(const sw_intel_target *target, sw_intel_instruction *instruction)
{
    sw_intel_format format = sw_intel_opcodes[instruction->opcode].format;
    for (unsigned i = sw_intel_source_count(target, instruction); i-- > 0;) {
        sw_intel_operand *source = &instruction->sources[i];
        if (source->width != 0 || source->file == SW_INTEL_IMMEDIATE)
            continue;
        if (format == SW_INTEL_FORMAT_SEND)
            *source = sw_intel_region(*source, 8, 8, 1);
        else if (format == SW_INTEL_FORMAT_TERNARY && source->horizontal != 0 && instruction->size > 1)
            *source = sw_intel_region(*source, 8, SW_MAX(8u / source->horizontal, 1u), source->horizontal);
        else
            *source = with_region(*source, instruction->size);
    }
}
