/* paths_test.c - seeded block graphs, followed side by side in the input and in the machine code.
 *
 * Along each path both must run the same instructions. A plain model, with a queue of the operations in
 * flight and the time of each write, checks the waits and the wait states. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include "amd/assemble/program.h"
#include "amd/random.h"

#include <cmocka.h>

enum { STEPS = 400, MAX_BLOCK_LENGTH = 9, VM = 1, LGKM = 2 };

/* The code is placed so that long branches carry into the upper half of the address. */
#define BASE (UINT64_C(0x500000000) - 0x20000)

static sw_amd_inst random_instruction(uint64_t *seed, unsigned registers)
{
    unsigned a = below(seed, registers), b = below(seed, registers), scalar = below(seed, 8);
    switch (below(seed, 16)) {
    case 0:
    case 1:
    case 2: return INST(GLOBAL_LOAD_DWORD, {V(a)}, FROM(V(b), OFF, S(scalar & 6)));
    case 3: return INST(GLOBAL_STORE_DWORDX4, {OFF}, FROM(V(a), V(b), OFF));
    case 4:
    case 5: return INST(DS_READ_B64, {V(a)}, FROM(V(b)));
    case 6: return INST(DS_WRITE_B32, {OFF}, FROM(V(a), V(b)));
    case 7: return INST(S_LOAD_DWORD, {S(below(seed, 12))}, FROM(S(scalar & 6), OFF, OFF));
    case 8:
        return below(seed, 4) ? INST(V_NOT_B32, {V(a)}, FROM(S(scalar)))
                              : INST(FLAT_LOAD_DWORD, {V(a)}, FROM(V(b)));
    case 9: return INST(V_READFIRSTLANE_B32, {S(scalar)}, FROM(V(a)));
    case 10: return INST(V_READLANE_B32, {S(below(seed, 8))}, FROM(V(a), S(scalar)));
    case 11: return INST(V_MOV_B32, {V(a)}, FROM(V(b)), .encoding = SW_AMD_DPP);
    case 12: return below(seed, 4) ? INST(V_NOT_B32, {V(a)}, FROM(V(b))) : CONTROL(S_WAITCNT, 0);
    default: return INST(V_ADD_F32, {V(a)}, FROM(V(b), V(below(seed, registers))));
    }
}

static sw_amd_inst *random_graph(uint64_t *seed, unsigned blocks, unsigned reach, size_t *length)
{
    static const uint16_t branches[] = {SW_S_CBRANCH_SCC0, SW_S_CBRANCH_SCC1, SW_S_CBRANCH_EXECZ,
                                        SW_S_CBRANCH_EXECNZ};
    sw_amd_inst *list = malloc(sizeof *list * (blocks * (MAX_BLOCK_LENGTH + 4) + 1)), *at = list;
    unsigned registers = 4u << below(seed, 6);
    for (unsigned b = 0; b < blocks; b++) {
        for (unsigned n = below(seed, 4) ? below(seed, MAX_BLOCK_LENGTH) : 0; n > 0; n--)
            *at++ = random_instruction(seed, registers);
        for (unsigned n = below(seed, 3); n > 0; n--) {
            uint32_t target = (b + blocks - reach / 2 + below(seed, reach)) % blocks;
            *at++ = (sw_amd_inst){.opcode =
                                      n == 1 && below(seed, 4) == 0 ? SW_S_BRANCH : branches[below(seed, 4)],
                                  .immediate = (int32_t)target};
        }
        *at++ = BLOCK;
    }
    *at++ = END;
    *length = (size_t)(at - list);
    return list;
}

typedef struct operation {
    sw_amd_inst inst;
    unsigned counters; /* those that it may still be counted in */
} operation;

typedef struct machine {
    const program *program;
    uint32_t block, index; /* in the input */
    uint32_t pc;
    bool scc, exec_is_zero;
    uint64_t spare;
    operation flight[STEPS];
    unsigned issued;
    int time, valu_wrote[SW_AMD_NONE], stored[SW_AMD_NONE];
} machine;

static bool is_taken(const machine *m, unsigned opcode)
{
    return opcode == SW_S_BRANCH || opcode == (m->scc ? SW_S_CBRANCH_SCC1 : SW_S_CBRANCH_SCC0) ||
           opcode == (m->exec_is_zero ? SW_S_CBRANCH_EXECZ : SW_S_CBRANCH_EXECNZ);
}

/* NULL in a loop of nothing but branches. Sets `fenced` on passing an s_waitcnt. */
static const sw_amd_inst *next_input(machine *m, bool *fenced)
{
    const sw_amd_function *f = &m->program->function;
    for (unsigned step = 0; step < STEPS; step++) {
        while (m->index == f->block_starts[m->block + 1])
            m->block++;
        const sw_amd_inst *inst = &f->insts[m->index++];
        if (inst->opcode == SW_S_WAITCNT) {
            *fenced = true;
        } else if (!(sw_amd_info_of(inst)->traits & SW_AMD_BRANCH)) {
            return inst;
        } else if (is_taken(m, inst->opcode)) {
            m->block = (uint32_t)inst->immediate;
            m->index = f->block_starts[m->block];
        }
    }
    return NULL;
}

static bool is_ordered(const operation *o)
{
    return o->inst.opcode != SW_S_LOAD_DWORD && o->inst.opcode != SW_FLAT_LOAD_DWORD;
}

static void retire(machine *m, unsigned counter, unsigned count)
{
    unsigned younger = 0;
    for (unsigned i = m->issued; i-- > 0;) {
        operation *o = &m->flight[i];
        if (!(o->counters & counter))
            continue;
        if (count == 0 || (is_ordered(o) && younger >= count))
            o->counters &= ~counter;
        younger += is_ordered(o);
    }
}

static void check_not_pending(const machine *m, unsigned first, unsigned count, unsigned harmless_opcode)
{
    for (const operation *o = m->flight; count && o < m->flight + m->issued; o++) {
        unsigned start = o->inst.destinations[0];
        if (o->counters && o->inst.opcode != harmless_opcode)
            assert_false(first < start + sw_amd_destination_dwords(GFX900, &o->inst, 0) &&
                         start < first + count);
    }
}

static void add_with_carry(machine *m, const sw_amd_inst *inst)
{
    unsigned shift = 32 * (inst->destinations[0] - SPARE_PAIR);
    uint64_t sum = (m->spare >> shift & UINT32_MAX) + m->scc +
                   sw_amd_constant_value(inst->sources[1], inst->literal, SW_AMD_TYPE_B32);
    m->spare = (m->spare & ~((uint64_t)UINT32_MAX << shift)) | (sum & UINT32_MAX) << shift;
    m->scc = sum >> 32;
}

/* Runs what the assembler added, up to an instruction of the input's. */
static sw_amd_inst next_output(machine *m)
{
    const sw_amd_code *code = &m->program->code;
    for (unsigned step = 0;; step++, m->time++) {
        sw_amd_inst inst;
        assert_true(m->pc < code->size && step < 20 * STEPS);
        m->pc += sw_amd_decode(GFX900, code->bytes + m->pc, code->size - m->pc, &inst).size;
        sw_amd_wait wait = sw_amd_unpack_wait(GFX900, inst.immediate);
        switch (inst.opcode) {
        case SW_S_WAITCNT:
            retire(m, VM, wait.vm < 63 ? wait.vm : STEPS);
            retire(m, LGKM, wait.lgkm < 15 ? wait.lgkm : STEPS);
            break;
        case SW_S_NOP: m->time += inst.immediate; break;
        case SW_S_GETPC_B64:
            check_not_pending(m, SPARE_PAIR, 2, 0);
            m->spare = BASE + m->pc;
            break;
        case SW_S_ADDC_U32: add_with_carry(m, &inst); break;
        case SW_S_BITCMP1_B32: m->scc = m->spare & 1; break;
        case SW_S_BITSET0_B32: m->spare &= ~UINT64_C(1); break;
        case SW_S_SETPC_B64:
            assert_true(m->spare - BASE < code->size);
            m->pc = (uint32_t)(m->spare - BASE);
            break;
        default:
            if (!(sw_amd_info_of(&inst)->traits & SW_AMD_BRANCH))
                return inst;
            m->pc += is_taken(m, inst.opcode) ? 4 * (uint32_t)inst.immediate : 0;
        }
    }
}

static void check_sources(machine *m, const sw_amd_inst *inst)
{
    sw_amd_format format = sw_amd_info_of(inst)->format;
    for (unsigned slot = 0; slot < 3; slot++) {
        unsigned first = inst->sources[slot], count = sw_amd_source_dwords(GFX900, inst, slot);
        check_not_pending(m, first, count, 0);
        int apart = first >= V(0)             ? 2 * (inst->encoding == SW_AMD_DPP)
                    : format == SW_AMD_GLOBAL ? 5
                                              : 4 * (inst->opcode == SW_V_READLANE_B32);
        for (unsigned code = first; code < first + count; code++) {
            assert_true(m->time - m->valu_wrote[code] > apart);
            if (slot == 1 && count == 4)
                m->stored[code] = m->time;
        }
    }
}

static void execute(machine *m, const sw_amd_inst *inst)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    unsigned result = inst->destinations[0];
    check_sources(m, inst);
    check_not_pending(m, result, sw_amd_destination_dwords(GFX900, inst, 0),
                      info->format == SW_AMD_GLOBAL ? inst->opcode : 0);
    if (sw_amd_is_valu(info->format)) {
        assert_true(m->time - m->stored[result] > 1);
        m->valu_wrote[result] = m->time;
    } else {
        unsigned counters = info->format == SW_AMD_FLAT     ? VM | LGKM
                            : info->format == SW_AMD_GLOBAL ? VM
                                                            : LGKM;
        m->flight[m->issued++] = (operation){*inst, counters};
    }
    m->time++;
}

static unsigned follow_path(const program *p, uint64_t *seed)
{
    machine m = {.program = p, .time = 10};
    for (unsigned step = 0; step < STEPS; step++) {
        bool scc = m.scc = below(seed, 2), fenced = false;
        m.exec_is_zero = below(seed, 2);
        const sw_amd_inst *expected = next_input(&m, &fenced);
        if (!expected)
            return step;
        sw_amd_inst found = next_output(&m);
        assert_true(found.opcode == expected->opcode && m.scc == scc);
        for (unsigned i = 0; fenced && i < m.issued; i++)
            assert_int_equal(m.flight[i].counters, 0);
        if (found.opcode == SW_S_ENDPGM)
            return step;
        assert_true(found.destinations[0] == expected->destinations[0] &&
                    found.sources[0] == expected->sources[0]);
        execute(&m, &found);
    }
    return STEPS;
}

/* Returns whether there was a long branch. */
static bool check_graph(uint64_t *seed, unsigned blocks, unsigned reach, unsigned paths, unsigned *steps)
{
    sw_context *context = sw_context_create(NULL);
    program p = {0};
    sw_amd_inst *list = random_graph(seed, blocks, reach, &p.length);
    p.list = list;
    assert_int_equal(sw_guarded_call(context, assemble_program, &p), SW_OK);
    while (paths-- > 0)
        *steps += follow_path(&p, seed);
    free(list);
    sw_context_destroy(context);
    return p.code.uses_spare_pair;
}

static void small_graphs(void **state)
{
    (void)state;
    uint64_t seed = 3;
    unsigned steps = 0;
    for (unsigned i = 0; i < 500; i++)
        assert_false(check_graph(&seed, 2 + i % 40, 2 + i % 40, 4, &steps));
    assert_true(steps > 50000);
}

static void graphs_with_long_branches(void **state)
{
    (void)state;
    uint64_t seed = 4;
    unsigned steps = 0, with_long_branches = 0;
    for (unsigned i = 0; i < 4; i++)
        with_long_branches += check_graph(&seed, 20000, i % 2 ? 20000 : 200, 30, &steps);
    assert_true(steps > 10000 && with_long_branches >= 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(small_graphs),
                                       cmocka_unit_test(graphs_with_long_branches)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
