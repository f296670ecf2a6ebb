/* statements.c - assembly text to words, a statement at a time, in one pass led by the grammar. */
#include "base/encoding.h"
#include "spirv/assembler/assembler.h"
#include "spirv/suggest.h"

enum { MOST_WORDS = 0xffff };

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
    sw_as_emit_entry(self, entry, 0);
    while (self->inst.raw && !operands_end(self))
        sw_as_emit_raw(self);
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
        sw_as_read_number(self, self->token.text, (sw_spirv_number_type){16, SW_SPIRV_UNSIGNED, {0, 0}});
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
        sw_as_emit_raw(self);
    if (self->result.words.count - self->inst.start != count)
        FAIL_AT(self, place, "this OpUnknown claims %u words, but with its operands it has %u", count,
                self->result.words.count - self->inst.start);
}

static _Noreturn void fail_for_stray_token(assembler *self)
{
    sw_string text = self->token.text;
    if (begins_with(text, '%'))
        sw_as_check_id_name(self, self->token);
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
            sw_as_emit_raw(self);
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
    sw_as_add_symbol(self, 0);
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
        sw_as_reserve_numeric_ids(&self, self.lexer);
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
