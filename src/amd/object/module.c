/* module.c - a kernel's resources: whether they fit, and its descriptor. */
#include "amd/object/module.h"

#include <inttypes.h>

enum { SGPR_BLOCK = 8, KEEP_DENORMALS = 3, MAX_ALIGNMENT = 1 << 16, MAX_ARGUMENT_BYTES = 1 << 30 };

static bool uses_scratch(const sw_amd_kernel *kernel)
{
    return kernel->wave_offset || kernel->private_bytes || kernel->dynamic_stack;
}

static uint32_t user_sgpr_count(const sw_amd_kernel *kernel)
{
    return sw_amd_user_sgpr_count(kernel->user_sgprs) + kernel->unused_user_sgprs;
}

sw_amd_register_counts sw_amd_kernel_registers(const sw_amd_target *target, const sw_amd_kernel *kernel)
{
    const sw_amd_code *code = &kernel->code;
    uint32_t preloaded = user_sgpr_count(kernel) + sw_bit_count(kernel->workgroup_ids) +
                         (uses_scratch(kernel) && !(target->features & SW_AMD_ARCHITECTED_SCRATCH));
    uint32_t ids = target->features & SW_AMD_PACKED_IDS ? 1 : SW_MAX(kernel->work_item_ids, 1u);
    return (sw_amd_register_counts){.vgprs = SW_MAX(code->vgprs, ids),
                                    .sgprs =
                                        SW_MAX(code->sgprs, preloaded) +
                                        sw_amd_extra_sgprs(target, code->uses_vcc, code->uses_flat_scratch)};
}

uint32_t sw_amd_hidden_offset(const sw_amd_kernel *kernel)
{
    return (uint32_t)sw_align_up(kernel->signature->size, SW_AMD_HIDDEN_ALIGNMENT);
}

/* Scalar loads read whole dwords. */
uint32_t sw_amd_argument_bytes(const sw_amd_kernel *kernel)
{
    return kernel->hidden_arguments ? sw_amd_hidden_offset(kernel) + SW_AMD_HIDDEN_BYTES
                                    : (uint32_t)sw_align_up(kernel->signature->size, 4);
}

void sw_amd_fill_descriptor(uint8_t descriptor[SW_AMD_DESCRIPTOR_BYTES], const sw_amd_target *target,
                            const sw_amd_kernel *kernel)
{
    sw_amd_register_counts registers = sw_amd_kernel_registers(target, kernel);
    const struct {
        sw_amd_descriptor_field field;
        uint32_t value;
    } fields[] = {
        {SW_AMD_KD_WORKGROUP_BYTES, kernel->workgroup_bytes},
        {SW_AMD_KD_PRIVATE_BYTES, kernel->private_bytes},
        {SW_AMD_KD_ARGUMENT_BYTES, sw_amd_argument_bytes(kernel)},
        {SW_AMD_KD_VGPR_BLOCKS, (registers.vgprs - 1) / sw_amd_vgpr_block(target)},
        {SW_AMD_KD_SGPR_BLOCKS, sw_amd_is_rdna(target) ? 0 : (SW_MAX(registers.sgprs, 1) - 1) / SGPR_BLOCK},
        {SW_AMD_KD_DENORMALS_32, kernel->flush_f32_denormals ? 0 : KEEP_DENORMALS},
        {SW_AMD_KD_DENORMALS_16_64, kernel->flush_f16_f64_denormals ? 0 : KEEP_DENORMALS},
        {SW_AMD_KD_DX10_CLAMP, !kernel->no_dx10_clamp},
        {SW_AMD_KD_IEEE_MODE, !kernel->no_ieee_mode},
        {SW_AMD_KD_WGP_MODE, target->wgp_mode},
        {SW_AMD_KD_MEM_ORDERED, sw_amd_is_rdna(target)},
        {SW_AMD_KD_WAVE32, target->wave_size == 32},
        {SW_AMD_KD_WAVE_OFFSET, uses_scratch(kernel)},
        {SW_AMD_KD_USER_SGPR_COUNT, user_sgpr_count(kernel)},
        {SW_AMD_KD_WORKGROUP_IDS, kernel->workgroup_ids},
        {SW_AMD_KD_WORK_ITEM_IDS, SW_MAX(kernel->work_item_ids, 1u) - 1},
        {SW_AMD_KD_USER_SGPRS, kernel->user_sgprs},
        {SW_AMD_KD_DYNAMIC_STACK, kernel->dynamic_stack},
    };
    memset(descriptor, 0, SW_AMD_DESCRIPTOR_BYTES);
    for (size_t i = 0; i < SW_COUNT_OF(fields); i++)
        sw_amd_descriptor_set(descriptor, fields[i].field, fields[i].value);
}

static void check_limit(sw_context *context, const sw_amd_module *module, const char *name, const char *what,
                        uint64_t needed, uint64_t limit)
{
    if (needed > limit)
        sw_fail(context, SW_INVALID_INPUT, SW_NOWHERE,
                "'%s' needs %" PRIu64 " bytes of %s, but %s allows %" PRIu64, name ? name : "a variable",
                needed, what, module->target->name, limit);
}

void sw_amd_check_module(sw_context *context, const sw_amd_module *module)
{
    const sw_amd_target *target = module->target;
    SW_EACH (kernel, &module->kernels) {
        check_limit(context, module, kernel->name, "workgroup memory", kernel->workgroup_bytes,
                    target->lds_bytes);
        check_limit(context, module, kernel->name, "private memory", kernel->private_bytes,
                    target->max_private_bytes);
        check_limit(context, module, kernel->name, "arguments", kernel->signature->size, MAX_ARGUMENT_BYTES);
        SW_EACH (reference, &kernel->code.references)
            SW_ASSERT(context, reference->symbol < module->symbols.count);
    }
    const uint64_t address_space = UINT64_C(1) << 47;
    uint64_t total = 0;
    SW_EACH (symbol, &module->symbols) {
        check_limit(context, module, symbol->name, "alignment", symbol->alignment, MAX_ALIGNMENT);
        check_limit(context, module, symbol->name, "global memory", symbol->size, address_space - total);
        total += symbol->size;
        SW_ASSERT(context,
                  sw_is_power_of_two(SW_MAX(symbol->alignment, 1)) && (symbol->name || !symbol->is_exported));
        uint64_t end = 0;
        for (uint32_t i = 0; i < symbol->pointer_count; i++) {
            const sw_amd_pointer *pointer = &symbol->pointers[i];
            SW_ASSERT(context, pointer->symbol < module->symbols.count && pointer->offset >= end);
            end = pointer->offset + 8;
        }
        SW_ASSERT(context, end <= symbol->size);
    }
}
