/* round_trip_test.c - random modules with every instruction of the grammar go to text and back, whole and
 * damaged. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include "base/map.h"
#include "seawall/spirv.h"
#include "spirv/grammar.h"

#include <cmocka.h>

enum { INT64_TYPE = 1, INT64_VALUE, FIRST_FREE_ID, MOST_WORDS = 1 << 15 };

typedef struct module {
    uint32_t words[MOST_WORDS], count, start;
    uint32_t next_id, import;
    uint64_t seed;
} module;

static uint32_t below(uint64_t *seed, uint64_t limit)
{
    *seed = sw_hash_mix(*seed, 1);
    return (uint32_t)(*seed % limit);
}

static const sw_spirv_entry *entry_at(unsigned table, uint32_t index)
{
    return &sw_spirv_entries[sw_spirv_tables[table].first + index];
}

static void add(module *m, uint32_t word)
{
    assert_true(m->count < MOST_WORDS);
    m->words[m->count++] = word;
}

static void begin(module *m, uint32_t opcode)
{
    m->start = m->count;
    add(m, opcode);
}

static void end(module *m)
{
    m->words[m->start] |= (m->count - m->start) << 16;
}

static void add_string(module *m, const char *text)
{
    size_t length = strlen(text);
    for (size_t at = 0; at <= length; at += 4)
        add(m, (uint32_t)sw_load_little(text + at, (unsigned)SW_MIN(length - at, 4)));
}

static void add_operands(module *m, const sw_spirv_entry *entry, unsigned first);

static void add_literal(module *m, spv_kind kind)
{
    if (kind == SPV_KIND_LITERAL_STRING) {
        static const char alphabet[] = "a1_ \"\\\n;%(\xc3\xa9";
        char text[12] = "";
        for (uint32_t i = below(&m->seed, sizeof text); i-- > 0;)
            text[i] = alphabet[below(&m->seed, sizeof alphabet - 1)];
        add_string(m, text);
    } else if (kind == SPV_KIND_LITERAL_SPEC_CONSTANT_OP_INTEGER) {
        uint32_t opcode = SPV_OP_NOP;
        while (!sw_spirv_can_specialise(opcode))
            opcode = below(&m->seed, SPV_OP_BIT_COUNT);
        add(m, opcode);
        add_operands(m, sw_spirv_find_opcode(opcode), 2);
    } else {
        add(m, below(&m->seed, UINT64_C(1) << 32));
        if (kind == SPV_KIND_LITERAL_CONTEXT_DEPENDENT_NUMBER || m->words[m->start] == SPV_OP_SWITCH)
            add(m, below(&m->seed, UINT64_C(1) << 32));
    }
}

static void add_enumerants(module *m, spv_kind kind)
{
    const sw_spirv_table *table = &sw_spirv_tables[kind];
    uint32_t at = m->count, only = below(&m->seed, table->count);
    add(m, 0);
    for (uint32_t i = 0; i < table->count; i++) {
        const sw_spirv_entry *entry = entry_at(kind, i);
        bool is_one_bit = table->category == SW_SPIRV_MASK && sw_is_power_of_two(entry->value);
        if (table->category == SW_SPIRV_VALUE ? i == only : is_one_bit && below(&m->seed, 3) == 0) {
            m->words[at] |= entry->value;
            add_operands(m, entry, 0);
        }
    }
}

static void add_operand(module *m, spv_kind kind)
{
    bool is_selector = m->words[m->start] == SPV_OP_SWITCH && m->count == m->start + 1;
    switch (sw_spirv_kind_category(kind)) {
    case SW_SPIRV_LITERAL: add_literal(m, kind); break;
    case SW_SPIRV_PAIR:
        add_operand(m, sw_spirv_tables[kind].pair[0]);
        add_operand(m, sw_spirv_tables[kind].pair[1]);
        break;
    case SW_SPIRV_ID:
        add(m, kind == SPV_KIND_ID_RESULT        ? m->next_id++
               : kind == SPV_KIND_ID_RESULT_TYPE ? INT64_TYPE
               : is_selector                     ? INT64_VALUE
                                                 : 1 + below(&m->seed, m->next_id - 1));
        break;
    default: add_enumerants(m, kind);
    }
}

static void add_operands(module *m, const sw_spirv_entry *entry, unsigned first)
{
    for (unsigned i = first; i < entry->operand_count; i++) {
        const sw_spirv_operand_rule *rule = &sw_spirv_entry_operands(entry)[i];
        uint32_t times = rule->quantifier == SW_SPIRV_ONE ? 1 : below(&m->seed, 4);
        if (times == 0)
            return;
        for (times = rule->quantifier == SW_SPIRV_ANY ? times : 1; times > 0; times--)
            add_operand(m, rule->kind);
    }
}

static void add_core(module *m, const sw_spirv_entry *entry)
{
    if (entry->value == SPV_OP_EXT_INST_IMPORT || entry->value == SPV_OP_EXT_INST ||
        entry->value == SPV_OP_EXT_INST_WITH_FORWARD_REFS_KHR)
        return; /* add_set makes these */
    begin(m, entry->value);
    add_operands(m, entry, 0);
    if (entry->value == SPV_OP_TYPE_FLOAT)
        m->count = m->start + 3; /* an encoding would need its own width */
    end(m);
}

static void add_set(module *m, spv_set set, uint32_t one_in)
{
    const sw_spirv_table *table = &sw_spirv_tables[SPV_KIND_COUNT + set];
    begin(m, SPV_OP_EXT_INST_IMPORT);
    add(m, m->import = m->next_id++);
    add_string(m, sw_spirv_grammar_text(table->name));
    end(m);
    for (uint32_t i = 0; i < table->count; i++) {
        if (below(&m->seed, one_in))
            continue;
        begin(m, i % 2 ? SPV_OP_EXT_INST : SPV_OP_EXT_INST_WITH_FORWARD_REFS_KHR);
        add(m, INT64_TYPE);
        add(m, m->next_id++);
        add(m, m->import);
        add(m, entry_at(SPV_KIND_COUNT + set, i)->value);
        add_operands(m, entry_at(SPV_KIND_COUNT + set, i), 0);
        end(m);
    }
}

/* With one instruction in `one_in`, and then some control flow that makes no sense. Free it. */
static module *make_module(uint64_t seed, uint32_t one_in)
{
    static const uint16_t flow[] = {
        SPV_OP_LABEL,           SPV_OP_LABEL,  SPV_OP_BRANCH, SPV_OP_BRANCH_CONDITIONAL, SPV_OP_LOOP_MERGE,
        SPV_OP_SELECTION_MERGE, SPV_OP_SWITCH, SPV_OP_NAME,   SPV_OP_DECORATE,           SPV_OP_CONSTANT};
    module *m = malloc(sizeof *m);
    assert_non_null(m);
    *m = (module){{SPV_MAGIC, SPV_VERSION(1, 4 + seed % 3), 0, 0, 0, 4 << 16 | SPV_OP_TYPE_INT, INT64_TYPE,
                   64, 1, 3 << 16 | SPV_OP_UNDEF, INT64_TYPE, INT64_VALUE},
                  .count = 12,
                  .next_id = FIRST_FREE_ID,
                  .seed = seed};
    for (uint32_t i = 0; i < sw_spirv_tables[SW_SPIRV_OPCODE_TABLE].count; i++)
        if (below(&m->seed, one_in) == 0)
            add_core(m, entry_at(SW_SPIRV_OPCODE_TABLE, i));
    for (spv_set set = SPV_SET_NON_SEMANTIC; set < SPV_SET_COUNT; set++)
        if (below(&m->seed, SW_MIN(one_in, 4)) == 0)
            add_set(m, set, one_in);
    for (unsigned i = 0; i < 40; i++)
        add_core(m, sw_spirv_find_opcode(flow[below(&m->seed, SW_COUNT_OF(flow))]));
    m->words[3] = m->next_id;
    return m;
}

static sw_disassemble_options random_options(uint64_t *seed)
{
    return (sw_disassemble_options){.size = sizeof(sw_disassemble_options),
                                    .raw_ids = below(seed, 2),
                                    .no_indent = below(seed, 2),
                                    .nested_indent = below(seed, 2),
                                    .offsets = below(seed, 2),
                                    .comments = below(seed, 2)};
}

/* From a copy of the exact size, so that the sanitizer sees any read past the end. */
static sw_status attempt(sw_context *context, const void *data, size_t size,
                         const sw_disassemble_options *options, bool preserve_ids,
                         const sw_spirv_output **result)
{
    void *copy = malloc(SW_MAX(size, 1));
    assert_non_null(copy);
    sw_source source = {"input", memcpy(copy, data, size), size};
    sw_assemble_options plain = {.size = sizeof plain, .preserve_numeric_ids = preserve_ids};
    sw_status status = options ? sw_spirv_disassemble(context, &source, options, result)
                               : sw_spirv_assemble(context, &source, &plain, result);
    free(copy);
    assert_true(status == SW_OK ? *result != NULL : !*result && sw_context_diagnostic(context, 0));
    return status;
}

static const sw_spirv_output *convert(sw_context *context, const void *data, size_t size,
                                      const sw_disassemble_options *options, bool preserve_ids)
{
    const sw_spirv_output *result;
    if (attempt(context, data, size, options, preserve_ids, &result) != SW_OK)
        fail_msg("line %u: %s", sw_context_diagnostic(context, 0)->line,
                 sw_context_diagnostic(context, 0)->message);
    return result;
}

static void every_entry_is_found_by_name_and_by_number(void **state)
{
    (void)state;
    for (unsigned kind = 0; kind < SPV_KIND_COUNT; kind++) {
        for (uint32_t i = 0; i < sw_spirv_tables[kind].count; i++) {
            const sw_spirv_entry *entry = entry_at(kind, i);
            assert_ptr_equal(sw_spirv_find_enumerant(kind, entry->value), entry);
            assert_ptr_equal(sw_spirv_enumerant_named(kind, sw_string_of(sw_spirv_entry_name(entry))), entry);
        }
        assert_null(sw_spirv_find_enumerant(kind, 0x7ffffff1));
    }
    const sw_spirv_entry *vote = sw_spirv_opcode_named(sw_string_of("OpGroupNonUniformAll"));
    assert_int_equal(vote->value, 334);
    assert_int_equal(sw_spirv_first_version(vote), 0x10300);
    assert_int_equal(sw_spirv_entry_capabilities(vote)[0], 62);
    assert_int_equal(sw_spirv_last_version(sw_spirv_find_enumerant(SPV_KIND_DECORATION, 3)), 0x10300);
    assert_int_equal(sw_spirv_opcode_named(sw_string_of("OpDecorateStringGOOGLE"))->value, 5632);
    assert_null(sw_spirv_opcode_named(sw_string_of("Shader")));
}

static void text_gives_back_the_words(void **state)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        module *m = make_module(seed, 1);
        sw_disassemble_options options = random_options(&m->seed);
        options.raw_ids = true;
        const sw_spirv_output *text = convert(*state, m->words, 4 * (size_t)m->count, &options, false);
        const sw_spirv_output *words = convert(*state, text->data, text->size, NULL, true);
        assert_int_equal(words->size, 4 * m->count);
        assert_memory_equal(words->data, m->words, words->size);
        free(m);
    }
}

/* Assembling renumbers ids by first sight, so two texts give the same words only if their ids match one to
 * one. */
static void friendly_names_tell_ids_apart_in_either_byte_order(void **state)
{
    sw_context *other = sw_context_create(NULL);
    for (uint64_t seed = 0; seed < 40; seed++) {
        module *m = make_module(seed, 1);
        sw_disassemble_options options = {.size = sizeof options, .raw_ids = true};
        const sw_spirv_output *text = convert(other, m->words, 4 * (size_t)m->count, &options, false);
        const sw_spirv_output *expected = convert(other, text->data, text->size, NULL, false);
        for (uint32_t i = 0; i < m->count && seed % 2; i++)
            m->words[i] = __builtin_bswap32(m->words[i]);
        options.raw_ids = false;
        text = convert(*state, m->words, 4 * (size_t)m->count, &options, false);
        const sw_spirv_output *found = convert(*state, text->data, text->size, NULL, false);
        assert_int_equal(found->size, expected->size);
        assert_memory_equal(found->data, expected->data, found->size);
        free(m);
    }
    sw_context_destroy(other);
}

static void damaged_modules_are_printed_or_refused(void **state)
{
    unsigned printed = 0;
    for (uint64_t seed = 0; seed < 4000; seed++) {
        module *m = make_module(seed, 30);
        sw_disassemble_options options = random_options(&m->seed);
        options.colour = below(&m->seed, 2);
        options.reorder_blocks = below(&m->seed, 2);
        options.unknown_opcodes = below(&m->seed, 4);
        for (uint32_t changes = below(&m->seed, 4); changes > 0; changes--)
            m->words[below(&m->seed, m->count)] ^= 1U << below(&m->seed, seed % 2 ? 8 : 32);
        size_t size = seed % 8 ? 4 * (size_t)m->count : below(&m->seed, 4 * (uint64_t)m->count);
        const sw_spirv_output *text;
        sw_status status = attempt(*state, m->words, size, &options, false, &text);
        assert_true(status == SW_OK || status == SW_INVALID_INPUT || status == SW_UNSUPPORTED);
        printed += status == SW_OK;
        free(m);
    }
    assert_in_range(printed, 1000, 3800);
}

static void damaged_text_is_assembled_or_refused_with_a_place(void **state)
{
    static const char intruders[] = "!%=\"\\;|(),\n -.0xpO"; /* and its zero */
    unsigned refused = 0;
    for (uint64_t seed = 0; seed < 3000; seed++) {
        module *m = make_module(seed, 30);
        sw_disassemble_options options = {.size = sizeof options, .no_indent = seed % 3, .no_header = true};
        const sw_spirv_output *text = convert(*state, m->words, 4 * (size_t)m->count, &options, false),
                              *words;
        char *damaged = memcpy(m->words, text->data, text->size);
        size_t size = seed % 4 ? text->size : 1 + below(&m->seed, text->size);
        for (uint32_t changes = below(&m->seed, 3); changes > 0; changes--)
            damaged[below(&m->seed, size)] = intruders[below(&m->seed, sizeof intruders)];
        sw_status status = attempt(*state, damaged, size, NULL, seed % 2, &words);
        if (status != SW_OK) {
            assert_int_equal(status, SW_INVALID_INPUT);
            assert_true(sw_context_diagnostic(*state, 0)->line > 0 &&
                        sw_context_diagnostic(*state, 0)->column > 0);
            refused++;
        }
        free(m);
    }
    assert_in_range(refused, 500, 2800);
}

static int create_context(void **state)
{
    *state = sw_context_create(NULL);
    return *state == NULL;
}

static int destroy_context(void **state)
{
    sw_context_destroy(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_entry_is_found_by_name_and_by_number),
                                       cmocka_unit_test(text_gives_back_the_words),
                                       cmocka_unit_test(friendly_names_tell_ids_apart_in_either_byte_order),
                                       cmocka_unit_test(damaged_modules_are_printed_or_refused),
                                       cmocka_unit_test(damaged_text_is_assembled_or_refused_with_a_place)};
    return cmocka_run_group_tests(tests, create_context, destroy_context);
}
