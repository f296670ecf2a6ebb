/* scoreboard.c - Gen12 leaves it to the compiler to say what each instruction waits for.
 *
 * Most instructions finish in order, and a later one names how far back its source was written. Sends and
 * math do not: each sets a token, and whatever touches their registers waits for that. */
#include "intel/codegen/scoreboard.h"

#include "intel/isa/message.h"

/* The address register counts as one more. An instruction further back than this has finished. */
enum { ADDRESS_REGISTER = SW_INTEL_REGISTERS, TRACKED, PIPELINE_DEPTH = 11 };

/* A bit for each token. */
typedef struct pending {
    uint16_t writes[TRACKED], reads[TRACKED];
} pending;

typedef struct span {
    unsigned first, end;
} span;

struct sw_intel_scoreboard {
    const sw_intel_target *target;
    sw_intel_kernel *kernel;
    sw_arena *arena, *scratch;
    pending now;
    SW_VECTOR(pending) open; /* at each `if` or loop that has not ended */
    uint16_t busy, unread;   /* tokens that have not been waited for: at all, or for their sources */
    uint32_t clock;          /* counts the instructions that finish in order */
    uint32_t written[TRACKED], read[TRACKED];
    bool must_drain; /* another path leads here, so the distances are not known */
    unsigned next_token;
};

static span span_of(const sw_intel_instruction *instruction, const sw_intel_operand *operand, int source)
{
    if (operand->file == SW_INTEL_INDIRECT)
        return (span){0, TRACKED};
    if (operand->file == SW_INTEL_ARF && operand->number == SW_INTEL_A0)
        return (span){ADDRESS_REGISTER, TRACKED};
    if (operand->file != SW_INTEL_GRF)
        return (span){0, 0};
    if (instruction->opcode == SW_INTEL_SEND)
        return (span){operand->number, operand->number + (source < 0 ? sw_intel_reply_length(instruction)
                                                                     : sw_intel_payload_length(
                                                                           instruction, (unsigned)source))};
    unsigned last = instruction->size - 1U;
    unsigned reach = source < 0 ? last * operand->horizontal * sw_intel_types[operand->type].bytes
                                : sw_intel_source_offset(*operand, last);
    return (span){operand->number, operand->number + (operand->byte + reach) / SW_INTEL_REGISTER_BYTES + 1};
}

typedef struct needs {
    uint16_t results, sources; /* the tokens to wait for */
    uint32_t latest;           /* the clock of the last instruction to wait for */
} needs;

static needs find_needs(const sw_intel_scoreboard *state, const span *spans, bool is_unordered)
{
    needs found = {0};
    for (unsigned i = 0; i < 4; i++) {
        for (unsigned at = spans[i].first; at < spans[i].end; at++) {
            found.results |= state->now.writes[at];
            found.sources |= i == 0 ? state->now.reads[at] : 0;
            found.latest = SW_MAX(found.latest, state->written[at]);
            if (i == 0 && is_unordered)
                found.latest = SW_MAX(found.latest, state->read[at]);
        }
    }
    return found;
}

static void forget(sw_intel_scoreboard *state, needs met)
{
    uint16_t read = met.results | met.sources;
    if (!(met.results & state->busy) && !(read & state->unread))
        return;
    for (unsigned at = 0; at < TRACKED; at++) {
        state->now.writes[at] &= (uint16_t)~met.results;
        state->now.reads[at] &= (uint16_t)~read;
    }
    state->busy &= (uint16_t)~met.results;
    state->unread &= (uint16_t)~read;
}

/* The instruction has room for one token, unless it sets one; the others get a `sync.nop` each. */
static void wait_for(sw_intel_scoreboard *state, sw_intel_instruction *instruction, needs wanted,
                     bool has_room)
{
    forget(state, wanted);
    for (uint8_t token = 0; (wanted.results | wanted.sources) >> token; token++) {
        bool for_result = wanted.results >> token & 1;
        if (!for_result && !(wanted.sources >> token & 1))
            continue;
        sw_intel_instruction sync = {.opcode = SW_INTEL_SYNC,
                                     .size = 1,
                                     .options = SW_INTEL_NO_MASK,
                                     .sources = {sw_intel_null(SW_INTEL_UD)}};
        sw_intel_instruction *waiter =
            has_room && !instruction->token_use && (for_result || !instruction->distance) ? instruction
                                                                                          : &sync;
        waiter->token_use = for_result ? SW_INTEL_TOKEN_DESTINATION : SW_INTEL_TOKEN_SOURCE;
        waiter->token = token;
        if (waiter == &sync) {
            sw_intel_choose_regions(state->target, &sync);
            SW_PUSH(state->arena, &state->kernel->code, sync);
        }
    }
}

/* Setting a token that is still in use waits for its last holder. */
static void set_token(sw_intel_scoreboard *state, sw_intel_instruction *instruction, const span *spans)
{
    instruction->token_use = SW_INTEL_TOKEN_SET;
    instruction->token = (uint8_t)(state->next_token++ % SW_INTEL_TOKENS);
    uint16_t bit = (uint16_t)(1U << instruction->token);
    forget(state, (needs){.results = bit});
    for (unsigned i = 0; i < 4; i++)
        for (unsigned at = spans[i].first; at < spans[i].end; at++)
            (i == 0 ? state->now.writes : state->now.reads)[at] |= bit;
    state->busy |= bit;
    state->unread |= bit;
}

static void mark_instruction(sw_intel_scoreboard *state, sw_intel_instruction *instruction)
{
    span spans[4] = {span_of(instruction, &instruction->destination, -1)};
    for (int i = 0; i < 3; i++)
        spans[1 + i] = span_of(instruction, &instruction->sources[i], i);
    bool is_unordered = sw_intel_is_unordered(instruction);
    bool sets_modes =
        instruction->destination.file == SW_INTEL_ARF && instruction->destination.number == SW_INTEL_CR0;
    needs wanted = find_needs(state, spans, is_unordered);
    uint32_t distance = state->clock + 1 - wanted.latest;
    if (state->must_drain || sets_modes)
        instruction->distance = 1;
    else if (wanted.latest && distance <= PIPELINE_DEPTH)
        instruction->distance = (uint8_t)SW_MIN(distance, SW_INTEL_MAX_DISTANCE);
    state->must_drain = sets_modes;
    wait_for(state, instruction, wanted, !is_unordered);
    if (is_unordered) {
        if (!(instruction->options & SW_INTEL_END_OF_THREAD))
            set_token(state, instruction, spans);
        return;
    }
    state->clock++;
    for (unsigned i = 0; i < 4; i++)
        for (unsigned at = spans[i].first; at < spans[i].end; at++)
            (i == 0 ? state->written : state->read)[at] = state->clock;
}

static void join(sw_intel_scoreboard *state, const pending *other)
{
    for (unsigned at = 0; at < TRACKED; at++) {
        state->busy |= state->now.writes[at] |= other->writes[at];
        state->unread |= state->now.reads[at] |= other->reads[at];
    }
}

/* A loop goes round with nothing in flight that its start did not know of. */
static void close_loop(sw_intel_scoreboard *state, sw_intel_instruction *branch, const pending *start)
{
    needs wanted = {0};
    for (unsigned at = 0; at < TRACKED; at++) {
        wanted.results |= state->now.writes[at] & ~start->writes[at];
        wanted.sources |= state->now.reads[at] & ~start->reads[at];
    }
    wait_for(state, branch, wanted, false);
}

static void mark_branch(sw_intel_scoreboard *state, sw_intel_instruction *branch)
{
    if (branch->opcode == SW_INTEL_IF)
        SW_PUSH(state->scratch, &state->open, state->now);
    else if (branch->opcode == SW_INTEL_WHILE)
        close_loop(state, branch, &SW_POP(&state->open));
    else if (branch->opcode == SW_INTEL_ENDIF)
        join(state, &SW_POP(&state->open));
    if (branch->opcode == SW_INTEL_ELSE) { /* either arm may be skipped, or neither */
        join(state, &SW_LAST(&state->open));
        SW_LAST(&state->open) = state->now;
    }
    state->must_drain |= branch->opcode != SW_INTEL_IF && branch->opcode != SW_INTEL_WHILE;
}

sw_intel_scoreboard *sw_intel_new_scoreboard(const sw_intel_target *target, sw_intel_kernel *kernel,
                                             sw_arena *arena)
{
    sw_arena *scratch = &arena->context->scratch;
    sw_intel_scoreboard *state = SW_NEW_UNSET(scratch, sw_intel_scoreboard, 1);
    *state = (sw_intel_scoreboard){.target = target, .kernel = kernel, .arena = arena, .scratch = scratch};
    return state;
}

void sw_intel_mark_dependencies(sw_intel_scoreboard *state, sw_intel_instruction *instruction)
{
    if (sw_intel_opcodes[instruction->opcode].format == SW_INTEL_FORMAT_BRANCH)
        mark_branch(state, instruction);
    else if (instruction->opcode != SW_INTEL_SYNC && instruction->opcode != SW_INTEL_ILLEGAL)
        mark_instruction(state, instruction);
}

void sw_intel_mark_loop(sw_intel_scoreboard *state)
{
    SW_PUSH(state->scratch, &state->open, state->now);
    state->must_drain = true;
}
