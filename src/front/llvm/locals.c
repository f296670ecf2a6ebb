/* locals.c - the names in a function, and the checks that need all of it: phis and dominance.
 *
 * Placeholders and phis are completed only after those checks, so the folder never meets a cycle. */
#include "base/buffer.h"
#include "front/llvm/reader.h"
#include "ir/flow.h"

static inline uint32_t *probe(const llvm_body *body, const char *name, uint32_t length, uint64_t key)
{
    for (uint32_t at = (uint32_t)sw_hash_mix(0, key);; at++) {
        uint32_t *slot = &body->slots[at & (body->slot_count - 1)];
        const llvm_local *local = &body->locals.items[*slot];
        if (!*slot || (local->key == key && local->length == length &&
                       (length <= 8 || memcmp(local->name, name, length) == 0)))
            return slot;
    }
}

static void make_room(llvm_reader *reader, uint32_t expected)
{
    llvm_body *body = &reader->body;
    body->slot_count = 1U << sw_bit_length(expected + expected / 2);
    body->slots = SW_NEW(&reader->context->scratch, uint32_t, body->slot_count);
    body->local_limit = expected;
    for (uint32_t i = 1; i < body->locals.count; i++) {
        const llvm_local *local = &body->locals.items[i];
        if (local->name || local->key >= body->number_limit)
            *probe(body, local->name, local->length, local->key) = i;
    }
}

void sw_llvm_begin_locals(llvm_reader *reader, uint32_t expected)
{
    reader->body.number_limit = SW_MIN(expected, 1 << 16) + 8;
    reader->body.by_number = SW_NEW(&reader->context->scratch, uint32_t, reader->body.number_limit);
    SW_RESERVE(&reader->context->scratch, &reader->body.locals, reader->body.number_limit);
    reader->body.locals.items[reader->body.locals.count++] = (llvm_local){0};
    SW_PUSH(&reader->context->scratch, &reader->body.labels, 0);
}

static uint32_t find_key(llvm_reader *reader, const char *name, uint32_t length, uint64_t key)
{
    llvm_body *body = &reader->body;
    if (SW_RARELY(body->locals.count >= body->local_limit))
        make_room(reader, SW_MAX(2 * body->locals.count, body->number_limit));
    uint32_t *slot = probe(body, name, length, key);
    if (!*slot) {
        *slot = body->locals.count;
        SW_PUSH(&reader->context->scratch, &body->locals,
                (llvm_local){.name = name, .key = key, .length = length});
    }
    return *slot;
}

/* Numbers mostly count up from 0, so they need no hashing. */
static inline uint32_t find_number(llvm_reader *reader, uint64_t number)
{
    llvm_body *body = &reader->body;
    if (SW_RARELY(number >= body->number_limit))
        return find_key(reader, NULL, 0, number);
    if (!body->by_number[number]) {
        body->by_number[number] = body->locals.count;
        SW_PUSH(&reader->context->scratch, &body->locals, (llvm_local){.key = number});
    }
    return body->by_number[number];
}

static uint32_t find_local(llvm_reader *reader, const llvm_token *name)
{
    uint64_t key = name->head, word;
    if (name->text[0] <= '9' && sw_llvm_token_number(name, &key))
        return find_number(reader, key);
    if (name->length == 0)
        fail_at(reader, name->place, "a name may not be empty");
    for (uint32_t at = 8; at < name->length; at += 8) {
        memcpy(&word, name->text + SW_MIN(at, name->length - 8), 8);
        key = sw_hash_mix(sw_hash_mix(0, key), word);
    }
    return find_key(reader, name->text, name->length, key);
}

static const char *name_of(llvm_reader *reader, uint32_t index)
{
    const llvm_local *local = &reader->body.locals.items[index];
    sw_buffer text = {.arena = reader->module->arena};
    if (local->name)
        sw_print(&text, "'%%%.*s'", (int)SW_MIN(local->length, 80), local->name);
    else
        sw_print(&text, "'%%%llu'", (unsigned long long)local->key);
    return sw_buffer_text(&text);
}

static _Noreturn void fail_two_types(llvm_reader *reader, sw_place place, uint32_t index,
                                     const llvm_type *here)
{
    const llvm_local *local = &reader->body.locals.items[index];
    fail_at(reader, place, "%s is %s as %s, but here it is %s", name_of(reader, index),
            local->is_defined ? "defined" : "used earlier",
            local->value.type ? TYPE_TEXT(reader, local->value.type) : "a label",
            here ? TYPE_TEXT(reader, here) : "a label");
}

static void note_use(llvm_reader *reader, uint32_t index, bool is_early)
{
    SW_PUSH(&reader->context->scratch, &reader->body.uses,
            (llvm_use){.local = index,
                       .block = reader->builder->block,
                       .is_early = is_early,
                       .place = reader->lexer->token.place});
}

llvm_value sw_llvm_use_local(llvm_reader *reader, llvm_type *type)
{
    llvm_body *body = &reader->body;
    if (reader->constant_depth || !body->symbol)
        sw_llvm_fail_expecting(reader->lexer, "a constant");
    uint32_t index = find_local(reader, &reader->lexer->token);
    llvm_local *local = &body->locals.items[index];
    if (!local->value.type && !local->block) {
        local->value = sw_llvm_filled(reader, type, SW_OP_PLACEHOLDER);
        SW_PUSH(&reader->context->scratch, &body->forwards, (struct llvm_forward){index, local->value.parts});
    }
    if (local->value.type != type)
        fail_two_types(reader, reader->lexer->token.place, index, type);
    if (local->block != SW_ENTRY_BLOCK && (local->block != reader->builder->block || body->takes_phis))
        note_use(reader, index, !local->is_defined);
    sw_llvm_advance(reader->lexer);
    return local->value;
}

static sw_block add_block_for(llvm_reader *reader, uint32_t label)
{
    SW_PUSH(&reader->context->scratch, &reader->body.labels, label);
    return sw_add_block(reader->builder->function);
}

sw_block sw_llvm_add_block(llvm_reader *reader)
{
    return add_block_for(reader, reader->body.label);
}

uint32_t sw_llvm_use_label(llvm_reader *reader)
{
    if (!at_token(reader->lexer, TOKEN_LOCAL))
        sw_llvm_fail_expecting(reader->lexer, "a label, like %next");
    uint32_t index = find_local(reader, &reader->lexer->token);
    llvm_local *local = &reader->body.locals.items[index];
    if (local->value.type)
        fail_two_types(reader, reader->lexer->token.place, index, NULL);
    if (!local->block) {
        local->block = add_block_for(reader, index);
        note_use(reader, index, true);
    }
    sw_llvm_advance(reader->lexer);
    return index;
}

static uint32_t define(llvm_reader *reader, const llvm_token *name, const llvm_type *type)
{
    llvm_body *body = &reader->body;
    uint32_t index =
        name->kind == TOKEN_END ? find_number(reader, body->next_number) : find_local(reader, name);
    llvm_local *local = &body->locals.items[index];
    if (local->is_defined)
        fail_at(reader, name->place, "%s is defined twice%s", name_of(reader, index),
                local->name ? "" : " (what has no name takes the next number)");
    if ((local->value.type || local->block) && local->value.type != type)
        fail_two_types(reader, name->place, index, type);
    if (!local->name)
        body->next_number = local->key + 1;
    local->is_defined = true;
    return index;
}

void sw_llvm_define_local(llvm_reader *reader, const llvm_token *name, llvm_value value)
{
    uint32_t index = define(reader, name, value.type);
    llvm_local *local = &reader->body.locals.items[index];
    local->value = value;
    local->block = reader->builder->block;
}

void sw_llvm_define_label(llvm_reader *reader, const llvm_token *name)
{
    llvm_body *body = &reader->body;
    bool is_first = body->label == 0;
    body->label = define(reader, name, NULL);
    llvm_local *local = &body->locals.items[body->label];
    if (is_first)
        body->labels.items[local->block = SW_ENTRY_BLOCK] = body->label;
    else if (!local->block)
        local->block = add_block_for(reader, body->label);
    reader->builder->block = local->block;
    body->takes_phis = !is_first;
}

sw_value sw_llvm_open_phi(llvm_reader *reader, sw_type type)
{
    sw_builder *builder = reader->builder;
    sw_value phi = sw_new_value(
        builder->function, &(sw_inst){.op = SW_OP_PLACEHOLDER, .type = (uint8_t)type, .line = builder->line});
    sw_insert(builder->function, phi, builder->block, 0);
    return phi;
}

static void check_dominance(llvm_reader *reader, const sw_dominators *tree)
{
    const llvm_local *locals = reader->body.locals.items;
    SW_EACH (use, &reader->body.uses) {
        const llvm_local *local = &locals[use->local];
        sw_block block = use->incoming ? locals[use->incoming].last_block : use->block;
        if (!local->value.type || !sw_is_reachable(tree, block))
            continue;
        if (!sw_dominates(tree, local->block, block) ||
            (!use->incoming && use->is_early && local->block == block))
            fail_at(
                reader, use->place,
                "%s is used where it may not have been defined yet: its definition must dominate every use",
                name_of(reader, use->local));
    }
}

/* By label: the phi's entry for it, and whether an edge has claimed that. */
typedef struct phi_entry {
    const llvm_phi *phi;
    const sw_value *parts;
    bool is_claimed;
} phi_entry;

static void complete_phi(llvm_reader *reader, const llvm_phi *phi, phi_entry *entries)
{
    sw_function *function = reader->builder->function;
    uint32_t part_count = phi->value.type->part_count;
    for (uint32_t i = 0; i < phi->incoming_count; i++) {
        const llvm_incoming *incoming = &reader->body.incomings.items[phi->first_incoming + i];
        phi_entry *entry = &entries[incoming->label];
        if (entry->phi == phi && memcmp(entry->parts, incoming->parts, part_count * sizeof(sw_value)) != 0)
            fail_at(reader, incoming->place, "this phi has two different values for %s",
                    name_of(reader, incoming->label));
        *entry = (phi_entry){phi, incoming->parts, false};
    }
    for (uint32_t i = 0; i < part_count; i++)
        sw_change_op(function, phi->value.parts[i], SW_OP_PHI);
    SW_EACH (predecessor, &sw_block_of(function, phi->block)->predecessors) {
        uint32_t label = reader->body.labels.items[*predecessor];
        if (entries[label].phi != phi)
            fail_at(reader, phi->place, "this phi has no value for %s, which branches to its block",
                    name_of(reader, label));
        entries[label].is_claimed = true;
        for (uint32_t i = 0; i < part_count; i++)
            sw_add_arg(function, phi->value.parts[i], entries[label].parts[i]);
    }
    for (uint32_t i = 0; i < phi->incoming_count; i++) {
        const llvm_incoming *incoming = &reader->body.incomings.items[phi->first_incoming + i];
        if (!entries[incoming->label].is_claimed)
            fail_at(reader, incoming->place,
                    "this phi has a value for %s, which does not branch to its block",
                    name_of(reader, incoming->label));
    }
}

static void replace_placeholders(llvm_reader *reader, const sw_dominators *tree)
{
    sw_function *function = reader->builder->function;
    SW_EACH (forward, &reader->body.forwards) {
        const llvm_local *local = &reader->body.locals.items[forward->local];
        for (uint32_t i = 0; i < local->value.type->part_count; i++) {
            sw_value early = forward->parts[i];
            sw_replace(function, early,
                       sw_is_reachable(tree, local->block)
                           ? local->value.parts[i]
                           : sw_undefined(function, sw_type_of(function, early)));
        }
    }
}

void sw_llvm_finish_locals(llvm_reader *reader)
{
    llvm_body *body = &reader->body;
    sw_function *function = reader->builder->function;
    if (body->uses.count == 0 && function->blocks.count == SW_ENTRY_BLOCK + 1)
        return;
    SW_EACH (use, &body->uses)
        if (!body->locals.items[use->local].is_defined)
            fail_at(reader, use->place, "%s is never defined in this function", name_of(reader, use->local));
    phi_entry *entries =
        SW_NEW(&reader->context->scratch, phi_entry, body->phis.count ? body->locals.count : 0);
    SW_EACH (phi, &body->phis)
        complete_phi(reader, phi, entries);
    sw_flow flow = sw_find_flow(function);
    check_dominance(reader, &flow.dominators);
    replace_placeholders(reader, &flow.dominators);
    sw_remove_unreachable_blocks(function, &flow.dominators);
}
