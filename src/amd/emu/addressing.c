/* addressing.c - how each memory format forms its addresses: chapters 7 to 10 of the Vega manual, and 8 to 12
 * of RDNA3's.
 *
 * Alignment is as ROCm configures it: only atomics and swizzled buffers need any. */
#include "amd/emu/memory.h"
#include "amd/emu/resource.h"
#include "amd/emu/sanitize.h"

/* The bytes that one lane moves at one address. */
static unsigned element_size(const sw_emu_step *step)
{
    const sw_amd_info *info = sw_amd_info_of(&step->inst);
    if (info->traits & (SW_AMD_BYTE | SW_AMD_SHORT))
        return info->traits & SW_AMD_BYTE ? 1 : 2;
    if (!info->destinations[0])
        return 4 * sw_amd_type_dwords(info->sources[1]);
    return (info->traits & SW_AMD_PAIR ? 2 : 4) * sw_amd_type_dwords(info->destinations[0]);
}

/* All but the addresses. */
static void begin_request(sw_emu_request *request, const sw_emu_wave *wave, const sw_emu_step *step,
                          sw_space space)
{
    request->space = space;
    request->lanes = sw_emu_exec(wave);
    request->size = element_size(step);
    request->result = step->inst.destinations[0];
    request->data = step->inst.sources[1];
    request->second_data = SW_AMD_NONE;
    if (step->atomic > SW_EMU_FLOAT_MAX)
        request->second_data = step->kind != SW_EXECUTED_WORKGROUP_MEMORY ? request->data + request->size / 4
                                                                          : step->inst.sources[2];
}

static unsigned advanced(unsigned code, unsigned registers)
{
    return code == SW_AMD_NONE ? code : code + registers;
}

static bool issue_if(bool succeeded, sw_emu_wave *wave, const sw_emu_step *step)
{
    if (succeeded)
        sw_emu_issue(wave, step);
    return succeeded;
}

/* Offsets wrap at 32 bits. */
static void set_offsets(uint64_t *restrict addresses, const sw_emu_wave *wave, unsigned code, uint32_t added)
{
    const uint32_t *offsets = sw_emu_vector_or_zeros(wave, code);
    SW_EMU_EVERY_LANE (lane, wave->lanes)
        addresses[lane] = offsets[lane] + added;
}

/* Global, flat and scratch */

static void set_full_addresses(uint64_t *restrict addresses, const sw_emu_wave *wave, const sw_emu_step *step)
{
    const uint32_t *words = sw_emu_vector(wave, step->inst.sources[0]);
    uint64_t base = sw_emu_scalar_source(wave, step, 2) + (uint64_t)step->inst.immediate;
    if (step->source_dwords[0] == 1)
        SW_EMU_EVERY_LANE (lane, wave->lanes)
            addresses[lane] = base + words[lane];
    else
        SW_EMU_EVERY_LANE (lane, wave->lanes)
            addresses[lane] = base + (words[lane] | (uint64_t)words[SW_EMU_LANES + lane] << 32);
}

static bool access_global(sw_emu_wave *wave, const sw_emu_step *step)
{
    sw_emu_request request;
    begin_request(&request, wave, step, SW_SPACE_GLOBAL);
    set_full_addresses(request.addresses, wave, step);
    return issue_if(sw_emu_transfer(wave, step, &request), wave, step);
}

/* Hardware picks the aperture from the register alone, before it adds the instruction's offset. */
static bool access_flat(sw_emu_wave *wave, const sw_emu_step *step)
{
    const uint32_t *upper = sw_emu_vector(wave, step->inst.sources[0] + 1U);
    uint64_t lanes_in[SW_SPACE_COUNT] = {0};
    sw_emu_request request;
    begin_request(&request, wave, step, SW_SPACE_GLOBAL);
    set_full_addresses(request.addresses, wave, step);
    SW_EMU_EACH_LANE (lane, request.lanes) {
        sw_space space = upper[lane] == SW_WORKGROUP_APERTURE >> 32 ? SW_SPACE_WORKGROUP
                         : upper[lane] == SW_PRIVATE_APERTURE >> 32 ? SW_SPACE_PRIVATE
                                                                    : SW_SPACE_GLOBAL;
        lanes_in[space] |= UINT64_C(1) << lane;
        if (space != SW_SPACE_GLOBAL)
            request.addresses[lane] &= UINT32_MAX;
    }
    for (request.space = 0; request.space < SW_SPACE_COUNT; request.space++) {
        request.lanes = lanes_in[request.space];
        if (!sw_emu_transfer(wave, step, &request))
            return false;
    }
    return issue_if(true, wave, step);
}

/* On RDNA both registers are unsigned, and no source says what a sum of 2^32 or more reaches. LLVM means to
 * avoid one, though version 19 sometimes fails to. */
static bool check_scratch_parts(sw_emu_wave *wave, const sw_emu_step *step)
{
    const uint32_t *offsets = sw_emu_vector_or_zeros(wave, step->inst.sources[0]);
    int64_t common = (int64_t)sw_emu_scalar_source(wave, step, 2) + step->inst.immediate;
    bool must_not_carry = step->processor->features & SW_AMD_SCRATCH_CARRY_BUG && step->source_dwords[2];
    SW_EMU_EACH_LANE (lane, sw_emu_exec(wave)) {
        bool wraps = common + offsets[lane] > UINT32_MAX;
        if (!wraps && !(must_not_carry && (common & 3) + (offsets[lane] & 3) > 3))
            continue;
        sw_emu_fault(wave)->work_item = (uint32_t)lane;
        if (wraps)
            return sw_emu_refuse(wave, "a scratch access that counts on a negative register wrapping round");
        return sw_fault_report(
            sw_emu_fault(wave),
            "the scratch offsets %u and %lld carry out of their two lowest bits, which %s gets wrong",
            offsets[lane], (long long)common, step->processor->name);
    }
    return true;
}

static bool access_scratch(sw_emu_wave *wave, const sw_emu_step *step)
{
    if (sw_amd_is_rdna(step->processor) && !check_scratch_parts(wave, step))
        return false;
    sw_emu_request request;
    begin_request(&request, wave, step, SW_SPACE_PRIVATE);
    set_offsets(request.addresses, wave, step->inst.sources[0],
                (uint32_t)sw_emu_scalar_source(wave, step, 2) + (uint32_t)step->inst.immediate);
    return issue_if(sw_emu_transfer(wave, step, &request), wave, step);
}

/* Workgroup memory */

static bool access_lds(sw_emu_wave *wave, const sw_emu_step *step)
{
    sw_emu_request request;
    begin_request(&request, wave, step, SW_SPACE_WORKGROUP);
    set_offsets(request.addresses, wave, step->inst.sources[0], (uint32_t)step->inst.immediate);
    if (sw_amd_info_of(&step->inst)->traits & SW_AMD_READS_M0)
        SW_EMU_EVERY_LANE (lane, wave->lanes)
            request.addresses[lane] += (wave->scalars[SW_AMD_M0] & 0xffff) + 4 * lane;
    return issue_if(sw_emu_transfer(wave, step, &request), wave, step);
}

static bool access_lds_pair(sw_emu_wave *wave, const sw_emu_step *step)
{
    const sw_amd_inst *inst = &step->inst;
    sw_emu_request halves[2];
    for (unsigned i = 0; i < 2; i++) {
        sw_emu_request *half = &halves[i];
        begin_request(half, wave, step, SW_SPACE_WORKGROUP);
        uint32_t stride = half->size * (sw_amd_info_of(inst)->traits & SW_AMD_STRIDE64 ? 64 : 1);
        set_offsets(half->addresses, wave, inst->sources[0],
                    ((uint32_t)inst->immediate >> 8 * i & 0xff) * stride);
        half->result = advanced(half->result, i * half->size / 4);
        half->data = inst->sources[1 + i];
    }
    if (step->atomic &&
        sw_emu_ranges_overlap(&(sw_emu_ranges){{{inst->sources[2], step->source_dwords[2]}}, 1},
                              (sw_emu_range){inst->destinations[0], step->source_dwords[2]}))
        return sw_emu_refuse(wave, "a paired exchange whose first result overwrites its second datum");
    return issue_if(sw_emu_transfer(wave, step, &halves[0]) && sw_emu_transfer(wave, step, &halves[1]), wave,
                    step);
}

/* ds_append and ds_consume: one update for the whole wave, by its number of active lanes. */
static bool count_in_lds(sw_emu_wave *wave, const sw_emu_step *step)
{
    uint32_t *result = sw_emu_vector(wave, step->inst.destinations[0]);
    uint64_t exec = sw_emu_exec(wave);
    unsigned first = sw_trailing_zeros(exec);
    sw_emu_request request;
    if (exec == 0)
        return issue_if(true, wave, step);
    begin_request(&request, wave, step, SW_SPACE_WORKGROUP);
    request.lanes = UINT64_C(1) << first;
    request.addresses[first] = (wave->scalars[SW_AMD_M0] & 0xffff) + (uint32_t)step->inst.immediate;
    request.data = request.result;
    result[first] = sw_bit_count(exec);
    if (!sw_emu_transfer(wave, step, &request))
        return false;
    SW_EMU_EACH_LANE (lane, exec)
        result[lane] = result[first];
    return issue_if(true, wave, step);
}

/* Buffers */

static bool check_swizzling(sw_emu_wave *wave, const sw_emu_resource *buffer, const sw_emu_request *request,
                            const sw_emu_buffer_places *places)
{
    const uint32_t *offsets = places->offsets;
    if (buffer->has_wide_elements)
        return sw_emu_refuse(wave, "a buffer that is swizzled in elements of 16 bytes");
    if (buffer->adds_lane && sw_emu_is_in_scratch_window(buffer->base) &&
        (buffer->base + places->scalar_offset) % sw_emu_row_bytes(wave) != 0)
        return sw_fault_report(sw_emu_fault(wave),
                               "the scalar offset is not a multiple of %u, so it leads to "
                               "another lane's private memory",
                               sw_emu_row_bytes(wave));
    uint32_t any_bits = 0;
    SW_EMU_EVERY_LANE (lane, wave->lanes)
        any_bits |= offsets[lane];
    SW_EMU_EACH_LANE (lane, any_bits % 4 ? request->lanes : 0)
        if (offsets[lane] % 4 + SW_MIN(request->size, 4) > 4) {
            sw_emu_fault(wave)->work_item = (uint32_t)lane;
            return sw_fault_report(sw_emu_fault(wave), "offset %llu is misaligned for a swizzled buffer",
                                   (unsigned long long)offsets[lane]);
        }
    return true;
}

/* Loads and stores go a dword at a time, since each is swizzled and checked against the range by itself. */
static bool access_buffer(sw_emu_wave *wave, const sw_emu_step *step)
{
    sw_emu_resource buffer = sw_emu_resource_in(wave, step->inst.sources[2]);
    sw_emu_buffer_places places;
    sw_emu_find_buffer_places(&places, wave, step, &buffer);
    uint64_t exec = sw_emu_exec(wave);
    sw_emu_request request;
    begin_request(&request, wave, step, SW_SPACE_GLOBAL);
    if (buffer.is_swizzled && !check_swizzling(wave, &buffer, &request, &places))
        return false;
    unsigned total = request.size;
    request.size = step->atomic ? total : SW_MIN(total, 4);
    for (unsigned done = 0; done < total; done += request.size) {
        request.lanes = exec & sw_emu_lanes_in_range(&buffer, &places, done, request.size);
        sw_emu_buffer_addresses(request.addresses, &buffer, &places, done);
        if (!sw_emu_transfer(wave, step, &request))
            return false;
        sw_emu_load_zeros(wave, step, &request, exec & ~request.lanes);
        request.result = advanced(request.result, 1);
        request.data = advanced(request.data, 1);
    }
    return issue_if(true, wave, step);
}

/* Scalar memory */

static uint64_t scalar_operand(const sw_emu_wave *wave, unsigned code, unsigned size)
{
    return size == 8 ? sw_emu_pair(wave, code) : wave->scalars[code];
}

static bool update_scalar(sw_emu_wave *wave, const sw_emu_step *step, uint64_t address, unsigned size)
{
    const sw_amd_inst *inst = &step->inst;
    uint8_t *place = sw_emu_locate(wave, address, size, NULL);
    if (!place || !sw_emu_check_atomic_alignment(wave, address, size))
        return false;
    sw_emu_update update = {.atomic = step->atomic,
                            .size = size,
                            .is_shared = true,
                            .first = scalar_operand(wave, inst->sources[1], size)};
    if (step->atomic == SW_EMU_SWAP_IF_SECOND)
        update.second = scalar_operand(wave, inst->sources[1] + size / 4, size);
    uint64_t old = sw_emu_apply_atomic(place, &update);
    if (inst->destinations[0] != SW_AMD_NONE)
        memcpy(&wave->scalars[inst->destinations[0]], &old, size);
    return true;
}

static bool move_scalars(sw_emu_wave *wave, const sw_emu_step *step, uint64_t address, unsigned size)
{
    const sw_amd_inst *inst = &step->inst;
    bool is_load = inst->destinations[0] != SW_AMD_NONE;
    uint8_t spare[64], *place = sw_emu_locate(wave, address, size, is_load ? spare : NULL);
    if (place == spare && wave->core->sanitizer)
        sw_emu_sanitize_scalar_load(wave, step, address, size);
    if (place && is_load)
        memcpy(&wave->scalars[inst->destinations[0]], place, size);
    else if (place)
        memcpy(place, &wave->scalars[inst->sources[1]], size);
    return place != NULL;
}

/* The two lowest bits of the address are ignored, and on RDNA those of each of its parts. What lies beyond a
 * buffer's range reads as zero. */
static bool access_scalar(sw_emu_wave *wave, const sw_emu_step *step)
{
    const sw_amd_inst *inst = &step->inst;
    uint64_t kept = sw_amd_is_rdna(step->processor) ? ~UINT64_C(3) : UINT64_MAX;
    uint64_t base = sw_emu_pair(wave, inst->sources[0]) & kept;
    uint64_t offset = (sw_emu_scalar_source(wave, step, 2) & kept) + ((uint64_t)inst->immediate & kept);
    unsigned size = element_size(step), in_range = size;
    if (step->source_dwords[0] == 4) {
        sw_emu_resource buffer = sw_emu_resource_in(wave, inst->sources[0]);
        uint64_t end = sw_align_up((uint64_t)buffer.records * SW_MAX(buffer.stride, 1), 4);
        base = buffer.base & ~UINT64_C(3);
        in_range = (unsigned)SW_MIN(end - SW_MIN(offset & ~UINT64_C(3), end), size);
        in_range = step->atomic && in_range < size ? 0 : in_range;
    }
    uint64_t address = (base + offset) & ~UINT64_C(3);
    if (in_range > 0 && !(step->atomic ? update_scalar : move_scalars)(wave, step, address, in_range))
        return false;
    for (unsigned i = in_range / 4; i < size / 4 && inst->destinations[0] != SW_AMD_NONE; i++)
        wave->scalars[inst->destinations[0] + i] = 0;
    return issue_if(true, wave, step);
}

/* Choosing */

static bool is_between(sw_amd_opcode opcode, sw_amd_opcode first, sw_amd_opcode last)
{
    return opcode >= first && opcode <= last;
}

static bool is_refused(const sw_emu_step *step)
{
    sw_amd_opcode opcode = step->inst.opcode;
    uint32_t direction = sw_amd_info_of(&step->inst)->traits & SW_AMD_ATOMIC;
    return direction == 0 || (direction == SW_AMD_ATOMIC && !step->atomic) ||
           step->inst.flags & (SW_AMD_LDS | SW_AMD_GDS) ||
           is_between(opcode, SW_BUFFER_LOAD_FORMAT_X, SW_BUFFER_STORE_FORMAT_D16_XYZW) ||
           is_between(opcode, SW_BUFFER_LOAD_FORMAT_D16_HI_X, SW_BUFFER_STORE_FORMAT_D16_HI_X) ||
           is_between(opcode, SW_S_SCRATCH_LOAD_DWORD, SW_S_SCRATCH_LOAD_DWORDX4) ||
           is_between(opcode, SW_S_SCRATCH_STORE_DWORD, SW_S_SCRATCH_STORE_DWORDX4);
}

static sw_emu_action *action_of(const sw_amd_inst *inst)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    if (inst->opcode == SW_DS_APPEND || inst->opcode == SW_DS_CONSUME)
        return count_in_lds;
    switch (info->format) {
    case SW_AMD_SMEM: return access_scalar;
    case SW_AMD_DS: return info->traits & SW_AMD_PAIR ? access_lds_pair : access_lds;
    case SW_AMD_FLAT: return access_flat;
    case SW_AMD_GLOBAL: return access_global;
    case SW_AMD_SCRATCH: return access_scratch;
    case SW_AMD_MUBUF: return access_buffer;
    default: return NULL;
    }
}

void sw_emu_choose_access(sw_emu_step *step)
{
    step->atomic = (uint8_t)sw_emu_atomic_of(step->inst.opcode);
    if (!is_refused(step))
        step->action = action_of(&step->inst);
}
