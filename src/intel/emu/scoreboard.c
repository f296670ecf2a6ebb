/* scoreboard.c - Gen12 leaves it to the compiler to wait for registers. This checks that it did, on the path
 * that a thread takes.
 *
 * An in-order instruction has finished when a later one has waited for its distance or a shorter one, or when
 * enough others have followed it. A send or math holds its registers until its token is waited for. */
#include <stdio.h>

#include "intel/emu/thread.h"

enum { DEPTH = 10 }; /* beyond this distance, compilers mark nothing */

/* The first byte that both have, or -1. */
static inline int overlap(sw_eu_footprint a, sw_eu_footprint b)
{
    if (a.begin >= b.end || b.begin >= a.end)
        return -1;
    unsigned begin = SW_MAX(a.begin, b.begin), length = SW_MIN(a.end, b.end) - begin;
    uint64_t gaps = (a.gaps ? a.gaps >> (begin - a.begin) : 0) | (b.gaps ? b.gaps >> (begin - b.begin) : 0);
    unsigned first = sw_trailing_zeros(~gaps);
    return first < length ? (int)(begin + first) : -1;
}

static inline int overlap_any(sw_eu_footprint a, const sw_eu_footprint *others, unsigned count)
{
    int byte = -1;
    for (unsigned i = 0; i < count && byte < 0; i++)
        byte = overlap(a, others[i]);
    return byte;
}

static bool report(sw_eu_thread *thread, int byte, const char *use, const sw_eu_step *earlier,
                   const char *its_use, const char *mark, unsigned number)
{
    char cure[24];
    snprintf(cure, sizeof cure, *mark ? "$%u.%s" : "@%u%s",
             *mark ? number : SW_MIN(number, SW_INTEL_MAX_DISTANCE), mark);
    return SW_EU_FAULT(thread, "r%d is %s before the %s at 0x%x has %s it: the scoreboard needs %s",
                       byte / SW_INTEL_REGISTER_BYTES, use,
                       sw_intel_opcodes[earlier->instruction.opcode].mnemonic, earlier->address, its_use,
                       cure);
}

/* One unit reads its messages in order, though it may answer them in any. */
static bool share_unit(const sw_intel_instruction *a, const sw_intel_instruction *b)
{
    return a->opcode == b->opcode && (a->opcode == SW_INTEL_MATH || a->function == b->function);
}

static uint32_t channels_on(const sw_eu_thread *thread, const sw_eu_step *step)
{
    return step->instruction.options & SW_INTEL_NO_MASK ? UINT32_MAX : thread->active;
}

static bool check_tokens(sw_eu_thread *thread, const sw_eu_step *step, sw_eu_footprint written,
                         const sw_eu_footprint *read, unsigned read_count)
{
    const sw_eu_scoreboard *board = &thread->scoreboard;
    int byte;
    SW_EU_EACH_CHANNEL (number, board->writing) {
        const struct sw_eu_token *token = &board->tokens[number];
        /* One side of a branch may read its own channels of a register that the other side is still loading.
         */
        if ((byte = overlap_any(token->written, read, read_count)) >= 0 &&
            (token->channels & channels_on(thread, step)))
            return report(thread, byte, "read", token->step, "written", "dst", number);
        if ((byte = overlap(token->written, written)) >= 0)
            return report(thread, byte, "overwritten", token->step, "written", "dst", number);
    }
    SW_EU_EACH_CHANNEL (number, board->reading) {
        const struct sw_eu_token *token = &board->tokens[number];
        if ((byte = overlap_any(written, token->read, 2)) >= 0 &&
            !share_unit(&step->instruction, &token->step->instruction))
            return report(thread, byte, "overwritten", token->step, "read", "src", number);
    }
    return true;
}

static bool check_closely(sw_eu_thread *thread, const sw_eu_step *step, sw_eu_footprint written,
                          const sw_eu_footprint *read, unsigned read_count)
{
    const sw_eu_scoreboard *board = &thread->scoreboard;
    bool is_unordered = sw_intel_is_unordered(&step->instruction);
    int byte;
    for (unsigned distance = 1; distance <= board->issued - board->finished; distance++) {
        const sw_eu_step *earlier = board->in_order[(board->issued - distance) % SW_EU_PIPELINE];
        if ((byte = overlap_any(earlier->written, read, read_count)) >= 0)
            return report(thread, byte, "read", earlier, "written", "", distance);
        if (is_unordered && (byte = overlap(earlier->written, written)) >= 0)
            return report(thread, byte, "overwritten", earlier, "written", "", distance);
        if (is_unordered && (byte = overlap_any(written, earlier->read, 3)) >= 0)
            return report(thread, byte, "overwritten", earlier, "read", "", distance);
    }
    return check_tokens(thread, step, written, read, read_count);
}

/* Nearly always false, which saves looking at the bytes. */
static bool may_clash(const sw_eu_scoreboard *board, const sw_eu_step *step, uint64_t written, uint64_t read)
{
    uint64_t being_written = 0, being_read = 0,
             overwritten = sw_intel_is_unordered(&step->instruction) ? written : 0;
    for (uint32_t at = board->finished; at != board->issued; at++) {
        being_written |= board->in_order[at % SW_EU_PIPELINE]->written_outline;
        being_read |= board->in_order[at % SW_EU_PIPELINE]->read_outline;
    }
    return (being_written & (read | overwritten)) || (being_read & overwritten) ||
           (board->written_outline & (read | written)) || (board->read_outline & written);
}

bool sw_eu_check_footprints(sw_eu_thread *thread, const sw_eu_step *step, sw_eu_footprint written,
                            const sw_eu_footprint *read, unsigned read_count)
{
    uint64_t read_outline = 0;
    for (unsigned i = 0; i < read_count; i++)
        read_outline |= sw_eu_outline(read[i]);
    return !may_clash(&thread->scoreboard, step, sw_eu_outline(written), read_outline) ||
           check_closely(thread, step, written, read, read_count);
}

static void wait_for_tokens(sw_eu_scoreboard *board, uint32_t tokens, bool for_results)
{
    SW_EU_EACH_CHANNEL (number, tokens & (board->reading | board->writing)) {
        const struct sw_eu_token *token = &board->tokens[number];
        SW_EU_EACH_CHANNEL (other, board->reading)
            if (board->tokens[other].turn <= token->turn &&
                share_unit(&board->tokens[other].step->instruction, &token->step->instruction))
                board->reading &= ~(1u << other);
    }
    board->writing &= for_results ? ~tokens : UINT32_MAX;
    board->written_outline = board->read_outline = 0;
    SW_EU_EACH_CHANNEL (number, board->writing)
        board->written_outline |= board->tokens[number].written_outline;
    SW_EU_EACH_CHANNEL (number, board->reading)
        board->read_outline |= board->tokens[number].read_outline;
}

bool sw_eu_check_scoreboard(sw_eu_thread *thread, const sw_eu_step *step)
{
    const sw_intel_instruction *instruction = &step->instruction;
    sw_eu_scoreboard *board = &thread->scoreboard;
    if (instruction->distance && instruction->distance <= board->issued - board->finished)
        board->finished = board->issued - instruction->distance + 1;
    if (board->issued != board->finished &&
        board->in_order[(board->issued - 1) % SW_EU_PIPELINE]->destination.start == SW_EU_CONTROL)
        return SW_EU_FAULT(thread, "cr0 has just been written: the scoreboard needs @1");
    /* To set a token that is in use, hardware waits until it is free. */
    if (instruction->token_use != SW_INTEL_NO_TOKEN)
        wait_for_tokens(board, 1u << instruction->token, instruction->token_use != SW_INTEL_TOKEN_SOURCE);
    if (instruction->opcode == SW_INTEL_SYNC &&
        (instruction->function == SW_INTEL_SYNC_ALLRD || instruction->function == SW_INTEL_SYNC_ALLWR))
        wait_for_tokens(
            board, sw_intel_is_null(instruction->sources[0]) ? UINT32_MAX : instruction->sources[0].value,
            instruction->function == SW_INTEL_SYNC_ALLWR);
    if (sw_intel_is_unordered(instruction) && instruction->token_use != SW_INTEL_TOKEN_SET &&
        !(instruction->options & SW_INTEL_END_OF_THREAD))
        return SW_EU_FAULT(thread, "a send or math must set a token of the scoreboard");
    return !may_clash(board, step, step->written_outline, step->read_outline) ||
           check_closely(thread, step, step->written, step->read, step->source_count);
}

void sw_eu_hold_token(sw_eu_thread *thread, const sw_eu_step *step, sw_eu_footprint written,
                      const sw_eu_footprint read[2])
{
    sw_eu_scoreboard *board = &thread->scoreboard;
    if (step->instruction.token_use != SW_INTEL_TOKEN_SET)
        return;
    struct sw_eu_token *token = &board->tokens[step->instruction.token];
    *token = (struct sw_eu_token){step,
                                  written,
                                  {read[0], read[1]},
                                  sw_eu_outline(written),
                                  sw_eu_outline(read[0]) | sw_eu_outline(read[1]),
                                  channels_on(thread, step),
                                  ++board->turns};
    board->written_outline |= token->written_outline;
    board->read_outline |= token->read_outline;
    board->reading |= 1u << step->instruction.token;
    board->writing |= (uint32_t)(written.end != 0) << step->instruction.token;
}

void sw_eu_note_issued(sw_eu_thread *thread, const sw_eu_step *step)
{
    sw_eu_scoreboard *board = &thread->scoreboard;
    if (step->instruction.opcode == SW_INTEL_MATH)
        sw_eu_hold_token(thread, step, step->written, step->read);
    if (step->instruction.opcode == SW_INTEL_SYNC || sw_intel_is_unordered(&step->instruction))
        return;
    board->in_order[board->issued++ % SW_EU_PIPELINE] = step;
    board->finished += board->issued - board->finished > DEPTH;
    if (thread->address != step->next_address) /* ocloc counts on a jump taking long enough */
        board->finished = board->issued;
}
