/* debug.c - source places and variables' names, which are read only for the sanitizer and for details.
 *
 * Debug information never makes a module invalid: what is not understood is left out. */
#include "base/buffer.h"
#include "front/llvm/reader.h"

/* The first token of a field's value in a node like `!DIFile(filename: "a.cl")`, or one of kind TOKEN_END. */
static llvm_token field_of(const llvm_reader *reader, uint32_t node, const char *name)
{
    enum { MOST_TOKENS = 128 }; /* so that many uses of one huge node stay cheap */
    if (!node)
        return (llvm_token){0};
    llvm_lexer lexer = reader->nodes.items[node - 1].start;
    if (!take_token(&lexer, TOKEN_METADATA))
        return (llvm_token){0};
    for (unsigned i = 0; i < MOST_TOKENS && !at_token(&lexer, ')') && !at_token(&lexer, TOKEN_END); i++) {
        bool is_wanted = at_token(&lexer, TOKEN_LABEL) && token_is(&lexer.token, name);
        sw_llvm_advance(&lexer);
        if (is_wanted)
            return lexer.token;
    }
    return (llvm_token){0};
}

static uint32_t as_node(const llvm_reader *reader, llvm_token token)
{
    uint64_t number;
    bool is_node = token.kind == TOKEN_METADATA && sw_llvm_token_number(&token, &number);
    return is_node ? sw_map_get(&reader->node_numbers, number) : 0;
}

static uint32_t as_count(llvm_token token)
{
    uint64_t number;
    return token.kind == TOKEN_NUMBER && sw_llvm_token_number(&token, &number) ? (uint32_t)number : 0;
}

/* The text of a node's only interesting field, which is copied once. */
static const char *text_of(llvm_reader *reader, uint32_t node, const char *field)
{
    if (!node)
        return NULL;
    const char **text = &reader->nodes.items[node - 1].text;
    llvm_token token = *text ? (llvm_token){0} : field_of(reader, node, field);
    if (token.kind == TOKEN_STRING)
        *text = sw_copy_string(reader->module->arena, token_text(&token));
    return *text;
}

static sw_debug_line read_location(llvm_reader *reader, uint32_t location)
{
    uint32_t scope = as_node(reader, field_of(reader, location, "scope"));
    sw_debug_line read = {.file =
                              text_of(reader, as_node(reader, field_of(reader, scope, "file")), "filename"),
                          .place = {as_count(field_of(reader, location, "line")),
                                    as_count(field_of(reader, location, "column"))}};
    return read.file && read.place.line ? read : (sw_debug_line){0};
}

static void note_place(llvm_reader *reader, uint32_t location)
{
    enum { DEEPEST_INLINING = 16 };
    sw_debug_line own = read_location(reader, location);
    if (!own.file)
        return;
    sw_debug_line *entry = sw_debug_entry(reader->debug, reader->place.line);
    entry->file = own.file;
    entry->place = own.place;
    for (unsigned depth = 0; reader->debug->wants_origins && depth < DEEPEST_INLINING; depth++) {
        location = as_node(reader, field_of(reader, location, "inlinedAt"));
        sw_debug_line call = read_location(reader, location);
        if (!call.file)
            return;
        sw_debug_line *kept = sw_copy(reader->module->arena, &call, 1, sizeof call);
        entry->inlined_at = kept;
        entry = kept;
    }
}

static void note_name(llvm_reader *reader, uint32_t line, const char *name)
{
    if (name)
        sw_debug_entry(reader->debug, line)->name = name;
}

/* From the start of `#dbg_declare(ptr %a, !7, ...)`, or of the call that older versions write instead. */
static void note_declaration(llvm_reader *reader, llvm_lexer lexer)
{
    uint32_t line = 0;
    for (; lexer.at < reader->lexer->at && !at_token(&lexer, TOKEN_METADATA); sw_llvm_advance(&lexer))
        if (at_token(&lexer, TOKEN_LOCAL))
            line = sw_name_map_get(&reader->allocation_lines, token_text(&lexer.token));
    if (line >= reader->body.symbol->name.place.line) /* or else it is another function's */
        note_name(reader, line, text_of(reader, as_node(reader, lexer.token), "name"));
}

/* Until a declaration says better, an object has its name in the IR. */
static void note_allocation(llvm_reader *reader, const llvm_token *local)
{
    sw_buffer name = {.arena = reader->module->arena};
    sw_print(&name, "%%%.*s", (int)local->length, local->text);
    const char *text = sw_buffer_text(&name);
    *sw_name_map_slot(&reader->allocation_lines, sw_string_of(text + 1)) = reader->place.line;
    note_name(reader, reader->place.line, text);
}

void sw_llvm_note_statement(llvm_reader *reader, llvm_lexer lexer)
{
    llvm_token local = {0};
    for (; lexer.at < reader->lexer->at; sw_llvm_advance(&lexer)) {
        if (at_token(&lexer, TOKEN_LOCAL))
            local = lexer.token;
        else if (at_word(&lexer, "alloca") && local.kind == TOKEN_LOCAL)
            note_allocation(reader, &local);
        else if (token_is(&lexer.token, "dbg_declare") || token_is(&lexer.token, "llvm.dbg.declare"))
            note_declaration(reader, lexer);
    }
    note_place(reader, reader->trailer.attachments.debug);
}

void sw_llvm_note_variables(llvm_reader *reader)
{
    SW_EACH (symbol, &reader->variables) {
        uint32_t variable = as_node(reader, field_of(reader, (*symbol)->attachments.debug, "var"));
        note_name(reader, (*symbol)->name.place.line, text_of(reader, variable, "name"));
    }
}
