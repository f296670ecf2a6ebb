/* write.c - from the lists to a binary, with lifted places put back and stale annotations left out. */
#include "base/bits.h"
#include "spirv/edit/editor.h"

typedef struct writer {
    sw_editor *editor;
    sw_arena *arena;
    sw_ids words;
    uint32_t *numbers; /* when compacting: each id's new number, once it has one */
    uint32_t bound;
    sw_edit_place place; /* that is in force */
} writer;

static uint32_t renumbered(writer *w, uint32_t id)
{
    if (id >= w->editor->ids.count)
        return id;
    if (!w->numbers[id])
        w->numbers[id] = w->bound++;
    return w->numbers[id];
}

static uint32_t *write_words(writer *w, const sw_edit_inst *inst, bool is_place)
{
    SW_RESERVE(w->arena, &w->words, (size_t)w->words.count + inst->count);
    uint32_t *words = w->words.items + w->words.count;
    memcpy(words, inst->words, inst->count * sizeof(uint32_t));
    w->words.count += inst->count;
    if (w->numbers)
        for (uint32_t word = 1; word < inst->count; word++)
            if (sw_spirv_is_reference(inst->kinds[word]) ||
                (inst->kinds[word] == SPV_KIND_ID_RESULT && !is_place))
                words[word] = renumbered(w, words[word]);
    if (is_place && inst->id)
        words[2] = w->bound++;
    return words;
}

static void write_part(writer *w, unsigned part, sw_edit_inst *wanted)
{
    const sw_edit_inst *current = w->place.parts[part];
    if (wanted == current)
        return;
    w->place.parts[part] = wanted;
    if (wanted) {
        write_words(w, wanted, true);
    } else if (part == SW_PLACE_LINE) {
        SW_PUSH(w->arena, &w->words, 1 << 16 | SPV_OP_NO_LINE);
    } else {
        sw_edit_inst ending = *current;
        ending.count = 5;
        uint32_t *words = write_words(w, &ending, true);
        words[0] = 5 << 16 | SPV_OP_EXT_INST;
        words[4] = part == SW_PLACE_SCOPE ? SPV_SHADER_DEBUG_NO_SCOPE : SPV_SHADER_DEBUG_NO_LINE;
    }
}

/* Nothing may come between a merge and its branch, and no extended instruction before a phi or variable. */
static void write_place(writer *w, const sw_edit_inst *inst)
{
    if ((inst->previous && sw_spirv_is_merge(inst->previous->opcode)) ||
        inst->opcode == SPV_OP_FUNCTION_END || inst->opcode == SPV_OP_FUNCTION_PARAMETER)
        return;
    bool is_code = inst->block->label && inst->opcode != SPV_OP_PHI && !sw_spirv_is_variable(inst->opcode);
    for (unsigned part = is_code ? 0 : SW_PLACE_LINE; part < SW_PLACE_PARTS; part++)
        write_part(w, part, w->editor->places.items[inst->place].parts[part]);
}

static void drop_lost_targets(const sw_editor *editor, sw_edit_inst *inst)
{
    uint32_t step = inst->opcode == SPV_OP_GROUP_DECORATE ? 1 : 2;
    for (uint32_t word = inst->count; word > 2; word -= step)
        if (!sw_edit_is_defined(editor, inst->words[word - step]))
            sw_edit_remove_words(inst, word - step, step);
}

/* An unknown instruction may define an id without our knowing. */
static bool has_lost_target(const sw_editor *editor, const sw_edit_inst *inst, sw_bits once_known)
{
    return sw_edit_is_note(inst->opcode) && !sw_edit_is_defined(editor, inst->words[1]) &&
           !(once_known.words && !sw_bits_has(once_known, inst->words[1]));
}

static sw_bits find_known_ids(const writer *w)
{
    const sw_editor *editor = w->editor;
    sw_bits known = sw_bits_new(w->arena, editor->ids.count);
    for (uint32_t id = editor->first_fresh_id; id < editor->ids.count; id++)
        sw_bits_add(known, id);
    for (uint32_t number = 0; number < editor->original_count; number++)
        sw_bits_add(known, editor->originals[number].id);
    return known;
}

static void write_module(writer *w)
{
    sw_editor *editor = w->editor;
    sw_bits known = editor->has_unknown ? find_known_ids(w) : (sw_bits){0};
    SW_RESERVE(w->arena, &w->words, 5 * (size_t)editor->original_count);
    w->words.count = SPV_HEADER_WORDS;
    for (sw_edit_block *list = editor->sections; list; list = sw_edit_next_list(editor, list)) {
        if (list->label)
            write_words(w, list->label, false);
        SW_EDIT_EACH (inst, list) {
            if (!list->function && has_lost_target(editor, inst, known))
                continue;
            if (inst->opcode == SPV_OP_GROUP_DECORATE || inst->opcode == SPV_OP_GROUP_MEMBER_DECORATE)
                drop_lost_targets(editor, inst);
            if (editor->places.count > 1)
                write_place(w, inst);
            write_words(w, inst, false);
        }
        if (list->label)
            w->place = (sw_edit_place){0};
    }
    uint32_t header[] = {SPV_MAGIC, editor->version, editor->generator, w->bound, editor->schema};
    memcpy(w->words.items, header, sizeof header);
}

sw_string sw_edit_write(sw_editor *editor, sw_arena *arena, sw_edit_write_options options)
{
    uint32_t max_bound = options.max_bound ? options.max_bound : SW_SPIRV_USUAL_MAX_BOUND;
    sw_edit_settle(editor);
    writer w = {.editor = editor, .arena = arena, .bound = editor->ids.count};
    if (!options.compact)
        write_module(&w);
    if (options.compact || w.bound > max_bound) {
        if (editor->has_unknown)
            sw_fail(arena->context, SW_UNSUPPORTED, SW_NOWHERE,
                    "ids cannot be renumbered, because the grammar lacks one of the module's instructions");
        w = (writer){editor, arena, .numbers = SW_NEW(arena, uint32_t, editor->ids.count), .bound = 1};
        write_module(&w);
    }
    if (w.bound > max_bound)
        sw_fail(arena->context, SW_INVALID_INPUT, SW_NOWHERE,
                "the result needs an id bound of %u, above the limit of %u", w.bound, max_bound);
    if (editor->big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__))
        SW_EACH (word, &w.words)
            *word = __builtin_bswap32(*word);
    return sw_spirv_bytes_of(w.words);
}

sw_spirv_module *sw_edit_snapshot(sw_editor *editor, sw_arena *arena)
{
    sw_string binary = sw_edit_write(editor, arena, (sw_edit_write_options){.max_bound = UINT32_MAX});
    sw_spirv_parse_options options = {.max_bound = UINT32_MAX, .keep_unknown = true, .borrow = true};
    return sw_spirv_parse(arena, binary.text, binary.length, options);
}
