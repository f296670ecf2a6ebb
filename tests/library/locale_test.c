/* locale_test.c - a host program's locale changes nothing. Turkish has a decimal comma, a capital i that is
 * not I, and in ISO 8859-9 letters beyond ASCII. Its floating-point modes change no code or launch either. */
#define _GNU_SOURCE
#include <ctype.h>
#include <fenv.h>
#include <locale.h>

#include "calls.h"

static void run(const char *const *words)
{
    sw_process_result result =
        sw_process_run(&(sw_process_options){.size = sizeof(sw_process_options), .words = words});
    if (result.ending != SW_PROCESS_EXITED || result.code != 0)
        fail_msg("%s failed: %s", words[0], result.errors ? result.errors : "");
    sw_process_result_free(&result);
}

static void turn_turkish(void)
{
    char folder[] = "/tmp/seawall-XXXXXX", path[64];
    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/own", folder);
    run((const char *[]){"localedef", "-i", "tr_TR", "-f", "ISO-8859-9", path, NULL});
    setenv("LOCPATH", folder, true);
    assert_non_null(setlocale(LC_ALL, "own"));
    run((const char *[]){"rm", "-r", folder, NULL});
    assert_string_equal(localeconv()->decimal_point, ",");
    assert_int_not_equal(toupper('i'), 'I');
}

static void every_call_gives_the_same(void **state)
{
    (void)state;
    turn_turkish();
    sw_context *context = sw_context_create(NULL);
    EACH_CALL (each)
        if (!is_right(make_call(each, context)))
            fail_msg("%s depends on the locale", each->name);
    assert_string_equal(localeconv()->decimal_point, ",");
    sw_context_destroy(context);
}

static void so_it_does_with_other_rounding_and_traps(void **state)
{
    (void)state;
    sw_context *context = sw_context_create(NULL);
    fesetround(FE_UPWARD);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    EACH_CALL (each)
        if (!is_right(make_call(each, context)))
            fail_msg("%s depends on the floating-point modes", each->name);
    assert_int_equal(fegetround(), FE_UPWARD);
    fesetenv(FE_DFL_ENV);
    sw_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_call_gives_the_same),
                                       cmocka_unit_test(so_it_does_with_other_rounding_and_traps)};
    return cmocka_run_group_tests(tests, record_digests, NULL);
}
