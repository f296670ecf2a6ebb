/* pairs.h - two accesses to workgroup memory as one instruction. */
#ifndef SW_AMD_CODEGEN_PAIRS_H
#define SW_AMD_CODEGEN_PAIRS_H

#include "amd/codegen/writer.h"
#include "ir/ir.h"

/* For an access that has just been selected as the block's last instruction. Joins it with an earlier one
 * through the same address register, if there is one that may move so far. */
void sw_amd_pair_access(sw_amd_writer *writer, const sw_inst *access, unsigned bytes);

#endif
