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
