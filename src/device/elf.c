/* elf.c - the tables of an ELF file that a loader needs. Field offsets are those of the System V ABI. */
#include "device/elf.h"

#include <inttypes.h>

#include "base/encoding.h"

enum { HEADER_SIZE = 64, SEGMENT_SIZE = 56, SECTION_SIZE = 64, SYMBOL_SIZE = 24, RELOCATION_SIZE = 24 };
enum { PT_LOAD = 1, PF_X = 1, PF_W = 2 };
enum {
    SHT_SYMTAB = 2,
    SHT_RELA = 4,
    SHT_NOTE = 7,
    SHT_NOBITS = 8,
    SHT_REL = 9,
    SHT_DYNSYM = 11,
    SHT_RELR = 19,
    SHF_ALLOC = 2,
    SHF_EXECINSTR = 4
};
enum { SHN_UNDEF = 0, SHN_ABS = 0xfff1, STB_WEAK = 2, STT_FUNC = 2 };

static sw_slice part(sw_slice whole, uint64_t offset, uint64_t size, const char *what)
{
    if (offset > whole.size || size > whole.size - offset)
        sw_fail(whole.context, SW_INVALID_INPUT, SW_NOWHERE,
                "the code object is cut short or damaged: %s takes %" PRIu64 " bytes at offset %" PRIu64
                ", where there are %" PRIu64 " in all",
                what, size, offset, whole.size);
    return (sw_slice){whole.context, whole.bytes + offset, size};
}

static uint64_t field(sw_slice record, uint64_t offset, unsigned size)
{
    return sw_load_little(part(record, offset, size, "a field").bytes, size);
}

static sw_string text_of(sw_slice slice)
{
    return (sw_string){(const char *)slice.bytes, slice.size};
}

static sw_string string_at(sw_slice table, uint64_t offset)
{
    const uint8_t *end = offset < table.size ? memchr(table.bytes + offset, 0, table.size - offset) : NULL;
    if (!end)
        SW_FAIL_DAMAGED(table.context, "a name runs past the string table");
    return text_of(part(table, offset, (uint64_t)(end - table.bytes) - offset, "a name"));
}

bool sw_is_elf(const void *bytes, size_t size)
{
    return size >= 4 && memcmp(bytes, "\177ELF", 4) == 0;
}

sw_elf sw_read_elf_header(sw_context *context, const uint8_t *bytes, size_t size)
{
    enum { CLASS_64 = 2, LITTLE_ENDIAN_DATA = 1 };
    sw_slice file = {context, bytes, size};
    sw_check_encoding(context, text_of(file));
    sw_slice header = part(file, 0, HEADER_SIZE, "the ELF header");
    if (field(header, 4, 1) != CLASS_64 || field(header, 5, 1) != LITTLE_ENDIAN_DATA)
        sw_fail(context, SW_INVALID_INPUT, SW_NOWHERE,
                "this ELF file is not a GPU code object, which is 64-bit and little-endian");
    return (sw_elf){.file = file,
                    .os = (uint32_t)field(header, 7, 1),
                    .abi_version = (uint32_t)field(header, 8, 1),
                    .type = (uint32_t)field(header, 16, 2),
                    .machine = (uint32_t)field(header, 18, 2),
                    .flags = (uint32_t)field(header, 48, 4)};
}

/* The header gives a table's offset in one place, and its entries' size and count in another. */
static sw_slice header_table(sw_slice file, unsigned offset_at, unsigned shape_at, unsigned entry_size,
                             const char *what)
{
    uint64_t count = field(file, shape_at + 2, 2);
    if (count > 0 && field(file, shape_at, 2) != entry_size)
        SW_FAIL_DAMAGED(file.context, "%s does not have %u-byte entries", what, entry_size);
    return part(file, field(file, offset_at, 8), count * entry_size, what);
}

static void read_segments(sw_arena *arena, sw_elf *elf)
{
    sw_slice table = header_table(elf->file, 32, 54, SEGMENT_SIZE, "the segment table");
    for (uint64_t at = 0; at < table.size; at += SEGMENT_SIZE) {
        if (field(table, at, 4) != PT_LOAD)
            continue;
        uint64_t flags = field(table, at + 4, 4);
        sw_elf_segment segment = {
            .address = field(table, at + 16, 8),
            .size = field(table, at + 40, 8),
            .contents = part(elf->file, field(table, at + 8, 8), field(table, at + 32, 8), "a segment"),
            .writable = flags & PF_W,
            .executable = flags & PF_X};
        if (segment.contents.size > segment.size)
            SW_FAIL_DAMAGED(arena->context, "a segment is larger in the file than in memory");
        SW_PUSH(arena, &elf->segments, segment);
    }
}

static void read_symbols(sw_arena *arena, sw_elf *elf, sw_slice table, sw_slice names)
{
    if (elf->symbols.count > 0)
        SW_FAIL_DAMAGED(arena->context, "it has two symbol tables");
    for (uint64_t at = 0; at < table.size; at += SYMBOL_SIZE) {
        uint64_t section = field(table, at + 6, 2);
        SW_PUSH(arena, &elf->symbols,
                (sw_elf_symbol){.name = string_at(names, field(table, at, 4)),
                                .value = field(table, at + 8, 8),
                                .size = field(table, at + 16, 8),
                                .section = (uint32_t)section,
                                .defined = section != SHN_UNDEF,
                                .absolute = section == SHN_ABS,
                                .weak = field(table, at + 4, 1) >> 4 == STB_WEAK,
                                .is_function = (field(table, at + 4, 1) & 15) == STT_FUNC});
    }
}

static void read_relocations(sw_arena *arena, sw_elf *elf, sw_slice table, bool has_addends, uint64_t section)
{
    for (uint64_t at = 0; at < table.size; at += RELOCATION_SIZE - (has_addends ? 0 : 8))
        SW_PUSH(arena, &elf->relocations,
                (sw_elf_relocation){.address = field(table, at, 8),
                                    .type = (uint32_t)field(table, at + 8, 4),
                                    .symbol = (uint32_t)field(table, at + 12, 4),
                                    .section = (uint32_t)section,
                                    .addend = has_addends ? field(table, at + 16, 8) : 0});
}

static void read_notes(sw_arena *arena, sw_elf *elf, sw_slice section)
{
    for (uint64_t at = 0; at < section.size;) {
        sw_slice owner = part(section, at + 12, field(section, at, 4), "a note's name");
        uint64_t contents_at = at + 12 + sw_align_up(owner.size, 4);
        sw_slice contents = part(section, contents_at, field(section, at + 4, 4), "a note");
        owner.size -= owner.size > 0; /* its terminating zero */
        SW_PUSH(arena, &elf->notes,
                (sw_elf_note){text_of(owner), text_of(contents), (uint32_t)field(section, at + 8, 4)});
        at = contents_at + sw_align_up(contents.size, 4);
    }
}

static sw_slice section_contents(const sw_elf *elf, sw_slice table, uint64_t index)
{
    sw_slice header = part(table, index * SECTION_SIZE, SECTION_SIZE, "a section's header");
    return part(elf->file, field(header, 24, 8), field(header, 32, 8), "a section");
}

static void read_sections(sw_arena *arena, sw_elf *elf)
{
    sw_slice table = header_table(elf->file, 40, 58, SECTION_SIZE, "the section table");
    uint64_t bytes_read = 0;
    for (uint64_t index = 0; index < table.size / SECTION_SIZE; index++) {
        uint64_t at = index * SECTION_SIZE, type = field(table, at + 4, 4);
        bool loaded = field(table, at + 8, 8) & SHF_ALLOC;
        if (loaded && (type == SHT_REL || type == SHT_RELR))
            sw_fail(arena->context, SW_UNSUPPORTED, SW_NOWHERE,
                    "relocations without addends (REL or RELR) are not supported");
        if (type != SHT_DYNSYM && type != SHT_NOTE && !(loaded && type == SHT_RELA))
            continue;
        sw_slice contents = section_contents(elf, table, index);
        if ((bytes_read += contents.size) > elf->file.size)
            SW_FAIL_DAMAGED(arena->context, "its sections overlap");
        if (type == SHT_DYNSYM)
            read_symbols(arena, elf, contents, section_contents(elf, table, field(table, at + 40, 4)));
        else if (type == SHT_RELA)
            read_relocations(arena, elf, contents, true, 0);
        else
            read_notes(arena, elf, contents);
    }
}

void sw_read_elf_tables(sw_arena *arena, sw_elf *elf)
{
    read_segments(arena, elf);
    read_sections(arena, elf);
}

void sw_read_elf_sections(sw_arena *arena, sw_elf *elf, const char *note_section)
{
    sw_slice table = header_table(elf->file, 40, 58, SECTION_SIZE, "the section table");
    sw_slice names = section_contents(elf, table, field(elf->file, 62, 2));
    uint64_t symbol_type = SHT_DYNSYM;
    for (uint64_t at = 0; at < table.size; at += SECTION_SIZE)
        if (field(table, at + 4, 4) == SHT_SYMTAB)
            symbol_type = SHT_SYMTAB;
    uint64_t bytes_read = 0;
    for (uint64_t index = 0; index < table.size / SECTION_SIZE; index++) {
        uint64_t at = index * SECTION_SIZE, type = field(table, at + 4, 4);
        sw_elf_section section = {string_at(names, field(table, at, 4)), field(table, at + 32, 8),
                                  type == SHT_NOBITS ? part(elf->file, 0, 0, "a section")
                                                     : section_contents(elf, table, index),
                                  field(table, at + 16, 8), field(table, at + 8, 8) & SHF_EXECINSTR};
        if ((bytes_read += section.contents.size) > elf->file.size)
            SW_FAIL_DAMAGED(arena->context, "its sections overlap");
        SW_PUSH(arena, &elf->sections, section);
        if (type == symbol_type)
            read_symbols(arena, elf, section.contents,
                         section_contents(elf, table, field(table, at + 40, 4)));
        else if (type == SHT_REL || type == SHT_RELA)
            read_relocations(arena, elf, section.contents, type == SHT_RELA, field(table, at + 44, 4));
        else if (type == SHT_NOTE && sw_string_is(section.name, note_section))
            read_notes(arena, elf, section.contents);
    }
}
