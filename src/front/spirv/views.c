/* views.c - walking through a type as it lies in memory. */
#include "front/spirv/reader.h"

static bool is_laid_out_matrix(spv_view view)
{
    return view.form->kind == FORM_MATRIX && view.layout == LAYOUT_EXPLICIT && view.traits.matrix_stride;
}

uint64_t sw_spv_stride(spv_view view)
{
    const spv_form *form = view.form, *element = form->element;
    if (is_laid_out_matrix(view))
        return view.traits.is_row_major ? element->element->sizes[LAYOUT_NATURAL] : view.traits.matrix_stride;
    if (form->kind == FORM_VECTOR && view.traits.component_stride)
        return view.traits.component_stride;
    if (form->kind == FORM_ARRAY && view.layout == LAYOUT_EXPLICIT && form->stride)
        return form->stride;
    return element->sizes[LAYOUT_NATURAL];
}

spv_view sw_spv_step(spv_view view, uint32_t index, uint64_t *offset)
{
    spv_view inner = {form_inside(view.form, index), view.layout, view.traits};
    if (view.form->kind != FORM_STRUCT) {
        *offset += index * sw_spv_stride(view);
        inner.traits.component_stride =
            is_laid_out_matrix(view) && view.traits.is_row_major ? view.traits.matrix_stride : 0;
        return inner;
    }
    const spv_member *member = &view.form->members[index];
    *offset += member->offsets[view.layout];
    inner.traits.matrix_stride = member->traits.matrix_stride;
    inner.traits.is_row_major = member->traits.is_row_major;
    inner.traits.is_coherent |= member->traits.is_coherent;
    inner.traits.is_volatile |= member->traits.is_volatile;
    return inner;
}

static bool is_sequence(const spv_form *form)
{
    return form->kind == FORM_VECTOR || form->kind == FORM_MATRIX || form->kind == FORM_ARRAY;
}

uint64_t sw_spv_extent(spv_view view)
{
    uint64_t offset = 0;
    while (view.layout == LAYOUT_EXPLICIT && is_sequence(view.form)) {
        if (view.form->count == 0)
            return offset;
        if (sw_spv_stride(view) > HUGE_SIZE / view.form->count || offset > HUGE_SIZE)
            return HUGE_SIZE;
        view = sw_spv_step(view, view.form->count - 1, &offset);
    }
    return offset + view.form->sizes[view.form->kind == FORM_STRUCT ? view.layout : LAYOUT_NATURAL];
}

static sw_type stored_type(const spv_reader *reader, sw_type held)
{
    if (held == SW_TYPE_I1)
        return reader->is_shader ? SW_TYPE_I32 : SW_TYPE_I8;
    /* A kernel may clear or read a pointer's bytes, so they are those of the generic one. */
    return !reader->is_shader && sw_is_pointer(held) && sw_type_bits(held) == 32 ? SW_TYPE_GENERIC_POINTER
                                                                                 : held;
}

static void add_leaves(spv_reader *reader, spv_leaves *leaves, const spv_view *view, uint64_t offset)
{
    const spv_form *form = view->form;
    for (uint32_t i = 0; i < form->part_count; i++) {
        sw_type held = i == 0                                          ? form->part
                       : form->is_checked && i + 1 == form->part_count ? SW_TYPE_I1
                                                                       : SW_TYPE_I32;
        leaves->items[leaves->count++] =
            (spv_leaf){offset + (uint64_t)i * form->alignment, held, stored_type(reader, held),
                       view->traits.is_coherent, view->traits.is_volatile};
    }
}

/* Of a vector, or an array of scalars. */
static void add_scalars(spv_reader *reader, spv_leaves *leaves, spv_view view, uint64_t offset)
{
    sw_type held = view.form->element->part, stored = stored_type(reader, held);
    uint64_t stride = sw_spv_stride(view);
    sw_spv_spend(reader, view.form->count);
    for (uint32_t i = 0; i < view.form->count; i++)
        leaves->items[leaves->count++] =
            (spv_leaf){offset + i * stride, held, stored, view.traits.is_coherent, view.traits.is_volatile};
}

typedef struct open_view {
    spv_view view;
    uint64_t offset;
    uint32_t next;
} open_view;

spv_leaves sw_spv_leaves(spv_reader *reader, spv_view view)
{
    spv_leaves leaves = {.items = SW_NEW_UNSET(reader->arena, spv_leaf, view.form->part_count)};
    if (view.form->kind == FORM_SCALAR) {
        add_leaves(reader, &leaves, &view, 0);
        return leaves;
    }
    SW_VECTOR(open_view) outer = {0};
    for (open_view at = {view, 0, 0};;) {
        const spv_form *form = at.view.form;
        sw_spv_spend(reader, 1);
        if (form->kind == FORM_SCALAR || form->kind == FORM_POINTER)
            add_leaves(reader, &leaves, &at.view, at.offset);
        if (is_sequence(form) && form->element->kind == FORM_SCALAR) {
            add_scalars(reader, &leaves, at.view, at.offset);
            at.next = form->count;
        }
        if (form->part_count > 0 && at.next < form->count) {
            open_view inner = {.offset = at.offset};
            inner.view = sw_spv_step(at.view, at.next++, &inner.offset);
            if (inner.view.form->kind == FORM_SCALAR) {
                add_leaves(reader, &leaves, &inner.view, inner.offset);
                continue;
            }
            SW_PUSH(reader->arena, &outer, at);
            at = inner;
        } else if (outer.count > 0) {
            at = SW_POP(&outer);
        } else {
            return leaves;
        }
    }
}
