/* step.c - turns an instruction into a step: its action, its constants, and the registers it touches. */
#include <stdio.h>

#include "amd/emu/wave.h"

/* Registers */

bool sw_emu_ranges_overlap(const sw_emu_ranges *ranges, sw_emu_range range)
{
    for (const sw_emu_range *item = ranges->items; item < ranges->items + ranges->count; item++)
        if (item->first < range.first + range.count && range.first < item->first + item->count)
            return true;
    return false;
}

sw_emu_name sw_emu_register_name(unsigned code)
{
    static const char pairs[][16] = {"flat_scratch", "xnack_mask", "vcc"};
    const char *half = code % 2 ? "hi" : "lo";
    sw_emu_name name = {"m0"};
    if (sw_amd_is_vgpr(code))
        snprintf(name.text, sizeof name.text, "v%u", code - SW_AMD_VGPR);
    else if (code < SW_AMD_FLAT_SCRATCH)
        snprintf(name.text, sizeof name.text, "s%u", code);
    else if (code < SW_AMD_TTMP)
        snprintf(name.text, sizeof name.text, "%.15s_%s", pairs[(code - SW_AMD_FLAT_SCRATCH) / 2], half);
    else if (code >= SW_AMD_EXEC)
        snprintf(name.text, sizeof name.text, "exec_%s", half);
    return name;
}

static void add_range(sw_emu_ranges *ranges, unsigned code, unsigned count)
{
    if (count > 0 && (sw_amd_is_scalar_register(code) || sw_amd_is_vgpr(code)))
        ranges->items[ranges->count++] = (sw_emu_range){(uint16_t)code, (uint16_t)count};
}

/* EXEC and M0 are left out of the reads where they are implied: no load can have them as its destination. */
static void list_registers(const sw_amd_target *target, sw_emu_step *step)
{
    const sw_amd_inst *inst = &step->inst;
    const sw_amd_info *info = sw_amd_info_of(inst);
    for (unsigned slot = 0; slot < SW_COUNT_OF(inst->sources); slot++) {
        step->source_dwords[slot] = (uint8_t)sw_amd_source_dwords(target, inst, slot);
        add_range(&step->reads, inst->sources[slot], step->source_dwords[slot]);
    }
    if (info->traits & SW_AMD_TIED && !(info->traits & SW_AMD_LOADS))
        add_range(&step->reads, inst->destinations[0], sw_amd_destination_dwords(target, inst, 0));
    if (info->traits & SW_AMD_READS_VCC)
        add_range(&step->reads, SW_AMD_VCC, 2);
    if (info->format == SW_AMD_SCRATCH)
        add_range(&step->reads, SW_AMD_FLAT_SCRATCH, 2);

    for (unsigned slot = 0; slot < SW_COUNT_OF(inst->destinations); slot++)
        add_range(&step->writes, inst->destinations[slot], sw_amd_destination_dwords(target, inst, slot));
    if (info->traits & SW_AMD_WRITES_EXEC)
        add_range(&step->writes, SW_AMD_EXEC, 2);
    if (info->traits & SW_AMD_WRITES_M0)
        add_range(&step->writes, SW_AMD_M0, 1);
}

/* VCC, XNACK_MASK and FLAT_SCRATCH live in the wave's highest SGPRs, so using one takes those away. */
static bool claim_register(sw_emu_wave *wave, unsigned code)
{
    sw_emu_core *core = wave->core;
    if (code >= SW_AMD_VGPR + core->program->vgprs)
        return sw_fault_report(sw_emu_fault(wave), "v%u is beyond the %u VGPRs that the kernel declares",
                               code - SW_AMD_VGPR, core->program->vgprs);
    if (code >= SW_AMD_M0)
        return true;
    if (code >= SW_AMD_TTMP)
        return sw_fault_report(sw_emu_fault(wave), "ttmp%u belongs to the trap handler", code - SW_AMD_TTMP);

    unsigned used = SW_MAX(core->sgprs_used, code < SW_AMD_FLAT_SCRATCH ? code + 1 : 0);
    unsigned above = SW_MAX(core->sgprs_above, code < SW_AMD_FLAT_SCRATCH ? 0 : SW_AMD_TTMP - code / 2 * 2);
    if (used > core->program->sgprs)
        return sw_fault_report(sw_emu_fault(wave), "s%u is beyond the %u SGPRs that the kernel declares",
                               code, core->program->sgprs);
    if (used + above > core->program->sgprs)
        return sw_fault_report(
            sw_emu_fault(wave), "s%u is beyond the %u SGPRs that the kernel declares, as %s takes the top %u",
            used - 1, core->program->sgprs, sw_emu_register_name(SW_AMD_TTMP - above).text, above);
    core->sgprs_used = used;
    core->sgprs_above = above;
    return true;
}

static void touch(sw_emu_step *step, unsigned code)
{
    step->touched.words[code / 64] |= UINT64_C(1) << code % 64;
}

static bool claim_registers(sw_emu_wave *wave, sw_emu_step *step, const sw_emu_ranges *ranges)
{
    for (const sw_emu_range *range = ranges->items; range < ranges->items + ranges->count; range++)
        for (unsigned code = range->first; code < range->first + range->count; code++) {
            if (!claim_register(wave, code))
                return false;
            touch(step, code);
        }
    return true;
}

/* Decoding */

static uint64_t constant_of(const sw_amd_inst *inst, unsigned slot)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    unsigned code = inst->sources[slot];
    sw_amd_type type = info->sources[slot];
    if (info->format == SW_AMD_VOP3P && type == SW_AMD_TYPE_F16 && !(inst->op_sel_hi >> slot & 1))
        type = SW_AMD_TYPE_F32;
    if (code >= SW_AMD_SHARED_BASE && code <= SW_AMD_PRIVATE_LIMIT) {
        uint64_t base = code < SW_AMD_PRIVATE_BASE ? SW_WORKGROUP_APERTURE : SW_PRIVATE_APERTURE;
        bool is_limit = code == SW_AMD_SHARED_LIMIT || code == SW_AMD_PRIVATE_LIMIT;
        return (base + (is_limit ? UINT32_MAX : 0)) & sw_low_mask(32 * sw_amd_type_dwords(type));
    }
    bool is_constant = sw_amd_is_inline_constant(code) || code == SW_AMD_LITERAL;
    return is_constant ? sw_amd_constant_value(code, inst->literal, type) : 0;
}

static sw_executed_kind kind_of(const sw_amd_inst *inst)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    if (inst->opcode == SW_S_WAITCNT || inst->opcode == SW_S_NOP || inst->opcode == SW_S_BARRIER)
        return SW_EXECUTED_WAIT;
    if (info->traits & (SW_AMD_BRANCH | SW_AMD_ENDS) || inst->opcode == SW_S_SWAPPC_B64)
        return SW_EXECUTED_BRANCH;
    if (sw_amd_is_salu(info->format))
        return SW_EXECUTED_SCALAR;
    if (sw_amd_is_valu(info->format))
        return SW_EXECUTED_VECTOR;
    if (sw_amd_is_vmem(info->format))
        return SW_EXECUTED_VECTOR_MEMORY;
    return info->format == SW_AMD_DS ? SW_EXECUTED_WORKGROUP_MEMORY : SW_EXECUTED_SCALAR_MEMORY;
}

bool sw_emu_refuse(sw_emu_wave *wave, const char *what)
{
    sw_fault_report(sw_emu_fault(wave), "the emulator does not run %s", what);
    sw_emu_fault(wave)->status = SW_UNSUPPORTED;
    return false;
}

/* Fills in all that follows from `step->inst`. */
static bool complete(sw_emu_wave *wave, sw_emu_step *step)
{
    sw_emu_chooser *const choosers[] = {sw_emu_choose_control, sw_emu_choose_scalar, sw_emu_choose_exchange,
                                        sw_emu_choose_access, wave->core->program->choose_formula};
    list_registers(wave->core->program->target, step);
    if (!claim_registers(wave, step, &step->reads) || !claim_registers(wave, step, &step->writes))
        return false;
    if (step->inst.opcode == SW_S_BARRIER)
        touch(step, SW_EMU_LDS_CONTENTS);
    for (unsigned slot = 0; slot < SW_COUNT_OF(step->constants); slot++)
        step->constants[slot] = constant_of(&step->inst, slot);
    step->kind = (uint8_t)kind_of(&step->inst);
    sw_emu_classify_hazards(step);
    for (unsigned i = 0; i < SW_COUNT_OF(choosers) && !step->action; i++)
        choosers[i](step);
    if (step->action)
        return true;

    char what[64];
    snprintf(what, sizeof what, "%s%s", sw_amd_name_of(step->inst.opcode).text,
             step->inst.flags & (SW_AMD_CLAMPED | SW_AMD_LDS | SW_AMD_GDS) ? " in this form" : "");
    return sw_emu_refuse(wave, what);
}

/* An offset beyond the code gives the step just past its end, which fails to decode. */
static sw_emu_step *step_at(sw_emu_core *core, uint64_t offset)
{
    uint32_t dword = (uint32_t)(SW_MIN(offset, core->program->code->size) / 4);
    if (core->step_numbers[dword] == 0) {
        core->steps[core->step_count] = (sw_emu_step){.offset = 4 * dword};
        core->step_numbers[dword] = ++core->step_count;
    }
    return &core->steps[core->step_numbers[dword] - 1];
}

sw_emu_step *sw_emu_jump_target(sw_emu_wave *wave, uint64_t address)
{
    const sw_region *code = wave->core->program->code;
    if (address % 4 == 0 && sw_region_bytes(code, address, 4))
        return step_at(wave->core, address - code->address);
    sw_fault_report(sw_emu_fault(wave), "a jump to 0x%llx, where there is no instruction",
                    (unsigned long long)address);
    return NULL;
}

unsigned long long sw_emu_listed_address(const sw_emu_wave *wave, const sw_emu_step *step)
{
    return wave->core->program->code->address + step->offset - wave->core->program->load_base;
}

bool sw_emu_decode(sw_emu_wave *wave, sw_emu_step *step)
{
    const sw_emu_program *program = wave->core->program;
    size_t left = program->code->size - step->offset;
    if (left < 4)
        return sw_fault_report(sw_emu_fault(wave), "execution left the code");

    sw_amd_inst inst;
    sw_amd_decoded decoded = sw_amd_decode(program->target, program->code->host + step->offset, left, &inst);
    if (decoded.problem && decoded.status == SW_UNSUPPORTED)
        return sw_emu_refuse(wave, decoded.problem);
    if (decoded.problem)
        return sw_fault_report(sw_emu_fault(wave), "illegal instruction 0x%08x: %s",
                               (unsigned)sw_load_little(program->code->host + step->offset, 4),
                               decoded.problem);

    uint64_t after = (uint64_t)step->offset + decoded.size;
    *step = (sw_emu_step){.offset = step->offset, .size = (uint8_t)decoded.size, .inst = inst};
    step->next = step_at(wave->core, after);
    if (sw_amd_info_of(&inst)->traits & SW_AMD_BRANCH)
        step->target = step_at(wave->core, after + 4 * (uint64_t)inst.immediate);
    return complete(wave, step);
}

/* Relative addressing */

static bool add_index(sw_emu_wave *wave, uint16_t *code, uint32_t index)
{
    unsigned end = sw_amd_is_vgpr(*code) ? SW_AMD_NONE : SW_AMD_FLAT_SCRATCH;
    if (*code >= end || index >= end - *code)
        return sw_fault_report(sw_emu_fault(wave), "an index of %u in m0 leads beyond the registers", index);
    *code = (uint16_t)(*code + index);
    return true;
}

static bool index_vectors(sw_emu_wave *wave, sw_amd_inst *inst)
{
    uint32_t m0 = wave->scalars[SW_AMD_M0];
    uint16_t *operands[] = {&inst->sources[0], &inst->sources[1], &inst->sources[2], &inst->destinations[0]};
    for (unsigned i = 0; i < SW_COUNT_OF(operands); i++)
        if (m0 >> (12 + i) & 1 && sw_amd_is_vgpr(*operands[i]) && !add_index(wave, operands[i], m0 & 0xff))
            return false;
    if (inst->opcode == SW_V_SWAP_B32)
        inst->destinations[1] = inst->sources[0];
    return true;
}

const sw_emu_step *sw_emu_relocate(sw_emu_wave *wave, const sw_emu_step *step)
{
    if (!step->is_relative && step->kind != SW_EXECUTED_VECTOR)
        return step;
    sw_emu_step *copy = &wave->relocated[wave->clock % SW_EMU_HISTORY];
    *copy = (sw_emu_step){.offset = step->offset, .size = step->size, .inst = step->inst};
    sw_amd_inst *inst = &copy->inst;
    bool is_read = inst->opcode == SW_S_MOVRELS_B32 || inst->opcode == SW_S_MOVRELS_B64;
    uint16_t *scalar = is_read ? &inst->sources[0] : &inst->destinations[0];
    if (step->is_relative ? !add_index(wave, scalar, wave->scalars[SW_AMD_M0]) : !index_vectors(wave, inst))
        return NULL;

    const char *problem = sw_amd_check(wave->core->program->target, inst);
    if (problem) {
        sw_fault_report(sw_emu_fault(wave), "illegal operands once m0 is added: %s", problem);
        return NULL;
    }
    return complete(wave, copy) ? copy : NULL;
}
