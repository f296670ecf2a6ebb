/* assembler.h - the state of the assembler, its tokens, and what its files offer each other. */
#ifndef SW_SPIRV_ASSEMBLER_ASSEMBLER_H
#define SW_SPIRV_ASSEMBLER_ASSEMBLER_H

#include "base/map.h"
#include "spirv/assemble.h"
#include "spirv/numbers.h"
#include "spirv/tokens.h"

enum { LONGEST_QUOTATION = 60 };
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

static inline bool begins_with(sw_string text, char character)
{
    return text.length > 0 && text.text[0] == character;
}

static inline sw_string after_first(sw_string text)
{
    return (sw_string){text.text + 1, text.length - 1};
}

static inline bool looks_like_opcode(sw_string text)
{
    return text.length > 2 && text.text[0] == 'O' && text.text[1] == 'p' && text.text[2] >= 'A' &&
           text.text[2] <= 'Z';
}

static inline bool is_assignment(const assembler *self)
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

/* ids.c */
uint32_t sw_as_add_symbol(assembler *self, uint32_t id);
void sw_as_reserve_numeric_ids(assembler *self, sw_spirv_lexer lexer);
void sw_as_check_id_name(assembler *self, sw_spirv_token token);
uint32_t sw_as_emit_id(assembler *self, sw_spirv_token token);
void sw_as_emit_reference(assembler *self, spv_kind kind);

/* literals.c. All but the raw one leave the token for the caller to pass. */
uint64_t sw_as_read_number(assembler *self, sw_string text, sw_spirv_number_type type);
void sw_as_emit_number(assembler *self, sw_spirv_number_type type);
void sw_as_emit_constant(assembler *self);
void sw_as_emit_case(assembler *self);
void sw_as_emit_string(assembler *self);
void sw_as_emit_raw(assembler *self);

/* operands.c */
void sw_as_emit_entry(assembler *self, const sw_spirv_entry *entry, unsigned first_operand);

#endif
