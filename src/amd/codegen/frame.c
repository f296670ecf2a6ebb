/* frame.c - initial registers (for a kernel, as LLVM's AMDGPUUsage lays them out) and spill slots.
 *
 * Private memory is reached with scratch instructions rather than through a buffer resource. That frees four
 * SGPRs, takes scalar addresses as they are, and is the only way on later generations. */
#include "amd/codegen/frame.h"

#include "amd/codegen/memory_rules.h"

enum { PACKED_ID_BITS = 10, FEWEST_SET_SGPRS = 16 };
enum { HWREG_FLAT_SCRATCH = 20 | (32 - 1) << 11 }; /* the low half, at full width; the high one is next */

static const uint8_t user_sgpr_bits[] = {SW_AMD_USER_DISPATCH_POINTER, SW_AMD_USER_QUEUE_POINTER,
                                         SW_AMD_USER_KERNARG_POINTER, SW_AMD_USER_DISPATCH_ID,
                                         SW_AMD_USER_FLAT_SCRATCH_INIT};

static sw_amd_value from_register(sw_amd_writer *writer, sw_amd_frame *frame, sw_amd_input input)
{
    if (!frame->inputs[input].low) {
        bool is_pair = input < SW_AMD_INPUT_WORKGROUP_ID;
        sw_bank bank = input < SW_AMD_INPUT_LOCAL_ID ? SW_BANK_SCALAR : SW_BANK_VECTOR;
        sw_virtual first = sw_new_virtuals(writer->machine, bank, is_pair ? 2 : 1);
        frame->inputs[input] = sw_amd_pair(first, is_pair ? first + 1 : 0);
    }
    return frame->inputs[input];
}

sw_amd_value sw_amd_past_spills(sw_amd_writer *writer, sw_amd_frame *frame)
{
    bool is_kernel = frame->function->is_kernel;
    sw_amd_draft draft;
    sw_amd_begin(&draft, is_kernel ? SW_S_MOV_B32 : SW_S_ADD_I32);
    draft.native.sources[0] = SW_AMD_LITERAL;
    draft.native.literal = is_kernel ? (uint32_t)frame->private_limit : 0;
    if (!is_kernel)
        sw_amd_use_value(writer, &draft, 1, SW_BANK_SCALAR,
                         from_register(writer, frame, SW_AMD_INPUT_SAVE_POINTER));
    sw_amd_value result = sw_amd_finish_with_result(writer, &draft, SW_BANK_SCALAR, 1);
    SW_PUSH(writer->machine->arena, &frame->past_spills,
            SW_LAST(&writer->machine->blocks.items[writer->block].insts)->native);
    return result;
}

static sw_amd_value find_hidden_arguments(sw_amd_writer *writer, sw_amd_frame *frame)
{
    sw_amd_value base = from_register(writer, frame, SW_AMD_INPUT_KERNARG_POINTER);
    uint32_t offset = (uint32_t)sw_align_up(frame->function->signature.size, SW_AMD_HIDDEN_ALIGNMENT);
    frame->uses_hidden_arguments = true;
    sw_virtual low =
        sw_amd_alu2(writer, SW_S_ADD_U32, sw_amd_word(base.low), sw_amd_number(writer, offset)).low;
    return sw_amd_pair(
        low, sw_amd_alu2(writer, SW_S_ADDC_U32, sw_amd_word(base.high), sw_amd_number(writer, 0)).low);
}

/* The fields of the ids that the kernel does not ask for are zero. */
static sw_amd_value unpack_id(sw_amd_writer *writer, sw_amd_frame *frame, unsigned axis)
{
    sw_amd_value all = from_register(writer, frame, SW_AMD_INPUT_LOCAL_ID);
    if (axis > 0)
        return sw_amd_alu3(writer, SW_V_BFE_U32, all, sw_amd_number(writer, PACKED_ID_BITS * axis),
                           sw_amd_number(writer, PACKED_ID_BITS));
    return sw_amd_alu2(writer, SW_V_AND_B32, sw_amd_number(writer, (1U << PACKED_ID_BITS) - 1), all);
}

sw_amd_value sw_amd_input_value(sw_amd_writer *writer, sw_amd_frame *frame, sw_amd_input input)
{
    if (frame->packed_ids > 1 && input >= SW_AMD_INPUT_LOCAL_ID && input < SW_AMD_INPUT_STACK)
        return unpack_id(writer, frame, input - SW_AMD_INPUT_LOCAL_ID);
    switch (frame->function->is_kernel ? input : SW_AMD_INPUT_COUNT) {
    case SW_AMD_INPUT_HIDDEN_ARGUMENTS: return find_hidden_arguments(writer, frame);
    case SW_AMD_INPUT_PRIVATE_LIMIT: return sw_amd_number(writer, (uint32_t)frame->private_limit);
    case SW_AMD_INPUT_WORKGROUP_BYTES: return sw_amd_number(writer, (uint32_t)frame->workgroup_bytes);
    case SW_AMD_INPUT_SAVE_LIMIT:
        return sw_amd_alu2(writer, SW_S_ADD_I32, sw_amd_past_spills(writer, frame),
                           sw_amd_number(writer, frame->callees->stack_bytes));
    default: return from_register(writer, frame, input);
    }
}

void sw_amd_drop_unneeded_inputs(sw_amd_frame *frame, const bool *needed)
{
    for (sw_amd_value *input = frame->inputs; input != frame->inputs + SW_AMD_INPUT_COUNT; input++)
        if (!needed[input->low] && !(input->high && needed[input->high]))
            *input = SW_AMD_NO_VALUE;
}

/* Returns how many registers it takes. */
static unsigned define_input(sw_amd_writer *writer, sw_amd_draft *draft, sw_amd_value input, unsigned at)
{
    if (!input.low)
        return 0;
    sw_operand *group = sw_amd_define(writer, draft, SW_AMD_NO_SLOT, input.low, input.high ? 2 : 1);
    group->flags |= SW_FIXED;
    group->assigned = (uint8_t)at;
    return group->size;
}

static sw_machine_insts empty_entry_block(sw_amd_writer *writer)
{
    sw_machine_insts body = writer->machine->blocks.items[0].insts;
    writer->machine->blocks.items[0].insts = (sw_machine_insts){0};
    writer->block = 0;
    return body;
}

static void append_to_entry(sw_amd_writer *writer, const sw_machine_insts *body)
{
    sw_machine_insts *insts = &writer->machine->blocks.items[0].insts;
    SW_RESERVE(writer->machine->arena, insts, (size_t)insts->count + body->count);
    SW_EACH (inst, body)
        insts->items[insts->count++] = *inst;
}

void sw_amd_define_vector_inputs(sw_amd_writer *writer, sw_amd_frame *frame, sw_amd_kernel *kernel)
{
    sw_machine_insts body = empty_entry_block(writer);
    sw_amd_draft draft;
    sw_amd_begin(&draft, SW_AMD_NO_OPCODE);
    kernel->work_item_ids = 1;
    for (sw_amd_input input = SW_AMD_INPUT_LOCAL_ID; input < SW_AMD_INPUT_COUNT; input++)
        if (define_input(writer, &draft, frame->inputs[input], sw_amd_input_register(input)) &&
            input < SW_AMD_INPUT_STACK)
            kernel->work_item_ids = (uint8_t)SW_MAX(input - SW_AMD_INPUT_LOCAL_ID + 1, frame->packed_ids);
    sw_amd_finish(writer, &draft);
    append_to_entry(writer, &body);
}

/* GFX9 names FLAT_SCRATCH as a scalar register; RDNA2 has made it a hardware register. */
static void set_up_scratch(sw_amd_writer *writer, const sw_amd_frame *frame)
{
    sw_amd_value base = frame->inputs[SW_AMD_INPUT_SCRATCH_BASE], halves[2];
    const sw_amd_value terms[2][2] = {{sw_amd_word(base.low), frame->inputs[SW_AMD_INPUT_WAVE_OFFSET]},
                                      {sw_amd_word(base.high), sw_amd_number(writer, 0)}};
    sw_amd_draft draft;
    for (unsigned half = 0; half < 2; half++) {
        sw_amd_begin(&draft, half ? SW_S_ADDC_U32 : SW_S_ADD_U32);
        if (!sw_amd_is_rdna(writer->target))
            draft.native.destinations[0] = (uint16_t)(SW_AMD_FLAT_SCRATCH + half);
        halves[half] = sw_amd_finish_alu(writer, &draft, terms[half], NULL);
    }
    for (unsigned half = 0; half < 2 && sw_amd_is_rdna(writer->target); half++) {
        sw_amd_begin(&draft, SW_S_SETREG_B32);
        draft.native.immediate = (int32_t)(HWREG_FLAT_SCRATCH + half);
        sw_amd_use_value(writer, &draft, 0, SW_BANK_SCALAR, halves[half]);
        sw_amd_finish(writer, &draft);
    }
}

static void set_spill_base(sw_amd_writer *writer, const sw_amd_frame *frame)
{
    sw_amd_draft draft;
    sw_amd_begin(&draft, SW_S_MOV_B32);
    draft.native.sources[0] = SW_AMD_LITERAL;
    draft.native.literal = sw_virtual_of(writer->machine, frame->spill_base)->bits;
    sw_amd_define(writer, &draft, 0, frame->spill_base, 1);
    sw_amd_finish(writer, &draft);
}

static void note_launch_inputs(const sw_amd_target *target, const sw_amd_frame *frame, sw_amd_kernel *kernel)
{
    for (unsigned input = 0; input < SW_COUNT_OF(user_sgpr_bits); input++)
        if (frame->inputs[input].low)
            kernel->user_sgprs |= user_sgpr_bits[input];
    for (unsigned axis = 0; axis < 3; axis++)
        if (frame->inputs[SW_AMD_INPUT_WORKGROUP_ID + axis].low)
            kernel->workgroup_ids |= (uint8_t)(1U << axis);
    if (target->features & SW_AMD_USER_SGPR_BUG && target->wave_size == 32)
        kernel->unused_user_sgprs = (uint8_t)(FEWEST_SET_SGPRS - sw_amd_user_sgpr_count(kernel->user_sgprs) -
                                              sw_bit_count(kernel->workgroup_ids));
}

void sw_amd_define_scalar_inputs(sw_amd_writer *writer, sw_amd_frame *frame, sw_amd_kernel *kernel)
{
    bool is_kernel = frame->function->is_kernel;
    kernel->wave_offset = is_kernel && sw_amd_private_bytes(frame) > 0 &&
                          !(writer->target->features & SW_AMD_ARCHITECTED_SCRATCH);
    if (kernel->wave_offset) {
        sw_amd_input_value(writer, frame, SW_AMD_INPUT_SCRATCH_BASE);
        sw_amd_input_value(writer, frame, SW_AMD_INPUT_WAVE_OFFSET);
    }
    note_launch_inputs(writer->target, frame, kernel);
    sw_note_origin(writer->machine, SW_ROLE_SETUP, 0);
    sw_machine_insts body = empty_entry_block(writer);
    sw_amd_draft draft;
    sw_amd_begin(&draft, SW_AMD_NO_OPCODE);
    for (unsigned input = 0, next = 0; input < SW_AMD_INPUT_LOCAL_ID; input++) {
        next += input == SW_AMD_INPUT_WORKGROUP_ID ? kernel->unused_user_sgprs : 0;
        next += define_input(writer, &draft, frame->inputs[input],
                             is_kernel ? next : sw_amd_input_register(input));
    }
    sw_amd_finish(writer, &draft);
    if (kernel->wave_offset)
        set_up_scratch(writer, frame);
    if (is_kernel && frame->spill_base)
        set_spill_base(writer, frame);
    append_to_entry(writer, &body);
}

void sw_amd_reserve_spill_slots(sw_amd_writer *writer, sw_amd_frame *frame, uint32_t count)
{
    const sw_function *function = frame->function;
    frame->spill_bytes = 4 * count;
    if (count == 0)
        return;
    if (function->is_kernel) {
        frame->spill_base =
            sw_new_constant(writer->machine, SW_BANK_SCALAR, SW_CONSTANT, (uint32_t)frame->private_limit);
        return;
    }
    /* Reaching further takes an addition, which would overwrite SCC wherever the allocator had put the move.
     */
    uint32_t reach = sw_amd_scratch_reach(writer->target);
    if (frame->spill_bytes > reach)
        sw_fail(sw_context_of(function), SW_UNSUPPORTED, function->place,
                "function %s keeps %u registers in memory at once, and more than %u are not supported "
                "outside a kernel: mark it alwaysinline",
                function->name, count, reach / 4);
    frame->spill_base = from_register(writer, frame, SW_AMD_INPUT_SAVE_POINTER).low;
}

/* Only functions that may recur test the save pointer, as they begin. From a test that passes to one that
 * fails it rises by one chain of other calls at most, and then by the frame in which that test is made. */
uint64_t sw_amd_private_bytes(const sw_amd_frame *frame)
{
    bool may_recur = frame->called.inputs >> SW_AMD_INPUT_SAVE_LIMIT & 1;
    return frame->private_limit + frame->spill_bytes +
           (may_recur ? frame->callees->stack_bytes + 2 * frame->callees->all.saved_bytes
                      : frame->called.saved_bytes);
}

void sw_amd_write_exit(sw_amd_writer *writer, sw_amd_frame *frame)
{
    static const sw_amd_input kept[] = {SW_AMD_INPUT_RETURN_ADDRESS, SW_AMD_INPUT_SAVE_POINTER};
    sw_amd_draft draft;
    sw_amd_begin(&draft, frame->function->is_kernel ? SW_S_ENDPGM : SW_S_SETPC_B64);
    for (unsigned i = 0; !frame->function->is_kernel && i < SW_COUNT_OF(kept); i++) {
        sw_operand *group = sw_amd_use_value(writer, &draft, i == 0 ? 0 : SW_AMD_NO_SLOT, SW_BANK_SCALAR,
                                             from_register(writer, frame, kept[i]));
        group->flags |= SW_FIXED;
        group->assigned = (uint8_t)sw_amd_input_register(kept[i]);
    }
    sw_amd_finish(writer, &draft);
}

void sw_amd_close_frame(sw_amd_frame *frame, uint32_t lane_vgprs)
{
    if (!frame->function->is_kernel)
        frame->spill_bytes += 4 * lane_vgprs;
    SW_EACH (inst, &frame->past_spills)
        (*inst)->literal += frame->spill_bytes;
}

static void address_slot(sw_amd_writer *writer, const sw_amd_frame *frame, sw_amd_draft *draft,
                         sw_location slot)
{
    uint32_t offset = 4 * (slot - SW_FIRST_SLOT), far = offset & -sw_amd_scratch_reach(writer->target);
    sw_virtual base =
        far ? sw_amd_immediate(writer, (uint32_t)frame->private_limit + far) : frame->spill_base;
    sw_amd_use(writer, draft, 2, SW_BANK_SCALAR, &base, 1);
    draft->native.immediate = (int32_t)(offset - far);
}

void sw_amd_write_vector_move(sw_amd_writer *writer, const sw_amd_frame *frame, const sw_move *move)
{
    sw_amd_draft draft;
    bool is_constant = move->from == SW_NO_LOCATION;
    if (move->to >= SW_FIRST_SLOT) {
        sw_amd_begin(&draft, SW_SCRATCH_STORE_DWORD);
        draft.native.sources[1] = (uint16_t)(SW_AMD_VGPR + move->from);
        address_slot(writer, frame, &draft, move->to);
    } else if (is_constant || move->from < SW_FIRST_SLOT) {
        sw_amd_begin(&draft, SW_V_MOV_B32);
        draft.native.sources[0] = (uint16_t)(is_constant ? SW_AMD_LITERAL : SW_AMD_VGPR + move->from);
        draft.native.literal = sw_virtual_of(writer->machine, move->value)->bits;
    } else {
        sw_amd_begin(&draft, SW_SCRATCH_LOAD_DWORD);
        address_slot(writer, frame, &draft, move->from);
    }
    if (move->to < SW_FIRST_SLOT)
        draft.native.destinations[0] = (uint16_t)(SW_AMD_VGPR + move->to);
    sw_amd_finish(writer, &draft);
    sw_note_as_move(writer->machine, move);
}
