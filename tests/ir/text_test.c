/* text_test.c - the text form reads back, and the reader and the verifier say what is wrong and where. */
#include "ir/random_ir.h"
#include "passes/simplify.h"

static const char everything[] =
    "seawall-ir 1\n"
    "global \"a \\22table\\22\" space=constant size=12 alignment=8 read_only exported\n"
    "    bytes 0000000000000000deadbeef\n"
    "    reference target=1 to_function addend=-4\n"
    "global \"shared\" space=workgroup alignment=16 external\n"
    "\n"
    "function \"k\" kernel flushes_f32_denormals size=8 alignment=8 required_x=64 required_y=1 required_z=1\n"
    "    argument name=\"out\" type_name=\"int*\" kind=buffer space=global size=8 restrict\n"
    "b1:\n"
    "    %1:tuple = call(1) local_id:i32, 0x3f800000:f32\n"
    "    %2:i32 = extract(1) %1\n"
    "    jump b2\n"
    "b2:\n"
    "    %3:i32 = phi -1:i32 from b1, %4 from b2\n"
    "    %4:i32 = add %3, %2 no_unsigned_wrap no_signed_wrap\n"
    "    %5:i32 = atomic kernel_parameter:global, %4 operation=umax align=4 ordering=acquire scope=device\n"
    "    barrier scope=workgroup\n"
    "    %6:i1 = scompare(<=) %5, 0x7ffffff0:i32\n"
    "    branch %6, b2, b3\n"
    "b3:\n"
    "    %7:tuple = load global_address:constant dwords=3 align=8 invariant\n"
    "    store global_address(1):workgroup, %4, undefined:f32 align=4 volatile\n"
    "    return\n"
    "\n"
    "function \"pair\" inline=never parameters=i32,f32 results=f32,i32\n";

static void read_everything(sw_context *context, void *argument)
{
    (void)argument;
    sw_module *module = sw_read_ir_text(context, sw_string_of(everything));
    assert_string_equal(module->globals.items[0].name, "a \"table\"");
    assert_int_equal(module->globals.items[0].contents[8], 0xde);
    assert_int_equal(module->functions.items[0]->signature.required_size[0], 64);
    assert_string_equal(text_of(module), everything);
}

static void every_construct_reads_back(void **state)
{
    (void)state;
    with_context(read_everything, NULL);
}

static unsigned judge_round_trip(maker *make)
{
    sw_function *function = make->seed % 2 ? make_flow(make) : make_expressions(make);
    if (below(&make->seed, 2))
        sw_simplify(function);
    const char *text = text_of(function->module);
    sw_module *again = sw_read_ir_text(sw_context_of(function), sw_string_of(text));
    assert_string_equal(text_of(again), text);
    uint64_t parameters[MOST_PARAMETERS];
    choose_parameters(&make->seed, parameters);
    assert_int_equal(run_trial(again->functions.items[0], parameters, NULL).stored,
                     run_trial(function, parameters, NULL).stored);
    return INPUTS;
}

static void random_functions_read_back(void **state)
{
    (void)state;
    for_many_seeds(600, judge_round_trip);
}

static void read_and_print(sw_context *context, void *text)
{
    text_of(sw_read_ir_text(context, *(sw_string *)text));
}

/* Each body follows two lines: the version and the function. */
static const struct mistake {
    const char *body;
    uint32_t line;
    const char *message;
} mistakes[] = {
    {"return", 3, "expected a label"},
    {"a:\nfrobnicate", 4, "not an operation"},
    {"a:\n%x:i33 = add 1:i32, 1:i32", 4, "not a type"},
    {"a:\n%x:i8 = add 1:i8, 256:i8", 4, "does not fit"},
    {"a:\n%x:i8 = add 1:i8, 1:i8 quickly", 4, "not a known flag"},
    {"a:\n%x:i8 = abs %y\nreturn", 4, "%y is not defined"},
    {"a:\n%x:i8 = abs 1:i8\n%x:i8 = abs 1:i8", 5, "defined twice"},
    {"a:\njump b", 4, "block b is empty or not defined"},
    {"a:\nreturn\na:\nreturn", 5, "defined twice"},
    {"a:\njump a", 4, "entry block"},
    {"a:\nbranch 1:i1, b, b", 4, "must differ"},
    {"a:\n%x:i8 = abs 1:i8", 4, "must end"},
    {"a:\n%x:i8 = add 1:i8\nreturn", 4, "number of arguments"},
    {"a:\n%x:i8 = add 1:i8, 1:i16\nreturn", 4, "must be the same"},
    {"a:\n%x:f32 = add 1:f32, 1:f32\nreturn", 4, "cannot give"},
    {"a:\n%x:i1 = add 1:i1, 1:i1\nreturn", 4, "arithmetic on i1"},
    {"a:\n%x:i32 = truncate 1:i8\nreturn", 4, "must narrow"},
    {"a:\n%x:i32 = abs parameter(1):i32\nreturn", 4, "no such parameter"},
    {"a:\n%x:i32 = load global_address:global\nreturn", 4, "no global"},
    {"a:\ncall 1:i64\nreturn", 4, "match the parameters"},
    {"a:\nreturn 1:i32", 4, "function's results"},
    {"a:\n%x:f32 = reduce 1:f32\nreturn", 4, "combines the lanes"},
    {"a:\n%x:i32 = scan(9) 1:i32\nreturn", 4, "combines the lanes"},
    {"a:\n%x:i32 = scan(15) 1:i32\nreturn", 4, "combines the lanes"},
    {"a:\n%x:i1 = reduce 1:i1\nreturn", 4, "combines the lanes"},
    {"a:\n%x:i8 = abs %x\nreturn", 4, "every path"},
    {"a:\nbranch 1:i1, b, c\nb:\n%x:i8 = abs 1:i8\njump c\nc:\n%y:i8 = abs %x\nreturn", 9, "every path"},
    {"a:\nbranch 1:i1, b, c\nb:\njump c\nc:\n%x:i8 = phi 1:i8 from a\nreturn", 8, "each predecessor"},
    {"a:\nbranch 1:i1, b, c\nb:\njump c\nc:\n%x:i8 = phi 1:i8 from a, 2:i8 from a\nreturn", 8,
     "each predecessor"},
    {"a:\njump b\nb:\n%x:i8 = abs 1:i8\n%y:i8 = phi 1:i8 from a\nreturn", 7, "come first"},
};

static void mistakes_are_named_and_placed(void **state)
{
    (void)state;
    sw_context *context = sw_context_create(NULL);
    for (size_t i = 0; i < SW_COUNT_OF(mistakes); i++) {
        char text[256];
        (void)snprintf(text, sizeof text, "seawall-ir 1\nfunction \"f\" parameters=i32\n%s",
                       mistakes[i].body);
        assert_int_equal(sw_guarded_call(context, read_and_print, &(sw_string){text, strlen(text)}),
                         SW_INVALID_INPUT);
        const sw_diagnostic *found = sw_context_diagnostic(context, 0);
        if (found->line != mistakes[i].line || !strstr(found->message, mistakes[i].message))
            fail_msg("line %u: %s, for\n%s", (unsigned)found->line, found->message, text);
    }
    assert_int_equal(sw_guarded_call(context, read_and_print, &(sw_string){"seawall-ir 2", 12}),
                     SW_UNSUPPORTED);
    sw_context_destroy(context);
}

static void damaged_text_is_read_or_refused(void **state)
{
    (void)state;
    sw_context *context = sw_context_create(NULL);
    uint64_t seed = 1;
    size_t whole = strlen(everything);
    for (size_t round = 1; round < 8 * whole; round++) {
        size_t length = SW_MIN(round, whole);
        char *text = memcpy(malloc(length), everything, length);
        if (round > whole)
            text[below(&seed, (unsigned)length)] = everything[below(&seed, (unsigned)whole)];
        sw_status status = sw_guarded_call(context, read_and_print, &(sw_string){text, length});
        assert_true(status == SW_OK || status == SW_UNSUPPORTED ||
                    (status == SW_INVALID_INPUT && sw_context_diagnostic(context, 0)->line > 0));
        free(text);
    }
    sw_context_destroy(context);
}

static void remove_a_used_value(sw_context *context, void *argument)
{
    (void)argument;
    sw_function *function = sw_read_ir_text(context, sw_string_of(everything))->functions.items[0];
    sw_remove(function, sw_block_of(function, SW_ENTRY_BLOCK)->first);
    sw_verify(function);
}

static void a_broken_pass_is_an_internal_error(void **state)
{
    (void)state;
    sw_context *context = sw_context_create(NULL);
    assert_int_equal(sw_guarded_call(context, remove_a_used_value, NULL), SW_INTERNAL_ERROR);
    assert_non_null(strstr(sw_context_diagnostic(context, 0)->message, "extract(1)"));
    sw_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_construct_reads_back), cmocka_unit_test(random_functions_read_back),
        cmocka_unit_test(mistakes_are_named_and_placed), cmocka_unit_test(damaged_text_is_read_or_refused),
        cmocka_unit_test(a_broken_pass_is_an_internal_error)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
