/* opencl.c - checks a call of OpenCL.std against its row, and takes it apart into lanes. */
#include "front/builtins/opencl.h"

#define ROW(number, name, shape, way, op) [OPENCL(number)] = {name, shape, BY_##way, SW_OP_##op},
const sw_opencl_row sw_opencl_rows[SW_OPENCL_ROW_COUNT] = {
#include "front/builtins/opencl.def"
};

typedef struct bindings {
    sw_type first, second, floats;
} bindings;

static bool bind(sw_type *bound, sw_type type)
{
    *bound = *bound ? *bound : type;
    return *bound == type;
}

static bool fits_letter(bindings *bound, char letter, sw_type type, uint32_t count)
{
    bool is_whole = sw_is_integer(type) && type != SW_TYPE_I1;
    if (letter == 'v' || count == 0 || count > SW_MOST_BUILTIN_PARTS)
        return letter == 'v' && count == 0;
    switch (letter) {
    case 'w': return type == SW_TYPE_I32;
    case 'p': return sw_is_pointer(type) && count == 1;
    case 'f': return sw_is_float(type) && bind(&bound->floats, type);
    case 't': return (is_whole || sw_is_float(type)) && bind(&bound->floats, type);
    case 'I': return is_whole && bind(&bound->second, type);
    case 'T': return is_whole || sw_is_float(type);
    case 'b': return type == SW_TYPE_I1;
    case '?': return true;
    default: return is_whole && bind(&bound->first, type);
    }
}

bool sw_fits_shape(const sw_builtin_call *call, const char *shape)
{
    bindings bound = {0};
    size_t wanted = strcspn(shape + 2, "*");
    if (call->operand_count < wanted || (call->operand_count > wanted && !shape[2 + wanted]))
        return false;
    for (size_t i = 0; i < wanted; i++) {
        sw_builtin_operand operand = call->operands[i];
        if (operand.count == 0 ||
            !fits_letter(&bound, shape[2 + i], type_of(call->builder, operand.parts[0]), operand.count))
            return false;
    }
    return fits_letter(&bound, shape[0], call->type, call->count);
}

static sw_value on_lane(sw_opencl_lane *lane, const sw_opencl_row *row)
{
    sw_builtin_call *call = lane->call;
    if (row->way == BY_INTEGER)
        return sw_opencl_integer(lane);
    if (row->way == BY_FLOAT)
        return sw_opencl_float(lane);
    if (row->way == BY_LIBRARY && (!row->op || call->type == SW_TYPE_F64))
        return sw_call_library(lane, call->number);
    return sw_build_list(call->builder, row->op, call->type, 0, lane->args, call->operand_count);
}

static bool by_lanes(sw_builtin_call *call, const sw_opencl_row *row)
{
    sw_value seconds[SW_MOST_BUILTIN_PARTS];
    for (uint32_t i = 0; i < call->operand_count; i++)
        if (call->operands[i].count != 1 && call->operands[i].count != call->count)
            return false;
    sw_opencl_lane lane = {.call = call};
    for (uint32_t index = 0; index < call->count; index++) {
        for (uint32_t i = 0; i < call->operand_count; i++)
            lane.args[i] = part_of(call->operands[i], index);
        call->results[index] = on_lane(&lane, row);
        if (!call->results[index])
            return false;
        seconds[index] = lane.second;
    }
    if (lane.second) {
        unsigned bytes = bits_of(call->builder, lane.second) / 8 * (call->count == 3 ? 4 : call->count);
        sw_store_parts(call->builder, lane.args[call->operand_count - 1],
                       (sw_builtin_operand){seconds, call->count}, bytes);
    }
    return true;
}

const char *sw_opencl_builtin(sw_builtin_call *call)
{
    if (call->number >= SW_OPENCL_ROW_COUNT || !sw_opencl_rows[call->number].name[0])
        return "this instruction of OpenCL.std is not supported";
    const sw_opencl_row *row = &sw_opencl_rows[call->number];
    if (!sw_fits_shape(call, row->shape))
        return SW_WRONG_BUILTIN_TYPES;
    if (row->way == BY_PRINTING)
        return sw_opencl_printf(call);
    bool is_done = row->way == BY_GEOMETRY ? sw_opencl_geometry(call)
                   : row->way == BY_MOVING ? sw_opencl_move(call)
                                           : by_lanes(call, row);
    return is_done ? NULL : SW_WRONG_BUILTIN_TYPES;
}
