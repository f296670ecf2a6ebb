/* memory_model.c - follows "Memory Model" in LLVM's AMDGPUUsage, for each generation.
 *
 * A compute unit has one vector cache, which takes its waves' accesses in order. On GFX9 the next cache is
 * the device's. RDNA has a read-only one between them, counts stores apart from loads, and in WGP mode
 * spreads a workgroup over two compute units. */
#include "amd/codegen/memory_model.h"

enum counter { LOADS = 1, STORES = 2, OTHER_MEMORY = 4, VECTOR_MEMORY = LOADS | STORES };

/* With no counter it makes no code, but accesses still may not pass it. */
static void wait_for(sw_amd_writer *writer, unsigned counters)
{
    bool counts_stores_apart = sw_amd_is_rdna(writer->target);
    sw_amd_wait counts = SW_AMD_NO_WAIT;
    if (counters & (counts_stores_apart ? LOADS : VECTOR_MEMORY))
        counts.vm = 0;
    if (counters & OTHER_MEMORY)
        counts.lgkm = 0;
    sw_amd_inst wait = sw_amd_blank(SW_S_WAITCNT);
    wait.immediate = sw_amd_pack_wait(writer->target, counts);
    sw_amd_write_fixed(writer, wait, 0);
    if (counts_stores_apart && counters & STORES)
        sw_amd_write_fixed(writer, sw_amd_wait_for_stores(), 0);
}

static bool has_other_waves(const sw_amd_selector *selector, sw_scope scope)
{
    const sw_function *function = selector->function;
    uint32_t size = function->is_kernel ? function->signature.max_workgroup_size : 0;
    return scope >= SW_SCOPE_WORKGROUP && (size == 0 || size > selector->writer->target->wave_size);
}

static bool spans_compute_units(const sw_amd_selector *selector, sw_scope scope)
{
    return scope >= SW_SCOPE_DEVICE ||
           (selector->writer->target->wgp_mode && has_other_waves(selector, scope));
}

uint16_t sw_amd_cache_policy(const sw_amd_selector *selector, const sw_inst *access)
{
    /* clang-format off */
    static const struct { uint16_t streaming_load, streaming_store, device_load, any_volatile; } policies[] = {
        [SW_AMD_GFX9]  = {SW_AMD_GLC | SW_AMD_SLC, SW_AMD_GLC | SW_AMD_SLC,              SW_AMD_GLC,              0},
        [SW_AMD_GFX10] = {SW_AMD_SLC,              SW_AMD_GLC | SW_AMD_SLC,              SW_AMD_GLC | SW_AMD_DLC, 0},
        [SW_AMD_GFX11] = {SW_AMD_SLC | SW_AMD_DLC, SW_AMD_GLC | SW_AMD_SLC | SW_AMD_DLC, SW_AMD_GLC,              SW_AMD_DLC},
    };
    /* clang-format on */
    sw_amd_generation generation = selector->writer->target->generation;
    bool loads = access->op == SW_OP_LOAD;
    if (access->flags & SW_VOLATILE)
        return policies[generation].any_volatile | (loads ? policies[generation].device_load : 0);
    if (loads && access->access.ordering && spans_compute_units(selector, access->access.scope))
        return access->access.scope >= SW_SCOPE_DEVICE ? policies[generation].device_load : SW_AMD_GLC;
    if (access->flags & SW_STREAMING)
        return loads ? policies[generation].streaming_load : policies[generation].streaming_store;
    return 0;
}

/* On RDNA a release waits even within one compute unit: another wave there may pass it on to the device, and
 * that wave's own waits would not cover this one's stores. */
void sw_amd_write_fence(const sw_amd_selector *selector, sw_scope scope, unsigned ordering)
{
    sw_amd_writer *writer = selector->writer;
    bool is_rdna = sw_amd_is_rdna(writer->target), is_far = spans_compute_units(selector, scope);
    bool drains = is_far || (is_rdna && ordering & SW_RELEASE && has_other_waves(selector, scope));
    wait_for(writer, (drains ? VECTOR_MEMORY : 0) | (scope >= SW_SCOPE_WORKGROUP ? OTHER_MEMORY : 0));
    if (!is_far || !(ordering & SW_ACQUIRE))
        return;
    /* The outer cache first, or the inner one could fill again with what is stale. */
    if (is_rdna && scope >= SW_SCOPE_DEVICE)
        sw_amd_write_fixed(writer, sw_amd_blank(SW_BUFFER_GL1_INV), 0);
    sw_amd_write_fixed(writer, sw_amd_blank(is_rdna ? SW_BUFFER_GL0_INV : SW_BUFFER_WBINVL1_VOL), 0);
}

void sw_amd_write_barrier(const sw_amd_selector *selector, sw_scope scope)
{
    bool must_meet = has_other_waves(selector, scope);
    wait_for(selector->writer, must_meet ? VECTOR_MEMORY | OTHER_MEMORY : 0);
    if (must_meet)
        sw_amd_write_fixed(selector->writer, sw_amd_blank(SW_S_BARRIER), 0);
}

void sw_amd_finish_volatile(sw_amd_writer *writer, const sw_inst *access)
{
    wait_for(writer, access->op == SW_OP_LOAD ? LOADS : STORES);
}
