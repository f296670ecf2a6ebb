/* control.c - branches, barriers and the end of a thread.
 *
 * As in the hardware, every channel has an instruction pointer of its own. A channel that branches is parked
 * at its target, and is on again when the thread gets there. The thread jumps only when no channel is left
 * on, or to repeat a loop. So a wrong JIP leaves channels behind, which the thread's end reports. */
#include "intel/emu/thread.h"

void sw_eu_resume_channels(sw_eu_thread *thread)
{
    thread->next_resume = UINT32_MAX;
    SW_EU_EACH_CHANNEL (channel, thread->parked) {
        uint32_t address = thread->resumes[channel];
        if (address == thread->address) {
            thread->active |= 1u << channel;
            thread->parked &= ~(1u << channel);
        } else if (address > thread->address) {
            thread->next_resume = SW_MIN(thread->next_resume, address);
        }
    }
}

static void park(sw_eu_thread *thread, uint32_t channels, uint32_t address)
{
    SW_EU_EACH_CHANNEL (channel, channels)
        thread->resumes[channel] = address;
    thread->parked |= channels;
    thread->active &= ~channels;
}

static bool is_in_code(sw_eu_thread *thread, uint32_t address)
{
    if (address < thread->core->program->kernel->code_size && address % SW_INTEL_COMPACT_BYTES == 0)
        return true;
    return SW_EU_FAULT(thread, "a branch leads to 0x%x, where there is no instruction", address);
}

static bool go_to(sw_eu_thread *thread, uint32_t address)
{
    thread->address = address;
    sw_eu_resume_channels(thread);
    return is_in_code(thread, address);
}

/* The channels that are on and whose predicate holds. A branch of one channel decides for them all. */
static bool find_takers(sw_eu_thread *thread, const sw_eu_step *step, uint32_t *takers)
{
    const sw_intel_instruction *instruction = &step->instruction;
    uint32_t holds = sw_eu_predicate(thread, instruction);
    if (instruction->size == 1) {
        *takers = holds & 1 ? thread->active : 0;
        return true;
    }
    *takers = thread->active & holds << instruction->first_channel;
    if (thread->active & ~(sw_eu_all_channels(step) << instruction->first_channel))
        return SW_EU_FAULT(thread, "the branch leaves out channels that are on");
    return true;
}

/* The takers go on at the address, and the others wait for them at the next instruction. */
static bool leave_others(sw_eu_thread *thread, const sw_eu_step *step, uint32_t takers, uint32_t address)
{
    park(thread, thread->active & ~takers, step->next_address);
    return go_to(thread, address);
}

/* A break's UIP is the `while`, but its channels wait after it. */
static bool find_loop_exit(sw_eu_thread *thread, uint32_t *address)
{
    const sw_intel_emulated_kernel *kernel = thread->core->program->kernel;
    sw_intel_instruction end;
    if (!is_in_code(thread, *address))
        return false;
    if (sw_intel_decode(kernel->target, kernel->code + *address, kernel->code_size - *address, &end) ||
        end.opcode != SW_INTEL_WHILE)
        return SW_EU_FAULT(thread, "the UIP of a break must lead to a while");
    *address += end.options & SW_INTEL_COMPACTED ? SW_INTEL_COMPACT_BYTES : SW_INTEL_INSTRUCTION_BYTES;
    return true;
}

bool sw_eu_branch(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels)
{
    const sw_intel_instruction *branch = &step->instruction;
    uint32_t jip = step->address + (uint32_t)branch->jip, uip = step->address + (uint32_t)branch->uip;
    if (!find_takers(thread, step, &channels))
        return false;
    switch (branch->opcode) {
    case SW_INTEL_WHILE:
        return channels ? leave_others(thread, step, channels, jip) : go_to(thread, step->next_address);
    case SW_INTEL_IF: park(thread, thread->active & ~channels, jip); break;
    case SW_INTEL_ELSE:
        park(thread, thread->active, branch->options & SW_INTEL_BRANCH_CONTROL ? uip : jip);
        break;
    case SW_INTEL_ENDIF:
    case SW_INTEL_JOIN: break;
    default:
        if (branch->uip <= 0 && channels)
            return leave_others(thread, step, channels, uip);
        if (branch->opcode == SW_INTEL_BREAK && channels && !find_loop_exit(thread, &uip))
            return false;
        park(thread, channels, uip);
    }
    sw_eu_resume_channels(thread);
    return thread->active || go_to(thread, jip);
}

bool sw_eu_jump(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels)
{
    return !channels || go_to(thread, step->address + (uint32_t)step->instruction.jip);
}

bool sw_eu_call(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels)
{
    if (!find_takers(thread, step, &channels))
        return false;
    if (!channels)
        return true;
    sw_eu_set_dword(thread, step->written.begin, step->next_address);
    sw_eu_set_dword(thread, step->written.begin + 4u, channels);
    return leave_others(thread, step, channels, step->address + (uint32_t)step->instruction.jip);
}

/* The thread returns with the last of the channels that called. */
bool sw_eu_return(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels)
{
    uint32_t address = sw_eu_dword(thread, step->read[0].begin);
    uint32_t callers = sw_eu_dword(thread, step->read[0].begin + 4u);
    if (!find_takers(thread, step, &channels))
        return false;
    park(thread, channels, address);
    SW_EU_EACH_CHANNEL (channel, callers)
        if (!(thread->parked >> channel & 1) || thread->resumes[channel] != address)
            address = step->next_address;
    return go_to(thread, address);
}

bool sw_eu_signal(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels)
{
    sw_eu_core *core = thread->core;
    uint32_t named = sw_eu_dword(thread, step->instruction.sources[0].number * SW_INTEL_REGISTER_BYTES + 8u);
    if (!channels)
        return true;
    if ((named & sw_intel_barrier_mask(core->target)) != SW_EU_BARRIER_ID << 24)
        return SW_EU_FAULT(thread,
                           "dword 2 of the payload does not name the workgroup's barrier, as r0.2 did");
    if (thread->has_signalled || thread->notifications)
        return SW_EU_FAULT(thread, "the thread signals the barrier again without having waited for it");
    thread->has_signalled = true;
    if (++core->signalled < core->thread_count)
        return true;
    core->signalled = 0;
    for (sw_eu_thread *other = core->threads; other < core->threads + core->thread_count; other++) {
        other->has_signalled = false;
        if (other->state == SW_EU_WAITING)
            other->state = SW_EU_RUNNING;
        else
            other->notifications++;
    }
    return true;
}

bool sw_eu_wait(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels)
{
    (void)step;
    if (!channels)
        return true;
    if (!thread->notifications && !thread->has_signalled)
        return SW_EU_FAULT(thread, "the thread waits for a barrier that it has not signalled");
    if (thread->notifications)
        thread->notifications--;
    else
        thread->state = SW_EU_WAITING;
    return true;
}

bool sw_eu_end(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels)
{
    const uint8_t *header =
        thread->bytes + (size_t)step->instruction.sources[0].number * SW_INTEL_REGISTER_BYTES;
    (void)channels;
    if (thread->parked) {
        unsigned channel = sw_trailing_zeros(thread->parked);
        thread->core->worker->fault.work_item = channel;
        return SW_EU_FAULT(thread, "the thread ends, but this work-item still waits at 0x%x",
                           thread->resumes[channel]);
    }
    /* The spawner frees the thread's resources by what these say. */
    if (memcmp(header, thread->core->first_bytes, 4) != 0 || header[20] != thread->index)
        return SW_EU_FAULT(thread, "the payload that ends a thread must be a copy of its first r0");
    thread->state = SW_EU_ENDED;
    return true;
}
