/* isa_test.c - constants, the choice of encodings, occupancy, and the decoder on bytes that mean nothing. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include "amd/instructions.h"
#include "amd/random.h"

#include <cmocka.h>

#define GFX900 sw_amd_target_named("gfx900")
#define GFX1030 sw_amd_target_named("gfx1030")
#define GFX1100 sw_amd_target_named("gfx1100")

static void float_constants_are_the_hosts(void **state)
{
    (void)state;
    static const float values[] = {0.5f, -0.5f, 1, -1, 2, -2, 4, -4};
    for (unsigned i = 0; i < SW_COUNT_OF(values); i++) {
        double wide = values[i];
        uint32_t single;
        uint64_t twice;
        memcpy(&single, &values[i], sizeof single);
        memcpy(&twice, &wide, sizeof twice);
        uint32_t half = single >> 31 << 15 | ((single >> 23 & 255) - 127 + 15) << 10;
        assert_int_equal(sw_amd_inline_constant(single, SW_AMD_TYPE_F32), 240 + i);
        assert_int_equal(sw_amd_inline_constant(single, SW_AMD_TYPE_B32), 240 + i);
        assert_int_equal(sw_amd_inline_constant(twice, SW_AMD_TYPE_F64), 240 + i);
        assert_int_equal(sw_amd_inline_constant(half, SW_AMD_TYPE_F16), 240 + i);
        assert_int_equal(sw_amd_inline_constant(half, SW_AMD_TYPE_B16), OFF);
        assert_int_equal(sw_amd_inline_constant(single, SW_AMD_TYPE_B64), OFF);
        assert_int_equal(sw_amd_inline_constant(half << 16 | half, SW_AMD_TYPE_PK_F16), OFF);
    }
}

static void integer_constants_run_from_minus_16_to_64(void **state)
{
    (void)state;
    for (sw_amd_type type = SW_AMD_TYPE_B16; type <= SW_AMD_TYPE_F64; type++) {
        uint64_t mask = type <= SW_AMD_TYPE_F16   ? UINT16_MAX
                        : type <= SW_AMD_TYPE_F32 ? UINT32_MAX
                                                  : UINT64_MAX;
        for (int64_t value = -20; value < 70; value++) {
            unsigned code = sw_amd_inline_constant((uint64_t)value, type);
            assert_int_equal(code, value < -16 || value > 64 ? OFF : value < 0 ? 192 - value : 128 + value);
            if (code != OFF)
                assert_int_equal(sw_amd_constant_value(code, 0, type), (uint64_t)value & mask);
        }
    }
    assert_int_equal(sw_amd_inline_constant(UINT32_MAX, SW_AMD_TYPE_B64), OFF);
}

typedef struct choice {
    sw_amd_inst given;
    const char *chosen; /* NULL when there is none */
} choice;

static void check_choices(const sw_amd_target *target, const choice *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        sw_amd_inst inst = cases[i].given;
        const char *problem = sw_amd_choose_encoding(target, &inst);
        assert_string_equal(problem ? "refused" : sw_amd_text_of(target, &inst).text,
                            cases[i].chosen ? cases[i].chosen : "refused");
    }
}

static void chooses_the_shortest_encoding(void **state)
{
    (void)state;
    const choice cases[] = {
        {INST(V_ADD_F32, {V(0)}, FROM(V(1), S(2))), "v_add_f32_e32 v0, s2, v1"},
        {INST(V_SUB_F32, {V(0)}, FROM(V(1), LIT), .literal = 0x40400000),
         "v_subrev_f32_e32 v0, 0x40400000, v1"},
        {INST(V_MUL_F32, {V(0)}, FROM(S(1), LIT), .literal = 0x40000000), "v_mul_f32_e64 v0, s1, 2.0"},
        {INST(V_ADD_F32, {V(0)}, FROM(V(1), V(2)), .neg = 2), "v_add_f32_e64 v0, v1, -v2"},
        {INST(V_ADD_F32, {V(0)}, FROM(V(1), V(2)), .encoding = SW_AMD_E64), "v_add_f32_e32 v0, v1, v2"},
        {INST(V_ADD_U16, {V(0)}, FROM(LIT, V(2)), .literal = 0xffffff00), "v_add_u16_e32 v0, 0xff00, v2"},
        {INST(V_CMP_NLT_F32, {VCC}, FROM(V(1), K(0))), "v_cmp_ngt_f32_e32 vcc, 0, v1"},
        {INST(V_CMP_LT_U32, {S(4)}, FROM(V(1), V(2))), "v_cmp_lt_u32_e64 s[4:5], v1, v2"},
        {INST(V_ADDC_CO_U32, {V(0), VCC}, FROM(V(1), K(0), VCC)), "v_addc_co_u32_e32 v0, vcc, 0, v1, vcc"},
        {INST(V_CNDMASK_B32, {V(0)}, FROM(V(1), K(1), VCC)), "v_cndmask_b32_e64 v0, v1, 1, vcc"},
        {INST(V_LSHLREV_B32, {V(0)}, FROM(V(1), S(2))), "v_lshlrev_b32_e64 v0, v1, s2"},
        {INST(V_MAD_F32, {V(0)}, FROM(V(1), S(2), V(0))), "v_mac_f32_e32 v0, s2, v1"},
        {INST(V_MAD_F32, {V(0)}, FROM(V(1), V(2), LIT), .literal = 999), "v_madak_f32 v0, v1, v2, 0x3e7"},
        {INST(V_MAD_F32, {V(0)}, FROM(LIT, V(2), V(3)), .literal = 999), "v_madmk_f32 v0, v2, 0x3e7, v3"},
        {INST(V_MOV_B32, {V(0)}, FROM(LIT), .literal = 0x80000000), "v_bfrev_b32_e32 v0, 1"},
        {INST(V_MOV_B32, {V(0)}, FROM(LIT), .literal = (uint32_t)-33), "v_not_b32_e32 v0, 32"},
        {INST(S_MOV_B32, {S(0)}, FROM(LIT), .literal = (uint32_t)-32768), "s_movk_i32 s0, 0x8000"},
        {INST(S_MOV_B32, {S(0)}, FROM(LIT), .literal = 0x8001), "s_mov_b32 s0, 0x8001"},
        {INST(S_MOV_B32, {S(0)}, FROM(LIT), .literal = 0xff0000), "s_bfm_b32 s0, 8, 16"},
        {INST(S_MOV_B32, {S(0)}, FROM(LIT), .literal = 0x7fffffff), "s_brev_b32 s0, -2"},
        {INST(S_MOV_B64, {S(0)}, FROM(LIT), .literal = UINT32_MAX), "s_bfm_b64 s[0:1], 32, 0"},
        {INST(S_ADD_I32, {S(3)}, FROM(LIT, S(3)), .literal = 100), "s_addk_i32 s3, 0x64"},
        {INST(S_ADD_U32, {S(3)}, FROM(S(3), LIT), .literal = 100), "s_add_u32 s3, s3, 0x64"},
        {INST(S_MUL_I32, {S(3)}, FROM(S(4), LIT), .literal = 100), "s_mul_i32 s3, s4, 0x64"},
        {INST(S_CSELECT_B32, {S(3)}, FROM(LIT, S(3)), .literal = 100), "s_cmovk_i32 s3, 0x64"},
        {INST(S_CSELECT_B32, {S(3)}, FROM(S(3), LIT), .literal = 100), "s_cselect_b32 s3, s3, 0x64"},
        {INST(S_CMP_LT_U32, {OFF}, FROM(LIT, S(3)), .literal = 0xffff), "s_cmpk_gt_u32 s3, 0xffff"},
        {INST(S_CMP_LT_I32, {OFF}, FROM(S(3), LIT), .literal = 0xffff), "s_cmp_lt_i32 s3, 0xffff"},
        {INST(S_CMP_EQ_U32, {OFF}, FROM(S(3), LIT), .literal = (uint32_t)-100), "s_cmpk_eq_i32 s3, 0xff9c"},
        {INST(V_ADD_F32, {V(0)}, FROM(S(1), S(2))), NULL},
        {INST(V_CNDMASK_B32, {V(0)}, FROM(S(1), V(2), VCC)), NULL},
        {INST(V_FMA_F32, {V(0)}, FROM(V(1), V(2), LIT), .literal = 999), NULL},
        {INST(S_MOV_B64, {S(1)}, FROM(S(2))), NULL},
        {INST(GLOBAL_LOAD_DWORD, {V(0)}, FROM(V(0), OFF, OFF), .immediate = 4096), NULL},
    };
    check_choices(GFX900, cases, SW_COUNT_OF(cases));
}

static void chooses_among_rdnas_encodings(void **state)
{
    (void)state;
    const choice cases[] = {
        {INST(V_ADD_F32, {V(0)}, FROM(S(1), S(2))), "v_add_f32_e64 v0, s1, s2"},
        {INST(V_ADD_CO_U32, {V(0), VCC}, FROM(V(1), V(2))), "v_add_co_u32 v0, vcc_lo, v1, v2"},
        {INST(V_CMPX_LT_U32, {SW_AMD_EXEC}, FROM(V(1), S(2))), "v_cmpx_gt_u32_e32 s2, v1"},
        {INST(V_FMA_F32, {V(0)}, FROM(V(1), S(2), V(0))), "v_fmac_f32_e32 v0, s2, v1"},
        {INST(V_FMA_F32, {V(0)}, FROM(LIT, V(1), V(2)), .literal = 999), "v_fmamk_f32 v0, v1, 0x3e7, v2"},
        {INST(V_FMA_F32, {V(0)}, FROM(V(1), V(2), LIT), .literal = 999), "v_fmaak_f32 v0, v1, v2, 0x3e7"},
        {INST(V_BFI_B32, {V(0)}, FROM(LIT, S(1), V(2)), .literal = 999), "v_bfi_b32 v0, 0x3e7, s1, v2"},
        {INST(V_ADD_F16, {V(127)}, FROM(V(1), V(2))), "v_add_f16_e32 v127, v1, v2"},
        {INST(V_ADD_F16, {V(128)}, FROM(V(1), V(2))), "v_add_f16_e64 v128, v1, v2"},
        {INST(V_BFI_B32, {V(0)}, FROM(LIT, S(1), S(2)), .literal = 999), NULL},
        {INST(V_LSHLREV_B64, {V(0)}, FROM(S(1), S(2))), NULL},
        {INST(V_MAD_F32, {V(0)}, FROM(V(1), V(2), V(0))), NULL},
    };
    check_choices(GFX1100, cases, SW_COUNT_OF(cases));
}

static void swapping_twice_changes_nothing(void **state)
{
    (void)state;
    for (unsigned opcode = 1; opcode < SW_AMD_OPCODE_COUNT; opcode++) {
        const sw_amd_info *info = &sw_amd_table[opcode], *swapped = &sw_amd_table[info->swapped];
        if (!info->swapped)
            continue;
        assert_int_equal(swapped->swapped, opcode);
        assert_int_equal(swapped->sources[0], info->sources[1]);
        assert_int_equal(swapped->traits, info->traits);
    }
}

/* 256 VGPRs a lane, shared out in fours; 800 SGPRs, in sixteens. */
static void occupancy_follows_the_scarcest_resource(void **state)
{
    (void)state;
    static const unsigned most_vgprs[] = {256, 128, 84, 64, 48, 40, 36, 32, 28, 24};
    for (unsigned waves = 1; waves <= 10; waves++) {
        assert_int_equal(sw_amd_vgpr_budget(GFX900, waves), most_vgprs[waves - 1]);
        assert_int_equal(sw_amd_occupancy(GFX900, most_vgprs[waves - 1], 16, 0, 256), waves);
        assert_in_range(sw_amd_occupancy(GFX900, 4, sw_amd_sgpr_budget(GFX900, waves), 0, 64), waves, 10);
    }
    assert_int_equal(sw_amd_occupancy(GFX900, 4, 81, 0, 64), 800 / 96);
    assert_int_equal(sw_amd_occupancy(GFX900, 4, 16, 32768, 256), 2);
    assert_int_equal(sw_amd_occupancy(GFX900, 4, 16, 0, 1024), 8);
    assert_null(sw_amd_target_named("gfx9000"));
}

/* 1024 or 1536 VGPRs of 32 lanes on a SIMD, shared out in 64 steps; a WGP has twice the LDS and SIMDs. */
static void occupancy_on_rdna_follows_the_wave_size_and_mode(void **state)
{
    (void)state;
    sw_amd_target wide = sw_amd_configure(GFX1100, 64, true), narrow = sw_amd_configure(GFX1030, 32, false);
    assert_int_equal(sw_amd_vgpr_budget(GFX1030, 16), 64);
    assert_int_equal(sw_amd_vgpr_budget(GFX1100, 16), 96);
    assert_int_equal(sw_amd_vgpr_budget(sw_amd_target_named("gfx1102"), 16), 64);
    assert_int_equal(sw_amd_vgpr_budget(&wide, 16), 48);
    assert_int_equal(sw_amd_occupancy(GFX1030, 65, 108, 0, 256), 12);
    assert_int_equal(sw_amd_occupancy(GFX1100, 256, 108, 0, 256), 5);
    assert_int_equal(sw_amd_occupancy(GFX1030, 4, 16, 65536, 256), 4);
    assert_int_equal(sw_amd_occupancy(&narrow, 4, 16, 65536, 256), 4);
}

static void graphics_is_refused_by_name(void **state)
{
    (void)state;
    static const struct {
        uint8_t top;
        const char *word;
    } cases[] = {{0xc4, "export"}, {0xd4, "interpolation"}, {0xe8, "typed buffer"}, {0xf0, "image"}};
    for (size_t i = 0; i < SW_COUNT_OF(cases); i++) {
        sw_amd_inst inst;
        sw_amd_decoded decoded = sw_amd_decode(GFX900, (const uint8_t[8]){[3] = cases[i].top}, 8, &inst);
        assert_int_equal(decoded.status, SW_UNSUPPORTED);
        assert_non_null(strstr(decoded.problem, cases[i].word));
    }
}

static void decode_random_bytes(const sw_amd_target *target)
{
    uint64_t seed = 2;
    unsigned accepted = 0;
    enum { MOST = 4 * SW_AMD_MAX_WORDS };
    uint8_t *room = malloc(MOST); /* on the heap, so that a sanitizer sees a read past the end */
    for (unsigned i = 0; i < 200000; i++) {
        unsigned size = i % 8 ? MOST : below(&seed, MOST);
        uint64_t bits = next_random(&seed);
        uint8_t bytes[MOST];
        sw_store_little(bytes, i % 2 ? bits : bits & (next_random(&seed) | 0xffff0000), 8);
        sw_store_little(bytes + 8, next_random(&seed), 4);
        memcpy(room + MOST - size, bytes, size);
        sw_amd_inst inst, again;
        sw_amd_decoded decoded = sw_amd_decode(target, room + MOST - size, size, &inst);
        assert_true(decoded.size <= size && !decoded.size == !!decoded.problem);
        if (i % 16 == 1)
            assert_in_range(strlen(sw_amd_text_of(target, &inst).text), 1, sizeof(sw_amd_text) - 2);
        if (decoded.problem)
            continue;
        uint32_t words[SW_AMD_MAX_WORDS] = {0};
        assert_int_equal(4 * sw_amd_encode(target, &inst, words), decoded.size);
        for (size_t k = 0; k < SW_AMD_MAX_WORDS; k++)
            sw_store_little(room + 4 * k, words[k], 4);
        assert_int_equal(sw_amd_decode(target, room, MOST, &again).size, decoded.size);
        assert_memory_equal(&inst, &again, sizeof inst);
        accepted++;
    }
    free(room);
    assert_true(accepted > 30000);
}

static void random_bytes_decode_or_are_refused(void **state)
{
    (void)state;
    decode_random_bytes(GFX900);
    decode_random_bytes(GFX1030);
    decode_random_bytes(GFX1100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(float_constants_are_the_hosts),
        cmocka_unit_test(integer_constants_run_from_minus_16_to_64),
        cmocka_unit_test(chooses_the_shortest_encoding),
        cmocka_unit_test(chooses_among_rdnas_encodings),
        cmocka_unit_test(swapping_twice_changes_nothing),
        cmocka_unit_test(occupancy_follows_the_scarcest_resource),
        cmocka_unit_test(occupancy_on_rdna_follows_the_wave_size_and_mode),
        cmocka_unit_test(graphics_is_refused_by_name),
        cmocka_unit_test(random_bytes_decode_or_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
