/* writer.h - adding AMD instructions to machine IR, with operands made legal on the way. */
#ifndef SW_AMD_CODEGEN_WRITER_H
#define SW_AMD_CODEGEN_WRITER_H

#include "amd/isa/isa.h"
#include "base/map.h"
#include "machine/notes.h"

/* Up to 64 bits. Each half may be in either bank, or a scalar immediate. A boolean is a lane mask, as wide as
 * the wave, whose bits mean nothing in lanes that are not active. */
typedef struct sw_amd_value {
    sw_virtual low, high;
    uint16_t code; /* instead, when not 0: a named register such as EXEC */
    bool neg, abs;
} sw_amd_value;

#define SW_AMD_NO_VALUE ((sw_amd_value){0})
#define SW_AMD_EXEC_VALUE ((sw_amd_value){.code = SW_AMD_EXEC})

static inline sw_amd_value sw_amd_word(sw_virtual low)
{
    return (sw_amd_value){.low = low};
}

static inline sw_amd_value sw_amd_pair(sw_virtual low, sw_virtual high)
{
    return (sw_amd_value){.low = low, .high = high};
}

/* One virtual, or two with consecutive numbers. */
static inline sw_amd_value sw_amd_starting_at(sw_virtual first, unsigned count)
{
    return sw_amd_pair(first, count == 2 ? first + 1 : 0);
}

typedef struct sw_amd_writer {
    const sw_amd_target *target;
    sw_machine *machine;
    uint32_t block;
    /* Inside a loop: the block before the outermost one, plus one, where its constants are set up. */
    uint32_t preheader;
    sw_map known; /* constants and copies that exist already */
} sw_amd_writer;

sw_virtual sw_amd_immediate(sw_amd_writer *writer, uint32_t bits);

static inline sw_amd_value sw_amd_number(sw_amd_writer *writer, uint32_t bits)
{
    return sw_amd_word(sw_amd_immediate(writer, bits));
}

static inline sw_amd_value sw_amd_wide_number(sw_amd_writer *writer, uint64_t bits)
{
    sw_virtual low = sw_amd_immediate(writer, (uint32_t)bits);
    return sw_amd_pair(low, sw_amd_immediate(writer, (uint32_t)(bits >> 32)));
}

/* A mask of all lanes, or of none. */
static inline sw_amd_value sw_amd_every_lane(sw_amd_writer *writer, bool is_set)
{
    sw_virtual part = sw_amd_immediate(writer, is_set ? UINT32_MAX : 0);
    return sw_amd_pair(part, writer->machine->mask_size == 2 ? part : 0);
}

/* Takes a scalar opcode for 64 bits, and gives the one that suits the target's lane masks. */
sw_amd_opcode sw_amd_for_masks(const sw_amd_target *target, sw_amd_opcode opcode);

static inline bool sw_amd_is_number(const sw_amd_writer *writer, sw_amd_value value, uint64_t *bits)
{
    const sw_virtual_data *low = sw_virtual_of(writer->machine, value.low),
                          *high = sw_virtual_of(writer->machine, value.high);
    *bits = (uint64_t)high->bits << 32 | low->bits;
    return !value.code && low->kind == SW_IMMEDIATE && high->kind == SW_IMMEDIATE;
}

/* No part of it is in a vector register. */
static inline bool sw_amd_is_scalar(const sw_amd_writer *writer, sw_amd_value value)
{
    return sw_virtual_of(writer->machine, value.low)->bank == SW_BANK_SCALAR &&
           sw_virtual_of(writer->machine, value.high)->bank == SW_BANK_SCALAR;
}

/* The same dword in that bank. Going to the scalar bank is right only for a uniform value. */
sw_virtual sw_amd_in_bank(sw_amd_writer *writer, sw_virtual part, sw_bank bank);

/* Plus a slot: in a source, it stands for the very register that the other source gets. */
enum { SW_AMD_SAME_AS_SOURCE = SW_AMD_NONE + 1 };

/* An instruction being put together. A slot of `native` that is set already names a physical register. */
enum { SW_AMD_MOST_OPERANDS = 56, SW_AMD_NO_SLOT = 0xff };
typedef struct sw_amd_draft {
    sw_amd_inst native;
    uint8_t traits, reads, writes, queue, clobbers[2]; /* as in sw_machine_inst */
    uint8_t definition_count, use_count;
    sw_operand definitions[SW_AMD_MOST_OPERANDS], uses[SW_AMD_MOST_OPERANDS];
} sw_amd_draft;

static inline void sw_amd_begin(sw_amd_draft *draft, sw_amd_opcode opcode)
{
    sw_amd_make_blank(&draft->native, opcode);
    draft->traits = draft->reads = draft->writes = draft->queue = 0;
    draft->definition_count = draft->use_count = draft->clobbers[0] = draft->clobbers[1] = 0;
}

/* Both return the group's first operand, for flags. Parts in the other bank are copied over. */
sw_operand *sw_amd_use(sw_amd_writer *writer, sw_amd_draft *draft, unsigned slot, sw_bank bank,
                       const sw_virtual *parts, unsigned count);
sw_operand *sw_amd_use_value(sw_amd_writer *writer, sw_amd_draft *draft, unsigned slot, sw_bank bank,
                             sw_amd_value value);

/* The virtuals from `first` on exist already. */
sw_operand *sw_amd_define(sw_amd_writer *writer, sw_amd_draft *draft, unsigned slot, sw_virtual first,
                          unsigned count);
void sw_amd_finish(sw_amd_writer *writer, const sw_amd_draft *draft);

/* Finishes a draft with a new result of `count` dwords, and gives the first two. */
sw_amd_value sw_amd_finish_with_result(sw_amd_writer *writer, sw_amd_draft *draft, sw_bank bank,
                                       unsigned count);

/* An instruction on physical registers only, which stays where it is put. */
void sw_amd_write_fixed(sw_amd_writer *writer, sw_amd_inst native, unsigned traits);

/* Finishes any SALU or VALU draft, from as many sources as its opcode has. Returns the first result; `second`
 * gets a carry and may be NULL. An opcode that reads SCC is attached to the instruction before. */
sw_amd_value sw_amd_finish_alu(sw_amd_writer *writer, sw_amd_draft *draft, const sw_amd_value *sources,
                               sw_amd_value *second);

sw_amd_value sw_amd_alu1(sw_amd_writer *writer, sw_amd_opcode opcode, sw_amd_value a);
sw_amd_value sw_amd_alu2(sw_amd_writer *writer, sw_amd_opcode opcode, sw_amd_value a, sw_amd_value b);
sw_amd_value sw_amd_alu3(sw_amd_writer *writer, sw_amd_opcode opcode, sw_amd_value a, sw_amd_value b,
                         sw_amd_value c);

/* As sw_amd_alu2, with the opcode that sw_amd_for_masks gives. */
sw_amd_value sw_amd_mask_alu(sw_amd_writer *writer, sw_amd_opcode opcode, sw_amd_value a, sw_amd_value b);

static inline sw_amd_value sw_amd_copy_mask(sw_amd_writer *writer, sw_amd_value mask)
{
    return sw_amd_mask_alu(writer, SW_S_MOV_B64, mask, SW_AMD_NO_VALUE);
}

/* All lanes if SCC is set, and otherwise none. */
static inline sw_amd_value sw_amd_mask_from_scc(sw_amd_writer *writer)
{
    sw_amd_value all = sw_amd_every_lane(writer, true);
    return sw_amd_mask_alu(writer, SW_S_CSELECT_B64, all, sw_amd_every_lane(writer, false));
}

/* Can one vector instruction read these three dwords without a copy? */
bool sw_amd_fit_constant_bus(const sw_amd_writer *writer, sw_amd_value a, sw_amd_value b, sw_amd_value c);

#endif
