/* dispatch.c - the device's address space, and the words for a fault. */
#include "base/dispatch.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/map.h"

/* Narrow memory has room for wide gaps only around its first regions. */
static uint64_t spacing_of(const sw_memory *memory)
{
    return !memory->is_narrow ? SW_REGION_SPACING : memory->regions.count < 32 ? 1 << 24 : 1 << 16;
}

uint64_t sw_memory_next_address(const sw_memory *memory)
{
    uint64_t spacing = spacing_of(memory);
    if (memory->regions.count == 0)
        return spacing;
    const sw_region *last = &SW_LAST(&memory->regions);
    return sw_align_up(last->address + last->size + spacing / 2, spacing);
}

uint64_t sw_memory_add(sw_arena *arena, sw_memory *memory, sw_region region)
{
    SW_ASSERT(arena->context,
              (uintptr_t)region.host % SW_HOST_ALIGNMENT == region.address % SW_HOST_ALIGNMENT);
    if (region.address + region.size > (memory->is_narrow ? SW_NARROW_WINDOW : SW_SCRATCH_WINDOW))
        sw_fail(arena->context, SW_UNSUPPORTED, SW_NOWHERE, "the device has no addresses left for %s",
                region.name);
    SW_PUSH(arena, &memory->regions, region);
    return region.address;
}

/* How many regions start at or before the address. */
static uint32_t regions_up_to(const sw_memory *memory, uint64_t address)
{
    uint32_t low = 0, high = memory->regions.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (memory->regions.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint64_t readable_end(const sw_region *region)
{
    return sw_align_up(region->address + region->size, SW_READ_SLACK);
}

const sw_region *sw_memory_find(const sw_memory *memory, uint64_t address)
{
    uint32_t count = regions_up_to(memory, address);
    if (count == 0 || address >= readable_end(&memory->regions.items[count - 1]))
        return NULL;
    return &memory->regions.items[count - 1];
}

static uint8_t garbage_byte(uint64_t address)
{
    return (uint8_t)sw_hash_mix(1, address) | 1;
}

bool sw_memory_read(const sw_memory *memory, uint64_t address, void *into, uint64_t size)
{
    const sw_region *region = sw_memory_find(memory, address);
    if (!region || size > readable_end(region) - address)
        return false;
    uint64_t offset = address - region->address;
    uint64_t inside = offset < region->size ? SW_MIN(size, region->size - offset) : 0;
    if (inside)
        memcpy(into, region->host + offset, inside);
    for (uint64_t i = inside; i < size; i++)
        ((uint8_t *)into)[i] = garbage_byte(address + i);
    return true;
}

void sw_fill_garbage(void *memory, size_t size, uint64_t seed)
{
    const uint64_t no_zero_bytes = UINT64_C(0x0101010101010101);
    uint64_t word = sw_hash_mix(1, seed), step = sw_hash_mix(2, seed) | 1;
    uint8_t *bytes = memory;
    for (; size >= 8; size -= 8, bytes += 8, word += step) {
        uint64_t garbage = word | no_zero_bytes;
        memcpy(bytes, &garbage, 8);
    }
    sw_store_little(bytes, word | no_zero_bytes, (unsigned)size);
}

bool sw_worker_check_in(sw_worker *worker)
{
    uint64_t total = 0;
    for (unsigned kind = 0; kind < SW_EXECUTED_KIND_COUNT; kind++)
        total += worker->executed[kind];
    if (total > worker->dispatch->instruction_limit)
        return sw_fault_report(&worker->fault,
                               "the workgroup ran past the limit of %" PRIu64
                               " instructions; if it does end, raise the limit (--max-instructions)",
                               worker->dispatch->instruction_limit);
    if (worker->is_wanted && !worker->is_wanted(worker))
        return sw_fault_report(&worker->fault, "the launch was stopped");
    return true;
}

bool sw_fault_report(sw_fault *fault, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(fault->message, sizeof fault->message, format, arguments);
    va_end(arguments);
    fault->status = SW_KERNEL_FAULT;
    return false;
}

/* The region that a stray address was most likely meant for, or NULL. */
static const sw_region *nearest_region(const sw_memory *memory, uint64_t address)
{
    const uint64_t reach = spacing_of(memory) / 4;
    uint32_t count = regions_up_to(memory, address);
    const sw_region *before = count > 0 ? &memory->regions.items[count - 1] : NULL;
    const sw_region *after = count < memory->regions.count ? &memory->regions.items[count] : NULL;
    if (before && address - before->address < before->size + reach)
        return before;
    return after && after->address - address <= reach ? after : NULL;
}

bool sw_fault_stray(sw_fault *fault, const sw_memory *memory, uint64_t address, uint64_t size, bool writing)
{
    const char *access = writing ? "write" : "read";
    const sw_region *region = nearest_region(memory, address);
    if (!region)
        return sw_fault_report(fault,
                               "a %" PRIu64 "-byte %s at address 0x%" PRIx64 " is outside every buffer%s",
                               size, access, address, address < 4096 ? " (a null pointer?)" : "");
    if (writing && sw_region_bytes(region, address, size))
        return sw_fault_report(fault,
                               "a %" PRIu64 "-byte write at offset %" PRIu64 " of %s, which is read-only",
                               size, address - region->address, region->name);
    return sw_fault_report(fault,
                           "a %" PRIu64 "-byte %s at offset %" PRId64 " is outside %s (%" PRIu64 " bytes)",
                           size, access, (int64_t)(address - region->address), region->name, region->size);
}
