/* forward.c - passing a stored or loaded value on to the next load, and dropping a store that is overwritten.
 *
 * Another invocation can change plain memory only across a barrier, an atomic or some other effect, and each
 * of those forgets everything. Volatile and coherent memory is never remembered. */
#include "spirv/opt/forward.h"

static sw_opt_cell *cell_of(sw_opt_memory *memory, uint32_t pointer)
{
    uint32_t *mark = &memory->o->editor->ids.items[pointer].mark;
    if (*mark >= memory->cells.count || memory->cells.items[*mark].pointer != pointer) {
        *mark = memory->cells.count;
        SW_PUSH(memory->o->scratch, &memory->cells, (sw_opt_cell){.pointer = pointer});
    }
    return &memory->cells.items[*mark];
}

/* The cell that stands for all that the access may touch, or NULL if that is not known. */
static sw_opt_cell *region_of(sw_opt_memory *memory, const sw_edit_inst *access, uint32_t pointer)
{
    const sw_optimiser *o = memory->o;
    const sw_edit_inst *root = sw_opt_root_of(o, pointer);
    if (!sw_opt_is_plain_access(access) || sw_opt_is_fragile(o, root))
        return NULL;
    /* Room for two, so that the caller's next cell does not move this one. */
    SW_RESERVE(o->scratch, &memory->cells, (size_t)memory->cells.count + 2);
    switch (sw_edit_storage(o->editor, pointer)) {
    case SPV_STORAGE_CLASS_WORKGROUP:
        if (sw_edit_find_decoration(o->editor, sw_edit_pointee(o->editor, root->id), SPV_DECORATION_BLOCK))
            return NULL;
        /* fall through */
    case SPV_STORAGE_CLASS_FUNCTION:
    case SPV_STORAGE_CLASS_PRIVATE:
    case SPV_STORAGE_CLASS_OUTPUT: return root->opcode == SPV_OP_VARIABLE ? cell_of(memory, root->id) : NULL;
    case SPV_STORAGE_CLASS_UNIFORM:
    case SPV_STORAGE_CLASS_STORAGE_BUFFER:
    case SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER:
    case SPV_STORAGE_CLASS_CROSS_WORKGROUP: return &memory->buffers;
    default: return NULL;
    }
}

static bool is_current(const sw_opt_memory *memory, const sw_opt_cell *cell, const sw_opt_cell *region)
{
    return cell->time > memory->all_written && cell->time >= region->written;
}

/* In a shader, only a store may use a conversion that names its rounding. */
static bool is_only_for_stores(const sw_optimiser *o, uint32_t value)
{
    return o->is_structured && sw_edit_find_decoration(o->editor, value, SPV_DECORATION_FP_ROUNDING_MODE);
}

uint32_t sw_opt_note_load(sw_opt_memory *memory, sw_edit_inst *load)
{
    sw_editor *e = memory->o->editor;
    sw_opt_cell *region = region_of(memory, load, load->words[3]);
    if (!region) {
        sw_opt_anything_may_be_read(memory);
        return 0;
    }
    sw_opt_cell *cell = cell_of(memory, load->words[3]);
    uint32_t value = sw_edit_resolved(e, cell->value);
    if (is_current(memory, cell, region) && sw_edit_def(e, value)->type == load->type &&
        sw_opt_may_forward(memory->o, load, value) && !is_only_for_stores(memory->o, value))
        return value;
    cell->value = load->id;
    cell->store = NULL;
    cell->time = region->read = ++memory->now;
    return 0;
}

bool sw_opt_note_store(sw_opt_memory *memory, sw_edit_inst *store)
{
    sw_editor *e = memory->o->editor;
    sw_opt_cell *region = region_of(memory, store, store->words[1]);
    if (!region) {
        sw_opt_anything_may_happen(memory);
        return false;
    }
    sw_opt_cell *cell = cell_of(memory, store->words[1]);
    /* An output must be written, whatever it seems to hold. */
    if (is_current(memory, cell, region) && cell->value == store->words[2] &&
        (cell->store || sw_edit_storage(e, cell->pointer) != SPV_STORAGE_CLASS_OUTPUT)) {
        sw_edit_remove(e, store);
        return true;
    }
    bool overwrites = cell->store && cell->store->block == store->block && cell->time > memory->all_read &&
                      cell->time > region->read &&
                      sw_edit_def(e, cell->value)->type == sw_edit_def(e, store->words[2])->type;
    if (overwrites)
        sw_edit_remove(e, cell->store);
    cell->value = store->words[2];
    cell->store = store;
    cell->time = region->written = ++memory->now;
    return overwrites;
}
