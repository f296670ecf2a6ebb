/* parse.c - from the words of a binary to instructions whose operands have kinds.
 *
 * The functions here call one another as deep as the grammar nests, which no input can change. */
#include <stdarg.h>

#include "spirv/parse.h"

#include "base/encoding.h"

/* Block numbers must fit their field. */
enum { MOST_WORDS = 1 << 27 };

typedef struct parser {
    sw_spirv_module *module;
    sw_spirv_parse_options options;
    uint32_t *words;
    uint32_t word_count;
    sw_spirv_inst *inst;
    uint32_t at;                      /* the next word of `inst` */
    const sw_spirv_finder *elsewhere; /* for a lone instruction, which defines nothing in `module` */
} parser;

static sw_spirv_inst definition(const parser *p, uint32_t id)
{
    return p->elsewhere ? p->elsewhere->find(p->elsewhere->owner, id) : *sw_spirv_def(p->module, id);
}

static _Noreturn SW_PRINTF(2) void refuse(const parser *p, const char *format, ...)
{
    sw_buffer problem = {.arena = p->module->arena};
    va_list arguments;
    va_start(arguments, format);
    sw_print_list(&problem, format, arguments);
    va_end(arguments);
    const sw_spirv_entry *entry = sw_spirv_find_opcode(p->inst->opcode);
    sw_fail(problem.arena->context, SW_INVALID_INPUT, SW_NOWHERE, "%s at word %u %s",
            entry ? sw_spirv_entry_name(entry) : "the instruction", (uint32_t)(p->inst->words - p->words),
            sw_buffer_text(&problem));
}

static void keep_the_rest(parser *p)
{
    memset(p->inst->kinds + p->at, SW_SPIRV_WORD_UNKNOWN, p->inst->count - p->at);
    p->at = p->inst->count;
}

/* Nothing after an unknown value can be read either, for it may have parameters. */
static void meet_unknown(parser *p, const char *what, uint32_t value)
{
    if (!p->options.keep_unknown)
        refuse(p, "has %u as its %s, and SPIR-V has no such thing", value, what);
    p->at--;
    keep_the_rest(p);
}

static bool gave_up(const parser *p)
{
    return p->inst->kinds[p->at - 1] == SW_SPIRV_WORD_UNKNOWN;
}

static inline void define(parser *p, uint32_t id)
{
    sw_spirv_module *module = p->module;
    sw_ids *definitions = &module->definitions;
    if (id >= module->bound && !p->options.keep_unknown)
        refuse(p, "defines id %u, but the header says that all ids are below %u", id, module->bound);
    if (id >= definitions->count) {
        if (id > SW_SPIRV_USUAL_MAX_BOUND && id / 16 > p->word_count)
            sw_fail(module->arena->context, SW_UNSUPPORTED, SW_NOWHERE,
                    "an id as high as %u in a module of %u words is not supported", id, p->word_count);
        SW_RESERVE(module->arena, definitions, (size_t)id + 1);
        memset(definitions->items + definitions->count, 0, (id + 1 - definitions->count) * sizeof(uint32_t));
        definitions->count = id + 1;
    }
    if (!definitions->items[id])
        definitions->items[id] = sw_spirv_number(module, p->inst);
}

static void read_string(parser *p)
{
    for (uint32_t word = p->inst->words[p->at - 1]; !((word - 0x01010101u) & ~word & 0x80808080u);) {
        if (p->at == p->inst->count)
            refuse(p, "ends in the middle of a string");
        word = p->inst->words[p->at++];
    }
}

/* Takes the words of a number after its first. */
static void read_number_of_type(parser *p, uint32_t type_id, bool may_be_float)
{
    const sw_spirv_inst found = definition(p, type_id), *type = &found;
    if (type->opcode != SPV_OP_TYPE_INT && (type->opcode != SPV_OP_TYPE_FLOAT || !may_be_float))
        refuse(p, "has a number whose type is not an integer%s type declared before it",
               may_be_float ? " or float" : "");
    uint64_t words = ((uint64_t)sw_spirv_word(type, 2) + 31) / 32;
    if (words == 0 || p->at - 1 + words > p->inst->count)
        refuse(p, "has too few words for a number of %u bits", sw_spirv_word(type, 2));
    p->at += (uint32_t)words - 1;
}

static void read_any_operand(parser *p, spv_kind kind);

/* Most operands are plain references. */
static inline void read_operand(parser *p, spv_kind kind)
{
    sw_spirv_inst *inst = p->inst;
    uint32_t at = p->at;
    if (!sw_spirv_is_reference(kind) || at == inst->count || !inst->words[at]) {
        read_any_operand(p, kind);
        return;
    }
    if (kind == SPV_KIND_ID_RESULT_TYPE)
        inst->type = inst->words[at];
    p->at = at + 1;
    inst->kinds[at] = (uint8_t)kind;
}

static void read_operands(parser *p, const sw_spirv_entry *entry, unsigned first)
{
    const sw_spirv_operand_rule *rules = sw_spirv_entry_operands(entry);
    for (unsigned i = first; i < entry->operand_count; i++) {
        if (rules[i].quantifier == SW_SPIRV_ANY) {
            while (p->at < p->inst->count)
                read_operand(p, rules[i].kind);
        } else if (rules[i].quantifier == SW_SPIRV_ONE || p->at < p->inst->count) {
            read_operand(p, rules[i].kind);
        }
    }
}

static void read_enumerant(parser *p, spv_kind kind, uint32_t value)
{
    const sw_spirv_entry *entry = sw_spirv_find_enumerant(kind, value);
    if (entry)
        read_operands(p, entry, 0);
    else
        meet_unknown(p, sw_spirv_kind_name(kind), value);
}

static void read_mask(parser *p, spv_kind kind, uint32_t mask)
{
    for (uint32_t rest = mask; rest; rest &= rest - 1) {
        if (!sw_spirv_find_enumerant(kind, rest & -rest)) {
            meet_unknown(p, sw_spirv_kind_name(kind), mask);
            return;
        }
    }
    for (uint32_t rest = mask; rest; rest &= rest - 1)
        read_enumerant(p, kind, rest & -rest);
}

static void read_extended(parser *p, uint32_t number)
{
    const sw_spirv_inst found = definition(p, p->inst->words[3]), *import = &found;
    if (import->opcode != SPV_OP_EXT_INST_IMPORT)
        refuse(p, "has %%%u as its set, which is not an OpExtInstImport before it", p->inst->words[3]);
    p->inst->set = import->set;
    spv_set set = (spv_set)import->set;
    const sw_spirv_entry *entry = sw_spirv_find_extended(set, number);
    if (entry)
        read_operands(p, entry, 0);
    /* A non-semantic set may grow, and all its operands are ids. */
    if (sw_spirv_set_is_non_semantic(set))
        return;
    if (!entry)
        meet_unknown(p, "extended instruction", number);
    else if (p->at < p->inst->count)
        refuse(p, "has more operands than %s takes", sw_spirv_entry_name(entry));
}

static void read_literal(parser *p, spv_kind kind, uint32_t word)
{
    const sw_spirv_entry *operation;
    switch (kind) {
    case SPV_KIND_LITERAL_STRING: read_string(p); break;
    case SPV_KIND_LITERAL_CONTEXT_DEPENDENT_NUMBER: read_number_of_type(p, p->inst->type, true); break;
    case SPV_KIND_LITERAL_EXT_INST_INTEGER: read_extended(p, word); break;
    case SPV_KIND_LITERAL_SPEC_CONSTANT_OP_INTEGER:
        operation = sw_spirv_find_opcode(word);
        if (operation && operation->has_type && word != SPV_OP_SPEC_CONSTANT_OP && word != SPV_OP_EXT_INST &&
            word != SPV_OP_EXT_INST_WITH_FORWARD_REFS_KHR)
            read_operands(p, operation, 2);
        else
            meet_unknown(p, "operation", word);
        break;
    default: break;
    }
}

static void read_pair(parser *p, spv_kind kind)
{
    read_operand(p, sw_spirv_tables[kind].pair[0]);
    if (p->inst->opcode == SPV_OP_SWITCH)
        read_number_of_type(p, definition(p, p->inst->words[1]).type, false);
    read_operand(p, sw_spirv_tables[kind].pair[1]);
}

static void read_any_operand(parser *p, spv_kind kind)
{
    sw_spirv_inst *inst = p->inst;
    sw_spirv_category category = sw_spirv_kind_category(kind);
    if (p->at == inst->count) {
        if (!gave_up(p))
            refuse(p, "ends after %u words, where an operand of kind %s should follow", p->at,
                   sw_spirv_kind_name(kind));
        return;
    }
    if (category == SW_SPIRV_PAIR) {
        read_pair(p, kind);
        return;
    }
    uint32_t word = inst->words[p->at];
    inst->kinds[p->at++] = (uint8_t)kind;
    if (category == SW_SPIRV_ID) {
        if (word == 0)
            refuse(p, "has 0 as an id, but ids start at 1");
        inst->id = word;
        if (!p->elsewhere)
            define(p, word);
    } else if (category == SW_SPIRV_VALUE) {
        read_enumerant(p, kind, word);
    } else if (category == SW_SPIRV_MASK) {
        read_mask(p, kind, word);
    } else {
        read_literal(p, kind, word);
    }
}

static void read_import(parser *p)
{
    const char *name = sw_spirv_string(p->module->arena, p->inst, 2);
    spv_set set = sw_spirv_set_named(sw_string_of(name));
    if (set == SPV_SET_UNKNOWN && !p->options.keep_unknown)
        refuse(p, "imports \"%.80s\", which is not a known set of extended instructions", name);
    p->inst->set = set & 31;
}

/* Gives the first rule that is left for read_operands. */
static unsigned read_leading_ids(parser *p, const sw_spirv_entry *entry)
{
    sw_spirv_inst *inst = p->inst;
    const sw_spirv_operand_rule *rules = sw_spirv_entry_operands(entry);
    const uint32_t *words = inst->words, count = inst->count, rule_count = entry->operand_count;
    uint8_t *kinds = inst->kinds;
    uint32_t at = 1, rule = 0;
    for (; at < count && rule < rule_count && words[at]; at++) {
        uint8_t kind = rules[rule].kind;
        if (kind < SPV_KIND_ID_RESULT_TYPE || kind > SPV_KIND_ID_REF)
            break;
        kinds[at] = kind;
        rule += rules[rule].quantifier != SW_SPIRV_ANY;
    }
    p->at = at;
    if (entry->has_type && at > 1)
        inst->type = words[1];
    if (entry->has_result && at > 1u + entry->has_type) {
        inst->id = words[1 + entry->has_type];
        if (!p->elsewhere)
            define(p, inst->id);
    }
    return rule + (at == count && rule < rule_count && rules[rule].quantifier != SW_SPIRV_ONE);
}

static void read_instruction(parser *p)
{
    const sw_spirv_entry *entry = sw_spirv_find_opcode(p->inst->opcode);
    p->at = 1;
    if (!entry) {
        if (!p->options.keep_unknown)
            refuse(p, "has the opcode %u, and SPIR-V has no such thing", p->inst->opcode);
        keep_the_rest(p);
        return;
    }
    unsigned rule = read_leading_ids(p, entry);
    if (rule < entry->operand_count)
        read_operands(p, entry, rule);
    if (p->at < p->inst->count)
        refuse(p, "has %u words, but its operands end after %u", p->inst->count, p->at);
    if (p->inst->opcode == SPV_OP_EXT_INST_IMPORT)
        read_import(p);
}

void sw_spirv_parse_one(sw_arena *arena, sw_spirv_inst *inst, sw_spirv_finder finder)
{
    sw_spirv_module owner = {.arena = arena};
    parser p = {.module = &owner,
                .options = {.keep_unknown = true},
                .words = inst->words,
                .inst = inst,
                .elsewhere = &finder};
    memset(inst->kinds, SW_SPIRV_WORD_CONTINUED, inst->count);
    read_instruction(&p);
}

static uint32_t count_instructions(parser *p)
{
    uint32_t count = 0;
    for (uint32_t at = SPV_HEADER_WORDS; at < p->word_count; count++) {
        uint32_t length = p->words[at] >> 16;
        if (length == 0 || length > p->word_count - at) {
            p->inst = SW_NEW(p->module->arena, sw_spirv_inst, 1);
            *p->inst = (sw_spirv_inst){.words = p->words + at, .opcode = (uint16_t)p->words[at]};
            if (length == 0)
                refuse(p, "claims to be 0 words long");
            refuse(p, "is cut short: it has %u words, but the module ends after %u of them", length,
                   p->word_count - at);
        }
        at += length;
    }
    return count;
}

/* Most instructions need no more than this. It may write kinds beyond the instruction's end. */
static inline bool read_plain(sw_spirv_inst *inst, sw_ids definitions, uint32_t number)
{
    const sw_spirv_plain_form *form = &sw_spirv_plain_forms[inst->opcode % SW_SPIRV_PLAIN_OPCODES];
    const uint32_t *words = inst->words, count = inst->count, result_word = form->result_word;
    if (inst->opcode >= SW_SPIRV_PLAIN_OPCODES || count > form->most_words || count < form->fewest_words)
        return false;
    for (uint32_t word = count; --word;)
        if (!words[word] && form->kinds[word] != SPV_KIND_LITERAL_INTEGER)
            return false;
    if (result_word) {
        uint32_t id = words[result_word];
        if (id >= definitions.count || definitions.items[id])
            return false;
        definitions.items[id] = number;
        inst->id = id;
        inst->type = result_word == 2 ? words[1] : 0;
    }
    memcpy(inst->kinds, form->kinds, sizeof form->kinds);
    return true;
}

static void read_instructions(parser *p)
{
    sw_spirv_module *module = p->module;
    sw_arena *records = p->options.records ? p->options.records : module->arena;
    uint32_t count = count_instructions(p) + 1, *words = p->words;
    uint8_t *kinds = SW_NEW_UNSET(module->arena, uint8_t, p->word_count + SW_SPIRV_PLAIN_WORDS);
    memset(kinds, SW_SPIRV_WORD_CONTINUED, p->word_count);
    module->definitions.count = module->definitions.capacity = SW_MIN(module->bound, p->word_count);
    module->definitions.items = SW_NEW(records, uint32_t, module->definitions.count);
    module->insts.count = module->insts.capacity = count;
    sw_spirv_inst *inst = module->insts.items = SW_NEW_UNSET(records, sw_spirv_inst, count);
    *inst = (sw_spirv_inst){.words = words, .kinds = kinds};
    for (uint32_t number = 1, at = SPV_HEADER_WORDS; number < count; number++) {
        uint32_t first = words[at];
        *++inst = (sw_spirv_inst){.words = words + at,
                                  .kinds = kinds + at,
                                  .opcode = (uint16_t)first,
                                  .count = (uint16_t)(first >> 16)};
        if (!read_plain(inst, module->definitions, number)) {
            memset(kinds + at, SW_SPIRV_WORD_CONTINUED, SW_SPIRV_PLAIN_WORDS);
            p->inst = inst;
            read_instruction(p);
        }
        at += first >> 16;
    }
}

static uint32_t load_word(const void *data, size_t index, bool big_endian)
{
    uint32_t word;
    memcpy(&word, (const char *)data + 4 * index, 4);
    return big_endian == (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) ? word : __builtin_bswap32(word);
}

static void read_header(sw_spirv_module *module, const void *data, size_t size, uint32_t max_bound)
{
    sw_context *context = module->arena->context;
    sw_check_encoding(context, (sw_string){data, size});
    module->big_endian = size >= 4 && load_word(data, 0, true) == SPV_MAGIC;
    if (size >= 4 && load_word(data, 0, module->big_endian) != SPV_MAGIC)
        sw_fail(context, SW_INVALID_INPUT, SW_NOWHERE,
                "this is not SPIR-V: it starts with 0x%08x, not the magic number 0x%08x",
                load_word(data, 0, false), SPV_MAGIC);
    if (size < sizeof(uint32_t) * SPV_HEADER_WORDS || size % 4)
        sw_fail(context, SW_INVALID_INPUT, SW_NOWHERE, "the module is cut short: its %zu bytes end %s", size,
                size < sizeof(uint32_t) * SPV_HEADER_WORDS ? "inside the header" : "in the middle of a word");
    if (size / 4 >= MOST_WORDS)
        sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE, "a module of 512 MiB or more is not supported");
    module->version = load_word(data, 1, module->big_endian);
    module->generator = load_word(data, 2, module->big_endian);
    module->bound = load_word(data, 3, module->big_endian);
    module->schema = load_word(data, 4, module->big_endian);
    if (module->version & 0xff0000ff || module->version < SPV_VERSION(1, 0) ||
        module->version > SPV_VERSION(1, 6))
        sw_fail(context, SW_INVALID_INPUT, SW_NOWHERE,
                "the header's version is 0x%08x, which is none of SPIR-V 1.0 to 1.6", module->version);
    if (module->bound > max_bound)
        sw_fail(context, SW_INVALID_INPUT, SW_NOWHERE, "the header's id bound is %u, above the limit of %u",
                module->bound, max_bound);
}

sw_spirv_module *sw_spirv_parse(sw_arena *arena, const void *data, size_t size,
                                sw_spirv_parse_options options)
{
    sw_spirv_module *module = SW_NEW(arena, sw_spirv_module, 1);
    module->arena = arena;
    read_header(module, data, size, options.max_bound ? options.max_bound : SW_SPIRV_USUAL_MAX_BOUND);
    bool in_place = options.borrow && (uintptr_t)data % sizeof(uint32_t) == 0 &&
                    module->big_endian == (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    parser p = {.module = module,
                .options = options,
                .words = in_place ? (uint32_t *)data : sw_copy(arena, data, size / 4, 4),
                .word_count = (uint32_t)(size / 4)};
    if (p.words[0] != SPV_MAGIC)
        for (uint32_t i = 0; i < p.word_count; i++)
            p.words[i] = __builtin_bswap32(p.words[i]);
    read_instructions(&p);
    return module;
}
