/* errata.c - step round a driver's known crash, by a rewrite that keeps the shader's meaning.
 *
 * Trigger:  lavapipe of Mesa 22, and Ldexp with an exponent that is not 32 bits wide.
 * Effect:   a crash inside LLVM.
 * Cure:     convert the exponent, after clamping a wide one to more than any float's range.
 * Test:     tests/amber/scripts/ldexp.amber. */
#include "device/vulkan/device.h"
#include "spirv/edit/declare.h"

enum { FARTHEST_EXPONENT = 1 << 16 };

static uint32_t splat(sw_editor *editor, const sw_edit_inst *type, int64_t value)
{
    if (type->opcode != SPV_OP_TYPE_VECTOR)
        return sw_edit_scalar(editor, type->id, (uint64_t)value);
    uint32_t one = sw_edit_scalar(editor, type->words[2], (uint64_t)value), all[] = {one, one, one, one};
    return sw_edit_declare(editor, SPV_OP_CONSTANT_COMPOSITE, type->id, (sw_operands){all, type->words[3]});
}

static void convert_exponent(sw_editor *editor, sw_edit_inst *ldexp)
{
    uint32_t exponent = ldexp->words[6];
    const sw_edit_inst *type = sw_edit_type_of(editor, exponent);
    bool is_vector = type->opcode == SPV_OP_TYPE_VECTOR;
    uint32_t width = (is_vector ? sw_edit_def(editor, type->words[2]) : type)->words[2];
    if (width == 32)
        return;
    if (width > 32)
        exponent = sw_edit_emit(editor, sw_edit_before(ldexp), SPV_OP_EXT_INST, type->id,
                                SW_OPERANDS(ldexp->words[3], SPV_GLSL_STD_450_S_CLAMP, exponent,
                                            splat(editor, type, -FARTHEST_EXPONENT),
                                            splat(editor, type, FARTHEST_EXPONENT)))
                       ->id;
    uint32_t wanted = sw_edit_int_type(editor, 32, true);
    if (is_vector)
        wanted = sw_edit_vector_type(editor, wanted, type->words[3]);
    ldexp->words[6] =
        sw_edit_emit(editor, sw_edit_before(ldexp), SPV_OP_S_CONVERT, wanted, SW_OPERANDS(exponent))->id;
}

sw_string sw_vulkan_write_for_driver(const sw_device *device, sw_spirv_module *module)
{
    module->big_endian = false;
    sw_editor *editor = sw_edit_open(module, false);
    if (sw_vulkan_is_driver(device, VK_DRIVER_ID_MESA_LLVMPIPE, "Mesa 22."))
        SW_EDIT_EACH_IN_MODULE (inst, editor)
            if (inst->opcode == SPV_OP_EXT_INST && inst->set == SPV_SET_GLSL_STD_450 &&
                inst->words[4] == SPV_GLSL_STD_450_LDEXP)
                convert_exponent(editor, inst);
    return sw_edit_write(editor, editor->arena, (sw_edit_write_options){0});
}
