/* emit_messages.c - sends, and putting their payloads together. */
#include "intel/codegen/emitter.h"

enum { BARRIER_DWORD = 2 };

static sw_intel_operand header(void)
{
    return sw_intel_grf(0, 0, SW_INTEL_UD, 1);
}

static sw_intel_operand dword(uint32_t value)
{
    return sw_intel_immediate(value, SW_INTEL_UD);
}

static void put_send(sw_intel_emitter *emitter, sw_intel_instruction send, sw_intel_message message,
                     sw_intel_operand reply, sw_intel_operand payload, sw_intel_operand data)
{
    message.lanes = SW_MAX(send.size, SW_INTEL_PART);
    send.destination = reply;
    send.sources[0] = payload;
    send.sources[1] = emitter->target->generation == SW_INTEL_GEN12 ? data : SW_INTEL_NONE;
    send.sources[2] = SW_INTEL_NONE;
    const char *problem = sw_intel_set_message(emitter->target, &message, &send);
    if (problem)
        sw_fail(emitter->arena->context, SW_INTERNAL_ERROR, emitter->kernel->source->place,
                "internal error: %s", problem);
    sw_intel_put(emitter, send);
}

/* A wide address has its halves side by side, so 8 lanes fill the two registers that an operand may span. */
static void stage_address(sw_intel_emitter *emitter, sw_intel_instruction part, unsigned first_register)
{
    bool is_wide = !sw_intel_is_null(part.sources[1]);
    for (unsigned half = 0; half <= is_wide; half++)
        sw_intel_put_move(emitter, part,
                          sw_intel_grf(SW_INTEL_STAGING + first_register, 4 * half, SW_INTEL_UD, 1 + is_wide),
                          part.sources[half]);
}

static void emit_scalar_load(sw_intel_emitter *emitter, const sw_intel_placed *placed)
{
    sw_intel_operand staged = sw_intel_staging(0, SW_INTEL_UD, 1);
    stage_address(emitter, placed->plain, 0);
    put_send(emitter, placed->plain, placed->native->message, staged, staged, SW_INTEL_NONE);
    for (unsigned i = 0; i < placed->inst->definition_count; i++) {
        const sw_operand *result = &placed->inst->operands[i];
        if (!(result->flags & SW_DIES))
            sw_intel_put_move(emitter, placed->plain,
                              sw_intel_register(emitter, SW_BANK_SCALAR, result->assigned),
                              sw_intel_staging(i, SW_INTEL_UD, 0));
    }
}

/* These take only 8 lanes, so the operands of each 8 are brought together. */
static void emit_wide_atomic(sw_intel_emitter *emitter, const sw_intel_placed *placed)
{
    unsigned operands = sw_intel_atomic_operands(placed->native->message.atomic), lanes = placed->plain.size;
    for (unsigned first = 0; first < lanes; first += SW_INTEL_PART) {
        sw_intel_instruction part = sw_intel_part_of(placed->plain, first);
        stage_address(emitter, part, 0);
        for (unsigned i = 0; i < operands; i++)
            sw_intel_put_move(emitter, part, sw_intel_staging(2 + i, SW_INTEL_UD, 1),
                              sw_intel_from_lane(placed->data, i * lanes + first));
        put_send(emitter, part, placed->native->message, part.destination,
                 sw_intel_staging(0, SW_INTEL_UD, 1), sw_intel_staging(2, SW_INTEL_UD, 1));
    }
}

void sw_intel_emit_access(sw_intel_emitter *emitter, const sw_intel_placed *placed)
{
    sw_intel_message message = placed->native->message;
    const sw_intel_instruction *plain = &placed->plain;
    if (message.writes || message.kind == SW_INTEL_MESSAGE_ATOMIC)
        *(message.surface == SW_INTEL_LOCAL_MEMORY ? &emitter->writes_local : &emitter->writes_global) = true;
    if (placed->native->is_scalar) {
        emit_scalar_load(emitter, placed);
    } else if (message.wide && message.kind == SW_INTEL_MESSAGE_ATOMIC) {
        emit_wide_atomic(emitter, placed);
    } else {
        for (unsigned first = 0; message.wide && first < plain->size; first += SW_INTEL_PART)
            stage_address(emitter, sw_intel_part_of(*plain, first), 2 * first / SW_INTEL_PART);
        put_send(emitter, *plain, message, plain->destination,
                 message.wide ? sw_intel_staging(0, SW_INTEL_UD, 1) : plain->sources[0], placed->data);
    }
}

static void copy_header(sw_intel_emitter *emitter, sw_intel_operand to)
{
    sw_intel_put_move(emitter, sw_intel_unmasked(emitter, SW_INTEL_PART), to, header());
}

static sw_intel_operand far_addresses(void)
{
    return sw_intel_grf(SW_INTEL_FAR_ADDRESSES, 0, SW_INTEL_UD, 1);
}

/* The slots end the thread's part of the buffer. Each lane gets the address that it would have in slot 0. */
void sw_intel_emit_far_addresses(sw_intel_emitter *emitter)
{
    const sw_intel_kernel *kernel = emitter->kernel;
    const sw_intel_payload_field *base = kernel->fields.items;
    while (base->kind != SW_INTEL_PRIVATE_BASE)
        base++;
    sw_intel_instruction once = sw_intel_unmasked(emitter, 1),
                         all = sw_intel_unmasked(emitter, kernel->lanes);
    sw_intel_operand addresses = far_addresses(), sum = sw_intel_staging(2, SW_INTEL_UD, 0),
                     apart = sw_intel_staging(3, SW_INTEL_UD, 0);
    all.destination = sw_intel_staging(2, SW_INTEL_UD, 1);
    sw_intel_emit_lane_index(emitter, &all);
    sw_intel_put_like(emitter, all, SW_INTEL_SHL, addresses, all.destination, dword(2));
    sw_intel_put_like(emitter, once, SW_INTEL_AND, sum,
                      sw_intel_grf(0, SW_INTEL_SCRATCH_POINTER, SW_INTEL_UD, 0),
                      dword(SW_INTEL_THREAD_NUMBER_MASK));
    sw_intel_put_move(emitter, once, apart, dword(kernel->private_bytes));
    sw_intel_put_like(emitter, once, SW_INTEL_MUL, sum, apart, sw_intel_staging(2, SW_INTEL_UW, 0));
    sw_intel_put_like(emitter, once, SW_INTEL_ADD, sum, sum,
                      sw_intel_grf(SW_INTEL_SHARED_DATA, base->offset, SW_INTEL_UD, 0));
    sw_intel_put_like(emitter, once, SW_INTEL_ADD, sum, sum,
                      dword(kernel->private_bytes - sw_intel_spill_bytes(emitter->registers, kernel->lanes)));
    sw_intel_put_like(emitter, all, SW_INTEL_ADD, addresses, addresses, sum);
}

/* Lanes on different paths share slots as they do registers, so a reload obeys the mask too. */
void sw_intel_emit_spill(sw_intel_emitter *emitter, sw_intel_instruction like, const sw_move *move)
{
    bool writes = move->to >= SW_FIRST_SLOT;
    uint32_t count = emitter->kernel->lanes / SW_INTEL_PART,
             slot = (writes ? move->to : move->from) - SW_FIRST_SLOT;
    sw_intel_message message = {.kind = SW_INTEL_MESSAGE_SCRATCH,
                                .count = (uint8_t)count,
                                .writes = writes,
                                .offset = (uint16_t)(slot * count)};
    sw_intel_operand value = sw_intel_register(emitter, SW_BANK_VECTOR, writes ? move->from : move->to),
                     payload = header();
    emitter->writes_global |= writes;
    uint32_t start = slot * count * SW_INTEL_REGISTER_BYTES;
    if (start >= emitter->kernel->scratch_bytes) {
        message = (sw_intel_message){.kind = SW_INTEL_MESSAGE_UNTYPED, .count = 1, .writes = writes};
        payload = sw_intel_staging(0, SW_INTEL_UD, 1);
        sw_intel_put_like(emitter, like, SW_INTEL_ADD, payload, far_addresses(), dword(start));
        if (writes)
            sw_intel_put_move(emitter, like, sw_intel_staging(count, SW_INTEL_UD, 1), value);
    } else if (writes && emitter->target->generation != SW_INTEL_GEN12) {
        payload = sw_intel_staging(0, SW_INTEL_UD, 1);
        copy_header(emitter, payload);
        sw_intel_put_move(emitter, like, sw_intel_staging(1, SW_INTEL_UD, 1), value);
    }
    put_send(emitter, like, message, writes ? SW_INTEL_NONE : value, payload, writes ? value : SW_INTEL_NONE);
}

/* Reading the reply is what waits for it. */
void sw_intel_emit_fence(sw_intel_emitter *emitter, uint8_t surface)
{
    sw_intel_instruction like = sw_intel_unmasked(emitter, SW_INTEL_PART);
    sw_intel_operand reply = sw_intel_staging(0, SW_INTEL_UD, 1);
    put_send(emitter, like, (sw_intel_message){.kind = SW_INTEL_MESSAGE_FENCE, .surface = surface}, reply,
             header(), SW_INTEL_NONE);
    sw_intel_put_move(emitter, like, SW_INTEL_NONE, reply);
}

void sw_intel_emit_barrier(sw_intel_emitter *emitter)
{
    sw_intel_instruction once = sw_intel_unmasked(emitter, 1);
    sw_intel_operand payload = sw_intel_staging(0, SW_INTEL_UD, 1);
    sw_intel_put_move(emitter, sw_intel_unmasked(emitter, SW_INTEL_PART), payload, dword(0));
    sw_intel_put_like(emitter, once, SW_INTEL_AND, sw_intel_from_lane(payload, BARRIER_DWORD),
                      sw_intel_grf(0, 4 * BARRIER_DWORD, SW_INTEL_UD, 0),
                      dword(sw_intel_barrier_mask(emitter->target)));
    put_send(emitter, once, (sw_intel_message){.kind = SW_INTEL_MESSAGE_BARRIER}, SW_INTEL_NONE, payload,
             SW_INTEL_NONE);
    bool has_sync = emitter->target->generation == SW_INTEL_GEN12;
    once.opcode = has_sync ? SW_INTEL_SYNC : SW_INTEL_WAIT;
    once.function = has_sync ? SW_INTEL_SYNC_BAR : 0;
    sw_intel_put(emitter, once);
}

/* Xe-LP has an erratum, for which Intel's compiler lets no thread end until its writes have finished. */
void sw_intel_emit_end(sw_intel_emitter *emitter)
{
    sw_intel_operand payload = sw_intel_grf(SW_INTEL_REGISTERS - 1, 0, SW_INTEL_UD, 1);
    if (emitter->target->generation == SW_INTEL_GEN12 && emitter->writes_global)
        sw_intel_emit_fence(emitter, 0);
    if (emitter->target->generation == SW_INTEL_GEN12 && emitter->writes_local)
        sw_intel_emit_fence(emitter, SW_INTEL_LOCAL_MEMORY);
    copy_header(emitter, payload);
    put_send(emitter, sw_intel_unmasked(emitter, SW_INTEL_PART),
             (sw_intel_message){.kind = SW_INTEL_MESSAGE_END}, SW_INTEL_NONE, payload, SW_INTEL_NONE);
}
