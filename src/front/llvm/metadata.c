/* metadata.c - nodes, which are only bookmarked until something asks for one, and what trails an instruction.
 */
#include "base/decimal.h"
#include "front/llvm/reader.h"

static uint32_t add_node(llvm_reader *reader, bool is_defined)
{
    SW_PUSH(reader->module->arena, &reader->nodes, (llvm_node){*reader->lexer, is_defined, NULL});
    return reader->nodes.count;
}

static _Noreturn void fail_undefined(llvm_reader *reader, const llvm_token *token)
{
    fail_at(reader, token->place, "the metadata '!%.*s' is never defined; is the file cut short?",
            TOKEN_ARGS(*token));
}

/* Takes a token like `!12`, and otherwise gives 0. */
static uint32_t take_numbered_node(llvm_reader *reader)
{
    uint64_t number;
    if (!at_token(reader->lexer, TOKEN_METADATA) || !sw_llvm_token_number(&reader->lexer->token, &number))
        return 0;
    uint32_t *node = sw_map_slot(&reader->node_numbers, number);
    if (!*node && reader->knows_all_nodes)
        fail_undefined(reader, &reader->lexer->token);
    if (!*node)
        *node = add_node(reader, false);
    sw_llvm_advance(reader->lexer);
    return *node;
}

/* `!{...}` or `!DILocation(...)`. */
static void skip_node(llvm_lexer *lexer)
{
    if (!take_token(lexer, '!'))
        expect_token(lexer, TOKEN_METADATA, "a metadata node");
    if (!at_token(lexer, '{') && !at_token(lexer, '('))
        sw_llvm_fail_expecting(lexer, "a metadata node's contents");
    sw_llvm_skip_brackets(lexer);
}

void sw_llvm_define_metadata(llvm_reader *reader)
{
    llvm_lexer *lexer = reader->lexer;
    llvm_token name = lexer->token;
    uint32_t node = take_numbered_node(reader);
    if (!node)
        sw_llvm_advance(lexer);
    expect_mark(lexer, '=');
    (void)take_word(lexer, "distinct");
    if (node && reader->nodes.items[node - 1].is_defined)
        fail_at(reader, name.place, "the metadata '!%.*s' is defined twice", TOKEN_ARGS(name));
    if (node)
        reader->nodes.items[node - 1] = (llvm_node){*lexer, true, NULL};
    skip_node(lexer);
}

void sw_llvm_check_metadata_defined(llvm_reader *reader)
{
    SW_EACH (node, &reader->nodes)
        if (!node->is_defined)
            fail_undefined(reader, &node->start.token);
    reader->knows_all_nodes = true;
}

void sw_llvm_read_attachment(llvm_reader *reader, llvm_attachments *attachments)
{
    llvm_token kind = expect_token(reader->lexer, TOKEN_METADATA, "metadata");
    uint32_t node = take_numbered_node(reader);
    if (!node) {
        node = add_node(reader, true);
        skip_node(reader->lexer);
    }
    if (token_is(&kind, "fpmath"))
        attachments->accuracy = node;
    else if (token_is(&kind, "dbg"))
        attachments->debug = node;
    else if (token_is(&kind, "invariant.load"))
        attachments->memory_flags |= SW_INVARIANT;
    else if (token_is(&kind, "nontemporal"))
        attachments->memory_flags |= SW_STREAMING;
    else if (token_is(&kind, "reqd_work_group_size"))
        attachments->required_size = node;
    else if (token_is(&kind, "kernel_arg_name"))
        attachments->argument_names = node;
    else if (token_is(&kind, "kernel_arg_type"))
        attachments->argument_types = node;
    else if (token_is(&kind, "kernel_arg_type_qual"))
        attachments->argument_qualifiers = node;
}

bool sw_llvm_open_node(const llvm_reader *reader, uint32_t node, llvm_lexer *lexer)
{
    if (!node)
        return false;
    *lexer = reader->nodes.items[node - 1].start;
    return take_token(lexer, '!') && take_token(lexer, '{');
}

bool sw_llvm_read_comma(llvm_reader *reader)
{
    llvm_lexer *lexer = reader->lexer;
    while (take_token(lexer, ',')) {
        if (at_token(lexer, TOKEN_METADATA))
            sw_llvm_read_attachment(reader, &reader->trailer.attachments);
        else if (take_word(lexer, "align"))
            reader->trailer.alignment = sw_llvm_read_alignment(reader);
        else if (at_word(lexer, "addrspace"))
            reader->trailer.space = sw_llvm_read_space(lexer);
        else
            return true;
    }
    return false;
}

static bool allows_loose_rounding(const llvm_reader *reader, uint32_t node)
{
    const uint64_t two_and_a_half = 0x40200000;
    llvm_lexer lexer;
    uint64_t ulps;
    return sw_llvm_open_node(reader, node, &lexer) && take_word(&lexer, "float") &&
           sw_read_decimal(token_text(&lexer.token), SW_BINARY32, &ulps) && ulps >= two_and_a_half;
}

void sw_llvm_read_trailer(llvm_reader *reader)
{
    if (!at_token(reader->lexer, ',') || reader->constant_depth)
        return;
    if (sw_llvm_read_comma(reader))
        sw_llvm_fail_expecting(reader->lexer, "an alignment or metadata");
    if (allows_loose_rounding(reader, reader->trailer.attachments.accuracy))
        reader->builder->permissions |= SW_MAY_ROUND_LOOSELY;
}
