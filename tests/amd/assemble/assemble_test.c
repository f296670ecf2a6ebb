/* assemble_test.c - exactly which waits, wait states and branches small programs get. The wait states are
 * those of section 4.5 of the Vega manual. */
#include "amd/assemble/outline.h"

#define FIRST_LANE(code) INST(V_READFIRSTLANE_B32, {code}, FROM(V(9)))
#define COMPARE(name) INST(name, {VCC}, FROM(V(1), V(2)))
#define DPP(n) INST(V_MOV_B32, {V(30)}, FROM(V(n)), .encoding = SW_AMD_DPP)
#define SET_M0 INST(S_MOV_B32, {SW_AMD_M0}, FROM(K(0)))
#define SETREG(field) INST(S_SETREG_B32, {OFF}, FROM(S(0)), .immediate = (field))
#define GETREG(field) INST(S_GETREG_B32, {S(1)}, .immediate = (field))
#define EXPECT(text, ...) assert_string_equal(outline(*state, GFX900, false, PROGRAM(__VA_ARGS__)), text)

static void waits_are_late_and_loose(void **state)
{
    EXPECT(". . . . vmcnt(2) . vmcnt(1) . . .", LOAD(0), LOAD(1), STORE(5), SET(6), USE(V(0)), USE(V(1)),
           USE(V(0)), END);
    EXPECT(". . lgkmcnt(1) . lgkmcnt(0) . .", READ(0), READ(1), USE(V(0)), USE(V(1)), END);
    EXPECT(". . vmcnt(0) lgkmcnt(0) . .", LOAD(0), READ(1), INST(V_ADD_F32, {V(2)}, FROM(V(0), V(1))), END);
    EXPECT(". .", LOAD(0), END);
}

static void unordered_loads_need_a_count_of_zero(void **state)
{
    EXPECT(". . lgkmcnt(0) . . .", SCALAR_LOAD(0), SCALAR_LOAD(1), USE(S(0)), USE(S(1)), END);
    EXPECT(". . . lgkmcnt(0) . .", READ(0), SCALAR_LOAD(1), READ(1), USE(V(0)), END);
    EXPECT(". . vmcnt(0) lgkmcnt(0) . .", FLAT(0), LOAD(1), USE(V(0)), END);
    EXPECT(". . vmcnt(0) . .", LOAD(0), FLAT(1), USE(V(0)), END);
}

static void overwriting_a_pending_register_waits(void **state)
{
    EXPECT(". vmcnt(0) . .", LOAD(0), SET(0), END);
    EXPECT(". vmcnt(0) . .", LOAD(0), READ(0), END);
    EXPECT(". lgkmcnt(0) . .", READ(0), LOAD(0), END);
    EXPECT(". . vmcnt(0) . .", LOAD(0), LOAD(0), USE(V(0)), END);
    EXPECT(". vmcnt(0) . .", LOAD(20), LOAD(20), END);
}

static void fences_keep_only_what_may_be_outstanding(void **state)
{
    EXPECT(". .", FENCE, SET(0), FENCE, END);
    EXPECT(". vmcnt(0) . .", STORE(0), FENCE, FENCE, CONTROL(S_BARRIER, 0), FENCE, END);
    EXPECT(". . vmcnt(0) lgkmcnt(0) . .", STORE(0), READ(1), CONTROL(S_WAITCNT, 0x0f70), USE(V(1)), END);
}

static void waits_follow_the_block_graph(void **state)
{
    EXPECT(". . cbranch_scc0 2 . vmcnt(1) . .", LOAD(0), STORE(5), CONTROL(S_CBRANCH_SCC0, 2), BLOCK,
           STORE(5), BLOCK, USE(V(0)), END);
    EXPECT("vmcnt(1) . . . cbranch_scc0 -7 .", BLOCK, USE(V(0)), LOAD(0), STORE(5),
           CONTROL(S_CBRANCH_SCC0, 1), BLOCK, END);
    EXPECT(". . lgkmcnt(0) . cbranch_scc0 -2 vmcnt(0) . .", SCALAR_LOAD(0), LOAD(1), BLOCK, USE(S(0)),
           CONTROL(S_CBRANCH_SCC0, 1), BLOCK, USE(V(1)), END);
}

/* Each back edge brings news of one more load, and the one that matters comes after the dataflow has given
 * up. */
static void a_label_that_keeps_changing_still_waits(void **state)
{
    enum { LATCHES = 40 };
    sw_amd_inst list[4 * LATCHES + 2] = {USE(V(100 + LATCHES - 1))}, *at = list + 1;
    for (unsigned i = 0; i < LATCHES; i++) {
        *at++ = LOAD(100 + i);
        *at++ = CONTROL(S_CBRANCH_SCC0, i);
        *at++ = CONTROL(S_CBRANCH_EXECZ, 0);
        *at++ = BLOCK;
    }
    *at = END;
    program p = {.list = list, .length = SW_COUNT_OF(list)};
    assert_int_equal(sw_guarded_call(*state, assemble_program, &p), SW_OK);
    sw_amd_inst first;
    sw_amd_decode(GFX900, p.code.bytes, p.code.size, &first);
    assert_true(first.opcode == SW_S_WAITCNT && sw_amd_unpack_wait(GFX900, first.immediate).vm == 0);
}

static void valu_writes_of_scalars_need_wait_states(void **state)
{
    sw_amd_inst based = INST(GLOBAL_LOAD_DWORD, {V(0)}, FROM(V(1), OFF, S(4)));
    EXPECT(". nop 4 . .", FIRST_LANE(S(5)), based, END);
    EXPECT(". . nop 3 . .", FIRST_LANE(S(5)), SET(7), based, END);
    EXPECT(". . .", FIRST_LANE(S(6)), based, END);
    EXPECT(". nop 4 . .", COMPARE(V_CMPX_EQ_U32), LOAD(0), END);
    EXPECT(". nop 3 . .", FIRST_LANE(S(5)), INST(V_READLANE_B32, {S(0)}, FROM(V(0), S(5))), END);
    EXPECT(". . .", FIRST_LANE(S(5)), INST(V_WRITELANE_B32, {V(0)}, FROM(S(5), K(3))), END);
    EXPECT(". nop 3 . .", COMPARE(V_CMP_EQ_U32), INST(V_DIV_FMAS_F32, {V(0)}, FROM(V(1), V(2), V(3), VCC)),
           END);
    EXPECT(". nop 4 . .", COMPARE(V_CMP_EQ_U32), USE(SW_AMD_VCCZ), END);
}

static void dpp_needs_wait_states(void **state)
{
    EXPECT(". nop 1 . .", SET(0), DPP(0), END);
    EXPECT(". . .", SET(1), DPP(0), END);
    EXPECT(". nop 4 . .", COMPARE(V_CMPX_EQ_U32), DPP(0), END);
}

static void wide_stores_hold_their_data(void **state)
{
    EXPECT(". nop 0 . .", INST(GLOBAL_STORE_DWORDX3, {OFF}, FROM(V(20), V(0), OFF)), SET(2), END);
    EXPECT(". . .", INST(GLOBAL_STORE_DWORDX2, {OFF}, FROM(V(20), V(0), OFF)), SET(1), END);
    EXPECT(". nop 0 . .", INST(BUFFER_STORE_DWORDX4, {OFF}, FROM(OFF, V(0), S(0), K(0))), SET(3), END);
    EXPECT(". . .", INST(BUFFER_STORE_DWORDX4, {OFF}, FROM(OFF, V(0), S(0), S(4))), SET(3), END);
}

static void m0_and_hardware_registers_need_wait_states(void **state)
{
    EXPECT(". nop 0 . .", SET_M0, CONTROL(S_SENDMSG, 1), END);
    EXPECT(". nop 0 . .", SET_M0, INST(S_MOVRELS_B32, {S(0)}, FROM(S(1))), END);
    EXPECT(". nop 0 . .", SET_M0, INST(DS_READ_ADDTID_B32, {V(0)}), END);
    EXPECT(". . .", SET_M0, READ(0), END);
    EXPECT(". nop 1 . nop 1 . .", SETREG(1), SETREG(1), GETREG(1), END);
    EXPECT(". . .", SETREG(1), GETREG(3), END);
    EXPECT(". nop 1 . .", SETREG(1 | 28 << 6), SET(0), END);
    EXPECT(". . .", SETREG(1 | 4 << 6), SET(0), END);
    EXPECT(". nop 1 . .", INST(S_SETVSKIP, {OFF}, FROM(S(0), K(0))), GETREG(1), END);
    EXPECT(". nop 0 .", SETREG(3), INST(S_RFE_B64, {OFF}, FROM(S(0))));
}

static void wait_states_cross_edges_and_count_waits(void **state)
{
    sw_amd_inst lane = INST(V_READLANE_B32, {S(0)}, FROM(V(0), S(5)));
    EXPECT(". cbranch_scc0 2 . . nop 2 . .", FIRST_LANE(S(5)), CONTROL(S_CBRANCH_SCC0, 2), BLOCK, SET(1),
           SET(2), BLOCK, lane, END);
    EXPECT("nop 2 . . cbranch_scc0 -5 .", lane, FIRST_LANE(S(5)), CONTROL(S_CBRANCH_SCC0, 0), BLOCK, END);
    EXPECT(". . vmcnt(0) nop 2 . .", LOAD(0), FIRST_LANE(S(5)), lane, END);
    EXPECT(". nop 3 . .", FIRST_LANE(S(5)), FENCE, lane, END);
}

static void needless_branches_go(void **state)
{
    EXPECT(". .", SET(0), CONTROL(S_BRANCH, 2), BLOCK, SET(1), BLOCK, CONTROL(S_CBRANCH_EXECZ, 4), BLOCK,
           BLOCK, END);
    EXPECT("cbranch_vccnz 1 . .", CONTROL(S_CBRANCH_VCCZ, 1), CONTROL(S_BRANCH, 2), BLOCK, SET(0), BLOCK,
           END);
    EXPECT(". cbranch_scc1 -2 .", SET(0), CONTROL(S_CBRANCH_SCC0, 2), BLOCK, CONTROL(S_BRANCH, 0), BLOCK,
           END);
    EXPECT("branch -1", BLOCK, CONTROL(S_BRANCH, 1));
}

static void reports_registers_and_references(void **state)
{
    program p = PROGRAM(INST(P_SYMBOL_ADDRESS, {S(6)}, .literal = 3, .immediate = -8), COMPARE(V_CMP_EQ_U32),
                        LOAD(0), END);
    assert_int_equal(sw_guarded_call(*state, assemble_program, &p), SW_OK);
    assert_true(p.code.vgprs == 22 && p.code.sgprs == 8 && p.code.instruction_count == 6);
    assert_true(p.code.uses_vcc && !p.code.uses_flat_scratch && !p.code.uses_spare_pair);
    assert_int_equal(p.code.references.count, 1);
    assert_memory_equal(p.code.references.items, (&(sw_amd_reference){4, 3, -8}), sizeof(sw_amd_reference));
}

static void illegal_instructions_are_named(void **state)
{
    EXPECT("cannot encode 'v_add_f32_e32 v0, s0, s1': it has too many scalar registers and literals on the "
           "constant bus",
           INST(V_ADD_F32, {V(0)}, FROM(S(0), S(1))), END);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(waits_are_late_and_loose),
        cmocka_unit_test(unordered_loads_need_a_count_of_zero),
        cmocka_unit_test(overwriting_a_pending_register_waits),
        cmocka_unit_test(fences_keep_only_what_may_be_outstanding),
        cmocka_unit_test(waits_follow_the_block_graph),
        cmocka_unit_test(a_label_that_keeps_changing_still_waits),
        cmocka_unit_test(valu_writes_of_scalars_need_wait_states),
        cmocka_unit_test(dpp_needs_wait_states),
        cmocka_unit_test(wide_stores_hold_their_data),
        cmocka_unit_test(m0_and_hardware_registers_need_wait_states),
        cmocka_unit_test(wait_states_cross_edges_and_count_waits),
        cmocka_unit_test(needless_branches_go),
        cmocka_unit_test(reports_registers_and_references),
        cmocka_unit_test(illegal_instructions_are_named),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
