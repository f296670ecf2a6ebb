/* types.c - making each type once, laying it out as AMDGPU's data layout does, and naming it in messages. */
#include "front/llvm/types.h"

#include "base/buffer.h"

enum { NOT_LAID_OUT, BEING_LAID_OUT, LAID_OUT };
enum { LONGEST_TYPE_TEXT = 100 };

/* The first rows are in llvm_basic_type's order. A part of `void` marks what Seawall cannot hold. */
const llvm_basic_row sw_llvm_basic_types[BASIC_LIMIT] = {
    {"float", KIND_FLOAT, SW_TYPE_F32, 32},      {"half", KIND_FLOAT, SW_TYPE_F16, 16},
    {"void", KIND_UNSIZED, SW_TYPE_VOID, 0},     {"double", KIND_FLOAT, SW_TYPE_F64, 64},
    {"bfloat", KIND_FLOAT, SW_TYPE_I16, 16},     {"label", KIND_UNSIZED, SW_TYPE_VOID, 0},
    {"metadata", KIND_UNSIZED, SW_TYPE_VOID, 0}, {"token", KIND_INTEGER, SW_TYPE_VOID, 8},
    {"fp128", KIND_FLOAT, SW_TYPE_VOID, 128},    {"ppc_fp128", KIND_FLOAT, SW_TYPE_VOID, 128},
    {"x86_fp80", KIND_FLOAT, SW_TYPE_VOID, 80},  {"target", KIND_INTEGER, SW_TYPE_VOID, 64},
};

/* By AMDGPU's numbers. */
static const struct address_space {
    uint8_t part, bits;
} address_spaces[] = {
    {SW_TYPE_GENERIC_POINTER, 64},
    {SW_TYPE_GLOBAL_POINTER, 64},
    {SW_TYPE_VOID, 32},
    {SW_TYPE_WORKGROUP_POINTER, 32},
    {SW_TYPE_CONSTANT_POINTER, 64},
    {SW_TYPE_PRIVATE_POINTER, 32},
    {SW_TYPE_VOID, 32},
    {SW_TYPE_VOID, 160},
    {SW_TYPE_VOID, 128},
    {SW_TYPE_VOID, 192},
};

static const struct address_space spir_spaces[] = {
    {SW_TYPE_PRIVATE_POINTER, 32},   {SW_TYPE_GLOBAL_POINTER, 64},  {SW_TYPE_CONSTANT_POINTER, 64},
    {SW_TYPE_WORKGROUP_POINTER, 32}, {SW_TYPE_GENERIC_POINTER, 64},
};

llvm_type *sw_llvm_new_type(llvm_types *types, llvm_type type)
{
    llvm_type *made = sw_copy(types->arena, &type, 1, sizeof type);
    SW_PUSH(types->arena, &types->all, made);
    made->id = types->all.count;
    return made;
}

static void finish_layout(llvm_type *type, uint64_t size, uint64_t part_count)
{
    type->size = sw_align_up(size, type->alignment);
    type->part_count = (uint32_t)SW_MIN(part_count, LLVM_MOST_PARTS + 1);
    type->has_values = !type->lacking && part_count <= LLVM_MOST_PARTS;
    type->layout = LAID_OUT;
}

static uint32_t natural_alignment(uint64_t size)
{
    return 1U << SW_MIN(sw_bit_length(size - 1), 31);
}

llvm_type *sw_llvm_new_scalar(llvm_types *types, llvm_kind kind, sw_type part, uint32_t bits)
{
    llvm_type *type = sw_llvm_new_type(
        types, (llvm_type){.kind = (uint8_t)kind, .part = (uint8_t)part, .bits = bits, .lanes = 1});
    uint32_t size = (bits + 7) / 8;
    type->lane = type;
    type->lacking = part == SW_TYPE_VOID ? type : NULL;
    type->alignment = natural_alignment(kind == KIND_INTEGER ? SW_MIN(size, 8) : size);
    finish_layout(type, size, bits > 64 ? 2 : 1);
    return type;
}

/* Holds the id of the one type that these three describe. */
static uint32_t *derived_slot(llvm_types *types, llvm_kind kind, uint32_t base, uint32_t number)
{
    return sw_map_slot(&types->derived, sw_pair_key(base << 3 | kind, number));
}

llvm_type *sw_llvm_basic_type(llvm_types *types, unsigned basic)
{
    const llvm_basic_row *row = &sw_llvm_basic_types[basic];
    if (!types->basic[basic]) {
        types->basic[basic] = row->bits ? sw_llvm_new_scalar(types, row->kind, row->part, row->bits)
                                        : sw_llvm_new_type(types, (llvm_type){.kind = row->kind});
        types->basic[basic]->name = sw_string_of(row->name);
    }
    return types->basic[basic];
}

llvm_type *sw_llvm_integer_type(llvm_types *types, uint32_t bits)
{
    if (bits <= LLVM_WIDEST_INTEGER) {
        if (!types->integers[bits])
            types->integers[bits] =
                sw_llvm_new_scalar(types, KIND_INTEGER, sw_integer_type(SW_MIN(bits, 64)), bits);
        return types->integers[bits];
    }
    uint32_t *id = derived_slot(types, KIND_INTEGER, 0, bits);
    if (!*id)
        *id = sw_llvm_new_scalar(types, KIND_INTEGER, SW_TYPE_VOID, bits)->id;
    return types->all.items[*id - 1];
}

static llvm_type *new_pointer(llvm_types *types, uint32_t space)
{
    struct address_space row = {SW_TYPE_VOID, 64};
    if (space < (types->is_spir ? SW_COUNT_OF(spir_spaces) : SW_COUNT_OF(address_spaces)))
        row = (types->is_spir ? spir_spaces : address_spaces)[space];
    llvm_type *type = sw_llvm_new_scalar(types, KIND_POINTER, row.part, row.bits);
    type->space = space;
    if (types->is_spir)
        type->size = type->alignment = 8;
    return type;
}

llvm_type *sw_llvm_pointer_type(llvm_types *types, uint32_t space)
{
    if (space < SW_COUNT_OF(types->pointers))
        return types->pointers[space] ? types->pointers[space]
                                      : (types->pointers[space] = new_pointer(types, space));
    uint32_t *id = derived_slot(types, KIND_POINTER, 0, space);
    if (!*id)
        *id = new_pointer(types, space)->id;
    return types->all.items[*id - 1];
}

llvm_type *sw_llvm_derived_type(llvm_types *types, llvm_kind kind, llvm_type *element, uint64_t count)
{
    /* Arrays of 2^32 elements or more share a slot. They only ever serve to compute addresses. */
    uint32_t *id = derived_slot(types, kind, element->id, (uint32_t)SW_MIN(count, UINT32_MAX));
    if (!*id || types->all.items[*id - 1]->count != count)
        *id = sw_llvm_new_type(types, (llvm_type){.kind = (uint8_t)kind, .element = element, .count = count})
                  ->id;
    return types->all.items[*id - 1];
}

llvm_type *sw_llvm_vector_type(llvm_types *types, llvm_type *lane, uint32_t lanes)
{
    llvm_type *type = types->latest_vector;
    if (type && type->lane == lane && type->lanes == lanes)
        return type;
    type = sw_llvm_derived_type(types, KIND_VECTOR, lane, lanes);
    uint64_t size = ((uint64_t)lanes * lane->bits + 7) / 8;
    type->lane = lane;
    type->lanes = lanes;
    type->lacking = is_padded(lane) ? type : lane->lacking;
    type->alignment = natural_alignment(size);
    finish_layout(type, size, (uint64_t)lanes * lane->part_count);
    return types->latest_vector = type;
}

llvm_type *sw_llvm_type_like(llvm_types *types, const llvm_type *shape, llvm_type *scalar)
{
    return shape->kind == KIND_VECTOR ? sw_llvm_vector_type(types, scalar, shape->lanes) : scalar;
}

void sw_llvm_set_members(llvm_types *types, llvm_type *type, const llvm_member *members, uint32_t count,
                         bool packed)
{
    type->members = sw_copy(types->arena, members, count, sizeof *members);
    type->count = count;
    type->is_packed = packed;
}

/* A list of members gets its number from that of the list without its last member. */
llvm_type *sw_llvm_struct_type(llvm_types *types, const llvm_member *members, uint32_t count, bool packed)
{
    uint32_t list = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *longer = sw_map_slot(&types->member_lists, sw_pair_key(list, members[i].type->id));
        list = *longer ? *longer : (*longer = types->member_lists.count);
    }
    uint32_t *id = derived_slot(types, KIND_STRUCT, packed, list);
    if (!*id) {
        llvm_type *type = sw_llvm_new_type(types, (llvm_type){.kind = KIND_STRUCT});
        sw_llvm_set_members(types, type, members, count, packed);
        *id = type->id;
    }
    return types->all.items[*id - 1];
}

llvm_type *sw_llvm_pair_type(llvm_types *types, llvm_type *first, llvm_type *second)
{
    return sw_llvm_struct_type(types, (llvm_member[]){{.type = first}, {.type = second}}, 2, false);
}

/* Layout */

void sw_llvm_fail_too_deep(const llvm_types *types, sw_place place)
{
    sw_fail(types->arena->context, SW_UNSUPPORTED, place, "types nested more than %d deep are not supported",
            LLVM_DEEPEST_NESTING);
}

static bool lay_out_member(llvm_types *types, llvm_type *whole, llvm_type *member, sw_place place)
{
    if (!sw_llvm_lay_out(types, member, place))
        return false;
    if (member->depth >= LLVM_DEEPEST_NESTING)
        sw_llvm_fail_too_deep(types, place);
    whole->depth = (uint8_t)SW_MAX(whole->depth, member->depth + 1);
    whole->alignment = SW_MAX(whole->alignment, whole->is_packed ? 1 : member->alignment);
    whole->lacking = whole->lacking ? whole->lacking : member->lacking;
    return true;
}

static uint64_t capped_product(uint64_t a, uint64_t b)
{
    return b && a > LLVM_HUGE / b ? LLVM_HUGE : a * b;
}

static bool lay_out_array(llvm_types *types, llvm_type *type, sw_place place)
{
    if (!lay_out_member(types, type, type->element, place))
        return false;
    finish_layout(type, capped_product(type->count, type->element->size),
                  capped_product(type->count, type->element->part_count));
    return true;
}

static bool lay_out_struct(llvm_types *types, llvm_type *type, sw_place place)
{
    uint64_t size = 0, parts = 0;
    for (llvm_member *member = type->members; member != type->members + type->count; member++) {
        if (!lay_out_member(types, type, member->type, place))
            return false;
        member->offset = sw_align_up(size, type->is_packed ? 1 : member->type->alignment);
        member->first_part = (uint32_t)parts;
        size = SW_MIN(member->offset + member->type->size, LLVM_HUGE);
        parts += member->type->part_count;
    }
    finish_layout(type, size, parts);
    return true;
}

bool sw_llvm_lay_out(llvm_types *types, llvm_type *type, sw_place place)
{
    /* One that is left unfinished has no size: it holds itself, or something that has none. */
    if (type->layout != NOT_LAID_OUT || (type->kind != KIND_ARRAY && !type->members))
        return type->layout == LAID_OUT;
    if (++types->depth > LLVM_DEEPEST_NESTING)
        sw_llvm_fail_too_deep(types, place);
    type->layout = BEING_LAID_OUT;
    type->alignment = 1;
    bool sized =
        type->kind == KIND_ARRAY ? lay_out_array(types, type, place) : lay_out_struct(types, type, place);
    types->depth--;
    return sized;
}

/* Text */

static void print_type(sw_buffer *out, const llvm_type *type)
{
    if (out->count > LONGEST_TYPE_TEXT || type->kind == KIND_FUNCTION) {
        sw_append_text(out, type->kind == KIND_FUNCTION ? "function" : "...");
    } else if (type->name.text) {
        sw_print(out, "%s%.*s", type->is_named ? "%" : "", TOKEN_ARGS(type->name));
    } else if (type->kind == KIND_INTEGER) {
        sw_print(out, "i%u", type->bits);
    } else if (type->kind == KIND_POINTER) {
        sw_append_text(out, "ptr");
        if (type->space)
            sw_print(out, " addrspace(%u)", type->space);
    } else if (type->kind == KIND_STRUCT) {
        sw_append_text(out, type->is_packed ? "<{" : "{");
        for (uint32_t i = 0; i < type->count && out->count <= LONGEST_TYPE_TEXT; i++) {
            sw_append_text(out, i ? ", " : " ");
            print_type(out, type->members[i].type);
        }
        sw_append_text(out, type->is_packed ? " }>" : " }");
    } else {
        sw_print(out, "%c%llu x ", type->lane ? '<' : '[', (unsigned long long)type->count);
        print_type(out, type->element);
        sw_append_text(out, type->lane ? ">" : "]");
    }
}

const char *sw_llvm_type_text(const llvm_types *types, const llvm_type *type)
{
    sw_buffer out = {.arena = types->arena};
    print_type(&out, type);
    return sw_buffer_text(&out);
}
