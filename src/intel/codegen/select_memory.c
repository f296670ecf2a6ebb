/* select_memory.c - loads, stores, atomics, fences and barriers.
 *
 * Gen12 reaches a buffer through its surface, with a 32-bit offset, wherever a pointer can come from only one
 * parameter. Otherwise it takes a 64-bit address. Gen7 has one flat space of 32 bits. */
#include "intel/codegen/selector.h"

#include "ir/known.h"
#include "passes/pointers.h"

enum { MOST_DWORDS = 4, FLAT_SURFACE = 0 };

static const uint8_t atomics[SW_ATOMIC_COUNT] = {
    [SW_ATOMIC_SWAP] = SW_INTEL_ATOMIC_MOVE,
    [SW_ATOMIC_ADD] = SW_INTEL_ATOMIC_ADD,
    [SW_ATOMIC_SUB] = SW_INTEL_ATOMIC_SUBTRACT,
    [SW_ATOMIC_AND] = SW_INTEL_ATOMIC_AND,
    [SW_ATOMIC_OR] = SW_INTEL_ATOMIC_OR,
    [SW_ATOMIC_XOR] = SW_INTEL_ATOMIC_XOR,
    [SW_ATOMIC_SMIN] = SW_INTEL_ATOMIC_SIGNED_MIN,
    [SW_ATOMIC_SMAX] = SW_INTEL_ATOMIC_SIGNED_MAX,
    [SW_ATOMIC_UMIN] = SW_INTEL_ATOMIC_UNSIGNED_MIN,
    [SW_ATOMIC_UMAX] = SW_INTEL_ATOMIC_UNSIGNED_MAX,
};

static bool is_long_pointer(sw_type type)
{
    return sw_is_pointer(type) && sw_type_bits(type) == 64;
}

static unsigned own_origin(const sw_intel_selector *selector, const sw_inst *inst)
{
    const sw_signature *signature = &selector->function->signature;
    if (inst->op == SW_OP_ARGUMENT_BLOCK)
        return SW_INTEL_FROM_ARGUMENTS;
    if (inst->op == SW_OP_KERNEL_PARAMETER && is_long_pointer(inst->type) &&
        selector->writer->target->has_wide_addresses)
        for (uint32_t i = 0; i < SW_MIN(signature->parameters.count, SW_INTEL_FROM_ARGUMENTS); i++)
            if (signature->parameters.items[i].offset == inst->immediate &&
                signature->parameters.items[i].kind == SW_PARAMETER_BUFFER)
                return i;
    return SW_INTEL_FROM_ANYWHERE;
}

void sw_intel_find_origins(sw_intel_selector *selector)
{
    const sw_function *function = selector->function;
    sw_arena *scratch = sw_scratch(function);
    sw_edges flows = {0};
    selector->origins = SW_NEW(scratch, uint64_t, function->value_limit);
    for (sw_value value = 1; value < function->value_limit; value++) {
        const sw_inst *inst = sw_inst_of(function, value);
        bool is_copy =
            inst->op == SW_OP_SPACE_CAST || inst->op == SW_OP_BITCAST || inst->op == SW_OP_PER_LANE;
        sw_arg_span passed = is_copy ? (sw_arg_span){0, 1} : sw_passed_pointers(inst);
        if (!is_long_pointer(inst->type) || passed.end == 0)
            selector->origins[value] = inst->op == SW_OP_UNDEFINED && is_long_pointer(inst->type)
                                           ? 0
                                           : UINT64_C(1) << own_origin(selector, inst);
        else
            for (uint32_t i = passed.first; i < passed.end; i++)
                SW_PUSH(scratch, &flows, (sw_edge){sw_arg(function, value, i), value});
    }
    sw_spread_sets(scratch, &flows, selector->origins, function->value_limit);
}

static uint8_t surface_of(sw_intel_selector *selector, uint32_t parameter)
{
    sw_ids *surfaces = &selector->kernel->surfaces;
    uint8_t index = 0;
    while (index < surfaces->count && surfaces->items[index] != parameter)
        index++;
    if (index == surfaces->count)
        SW_PUSH(selector->function->arena, surfaces, parameter);
    return index;
}

/* A surface starts on a dword. So does the buffer, if an aligned access lies whole dwords into it. */
static bool proves_buffer_aligned(const sw_function *function, sw_value access)
{
    enum { LONGEST_ADDRESS = 6 };
    sw_value pointer = sw_arg(function, access, 0);
    for (unsigned i = 0; i < LONGEST_ADDRESS && sw_op_of(function, pointer) == SW_OP_POINTER_ADD; i++) {
        if (sw_known_trailing_zeros(function, sw_arg(function, pointer, 1)) < 2)
            return false;
        pointer = sw_arg(function, pointer, 0);
    }
    return sw_op_of(function, pointer) == SW_OP_KERNEL_PARAMETER &&
           sw_inst_of(function, access)->access.alignment_log2 >= 2;
}

static sw_space space_of(const sw_function *function, sw_value access)
{
    return sw_pointer_space(sw_type_of(function, sw_arg(function, access, 0)));
}

/* Sets the message's surface. Only a wide address has a high half. */
static sw_intel_value find_address(sw_intel_selector *selector, sw_value access, sw_intel_message *message)
{
    const sw_function *function = selector->function;
    sw_intel_value pointer = sw_intel_arg(selector, access, 0);
    unsigned origin = sw_intel_origin(selector, sw_arg(function, access, 0));
    sw_space space = space_of(function, access);
    bool is_flat = !selector->writer->target->has_wide_addresses;
    message->surface = space == SW_SPACE_WORKGROUP ? SW_INTEL_LOCAL_MEMORY
                       : is_flat                   ? FLAT_SURFACE
                                                   : SW_INTEL_STATELESS;
    if (space == SW_SPACE_PRIVATE)
        return sw_intel_single(sw_intel_add(selector->writer, selector->private_base, pointer.low));
    if (origin >= SW_INTEL_FROM_ARGUMENTS) {
        message->wide = space != SW_SPACE_WORKGROUP && !is_flat;
        return message->wide ? pointer : sw_intel_single(pointer.low);
    }
    message->surface = surface_of(selector, origin);
    if (proves_buffer_aligned(function, access))
        return sw_intel_single(pointer.offset);
    sw_intel_word start = sw_intel_ask_for(selector->kernel, function->arena, SW_INTEL_BUFFER_OFFSET, origin);
    return sw_intel_single(sw_intel_add(selector->writer, pointer.offset, start));
}

static sw_intel_message describe_access(const sw_intel_selector *selector, sw_value value,
                                        const sw_inst *inst)
{
    unsigned bytes = sw_access_size(selector->function, value);
    if (bytes > 4 && inst->access.ordering != SW_NOT_ATOMIC)
        sw_intel_refuse(selector, value);
    if (inst->op == SW_OP_ATOMIC || inst->op == SW_OP_COMPARE_SWAP)
        return (sw_intel_message){.kind = SW_INTEL_MESSAGE_ATOMIC,
                                  .count = 1,
                                  .writes = selector->values[value].use_count == 0,
                                  .atomic = inst->op == SW_OP_ATOMIC ? atomics[inst->access.atomic]
                                                                     : SW_INTEL_ATOMIC_COMPARE_WRITE};
    bool by_bytes = bytes < 4 || (bytes == 4 && inst->access.alignment_log2 < 2);
    return (sw_intel_message){.kind = by_bytes ? SW_INTEL_MESSAGE_BYTES : SW_INTEL_MESSAGE_UNTYPED,
                              .count = (uint8_t)(by_bytes ? bytes : bytes / 4),
                              .writes = inst->op == SW_OP_STORE};
}

/* The address and the data are one payload on Gen7. On Gen12 they are two, which must not overlap. */
static void use_payload(sw_intel_selector *selector, sw_intel_draft *draft, sw_value access,
                        sw_intel_value address)
{
    sw_intel_writer *writer = selector->writer;
    sw_operand *first = NULL;
    sw_virtual offset = 0;
    if (address.high.kind || draft->native.is_scalar) {
        sw_intel_use_source(writer, draft, 0, address.low, true);
        sw_intel_use_source(writer, draft, 1, address.high, true);
    } else {
        offset = sw_intel_in_bank(writer, address.low, SW_BANK_VECTOR);
        sw_intel_use_source(writer, draft, 0, sw_intel_virtual(offset), false);
        first = writer->target->generation == SW_INTEL_GEN12 ? NULL : draft->uses;
    }
    for (uint32_t i = 1; i < sw_inst_of(selector->function, access)->arg_count; i++) {
        sw_intel_value data = sw_intel_arg(selector, access, i);
        for (sw_intel_word word = data.low; word.kind; word = data.high, data.high.kind = SW_INTEL_NOTHING) {
            sw_virtual part = sw_intel_in_bank(writer, word, SW_BANK_VECTOR);
            if (part == offset)
                part = sw_intel_move(writer, SW_INTEL_UD, sw_intel_virtual(part)).number;
            sw_operand *use = sw_intel_use(writer, draft, SW_INTEL_DATA, part);
            use->size = 0;
            first = first ? first : use;
            first->size++;
        }
    }
}

static sw_intel_value select_access(sw_intel_selector *selector, sw_value value, const sw_inst *inst)
{
    sw_intel_writer *writer = selector->writer;
    sw_intel_draft draft;
    sw_intel_begin(&draft, SW_INTEL_ACCESS, SW_INTEL_SEND, SW_INTEL_UD);
    sw_intel_message *message = &draft.native.message;
    *message = describe_access(selector, value, inst);
    sw_intel_value address = find_address(selector, value, message), result = {0};
    if (message->wide && message->kind == SW_INTEL_MESSAGE_UNTYPED)
        message->kind = SW_INTEL_MESSAGE_DWORDS;
    draft.native.is_scalar = inst->op == SW_OP_LOAD && !selector->avoids_scalars &&
                             !sw_bits_has(selector->divergence->values, value);
    use_payload(selector, &draft, value, address);
    unsigned count = message->writes ? 0 : message->kind == SW_INTEL_MESSAGE_BYTES ? 1 : message->count;
    if (count > 0)
        result.low = sw_intel_define(writer, &draft, SW_INTEL_RESULT, count, 0);
    if (sw_type_bits(inst->type) == 64)
        result.high = sw_intel_virtual(result.low.number + 1);

    sw_space space = space_of(selector->function, value);
    uint8_t memory = space == SW_SPACE_WORKGROUP ? SW_WORKGROUP_MEMORY
                     : space == SW_SPACE_PRIVATE ? SW_PRIVATE_MEMORY
                                                 : SW_GLOBAL_MEMORY;
    sw_machine_inst *made = sw_intel_finish(writer, &draft);
    made->traits = sw_has_effect(inst) ? SW_HAS_EFFECT : inst->flags & SW_INVARIANT ? SW_RISES_FREELY : 0;
    made->reads = inst->op == SW_OP_STORE ? 0 : memory;
    made->writes = sw_has_effect(inst) ? memory : 0;
    made->queue = count > 0 && !draft.native.is_scalar ? memory : 0;
    selector->kernel->has_atomics |= message->kind == SW_INTEL_MESSAGE_ATOMIC && memory == SW_GLOBAL_MEMORY;
    return result;
}

void sw_intel_shorten_loads(sw_machine *machine, const bool *is_needed)
{
    SW_EACH (block, &machine->blocks) {
        SW_EACH (entry, &block->insts) {
            sw_machine_inst *inst = *entry;
            sw_intel_native *native = inst->native;
            if (native->form != SW_INTEL_ACCESS || inst->traits & SW_HAS_EFFECT)
                continue;
            uint8_t count = inst->definition_count;
            while (!is_needed[inst->operands[count - 1].value])
                count--;
            if (count == inst->definition_count || (count == 3 && native->message.wide))
                continue;
            memmove(inst->operands + count, inst->operands + inst->definition_count,
                    (size_t)(inst->operand_count - inst->definition_count) * sizeof(sw_operand));
            inst->operand_count = (uint8_t)(inst->operand_count - inst->definition_count + count);
            inst->definition_count = native->message.count = count;
            inst->operands[0].size = native->is_scalar ? 1 : count;
        }
    }
}

/* An offset is kept within the block, so that no other register can be read. */
static sw_intel_value load_arguments(sw_intel_selector *selector, sw_value value)
{
    sw_intel_writer *writer = selector->writer;
    sw_intel_word offset = sw_intel_arg(selector, value, 0).offset;
    unsigned bytes = sw_access_size(selector->function, value), unit = SW_MIN(bytes, 4);
    uint32_t room = (uint32_t)sw_align_up(selector->function->signature.size, SW_INTEL_REGISTER_BYTES);
    uint32_t last = room > bytes ? room - bytes : 0;
    if (offset.kind == SW_INTEL_NUMBER)
        return sw_intel_read_arguments(writer, SW_MIN(offset.number, last), bytes);
    offset = sw_intel_extreme(writer, SW_INTEL_LT, SW_INTEL_UD, offset, sw_intel_number(last));
    sw_intel_word words[MOST_DWORDS] = {{0}};
    for (unsigned i = 0; i < bytes / unit; i++) {
        sw_intel_word base = sw_intel_read_arguments(writer, 4 * i, 4).low;
        words[i] = sw_intel_pick(writer,
                                 sw_intel_as(base, unit == 4   ? SW_INTEL_UD
                                                   : unit == 2 ? SW_INTEL_UW
                                                               : SW_INTEL_UB),
                                 offset);
    }
    /* A tuple is its first virtual, and the others follow. */
    SW_ASSERT(sw_context_of(selector->function),
              words[bytes / unit - 1].number == words[0].number + bytes / unit - 1);
    return sw_intel_pair(words[0], bytes == 8 ? words[1] : SW_INTEL_NO_WORD);
}

static void write_in_order(sw_intel_writer *writer, sw_intel_form form, uint8_t surface)
{
    sw_intel_draft draft;
    sw_intel_begin(&draft, form, form == SW_INTEL_PLAIN ? SW_INTEL_NOP : SW_INTEL_SEND, SW_INTEL_UD);
    draft.native.message.surface = surface;
    sw_machine_inst *made = sw_intel_finish(writer, &draft);
    made->traits = SW_HAS_EFFECT;
    made->reads = made->writes = SW_ANY_MEMORY;
}

/* A thread's messages keep their order, so within one only the scheduler has to be held back. */
static void write_fence(sw_intel_selector *selector, sw_scope scope)
{
    sw_intel_writer *writer = selector->writer;
    write_in_order(writer, scope < SW_SCOPE_WORKGROUP ? SW_INTEL_PLAIN : SW_INTEL_FENCE, 0);
    if (scope >= SW_SCOPE_WORKGROUP && selector->kernel->has_local_memory &&
        writer->target->generation == SW_INTEL_GEN12)
        write_in_order(writer, SW_INTEL_FENCE, SW_INTEL_LOCAL_MEMORY);
}

sw_intel_value sw_intel_select_memory(sw_intel_selector *selector, sw_value value, const sw_inst *inst)
{
    sw_intel_value result = {0};
    sw_access access = inst->access;
    if (inst->op == SW_OP_COPY_MEMORY || inst->op == SW_OP_FILL_MEMORY)
        sw_intel_refuse(selector, value);
    if (inst->op == SW_OP_FENCE) {
        write_fence(selector, access.scope);
    } else if (inst->op == SW_OP_BARRIER) {
        write_in_order(selector->writer,
                       access.scope < SW_SCOPE_WORKGROUP ? SW_INTEL_PLAIN : SW_INTEL_BARRIER, 0);
        selector->kernel->has_barrier |= access.scope >= SW_SCOPE_WORKGROUP;
    } else if (inst->op == SW_OP_LOAD &&
               sw_intel_origin(selector, sw_arg(selector->function, value, 0)) == SW_INTEL_FROM_ARGUMENTS) {
        result = load_arguments(selector, value);
    } else {
        if (access.ordering & SW_RELEASE)
            write_fence(selector, access.scope);
        result = select_access(selector, value, inst);
        if (access.ordering & SW_ACQUIRE && inst->op != SW_OP_STORE)
            write_fence(selector, access.scope);
    }
    return result;
}
