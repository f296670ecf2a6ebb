/* library.c - linking against libclc without reading all of it.
 *
 * One pass steps over the library's instructions to find its exports and where things are defined. The wanted
 * functions, with all that they refer to, are then cut out as a small module, which is validated and read
 * like any other. Reading it may call for more of the library, and then there is another round. */
#include "base/bits.h"
#include "base/sort.h"
#include "front/builtins/builtins.h"
#include "front/spirv/reader.h"
#include "front/spirv/spirv.h"

typedef struct library {
    sw_context *context;
    const uint8_t *bytes;
    uint32_t word_count, bound, first_function;
    uint32_t *definitions; /* by id: where a function, or anything outside functions, is defined */
    sw_name_map exports;   /* their ids */
} library;

typedef struct extract {
    const library *from;
    sw_bits kept; /* ids */
    sw_ids pending;
} extract;

static uint32_t word_of(const library *from, uint32_t at)
{
    return at < from->word_count ? (uint32_t)sw_load_little(from->bytes + (size_t)4 * at, 4) : 0;
}

static uint32_t opcode_of(const library *from, uint32_t at)
{
    return word_of(from, at) & UINT16_MAX;
}

static _Noreturn void fail_damaged(const library *from)
{
    sw_fail(from->context, SW_INVALID_INPUT, SW_NOWHERE,
            "the library is not a whole, little-endian SPIR-V binary");
}

static uint32_t after(const library *from, uint32_t at)
{
    uint32_t count = word_of(from, at) >> 16;
    if (count == 0 || count > from->word_count - at)
        fail_damaged(from);
    return at + count;
}

/* 0 if there is none. */
static uint32_t result_of(const library *from, uint32_t at)
{
    const sw_spirv_entry *entry = sw_spirv_find_opcode(opcode_of(from, at));
    uint32_t id = entry && entry->has_result ? word_of(from, at + 1 + entry->has_type) : 0;
    return id < from->bound ? id : 0;
}

static void note_export(library *index, uint32_t at, uint32_t end)
{
    if (end - at < 5 || word_of(index, at + 2) != SPV_DECORATION_LINKAGE_ATTRIBUTES ||
        word_of(index, end - 1) == SPV_LINKAGE_TYPE_IMPORT)
        return;
    const char *name = (const char *)index->bytes + (size_t)4 * (at + 3),
               *zero = memchr(name, 0, (size_t)4 * (end - at - 4));
    if (zero && word_of(index, at + 1) < index->bound)
        *sw_name_map_slot(&index->exports, (sw_string){name, (size_t)(zero - name)}) = word_of(index, at + 1);
}

static library index_library(sw_context *context, const sw_source *source)
{
    library index = {.context = context, .bytes = source->data, .exports.arena = &context->work};
    index.word_count = source->data ? (uint32_t)SW_MIN(source->size / 4, UINT32_MAX) : 0;
    index.bound = word_of(&index, 3);
    if (word_of(&index, 0) != SPV_MAGIC || index.word_count < SPV_HEADER_WORDS || index.bound == 0 ||
        index.bound > SW_SPIRV_USUAL_MAX_BOUND)
        fail_damaged(&index);
    index.definitions = SW_NEW(&context->work, uint32_t, index.bound);
    index.first_function = index.word_count;
    for (uint32_t at = SPV_HEADER_WORDS, end; at < index.word_count; at = end) {
        uint32_t opcode = opcode_of(&index, at);
        end = after(&index, at);
        if (opcode == SPV_OP_FUNCTION)
            index.first_function = SW_MIN(index.first_function, at);
        if (opcode == SPV_OP_DECORATE)
            note_export(&index, at, end);
        else if (opcode == SPV_OP_FUNCTION || at < index.first_function)
            index.definitions[result_of(&index, at)] = at;
    }
    index.definitions[0] = 0;
    return index;
}

static void keep(extract *part, uint32_t id)
{
    if (id < part->from->bound && part->from->definitions[id] && sw_bits_add(part->kept, id))
        SW_PUSH(&part->from->context->work, &part->pending, id);
}

/* A literal may be taken for an id, and keep a type or constant too many. Only a call keeps a function. */
static void keep_operands(extract *part, uint32_t at)
{
    const library *from = part->from;
    uint32_t opcode = opcode_of(from, at), end = opcode == SPV_OP_CONSTANT ? at + 2 : after(from, at);
    for (uint32_t word = at + 1; word < end; word++) {
        uint32_t id = word_of(from, word);
        if (id < from->bound && (from->definitions[id] < from->first_function ||
                                 (opcode == SPV_OP_FUNCTION_CALL && word == at + 3)))
            keep(part, id);
    }
    sw_bits_add(part->kept, result_of(from, at));
}

static uint32_t end_of_definition(const library *from, uint32_t at)
{
    while (at >= from->first_function && opcode_of(from, at) != SPV_OP_FUNCTION_END)
        at = after(from, at);
    return after(from, at);
}

static bool belongs(const extract *part, uint32_t at)
{
    const library *from = part->from;
    switch (opcode_of(from, at)) {
    case SPV_OP_CAPABILITY:
    case SPV_OP_EXTENSION:
    case SPV_OP_MEMORY_MODEL: return true;
    case SPV_OP_DECORATE:
    case SPV_OP_MEMBER_DECORATE:
    case SPV_OP_TYPE_FORWARD_POINTER:
        return word_of(from, at + 1) < from->bound && sw_bits_has(part->kept, word_of(from, at + 1));
    default: return result_of(from, at) && sw_bits_has(part->kept, result_of(from, at));
    }
}

static sw_source cut_out(extract *part)
{
    const library *from = part->from;
    sw_keys functions = {0};
    while (part->pending.count > 0) {
        uint32_t start = from->definitions[SW_POP(&part->pending)];
        for (uint32_t at = start, end = end_of_definition(from, start); at < end; at = after(from, at))
            keep_operands(part, at);
        if (start >= from->first_function)
            SW_PUSH(&from->context->work, &functions, start);
    }
    sw_sort_keys(&functions); /* declarations must come before definitions, as they did */
    sw_buffer out = {.arena = &from->context->work};
    sw_append(&out, from->bytes, (size_t)4 * SPV_HEADER_WORDS);
    for (uint32_t at = SPV_HEADER_WORDS; at < from->first_function; at = after(from, at))
        if (belongs(part, at))
            sw_append(&out, from->bytes + (size_t)4 * at, (size_t)4 * (after(from, at) - at));
    SW_EACH (start, &functions)
        sw_append(&out, from->bytes + 4 * *start, 4 * (end_of_definition(from, (uint32_t)*start) - *start));
    return (sw_source){.data = out.items, .size = out.count};
}

static bool is_wanted(const sw_function *function)
{
    return function->blocks.count == 0 && !function->is_kernel && function->name[0] == '_';
}

static uint32_t export_for(const library *from, const sw_function *function)
{
    uint32_t id = is_wanted(function) ? sw_name_map_get(&from->exports, sw_string_of(function->name)) : 0;
    return from->definitions[id] >= from->first_function ? id : 0;
}

/* Defines what it can of the functions from `first` to before `end`. */
static void link_round(spv_reader *reader, const library *from, uint32_t first, uint32_t end)
{
    sw_module *module = reader->module;
    extract part = {.from = from, .kept = sw_bits_new(&module->context->work, from->bound)};
    for (uint32_t i = first; i < end; i++)
        keep(&part, export_for(from, module->functions.items[i]));
    if (part.pending.count == 0)
        return;
    sw_source source = cut_out(&part);
    sw_spv_open(reader, &source);
    if (reader->is_shader)
        sw_spv_fail(reader, "the library must be one for OpenCL");
    for (uint32_t i = first; i < end; i++) {
        uint32_t id = export_for(from, module->functions.items[i]);
        if (id)
            sw_spv_define_as(reader, sw_spirv_function_named(&reader->source.functions, id), i);
    }
    sw_spv_read_pending_functions(reader);
    sw_arena_clear(reader->arena);
}

void sw_link_spirv_library(sw_module *module, const sw_source *source)
{
    sw_context *context = module->context;
    bool wants_any = false;
    SW_EACH (function, &module->functions)
        wants_any |= is_wanted(*function) && (*function)->refusal;
    if (!wants_any)
        return;
    const char *own_name = context->source_name;
    sw_set_source_name(context, source->name);
    library from = index_library(context, source);
    sw_name_map functions = {.arena = module->arena};
    for (uint32_t i = 0; i < module->functions.count; i++)
        if (!module->functions.items[i]->is_exported)
            *sw_name_map_slot(&functions, sw_string_of(module->functions.items[i]->name)) = i + 1;
    for (uint32_t first = 0, end; first < (end = module->functions.count); first = end) {
        sw_builder builder;
        sw_compile_options options = {0};
        spv_reader reader = {.context = context,
                             .options = &options,
                             .module = module,
                             .builtin_functions = &functions,
                             .is_library = true,
                             .builder = &builder};
        link_round(&reader, &from, first, end);
    }
    sw_answer_library(module);
    context->source_name = own_name;
}
