/* elf.h - reading a 64-bit little-endian ELF file that may be damaged.
 *
 * Every slice has been checked to lie inside the file, and every read to lie inside its slice. */
#ifndef SW_DEVICE_ELF_H
#define SW_DEVICE_ELF_H

#include "base/context.h"

typedef struct sw_slice {
    sw_context *context;
    const uint8_t *bytes;
    uint64_t size;
} sw_slice;

typedef struct sw_elf_segment {
    uint64_t address, size;
    sw_slice contents; /* zeros follow, up to `size` */
    bool writable, executable;
} sw_elf_segment;

typedef struct sw_elf_section {
    sw_string name;
    uint64_t size;
    sw_slice contents; /* empty if the section holds only zeros */
    uint64_t address;
    bool executable;
} sw_elf_section;

typedef struct sw_elf_symbol {
    sw_string name;
    uint64_t value, size;
    uint32_t section;
    bool defined, absolute, weak, is_function;
} sw_elf_symbol;

typedef struct sw_elf_relocation {
    uint64_t address, addend;
    uint32_t type, symbol;
    uint32_t section; /* in a relocatable file, the one that `address` counts from */
} sw_elf_relocation;

typedef struct sw_elf_note {
    sw_string owner, contents;
    uint32_t type;
} sw_elf_note;

typedef struct sw_elf {
    sw_slice file;
    uint32_t os, abi_version, type, machine, flags;
    SW_VECTOR(sw_elf_segment) segments; /* the loadable ones */
    SW_VECTOR(sw_elf_symbol) symbols;   /* the dynamic ones, and likewise the relocations */
    SW_VECTOR(sw_elf_relocation) relocations;
    SW_VECTOR(sw_elf_note) notes;
    SW_VECTOR(sw_elf_section) sections; /* only from sw_read_elf_sections */
} sw_elf;

enum { SW_ELF_INTEL_GPU = 205 }; /* a machine */

bool sw_is_elf(const void *bytes, size_t size);

/* Fills in only the numbers, so that a foreign file can be told from a damaged one. */
sw_elf sw_read_elf_header(sw_context *context, const uint8_t *bytes, size_t size);
void sw_read_elf_tables(sw_arena *arena, sw_elf *elf);

/* For a relocatable file, or to list any: its sections, symbols and relocations, and the notes of one
 * section. A stripped file gives its dynamic symbols. */
void sw_read_elf_sections(sw_arena *arena, sw_elf *elf, const char *note_section);

#define SW_FAIL_DAMAGED(context, ...) \
    sw_fail(context, SW_INVALID_INPUT, SW_NOWHERE, "the code object is damaged: " __VA_ARGS__)

#endif
