/* operands.c - operands by the grammar's rules. Some bring others with them, only as deeply as it nests. */
#include "spirv/assembler/assembler.h"
#include "spirv/suggest.h"

static void emit_operands(assembler *self, const sw_spirv_entry *entry, unsigned first);

static const sw_spirv_entry *find_enumerant(assembler *self, spv_kind kind, sw_string name)
{
    const sw_spirv_entry *entry = sw_spirv_enumerant_named(kind, name);
    if (!entry)
        FAIL(self, "there is no %s '%.*s'%s", sw_spirv_kind_name(kind), QUOTED(name),
             sw_spirv_suggest(self->arena, kind, name));
    return entry;
}

void sw_as_emit_entry(assembler *self, const sw_spirv_entry *entry, unsigned first_operand)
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
        sw_as_emit_entry(self, entry, 0);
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
    sw_as_emit_entry(self, entry, 2);
}

static void emit_literal(assembler *self, spv_kind kind)
{
    switch (kind) {
    case SPV_KIND_LITERAL_EXT_INST_INTEGER: emit_extended(self); return;
    case SPV_KIND_LITERAL_SPEC_CONSTANT_OP_INTEGER: emit_specialised(self); return;
    case SPV_KIND_LITERAL_STRING: sw_as_emit_string(self); break;
    case SPV_KIND_LITERAL_FLOAT: sw_as_emit_number(self, SW_SPIRV_FLOAT_TYPE); break;
    case SPV_KIND_LITERAL_CONTEXT_DEPENDENT_NUMBER: sw_as_emit_constant(self); break;
    default:
        if (self->inst.opcode == SPV_OP_SWITCH)
            sw_as_emit_case(self);
        else
            sw_as_emit_number(self, SW_SPIRV_WORD_TYPE);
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
        sw_as_emit_raw(self);
        return;
    }
    switch (sw_spirv_kind_category(kind)) {
    case SW_SPIRV_LITERAL: emit_literal(self, kind); break;
    case SW_SPIRV_PAIR: emit_pair(self, sw_spirv_tables[kind].pair); break;
    case SW_SPIRV_VALUE: sw_as_emit_entry(self, find_enumerant(self, kind, self->token.text), 0); break;
    case SW_SPIRV_MASK: emit_mask(self, kind); break;
    default: sw_as_emit_reference(self, kind); advance(self);
    }
}

static void emit_operands(assembler *self, const sw_spirv_entry *entry, unsigned first)
{
    const sw_spirv_operand_rule *rules = sw_spirv_entry_operands(entry);
    for (const sw_spirv_operand_rule *rule = rules + first; rule < rules + entry->operand_count; rule++) {
        if (rule->kind == SPV_KIND_ID_RESULT) {
            self->inst.result = sw_as_emit_id(self, self->inst.result_token);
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
