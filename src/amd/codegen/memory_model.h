/* memory_model.h - the waits and cache controls that put memory accesses in order. */
#ifndef SW_AMD_CODEGEN_MEMORY_MODEL_H
#define SW_AMD_CODEGEN_MEMORY_MODEL_H

#include "amd/codegen/selector.h"

/* The flags of a load or store that goes through the vector caches. */
uint16_t sw_amd_cache_policy(const sw_amd_selector *selector, const sw_inst *access);

/* `ordering` is an sw_ordering. */
void sw_amd_write_fence(const sw_amd_selector *selector, sw_scope scope, unsigned ordering);
void sw_amd_write_barrier(const sw_amd_selector *selector, sw_scope scope);

/* Waits for a volatile load or store that has just been written. */
void sw_amd_finish_volatile(sw_amd_writer *writer, const sw_inst *access);

#endif
