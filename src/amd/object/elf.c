/* elf.c - the code object: a shared ELF file, linked already, with a read-only, a code and a writable
 * segment.
 *
 * Sections are written in file order. Those that hold addresses are given their room first and filled in at
 * the end. A segment's addresses are its file offsets plus whole pages, so the file needs no padding. */
#include "amd/object/module.h"
#include "seawall/details.h"

enum { HEADER_BYTES = 64, SEGMENT_BYTES = 56, SECTION_BYTES = 64, SYMBOL_BYTES = 24, RELOCATION_BYTES = 24 };
enum { DYNAMIC_BYTES = 16, PAGE = 4096, SEGMENT_COUNT = 6 };
enum {
    OSABI_HSA = 64,
    ABI_VERSION_5 = 3,
    ET_DYN = 3,
    EM_AMDGPU = 224,
    XNACK_OFF = 0x200,
    SRAM_ECC_ANY = 0x400
};
enum { PT_LOAD = 1, PT_DYNAMIC = 2, PT_NOTE = 4, PT_PHDR = 6, PF_X = 1, PF_W = 2, PF_R = 4 };
enum {
    SHT_PROGBITS = 1,
    SHT_SYMTAB,
    SHT_STRTAB,
    SHT_RELA,
    SHT_HASH,
    SHT_DYNAMIC,
    SHT_NOTE,
    SHT_NOBITS,
    SHT_DYNSYM = 11
};
enum { SHF_WRITE = 1, SHF_ALLOC = 2, SHF_EXECINSTR = 4 };
enum { STT_OBJECT = 1, STT_FUNC = 2, STB_GLOBAL = 1 << 4, STV_PROTECTED = 3 };
enum { DT_NULL, DT_HASH = 4, DT_STRTAB, DT_SYMTAB, DT_RELA, DT_RELASZ, DT_RELAENT, DT_STRSZ, DT_SYMENT };
enum { NT_AMDGPU_METADATA = 32, R_AMDGPU_RELATIVE64 = 13 };

typedef enum section_id {
    NO_SECTION,
    NOTE,
    DYNSYM,
    HASH,
    DYNSTR,
    RELA,
    RODATA,
    TEXT,
    DYNAMIC,
    DATA,
    BSS,
    SYMTAB,
    STRTAB,
    SHSTRTAB,
    SECTION_COUNT
} section_id;

static const struct section_kind {
    char name[10];
    uint8_t type, flags, link, entry_bytes;
    uint8_t segment;  /* which of the three; its addresses are that many steps above its offsets */
    bool is_optional; /* left out when it holds nothing */
} kinds[SECTION_COUNT] = {
    [NOTE] = {".note", SHT_NOTE, SHF_ALLOC, 0, 0, 0, false},
    [DYNSYM] = {".dynsym", SHT_DYNSYM, SHF_ALLOC, DYNSTR, SYMBOL_BYTES, 0, false},
    [HASH] = {".hash", SHT_HASH, SHF_ALLOC, DYNSYM, 4, 0, false},
    [DYNSTR] = {".dynstr", SHT_STRTAB, SHF_ALLOC, 0, 0, 0, false},
    [RELA] = {".rela.dyn", SHT_RELA, SHF_ALLOC, DYNSYM, RELOCATION_BYTES, 0, true},
    [RODATA] = {".rodata", SHT_PROGBITS, SHF_ALLOC, 0, 0, 0, true},
    [TEXT] = {".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, 0, 0, 1, false},
    [DYNAMIC] = {".dynamic", SHT_DYNAMIC, SHF_ALLOC | SHF_WRITE, DYNSTR, DYNAMIC_BYTES, 2, false},
    [DATA] = {".data", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, 0, 0, 2, true},
    [BSS] = {".bss", SHT_NOBITS, SHF_ALLOC | SHF_WRITE, 0, 0, 2, true},
    [SYMTAB] = {".symtab", SHT_SYMTAB, 0, STRTAB, SYMBOL_BYTES, 0, false},
    [STRTAB] = {".strtab", SHT_STRTAB, 0, 0, 0, 0, false},
    [SHSTRTAB] = {".shstrtab", SHT_STRTAB, 0, 0, 0, 0, false},
};

typedef struct section {
    uint64_t offset, size, alignment;
    uint32_t name;
    uint16_t index; /* 0 when it is left out */
    bool has_symbols;
} section;

/* A kernel's code, its descriptor, a function or a variable. */
typedef struct definition {
    uint64_t offset; /* in its section */
    uint64_t size;
    section_id section;
    uint32_t name; /* in the string tables; 0 when it has none */
    bool is_exported;
} definition;

typedef struct linker {
    sw_buffer *out;
    const sw_amd_module *module;
    section sections[SECTION_COUNT];
    uint16_t section_count;
    uint64_t step;           /* a page, or the largest alignment if that is more */
    definition *definitions; /* the module's symbols in their order, then each kernel's code and descriptor */
    uint32_t definition_count, exported_count, local_count;
    sw_buffer names; /* the exported ones first: that part is .dynstr, and the whole is .strtab */
} linker;

static uint8_t *put(uint8_t *at, uint64_t value, unsigned size)
{
    sw_store_little(at, value, size);
    return at + size;
}

static uint64_t section_address(const linker *l, section_id id)
{
    return kinds[id].flags & SHF_ALLOC ? l->sections[id].offset + kinds[id].segment * l->step : 0;
}

static uint8_t *section_bytes(const linker *l, section_id id)
{
    return l->out->items + l->sections[id].offset;
}

static uint64_t address_of(const linker *l, const definition *d)
{
    return section_address(l, d->section) + d->offset;
}

static definition *code_of(const linker *l, uint32_t kernel)
{
    return &l->definitions[l->module->symbols.count + 2 * kernel];
}

static void define(linker *l, definition *d, section_id id, uint64_t size, uint64_t alignment)
{
    section *in = &l->sections[id];
    *d = (definition){.offset = sw_align_up(in->size, alignment), .size = size, .section = id};
    in->size = d->offset + size;
    in->alignment = SW_MAX(in->alignment, alignment);
    in->has_symbols = true;
    l->step = SW_MAX(l->step, alignment);
}

static void give_name(linker *l, definition *d, const char *name, const char *suffix, bool is_exported)
{
    d->name = l->names.count;
    d->is_exported = is_exported;
    sw_append_text(&l->names, name);
    sw_append(&l->names, suffix, strlen(suffix) + 1);
    *(is_exported ? &l->exported_count : &l->local_count) += 1;
}

/* The descriptors come first in .rodata, where simple loaders look for them. */
static void define_everything(linker *l)
{
    static const section_id homes[] = {
        [SW_AMD_RODATA] = RODATA, [SW_AMD_DATA] = DATA, [SW_AMD_BSS] = BSS, [SW_AMD_TEXT] = TEXT};
    const sw_amd_module *module = l->module;
    sw_append_zeros(&l->names, 1);
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        const sw_amd_kernel *kernel = &module->kernels.items[i];
        definition *code = code_of(l, i), *descriptor = code + 1;
        define(l, code, TEXT, kernel->code.size, SW_AMD_ENTRY_ALIGNMENT);
        define(l, descriptor, RODATA, SW_AMD_DESCRIPTOR_BYTES, SW_AMD_DESCRIPTOR_BYTES);
        give_name(l, code, kernel->name, "", true);
        give_name(l, descriptor, kernel->name, ".kd", true);
    }
    for (uint32_t i = 0; i < module->symbols.count; i++) {
        const sw_amd_symbol *symbol = &module->symbols.items[i];
        define(l, &l->definitions[i], homes[sw_amd_storage_of(symbol)], symbol->size,
               SW_MAX(symbol->alignment, 1));
        l->sections[RELA].size += (uint64_t)RELOCATION_BYTES * symbol->pointer_count;
        if (symbol->is_exported)
            give_name(l, &l->definitions[i], symbol->name, "", true);
    }
    l->sections[DYNSTR].size = l->names.count;
    for (uint32_t i = 0; i < module->symbols.count; i++)
        if (module->symbols.items[i].name && !module->symbols.items[i].is_exported)
            give_name(l, &l->definitions[i], module->symbols.items[i].name, "", false);
    l->sections[STRTAB].size = l->names.count;
}

static void write_note(linker *l)
{
    static const char owner[8] = "AMDGPU";
    enum { NOTE_HEADER_BYTES = 12 + sizeof owner };
    section *note = &l->sections[NOTE];
    *note = (section){.offset = l->out->count, .alignment = 4};
    sw_append_zeros(l->out, NOTE_HEADER_BYTES);
    sw_amd_write_metadata(l->out, l->module, SW_AMD_MESSAGE_PACK);
    uint8_t *at = put(section_bytes(l, NOTE), strlen(owner) + 1, 4);
    at = put(at, l->out->count - note->offset - NOTE_HEADER_BYTES, 4);
    memcpy(put(at, NT_AMDGPU_METADATA, 4), owner, sizeof owner);
    sw_pad_to(l->out, 4);
    note->size = l->out->count - note->offset;
}

static unsigned dynamic_entry_count(const linker *l)
{
    return l->sections[RELA].size ? 9 : 6;
}

/* Returns where the section headers go. */
static uint64_t place_sections(linker *l)
{
    section *sections = l->sections;
    uint64_t dynamic_symbols = 1 + l->exported_count, end = l->out->count;
    sections[DYNSYM].size = SYMBOL_BYTES * dynamic_symbols;
    sections[HASH].size = 4 * (2 + 2 * dynamic_symbols);
    sections[DYNAMIC].size = (uint64_t)DYNAMIC_BYTES * dynamic_entry_count(l);
    sections[SYMTAB].size = SYMBOL_BYTES * (dynamic_symbols + l->local_count);
    sections[SHSTRTAB].size = l->section_count = 1;
    for (section_id id = NOTE; id < SECTION_COUNT; id++) {
        section *s = &sections[id];
        if (kinds[id].is_optional && !s->size && !s->has_symbols)
            continue;
        s->index = l->section_count++;
        s->name = (uint32_t)sections[SHSTRTAB].size;
        sections[SHSTRTAB].size += strlen(kinds[id].name) + 1;
        if (id == NOTE)
            continue;
        s->alignment = SW_MAX(s->alignment, kinds[id].entry_bytes ? SW_MIN(kinds[id].entry_bytes, 8u) : 1u);
        s->offset = sw_align_up(end, s->alignment);
        end = s->offset + (id == BSS ? 0 : s->size);
    }
    return sw_align_up(end, 8);
}

static uint8_t *put_symbols(const linker *l, uint8_t *at, bool exported)
{
    for (const definition *d = l->definitions; d < l->definitions + l->definition_count; d++) {
        if (!d->name || d->is_exported != exported)
            continue;
        at = put(at, d->name, 4);
        at = put(at, (exported ? STB_GLOBAL : 0) | (d->section == TEXT ? STT_FUNC : STT_OBJECT), 1);
        at = put(at, exported ? STV_PROTECTED : 0, 1);
        at = put(at, l->sections[d->section].index, 2);
        at = put(put(at, address_of(l, d), 8), d->size, 8);
    }
    return at;
}

/* The System V ABI's hash function. */
static uint32_t hash_of(const uint8_t *name)
{
    uint32_t hash = 0;
    for (; *name; name++) {
        hash = (hash << 4) + *name;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    return hash;
}

static void write_symbols(const linker *l)
{
    put_symbols(l, section_bytes(l, DYNSYM) + SYMBOL_BYTES, true);
    put_symbols(l, put_symbols(l, section_bytes(l, SYMTAB) + SYMBOL_BYTES, false), true);
    memcpy(section_bytes(l, DYNSTR), l->names.items, l->sections[DYNSTR].size);
    memcpy(section_bytes(l, STRTAB), l->names.items, l->sections[STRTAB].size);

    size_t count = 1 + l->exported_count;
    uint8_t *buckets = put(put(section_bytes(l, HASH), count, 4), count, 4), *chains = buckets + 4 * count;
    for (size_t i = 1; i < count; i++) {
        const uint8_t *name = l->names.items + sw_load_little(section_bytes(l, DYNSYM) + SYMBOL_BYTES * i, 4);
        uint8_t *bucket = buckets + 4 * (hash_of(name) % count);
        memcpy(chains + 4 * i, bucket, 4);
        put(bucket, i, 4);
    }
}

static void write_code(const linker *l, const definition *d, const sw_amd_code *code)
{
    uint8_t *bytes = section_bytes(l, TEXT) + d->offset;
    memcpy(bytes, code->bytes, code->size);
    if (code->details)
        code->details->address = address_of(l, d);
    SW_EACH (reference, &code->references) {
        uint64_t distance = address_of(l, &l->definitions[reference->symbol]) +
                            (uint64_t)(int64_t)reference->addend - (address_of(l, d) + reference->offset);
        put(bytes + reference->offset + 4, distance, 4);
        put(bytes + reference->offset + 12, distance >> 32, 4);
    }
}

static void fill_code(const linker *l, sw_amd_opcode opcode, uint64_t from, uint64_t to)
{
    uint32_t word = from < to ? sw_amd_filler(l->module->target, opcode) : 0;
    for (uint64_t at = from; at < to; at += 4)
        put(section_bytes(l, TEXT) + at, word, 4);
}

static void write_kernel(const linker *l, uint32_t index)
{
    const sw_amd_kernel *kernel = &l->module->kernels.items[index];
    const definition *code = code_of(l, index), *descriptor = code + 1;
    uint8_t *fields = section_bytes(l, RODATA) + descriptor->offset;
    sw_amd_fill_descriptor(fields, l->module->target, kernel);
    sw_amd_descriptor_set(fields, SW_AMD_KD_ENTRY_OFFSET, address_of(l, code) - address_of(l, descriptor));
    write_code(l, code, &kernel->code);
    if (index + 1 < l->module->kernels.count)
        fill_code(l, SW_S_NOP, code->offset + code->size, code_of(l, index + 1)->offset);
}

static void write_contents(const linker *l)
{
    uint8_t *relocation = section_bytes(l, RELA);
    for (uint32_t i = 0; i < l->module->symbols.count; i++) {
        const sw_amd_symbol *symbol = &l->module->symbols.items[i];
        const definition *d = &l->definitions[i];
        if (d->section == BSS)
            continue;
        uint8_t *bytes = section_bytes(l, d->section) + d->offset;
        if (symbol->code)
            write_code(l, d, symbol->code);
        if (symbol->bytes)
            memcpy(bytes, symbol->bytes, symbol->size);
        for (uint32_t k = 0; k < symbol->pointer_count; k++) {
            const sw_amd_pointer *pointer = &symbol->pointers[k];
            put(bytes + pointer->offset, 0, 8);
            relocation = put(put(relocation, address_of(l, d) + pointer->offset, 8), R_AMDGPU_RELATIVE64, 8);
            relocation = put(relocation,
                             address_of(l, &l->definitions[pointer->symbol]) + (uint64_t)pointer->addend, 8);
        }
    }
}

static void write_dynamic(const linker *l)
{
    const uint64_t entries[][2] = {
        {DT_SYMTAB, section_address(l, DYNSYM)}, {DT_SYMENT, SYMBOL_BYTES},
        {DT_STRTAB, section_address(l, DYNSTR)}, {DT_STRSZ, l->sections[DYNSTR].size},
        {DT_HASH, section_address(l, HASH)},     {DT_RELA, section_address(l, RELA)},
        {DT_RELASZ, l->sections[RELA].size},     {DT_RELAENT, RELOCATION_BYTES},
    };
    uint8_t *at = section_bytes(l, DYNAMIC);
    for (unsigned i = 0; i + 1 < dynamic_entry_count(l); i++) /* the last is DT_NULL */
        at = put(put(at, entries[i][0], 8), entries[i][1], 8);
}

typedef struct segment {
    uint32_t type, flags;
    uint64_t offset, address, file_size, memory_size, alignment;
} segment;

static segment segment_of(const linker *l, uint32_t type, uint32_t flags, section_id first, section_id last)
{
    segment s = {type,
                 flags,
                 l->sections[first].offset,
                 section_address(l, first),
                 0,
                 0,
                 type == PT_LOAD ? l->step : l->sections[first].alignment};
    for (section_id id = first; id <= last; id++) {
        if (!l->sections[id].index)
            continue;
        s.memory_size = l->sections[id].offset + l->sections[id].size - s.offset;
        s.file_size = id == BSS ? s.file_size : s.memory_size;
    }
    return s;
}

static uint32_t flags_for(const sw_amd_target *target)
{
    return target->elf_machine | (target->features & SW_AMD_XNACK ? XNACK_OFF : 0U) |
           (target->features & SW_AMD_SRAM_ECC ? SRAM_ECC_ANY : 0U);
}

static void write_headers(const linker *l, uint64_t section_headers)
{
    static const uint8_t identity[16] = {0x7f, 'E', 'L', 'F', 2, 1, 1, OSABI_HSA, ABI_VERSION_5};
    const uint64_t table_bytes = (uint64_t)SEGMENT_COUNT * SEGMENT_BYTES;
    const segment segments[SEGMENT_COUNT] = {
        {PT_PHDR, PF_R, HEADER_BYTES, HEADER_BYTES, table_bytes, table_bytes, 8},
        segment_of(l, PT_LOAD, PF_R, NO_SECTION, RODATA),
        segment_of(l, PT_LOAD, PF_R | PF_X, TEXT, TEXT),
        segment_of(l, PT_LOAD, PF_R | PF_W, DYNAMIC, BSS),
        segment_of(l, PT_DYNAMIC, PF_R | PF_W, DYNAMIC, DYNAMIC),
        segment_of(l, PT_NOTE, PF_R, NOTE, NOTE),
    };
    memcpy(l->out->items, identity, sizeof identity);
    uint8_t *at = put(put(put(l->out->items + sizeof identity, ET_DYN, 2), EM_AMDGPU, 2), 1, 4);
    at = put(put(put(at, 0, 8), HEADER_BYTES, 8), section_headers, 8);
    at = put(put(at, flags_for(l->module->target), 4), HEADER_BYTES, 2);
    at = put(put(at, SEGMENT_BYTES, 2), SEGMENT_COUNT, 2);
    at = put(put(put(at, SECTION_BYTES, 2), l->section_count, 2), l->sections[SHSTRTAB].index, 2);
    for (const segment *s = segments; s < segments + SEGMENT_COUNT; s++) {
        at = put(put(put(at, s->type, 4), s->flags, 4), s->offset, 8);
        at = put(put(at, s->address, 8), s->address, 8);
        at = put(put(put(at, s->file_size, 8), s->memory_size, 8), s->alignment, 8);
    }
}

static void write_section_headers(const linker *l, uint8_t *table)
{
    for (section_id id = NOTE; id < SECTION_COUNT; id++) {
        const section *s = &l->sections[id];
        if (!s->index)
            continue;
        uint32_t first_global = id == SYMTAB ? 1 + l->local_count : id == DYNSYM;
        memcpy(section_bytes(l, SHSTRTAB) + s->name, kinds[id].name, strlen(kinds[id].name) + 1);
        uint8_t *at = put(table + (size_t)SECTION_BYTES * s->index, s->name, 4);
        at = put(put(at, kinds[id].type, 4), kinds[id].flags, 8);
        at = put(put(put(at, section_address(l, id), 8), s->offset, 8), s->size, 8);
        at = put(put(at, l->sections[kinds[id].link].index, 4), first_global, 4);
        put(put(at, s->alignment, 8), kinds[id].entry_bytes, 8);
    }
}

void sw_amd_write_object(sw_buffer *out, const sw_amd_module *module)
{
    sw_context *context = out->arena->context;
    SW_ASSERT(context, out->count == 0 && out->arena != &context->scratch);
    sw_amd_check_module(context, module);
    sw_arena_mark mark = sw_arena_here(&context->scratch);
    linker l = {.out = out, .module = module, .step = PAGE, .names = {.arena = &context->scratch}};
    l.definition_count = module->symbols.count + 2 * module->kernels.count;
    l.definitions = SW_NEW_UNSET(&context->scratch, definition, (size_t)l.definition_count + 1);
    define_everything(&l);
    uint64_t code_end = l.sections[TEXT].size, line = sw_amd_prefetch_line(module->target);
    if (line)
        define(&l, &(definition){0}, TEXT, SW_AMD_PREFETCHED_LINES * line, line);

    sw_append_zeros(out, HEADER_BYTES + SEGMENT_COUNT * SEGMENT_BYTES);
    write_note(&l);
    uint64_t section_headers = place_sections(&l);
    sw_append_zeros(out, section_headers + (uint64_t)SECTION_BYTES * l.section_count - out->count);

    for (uint32_t i = 0; i < module->kernels.count; i++)
        write_kernel(&l, i);
    fill_code(&l, SW_S_CODE_END, code_end, l.sections[TEXT].size);
    write_contents(&l);
    write_symbols(&l);
    write_dynamic(&l);
    write_headers(&l, section_headers);
    write_section_headers(&l, out->items + section_headers);
    sw_arena_rewind(&context->scratch, mark);
}
