/* describe.h - the details of a function's finished code. */
#ifndef SW_AMD_CODEGEN_DESCRIBE_H
#define SW_AMD_CODEGEN_DESCRIBE_H

#include "amd/codegen/symbols.h"
#include "machine/recorder.h"

/* `offsets` are those that the assembler gave. The listing is in the scratch arena. */
sw_listing sw_amd_list_code(const sw_amd_symbols *symbols, const sw_function *function, const sw_notes *notes,
                            const uint32_t *offsets, const sw_amd_code *code);

void sw_amd_record_occupancy(sw_recorder *recorder, const sw_amd_target *target, const sw_amd_kernel *kernel);

#endif
