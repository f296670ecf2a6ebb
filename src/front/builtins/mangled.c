/* mangled.c - finds an OpenCL C function from its Itanium C++ symbol.
 *
 * The call has its own types, so of the parameters only the first is read, for its sign and size. */
#include "front/builtins/mangled.h"

#include "front/builtins/work_items.h"

typedef enum recipe {
    /* These go by the start of the name, and check their own shapes. */
    DO_CONVERT,
    DO_LOAD,
    DO_STORE,
    DO_ATOMIC,
    DO_GROUP,
    /* These go by the whole. */
    DO_POSITION,
    DO_LANE_MASK,
    DO_BARRIER,
    DO_FENCE,
    DO_COMPARE,
    DO_CLASSIFY,
    DO_SIGN_BIT,
    DO_FOLD_SIGNS,
    DO_DOT,
    DO_COPY,
    DO_NARROW_POINTER,
    DO_POINTER_FENCE
} recipe;

#define FINITE 0x1f8 /* the classes between the infinities */

/* clang-format off */
static const struct function {
    char name[30], shape[9];
    uint8_t recipe;
    uint16_t detail;
} functions[] = {
    {"get_global_id",                 "i:w",     DO_POSITION,       SW_POSITION_GLOBAL_ID},
    {"get_local_id",                  "i:w",     DO_POSITION,       SW_POSITION_LOCAL_ID},
    {"get_group_id",                  "i:w",     DO_POSITION,       SW_POSITION_WORKGROUP_ID},
    {"get_global_offset",             "i:w",     DO_POSITION,       SW_POSITION_GLOBAL_OFFSET},
    {"get_global_size",               "i:w",     DO_POSITION,       SW_POSITION_GLOBAL_SIZE},
    {"get_local_size",                "i:w",     DO_POSITION,       SW_POSITION_WORKGROUP_SIZE},
    {"get_enqueued_local_size",       "i:w",     DO_POSITION,       SW_POSITION_WORKGROUP_SIZE},
    {"get_num_groups",                "i:w",     DO_POSITION,       SW_POSITION_WORKGROUP_COUNT},
    {"get_work_dim",                  "i:",      DO_POSITION,       SW_POSITION_DIMENSIONS},
    {"get_global_linear_id",          "i:",      DO_POSITION,       SW_POSITION_GLOBAL_INDEX},
    {"get_local_linear_id",           "i:",      DO_POSITION,       SW_POSITION_LOCAL_INDEX},
    {"get_sub_group_id",              "i:",      DO_POSITION,       SW_POSITION_SUBGROUP_ID},
    {"get_num_sub_groups",            "i:",      DO_POSITION,       SW_POSITION_SUBGROUP_COUNT},
    {"get_enqueued_num_sub_groups",   "i:",      DO_POSITION,       SW_POSITION_SUBGROUP_COUNT},
    {"get_sub_group_size",            "i:",      DO_POSITION,       SW_POSITION_SUBGROUP_ITEMS},
    {"get_max_sub_group_size",        "i:",      DO_POSITION,       SW_POSITION_SUBGROUP_SIZE},
    {"get_sub_group_local_id",        "i:",      DO_POSITION,       SW_POSITION_SUBGROUP_LANE},
    {"get_sub_group_eq_mask",         "w:",      DO_LANE_MASK,      SW_EQUAL},
    {"get_sub_group_ge_mask",         "w:",      DO_LANE_MASK,      SW_GREATER_OR_EQUAL},
    {"get_sub_group_gt_mask",         "w:",      DO_LANE_MASK,      SW_GREATER},
    {"get_sub_group_le_mask",         "w:",      DO_LANE_MASK,      SW_LESS_OR_EQUAL},
    {"get_sub_group_lt_mask",         "w:",      DO_LANE_MASK,      SW_LESS},
    {"barrier",                       "v:w",     DO_BARRIER,        0},
    {"wait_group_events",             "v:wp",    DO_BARRIER,        0},
    {"mem_fence",                     "v:w",     DO_FENCE,          SW_ACQUIRE_RELEASE},
    {"read_mem_fence",                "v:w",     DO_FENCE,          SW_ACQUIRE},
    {"write_mem_fence",               "v:w",     DO_FENCE,          SW_RELEASE},
    {"isequal",                       "i:ff",    DO_COMPARE,        SW_EQUAL},
    {"isnotequal",                    "i:ff",    DO_COMPARE,        SW_NOT_EQUAL | SW_UNORDERED},
    {"isgreater",                     "i:ff",    DO_COMPARE,        SW_GREATER},
    {"isgreaterequal",                "i:ff",    DO_COMPARE,        SW_GREATER_OR_EQUAL},
    {"isless",                        "i:ff",    DO_COMPARE,        SW_LESS},
    {"islessequal",                   "i:ff",    DO_COMPARE,        SW_LESS_OR_EQUAL},
    {"islessgreater",                 "i:ff",    DO_COMPARE,        SW_NOT_EQUAL},
    {"isordered",                     "i:ff",    DO_COMPARE,        SW_ORDERED},
    {"isunordered",                   "i:ff",    DO_COMPARE,        SW_UNORDERED},
    {"isfinite",                      "i:f",     DO_CLASSIFY,       FINITE},
    {"isinf",                         "i:f",     DO_CLASSIFY,       SW_CLASS_NEGATIVE_INFINITY | SW_CLASS_POSITIVE_INFINITY},
    {"isnan",                         "i:f",     DO_CLASSIFY,       SW_CLASS_SIGNALLING_NAN | SW_CLASS_QUIET_NAN},
    {"isnormal",                      "i:f",     DO_CLASSIFY,       SW_CLASS_NEGATIVE_NORMAL | SW_CLASS_POSITIVE_NORMAL},
    {"signbit",                       "i:f",     DO_SIGN_BIT,       0},
    {"any",                           "w:i",     DO_FOLD_SIGNS,     SW_OP_OR},
    {"all",                           "w:i",     DO_FOLD_SIGNS,     SW_OP_AND},
    {"dot",                           "f:ff",    DO_DOT,            0},
    {"async_work_group_copy",         "?:ppi?",  DO_COPY,           0},
    {"async_work_group_strided_copy", "?:ppii?", DO_COPY,           1},
    {"__to_global",                   "p:p",     DO_NARROW_POINTER, 0},
    {"__to_local",                    "p:p",     DO_NARROW_POINTER, 0},
    {"__to_private",                  "p:p",     DO_NARROW_POINTER, 0},
    {"get_fence",                     "w:p",     DO_POINTER_FENCE,  0},
    {"convert_",                      "",        DO_CONVERT,        0},
    {"vload",                         "",        DO_LOAD,           0},
    {"vstore",                        "",        DO_STORE,          0},
    {"atomic_",                       "",        DO_ATOMIC,         0},
    {"atom_",                         "",        DO_ATOMIC,         0},
    {"sub_group_",                    "",        DO_GROUP,          SW_SCOPE_SUBGROUP},
    {"work_group_",                   "",        DO_GROUP,          SW_SCOPE_WORKGROUP}};
/* clang-format on */

/* 0 if there is none. */
static uint32_t take_number(sw_string *text)
{
    uint32_t number = 0;
    for (; text->length && *text->text >= '0' && *text->text <= '9' && number < 1000;
         text->text++, text->length--)
        number = 10 * number + (uint32_t)(*text->text - '0');
    return number;
}

static sw_string take_name(sw_string *text)
{
    size_t length = take_number(text);
    sw_string name = {text->text, SW_MIN(length, text->length)};
    *text = (sw_string){name.text + name.length, text->length - name.length};
    return name;
}

static sw_mangled demangle(sw_string symbol)
{
    static const struct {
        char code[3], kind;
        uint8_t bytes;
    } scalars[] = {{"c", 's', 1}, {"a", 's', 1}, {"h", 'u', 1}, {"s", 's', 2},  {"t", 'u', 2}, {"i", 's', 4},
                   {"j", 'u', 4}, {"l", 's', 8}, {"m", 'u', 8}, {"Dh", 'f', 2}, {"f", 'f', 4}, {"d", 'f', 8}};
    sw_string rest = symbol;
    if (!take_prefix(&rest, "_Z")) /* so that a C function such as `sin` is not taken for OpenCL's */
        return (sw_mangled){
            sw_string_is(symbol, "printf") || take_prefix(&rest, "__to_") ? symbol : sw_string_of(""), 0, 0};
    sw_mangled found = {.name = take_name(&rest)};
    for (bool more = true; more;) {
        more = take_prefix(&rest, "P") || take_prefix(&rest, "V") || take_prefix(&rest, "K") ||
               take_prefix(&rest, "r");
        if (take_prefix(&rest, "U"))
            more = take_name(&rest).length > 0;
    }
    uint32_t lanes = take_prefix(&rest, "Dv") ? take_number(&rest) : 1;
    (void)take_prefix(&rest, "_");
    for (size_t i = 0; i < SW_COUNT_OF(scalars) && !found.kind; i++)
        if (take_prefix(&rest, scalars[i].code))
            found = (sw_mangled){found.name, scalars[i].kind, scalars[i].bytes * (lanes == 3 ? 4 : lanes)};
    return found;
}

static const struct function *find_function(sw_mangled *symbol)
{
    for (const struct function *row = functions;
         symbol->name.length && row < functions + SW_COUNT_OF(functions); row++)
        if (row->name[0] == symbol->name.text[0] &&
            (row->recipe < DO_POSITION ? take_prefix(&symbol->name, row->name)
                                       : sw_string_is(symbol->name, row->name)))
            return row;
    return NULL;
}

/* SW_OPENCL_ROW_COUNT if there is none. */
static uint32_t find_instruction(sw_mangled symbol)
{
    for (uint32_t number = 0; symbol.name.length && number < SW_OPENCL_ROW_COUNT; number++) {
        const sw_opencl_row *row = &sw_opencl_rows[number];
        char kind = row->shape[2];
        if (row->name[0] == symbol.name.text[0] && sw_string_is(symbol.name, row->name) &&
            (kind == symbol.kind || !strchr("suf", kind)))
            return number;
    }
    return SW_OPENCL_ROW_COUNT;
}

bool sw_is_opencl_function(sw_string symbol)
{
    sw_mangled found = demangle(symbol);
    return find_function(&found) || find_instruction(found) < SW_OPENCL_ROW_COUNT;
}

bool sw_fits_scalar_shape(const sw_builtin_call *call, const char *shape)
{
    for (uint32_t i = 0; i < call->operand_count; i++)
        if (call->operands[i].count != 1)
            return false;
    return call->count <= 1 && sw_fits_shape(call, shape);
}

/* SPIR-V's number for a suffix such as _rtz, or -1. */
static int take_rounding(sw_string *name)
{
    static const char suffixes[][5] = {"_rte", "_rtz", "_rtp", "_rtn"};
    for (int mode = 0; mode < (int)SW_COUNT_OF(suffixes); mode++)
        if (take_prefix(name, suffixes[mode]))
            return mode;
    return -1;
}

static bool convert(sw_builtin_call *call, sw_mangled symbol)
{
    sw_string rest = symbol.name;
    sw_conversion how = {call->type, .from_signed = symbol.kind == 's',
                         .to_signed = !take_prefix(&rest, "u")};
    while (rest.length && *rest.text != '_') /* the call has the type */
        rest = (sw_string){rest.text + 1, rest.length - 1};
    how.saturates = take_prefix(&rest, "_sat");
    int mode = take_rounding(&rest);
    how.rounding = mode >= 0             ? sw_rounding_of_mode((uint32_t)mode)
                   : sw_is_float(how.to) ? SW_ROUND_TO_EVEN
                                         : SW_ROUND_TO_ZERO;
    if (rest.length || !(sw_fits_shape(call, "f:T") || sw_fits_shape(call, "i:T")) ||
        call->operands[0].count != call->count)
        return false;
    for (uint32_t i = 0; i < call->count; i++)
        call->results[i] = sw_convert_number(call->builder, how, call->operands[0].parts[i]);
    return true;
}

/* OpenCL.std has as a literal what these names have in them. */
static bool load_or_store(sw_builtin_call *call, sw_string rest, bool stores)
{
    bool is_aligned = take_prefix(&rest, "a"), of_halves = take_prefix(&rest, "_half");
    (void)take_number(&rest);
    int mode = take_rounding(&rest);
    if (rest.length || call->operand_count != (stores ? 3U : 2U))
        return false;
    sw_value literal =
        sw_constant(call->builder->function, SW_TYPE_I32, stores ? (uint32_t)SW_MAX(mode, 0) : call->count);
    sw_builtin_operand operands[4];
    memcpy(operands, call->operands, call->operand_count * sizeof *operands);
    operands[call->operand_count] = (sw_builtin_operand){&literal, 1};
    sw_builtin_call instruction = *call;
    instruction.operands = operands;
    instruction.operand_count += of_halves || !stores;
    instruction.number = stores ? (is_aligned  ? OPENCL(VSTOREA_HALFN_R)
                                   : of_halves ? OPENCL(VSTORE_HALFN_R)
                                               : OPENCL(VSTOREN))
                                : (is_aligned  ? OPENCL(VLOADA_HALFN)
                                   : of_halves ? OPENCL(VLOAD_HALFN)
                                               : OPENCL(VLOADN));
    if (sw_opencl_builtin(&instruction))
        return false;
    memcpy(call->results, instruction.results, sizeof call->results);
    return true;
}

/* Beyond the third axis, sizes are 1 and the rest 0. */
static sw_value position(sw_builtin_call *call, sw_position which)
{
    sw_builder *builder = call->builder;
    sw_value result = sw_constant(builder->function, call->type, which >= SW_POSITION_WORKGROUP_SIZE);
    uint64_t known = 0;
    bool is_known =
        call->operand_count == 0 || sw_is_constant(builder->function, scalar_operand(call, 0), &known);
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (is_known && axis != known)
            continue;
        sw_value value =
            sw_resize(builder, SW_OP_ZERO_EXTEND, call->type, sw_work_item_value(builder, which, axis));
        result =
            is_known
                ? value
                : sw_select(builder,
                            sw_compare_with(builder, SW_OP_UCOMPARE, SW_EQUAL, scalar_operand(call, 0), axis),
                            value, result);
    }
    return result;
}

/* True is 1 for a scalar, and all ones in a vector. */
static bool relate(sw_builtin_call *call, const struct function *row)
{
    sw_builder *builder = call->builder;
    sw_builtin_operand a = call->operands[0], b = call->operands[call->operand_count - 1];
    if (a.count != call->count || b.count != call->count)
        return false;
    for (uint32_t i = 0; i < call->count; i++) {
        sw_value holds = row->recipe == DO_COMPARE ? compared(builder, a.parts[i], row->detail, b.parts[i])
                         : row->recipe == DO_CLASSIFY
                             ? sw_binary_with(builder, SW_OP_FCLASS, a.parts[i], row->detail)
                             : is_negative(builder, to_bits(builder, a.parts[i]));
        call->results[i] =
            sw_convert(builder, call->count > 1 ? SW_OP_SIGN_EXTEND : SW_OP_ZERO_EXTEND, call->type, holds);
    }
    return true;
}

static sw_value fold_signs(sw_builder *builder, sw_op op, sw_builtin_operand a)
{
    sw_value all = a.parts[0];
    for (uint32_t i = 1; i < a.count; i++)
        all = sw_binary(builder, op, all, a.parts[i]);
    return sw_convert(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, is_negative(builder, all));
}

/* The event means nothing, as the copy is over for this work-item when the call returns. */
static sw_value copy(sw_builtin_call *call, sw_mangled symbol, bool is_strided)
{
    sw_builder *builder = call->builder;
    if (!sw_is_power_of_two(symbol.bytes))
        return 0;
    sw_value count = sw_resize(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I64, scalar_operand(call, 2));
    sw_value stride = is_strided ? sw_resize(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I64, scalar_operand(call, 3))
                                 : bits_like(builder, count, 1);
    sw_copy_as_group(builder, call->functions,
                     &(sw_group_copy){scalar_operand(call, 0), scalar_operand(call, 1), count, stride,
                                      symbol.bytes, symbol.bytes});
    return sw_constant(builder->function, call->type, 0);
}

static sw_value leads_to(sw_builder *builder, sw_value generic, sw_space space)
{
    sw_value high = sw_unary(builder, SW_OP_HIGH_HALF, to_bits(builder, generic));
    return sw_compare(builder, SW_OP_UCOMPARE, SW_EQUAL, high,
                      sw_floating(builder->function, SW_OP_APERTURE, SW_TYPE_I32, space));
}

static sw_value narrow_pointer(sw_builder *builder, sw_type to, sw_value generic)
{
    sw_value null = sw_constant(builder->function, to, sw_null_bits(to)),
             cast = sw_convert(builder, SW_OP_SPACE_CAST, to, generic);
    if (sw_type_bits(to) == 32)
        return sw_select(builder, leads_to(builder, generic, sw_pointer_space(to)), cast, null);
    cast = sw_select(builder, leads_to(builder, generic, SW_SPACE_WORKGROUP), null, cast);
    return sw_select(builder, leads_to(builder, generic, SW_SPACE_PRIVATE), null, cast);
}

/* CLK_LOCAL_MEM_FENCE is 1, and CLK_GLOBAL_MEM_FENCE 2. */
static sw_value fence_for(sw_builder *builder, sw_value generic)
{
    sw_value is_local =
        sw_convert(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, leads_to(builder, generic, SW_SPACE_WORKGROUP));
    return sw_binary(builder, SW_OP_SUB, bits_like(builder, is_local, 2), is_local);
}

/* 0 if the types are wrong. */
static sw_value scalar_result(sw_builtin_call *call, const struct function *row, sw_mangled symbol)
{
    sw_builder *builder = call->builder;
    const sw_builtin_operand *args = call->operands;
    switch (row->recipe) {
    case DO_POSITION: return position(call, row->detail);
    case DO_FOLD_SIGNS: return fold_signs(builder, row->detail, args[0]);
    case DO_DOT:
        builder->permissions |= SW_MAY_CONTRACT;
        return args[0].count == args[1].count ? sw_dot_product(builder, args[0], args[1]) : 0;
    case DO_COPY: return copy(call, symbol, row->detail);
    default:
        if (type_of(builder, args[0].parts[0]) != SW_TYPE_GENERIC_POINTER)
            return 0;
        return row->recipe == DO_POINTER_FENCE ? fence_for(builder, args[0].parts[0])
                                               : narrow_pointer(builder, call->type, args[0].parts[0]);
    }
}

static bool follow_recipe(sw_builtin_call *call, const struct function *row, sw_mangled symbol)
{
    if (row->shape[0] && !sw_fits_shape(call, row->shape))
        return false;
    switch (row->recipe) {
    case DO_CONVERT: return convert(call, symbol);
    case DO_LOAD:
    case DO_STORE: return load_or_store(call, symbol.name, row->recipe == DO_STORE);
    case DO_ATOMIC: return sw_opencl_atomic(call, symbol);
    case DO_GROUP: return sw_opencl_group(call, symbol, row->detail);
    case DO_LANE_MASK: return sw_opencl_lane_mask(call, row->detail);
    case DO_BARRIER: sw_fenced_barrier(call->builder, SW_SCOPE_WORKGROUP, SW_SCOPE_WORKGROUP); return true;
    case DO_FENCE: return sw_opencl_fence(call, row->detail);
    case DO_COMPARE:
    case DO_CLASSIFY:
    case DO_SIGN_BIT: return relate(call, row);
    default: return call->count == 1 && (call->results[0] = scalar_result(call, row, symbol)) != 0;
    }
}

const char *sw_opencl_function(sw_builtin_call *call, sw_string symbol)
{
    sw_mangled found = demangle(symbol);
    const struct function *row = find_function(&found);
    uint16_t permissions = call->builder->permissions;
    const char *refusal = NULL;
    if (!row) {
        call->number = find_instruction(found);
        refusal = sw_opencl_builtin(call);
    } else if (!follow_recipe(call, row, found)) {
        refusal = "this OpenCL built-in function is not supported, or not with these types";
    }
    call->builder->permissions = permissions;
    return refusal;
}
