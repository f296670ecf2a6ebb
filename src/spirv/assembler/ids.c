/* ids.c - from names to ids, which are numbered in the order in which their words appear. */
#include "spirv/assembler/assembler.h"

uint32_t sw_as_add_symbol(assembler *self, uint32_t id)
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

void sw_as_reserve_numeric_ids(assembler *self, sw_spirv_lexer lexer)
{
    for (sw_spirv_token token; sw_spirv_next_token(&lexer, &token);) {
        uint64_t id;
        if (!begins_with(token.text, '%') || !read_numeric_id(after_first(token.text), &id))
            continue;
        if (id == UINT32_MAX)
            FAIL_AT(self, token.place, "this id leaves no number for the module's bound; choose a lower one");
        uint32_t *slot = sw_map_slot(&self->preserved, id);
        *slot = *slot ? *slot : sw_as_add_symbol(self, (uint32_t)id);
    }
}

void sw_as_check_id_name(assembler *self, sw_spirv_token token)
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
    sw_as_check_id_name(self, token);
    if (self->preserves_ids && read_numeric_id(name, &id))
        return sw_map_get(&self->preserved, id);
    while (self->preserves_ids && sw_map_get(&self->preserved, self->last_fresh_id + 1)) {
        self->last_fresh_id++;
        SW_PUSH(self->arena, &self->result.names, (sw_string){"", 0});
    }
    SW_PUSH(self->arena, &self->result.names, name);
    return sw_as_add_symbol(self, ++self->last_fresh_id);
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

uint32_t sw_as_emit_id(assembler *self, sw_spirv_token token)
{
    uint32_t *slot = symbol_slot(self, after_first(token.text));
    if (!*slot)
        *slot = first_sight(self, token);
    emit(self, self->symbols.items[*slot].id);
    return *slot;
}

void sw_as_emit_reference(assembler *self, spv_kind kind)
{
    if (!begins_with(self->token.text, '%'))
        FAIL(self, "%s wants an id here, such as %%name, but found '%.*s'", self->inst.name,
             QUOTED(self->token.text));
    uint32_t found = sw_as_emit_id(self, self->token);
    if (kind == SPV_KIND_ID_RESULT_TYPE)
        self->inst.type = found;
    else if (!self->inst.first_operand)
        self->inst.first_operand = found;
    self->inst.last_operand = found;
}
