/* edit_test.c - the editable module: nothing is lost, and each edit gives the text that it should. */
#include <setjmp.h>
#include <stdarg.h>

#include "spirv/assemble.h"
#include "spirv/edit/blocks.h"
#include "spirv/edit/copy.h"
#include "spirv/edit/declare.h"

#include <cmocka.h>

#define HEAD "OpCapability Shader OpMemoryModel Logical GLSL450 %1 = OpString \"f\" "
#define TYPES "%2 = OpTypeVoid %3 = OpTypeFunction %2 %4 = OpTypeInt 32 0 %5 = OpConstant %4 7 "
#define BEGIN "%6 = OpFunction %2 None %3 %7 = OpLabel "
#define END "OpReturn OpFunctionEnd "

static sw_ids assemble(sw_context *context, const char *text)
{
    return sw_spirv_assemble_text(&context->work, sw_string_of(text), NULL, true).words;
}

static sw_editor *open_text(sw_context *context, const char *text, bool lift_places)
{
    sw_ids words = assemble(context, text);
    return sw_edit_open(sw_spirv_parse(&context->work, words.items, sizeof(uint32_t) * words.count,
                                       (sw_spirv_parse_options){0}),
                        lift_places);
}

static void assert_writes(sw_editor *editor, uint32_t max_bound, const char *text)
{
    sw_ids wanted = assemble(editor->arena->context, text);
    sw_string binary = sw_edit_write(editor, editor->arena, (sw_edit_write_options){.max_bound = max_bound});
    assert_int_equal(binary.length, sizeof(uint32_t) * wanted.count);
    assert_memory_equal(binary.text, wanted.items, binary.length);
}

static void nothing_is_lost(sw_context *context, void *unused)
{
    (void)unused;
    const char *text = HEAD "OpName %8 \"x\" OpDecorate %9 RelaxedPrecision %9 = OpDecorationGroup "
                            "OpGroupDecorate %9 %8 " TYPES "OpLine %1 1 1 " BEGIN
                            "OpLine %1 2 1 %8 = OpIAdd %4 %5 %5 OpNoLine " END;
    assert_writes(open_text(context, text, false), 0, text);
    assert_writes(open_text(context, text, true), 0, text);
}

static void declarations_are_shared_and_notes_go_with_their_target(sw_context *context, void *unused)
{
    (void)unused;
    sw_editor *editor = open_text(context,
                                  HEAD "OpDecorate %8 RelaxedPrecision " TYPES BEGIN
                                       "%8 = OpIAdd %4 %5 %5 %9 = OpIMul %4 %8 %8 " END,
                                  false);
    assert_int_equal(sw_edit_uint(editor, 7), 5);
    sw_edit_replace(editor, 8, sw_edit_uint(editor, 14));
    assert_int_equal(sw_edit_uint(editor, 14), 10);
    sw_edit_remove(editor, sw_edit_def(editor, 8));
    sw_edit_uses uses = sw_edit_find_uses(editor, &context->work);
    assert_int_equal(sw_edit_uses_of(&uses, 10).count, 2);
    assert_writes(editor, 0, HEAD TYPES "%10 = OpConstant %4 14 " BEGIN "%9 = OpIMul %4 %10 %10 " END);
}

static void splitting_mends_phis_and_copies_keep_decorations(sw_context *context, void *unused)
{
    (void)unused;
    sw_editor *editor =
        open_text(context,
                  HEAD "OpDecorate %8 RelaxedPrecision " TYPES BEGIN
                       "%8 = OpIAdd %4 %5 %5 OpBranch %9 %9 = OpLabel %10 = OpPhi %4 %8 %7 " END,
                  false);
    sw_edit_block *first = editor->first->first, *second = sw_edit_split_block(editor, first->first, 0);
    sw_edit_emit(editor, sw_edit_end_of(first), SPV_OP_BRANCH, 0, SW_OPERANDS(sw_edit_label(second)));
    sw_edit_insert(editor, sw_edit_bottom_of(first), sw_edit_copy(editor, second->first));
    sw_edit_flow flow = sw_edit_find_flow(editor, &context->work, editor->first);
    assert_int_equal(flow.facts.dominators.parent[3], second->number);
    assert_writes(editor, 0,
                  HEAD "OpDecorate %8 RelaxedPrecision OpDecorate %12 RelaxedPrecision " TYPES BEGIN
                       "%12 = OpIAdd %4 %5 %5 OpBranch %11 %11 = OpLabel %8 = OpIAdd %4 %5 %5 OpBranch %9 "
                       "%9 = OpLabel %10 = OpPhi %4 %8 %11 " END);
}

static void ids_are_compacted_rather_than_overflow(sw_context *context, void *unused)
{
    (void)unused;
    sw_editor *editor =
        open_text(context, HEAD TYPES "%99 = OpFunction %2 None %3 %98 = OpLabel " END, false);
    sw_edit_emit(editor, sw_edit_top_of(editor->first->first), SPV_OP_NOT, 4, SW_OPERANDS(5));
    assert_writes(editor, 100, HEAD TYPES BEGIN "%8 = OpNot %4 %5 " END);
}

static void run(void **state)
{
    sw_context *context = sw_context_create(NULL);
    assert_int_equal(sw_guarded_call(context, *(void (**)(sw_context *, void *)) * state, NULL), SW_OK);
    sw_context_destroy(context);
}

#define CASE(body)                                                 \
    {                                                              \
#body, run, NULL, NULL, (void (*[])(sw_context *, void *)) \
        {                                                          \
            body                                                   \
        }                                                          \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(nothing_is_lost), CASE(declarations_are_shared_and_notes_go_with_their_target),
        CASE(splitting_mends_phis_and_copies_keep_decorations), CASE(ids_are_compacted_rather_than_overflow)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
