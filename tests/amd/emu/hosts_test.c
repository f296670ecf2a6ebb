/* hosts_test.c - results do not depend on the host's vector unit, every ALU opcode runs, and no instruction
 * can harm the host. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "amd/emu/wave.h"
#include "amd/object/descriptor.h"
#include "base/map.h"

enum { VGPRS = 24, ENTRY = SW_AMD_ENTRY_ALIGNMENT };

typedef struct trial {
    const sw_amd_target *target;
    sw_amd_inst inst;
    uint64_t seed; /* for the registers and the mode */
    bool portable;

    sw_status status;
    uint32_t vectors[VGPRS * SW_EMU_LANES], scalars[SW_AMD_ZERO];
} trial;

/* Rich in zeros, denormals, infinities and NaNs of every width. */
static uint32_t awkward_word(uint64_t seed, uint64_t index)
{
    static const uint32_t tops[] = {0,          0,          0x7f800000, 0x7ff00000,
                                    0x7c007c00, 0x3f803c00, 0x00800400, 0x7f000000};
    static const uint32_t masks[] = {0,          0x80000000, 0x80000003, 0x800f8003,
                                     0x807fffff, UINT32_MAX, UINT32_MAX, 63};
    uint64_t hash = sw_hash_mix(seed, index);
    return tops[hash % 8] ^ ((uint32_t)(hash >> 32) & masks[hash / 8 % 8]);
}

static void write_image(uint8_t *image, const trial *test)
{
    const sw_amd_target *target = test->target;
    uint32_t words[2 * SW_AMD_MAX_WORDS] = {0};
    sw_amd_inst end = sw_amd_blank(SW_S_ENDPGM);
    sw_amd_encode(target, &end, words + sw_amd_encode(target, &test->inst, words));
    memcpy(image + ENTRY, words, sizeof words);

    uint64_t mode = test->seed % 2 ? sw_hash_mix(test->seed, 0) : 0x3f0;
    sw_amd_descriptor_set(image, SW_AMD_KD_ENTRY_OFFSET, ENTRY);
    sw_amd_descriptor_set(image, SW_AMD_KD_VGPR_BLOCKS, VGPRS / sw_amd_vgpr_block(target) - 1);
    sw_amd_descriptor_set(image, SW_AMD_KD_WAVE32, target->wave_size == 32);
    sw_amd_descriptor_set(image, SW_AMD_KD_WGP_MODE, target->wgp_mode);
    sw_amd_descriptor_set(image, SW_AMD_KD_SGPR_BLOCKS, 13);
    sw_amd_descriptor_set(image, SW_AMD_KD_ROUND_32, mode);
    sw_amd_descriptor_set(image, SW_AMD_KD_ROUND_16_64, mode >> 2);
    sw_amd_descriptor_set(image, SW_AMD_KD_DENORMALS_32, mode >> 4);
    sw_amd_descriptor_set(image, SW_AMD_KD_DENORMALS_16_64, mode >> 6);
    sw_amd_descriptor_set(image, SW_AMD_KD_DX10_CLAMP, mode >> 8);
    sw_amd_descriptor_set(image, SW_AMD_KD_IEEE_MODE, mode >> 9);
}

/* The registers are given their values through what the emulator takes for garbage. */
static void run_trial(sw_context *context, void *argument)
{
    trial *test = argument;
    _Alignas(16) uint8_t image[2 * ENTRY] = {0};
    write_image(image, test);
    sw_memory memory = {0};
    sw_region code = {.address = SW_REGION_SPACING, .size = sizeof image, .host = image, .name = "the code"};
    sw_memory_add(&context->work, &memory, code);
    sw_dispatch dispatch = {.kernel_name = "trial",
                            .memory = &memory,
                            .grid.workgroup_size = {61, 1, 1},
                            .workgroup_bytes = 100,
                            .private_bytes = 16,
                            .instruction_limit = 100};
    sw_amd_emulated_kernel kernel = {.target = test->target->name,
                                     .code = code.address,
                                     .descriptor = code.address,
                                     .portable = test->portable};
    sw_executor executor = sw_amd_emulator_prepare(&context->work, &dispatch, &kernel);

    for (unsigned i = 0; i < SW_COUNT_OF(test->vectors); i++)
        test->vectors[i] = awkward_word(test->seed, i);
    sw_emu_program program = *(const sw_emu_program *)executor.prepared;
    program.garbage = (const uint8_t *)test->vectors;
    sw_emu_core *core = executor.make_state(&program, &context->work);
    sw_worker worker = {.dispatch = &dispatch, .workgroup_size = {61, 1, 1}};
    bool finished = executor.run_workgroup(core, &worker);

    test->status = finished ? SW_OK : worker.fault.status;
    assert_true(finished ||
                (test->status != SW_OK && worker.fault.message[0] && worker.fault.instruction[0]));
    memcpy(test->vectors, core->waves[0].vectors, sizeof test->vectors);
    memcpy(test->scalars, core->waves[0].scalars, sizeof test->scalars);
}

static sw_status run_both_ways(sw_context *context, const sw_amd_target *target, const sw_amd_inst *inst,
                               uint64_t seed)
{
    trial fast = {.target = target, .inst = *inst, .seed = seed},
          portable = {.target = target, .inst = *inst, .seed = seed, .portable = true};
    assert_int_equal(sw_guarded_call(context, run_trial, &portable), SW_OK);
    assert_int_equal(sw_guarded_call(context, run_trial, &fast), SW_OK);
    if (fast.status != portable.status || memcmp(fast.vectors, portable.vectors, sizeof fast.vectors) != 0 ||
        memcmp(fast.scalars, portable.scalars, sizeof fast.scalars) != 0)
        fail_msg("%s differs between hosts with seed %u", sw_amd_text_of(target, inst).text, (unsigned)seed);
    return fast.status;
}

static sw_amd_inst with_operands(const sw_amd_target *target, sw_amd_opcode opcode)
{
    const sw_amd_info *info = &sw_amd_table[opcode];
    sw_amd_inst inst = sw_amd_blank(opcode);
    for (unsigned slot = 0; slot < 2; slot++)
        if (info->destinations[slot])
            inst.destinations[slot] =
                info->destinations[slot] == SW_AMD_TYPE_MASK ? SW_AMD_VCC : SW_AMD_VGPR + 16;
    for (unsigned slot = 0; slot < 4; slot++)
        if (info->sources[slot])
            inst.sources[slot] =
                (uint16_t)(info->sources[slot] == SW_AMD_TYPE_MASK ? SW_AMD_VCC : SW_AMD_VGPR + 2 + 2 * slot);
    if (sw_amd_is_rdna(target) && info->traits & SW_AMD_WRITES_EXEC)
        inst.destinations[0] = SW_AMD_EXEC;
    inst.encoding = sw_amd_is_long_only(target, opcode) ? SW_AMD_E64 : SW_AMD_PLAIN;
    return inst;
}

/* The few that need a literal, a scalar register or an index, and WMMA, are left to the random instructions.
 */
static void run_vector_opcodes(sw_context *context, const sw_amd_target *target, uint64_t seeds)
{
    unsigned passed_over = 0;
    for (sw_amd_opcode opcode = 1; opcode < SW_AMD_OPCODE_COUNT; opcode++) {
        sw_amd_inst inst = with_operands(target, opcode);
        if (!sw_amd_is_valu(sw_amd_table[opcode].format) || !sw_amd_has_opcode(target, opcode))
            continue;
        if (sw_amd_check(target, &inst) || sw_amd_table[opcode].traits & (SW_AMD_READS_M0 | SW_AMD_WMMA)) {
            passed_over++;
            continue;
        }
        for (uint64_t seed = 0; seed < seeds; seed++)
            if (run_both_ways(context, target, &inst, seed) != SW_OK)
                fail_msg("%s does not run", sw_amd_text_of(target, &inst).text);
    }
    assert_in_range(passed_over, 0, 23);
}

/* Sparse bits make low register numbers and legal modifiers likely. */
static void run_random_instructions(sw_context *context, const sw_amd_target *target, uint64_t count)
{
    unsigned outcomes[SW_INTERNAL_ERROR + 1] = {0};
    for (uint64_t seed = 0; seed < count; seed++) {
        uint64_t bits =
            sw_hash_mix(seed, 1) & (sw_hash_mix(seed, 2) | 0xfff00000) & (sw_hash_mix(seed, 3) | 0xfff00000);
        uint8_t bytes[12];
        sw_store_little(bytes, bits, 8);
        sw_store_little(bytes + 8, sw_hash_mix(seed, 4) & 0xffffff0f, 4);
        sw_amd_inst inst;
        if (sw_amd_decode(target, bytes, sizeof bytes, &inst).problem)
            continue;
        sw_amd_format format = sw_amd_info_of(&inst)->format;
        bool is_common = format == SW_AMD_VOP2 || format == SW_AMD_SOP2 || format == SW_AMD_SOPK;
        if (!is_common || seed % 32 == 0)
            outcomes[run_both_ways(context, target, &inst, seed)]++;
    }
    assert_true(outcomes[SW_OK] > count / 500 && outcomes[SW_KERNEL_FAULT] > count / 500 &&
                outcomes[SW_UNSUPPORTED] > 10);
}

/* gfx1101 stands for RDNA3, as it puts no demands on the descriptor. */
static void for_each_target(sw_context *context, void (*run)(sw_context *, const sw_amd_target *, uint64_t),
                            uint64_t amount)
{
    run(context, sw_amd_target_named("gfx900"), amount);
    run(context, sw_amd_target_named("gfx906"), amount / 4);
    for (unsigned wave_size = 32; wave_size <= 64; wave_size *= 2) {
        sw_amd_target second = sw_amd_configure(sw_amd_target_named("gfx1030"), wave_size, true);
        sw_amd_target third = sw_amd_configure(sw_amd_target_named("gfx1101"), wave_size, true);
        run(context, &second, amount / 4);
        run(context, &third, amount / 4);
    }
}

static void vector_opcodes_run_alike_on_every_host(void **state)
{
    for_each_target(*state, run_vector_opcodes, 8);
}

static void random_instructions_finish_or_fault(void **state)
{
    for_each_target(*state, run_random_instructions, 200000);
}

static int create_context(void **state)
{
    *state = sw_context_create(NULL);
    return *state == NULL;
}

static int destroy_context(void **state)
{
    sw_context_destroy(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vector_opcodes_run_alike_on_every_host),
        cmocka_unit_test(random_instructions_finish_or_fault),
    };
    return cmocka_run_group_tests(tests, create_context, destroy_context);
}
