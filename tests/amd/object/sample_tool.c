/* sample_tool.c - writes a made-up module for object_test.py: `sample_tool KERNELS object|listing
 * [oversized]`. */
#include <stdio.h>
#include <stdlib.h>

#include "amd/assemble/program.h"
#include "amd/object/object.h"

enum { TABLE, COUNTER, ZEROS, POINTERS, FAR = 40000 };

static void add_variables(sw_arena *arena, sw_amd_module *module)
{
    static const uint8_t bytes[40] = {1, 2, 3, 4, 5, 6, 7, 8, [20] = 21, [39] = 40};
    static const sw_amd_pointer pointers[] = {{8, TABLE, 4}, {24, ZEROS, -16}};
    const sw_amd_symbol symbols[] = {
        [TABLE] = {"v0", 21, 4, bytes, .is_constant = true},
        [COUNTER] = {"counter", 4, 4, bytes, .is_exported = true},
        [ZEROS] = {"many.zeros", UINT64_C(1) << 20, 8192, .is_exported = true},
        [POINTERS] = {"pointers", 40, 8, bytes, pointers, 2, .is_constant = true, .is_exported = true},
        {NULL, 0, 1, .is_constant = true},
    };
    for (size_t i = 0; i < SW_COUNT_OF(symbols); i++)
        SW_PUSH(arena, &module->symbols, symbols[i]);
}

static sw_amd_kernel full_kernel(sw_context *context)
{
    static sw_parameter parameters[] = {
        {"n", "int", SW_PARAMETER_VALUE, .size = 4},
        {"a; \"b\" // #\n", "float*", SW_PARAMETER_BUFFER, SW_SPACE_GLOBAL, 8, 8, 0, true, true, NULL},
        {NULL, NULL, SW_PARAMETER_WORKGROUP, SW_SPACE_WORKGROUP, 16, 4, 16, false, false, NULL},
    };
    static const sw_signature signature = {{parameters, 3, 3}, 20, 8, {64, 2, 1}, 128, true};
    program p = PROGRAM(INST(P_SYMBOL_ADDRESS, {S(20)}, .literal = TABLE, .immediate = -4), BLOCK,
                        INST(P_SYMBOL_ADDRESS, {S(22)}, .literal = ZEROS, .immediate = 100),
                        INST(FLAT_LOAD_DWORD, {V(40)}, FROM(V(0))),
                        INST(V_CMP_EQ_U32, {VCC}, FROM(K(0), V(40))), CONTROL(S_CBRANCH_VCCZ, 1), BLOCK, END);
    assemble_program(context, &p);
    return (sw_amd_kernel){"full",
                           &signature,
                           p.code,
                           .spilled_vgprs = 2,
                           .private_bytes = 400,
                           .workgroup_bytes = 1024,
                           .user_sgprs = 0x3f,
                           .workgroup_ids = 5,
                           .work_item_ids = 3,
                           .dynamic_stack = true,
                           .hidden_arguments = true,
                           .flush_f32_denormals = true,
                           .no_ieee_mode = true};
}

/* A loop of `length` instructions. */
static sw_amd_kernel bare_kernel(sw_context *context, const char *name, size_t length)
{
    static const sw_signature signature = {0};
    sw_amd_inst *list = SW_NEW(&context->results, sw_amd_inst, length + 3);
    for (size_t i = 0; i < length; i++)
        list[i] = INST(V_NOT_B32, {V(0)}, FROM(V(0)));
    list[length] = CONTROL(S_CBRANCH_SCC0, 0);
    list[length + 2] = END;
    program p = {.list = list, .length = length + 3};
    assemble_program(context, &p);
    return (sw_amd_kernel){.name = name, .signature = &signature, .code = p.code};
}

static void write_sample(sw_context *context, void *argument)
{
    char **words = argument;
    unsigned long kernels = strtoul(words[1], NULL, 10);
    sw_amd_module module = {.target = GFX900};
    if (kernels > 0)
        SW_PUSH(&context->work, &module.kernels, bare_kernel(context, "y", 1));
    if (kernels > 1) {
        add_variables(&context->work, &module);
        SW_PUSH(&context->work, &module.kernels, full_kernel(context));
        SW_PUSH(&context->work, &module.kernels,
                bare_kernel(context, "a long kernel, with a longer name than most", FAR));
    }
    for (unsigned long i = module.kernels.count; i < kernels; i++) {
        sw_buffer name = {.arena = &context->work};
        sw_print(&name, "kernel_number_%lu", i);
        SW_PUSH(&context->work, &module.kernels, bare_kernel(context, sw_buffer_text(&name), i));
    }
    if (words[3] && kernels > 0)
        module.kernels.items[0].workgroup_bytes = 65537;
    sw_buffer out = {.arena = &context->results};
    (strcmp(words[2], "object") == 0 ? sw_amd_write_object : sw_amd_write_listing)(&out, &module);
    fwrite(out.items, 1, out.count, stdout);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    sw_context *context = sw_context_create(NULL);
    sw_status status = sw_guarded_call(context, write_sample, argv);
    if (status != SW_OK)
        fprintf(stderr, "%s\n", sw_context_diagnostic(context, 0)->message);
    sw_context_destroy(context);
    return status != SW_OK;
}
