/* precision_test.c - the float functions of OpenCL C and GLSL against the host's long double.
 *
 * usage: precision_test [COUNT [TARGET...]]    With a count of arguments, it prints each function's worst
 * error. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/arithmetic.h"
#include "base/map.h"
#include "seawall/host.h"
#include "seawall/run.h"

typedef long double real;
#define PI 3.14159265358979323846264338327950288L

typedef struct float_format {
    const char *opencl_name, *glsl_name;
    unsigned bits;
    int digits, least_exponent; /* of the smallest normal number */
} float_format;

static const float_format formats[] = {{"half", "float16_t", 16, 11, -14},
                                       {"float", "float", 32, 24, -126},
                                       {"double", "double", 64, 53, -1022}};

static size_t argument_count = 1024;
static const char *const *targets = (const char *const[]){"ref", "gfx900", NULL};
static bool shows_errors;

static real ulp_of(real value, const float_format *format)
{
    int exponent = value == 0 || !isfinite(value) ? format->least_exponent : ilogbl(value);
    return ldexpl(1, SW_MAX(exponent, format->least_exponent) + 1 - format->digits);
}

static real too_large(const float_format *format)
{
    return ldexpl(1, 2 - format->least_exponent);
}

static real smallest_normal(const float_format *format)
{
    return ldexpl(1, format->least_exponent);
}

static real sin_pi(real a)
{
    real turn = remainderl(a, 2);
    return sinl(PI * (fabsl(turn) > 0.5 ? copysignl(1, turn) - turn : turn));
}

static real cos_pi(real a)
{
    return sin_pi(0.5 - fabsl(remainderl(a, 2)));
}

static real fraction(real a, const float_format *format)
{
    return isinf(a) || a == 0 ? copysignl(0, a)
           : isnan(a)         ? a
                              : fminl(a - floorl(a), 1 - ulp_of(0.5, format));
}

static real next_after(real a, real b, const float_format *format)
{
    if (!(a < b) && !(a > b))
        return a == b ? b : NAN;
    a = isinf(a) ? copysignl(too_large(format), a) : a;
    real step = ulp_of(nextafterl(a, b), format), next = a + (a < b ? step : -step);
    return fabsl(next) >= too_large(format) ? next * INFINITY : next == 0 ? copysignl(0, a) : next;
}

static real quotient_bits(real a, real b)
{
    int quotient = 0;
    (void)remquol(a, b, &quotient);
    return quotient % 8;
}

static real root(real a, int n)
{
    return n == 0 || (a < 0 && n % 2 == 0) ? NAN : (n % 2 ? copysignl(1, a) : 1) * powl(fabsl(a), 1.0L / n);
}

static real normalised(real a, real b)
{
    if (isinf(a) || isinf(b)) {
        a = isinf(a) ? copysignl(1, a) : 0 * a;
        b = isinf(b) ? 1 : 0 * b;
    }
    return a == 0 && b == 0 ? a : a / sqrtl(a * a + b * b);
}

static real smooth(real t)
{
    t = fminl(fmaxl(t, 0), 1);
    return t * t * (3 - 2 * t);
}

#define ULP(count) ((count)*ulp_of(value, format))
#define EPSILON ulp_of(1, format)
#define ROUNDED ULP(0.501)
#define EXACT (-1) /* even in the sign of a zero */
#define ANY INFINITY
#define USUAL(x) (fabsl(x) > 0x1p-12 && fabsl(x) < 0x1p12)
#define BY_SIZE(half, single) (format->bits == 16 ? (half) : (single))
#define LOG_ERROR(x) ((x) >= 0.5 && (x) <= 2 ? BY_SIZE(0x1p-7, 0x1p-21) : ULP(3))

static const struct function {
    sw_language language;
    unsigned most_bits;
    const char *call;
} functions[] = {
#define OPENCL(call, exact, error) {SW_LANGUAGE_OPENCL_C, 64, call},
#define GLSL(bits, call, exact, error) {SW_LANGUAGE_GLSL, bits, call},
#include "precision.def"
#undef OPENCL
#undef GLSL
};

typedef struct expectation {
    real value, error;
} expectation;

static expectation expected(size_t function, const float_format *format, real a, real b, int n)
{
#define OPENCL(call, exact, error)          \
    if (function-- == 0) {                  \
        real value = (exact);               \
        return (expectation){value, error}; \
    }
#define GLSL(bits, call, exact, error) OPENCL(call, exact, error)
#include "precision.def"
    abort();
}

static real decode(const uint8_t *array, size_t index, const float_format *format)
{
    uint64_t bits = sw_load_little(array + index * format->bits / 8, format->bits / 8);
    int fraction_bits = format->digits - 1,
        exponent = (int)((bits & sw_low_mask(format->bits - 1)) >> fraction_bits);
    uint64_t digits = bits & sw_low_mask((unsigned)fraction_bits);
    real size = exponent == 3 - 2 * format->least_exponent
                    ? (digits ? NAN : INFINITY)
                    : ldexpl(exponent ? digits | UINT64_C(1) << fraction_bits : digits,
                             SW_MAX(exponent, 1) - 1 + format->least_exponent - fraction_bits);
    return bits >> (format->bits - 1) ? -size : size;
}

static int small_integer(size_t index)
{
    return (int)(index % 23) - 11;
}

/* Every pair of the edge cases; then any bits at all, and numbers near 1 at four scales, by turns. */
static uint64_t argument_bits(size_t index, unsigned which, const float_format *format)
{
    static const double edges[] = {
        0,         -0.0, 1,       -1,       0.5,       -2.5,           2,    3, INFINITY,
        -INFINITY, NAN,  0x1p-24, 0x1p-149, 0x1p-1074, 0x1.fffffep127, 1e308};
    static const double scales[] = {1, 4, 40, 800};
    const size_t count = SW_COUNT_OF(edges);
    uint64_t random = sw_hash_mix(sw_hash_mix(which, index), 1), bits;
    double number = index < count * count ? edges[which ? index % count : index / count]
                                          : (double)(int64_t)random * 0x1p-63 * scales[index / 2 % 4];
    memcpy(&bits, &number, sizeof bits);
    bool is_any = index >= count * count && index % 2 &&
                  !sw_float_is_nan(format->bits, random & sw_low_mask(format->bits));
    return is_any ? random : sw_float_convert(format->bits, 64, bits, SW_ROUND_TO_EVEN);
}

static bool applies(size_t function, sw_language language, const float_format *format)
{
    return functions[function].language == language && format->bits <= functions[function].most_bits;
}

static sw_translation *translate(sw_language language, const float_format *format)
{
    static char text[1 << 15];
    int length =
        language == SW_LANGUAGE_GLSL
            ? sprintf(
                  text,
                  "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n#define T %s\n"
                  "layout(local_size_x = 64) in;\nlayout(binding = 0) buffer A { T given[]; };\n"
                  "layout(binding = 1) buffer B { T results[]; };\n"
                  "void main() { uint at = gl_GlobalInvocationID.x;\n#define CAST(x) T(x)\n",
                  format->glsl_name)
            : sprintf(text,
                      "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\ntypedef %s T; typedef %s2 T2;\n"
                      "kernel void k(global T *given, global T *results) { uint at = "
                      "get_global_id(0);\n#define CAST(x) (T)x\n",
                      format->opencl_name, format->opencl_name);
    length += sprintf(text + length,
                      "T a = given[2 * at], b = given[2 * at + 1], f; int i, n = int_of(at %% 23) - 11;\n");
    for (size_t i = 0; i < SW_COUNT_OF(functions); i++)
        if (applies(i, language, format))
            length += sprintf(text + length, "results[%zu + at] = CAST((%s));\n", i * argument_count,
                              functions[i].call);
    length += sprintf(text + length, "}\n");
    const char *flag = language == SW_LANGUAGE_GLSL ? "-Dint_of=int" : "-Dint_of=(int)";
    sw_translate_options options = {sizeof options, language, .flags = &flag, .flag_count = 1};
    sw_translation *made;
    if (sw_translate(&(sw_source){"functions", text, (size_t)length}, &options, &made) != SW_OK)
        fail_msg("%s", made->messages);
    return made;
}

static void run(const sw_translation *code, const char *target, sw_argument *buffers)
{
    sw_context *context = sw_context_create(NULL);
    sw_source source = {"functions", code->data, code->size}, library;
    assert_true(sw_libclc_open(NULL, &library));
    sw_compile_options options = {.size = sizeof options, .target = target, .library = &library};
    sw_launch_options launch = {.size = sizeof launch,
                                .arguments = buffers,
                                .argument_count = 2,
                                .dimensions = 1,
                                .global_size = {argument_count},
                                .workgroup_size = {64}};
    sw_program *program;
    if (sw_program_load(context, &source, &options, &program, NULL) != SW_OK ||
        sw_launch(context, program, &launch, NULL) != SW_OK)
        fail_msg("%s", sw_context_diagnostic(context, 0)->message);
    sw_program_destroy(program);
    sw_context_destroy(context);
    sw_libclc_close(&library);
}

/* An infinity stands for any number beyond the largest. */
static real distance(real got, real wanted, const float_format *format)
{
    if (isnan(got) || isnan(wanted))
        return isnan(got) && isnan(wanted) ? 0 : INFINITY;
    real limit = too_large(format);
    return isinf(wanted) && got != wanted
               ? INFINITY
               : fabsl(fminl(fmaxl(got, -limit), limit) - fminl(fmaxl(wanted, -limit), limit));
}

/* Vulkan promises nothing of denormals, infinities and NaNs. */
static bool is_usual(real number, const float_format *format)
{
    return number == 0 || (fabsl(number) >= smallest_normal(format) && fabsl(number) < too_large(format) / 2);
}

static bool is_within_limits(size_t function, const float_format *format, const char *target,
                             const sw_argument *buffers)
{
    sw_language language = functions[function].language;
    real worst = 0;
    for (size_t at = 0; at < argument_count; at++) {
        real a = decode(buffers[0].data, 2 * at, format), b = decode(buffers[0].data, 2 * at + 1, format);
        real got = decode(buffers[1].data, function * argument_count + at, format);
        expectation wanted = expected(function, format, a, b, small_integer(at));
        bool is_promised = language != SW_LANGUAGE_GLSL ||
                           (is_usual(a, format) && is_usual(b, format) && is_usual(wanted.value, format));
        if (!is_promised || isinf(wanted.error))
            continue;
        real error = distance(got, wanted.value, format);
        if (wanted.error < 0 ? error > 0 || (!isnan(got) && !signbit(got) != !signbit(wanted.value))
                             : error > fmaxl(wanted.error, 0)) {
            print_error("%s on %s, %s: a = %La, b = %La, n = %d gives %.18Lg, not %.18Lg\n",
                        functions[function].call, target, format->opencl_name, a, b, small_integer(at), got,
                        wanted.value);
            return false;
        }
        worst = wanted.error > 0 ? fmaxl(worst, error / wanted.error) : worst;
    }
    if (shows_errors)
        printf("%-8s %-8s %-32s %3.0Lf%% of the limit\n", target, format->opencl_name,
               functions[function].call, 100 * worst);
    return true;
}

static size_t count_failures(sw_language language, const float_format *format)
{
    size_t bytes = format->bits / 8, failures = 0,
           counts[] = {2 * argument_count, SW_COUNT_OF(functions) * argument_count};
    sw_argument buffers[2];
    for (size_t i = 0; i < 2; i++)
        buffers[i] = (sw_argument){SW_ARGUMENT_BUFFER, calloc(counts[i], bytes), counts[i] * bytes};
    for (size_t i = 0; i < counts[0]; i++)
        sw_store_little((uint8_t *)buffers[0].data + i * bytes, argument_bits(i / 2, i % 2, format),
                        (unsigned)bytes);
    sw_translation *code = translate(language, format);
    for (const char *const *target = targets; *target; target++) {
        memset(buffers[1].data, 0x55, buffers[1].size);
        run(code, *target, buffers);
        for (size_t i = 0; i < SW_COUNT_OF(functions); i++)
            failures += applies(i, language, format) && !is_within_limits(i, format, *target, buffers);
    }
    sw_translation_destroy(code);
    free(buffers[0].data);
    free(buffers[1].data);
    return failures;
}

static void functions_keep_their_limits(void **state)
{
    size_t failures = 0;
    for (size_t i = 0; i < SW_COUNT_OF(formats); i++)
        failures += count_failures(*(const sw_language *)*state, &formats[i]);
    assert_int_equal(failures, 0);
}

int main(int count, char **words)
{
    shows_errors = count > 1;
    if (count > 1)
        argument_count = sw_align_up(strtoull(words[1], NULL, 10), 64);
    if (count > 2)
        targets = (const char *const *)words + 2;
    sw_language opencl = SW_LANGUAGE_OPENCL_C, glsl = SW_LANGUAGE_GLSL;
    const struct CMUnitTest tests[] = {{"OpenCL C", functions_keep_their_limits, NULL, NULL, &opencl},
                                       {"GLSL", functions_keep_their_limits, NULL, NULL, &glsl}};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
