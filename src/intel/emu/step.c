/* step.c - decode and check an instruction once, and work out what running it needs. */
#include "intel/emu/thread.h"

bool sw_eu_unsupported(sw_eu_thread *thread, const char *what)
{
    SW_EU_FAULT(thread, "the emulator does not support %s", what);
    thread->core->worker->fault.status = SW_UNSUPPORTED;
    return false;
}

static bool do_nothing(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels)
{
    (void)thread, (void)step, (void)channels;
    return true;
}

/* Where a register starts, and how many bytes may follow. */
static bool locate(sw_eu_thread *thread, sw_intel_operand operand, unsigned *start, unsigned *room)
{
    static const struct {
        uint8_t number, room;
        uint16_t start;
    } specials[] = {{SW_INTEL_A0, 32, SW_EU_ADDRESSES},
                    {SW_INTEL_ACC0, 64, SW_EU_ACCUMULATORS},
                    {SW_INTEL_ACC0 + 1, 32, SW_EU_ACCUMULATORS + 32},
                    {SW_INTEL_F0, 4, SW_EU_FLAGS},
                    {SW_INTEL_F0 + 1, 4, SW_EU_FLAGS + 4},
                    {SW_INTEL_CE0, 4, SW_EU_ENABLES},
                    {SW_INTEL_SR0, 16, SW_EU_STATE},
                    {SW_INTEL_CR0, 12, SW_EU_CONTROL},
                    {SW_INTEL_TM0, 20, SW_EU_TIME}};
    sw_intel_generation generation = thread->core->target->generation;
    *start = operand.number * (unsigned)SW_INTEL_REGISTER_BYTES;
    *room = 2 * SW_INTEL_REGISTER_BYTES;
    if (operand.file == SW_INTEL_GRF)
        return true;
    if (operand.number == SW_INTEL_CE0 && generation == SW_INTEL_GEN7)
        return SW_EU_FAULT(thread, "Ivy Bridge has no ce0");
    for (size_t i = 0; i < SW_COUNT_OF(specials); i++)
        if (specials[i].number == operand.number) {
            *start = specials[i].start;
            *room = operand.number == SW_INTEL_A0 && generation != SW_INTEL_GEN12 ? 16 : specials[i].room;
            return true;
        }
    return sw_eu_unsupported(thread, "this architecture register");
}

static bool prepare_operand(sw_eu_thread *thread, sw_eu_step *step, sw_intel_operand given,
                            sw_eu_operand *operand, sw_eu_footprint *footprint)
{
    unsigned size = step->instruction.size, bytes = sw_intel_types[given.type].bytes, start, room;
    operand->given = given;
    if (given.type == SW_INTEL_DF)
        return sw_eu_unsupported(thread, "doubles");
    if (given.swizzle && !sw_intel_is_scalar(given))
        return sw_eu_unsupported(thread, "swizzles");
    if (given.file == SW_INTEL_IMMEDIATE || sw_intel_is_null(given))
        return true;
    if (operand == &step->destination)
        given = sw_intel_region(given, given.horizontal, 1, 0);
    if (given.vertical == SW_INTEL_ROW_ADDRESSES)
        given.vertical = 0;
    uint64_t touched = 0;
    for (unsigned channel = 0; channel < size; channel++) {
        unsigned offset = sw_intel_source_offset(given, channel);
        if (offset + bytes > 2 * SW_INTEL_REGISTER_BYTES)
            return SW_EU_FAULT(thread, "an operand covers more than two registers");
        operand->offsets[channel] = (uint8_t)offset;
        touched |= sw_low_mask(bytes) << offset;
    }
    if (given.file == SW_INTEL_INDIRECT)
        return true;
    if (!locate(thread, given, &start, &room))
        return false;
    if (given.byte + sw_bit_length(touched) > room)
        return SW_EU_FAULT(thread, "an operand runs past the end of its architecture register");
    operand->start = (uint16_t)(start + given.byte);
    step->uses_special |= start == SW_EU_ENABLES || start == SW_EU_CONTROL;
    if (given.file == SW_INTEL_GRF) /* hardware keeps the others in order by itself */
        *footprint =
            (sw_eu_footprint){operand->start, (uint16_t)(operand->start + sw_bit_length(touched)), ~touched};
    return true;
}

/* A float that is only copied keeps every bit, be it a denormal or a signalling NaN. */
static bool copies_floats(const sw_eu_step *step)
{
    const sw_intel_instruction *instruction = &step->instruction;
    unsigned opcode = instruction->opcode;
    if (opcode != SW_INTEL_CSEL &&
        ((opcode != SW_INTEL_MOV && opcode != SW_INTEL_SEL) || instruction->condition))
        return false;
    for (unsigned i = 0; i < SW_MIN(step->source_count, 2u); i++)
        if (instruction->sources[i].modifiers ||
            instruction->sources[i].type != instruction->destination.type)
            return false;
    return sw_intel_types[instruction->destination.type].is_float &&
           !(instruction->options & SW_INTEL_SATURATE);
}

static bool prepare_arithmetic(sw_eu_thread *thread, sw_eu_step *step)
{
    const sw_intel_instruction *instruction = &step->instruction;
    if (instruction->opcode == SW_INTEL_PLN)
        return sw_eu_unsupported(thread, "interpolation");
    if (instruction->opcode == SW_INTEL_MATH && instruction->function == SW_INTEL_DIVIDE_BOTH)
        return sw_eu_unsupported(thread, "a quotient and a remainder at once");
    if (!prepare_operand(thread, step, instruction->destination, &step->destination, &step->written))
        return false;
    for (unsigned i = 0; i < step->source_count; i++)
        if (!prepare_operand(thread, step, instruction->sources[i], &step->sources[i], &step->read[i]))
            return false;
    if (instruction->opcode == SW_INTEL_F32TO16)
        step->destination.given.type = SW_INTEL_HF;
    if (instruction->opcode == SW_INTEL_F16TO32)
        step->sources[0].given.type = SW_INTEL_HF;
    if (copies_floats(step))
        step->destination.given.type = step->sources[0].given.type = step->sources[1].given.type =
            instruction->destination.type == SW_INTEL_F ? SW_INTEL_UD : SW_INTEL_UW;
    step->action = sw_eu_short_way(thread, step);
    if (!step->action)
        step->action = sw_intel_types[step->sources[0].given.type].is_float ? sw_eu_compute_floats
                                                                            : sw_eu_compute_integers;
    step->kind = instruction->size == 1 ? SW_EXECUTED_SCALAR : SW_EXECUTED_VECTOR;
    return true;
}

static sw_executed_kind kind_of_send(const sw_intel_target *target, const sw_intel_instruction *send)
{
    sw_intel_message message = {0};
    if (!(send->options & SW_INTEL_DESCRIPTOR_IN_A0) && sw_intel_get_message(target, send, &message) &&
        message.kind >= SW_INTEL_MESSAGE_FENCE)
        return message.kind == SW_INTEL_MESSAGE_END ? SW_EXECUTED_BRANCH : SW_EXECUTED_WAIT;
    if (message.surface == SW_INTEL_LOCAL_MEMORY)
        return SW_EXECUTED_WORKGROUP_MEMORY;
    return send->size == 1 ? SW_EXECUTED_SCALAR_MEMORY : SW_EXECUTED_VECTOR_MEMORY;
}

/* A return address, and then the channels that called. */
static bool prepare_link(sw_eu_thread *thread, sw_intel_operand link, sw_eu_footprint *footprint)
{
    if (link.file != SW_INTEL_GRF || link.number >= SW_INTEL_REGISTERS || link.byte % 8 != 0)
        return SW_EU_FAULT(thread, "a return address needs two aligned dwords of a general register");
    uint16_t start = (uint16_t)(link.number * SW_INTEL_REGISTER_BYTES + link.byte);
    *footprint = (sw_eu_footprint){start, start + 8, 0};
    return true;
}

static bool prepare(sw_eu_thread *thread, sw_eu_step *step)
{
    const sw_intel_instruction *instruction = &step->instruction;
    step->kind = SW_EXECUTED_BRANCH;
    switch (sw_intel_opcodes[instruction->opcode].format) {
    case SW_INTEL_FORMAT_NULLARY:
    case SW_INTEL_FORMAT_SYNC:
    case SW_INTEL_FORMAT_WAIT:
        step->kind = SW_EXECUTED_WAIT;
        step->action = instruction->opcode == SW_INTEL_WAIT || instruction->function == SW_INTEL_SYNC_BAR
                           ? sw_eu_wait
                           : do_nothing;
        if (instruction->function == SW_INTEL_SYNC_HOST)
            return sw_eu_unsupported(thread, "waiting for the host");
        return instruction->opcode != SW_INTEL_ILLEGAL || SW_EU_FAULT(thread, "the kernel trapped");
    case SW_INTEL_FORMAT_SEND:
        step->kind = kind_of_send(thread->core->target, instruction);
        step->action = sw_eu_send;
        return true;
    case SW_INTEL_FORMAT_BRANCH: step->action = sw_eu_branch; return true;
    case SW_INTEL_FORMAT_JUMP: step->action = sw_eu_jump; return true;
    case SW_INTEL_FORMAT_CALL:
        step->action = sw_eu_call;
        return prepare_link(thread, instruction->destination, &step->written);
    case SW_INTEL_FORMAT_RETURN:
        step->action = sw_eu_return;
        return prepare_link(thread, instruction->sources[0], &step->read[0]);
    default: return prepare_arithmetic(thread, step);
    }
}

bool sw_eu_decode(sw_eu_thread *thread, uint32_t address, sw_eu_step *step)
{
    const sw_intel_emulated_kernel *kernel = thread->core->program->kernel;
    sw_intel_instruction instruction;
    *step = (sw_eu_step){.address = address};
    const char *problem =
        sw_intel_decode(kernel->target, kernel->code + address, kernel->code_size - address, &instruction);
    if (problem == sw_intel_unknown)
        return sw_eu_unsupported(thread, "this instruction");
    if (problem)
        return SW_EU_FAULT(thread, "%s", problem);
    step->instruction = instruction;
    step->next_address = address + (instruction.options & SW_INTEL_COMPACTED ? SW_INTEL_COMPACT_BYTES
                                                                             : SW_INTEL_INSTRUCTION_BYTES);
    step->source_count = (uint8_t)sw_intel_source_count(kernel->target, &instruction);
    problem = sw_intel_check(kernel->target, &instruction);
    if (problem)
        return SW_EU_FAULT(thread, "%s", problem);
    if (!prepare(thread, step))
        return false;
    step->written_outline = sw_eu_outline(step->written);
    for (unsigned i = 0; i < SW_COUNT_OF(step->read); i++)
        step->read_outline |= sw_eu_outline(step->read[i]);
    return true;
}
