/* print.c - an instruction as LLVM's assembler reads it. It copes with instructions that break the rules, so
 * that a message can show them. */
#include <stdarg.h>
#include <stdio.h>

#include "amd/isa/layout.h"

typedef struct printer {
    const sw_amd_target *target;
    const sw_amd_inst *inst;
    const sw_amd_info *info;
    sw_amd_text out;
    size_t length;
    unsigned operands;
} printer;

SW_PRINTF(2) static void put(printer *p, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(p->out.text + p->length, sizeof p->out.text - p->length, format, arguments);
    va_end(arguments);
    p->length = SW_MIN(p->length + (size_t)SW_MAX(length, 0), sizeof p->out.text - 1);
}

static void begin_operand(printer *p)
{
    put(p, p->operands++ ? ", " : " ");
}

static void put_tuple(printer *p, const char *file, unsigned first, unsigned dwords)
{
    if (dwords > 1)
        put(p, "%s[%u:%u]", file, first, first + dwords - 1);
    else
        put(p, "%s%u", file, first);
}

static void put_scalar_register(printer *p, unsigned code, unsigned dwords)
{
    static const char pairs[][16] = {"flat_scratch", "xnack_mask", "vcc"};
    if (code < p->target->max_sgprs)
        put_tuple(p, "s", code, dwords);
    else if (code >= SW_AMD_TTMP && code < SW_AMD_M0)
        put_tuple(p, "ttmp", code - SW_AMD_TTMP, dwords);
    else if (code >= SW_AMD_M0 && code < SW_AMD_EXEC)
        put(p, code == SW_AMD_M0 ? "m0" : "null");
    else
        put(p, "%s%s", code >= SW_AMD_EXEC ? "exec" : pairs[(code - SW_AMD_FLAT_SCRATCH) / 2],
            code % 2      ? "_hi"
            : dwords == 1 ? "_lo"
                          : "");
}

static void put_double(printer *p, uint32_t upper_half)
{
    int exponent = (int)(upper_half >> 20 & 0x7ff);
    put(p, "%s0x%d.%05xp%d", upper_half >> 31 ? "-" : "", exponent > 0, upper_half & 0xfffff,
        SW_MAX(exponent, 1) - 1023);
}

static void put_value(printer *p, unsigned code, sw_amd_type type)
{
    static const char floats[][5] = {"0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0"};
    static const char apertures[][16] = {"shared_base", "shared_limit", "private_base", "private_limit"};
    static const char conditions[][6] = {"vccz", "execz", "scc"};
    uint32_t literal = p->inst->literal;
    if (code < SW_AMD_MINUS_ONE + 16)
        put(p, "%d", (int)sw_sign_extend(sw_amd_constant_value(code, 0, SW_AMD_TYPE_B32), 32));
    else if (code >= SW_AMD_SHARED_BASE && code <= SW_AMD_PRIVATE_LIMIT)
        put(p, "src_%s", apertures[code - SW_AMD_SHARED_BASE]);
    else if (code >= SW_AMD_HALF && code < SW_AMD_INVERSE_TAU)
        put(p, "%s", floats[code - SW_AMD_HALF]);
    else if (code == SW_AMD_INVERSE_TAU)
        put(p, sw_amd_type_dwords(type) == 2 ? "0.15915494309189532" : "0.15915494");
    else if (code >= SW_AMD_VCCZ && code <= SW_AMD_SCC)
        put(p, "src_%s", conditions[code - SW_AMD_VCCZ]);
    else if (code == SW_AMD_LITERAL && type == SW_AMD_TYPE_F64 && literal <= 64)
        put_double(p, literal); /* as an integer it would be taken for an inline constant */
    else if (code == SW_AMD_LITERAL && type == SW_AMD_TYPE_F64 && p->inst->neg | p->inst->abs)
        put_double(p, literal); /* LLVM takes no modifier on a double that is written as an integer */
    else if (code == SW_AMD_LITERAL)
        put(p, "0x%x", literal);
    else
        put(p, "invalid_%u", code);
}

static void put_code(printer *p, unsigned code, unsigned dwords, sw_amd_type type)
{
    if (code >= SW_AMD_NONE)
        put(p, "off");
    else if (sw_amd_is_vgpr(code))
        put_tuple(p, "v", code - SW_AMD_VGPR, dwords);
    else if (sw_amd_is_scalar_register(code))
        put_scalar_register(p, code, dwords);
    else
        put_value(p, code, type);
}

/* LLVM 19 lacks op_sel on most 16-bit opcodes; later versions write it as part of the register. */
static bool names_halves(const printer *p)
{
    return !(p->info->traits & SW_AMD_OP_SEL) && !sw_amd_is_permlane16(p->inst);
}

static void put_half(printer *p, unsigned bit)
{
    if (p->inst->op_sel >> bit & 1 && names_halves(p))
        put(p, ".h");
}

static void put_destination(printer *p, unsigned slot)
{
    unsigned dwords = sw_amd_destination_dwords(p->target, p->inst, slot);
    if (!dwords)
        return;
    begin_operand(p);
    put_code(p, p->inst->destinations[slot], dwords, p->info->destinations[slot]);
    put_half(p, 3);
}

static bool is_packed(const sw_amd_info *info)
{
    return info->format == SW_AMD_VOP3P && !sw_amd_is_mixed(info);
}

static void put_source(printer *p, unsigned slot)
{
    const sw_amd_inst *inst = p->inst;
    if (!p->info->sources[slot])
        return;
    unsigned code = inst->sources[slot];
    bool neg = inst->neg >> slot & 1 && !is_packed(p->info), abs = inst->abs >> slot & 1,
         sext = inst->sext >> slot & 1;
    bool spell_neg = neg && !abs && (sw_amd_is_inline_constant(code) || code == SW_AMD_LITERAL);
    begin_operand(p);
    put(p, "%s%s", sext ? "sext(" : spell_neg ? "neg(" : neg ? "-" : "", abs ? "|" : "");
    put_code(p, code, sw_amd_source_dwords(p->target, inst, slot), p->info->sources[slot]);
    put_half(p, slot);
    put(p, "%s%s", abs ? "|" : "", sext || spell_neg ? ")" : "");
}

static void put_flag(printer *p, unsigned which, const char *text)
{
    if (p->inst->flags & which)
        put(p, " %s", text);
}

static void put_number(printer *p, const char *name, int32_t value)
{
    if (value)
        put(p, " %s:%d", name, value);
}

static void put_wait(printer *p)
{
    sw_amd_wait wait = sw_amd_unpack_wait(p->target, p->inst->immediate);
    bool idle =
        wait.vm == SW_AMD_MAX_VMCNT && wait.exp == SW_AMD_MAX_EXPCNT && wait.lgkm == p->target->max_lgkmcnt;
    if (idle || sw_amd_pack_wait(p->target, wait) != p->inst->immediate) {
        put(p, " 0x%x", (unsigned)p->inst->immediate);
        return;
    }
    if (wait.vm < SW_AMD_MAX_VMCNT)
        put(p, " vmcnt(%u)", wait.vm);
    if (wait.exp < SW_AMD_MAX_EXPCNT)
        put(p, " expcnt(%u)", wait.exp);
    if (wait.lgkm < p->target->max_lgkmcnt)
        put(p, " lgkmcnt(%u)", wait.lgkm);
}

static void put_delay(printer *p)
{
    static const char kinds[12][18] = {"",
                                       "VALU_DEP_1",
                                       "VALU_DEP_2",
                                       "VALU_DEP_3",
                                       "VALU_DEP_4",
                                       "TRANS32_DEP_1",
                                       "TRANS32_DEP_2",
                                       "TRANS32_DEP_3",
                                       "FMA_ACCUM_CYCLE_1",
                                       "SALU_CYCLE_1",
                                       "SALU_CYCLE_2",
                                       "SALU_CYCLE_3"};
    static const char skips[6][7] = {"", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"};
    unsigned value = (unsigned)p->inst->immediate, first = value & 15, skip = value >> 4 & 7,
             second = value >> 7;
    if (!first || first >= SW_COUNT_OF(kinds) || skip >= SW_COUNT_OF(skips) || second >= SW_COUNT_OF(kinds)) {
        put(p, " 0x%x", value);
        return;
    }
    put(p, " instid0(%s)", kinds[first]);
    if (skip)
        put(p, " | instskip(%s)", skips[skip]);
    if (second)
        put(p, " | instid1(%s)", kinds[second]);
}

static void put_immediate(printer *p)
{
    int32_t value = p->inst->immediate;
    switch (p->inst->opcode) {
    case SW_S_WAITCNT: put_wait(p); return;
    case SW_S_DELAY_ALU: put_delay(p); return;
    case SW_S_WAITCNT_DEPCTR: put(p, " 0x%x", (unsigned)value); return;
    case SW_S_GETREG_B32:
    case SW_S_SETREG_B32:
    case SW_S_SETREG_IMM32_B32:
        begin_operand(p);
        put(p, "hwreg(%d, %d, %d)", value & 63, value >> 6 & 31, (value >> 11 & 31) + 1);
        return;
    case SW_S_ENDPGM:
    case SW_S_ENDPGM_SAVED:
    case SW_S_WAKEUP:
    case SW_S_BARRIER:
    case SW_S_CODE_END:
    case SW_S_WAIT_IDLE:
    case SW_S_ICACHE_INV:
    case SW_S_TTRACEDATA:
    case SW_S_SET_GPR_IDX_OFF:
        if (value == 0)
            return;
        break;
    default: break;
    }
    begin_operand(p);
    if (p->info->format == SW_AMD_SOPK && !(p->info->traits & SW_AMD_BRANCH))
        put(p, "0x%x", (unsigned)value & UINT16_MAX);
    else
        put(p, "%d", value);
}

static void put_salu(printer *p)
{
    unsigned opcode = p->inst->opcode, format = p->info->format;
    bool immediate_first = opcode == SW_S_SETREG_B32 || opcode == SW_S_SETREG_IMM32_B32;
    put_destination(p, 0);
    if (immediate_first)
        put_immediate(p);
    put_source(p, 0);
    put_source(p, 1);
    if (!immediate_first && (format == SW_AMD_SOPK || format == SW_AMD_SOPP ||
                             opcode == SW_S_SET_GPR_IDX_ON || sw_amd_returns_message(p->inst)))
        put_immediate(p);
    if (opcode == SW_P_SYMBOL_ADDRESS)
        put(p, ", symbol%u%+d", p->inst->literal, p->inst->immediate);
}

static void put_bits(printer *p, const char *name, unsigned bits, unsigned usual, unsigned count)
{
    if (bits == usual)
        return;
    for (unsigned i = 0; i < count; i++)
        put(p, "%s%s%u", i ? "" : name, i ? "," : ":[", bits >> i & 1);
    put(p, "]");
}

static void put_halves(printer *p)
{
    const sw_amd_inst *inst = p->inst;
    unsigned count = p->info->sources[2] ? 3 : 2, all = (1u << count) - 1;
    if (names_halves(p))
        return;
    if (sw_amd_is_permlane16(inst)) {
        put_bits(p, " op_sel", inst->op_sel, 0, 2);
        return;
    }
    if (p->info->format != SW_AMD_VOP3P) {
        put_bits(p, " op_sel", (inst->op_sel & all) | (unsigned)(inst->op_sel >> 3) << count, 0, count + 1);
        return;
    }
    put_bits(p, " op_sel", inst->op_sel, 0, count);
    put_bits(p, " op_sel_hi", inst->op_sel_hi, is_packed(p->info) ? all : 0, count);
    put_bits(p, " neg_lo", is_packed(p->info) ? inst->neg : 0, 0, count);
    put_bits(p, " neg_hi", inst->neg_hi, 0, count);
}

static void put_sdwa(printer *p)
{
    static const char selects[8][8] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3",
                                       "WORD_0", "WORD_1", "DWORD",  "?"};
    static const char unused[4][9] = {"PAD", "SEXT", "PRESERVE", "?"};
    const sw_amd_inst *inst = p->inst;
    if (p->info->format != SW_AMD_VOPC)
        put(p, " dst_sel:%s dst_unused:UNUSED_%s", selects[inst->sdwa.destination_select % 8],
            unused[inst->sdwa.unused % 4]);
    for (unsigned slot = 0; slot < 2 && p->info->sources[slot]; slot++)
        put(p, " src%u_sel:%s", slot, selects[inst->sdwa.source_select[slot] % 8]);
}

static void put_dpp8(printer *p)
{
    for (unsigned lane = 0; lane < 8; lane++)
        put(p, "%s%u", lane ? "," : " dpp8:[", p->inst->dpp8 >> 3 * lane & 7);
    put(p, "]");
}

static void put_dpp(printer *p)
{
    static const char moves[4][4] = {"shl", "rol", "shr", "ror"};
    static const char others[4][16] = {"mirror", "half_mirror", "bcast:15", "bcast:31"};
    unsigned control = p->inst->dpp.control;
    if (control < SW_AMD_ROW_SHL)
        put(p, " quad_perm:[%u,%u,%u,%u]", control & 3, control >> 2 & 3, control >> 4 & 3, control >> 6);
    else if (control < SW_AMD_WAVE_SHL1)
        put(p, " row_%s:%u",
            control < SW_AMD_ROW_SHR   ? "shl"
            : control < SW_AMD_ROW_ROR ? "shr"
                                       : "ror",
            control % 16);
    else if (control < SW_AMD_ROW_MIRROR)
        put(p, " wave_%s:1", moves[control / 4 % 4]);
    else if (control >= SW_AMD_ROW_SHARE)
        put(p, " row_%s:%u", control < SW_AMD_ROW_XMASK ? "share" : "xmask", control % 16);
    else
        put(p, " row_%s", others[control % 4]);
    put(p, " row_mask:0x%x bank_mask:0x%x", p->inst->dpp.row_mask, p->inst->dpp.bank_mask);
    put_flag(p, SW_AMD_BOUND_CTRL, "bound_ctrl:1");
}

static void put_suffix(printer *p)
{
    static const char suffixes[8][9] = {"_e32", "_e64",     "_sdwa",    "_dpp",
                                        "_dpp", "_e64_dpp", "_e64_dpp", "_?"};
    const sw_amd_inst *inst = p->inst;
    bool has_choice = p->info->format < SW_AMD_VOP3 && !(p->info->traits & SW_AMD_PLAIN_ONLY) &&
                      !sw_amd_is_long_only(p->target, inst->opcode);
    if (inst->encoding > SW_AMD_E64 || (has_choice && (p->info->sources[0] || inst->encoding)))
        put(p, "%s", suffixes[inst->encoding % 8]);
}

static void put_valu(printer *p)
{
    static const char scales[4][7] = {"", " mul:2", " mul:4", " div:2"};
    const sw_amd_inst *inst = p->inst;
    put_suffix(p);
    if (!(sw_amd_is_rdna(p->target) && p->info->traits & SW_AMD_WRITES_EXEC))
        put_destination(p, 0);
    if (inst->opcode != SW_V_SWAP_B32)
        put_destination(p, 1);
    for (unsigned slot = 0; slot < 3; slot++)
        put_source(p, slot);
    put_halves(p);
    put_flag(p, SW_AMD_CLAMPED, "clamp");
    put(p, "%s", scales[inst->omod % 4]);
    if (inst->encoding == SW_AMD_SDWA)
        put_sdwa(p);
    else if (sw_amd_has_dpp8(inst))
        put_dpp8(p);
    else if (sw_amd_has_dpp(inst))
        put_dpp(p);
    put_flag(p, SW_AMD_FI, "fi:1");
}

static void put_dual(printer *p)
{
    sw_amd_inst halves[2];
    sw_amd_split_dual(p->inst, halves);
    for (unsigned h = 0; h < 2; h++) {
        printer half = {.target = p->target, .inst = &halves[h], .info = sw_amd_info_of(&halves[h])};
        put_destination(&half, 0);
        for (unsigned slot = 0; slot < 3 && half.info->sources[slot] != SW_AMD_TYPE_MASK; slot++)
            put_source(&half, slot);
        put(p, "%sv_dual%s%s", h ? " :: " : "", sw_amd_mnemonic(p->target, halves[h].opcode).text + 1,
            half.out.text);
    }
}

static void put_smem_offset(printer *p)
{
    int32_t offset = p->inst->immediate;
    bool has_register = p->inst->sources[2] != SW_AMD_NONE;
    if (has_register)
        put_source(p, 2);
    if (!has_register || offset)
        put(p, "%s%s0x%x", has_register ? " offset:" : ", ", offset < 0 ? "-" : "",
            offset < 0 ? 0u - (unsigned)offset : (unsigned)offset);
}

static void put_memory(printer *p)
{
    const sw_amd_inst *inst = p->inst;
    sw_amd_format format = p->info->format;
    bool data_first = format == SW_AMD_SMEM || format == SW_AMD_MUBUF;
    if (data_first && p->info->sources[1])
        put_source(p, 1);
    else
        put_destination(p, 0);
    put_source(p, 0);
    if (format == SW_AMD_SMEM) {
        if (p->info->sources[0])
            put_smem_offset(p);
    } else {
        for (unsigned slot = data_first ? 2 : 1; slot < 4; slot++)
            put_source(p, sw_amd_compares_last(p->target, inst) && slot < 3 ? 3 - slot : slot);
        put_flag(p, SW_AMD_IDXEN, "idxen");
        put_flag(p, SW_AMD_OFFEN, "offen");
        if (p->info->traits & SW_AMD_PAIR) {
            put_number(p, "offset0", inst->immediate & 255);
            put_number(p, "offset1", inst->immediate >> 8);
        } else {
            put_number(p, "offset", inst->immediate);
        }
    }
    put_flag(p, SW_AMD_GLC, "glc");
    put_flag(p, SW_AMD_SLC, "slc");
    put_flag(p, SW_AMD_DLC, "dlc");
    put_flag(p, SW_AMD_LDS, "lds");
    put_flag(p, SW_AMD_GDS, "gds");
}

sw_amd_text sw_amd_text_of(const sw_amd_target *target, const sw_amd_inst *inst)
{
    printer p = {.target = target, .inst = inst, .info = sw_amd_info_of(inst)};
    if (inst->opcode == SW_V_DUAL) {
        put_dual(&p);
        return p.out;
    }
    put(&p, "%s", sw_amd_mnemonic(target, inst->opcode).text);
    if (p.info->format < SW_AMD_SMEM)
        put_salu(&p);
    else if (sw_amd_is_valu(p.info->format))
        put_valu(&p);
    else
        put_memory(&p);
    return p.out;
}
