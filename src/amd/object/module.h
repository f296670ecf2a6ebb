/* module.h - what the code object and the listing both need to know about a module. */
#ifndef SW_AMD_OBJECT_MODULE_H
#define SW_AMD_OBJECT_MODULE_H

#include "amd/object/object.h"

typedef enum sw_amd_storage { SW_AMD_RODATA, SW_AMD_DATA, SW_AMD_BSS, SW_AMD_TEXT } sw_amd_storage;

/* The loader writes pointers, so a constant that holds any cannot be read-only. */
static inline sw_amd_storage sw_amd_storage_of(const sw_amd_symbol *symbol)
{
    if (symbol->code)
        return SW_AMD_TEXT;
    if (symbol->pointer_count)
        return SW_AMD_DATA;
    return !symbol->bytes ? SW_AMD_BSS : symbol->is_constant ? SW_AMD_RODATA : SW_AMD_DATA;
}

/* RDNA fetches up to three cache lines ahead, so its code ends in that many lines of s_code_end. This is the
 * size of one, or 0. */
enum { SW_AMD_PREFETCHED_LINES = 3 };
static inline uint32_t sw_amd_prefetch_line(const sw_amd_target *target)
{
    return target->generation >= SW_AMD_GFX11 ? 128 : sw_amd_is_rdna(target) ? 64 : 0;
}

/* The encoding of an instruction with no operands. */
static inline uint32_t sw_amd_filler(const sw_amd_target *target, sw_amd_opcode opcode)
{
    uint32_t words[SW_AMD_MAX_WORDS];
    sw_amd_encode(target, &(sw_amd_inst){.opcode = (uint16_t)opcode}, words);
    return words[0];
}

/* Fails unless the target can hold every kernel and variable. */
void sw_amd_check_module(sw_context *context, const sw_amd_module *module);

uint32_t sw_amd_hidden_offset(const sw_amd_kernel *kernel);
uint32_t sw_amd_argument_bytes(const sw_amd_kernel *kernel);

/* All but the entry offset. */
void sw_amd_fill_descriptor(uint8_t descriptor[SW_AMD_DESCRIPTOR_BYTES], const sw_amd_target *target,
                            const sw_amd_kernel *kernel);

typedef enum sw_amd_notation { SW_AMD_MESSAGE_PACK, SW_AMD_YAML } sw_amd_notation;
void sw_amd_write_metadata(sw_buffer *out, const sw_amd_module *module, sw_amd_notation notation);

#endif
