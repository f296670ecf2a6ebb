/* rdna_test.c - exactly what small programs get on RDNA. The hazards' distances are those of LLVM's hazard
 * recogniser and Mesa's notes. */
#include "amd/assemble/outline.h"

#define MIX(to, a, b) INST(V_XOR_B32, {V(to)}, FROM(V(a), V(b)))
#define ADD(to, a, b) INST(V_ADD_F32, {V(to)}, FROM(V(a), V(b)))
#define ROOT(to, from) INST(V_SQRT_F32, {V(to)}, FROM(V(from)))
#define WMMA(d, a) INST(V_WMMA_F32_16X16X16_F16, {V(d)}, FROM(V(a), V(56), V(d)), .op_sel_hi = 7)
#define CHOOSE(mask) INST(V_CNDMASK_B32, {V(1)}, FROM(V(2), V(3), mask))
#define SET_PAIR(code) INST(S_MOV_B64, {code}, FROM(K(0)))
#define COMPARE(mask, code) INST(V_CMP_LT_U32, {mask}, FROM(code, V(1)))
#define RETURN INST(S_SETPC_B64, {OFF}, FROM(S(8)))
#define STORES sw_amd_wait_for_stores()
#define STAY CONTROL(S_SETPRIO, 0) /* nothing moves past it */
#define OTHER STAY, MIX(40, 41, 42), STAY
#define OTHERS ". . ."
#define EXPECT(target, text, ...) \
    assert_string_equal(outline(*state, &(target), false, PROGRAM(__VA_ARGS__)), text)

static sw_amd_target gfx1030, gfx1100, wave64;

static void stores_have_their_own_counter(void **state)
{
    EXPECT(gfx1030, ". . vmcnt(0) . .", LOAD(0), STORE(5), USE(V(0)), END);
    EXPECT(gfx1030, ". stores . .", STORE(5), FENCE, STORES, STAY, STORES, END);
    EXPECT(gfx1030, ". vmcnt(0) .", LOAD(0), FENCE, STORES, END);
    EXPECT(gfx1030, ". stores .", STORE(5), RETURN);
    EXPECT(gfx1030, "stores . cbranch_scc1 -4 .", BLOCK, STORES, STORE(5), CONTROL(S_CBRANCH_SCC1, 1), BLOCK,
           END);
    EXPECT(gfx1030, "clause 1 . . .", LOAD(0), LOAD(0), END);
    EXPECT(gfx1100, ". vmcnt(0) . .", LOAD(0), LOAD(0), END);
}

static void clauses_hold_one_kind_and_no_wait(void **state)
{
    EXPECT(gfx1030, "clause 1 . . clause 2 . . . . . .", SCALAR_LOAD(0), SCALAR_LOAD(1), LOAD(0), LOAD(1),
           LOAD(2), STORE(5), STORE(6), END);
    EXPECT(gfx1100, "clause 1 . . . .", STORE(5), STORE(6), FLAT(0), END);
    EXPECT(gfx1100, ". vmcnt(0) . .", LOAD(20), LOAD(1), END);
}

static void independent_instructions_pair_in_waves_of_32(void **state)
{
    EXPECT(gfx1100, ": .", ADD(0, 4, 5), ADD(1, 6, 7), END);
    EXPECT(gfx1100, ": .", ADD(0, 4, 5), ADD(1, 4, 5), END); /* once its sources are exchanged */
    EXPECT(gfx1100, ": . .", ADD(0, 4, 5), MIX(2, 0, 0), ADD(1, 6, 7), END);
    EXPECT(gfx1100, ". . .", ADD(0, 4, 5), ADD(2, 6, 7), END);
    EXPECT(gfx1100, ". . .", ADD(0, 4, 5), ADD(1, 6, 0), END);
    EXPECT(gfx1100, ". . vmcnt(0) . .", LOAD(7), ADD(0, 4, 5), ADD(1, 6, 7), END);
    EXPECT(wave64, ". . .", ADD(0, 4, 5), ADD(1, 6, 7), END);
    EXPECT(gfx1030, ". . .", ADD(0, 4, 5), ADD(1, 6, 7), END);
}

/* The second addition needs a load too, so it pairs only if that is known to have arrived. */
static void a_wait_frees_what_needs_the_loads_that_it_covers(void **state)
{
    EXPECT(gfx1100, "clause 1 . . vmcnt(0) . : .", LOAD(7), LOAD(8), MIX(2, 8, 8), ADD(0, 4, 5), ADD(1, 6, 7),
           END);
    EXPECT(gfx1100, "clause 1 . . vmcnt(1) . . vmcnt(0) . .", LOAD(8), LOAD(7), MIX(2, 8, 8), ADD(0, 4, 5),
           ADD(1, 6, 7), END);
    EXPECT(gfx1100, ". . lgkmcnt(1) . lgkmcnt(0) : .", READ(8), READ(7), MIX(2, 8, 8), ADD(0, 4, 5),
           ADD(1, 6, 7), END);
}

static void other_work_fills_the_time_of_a_transcendental(void **state)
{
    EXPECT(gfx1100, ". . . . . . . . .", ROOT(0, 1), USE(V(0)), MIX(2, 9, 9), MIX(3, 9, 9), MIX(4, 9, 9),
           MIX(5, 9, 9), MIX(6, 9, 9), MIX(7, 9, 9), END);
}

static void two_selections_pair_only_without_another_scalar(void **state)
{
    EXPECT(gfx1100, ": .", CHOOSE(VCC), INST(V_CNDMASK_B32, {V(0)}, FROM(K(1), V(4), VCC)), END);
    EXPECT(gfx1100, ". . .", CHOOSE(VCC), INST(V_CNDMASK_B32, {V(0)}, FROM(S(1), V(4), VCC)), END);
}

static void delays_name_what_an_instruction_waits_for(void **state)
{
    program chain = PROGRAM(MIX(0, 1, 2), MIX(3, 4, 5), MIX(6, 0, 1), MIX(7, 6, 3), END);
    assert_string_equal(outline(*state, &gfx1100, true, chain),
                        ". . instid0(VALU_DEP_2) | instskip(NEXT) | instid1(VALU_DEP_1) . . .");
    assert_string_equal(outline(*state, &gfx1030, true, chain), ". . . . .");
    assert_string_equal(outline(*state, &gfx1100, true, PROGRAM(SET_PAIR(S(0)), USE(S(1)), END)),
                        ". instid0(SALU_CYCLE_1) . .");
    assert_string_equal(outline(*state, &gfx1100, true, PROGRAM(COMPARE(VCC, V(2)), CHOOSE(VCC), END)),
                        ". . .");
    assert_string_equal(outline(*state, &gfx1100, true, PROGRAM(COMPARE(S(4), V(2)), CHOOSE(S(4)), END)),
                        ". instid0(VALU_DEP_1) . .");
}

static void transcendental_results_are_not_read_too_soon(void **state)
{
    EXPECT(gfx1100, ". va_vdst . . .", ROOT(0, 1), USE(V(0)), USE(V(0)), END);
    EXPECT(gfx1100, ". " OTHERS " " OTHERS " " OTHERS " " OTHERS " " OTHERS " va_vdst . .", ROOT(0, 1), OTHER,
           OTHER, OTHER, OTHER, OTHER, USE(V(0)), END);
    EXPECT(gfx1100, ". " OTHERS " " OTHERS " " OTHERS " " OTHERS " " OTHERS " " OTHERS " . .", ROOT(0, 1),
           OTHER, OTHER, OTHER, OTHER, OTHER, OTHER, USE(V(0)), END);
    EXPECT(gfx1100, ". . . . . .", ROOT(0, 1), ROOT(2, 1), ROOT(3, 1), STAY, USE(V(0)), END);
    EXPECT(gfx1100, ". . . . .", ROOT(0, 1), STORE(5), STAY, USE(V(0)), END);
    EXPECT(gfx1100, "va_vdst . . cbranch_scc1 -4 .", BLOCK, USE(V(0)), ROOT(0, 1), CONTROL(S_CBRANCH_SCC1, 1),
           BLOCK, END);
    EXPECT(gfx1100, ". va_vdst .", ROOT(0, 1), RETURN);
    EXPECT(gfx1030, ". . .", ROOT(0, 1), USE(V(0)), END);
}

static void sources_are_not_forwarded_across_a_change_of_exec(void **state)
{
    EXPECT(wave64, ". . . va_vdst . .", SET(0), SET_PAIR(SW_AMD_EXEC), SET(1), MIX(2, 0, 1), END);
    EXPECT(wave64, ". " OTHERS " . " OTHERS " . va_vdst . .", SET(0), OTHER, SET_PAIR(SW_AMD_EXEC), OTHER,
           SET(1), MIX(2, 0, 1), END);
    EXPECT(wave64, ". " OTHERS " . " OTHERS " " OTHERS " . . .", SET(0), OTHER, SET_PAIR(SW_AMD_EXEC), OTHER,
           OTHER, SET(1), MIX(2, 0, 1), END);
    EXPECT(wave64, ". . . . .", SET(0), SET(1), SET_PAIR(SW_AMD_EXEC), MIX(2, 0, 1), END);
    EXPECT(gfx1100, ". . . . .", SET(0), SET_PAIR(SW_AMD_EXEC), SET(1), MIX(2, 0, 1), END);
}

static void a_rewritten_lane_mask_is_waited_for(void **state)
{
    EXPECT(wave64, ". . sa_sdst .", CHOOSE(S(4)), SET_PAIR(S(4)), END);
    EXPECT(wave64, ". " OTHERS " . sa_sdst .", CHOOSE(VCC), OTHER, SET_PAIR(VCC), END);
    EXPECT(wave64, ". . . . .", CHOOSE(S(4)), USE(S(9)), STAY, SET_PAIR(S(4)), END);
    EXPECT(wave64, ". . .", CHOOSE(S(4)), SET_PAIR(S(6)), END);
    EXPECT(gfx1100, ". . .", CHOOSE(S(4)), SET_PAIR(S(4)), END);
}

static void a_vector_write_of_a_lane_mask_is_waited_for_too(void **state)
{
    EXPECT(wave64, ". . va_vcc . .", CHOOSE(VCC), COMPARE(VCC, V(2)), CHOOSE(VCC), END);
    EXPECT(wave64, ". . va_sdst .", CHOOSE(S(4)), COMPARE(S(4), V(2)), END);
    EXPECT(wave64, ". . va_sdst .", CHOOSE(S(4)), INST(V_READFIRSTLANE_B32, {S(5)}, FROM(V(1))), END);
    EXPECT(wave64, ". . va_vcc .", CHOOSE(VCC), INST(V_ADD_CO_U32, {V(0), VCC}, FROM(V(1), V(2))), END);
    EXPECT(wave64, ". . .", CHOOSE(VCC), COMPARE(VCC, S(9)), END);
    EXPECT(wave64, ". va_vcc . cbranch_scc1 -4 .", BLOCK, COMPARE(VCC, V(2)), CHOOSE(VCC),
           CONTROL(S_CBRANCH_SCC1, 1), BLOCK, END);
    EXPECT(gfx1100, ". . .", CHOOSE(VCC), COMPARE(VCC, V(2)), END);
}

static void only_reading_a_scalar_lets_go_of_a_lane_mask(void **state)
{
    sw_amd_inst literal = INST(V_MOV_B32, {V(30)}, FROM(SW_AMD_LITERAL), .literal = 999);
    EXPECT(wave64, ". . . . sa_sdst .", CHOOSE(S(4)), literal, STAY, SET_PAIR(S(4)), END);
    EXPECT(wave64, ". . sa_sdst . sa_sdst .", CHOOSE(S(4)), SET_PAIR(S(4)), SET_PAIR(S(4)), END);
    EXPECT(wave64, ". read . . . .", CHOOSE(S(4)), INST(P_SYMBOL_ADDRESS, {S(4)}), END);
    EXPECT(wave64, ". va_vdst read .", CHOOSE(S(4)), RETURN);
    EXPECT(wave64, ". . . va_vdst .", CHOOSE(S(4)), STAY, USE(S(9)), RETURN);
}

static void a_long_branch_lets_go_of_a_lane_mask(void **state)
{
    enum { LENGTH = 33000, READ_AT = 8 }; /* after the branch round the jump, and a wait */
    static sw_amd_inst list[LENGTH];
    for (size_t i = 0; i < LENGTH; i++)
        list[i] = STAY;
    list[0] = CONTROL(S_CBRANCH_SCC1, 2);
    list[1] = list[LENGTH - 2] = BLOCK;
    list[LENGTH - 1] = END;
    program p = {.list = list, .length = LENGTH, .target = &wave64};
    assert_int_equal(sw_guarded_call(*state, assemble_program, &p), SW_OK);
    sw_amd_inst inst;
    sw_amd_decode(&wave64, p.code.bytes + READ_AT, p.code.size - READ_AT, &inst);
    assert_string_equal(sw_amd_text_of(&wave64, &inst).text, "v_cmp_eq_u32_e64 null, s10, s10");
    sw_amd_decode(&wave64, p.code.bytes, p.code.size, &inst);
    assert_int_equal(4 * (1 + inst.immediate + LENGTH - 3), p.code.size);
}

static void some_instructions_need_another_between(void **state)
{
    sw_amd_inst permute = INST(V_PERMLANE16_B32, {V(0)}, FROM(V(1), S(0), S(1)));
    sw_amd_inst compare = INST(V_CMPX_EQ_U32, {SW_AMD_EXEC}, FROM(V(1), V(2)));
    EXPECT(gfx1100, ". v_nop . .", WMMA(0, 8), WMMA(16, 4), END);
    EXPECT(gfx1100, ". . .", WMMA(0, 8), WMMA(0, 8), END);
    EXPECT(gfx1100, ". " OTHERS " . .", WMMA(0, 8), OTHER, WMMA(16, 4), END);
    EXPECT(gfx1100, ". . . .", compare, permute, END);
    EXPECT(gfx1030, ". . .", compare, permute, END);
}

int main(void)
{
    gfx1030 = *sw_amd_target_named("gfx1030");
    gfx1100 = *sw_amd_target_named("gfx1100");
    wave64 = sw_amd_configure(&gfx1100, 64, true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stores_have_their_own_counter),
        cmocka_unit_test(clauses_hold_one_kind_and_no_wait),
        cmocka_unit_test(independent_instructions_pair_in_waves_of_32),
        cmocka_unit_test(a_wait_frees_what_needs_the_loads_that_it_covers),
        cmocka_unit_test(other_work_fills_the_time_of_a_transcendental),
        cmocka_unit_test(two_selections_pair_only_without_another_scalar),
        cmocka_unit_test(delays_name_what_an_instruction_waits_for),
        cmocka_unit_test(transcendental_results_are_not_read_too_soon),
        cmocka_unit_test(sources_are_not_forwarded_across_a_change_of_exec),
        cmocka_unit_test(a_rewritten_lane_mask_is_waited_for),
        cmocka_unit_test(a_vector_write_of_a_lane_mask_is_waited_for_too),
        cmocka_unit_test(only_reading_a_scalar_lets_go_of_a_lane_mask),
        cmocka_unit_test(a_long_branch_lets_go_of_a_lane_mask),
        cmocka_unit_test(some_instructions_need_another_between),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
