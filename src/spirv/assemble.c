/* assemble.c - assembly text to words, in one pass led by the grammar.
 *
 * Ids are numbered in the order in which their words appear. After a `!` immediate nothing says what the
 * operands are, so the rest of that instruction is "raw": numbers, strings and ids as they come. Operands
 * nest only as deeply as the grammar does. */
#include "spirv/assemble.h"

#include "base/encoding.h"
#include "base/map.h"
#include "spirv/numbers.h"
#include "spirv/suggest.h"
#include "spirv/tokens.h"

enum { MOST_WORDS = 0xffff, LONGEST_QUOTATION = 60 };
#define QUOTED(string) (int)SW_MIN((string).length, LONGEST_QUOTATION), (string).text

/* An id, with what later operands need to know of it. */
typedef struct symbol {
    uint32_t id;
    uint32_t type; /* of a value: a symbol's number */
    sw_spirv_number_type number_type;
    uint8_t set; /* spv_set */
    bool is_type;
} symbol;

typedef struct assembler {
    sw_arena *arena;
    sw_spirv_assembly result;
    sw_spirv_lexer lexer;
    sw_spirv_token token, next; /* not yet used */
    sw_spirv_token previous;

    SW_VECTOR(symbol) symbols; /* from 1 */
    sw_name_map by_name;
    sw_ids by_number; /* most names are small numbers, and need no hashing */
    size_t number_limit;
    sw_map preserved; /* from id to symbol */
    bool preserves_ids;
    uint32_t last_fresh_id, highest_id;
    uint32_t next_unplaced; /* the word at which the first instruction without a place begins */

    struct {
        const char *name;
        uint32_t start, opcode;
        sw_spirv_token result_token;
        uint32_t result, type, first_operand, last_operand; /* symbols */
        bool raw;
    } inst;
} assembler;

#define FAIL_AT(self, place, ...) sw_fail((self)->arena->context, SW_INVALID_INPUT, place, __VA_ARGS__)
#define FAIL(self, ...) FAIL_AT(self, (self)->token.place, __VA_ARGS__)

/* Tokens */

static inline void advance(assembler *self)
{
    self->previous = self->token;
    self->token = self->next;
    sw_spirv_next_token(&self->lexer, &self->next);
}

static bool begins_with(sw_string text, char character)
{
    return text.length > 0 && text.text[0] == character;
}

static sw_string after_first(sw_string text)
{
    return (sw_string){text.text + 1, text.length - 1};
}

static bool looks_like_opcode(sw_string text)
{
    return text.length > 2 && text.text[0] == 'O' && text.text[1] == 'p' && text.text[2] >= 'A' &&
           text.text[2] <= 'Z';
}

static bool is_assignment(const assembler *self)
{
    return begins_with(self->token.text, '%') && self->next.text.length == 1 &&
           self->next.text.text[0] == '=';
}

static inline bool operands_end(const assembler *self)
{
    return self->token.text.length == 0 || is_assignment(self) || looks_like_opcode(self->token.text);
}

static inline void emit(assembler *self, uint32_t word)
{
    SW_PUSH(self->arena, &self->result.words, word);
}

/* Ids */

static uint32_t add_symbol(assembler *self, uint32_t id)
{
    SW_PUSH(self->arena, &self->symbols, (symbol){.id = id});
    self->highest_id = SW_MAX(self->highest_id, id);
    return self->symbols.count - 1;
}

static bool read_numeric_id(sw_string name, uint64_t *id)
{
    return name.length > 0 && name.text[0] >= '0' && name.text[0] <= '9' &&
           sw_spirv_read_number(name, SW_SPIRV_WORD_TYPE, id) == SW_SPIRV_READ;
}

static void reserve_numeric_ids(assembler *self, sw_spirv_lexer lexer)
{
    for (sw_spirv_token token; sw_spirv_next_token(&lexer, &token);) {
        uint64_t id;
        if (!begins_with(token.text, '%') || !read_numeric_id(after_first(token.text), &id))
            continue;
        if (id == UINT32_MAX)
            FAIL_AT(self, token.place, "this id leaves no number for the module's bound; choose a lower one");
        uint32_t *slot = sw_map_slot(&self->preserved, id);
        *slot = *slot ? *slot : add_symbol(self, (uint32_t)id);
    }
}

static void check_id_name(assembler *self, sw_spirv_token token)
{
    if (token.text.length == 1)
        FAIL_AT(self, token.place, "an id needs a name after its %%");
    for (size_t i = 1; i < token.text.length; i++) {
        char c = token.text.text[i];
        if (c != '_' && (c < '0' || c > '9') && ((c | 0x20) < 'a' || (c | 0x20) > 'z'))
            FAIL_AT(self, ((sw_place){token.place.line, token.place.column + (uint32_t)i}), "%s",
                    c == '=' ? "put a space on each side of the '='"
                             : "an id's name may have only letters, digits and underscores");
    }
}

static uint32_t first_sight(assembler *self, sw_spirv_token token)
{
    sw_string name = after_first(token.text);
    uint64_t id;
    check_id_name(self, token);
    if (self->preserves_ids && read_numeric_id(name, &id))
        return sw_map_get(&self->preserved, id);
    while (self->preserves_ids && sw_map_get(&self->preserved, self->last_fresh_id + 1)) {
        self->last_fresh_id++;
        SW_PUSH(self->arena, &self->result.names, (sw_string){"", 0});
    }
    SW_PUSH(self->arena, &self->result.names, name);
    return add_symbol(self, ++self->last_fresh_id);
}

static uint32_t *symbol_slot(assembler *self, sw_string name)
{
    size_t number = 0, length = 0;
    for (; length < name.length && (unsigned)(name.text[length] - '0') < 10 && number < self->number_limit;
         length++)
        number = number * 10 + (size_t)(name.text[length] - '0');
    if (length < name.length || length == 0 || name.text[0] == '0' || number >= self->number_limit)
        return sw_name_map_slot(&self->by_name, name);
    while (self->by_number.count <= number)
        SW_PUSH(self->arena, &self->by_number, 0);
    return &self->by_number.items[number];
}

static uint32_t emit_id(assembler *self, sw_spirv_token token)
{
    uint32_t *slot = symbol_slot(self, after_first(token.text));
    if (!*slot)
        *slot = first_sight(self, token);
    emit(self, self->symbols.items[*slot].id);
    return *slot;
}

static void emit_reference(assembler *self, spv_kind kind)
{
    if (!begins_with(self->token.text, '%'))
        FAIL(self, "%s wants an id here, such as %%name, but found '%.*s'", self->inst.name,
             QUOTED(self->token.text));
    uint32_t found = emit_id(self, self->token);
    if (kind == SPV_KIND_ID_RESULT_TYPE)
        self->inst.type = found;
    else if (!self->inst.first_operand)
        self->inst.first_operand = found;
    self->inst.last_operand = found;
}

/* Literals */

static uint64_t read_number(assembler *self, sw_string text, sw_spirv_number_type type)
{
    static const char *const kinds[] = {[SW_SPIRV_UNSIGNED] = "unsigned integer",
                                        [SW_SPIRV_SIGNED] = "signed integer",
                                        [SW_SPIRV_FLOAT] = "float"};
    uint64_t bits;
    if (!sw_spirv_has_literals(type))
        FAIL(self, "there are no literals for this %u-bit %s; give each word as !0x...", type.width,
             kinds[type.kind]);
    sw_spirv_reading reading = sw_spirv_read_number(text, type, &bits);
    if (reading == SW_SPIRV_OUT_OF_RANGE)
        FAIL(self, "%.*s is out of range for %u-bit %ss", QUOTED(text), type.width, kinds[type.kind]);
    if (reading == SW_SPIRV_MALFORMED)
        FAIL(self, "%s wants %s here, but found '%.*s'", self->inst.name,
             type.kind == SW_SPIRV_FLOAT ? "a float such as 1.5 or 0x1.8p+0" : "an integer", QUOTED(text));
    return bits;
}

static void emit_number(assembler *self, sw_spirv_number_type type)
{
    uint64_t bits = read_number(self, self->token.text, type);
    emit(self, (uint32_t)bits);
    if (type.width > 32)
        emit(self, (uint32_t)(bits >> 32));
}

static void emit_constant(assembler *self)
{
    sw_spirv_number_type type = self->symbols.items[self->inst.type].number_type;
    if (type.kind == SW_SPIRV_NO_NUMBER)
        FAIL(self, "the type of %s must be an OpTypeInt or OpTypeFloat that comes before it",
             self->inst.name);
    emit_number(self, type);
}

static void emit_case(assembler *self)
{
    const symbol *selector = &self->symbols.items[self->inst.first_operand];
    sw_spirv_number_type type = self->symbols.items[selector->type].number_type;
    if (type.kind != SW_SPIRV_SIGNED && type.kind != SW_SPIRV_UNSIGNED)
        FAIL(self, "the selector of OpSwitch must be an integer that is defined before it");
    emit_number(self, type);
}

/* Copies what lies between a string's quotes, without its escapes, and returns the end of the copy. */
static char *unescape(assembler *self, char *to, sw_string token)
{
    const char *at = token.text + 1, *end = token.text + token.length, *quote = NULL;
    for (;;) {
        if (!quote || quote < at)
            quote = memchr(at, '"', (size_t)(end - at));
        if (!quote)
            FAIL(self, "this string has no closing quote");
        const char *escape = memchr(at, '\\', (size_t)(quote - at));
        size_t length = (size_t)((escape ? escape : quote) - at);
        to = (char *)memcpy(to, at, length) + length;
        if (!escape)
            break;
        *to++ = escape[1];
        at = escape + 2;
    }
    if (quote + 1 < end)
        FAIL(self, "text follows this string's closing quote; write a quote within a string as \\\"");
    return to;
}

static void emit_string(assembler *self)
{
    sw_string text = self->token.text;
    sw_ids *words = &self->result.words;
    if (!begins_with(text, '"'))
        FAIL(self, "%s wants a string in double quotes here, but found '%.*s'", self->inst.name,
             QUOTED(text));
    if (memchr(text.text, '\0', text.length))
        FAIL(self, "a string cannot hold a zero byte");
    SW_RESERVE(self->arena, words, words->count + text.length / 4 + 1);
    char *bytes = (char *)(words->items + words->count);
    size_t length = (size_t)(unescape(self, bytes, text) - bytes), count = length / 4 + 1;
    memset(bytes + length, 0, 4 * count - length);
    for (size_t i = 0; __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ && i < count; i++)
        words->items[words->count + i] = (uint32_t)sw_load_little(bytes + 4 * i, 4);
    words->count += (uint32_t)count;
}

static void emit_raw(assembler *self)
{
    sw_string text = self->token.text;
    sw_spirv_number_type integer = {32, begins_with(text, '-') ? SW_SPIRV_SIGNED : SW_SPIRV_UNSIGNED, {0, 0}};
    uint64_t bits;
    if (begins_with(text, '!'))
        emit(self, (uint32_t)read_number(self, after_first(text), SW_SPIRV_WORD_TYPE));
    else if (begins_with(text, '%'))
        emit_id(self, self->token);
    else if (begins_with(text, '"'))
        emit_string(self);
    else if (sw_spirv_read_number(text, integer, &bits) != SW_SPIRV_MALFORMED)
        emit_number(self, integer);
    else if (sw_spirv_read_number(text, SW_SPIRV_FLOAT_TYPE, &bits) != SW_SPIRV_MALFORMED)
        emit_number(self, SW_SPIRV_FLOAT_TYPE);
    else
        FAIL(self, "only numbers, strings and ids can follow a ! immediate or OpUnknown, not '%.*s'",
             QUOTED(text));
    advance(self);
}

/* Operands that bring others with them */

static void emit_operands(assembler *self, const sw_spirv_entry *entry, unsigned first);

static const sw_spirv_entry *find_enumerant(assembler *self, spv_kind kind, sw_string name)
{
    const sw_spirv_entry *entry = sw_spirv_enumerant_named(kind, name);
    if (!entry)
        FAIL(self, "there is no %s '%.*s'%s", sw_spirv_kind_name(kind), QUOTED(name),
             sw_spirv_suggest(self->arena, kind, name));
    return entry;
}

static void emit_entry(assembler *self, const sw_spirv_entry *entry, unsigned first_operand)
{
    emit(self, entry->value);
    advance(self);
    emit_operands(self, entry, first_operand);
}

static void emit_mask(assembler *self, spv_kind kind)
{
    uint32_t mask = 0;
    const char *at = self->token.text.text, *end = at + self->token.text.length;
    for (const char *bar = at; bar; at = bar ? bar + 1 : end) {
        bar = memchr(at, '|', (size_t)(end - at));
        mask |= find_enumerant(self, kind, (sw_string){at, (size_t)((bar ? bar : end) - at)})->value;
    }
    emit(self, mask);
    advance(self);
    for (; mask; mask &= mask - 1) {
        const sw_spirv_entry *bit = sw_spirv_find_enumerant(kind, mask & (0 - mask));
        if (bit)
            emit_operands(self, bit, 0);
    }
}

static void emit_operand(assembler *self, spv_kind kind);

/* A non-semantic instruction may go by its number, and may always have more ids than its grammar knows of. */
static void emit_extended(assembler *self)
{
    sw_string name = self->token.text;
    spv_set set = self->symbols.items[self->inst.last_operand].set;
    if (set == SPV_SET_UNKNOWN)
        FAIL_AT(self, self->previous.place, "%.*s must be an OpExtInstImport that comes before this",
                QUOTED(self->previous.text));
    const sw_spirv_entry *entry = sw_spirv_extended_named(set, name);
    bool non_semantic = sw_spirv_set_is_non_semantic(set);
    if (entry)
        emit_entry(self, entry, 0);
    else if (set == SPV_SET_NON_SEMANTIC || (non_semantic && name.text[0] >= '0' && name.text[0] <= '9'))
        emit_operand(self, SPV_KIND_LITERAL_INTEGER);
    else
        FAIL(self, "the set %.*s has no instruction '%.*s'%s", QUOTED(self->previous.text), QUOTED(name),
             sw_spirv_suggest(self->arena, SPV_KIND_COUNT + set, name));
    while (non_semantic && !self->inst.raw && !operands_end(self))
        emit_operand(self, SPV_KIND_ID_REF);
}

static void emit_specialised(assembler *self)
{
    char name[2 + LONGEST_QUOTATION] = "Op";
    sw_string text = self->token.text;
    size_t length = SW_MIN(text.length, LONGEST_QUOTATION);
    memcpy(name + 2, text.text, length);
    const sw_spirv_entry *entry = sw_spirv_opcode_named((sw_string){name, 2 + length});
    if (!entry || !sw_spirv_can_specialise(entry->value))
        FAIL(self, "'%.*s' is not among the operations of OpSpecConstantOp, such as IAdd", QUOTED(text));
    emit_entry(self, entry, 2);
}

static void emit_literal(assembler *self, spv_kind kind)
{
    switch (kind) {
    case SPV_KIND_LITERAL_EXT_INST_INTEGER: emit_extended(self); return;
    case SPV_KIND_LITERAL_SPEC_CONSTANT_OP_INTEGER: emit_specialised(self); return;
    case SPV_KIND_LITERAL_STRING: emit_string(self); break;
    case SPV_KIND_LITERAL_FLOAT: emit_number(self, SW_SPIRV_FLOAT_TYPE); break;
    case SPV_KIND_LITERAL_CONTEXT_DEPENDENT_NUMBER: emit_constant(self); break;
    default:
        if (self->inst.opcode == SPV_OP_SWITCH)
            emit_case(self);
        else
            emit_number(self, SW_SPIRV_WORD_TYPE);
    }
    advance(self);
}

static _Noreturn void fail_for_lack(assembler *self, spv_kind kind, const char *name)
{
    sw_place place = self->previous.place;
    if (!memchr(self->previous.text.text, '\n', self->previous.text.length))
        place.column += (uint32_t)self->previous.text.length;
    const char *what = sw_spirv_kind_category(kind) == SW_SPIRV_ID ? "an id" : sw_spirv_kind_name(kind);
    FAIL_AT(self, place, "%s needs another operand: %s%s%s%s", self->inst.name, name, *name ? " (" : "", what,
            *name ? ")" : "");
}

static void emit_pair(assembler *self, const uint8_t kinds[2])
{
    emit_operand(self, kinds[0]);
    if (self->inst.raw)
        return;
    if (operands_end(self))
        fail_for_lack(self, kinds[1], "the second of a pair");
    emit_operand(self, kinds[1]);
}

static void emit_operand(assembler *self, spv_kind kind)
{
    if (begins_with(self->token.text, '!')) {
        self->inst.raw = true;
        emit_raw(self);
        return;
    }
    switch (sw_spirv_kind_category(kind)) {
    case SW_SPIRV_LITERAL: emit_literal(self, kind); break;
    case SW_SPIRV_PAIR: emit_pair(self, sw_spirv_tables[kind].pair); break;
    case SW_SPIRV_VALUE: emit_entry(self, find_enumerant(self, kind, self->token.text), 0); break;
    case SW_SPIRV_MASK: emit_mask(self, kind); break;
    default: emit_reference(self, kind); advance(self);
    }
}

static void emit_operands(assembler *self, const sw_spirv_entry *entry, unsigned first)
{
    const sw_spirv_operand_rule *rules = sw_spirv_entry_operands(entry);
    for (const sw_spirv_operand_rule *rule = rules + first; rule < rules + entry->operand_count; rule++) {
        if (rule->kind == SPV_KIND_ID_RESULT) {
            self->inst.result = emit_id(self, self->inst.result_token);
            continue;
        }
        if (!self->inst.raw && rule->quantifier == SW_SPIRV_ONE && operands_end(self))
            fail_for_lack(self, rule->kind,
                          rule->kind == SPV_KIND_ID_RESULT_TYPE ? "its type"
                                                                : sw_spirv_grammar_text(rule->name));
        while (!self->inst.raw && !operands_end(self)) {
            emit_operand(self, rule->kind);
            if (rule->quantifier != SW_SPIRV_ANY)
                break;
        }
        if (rule->kind ==
            SPV_KIND_LITERAL_EXT_INST_INTEGER) /* the extended instruction's own took the rest */
            return;
    }
}

/* Instructions */

static void note_import(assembler *self, symbol *import, const uint32_t *words, uint32_t count)
{
    char name[LONGEST_QUOTATION + 1] = "";
    for (uint32_t i = 0; i < LONGEST_QUOTATION && 2 + i / 4 < count; i++)
        name[i] = (char)(words[2 + i / 4] >> i % 4 * 8);
    import->set = (uint8_t)sw_spirv_set_named(sw_string_of(name));
    if (import->set == SPV_SET_UNKNOWN && !self->inst.raw)
        FAIL_AT(self, self->previous.place,
                "there is no extended instruction set \"%s\"; the name of a set of "
                "your own must begin with \"NonSemantic.\"",
                name);
}

static void note_result(assembler *self, const sw_spirv_entry *entry, const uint32_t *words, uint32_t count)
{
    symbol *result = &self->symbols.items[self->inst.result];
    result->type = self->inst.type;
    if (entry->value == SPV_OP_EXT_INST_IMPORT)
        note_import(self, result, words, count);
    if (entry->instruction_class != SPV_CLASS_TYPE_DECLARATION)
        return;
    sw_spirv_token name = self->inst.result_token;
    if (result->is_type)
        FAIL_AT(self, name.place, "%.*s is already a type; give this one another name", QUOTED(name.text));
    result->is_type = true;
    result->number_type = sw_spirv_declared_number_type(words, count);
    if (entry->value == SPV_OP_TYPE_FLOAT && count == 4 && !self->inst.raw &&
        !sw_spirv_has_literals(result->number_type))
        FAIL_AT(self, self->previous.place, "%.*s does not have %u bits", QUOTED(self->previous.text),
                words[2]);
}

static const sw_spirv_entry *read_opcode(assembler *self)
{
    sw_string name = self->token.text, result = self->inst.result_token.text;
    const sw_spirv_entry *entry = sw_spirv_opcode_named(name);
    if (!entry && name.length == 0)
        FAIL_AT(self, self->previous.place, "the text ends where an instruction should follow");
    if (!entry && sw_string_is(name, "OpUnknown"))
        FAIL(self, "OpUnknown takes its result among its operands, not before an '='");
    if (!entry)
        FAIL(self, "there is no instruction '%.*s'%s", QUOTED(name),
             sw_spirv_suggest(self->arena, SW_SPIRV_OPCODE_TABLE, name));
    if (entry->has_result && !result.length)
        FAIL(self, "%.*s has a result: write %%name = %.*s", QUOTED(name), QUOTED(name));
    if (!entry->has_result && result.length)
        FAIL_AT(self, self->inst.result_token.place, "%.*s has no result: remove '%.*s ='", QUOTED(name),
                QUOTED(result));
    return entry;
}

static void note_version(sw_spirv_assembly *result, const sw_spirv_entry *entry, sw_place place)
{
    if (result->too_new || entry->capability_count || entry->extension_count ||
        sw_spirv_first_version(entry) <= result->words.items[1])
        return;
    result->too_new = entry;
    result->too_new_place = place;
}

static void emit_instruction(assembler *self)
{
    if (is_assignment(self)) {
        self->inst.result_token = self->token;
        advance(self);
        advance(self);
    }
    sw_place place = self->token.place;
    const sw_spirv_entry *entry = read_opcode(self);
    self->inst.name = sw_spirv_entry_name(entry);
    self->inst.opcode = entry->value;
    note_version(&self->result, entry, place);
    emit_entry(self, entry, 0);
    while (self->inst.raw && !operands_end(self))
        emit_raw(self);
    uint32_t *words = self->result.words.items + self->inst.start,
             count = self->result.words.count - self->inst.start;
    if (count > MOST_WORDS)
        FAIL_AT(self, place, "this %s takes %u words, but an instruction has room for %d", self->inst.name,
                count, MOST_WORDS);
    words[0] |= count << 16;
    if (entry->has_result)
        note_result(self, entry, words, count);
}

static void expect_in_unknown(assembler *self, const char *punctuation)
{
    if (!sw_string_is(self->token.text, punctuation))
        FAIL(self, "expected '%s': the form is OpUnknown(OPCODE, WORDS) OPERAND...", punctuation);
    advance(self);
}

static uint32_t read_in_unknown(assembler *self, const char *punctuation_before)
{
    expect_in_unknown(self, punctuation_before);
    uint64_t value =
        read_number(self, self->token.text, (sw_spirv_number_type){16, SW_SPIRV_UNSIGNED, {0, 0}});
    advance(self);
    return (uint32_t)value;
}

static void emit_unknown(assembler *self)
{
    sw_place place = self->token.place;
    self->inst.name = "OpUnknown";
    advance(self);
    uint32_t opcode = read_in_unknown(self, "("), count = read_in_unknown(self, ",");
    expect_in_unknown(self, ")");
    emit(self, count << 16 | opcode);
    while (self->result.words.count - self->inst.start < count && !operands_end(self))
        emit_raw(self);
    if (self->result.words.count - self->inst.start != count)
        FAIL_AT(self, place, "this OpUnknown claims %u words, but with its operands it has %u", count,
                self->result.words.count - self->inst.start);
}

static _Noreturn void fail_for_stray_token(assembler *self)
{
    sw_string text = self->token.text;
    if (begins_with(text, '%'))
        check_id_name(self, self->token);
    if (begins_with(text, '%') && begins_with(self->next.text, '='))
        FAIL_AT(self, self->next.place, "put a space on each side of the '='");
    if (self->inst.name && self->token.place.line == self->previous.place.line)
        FAIL(self, "%s has all its operands before '%.*s'", self->inst.name, QUOTED(text));
    FAIL(self, "expected an instruction, as 'OpName ...' or '%%name = OpName ...', but found '%.*s'%s",
         QUOTED(text), sw_spirv_suggest(self->arena, SW_SPIRV_OPCODE_TABLE, text));
}

/* A statement is usually one instruction, but immediates can spell any number of them. */
static void emit_statement(assembler *self)
{
    sw_spirv_token first = self->token;
    bool immediate = begins_with(first.text, '!');
    if (!immediate && !operands_end(self))
        fail_for_stray_token(self);
    memset(&self->inst, 0, sizeof self->inst);
    self->inst.start = self->result.words.count;
    if (immediate) {
        self->inst.name = "an immediate";
        while (!operands_end(self))
            emit_raw(self);
    } else if (sw_string_is(first.text, "OpUnknown")) {
        emit_unknown(self);
    } else {
        emit_instruction(self);
    }
    while (self->next_unplaced < self->result.words.count) {
        SW_PUSH(self->arena, &self->result.places, first.place);
        self->next_unplaced += SW_MAX(self->result.words.items[self->next_unplaced] >> 16, 1);
    }
}

static uint32_t choose_version(sw_string text, const sw_spirv_environment *environment)
{
    if (environment)
        return environment->spirv_version;
    uint32_t stated = sw_spirv_version_in_comments(text),
             latest = sw_spirv_find_environment(NULL)->spirv_version;
    return stated ? SW_MIN(stated, latest) : latest;
}

/* Room that is not used is never touched, and costs less than growing does. */
static void begin_module(assembler *self, size_t text_length, uint32_t version)
{
    SW_RESERVE(self->arena, &self->result.words, text_length / 6);
    SW_RESERVE(self->arena, &self->result.places, text_length / 24);
    SW_RESERVE(self->arena, &self->result.names, text_length / 32);
    SW_RESERVE(self->arena, &self->symbols, text_length / 32);
    const uint32_t header[SPV_HEADER_WORDS] = {SPV_MAGIC, version};
    for (unsigned i = 0; i < SPV_HEADER_WORDS; i++)
        emit(self, header[i]);
    self->next_unplaced = SPV_HEADER_WORDS;
    SW_PUSH(self->arena, &self->result.places, SW_NOWHERE);
    SW_PUSH(self->arena, &self->result.names, (sw_string){"", 0});
    add_symbol(self, 0);
}

sw_spirv_assembly sw_spirv_assemble_text(sw_arena *arena, sw_string text,
                                         const sw_spirv_environment *environment, bool preserve_numeric_ids)
{
    text = sw_check_encoding(arena->context, text);
    assembler self = {.arena = arena,
                      .lexer = sw_spirv_start_lexer(text),
                      .by_name = {.arena = arena},
                      .number_limit = text.length / 8,
                      .preserved = {.arena = arena},
                      .preserves_ids = preserve_numeric_ids};
    if (text.length == 0)
        FAIL_AT(&self, SW_NOWHERE, "the text is empty");
    begin_module(&self, text.length, choose_version(text, environment));
    if (preserve_numeric_ids)
        reserve_numeric_ids(&self, self.lexer);
    advance(&self);
    advance(&self);
    while (self.token.text.length)
        emit_statement(&self);
    self.result.words.items[3] = self.highest_id + 1;
    return self.result;
}

bool sw_spirv_is_text(const void *data, size_t size)
{
    if (sw_spirv_has_magic((sw_string){data, size}))
        return false;
    sw_spirv_lexer lexer = sw_spirv_start_lexer((sw_string){data, size});
    bool has_comment = lexer.at < lexer.end && *lexer.at == ';';
    sw_spirv_token first;
    if (!sw_spirv_next_token(&lexer, &first))
        return has_comment;
    return looks_like_opcode(first.text) || begins_with(first.text, '%') || begins_with(first.text, '!');
}
