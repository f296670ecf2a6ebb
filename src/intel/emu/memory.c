/* memory.c - from a surface and an address to the host's bytes. */
#include <inttypes.h>

#include "intel/emu/thread.h"

static bool is_near(const sw_region *region, uint64_t address)
{
    return address - region->address < region->size + SW_READ_SLACK;
}

static bool has_local_slot(sw_eu_thread *thread)
{
    if (thread->core->target->generation != SW_INTEL_GEN75 ||
        (sw_eu_dword(thread, SW_EU_STATE + 4) >> 8 & 15) == SW_EU_LOCAL_SLOT)
        return true;
    return SW_EU_FAULT(thread, "Haswell needs the local memory's slot copied from r0.0 to sr0.1 first");
}

/* Makes the address absolute. `own` is its region, if that is the workgroup's or the thread's. */
static bool resolve(sw_eu_thread *thread, sw_eu_access *access, const sw_region **own)
{
    unsigned surface = access->message->surface;
    *own = NULL;
    if (access->address % access->alignment != 0)
        return SW_EU_FAULT(thread, "the address 0x%" PRIx64 " is not a multiple of %u", access->address,
                           access->alignment);
    if (access->message->wide) {
        if (access->address - SW_SCRATCH_WINDOW < SW_REGION_SPACING)
            *own = &thread->private_memory;
        return true;
    }
    if (surface == SW_INTEL_LOCAL_MEMORY) {
        access->address &= ~(UINT64_C(1) << 28); /* hardware ignores the high bits, and ocloc sets this one */
        *own = &thread->core->local_memory;
        return has_local_slot(thread);
    }
    if (surface != SW_INTEL_STATELESS && surface != SW_INTEL_INCOHERENT_STATELESS) {
        if (surface >= SW_INTEL_SURFACES || !thread->core->program->surfaces[surface].is_bound)
            return SW_EU_FAULT(thread, "the binding table has no entry %u", surface);
        access->address += thread->core->program->surfaces[surface].base;
    }
    if (access->address - SW_NARROW_WINDOW <= UINT32_MAX - SW_NARROW_WINDOW)
        *own = access->address < sw_eu_private_window(thread->core->target) ? &thread->scratch
                                                                            : &thread->private_memory;
    return true;
}

static bool fault_outside(sw_eu_thread *thread, const sw_region *own, sw_eu_access access, bool writing)
{
    sw_fault *fault = &thread->core->worker->fault;
    if (!own)
        return sw_fault_stray(fault, thread->core->program->dispatch->memory, access.address, access.size,
                              writing);
    return sw_fault_report(fault, "a %u-byte %s at offset %" PRId64 " is outside %s (%" PRIu64 " bytes)",
                           access.size, writing ? "write" : "read", (int64_t)(access.address - own->address),
                           own->name, own->size);
}

static const sw_region *find_region(sw_eu_core *core, uint64_t address)
{
    if (!core->latest_region || !is_near(core->latest_region, address))
        core->latest_region = sw_memory_find(core->program->dispatch->memory, address);
    return core->latest_region;
}

bool sw_eu_load(sw_eu_thread *thread, sw_eu_access access, void *into)
{
    const sw_region *own;
    if (!resolve(thread, &access, &own))
        return false;
    const sw_region *found = own ? own : find_region(thread->core, access.address);
    sw_region readable = found ? *found : (sw_region){0};
    if (own) /* these have room for the slack */
        readable.size = sw_align_up(readable.size, SW_READ_SLACK);
    const uint8_t *bytes = sw_region_bytes(&readable, access.address, access.size);
    if (bytes)
        memcpy(into, bytes, access.size);
    return bytes ||
           (!own &&
            sw_memory_read(thread->core->program->dispatch->memory, access.address, into, access.size)) ||
           fault_outside(thread, own, access, false);
}

uint8_t *sw_eu_writable(sw_eu_thread *thread, sw_eu_access access)
{
    const sw_region *own;
    if (!resolve(thread, &access, &own))
        return NULL;
    const sw_region *found = own ? own : find_region(thread->core, access.address);
    uint8_t *bytes = found && found->writable ? sw_region_bytes(found, access.address, access.size) : NULL;
    if (!bytes)
        fault_outside(thread, own, access, true);
    return bytes;
}

sw_region sw_eu_surroundings(sw_eu_thread *thread, sw_eu_access access)
{
    const sw_region *own;
    uint64_t given = access.address;
    const sw_region *found = !resolve(thread, &access, &own) ? NULL
                             : own                           ? own
                                                             : find_region(thread->core, access.address);
    if (!found || (access.message->writes && !found->writable))
        return (sw_region){0};
    sw_region near = *found;
    near.address -= access.address - given;
    return near;
}
