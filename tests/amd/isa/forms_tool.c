/* forms_tool.c - prints seeded forms of every opcode in every encoding, as "bytes<TAB>text", for
 * llvm_test.py.
 *
 * Each form is one mutation away from a legal one. Those that the checker refuses have "refused" for bytes.
 * The arguments are a target and a wave size. With "decode" after those it reads lines of hexadecimal bytes
 * instead, and prints what they decode to. */
#include <stdio.h>
#include <stdlib.h>

#include "amd/isa/isa.h"
#include "amd/random.h"

enum { MUTATIONS = 40, TRIES = 20000, PAIRS = 8000 };

static uint16_t random_code(uint64_t *seed)
{
    static const uint16_t named[] = {SW_AMD_VCC,
                                     SW_AMD_VCC + 1,
                                     SW_AMD_M0,
                                     SW_AMD_NULL,
                                     SW_AMD_EXEC,
                                     SW_AMD_EXEC + 1,
                                     SW_AMD_FLAT_SCRATCH,
                                     SW_AMD_TTMP + 4,
                                     SW_AMD_SHARED_BASE,
                                     SW_AMD_PRIVATE_LIMIT,
                                     SW_AMD_VCCZ,
                                     SW_AMD_EXECZ,
                                     SW_AMD_SCC,
                                     101,
                                     511};
    switch (below(seed, 10)) {
    case 0: return (uint16_t)(4 * below(seed, 26));
    case 1: return (uint16_t)below(seed, 102);
    case 2: return named[below(seed, SW_COUNT_OF(named))];
    case 3: return (uint16_t)(below(seed, 2) ? SW_AMD_ZERO + below(seed, 81) : SW_AMD_HALF + below(seed, 9));
    case 4: return SW_AMD_LITERAL;
    case 5: return SW_AMD_NONE;
    case 6: return SW_AMD_VCC;
    default: return (uint16_t)(SW_AMD_VGPR + below(seed, 256));
    }
}

static bool has_immediate(const sw_amd_inst *inst)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    switch (inst->opcode) {
    case SW_S_SENDMSG_RTN_B32:
    case SW_S_SENDMSG_RTN_B64:
    case SW_S_SET_GPR_IDX_ON: return true;
    case SW_S_CODE_END:
    case SW_S_WAIT_IDLE:
    case SW_S_WAKEUP:
    case SW_S_BARRIER:
    case SW_S_ICACHE_INV:
    case SW_S_TTRACEDATA:
    case SW_S_ENDPGM_SAVED:
    case SW_S_SET_GPR_IDX_OFF:
    case SW_S_SET_GPR_IDX_MODE: return false;
    default:
        return info->format == SW_AMD_SOPK || info->format == SW_AMD_SOPP || info->traits & SW_AMD_ATOMIC ||
               (info->format == SW_AMD_DS && info->sources[0]);
    }
}

static void mutate_extension(uint64_t *seed, sw_amd_inst *inst)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    if (inst->encoding == SW_AMD_DPP8 || inst->encoding == SW_AMD_E64_DPP8) {
        inst->dpp8 = below(seed, 1 << 24);
    } else if (sw_amd_has_dpp(inst)) {
        inst->dpp.control = (uint16_t)(below(seed, 4) ? 0x100 + below(seed, 0x78) : below(seed, 0x100));
        inst->dpp.row_mask = (uint8_t)below(seed, 16);
        inst->dpp.bank_mask = (uint8_t)below(seed, 16);
    } else if (inst->encoding == SW_AMD_SDWA) {
        inst->sdwa.source_select[below(seed, info->sources[1] ? 2 : 1)] = (uint8_t)below(seed, 7);
        inst->sdwa.destination_select = (uint8_t)(info->format == SW_AMD_VOPC ? 0 : below(seed, 7));
        inst->sdwa.unused = (uint8_t)(info->format == SW_AMD_VOPC ? 0 : below(seed, 3));
    } else if (has_immediate(inst)) {
        inst->immediate = (int32_t)sw_sign_extend(next_random(seed), 1 + below(seed, 22));
    }
}

static void mutate_slot(uint64_t *seed, sw_amd_inst *inst, unsigned slot)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    if (slot < 2 && info->destinations[slot])
        inst->destinations[slot] = random_code(seed);
    if (slot >= 2 && info->sources[slot - 2])
        inst->sources[slot - 2] = random_code(seed);
}

/* Some fields can only change together. */
static void settle(uint64_t *seed, sw_amd_inst *inst)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    if (inst->opcode == SW_V_SWAP_B32)
        inst->destinations[1] = inst->sources[0];
    if ((info->traits & SW_AMD_ATOMIC) == SW_AMD_ATOMIC && info->format != SW_AMD_DS) {
        bool in_place = info->format == SW_AMD_SMEM || info->format == SW_AMD_MUBUF;
        inst->destinations[0] = !(inst->flags & SW_AMD_GLC) ? SW_AMD_NONE
                                : in_place                  ? inst->sources[1]
                                                            : random_code(seed);
    }
    if (info->format == SW_AMD_MUBUF && info->sources[0])
        inst->sources[0] = inst->flags & (SW_AMD_OFFEN | SW_AMD_IDXEN) ? SW_AMD_VGPR + 7 : SW_AMD_NONE;
    if (info->format == SW_AMD_MUBUF && inst->flags & SW_AMD_LDS)
        inst->destinations[0] = SW_AMD_NONE;
    if (info->format == SW_AMD_SCRATCH)
        inst->sources[0] = below(seed, 2) ? SW_AMD_VGPR + 9 : SW_AMD_NONE;
    inst->literal = 0;
    for (unsigned slot = 0; slot < 3 && inst->literal != 0x9234; slot++) /* which suits any slot */
        if (inst->sources[slot] == SW_AMD_LITERAL)
            inst->literal = info->sources[slot] <= SW_AMD_TYPE_F16                     ? 0x9234
                            : info->sources[slot] == SW_AMD_TYPE_F64 && below(seed, 2) ? 7
                                                                                       : 0x89abcdef;
}

static void mutate(uint64_t *seed, sw_amd_inst *inst)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    uint8_t *modifiers[] = {&inst->neg,    &inst->abs,       &inst->sext,
                            &inst->op_sel, &inst->op_sel_hi, &inst->neg_hi};
    unsigned choice = below(seed, 12), sources = info->sources[2] ? 3 : info->sources[1] ? 2 : 1;
    if (choice < 5)
        mutate_slot(seed, inst, below(seed, 5));
    else if (choice < 7)
        mutate_extension(seed, inst);
    else if (!sw_amd_is_valu(info->format))
        inst->flags ^= (uint16_t)(1 << below(seed, 10));
    else if (choice == 7)
        inst->flags ^= !sw_amd_has_dpp(inst) || below(seed, 3) == 0 ? SW_AMD_CLAMPED
                       : below(seed, 2)                             ? SW_AMD_BOUND_CTRL
                                                                    : SW_AMD_FI;
    else if (choice == 8)
        inst->omod = (uint8_t)below(seed, 4);
    else if (choice == 9 && info->format != SW_AMD_VOP3P)
        inst->op_sel ^= 8;
    else
        *modifiers[below(seed, info->format == SW_AMD_VOP3P ? 6 : 4)] ^= (uint8_t)(1 << below(seed, sources));
    settle(seed, inst);
}

static void show(const sw_amd_target *target, const sw_amd_inst *inst)
{
    uint32_t words[SW_AMD_MAX_WORDS];
    uint8_t bytes[sizeof words];
    size_t size = (size_t)4 * sw_amd_encode(target, inst, words);
    for (size_t i = 0; i < size; i++)
        printf("%02x", bytes[i] = (uint8_t)(words[i / 4] >> i % 4 * 8));
    sw_amd_inst back;
    bool same =
        sw_amd_decode(target, bytes, size, &back).size == size && memcmp(&back, inst, sizeof back) == 0;
    printf("\t%s%s\n", sw_amd_text_of(target, inst).text, same ? "" : " DECODES DIFFERENTLY");
}

/* No other operands would help. */
static bool is_hopeless(const char *problem)
{
    return strstr(problem, "an encoding that") || strstr(problem, "DPP") || strstr(problem, "SDWA");
}

static void explore(const sw_amd_target *target, uint64_t *seed, sw_amd_inst inst)
{
    for (unsigned tries = 0; sw_amd_check(target, &inst); tries++) {
        if (tries == TRIES || is_hopeless(sw_amd_check(target, &inst)))
            return;
        for (unsigned slot = 0; slot < 6; slot++)
            mutate_slot(seed, &inst, slot);
        settle(seed, &inst);
    }
    show(target, &inst);
    for (unsigned i = 0; i < MUTATIONS; i++) {
        sw_amd_inst changed = inst;
        mutate(seed, &changed);
        if (memcmp(&changed, &inst, sizeof inst) == 0)
            continue;
        if (sw_amd_check(target, &changed)) {
            printf("refused %s\t%s\n", sw_amd_check(target, &changed), sw_amd_text_of(target, &changed).text);
        } else {
            inst = changed;
            show(target, &inst);
        }
    }
}

static sw_amd_inst random_half(const sw_amd_target *target, uint64_t *seed)
{
    for (;;) {
        sw_amd_inst inst = sw_amd_blank(
            below(seed, 16) ? SW_V_CNDMASK_B32 + below(seed, SW_V_NOP - SW_V_CNDMASK_B32) : SW_V_MOV_B32);
        for (unsigned slot = 0; slot < 5; slot++)
            mutate_slot(seed, &inst, slot);
        settle(seed, &inst);
        if (!sw_amd_check(target, &inst))
            return inst;
    }
}

static void explore_pairs(const sw_amd_target *target, uint64_t *seed)
{
    for (unsigned i = 0; i < PAIRS && sw_amd_has_opcode(target, SW_V_DUAL); i++) {
        sw_amd_inst a = random_half(target, seed), b = random_half(target, seed), pair;
        if (!sw_amd_make_dual(target, &a, &b, &pair))
            continue;
        show(target, &pair);
        unsigned slot = below(seed, 4);
        if (sw_amd_is_vgpr(pair.sources[slot]))
            pair.sources[slot] ^= (uint16_t)(1 + below(seed, 3));
        if (sw_amd_check(target, &pair))
            printf("refused %s\t%s\n", sw_amd_check(target, &pair), sw_amd_text_of(target, &pair).text);
    }
}

static void decode_lines(const sw_amd_target *target)
{
    char line[64];
    while (fgets(line, sizeof line, stdin)) {
        uint8_t bytes[4 * SW_AMD_MAX_WORDS];
        size_t size = 0;
        for (; size < sizeof bytes && line[2 * size] > ' '; size++)
            bytes[size] = (uint8_t)strtoul((char[]){line[2 * size], line[2 * size + 1], 0}, NULL, 16);
        sw_amd_inst inst;
        sw_amd_decoded decoded = sw_amd_decode(target, bytes, size, &inst);
        printf("%s\t%s\n",
               decoded.status == SW_OK            ? "known"
               : decoded.status == SW_UNSUPPORTED ? "left out"
                                                  : "illegal",
               decoded.problem ? decoded.problem : sw_amd_text_of(target, &inst).text);
    }
}

int main(int argc, char **argv)
{
    if (argc < 3 || !sw_amd_target_named(argv[1]))
        return 2;
    sw_amd_target configured =
        sw_amd_configure(sw_amd_target_named(argv[1]), strcmp(argv[2], "32") == 0 ? 32 : 64, true);
    const sw_amd_target *target = &configured;
    if (argc > 3) {
        decode_lines(target);
        return 0;
    }
    uint64_t seed = 1;
    for (unsigned opcode = 1; sw_amd_table[opcode].format != SW_AMD_PSEUDO; opcode++) {
        if (!sw_amd_has_opcode(target, opcode) || opcode == SW_V_DUAL)
            continue;
        printf("opcode\t%s\n", sw_amd_mnemonic(target, opcode).text);
        for (unsigned encoding = SW_AMD_PLAIN; encoding <= SW_AMD_E64_DPP8; encoding++) {
            sw_amd_inst inst = sw_amd_blank(opcode);
            inst.encoding = (uint8_t)encoding;
            explore(target, &seed, inst);
        }
    }
    explore_pairs(target, &seed);
    return 0;
}
