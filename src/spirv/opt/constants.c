/* constants.c - reading and making vectors and other composites of constants. */
#include "spirv/opt/fold.h"

sw_opt_shape sw_opt_shape_of(const sw_optimiser *o, uint32_t type)
{
    const sw_edit_inst *def = sw_edit_def(o->editor, type);
    sw_opt_shape shape = {SW_TYPE_VOID, type, 1};
    if (def->opcode == SPV_OP_TYPE_VECTOR && def->words[3] <= SW_OPT_MOST_LANES) {
        shape = (sw_opt_shape){SW_TYPE_VOID, def->words[2], def->words[3]};
        def = sw_edit_def(o->editor, shape.scalar);
    }
    uint32_t width = sw_edit_word(def, 2);
    if (def->opcode == SPV_OP_TYPE_BOOL)
        shape.type = SW_TYPE_I1;
    else if (def->opcode == SPV_OP_TYPE_INT && o->int_widths & width && sw_is_power_of_two(width))
        shape.type = sw_integer_type(width);
    else if (def->opcode == SPV_OP_TYPE_FLOAT && o->float_widths & width && def->count == 3)
        shape.type = width == 16 ? SW_TYPE_F16 : width == 32 ? SW_TYPE_F32 : SW_TYPE_F64;
    return shape;
}

bool sw_opt_read_lanes(const sw_optimiser *o, uint32_t id, uint32_t lanes, uint64_t *bits)
{
    sw_edit_inst *def = sw_edit_def(o->editor, id);
    for (uint32_t i = 0; i < lanes; i++) {
        bits[i] = 0;
        uint32_t part = def->opcode == SPV_OP_CONSTANT_COMPOSITE
                            ? sw_edit_resolved(o->editor, sw_edit_word(def, 3 + i))
                            : id;
        if (def->opcode != SPV_OP_CONSTANT_NULL && !sw_edit_scalar_bits(o->editor, part, &bits[i]))
            return false;
    }
    return true;
}

uint32_t sw_opt_make_lanes(sw_optimiser *o, uint32_t type, const uint64_t *bits)
{
    sw_opt_shape shape = sw_opt_shape_of(o, type);
    uint32_t parts[SW_OPT_MOST_LANES] = {0};
    for (uint32_t i = 0; i < shape.lanes; i++)
        parts[i] =
            i && bits[i] == bits[i - 1] ? parts[i - 1] : sw_edit_scalar(o->editor, shape.scalar, bits[i]);
    return shape.scalar == type ? parts[0]
                                : sw_edit_declare(o->editor, SPV_OP_CONSTANT_COMPOSITE, type,
                                                  (sw_operands){parts, shape.lanes});
}

uint32_t sw_opt_member_of_constant(sw_optimiser *o, uint32_t id, uint32_t index)
{
    sw_editor *e = o->editor;
    sw_edit_inst *def = sw_edit_def(e, id);
    uint32_t type = sw_edit_member_type(e, def->type, index);
    if (!sw_edit_member_count(e, def->type))
        return 0;
    switch (def->opcode) {
    case SPV_OP_CONSTANT_COMPOSITE:
    case SPV_OP_SPEC_CONSTANT_COMPOSITE:
        return index < def->count - 3u ? sw_opt_operand(o, def, 3 + index)->id : 0;
    case SPV_OP_CONSTANT_COMPOSITE_REPLICATE_EXT: return sw_opt_operand(o, def, 3)->id;
    case SPV_OP_UNDEF: return sw_opt_holdings(o, type) && !o->legalising ? 0 : sw_edit_undef(e, type);
    case SPV_OP_CONSTANT_NULL:
        if (sw_opt_holdings(o, type))
            return 0;
        return sw_opt_shape_of(o, type).type && sw_opt_shape_of(o, type).lanes == 1
                   ? sw_edit_scalar(e, type, 0)
                   : sw_edit_null(e, type);
    default: return 0;
    }
}

uint32_t sw_opt_constant_of_members(sw_optimiser *o, uint32_t type, sw_operands members)
{
    for (uint32_t i = 0; i < members.count; i++)
        if (!sw_opt_is_constant(o, members.items[i]))
            return 0;
    if (members.count != sw_edit_member_count(o->editor, type) || sw_opt_holdings(o, type))
        return 0;
    return sw_edit_declare(o->editor, SPV_OP_CONSTANT_COMPOSITE, type, members);
}
