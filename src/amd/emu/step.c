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

bool sw_emu_writes_a_source(const sw_emu_step *first, const sw_emu_step *second, bool vectors)
{
    for (unsigned i = 0; i < second->reads.count; i++)
        if (sw_amd_is_vgpr(second->reads.items[i].first) == vectors &&
            sw_emu_ranges_overlap(&first->writes, second->reads.items[i]))
            return true;
    return false;
}

sw_emu_name sw_emu_register_name(const sw_amd_target *target, unsigned code)
{
    static const char pairs[][16] = {"flat_scratch", "xnack_mask", "vcc"};
    const char *half = code % 2 ? "hi" : "lo";
    sw_emu_name name = {"m0"};
    if (sw_amd_is_vgpr(code))
        snprintf(name.text, sizeof name.text, "v%u", code - SW_AMD_VGPR);
    else if (code < target->max_sgprs)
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
static void list_registers(sw_emu_step *step)
{
    const sw_amd_target *target = step->processor;
    const sw_amd_inst *inst = &step->inst;
    const sw_amd_info *info = sw_amd_info_of(inst);
    for (unsigned slot = 0; slot < SW_COUNT_OF(inst->sources); slot++) {
        step->source_dwords[slot] = (uint8_t)sw_amd_source_dwords(target, inst, slot);
        add_range(&step->reads, inst->sources[slot], step->source_dwords[slot]);
    }
    step->result_dwords = (uint8_t)sw_amd_destination_dwords(target, inst, 0);
    if (info->traits & SW_AMD_TIED && !(info->traits & SW_AMD_LOADS))
        add_range(&step->reads, inst->destinations[0], step->result_dwords);
    if (info->traits & SW_AMD_READS_VCC)
        add_range(&step->reads, SW_AMD_VCC, target->wave_size / 32);
    if (info->format == SW_AMD_SCRATCH && !sw_amd_is_rdna(target))
        add_range(&step->reads, SW_AMD_FLAT_SCRATCH, 2);

    for (unsigned slot = 0; slot < SW_COUNT_OF(inst->destinations); slot++)
        add_range(&step->writes, inst->destinations[slot], sw_amd_destination_dwords(target, inst, slot));
    if (info->traits & SW_AMD_WRITES_EXEC)
        add_range(&step->writes, SW_AMD_EXEC, 2);
    if (info->traits & SW_AMD_WRITES_M0)
        add_range(&step->writes, SW_AMD_M0, 1);
}

/* On GFX9, VCC, XNACK_MASK and FLAT_SCRATCH live in the wave's highest SGPRs, so using one takes those away.
 */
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
    if (sw_amd_is_rdna(core->program->target))
        return true;

    unsigned used = SW_MAX(core->sgprs_used, code < SW_AMD_FLAT_SCRATCH ? code + 1 : 0);
    unsigned above = SW_MAX(core->sgprs_above, code < SW_AMD_FLAT_SCRATCH ? 0 : SW_AMD_TTMP - code / 2 * 2);
    if (used > core->program->sgprs)
        return sw_fault_report(sw_emu_fault(wave), "s%u is beyond the %u SGPRs that the kernel declares",
                               code, core->program->sgprs);
    if (used + above > core->program->sgprs)
        return sw_fault_report(sw_emu_fault(wave),
                               "s%u is beyond the %u SGPRs that the kernel declares, as %s takes the top %u",
                               used - 1, core->program->sgprs,
                               sw_emu_register_name(core->program->target, SW_AMD_TTMP - above).text, above);
    core->sgprs_used = used;
    core->sgprs_above = above;
    return true;
}

static bool claim_registers(sw_emu_wave *wave, sw_emu_step *step, const sw_emu_ranges *ranges)
{
    for (const sw_emu_range *range = ranges->items; range < ranges->items + ranges->count; range++)
        for (unsigned code = range->first; code < range->first + range->count; code++) {
            if (!claim_register(wave, code))
                return false;
            sw_emu_add_register(&step->touched, code);
        }
    return true;
}

/* Decoding */

static uint64_t constant_of(const sw_amd_inst *inst, unsigned slot)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    unsigned code = inst->sources[slot];
    sw_amd_type type = info->sources[slot];
    if (sw_amd_is_mixed(info) && !(inst->op_sel_hi >> slot & 1))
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
    if (inst->opcode == SW_S_WAITCNT || inst->opcode == SW_S_NOP || inst->opcode == SW_S_BARRIER ||
        (inst->opcode >= SW_S_WAITCNT_VSCNT && inst->opcode <= SW_S_WAITCNT_LGKMCNT) ||
        (inst->opcode >= SW_S_DELAY_ALU && inst->opcode <= SW_S_WAITCNT_DEPCTR))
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

static void replace_operands(sw_amd_inst *inst, uint16_t from, uint16_t to)
{
    for (unsigned slot = 0; slot < SW_COUNT_OF(inst->destinations); slot++)
        if (inst->destinations[slot] == from)
            inst->destinations[slot] = to;
    for (unsigned slot = 0; slot < SW_COUNT_OF(inst->sources); slot++)
        if (inst->sources[slot] == from)
            inst->sources[slot] = to;
}

sw_amd_inst sw_emu_instruction(const sw_emu_step *step)
{
    sw_amd_inst inst = step->inst;
    replace_operands(&inst, SW_EMU_NOWHERE, SW_AMD_NULL);
    return inst;
}

static bool complete_single(sw_emu_wave *wave, sw_emu_step *step)
{
    sw_emu_chooser *const choosers[] = {sw_emu_choose_control,  sw_emu_choose_scalar,
                                        sw_emu_choose_exchange, sw_emu_choose_product,
                                        sw_emu_choose_access,   wave->core->program->choose_formula};
    if (sw_amd_is_rdna(step->processor))
        replace_operands(&step->inst, SW_AMD_NULL, SW_EMU_NOWHERE);
    list_registers(step);
    sw_emu_classify_waits(step);
    if (!claim_registers(wave, step, &step->reads) || !claim_registers(wave, step, &step->writes))
        return false;
    if (step->inst.opcode == SW_S_BARRIER)
        sw_emu_add_register(&step->touched, SW_EMU_LDS_CONTENTS);
    if (step->inst.opcode == SW_S_CLAUSE && !sw_emu_check_clause(wave, step))
        return false;
    for (unsigned slot = 0; slot < SW_COUNT_OF(step->constants); slot++)
        step->constants[slot] = constant_of(&step->inst, slot);
    for (unsigned i = 0; i < SW_COUNT_OF(choosers) && !step->action; i++)
        choosers[i](step);
    if (step->action)
        return true;

    char what[64];
    bool is_plain = !(step->inst.flags & (SW_AMD_CLAMPED | SW_AMD_LDS | SW_AMD_GDS)) && !step->inst.op_sel_hi;
    snprintf(what, sizeof what, "%s%s", sw_emu_mnemonic(step).text, is_plain ? "" : " in this form");
    return sw_emu_refuse(wave, what);
}

static bool run_halves(sw_emu_wave *wave, const sw_emu_step *step)
{
    return step->halves[0].action(wave, &step->halves[0]) && step->halves[1].action(wave, &step->halves[1]);
}

/* The second half reads what the first overwrites, and must get the old value. */
static bool run_entangled_halves(sw_emu_wave *wave, const sw_emu_step *step)
{
    uint32_t *result = sw_emu_vector(wave, step->inst.destinations[0]), other[SW_EMU_LANES];
    memcpy(other, result, sizeof other);
    step->halves[0].action(wave, &step->halves[0]);
    SW_EMU_EVERY_LANE (lane, wave->lanes)
        SW_SWAP(uint32_t, result[lane], other[lane]);
    step->halves[1].action(wave, &step->halves[1]);
    memcpy(result, other, sizeof *other * wave->lanes);
    return true;
}

static bool complete_dual(sw_emu_wave *wave, sw_emu_step *step)
{
    sw_amd_inst insts[2];
    sw_amd_split_dual(&step->inst, insts);
    sw_emu_step *halves = &wave->core->steps[wave->core->step_count];
    wave->core->step_count += 2;
    for (unsigned h = 0; h < 2; h++) {
        halves[h] = (sw_emu_step){.offset = step->offset, .inst = insts[h], .processor = step->processor};
        if (!complete_single(wave, &halves[h]))
            return false;
        for (unsigned i = 0; i < halves[h].reads.count; i++)
            step->reads.items[step->reads.count++] = halves[h].reads.items[i];
        add_range(&step->writes, insts[h].destinations[0], 1);
    }
    step->halves = halves;
    step->action = sw_emu_writes_a_source(&halves[0], &halves[1], true) ? run_entangled_halves : run_halves;
    return claim_registers(wave, step, &step->reads) && claim_registers(wave, step, &step->writes);
}

bool sw_emu_complete(sw_emu_wave *wave, sw_emu_step *step)
{
    step->processor = wave->core->program->target;
    step->kind = (uint8_t)kind_of(&step->inst);
    step->is_relative = sw_emu_is_relative(step->inst.opcode);
    if (!(step->inst.opcode == SW_V_DUAL ? complete_dual : complete_single)(wave, step))
        return false;
    if (step->processor->generation == SW_AMD_GFX9)
        sw_emu_classify_hazards(step);
    if (step->processor->generation == SW_AMD_GFX11)
        sw_emu_follow_forwarding(step);
    return true;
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
    return sw_emu_complete(wave, step);
}
