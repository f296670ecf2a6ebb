/* libclc_test.c - libclc is opened for exactly the programs that may call it. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "seawall/host.h"

#include <cmocka.h>

/* The copy has no terminator, so a sanitizer sees any read past its end. */
static bool opens_for(const char *text)
{
    size_t size = strlen(text);
    char *copy = size ? malloc(size) : NULL;
    for (size_t i = 0; i < size; i++)
        copy[i] = text[i];
    sw_source library;
    bool is_open = sw_libclc_open(&(sw_source){"program", copy, size}, &library);
    sw_libclc_close(&library);
    free(copy);
    return is_open;
}

static void a_name_is_found_anywhere(void **state)
{
    (void)state;
    assert_true(opens_for("@_Z"));
    assert_true(opens_for("call @f @_a @@_Z3sinf"));
    assert_true(opens_for("Op OpenCL.OpenCL.std"));
}

static void part_of_a_name_is_not_enough(void **state)
{
    (void)state;
    assert_false(opens_for(""));
    assert_false(opens_for("call @f _Z @_"));
    assert_false(opens_for("GLSL.std.450 OpenCL.st"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_name_is_found_anywhere),
                                       cmocka_unit_test(part_of_a_name_is_not_enough)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
