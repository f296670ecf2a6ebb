/* block_layouts.c - offsets and strides in memory that the application sees.
 *
 * The rules are those of "Offset and Stride Assignment" in the Vulkan specification. Sizes and alignments are
 * found for every type in one sweep, parts first. A type is then checked once for each way that it is placed.
 */
#include "base/sort.h"
#include "spirv/val/memory.h"

typedef enum alignment_rule { SCALAR, BASE, EXTENDED, RULE_COUNT } alignment_rule;

static const char rule_names[RULE_COUNT][12] = {"scalar", "std430", "std140"};

/* What a member's decorations say of the matrices in it. */
typedef struct matrix_layout {
    uint32_t stride;
    bool row_major;
} matrix_layout;

/* A decoration that a type or its member needs and does not have. */
typedef struct lack {
    uint32_t kind; /* 0 for none */
    uint32_t type, member;
} lack;

typedef struct type_layout {
    uint32_t alignment[RULE_COUNT]; /* of anything but arrays and matrices, which depend on the member */
    uint64_t size;                  /* likewise; for an array, where its last innermost element starts */
    bool open_ended;                /* an array whose length is unknown */
    lack offset, stride;            /* the first of each within; spirv-val follows only offsets into arrays */
} type_layout;

/* A type to check, and where it lies. Only the offset within 16 bytes matters, for straddling. */
typedef struct placement {
    val_type *type;
    val_inst *holder; /* the structure that has it as a member, or whatever uses it */
    matrix_layout matrix;
    alignment_rule rule;
    uint32_t phase;
} placement;

typedef struct layouts {
    sw_validator *v;
    type_layout *types;
    sw_map seen;
    SW_VECTOR(placement) pending;
    sw_keys members; /* scratch: offset and index */
} layouts;

static type_layout *layout_of(const layouts *all, val_type *type)
{
    return &all->types[type_number(all->v, type)];
}

static uint32_t value_of(val_decoration *decoration)
{
    return decoration ? decoration->value : 0;
}

static matrix_layout matrix_layout_of(sw_validator *v, val_type *type, uint32_t member)
{
    if (!is_matrix(sw_innermost(v, member_type(v, type, member))))
        return (matrix_layout){0};
    return (matrix_layout){value_of(member_decoration_of(v, type->id, member, SPV_DECORATION_MATRIX_STRIDE)),
                           member_decoration_of(v, type->id, member, SPV_DECORATION_ROW_MAJOR)};
}

static uint32_t scalar_size(val_type *type)
{
    return sw_is_power_of_two(type->width / 8) ? type->width / 8 : 1;
}

static uint32_t vector_alignment(val_type *type, uint32_t count, alignment_rule rule)
{
    return scalar_size(type) * (rule == SCALAR || count == 1 ? 1 : count == 2 ? 2 : 4);
}

static uint32_t alignment_of(const layouts *all, val_type *type, matrix_layout matrix, alignment_rule rule)
{
    val_type *inner = sw_innermost(all->v, type);
    uint32_t alignment =
        is_matrix(inner)
            ? vector_alignment(inner, matrix.row_major ? inner->count : inner->element->count, rule)
            : layout_of(all, inner)->alignment[rule];
    bool rounded = rule == EXTENDED && (is_array(type) || is_matrix(type) || is_struct(type));
    return SW_MAX(alignment, rounded ? 16 : 1);
}

/* Up to its last byte, without the padding after that. */
static uint64_t size_of(const layouts *all, val_type *type, matrix_layout matrix)
{
    val_type *inner = sw_innermost(all->v, type);
    if (layout_of(all, type)->open_ended)
        return is_array(type) ? layout_of(all, type)->size : 0;
    uint64_t start = inner == type ? 0 : layout_of(all, type)->size;
    if (!is_matrix(inner))
        return start + layout_of(all, inner)->size;
    if (!matrix.row_major)
        return start + (uint64_t)inner->count * matrix.stride;
    return start + (uint64_t)(inner->element->count - 1) * matrix.stride +
           (uint64_t)inner->count * scalar_size(inner);
}

static void note_lack(lack *first, lack another)
{
    if (!first->kind)
        *first = another;
}

static bool has_offset(const sw_validator *v, val_type *type, uint32_t member)
{
    return member_decoration_of(v, type->id, member, SPV_DECORATION_OFFSET) ||
           member_decoration_of(v, type->id, member, SPV_DECORATION_OFFSET_ID_EXT);
}

static uint32_t matrix_lacks(sw_validator *v, val_type *type, uint32_t member)
{
    if (!is_matrix(sw_innermost(v, member_type(v, type, member))))
        return 0;
    if (!member_decoration_of(v, type->id, member, SPV_DECORATION_MATRIX_STRIDE))
        return SPV_DECORATION_MATRIX_STRIDE;
    bool ordered = member_decoration_of(v, type->id, member, SPV_DECORATION_COL_MAJOR) ||
                   member_decoration_of(v, type->id, member, SPV_DECORATION_ROW_MAJOR);
    return ordered ? 0 : SPV_DECORATION_ROW_MAJOR;
}

static void measure_struct(const layouts *all, val_type *type, type_layout *layout)
{
    sw_validator *v = all->v;
    for (uint32_t i = 0; i < type->count; i++) {
        val_type *member = member_type(v, type, i);
        matrix_layout matrix = matrix_layout_of(v, type, i);
        for (alignment_rule rule = 0; rule < RULE_COUNT; rule++) {
            uint32_t alignment = alignment_of(all, member, matrix, rule);
            layout->alignment[rule] = SW_MAX(layout->alignment[rule], alignment);
        }
        if (!has_offset(v, type, i))
            note_lack(&layout->offset, (lack){SPV_DECORATION_OFFSET, type->id, i});
        note_lack(&layout->offset, layout_of(all, member)->offset);
        note_lack(&layout->stride, (lack){matrix_lacks(v, type, i), type->id, i});
        note_lack(&layout->stride, layout_of(all, member)->stride);
        if (i + 1 == type->count)
            layout->size = value_of(member_decoration_of(v, type->id, i, SPV_DECORATION_OFFSET)) +
                           size_of(all, member, matrix);
    }
}

static void measure_array(const layouts *all, val_type *type, type_layout *layout)
{
    const type_layout *element = layout_of(all, type->element);
    val_decoration *stride = decoration_of(all->v, type->id, SPV_DECORATION_ARRAY_STRIDE);
    if (type->opcode == SPV_OP_TYPE_ARRAY && !stride &&
        !decoration_of(all->v, type->id, SPV_DECORATION_ARRAY_STRIDE_ID_EXT))
        layout->stride = (lack){SPV_DECORATION_ARRAY_STRIDE, type->id, SW_SPIRV_NO_MEMBER};
    layout->offset = element->offset;
    layout->open_ended = !type->count || element->open_ended;
    if (type->count)
        layout->size =
            (uint64_t)(type->count - 1) * value_of(stride) + (is_array(type->element) ? element->size : 0);
}

static void measure(const layouts *all, val_type *type)
{
    type_layout *layout = layout_of(all, type);
    if (is_struct(type)) {
        measure_struct(all, type, layout);
    } else if (is_array(type)) {
        measure_array(all, type, layout);
    } else if (is_pointer(type) ||
               (type->holds & SW_HOLDS_IMAGE && has_capability(all->v, SPV_CAPABILITY_BINDLESS_TEXTURE_NV))) {
        layout->size = layout->alignment[SCALAR] = layout->alignment[BASE] = layout->alignment[EXTENDED] = 8;
    } else if (type->width && !is_matrix(type)) {
        layout->size = (uint64_t)scalar_size(type) * type->count;
        for (alignment_rule rule = 0; rule < RULE_COUNT; rule++)
            layout->alignment[rule] = vector_alignment(type, type->count, rule);
    }
}

static void place(layouts *all, placement at)
{
    if (!is_struct(at.type) && !is_array(at.type) && !is_matrix(at.type))
        return;
    at.phase = at.rule != SCALAR && all->v->options.relax_block_layout ? at.phase % 16 : 0;
    uint32_t way =
        type_number(all->v, at.type) << 7 | at.phase << 3 | (uint32_t)at.rule << 1 | at.matrix.row_major;
    if (!(*sw_map_slot(&all->seen, sw_pair_key(way, at.matrix.stride)))++)
        SW_PUSH(all->v->arena, &all->pending, at);
}

static bool straddles(uint64_t offset, uint64_t size)
{
    return size <= 16 ? offset % 16 + size > 16 : offset % 16 != 0;
}

/* `end` is where the members before it, and their padding, end. */
static bool check_member(layouts *all, placement at, uint32_t index, uint32_t offset, uint64_t *end)
{
    sw_validator *v = all->v;
    val_inst *inst = at.type->inst;
    val_type *type = member_type(v, at.type, index);
    matrix_layout matrix = matrix_layout_of(v, at.type, index);
    bool relaxed = at.rule != SCALAR && v->options.relax_block_layout &&
                   (is_vector(type) || type->opcode == SPV_OP_TYPE_VECTOR_ID_EXT);
    uint32_t alignment = alignment_of(all, type, matrix, relaxed ? SCALAR : at.rule);
    uint64_t size = size_of(all, type, matrix);
    if (offset % alignment)
        return sw_report(v, inst, NULL,
                         "member %u is at offset %u, but the %s layout wants it aligned to %u bytes", index,
                         offset, rule_names[at.rule], alignment);
    if (offset < *end)
        return sw_report(
            v, inst, NULL,
            "member %u at offset %u overlaps the one before, which takes up to offset %llu in the %s layout",
            index, offset, (unsigned long long)*end, rule_names[at.rule]);
    if (relaxed && straddles((uint64_t)at.phase + offset, size))
        return sw_report(
            v, inst, NULL,
            "member %u, a vector at offset %u, straddles a 16-byte boundary, which takes the scalar layout",
            index, offset);
    place(all, (placement){type, inst, matrix, at.rule, at.phase + offset});
    *end = offset + size;
    if (at.rule != SCALAR && (type->opcode == SPV_OP_TYPE_ARRAY || is_struct(type)))
        *end = sw_align_up(*end, alignment);
    return true;
}

static bool check_struct(layouts *all, placement at)
{
    sw_validator *v = all->v;
    all->members.count = 0;
    for (uint32_t i = 0; i < at.type->count; i++) {
        val_decoration *offset = member_decoration_of(v, at.type->id, i, SPV_DECORATION_OFFSET);
        if (offset)
            SW_PUSH(v->arena, &all->members, sw_pair_key(offset->value, i));
        else if (!has_offset(v, at.type, i))
            return sw_report(v, at.type->inst, NULL, "member %u needs an Offset decoration", i);
    }
    sw_sort_keys(&all->members);
    uint64_t end = 0;
    SW_EACH (key, &all->members) {
        uint32_t index = (uint32_t)*key;
        if (member_type(v, at.type, index)->opcode == SPV_OP_TYPE_RUNTIME_ARRAY &&
            key != &SW_LAST(&all->members))
            return sw_report(v, at.type->inst, "VUID-StandaloneSpirv-OpTypeRuntimeArray-04680",
                             "member %u is a runtime array, so it must have the highest offset", index);
        if (!check_member(all, at, index, (uint32_t)(*key >> 32), &end))
            return false;
    }
    return true;
}

static bool check_array(layouts *all, placement at)
{
    sw_validator *v = all->v;
    val_decoration *decoration = decoration_of(v, at.type->id, SPV_DECORATION_ARRAY_STRIDE);
    uint32_t stride = value_of(decoration), alignment = alignment_of(all, at.type, at.matrix, at.rule);
    uint64_t size = size_of(all, at.type->element, at.matrix);
    if (decoration_of(v, at.type->id, SPV_DECORATION_ARRAY_STRIDE_ID_EXT))
        return true;
    if (decoration && (stride == 0 || stride % alignment))
        return sw_report(v, at.type->inst, NULL,
                         "the array's stride is %u, but the %s layout wants a multiple of %u above zero",
                         stride, rule_names[at.rule], alignment);
    if (!decoration && size)
        return sw_report(v, at.type->inst, NULL, "this array needs an ArrayStride decoration");
    if (stride < size)
        return sw_report(v, at.type->inst, NULL, "the array's stride is %u, but an element takes %llu bytes",
                         stride, (unsigned long long)size);
    for (uint32_t i = 0; i < SW_MAX(SW_MIN(at.type->count, 16), 1) && (i == 0 || i * stride % 16); i++)
        place(all, (placement){at.type->element, at.holder, at.matrix, at.rule, at.phase + i * stride});
    return true;
}

static void check_layout(layouts *all, val_inst *user, val_type *type, alignment_rule rule)
{
    sw_validator *v = all->v;
    if (v->options.skip_block_layout)
        return;
    place(all, (placement){.type = type, .holder = user, .rule = rule});
    while (all->pending.count) {
        placement at = SW_POP(&all->pending);
        uint32_t alignment = alignment_of(all, at.type, at.matrix, at.rule);
        if (is_struct(at.type))
            check_struct(all, at);
        else if (is_array(at.type))
            check_array(all, at);
        else if (at.matrix.stride % alignment)
            sw_report(v, at.holder, NULL,
                      "a matrix in it has the stride %u, but the %s layout wants a multiple of %u",
                      at.matrix.stride, rule_names[at.rule], alignment);
    }
}

static alignment_rule rule_for(const sw_validator *v, uint32_t storage, val_type *type)
{
    const sw_validate_options *options = &v->options;
    if (storage == SPV_STORAGE_CLASS_WORKGROUP ? options->workgroup_scalar_block_layout
                                               : options->scalar_block_layout)
        return SCALAR;
    bool uniform =
        storage == SPV_STORAGE_CLASS_UNIFORM && !decoration_of(v, type->id, SPV_DECORATION_BUFFER_BLOCK);
    return uniform && !options->uniform_buffer_standard_layout ? EXTENDED : BASE;
}

static void check_block(layouts *all, val_inst *variable, uint32_t storage)
{
    sw_validator *v = all->v;
    val_type *block = unarrayed(data_type(v, variable));
    const type_layout *layout = layout_of(all, block);
    if (!is_block(v, block) ||
        (storage != SPV_STORAGE_CLASS_UNIFORM && !decoration_of(v, block->id, SPV_DECORATION_BLOCK)))
        return;
    lack lacking = layout->offset.kind ? layout->offset : layout->stride;
    if (lacking.kind == SPV_DECORATION_ARRAY_STRIDE)
        sw_report(v, def_of(v, lacking.type), NULL,
                  "this array is in the block %s, so it needs an ArrayStride decoration",
                  sw_show_id(v, block->id));
    else if (lacking.kind)
        sw_report(v, def_of(v, lacking.type), NULL,
                  "member %u needs the decoration %s%s, as it is in the block %s", lacking.member,
                  show_decoration(lacking.kind),
                  lacking.kind == SPV_DECORATION_ROW_MAJOR ? " or ColMajor" : "", sw_show_id(v, block->id));
    else if (v->vulkan)
        check_layout(all, variable, block, rule_for(v, storage, block));
}

static void forbid_layout(sw_validator *v, val_inst *inst, val_type *type, uint32_t storage)
{
    if (v->vulkan && !sw_may_be_laid_out(v, storage) && sw_type_has(v, type, SW_HAS_LAYOUT))
        sw_report(v, inst, "VUID-StandaloneSpirv-None-10684",
                  "%s has Block, Offset or stride decorations, which %s storage does not take; use a copy of "
                  "the type "
                  "without them",
                  sw_show_id(v, type->id), show_storage(storage));
}

/* An untyped pointer's memory is laid out as each instruction sees it. */
static void check_view(layouts *all, val_inst *inst, uint32_t word, val_type *type)
{
    sw_validator *v = all->v;
    val_type *pointer = type_at(v, inst, word);
    if (!v->vulkan || !is_untyped(pointer) ||
        sw_origin_of(v, word_at(inst, word))->opcode == SPV_OP_BUFFER_POINTER_EXT)
        return;
    forbid_layout(v, inst, type, pointer->storage);
    if (is_array_of_blocks(v, type))
        type = type->element;
    if (is_laid_out(v, pointer->storage))
        check_layout(all, inst, type, rule_for(v, pointer->storage, type));
}

static void check_instruction(layouts *all, val_inst *inst)
{
    sw_validator *v = all->v;
    if (is_variable(inst)) {
        uint32_t storage = word_at(inst, 3);
        forbid_layout(v, inst, data_type(v, inst), storage);
        forbid_layout(v, inst, result_type(v, inst), storage);
        if (is_laid_out(v, storage))
            check_block(all, inst, storage);
    } else if (is_untyped_chain(inst->opcode) || inst->opcode == SPV_OP_UNTYPED_ARRAY_LENGTH_KHR) {
        check_view(all, inst, 4, type_named(v, word_at(inst, 3)));
    } else if (is_access_chain(inst->opcode)) {
        /* The pointer's own stride is let pass: OpPtrAccessChain once needed it in every storage class. */
        forbid_layout(v, inst, result_type(v, inst)->element, result_type(v, inst)->storage);
        forbid_layout(v, inst, type_at(v, inst, 3)->element, result_type(v, inst)->storage);
    } else if (inst->opcode == SPV_OP_LOAD) {
        check_view(all, inst, 3, result_type(v, inst));
    } else if (inst->opcode == SPV_OP_STORE) {
        check_view(all, inst, 1, type_at(v, inst, 2));
    }
}

static bool has_values(const sw_validator *v, val_type *type)
{
    sw_spirv_use_list uses = uses_of(v, type->id);
    SW_EACH (use, &uses)
        if (user_of(v, use)->type == type->id)
            return true;
    return false;
}

void sw_check_block_layouts(sw_validator *v)
{
    layouts all = {
        .v = v, .types = SW_NEW(v->arena, type_layout, v->types.count), .seen = {.arena = v->arena}};
    val_type *first = v->types.records + 1, *end = v->types.records + v->types.count;
    bool in_code = false; /* can an instruction other than a variable break a rule? */
    for (val_type *type = first; type < end; type++)
        if (is_pointer(type)) /* it may be used before it is declared */
            measure(&all, type);
    for (val_type *type = first; type < end; type++) {
        if (!is_pointer(type))
            measure(&all, type);
        in_code |=
            v->vulkan && (is_untyped(type) || (is_pointer(type) && sw_type_has(v, type, SW_HAS_LAYOUT)));
    }
    for (val_type *type = first; type < end; type++)
        if (type->storage == SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER && has_values(v, type))
            check_layout(&all, type->inst, type->element, rule_for(v, type->storage, type->element));
    SW_SPIRV_EACH_INST (inst, v->module) {
        if (inst->block && !in_code)
            break;
        check_instruction(&all, inst);
    }
}
