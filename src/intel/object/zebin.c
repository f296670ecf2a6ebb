/* zebin.c - the container: a relocatable ELF file with a section for each kernel, and the program's data. */
#include "intel/object/object.h"

enum {
    HEADER_BYTES = 64,
    SECTION_BYTES = 64,
    SYMBOL_BYTES = 24,
    RELOCATION_BYTES = 16,
    MOST_SECTIONS = 0xff00
};
enum { ET_REL = 1, EM_INTELGT = 205, SHF_WRITE = 1, SHF_ALLOC = 2, SHF_EXECINSTR = 4 };
enum { SHT_PROGBITS = 1, SHT_SYMTAB, SHT_STRTAB, SHT_NOTE = 7, SHT_REL = 9 };
enum { STT_OBJECT = 1, STT_FUNC = 2, STB_GLOBAL = 1 << 4 };
enum { R_ZE_SYM_ADDR = 1, R_ZE_SYM_ADDR_32, R_ZE_SYM_ADDR_32_HI, IMMEDIATE_BYTE = 12 };
enum { NT_INTELGT_PRODUCT_FAMILY = 1, NT_INTELGT_ZEBIN_VERSION = 4 };
#define SHT_ZEBIN_ZEINFO UINT32_C(0xff000011)

/* Instructions are fetched ahead, so the code must not end with its allocation. */
enum { CODE_ALIGNMENT = 64, PREFETCH_BYTES = 128 };

/* These sections come first, in this order. */
enum { STRINGS = 1, SYMBOLS };

typedef struct section {
    uint32_t name, type, flags, link, info, entry_bytes;
    sw_buffer contents;
} section;

typedef struct placement {
    uint32_t symbol; /* 0 until the global is needed */
    uint32_t offset;
} placement;

typedef struct writer {
    const sw_intel_module *module;
    sw_arena *arena;
    SW_VECTOR(section) sections;
    placement *placements;      /* by global */
    sw_ids globals;             /* those that are needed */
    uint32_t data[2], fixes[2]; /* the sections for variables and for constants, and their relocations */
} writer;

static sw_buffer *contents_of(const writer *state, uint32_t index)
{
    return &state->sections.items[index].contents;
}

static uint32_t add_string(writer *state, const char *prefix, const char *name)
{
    sw_buffer *strings = contents_of(state, STRINGS);
    uint32_t start = strings->count;
    sw_append_text(strings, prefix);
    sw_append(strings, name, strlen(name) + 1);
    return start;
}

static uint32_t add_section(writer *state, const char *prefix, const char *name, section made)
{
    made.name = add_string(state, prefix, name);
    made.contents.arena = state->arena;
    SW_PUSH(state->arena, &state->sections, made);
    return state->sections.count - 1;
}

static uint32_t add_relocations(writer *state, const char *prefix, const char *name, uint32_t target)
{
    return add_section(
        state, prefix, name,
        (section){.type = SHT_REL, .link = SYMBOLS, .info = target, .entry_bytes = RELOCATION_BYTES});
}

static uint32_t add_symbol(writer *state, uint32_t name, unsigned info, uint32_t home, uint32_t offset,
                           uint32_t size)
{
    sw_buffer *symbols = contents_of(state, SYMBOLS);
    sw_append_little(symbols, name, 4);
    sw_append_little(symbols, info, 2);
    sw_append_little(symbols, home, 2);
    sw_append_little(symbols, offset, 8);
    sw_append_little(symbols, size, 8);
    return symbols->count / SYMBOL_BYTES - 1;
}

static bool is_constant(const sw_global *global)
{
    return global->is_read_only || global->space == SW_SPACE_CONSTANT;
}

static const char *data_name(const sw_global *global)
{
    return is_constant(global) ? "const" : "global";
}

/* The runtime finds symbols by name, so one that is not exported gets a name that no other can have. */
static uint32_t name_global(writer *state, uint32_t index)
{
    const sw_global *global = &state->module->source->globals.items[index];
    sw_buffer prefix = {.arena = state->arena};
    if (!global->is_exported)
        sw_print(&prefix, ".L%u.", index);
    return add_string(state, sw_buffer_text(&prefix), global->name ? global->name : "");
}

static uint32_t symbol_of(writer *state, uint32_t index)
{
    const sw_module *source = state->module->source;
    const sw_global *global = &source->globals.items[index];
    placement *place = &state->placements[index];
    if (place->symbol)
        return place->symbol;
    if (global->is_external)
        sw_fail(source->context, SW_UNSUPPORTED, global->place,
                "@%s is defined in another module, and linking is not supported: link the modules first",
                global->name);
    uint32_t *home = &state->data[is_constant(global)];
    if (!*home)
        *home = add_section(
            state, ".data.", data_name(global),
            (section){.type = SHT_PROGBITS, .flags = SHF_ALLOC | (is_constant(global) ? 0 : SHF_WRITE)});
    sw_buffer *data = contents_of(state, *home);
    sw_pad_to(data, SW_MAX(global->alignment, 4));
    place->offset = data->count;
    uint8_t *bytes = sw_append_zeros(data, sw_align_up(SW_MAX(global->size, 1), 4));
    if (global->contents)
        memcpy(bytes, global->contents, global->size);
    SW_PUSH(state->arena, &state->globals, index);
    return place->symbol = add_symbol(state, name_global(state, index), STB_GLOBAL | STT_OBJECT, *home,
                                      place->offset, global->size);
}

static void relocate(writer *state, uint32_t table, uint32_t offset, uint32_t global, uint32_t type)
{
    uint64_t info = sw_pair_key(symbol_of(state, global), type);
    sw_append_little(contents_of(state, table), offset, 8);
    sw_append_little(contents_of(state, table), info, 8);
}

/* The addend is in the data, and the loader adds the address to it. */
static void link_global(writer *state, uint32_t index)
{
    const sw_module *source = state->module->source;
    const sw_global *global = &source->globals.items[index];
    uint32_t home = state->data[is_constant(global)], *table = &state->fixes[is_constant(global)];
    SW_EACH (reference, &global->references) {
        if (reference->to_function || source->globals.items[reference->target].space == SW_SPACE_WORKGROUP)
            sw_fail(source->context, SW_UNSUPPORTED, global->place,
                    "@%s holds the address of %s, which is not supported for %s", global->name,
                    reference->to_function ? "a function" : "workgroup memory", state->module->target->name);
        if (!*table)
            *table = add_relocations(state, ".rel.data.", data_name(global), home);
        uint32_t offset = state->placements[index].offset + reference->offset;
        sw_store_little(contents_of(state, home)->items + offset, (uint64_t)reference->addend, 8);
        relocate(state, *table, offset, reference->target, R_ZE_SYM_ADDR);
    }
}

static void add_code(writer *state, const sw_intel_kernel *kernel)
{
    const char *name = kernel->source->name;
    uint32_t text = add_section(state, ".text.", name,
                                (section){.type = SHT_PROGBITS, .flags = SHF_ALLOC | SHF_EXECINSTR});
    uint32_t size = kernel->code.count * SW_INTEL_INSTRUCTION_BYTES;
    uint8_t *at =
        sw_append_zeros(contents_of(state, text), sw_align_up(size + PREFETCH_BYTES, CODE_ALIGNMENT));
    SW_EACH (instruction, &kernel->code) {
        const char *problem = sw_intel_encode(state->module->target, instruction, at);
        if (problem)
            sw_fail(state->module->source->context, SW_INTERNAL_ERROR, kernel->source->place,
                    "internal error: %s", problem);
        at += SW_INTEL_INSTRUCTION_BYTES;
    }
    add_symbol(state, add_string(state, "", name), STT_FUNC, text, 0, size);
}

static void link_code(writer *state, const sw_intel_kernel *kernel, uint32_t text)
{
    uint32_t table =
        kernel->relocations.count ? add_relocations(state, ".rel.text.", kernel->source->name, text) : 0;
    SW_EACH (relocation, &kernel->relocations)
        relocate(state, table, relocation->instruction * SW_INTEL_INSTRUCTION_BYTES + IMMEDIATE_BYTE,
                 relocation->global, relocation->is_high ? R_ZE_SYM_ADDR_32_HI : R_ZE_SYM_ADDR_32);
}

static void begin_note(sw_buffer *notes, uint32_t type, uint32_t size)
{
    static const char owner[] = "IntelGT";
    sw_append_little(notes, sizeof owner, 4);
    sw_append_little(notes, size, 4);
    sw_append_little(notes, type, 4);
    sw_append(notes, owner, sizeof owner);
}

static void add_notes(writer *state)
{
    sw_buffer *notes =
        contents_of(state, add_section(state, SW_INTEL_NOTE_SECTION, "", (section){.type = SHT_NOTE}));
    begin_note(notes, NT_INTELGT_PRODUCT_FAMILY, 4);
    sw_append_little(notes, state->module->target->product, 4);
    begin_note(notes, NT_INTELGT_ZEBIN_VERSION, sizeof SW_INTEL_ZE_INFO_VERSION);
    sw_append(notes, SW_INTEL_ZE_INFO_VERSION, sizeof SW_INTEL_ZE_INFO_VERSION);
    sw_pad_to(notes, 4);
}

static void write_file(sw_buffer *out, const writer *state)
{
    sw_buffer table = {.arena = state->arena};
    sw_append_zeros(out, HEADER_BYTES);
    SW_EACH (part, &state->sections) {
        sw_pad_to(out, 8);
        const uint64_t fields[] = {sw_pair_key(part->type, part->name),
                                   part->flags,
                                   0,
                                   part->type ? out->count : 0,
                                   part->contents.count,
                                   sw_pair_key(part->info, part->link),
                                   0,
                                   part->entry_bytes};
        for (size_t i = 0; i < SW_COUNT_OF(fields); i++)
            sw_append_little(&table, fields[i], 8);
        if (part->contents.count > 0)
            sw_append(out, part->contents.items, part->contents.count);
    }
    sw_pad_to(out, 8);
    uint8_t *header = memcpy(out->items, "\177ELF\2\1\1\0\1", 10);
    sw_store_little(header + 16, ET_REL, 2);
    sw_store_little(header + 18, EM_INTELGT, 2);
    sw_store_little(header + 20, 1, 4);
    sw_store_little(header + 40, out->count, 8);
    sw_store_little(header + 52, HEADER_BYTES, 2);
    sw_store_little(header + 58, SECTION_BYTES, 2);
    sw_store_little(header + 60, state->sections.count, 2);
    sw_store_little(header + 62, STRINGS, 2);
    sw_append(out, table.items, table.count);
}

void sw_intel_write_object(sw_buffer *out, const sw_intel_module *module)
{
    const sw_module *source = module->source;
    sw_arena *arena = &source->context->scratch;
    writer state = {
        .module = module, .arena = arena, .placements = SW_NEW(arena, placement, source->globals.count)};
    SW_PUSH(arena, &state.sections, (section){0});
    SW_PUSH(arena, &state.sections, (section){.type = SHT_STRTAB, .contents.arena = arena});
    add_string(&state, "", "");
    state.sections.items[STRINGS].name = add_string(&state, ".strtab", "");
    add_section(&state, ".symtab", "",
                (section){.type = SHT_SYMTAB,
                          .link = STRINGS,
                          .info = 1 + module->kernels.count,
                          .entry_bytes = SYMBOL_BYTES});
    add_symbol(&state, 0, 0, 0, 0, 0);
    SW_EACH (kernel, &module->kernels)
        add_code(&state, kernel);
    for (uint32_t i = 0; i < module->kernels.count; i++)
        link_code(&state, &module->kernels.items[i], SYMBOLS + 1 + i);
    for (uint32_t i = 0; i < source->globals.count; i++)
        if (sw_is_visible_to_host(&source->globals.items[i]))
            symbol_of(&state, i);
    for (uint32_t i = 0; i < state.globals.count; i++)
        link_global(&state, state.globals.items[i]);
    sw_intel_write_ze_info(
        contents_of(&state, add_section(&state, ".ze_info", "", (section){.type = SHT_ZEBIN_ZEINFO})),
        module);
    add_notes(&state);
    if (state.sections.count >= MOST_SECTIONS)
        sw_fail(source->context, SW_UNSUPPORTED, SW_NOWHERE, "%u kernels in one zebin are not supported",
                module->kernels.count);
    write_file(out, &state);
}
