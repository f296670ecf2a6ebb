/* driver_test.c - the OpenCL driver through its table, as a loader calls it: events, boxes, linking,
 * binaries, faults and threads. */
#define _POSIX_C_SOURCE 200809L
#include <fenv.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>
#include <dlfcn.h>

#include "opencl/driver.h"
#include "seawall/spirv.h"

#define OK(call) assert_int_equal(call, CL_SUCCESS)
#define NOW 0, NULL, NULL

static const cl_icd_dispatch *cl;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static char reported[512];

static void CL_CALLBACK note_report(const char *text, const void *details, size_t size, void *user)
{
    (void)details, (void)size, (void)user;
    snprintf(reported, sizeof reported, "%s", text);
}

static int open_driver(void **state)
{
    (void)state;
    setenv("SEAWALL_TARGETS", "gfx900", 1);
    setenv("SEAWALL_CACHE", "off", 1);
    void *(*find)(const char *) = NULL;
    clIcdGetPlatformIDsKHR_fn list = NULL;
    *(void **)&find = dlsym(dlopen(SEAWALL_DRIVER, RTLD_NOW), "clGetExtensionFunctionAddress");
    if (!find)
        return 1;
    *(void **)&list = find("clIcdGetPlatformIDsKHR");
    cl_platform_id platform;
    list(1, &platform, NULL);
    cl = platform->object.dispatch;
    cl->clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL);
    context = cl->clCreateContext(NULL, 1, &device, note_report, NULL, NULL);
    queue = cl->clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
    return !queue;
}

static int close_driver(void **state)
{
    (void)state;
    return cl->clReleaseCommandQueue(queue) || cl->clReleaseContext(context);
}

static cl_program from_source(const char *text)
{
    return cl->clCreateProgramWithSource(context, 1, &text, NULL, NULL);
}

/* Releases the program, which the kernel keeps alive. */
static cl_kernel only_kernel(cl_program program)
{
    cl_kernel kernel;
    OK(cl->clCreateKernelsInProgram(program, 1, &kernel, NULL));
    OK(cl->clReleaseProgram(program));
    return kernel;
}

static cl_program built(cl_program program, const char *options)
{
    OK(cl->clBuildProgram(program, 0, NULL, options, NULL, NULL));
    return program;
}

static cl_mem buffer_of(void *data, size_t size)
{
    return cl->clCreateBuffer(context, CL_MEM_USE_HOST_PTR, size, data, NULL);
}

/* Runs a kernel of one argument on a word, and releases it. */
static cl_int apply(cl_kernel kernel, cl_int word)
{
    cl_mem buffer = buffer_of(&word, sizeof word);
    OK(cl->clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    OK(cl->clEnqueueTask(queue, kernel, NOW));
    OK(cl->clFinish(queue) || cl->clReleaseMemObject(buffer) || cl->clReleaseKernel(kernel));
    return word;
}

static void CL_CALLBACK note_status(cl_event event, cl_int status, void *user)
{
    (void)event;
    *(cl_int *)user = status;
}

static void a_user_event_holds_back_a_queue(void **state)
{
    (void)state;
    cl_kernel kernel =
        only_kernel(built(from_source("kernel void k(global int *a, int b) { *a = *a * 10 + b; }"), NULL));
    for (cl_int ending = CL_COMPLETE; ending >= -1; ending--) {
        cl_int word = 0, seen = 1;
        cl_mem buffer = buffer_of(&word, sizeof word);
        cl_event gate = cl->clCreateUserEvent(context, NULL), first;
        OK(cl->clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
        OK(cl->clSetKernelArg(kernel, 1, sizeof(cl_int), &(cl_int){1}));
        OK(cl->clEnqueueTask(queue, kernel, 1, &gate, &first));
        OK(cl->clSetKernelArg(kernel, 1, sizeof(cl_int), &(cl_int){2}));
        OK(cl->clEnqueueTask(queue, kernel, NOW));
        OK(cl->clSetEventCallback(first, CL_COMPLETE, note_status, &seen) || cl->clReleaseMemObject(buffer));
        cl_ulong start, end;
        assert_int_equal(cl->clGetEventProfilingInfo(first, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL),
                         CL_PROFILING_INFO_NOT_AVAILABLE);
        assert_true(word == 0 && seen == 1);

        OK(cl->clSetUserEventStatus(gate, ending));
        assert_int_equal(cl->clSetUserEventStatus(gate, ending), CL_INVALID_OPERATION);
        assert_int_equal(cl->clWaitForEvents(1, &first),
                         ending ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS);
        assert_true(ending ? word == 2 && seen < 0 : word == 12 && seen == CL_COMPLETE);
        if (ending == CL_COMPLETE) {
            OK(cl->clGetEventProfilingInfo(first, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
            OK(cl->clGetEventProfilingInfo(first, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
            assert_true(start < end);
        }
        OK(cl->clReleaseEvent(gate) || cl->clReleaseEvent(first));
    }
    OK(cl->clReleaseKernel(kernel));
}

static void a_fault_is_a_status_and_a_report(void **state)
{
    (void)state;
    cl_kernel kernel =
        only_kernel(built(from_source("kernel void stray(global int *a) { a[*a] = 7; }"), NULL));
    cl_int word = 1 << 20;
    cl_mem buffer = buffer_of(&word, sizeof word);
    assert_int_equal(cl->clEnqueueTask(queue, kernel, NOW), CL_INVALID_KERNEL_ARGS);
    OK(cl->clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer) || cl->clEnqueueTask(queue, kernel, NOW));
    assert_int_equal(cl->clFinish(queue), CL_OUT_OF_RESOURCES);
    assert_non_null(strstr(reported, "stray"));
    OK(cl->clReleaseMemObject(buffer));
    assert_int_equal(apply(kernel, 0), 7);
}

static void boxes_fills_and_parts(void **state)
{
    (void)state;
    char text[257] = "", host[] = "ab.cd.";
    cl_mem whole = buffer_of(text, sizeof text - 1);
    cl_mem part =
        cl->clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){128, 12}, NULL);
    const size_t origin[] = {0, 0, 0}, beside[] = {2, 0, 0}, lower[] = {0, 1, 0}, square[] = {2, 2, 1};
    OK(cl->clEnqueueFillBuffer(queue, part, "-=", 2, 0, 12, NOW));
    OK(cl->clEnqueueWriteBufferRect(queue, part, CL_TRUE, lower, origin, square, 4, 0, 3, 0, host, NOW));
    OK(cl->clEnqueueCopyBufferRect(queue, part, part, lower, beside, square, 4, 0, 4, 0, NOW));
    assert_string_equal(cl->clEnqueueMapBuffer(queue, whole, CL_TRUE, CL_MAP_READ, 128, 12, NOW, NULL),
                        "-=ababcdcd-=");
    assert_int_equal(cl->clEnqueueCopyBufferRect(queue, part, part, lower, origin, square, 4, 0, 4, 0, NOW),
                     CL_MEM_COPY_OVERLAP);
    assert_int_equal(cl->clEnqueueCopyBuffer(queue, whole, part, 130, 0, 4, NOW), CL_MEM_COPY_OVERLAP);
    assert_int_equal(cl->clEnqueueReadBufferRect(queue, part, CL_TRUE, lower, origin, square, SIZE_MAX / 2, 0,
                                                 0, 0, host, NOW),
                     CL_INVALID_VALUE);
    OK(cl->clReleaseMemObject(whole) || cl->clReleaseMemObject(part));
}

static cl_program compiled(const char *text)
{
    cl_program header = from_source("int scale(int); extern constant int table[2];"),
               program = from_source(text);
    OK(cl->clCompileProgram(program, 0, NULL, "-cl-opt-disable", 1, &header,
                            (const char *[]){"parts/shared.h"}, NULL, NULL));
    OK(cl->clReleaseProgram(header));
    return program;
}

static cl_program through_binary(cl_program program)
{
    size_t size;
    OK(cl->clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *binary = malloc(size);
    OK(cl->clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) ||
       cl->clReleaseProgram(program));
    for (size_t cut = 1; cut < size; cut += 1 + cut / 8)
        assert_null(cl->clCreateProgramWithBinary(context, 1, &device, &cut, (const unsigned char **)&binary,
                                                  NULL, NULL));
    program = cl->clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char **)&binary, NULL,
                                            NULL);
    free(binary);
    return program;
}

static void expect_link_failure(const cl_program *inputs, cl_uint count, const char *reason)
{
    cl_int status;
    char log[512];
    cl_program failed = cl->clLinkProgram(context, 0, NULL, NULL, count, inputs, NULL, NULL, &status);
    assert_int_equal(status, CL_LINK_PROGRAM_FAILURE);
    OK(cl->clGetProgramBuildInfo(failed, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL) ||
       cl->clReleaseProgram(failed));
    assert_non_null(strstr(log, reason));
}

static void parts_are_linked(void **state)
{
    (void)state;
    cl_program user = compiled("#include <parts/shared.h>\nstatic int own(int x) { return x + 1; }\n"
                               "kernel void k(global int *a) { *a = scale(own(*a)) + table[*a & 1]; }");
    cl_program part = compiled("constant int table[2] = {100, 200}; static int own(int x) { return x * 3; }\n"
                               "int scale(int x) { return own(x); }");
    cl_program library =
        through_binary(cl->clLinkProgram(context, 0, NULL, "-create-library", 1, &part, NULL, NULL, NULL));
    cl_program whole =
        cl->clLinkProgram(context, 0, NULL, NULL, 2, (cl_program[]){user, library}, NULL, NULL, NULL);
    assert_int_equal(apply(only_kernel(built(through_binary(whole), NULL)), 5), 218);
    expect_link_failure(&user, 1, "only declared");
    expect_link_failure((cl_program[]){user, part, library}, 3, "defined in two");
    OK(cl->clReleaseProgram(user) || cl->clReleaseProgram(part) || cl->clReleaseProgram(library));
}

static void weak_definitions_give_way_and_kernels_are_called(void **state)
{
    (void)state;
    cl_program parts[] = {
        compiled("#define WEAK __attribute__((weak))\n"
                 "WEAK int scale(int x) { return x; } WEAK constant int table[2] = {1, 2};\n"
                 "WEAK int both(void) { return 7; } typedef struct { int at[2]; } pair;\n"
                 "kernel void other(global int *, pair);\n"
                 "kernel void k(global int *a) { other(a, (pair){{scale(table[*a]), both()}}); }"),
        compiled("int scale(int x) { return x * 10; } constant int table[2] = {300, 400};\n"
                 "__attribute__((weak)) int both(void) { return 8; } typedef struct { int at[2]; } pair;\n"
                 "kernel void other(global int *a, pair b) { a[get_global_id(0)] = b.at[0] + b.at[1]; }")};
    cl_program whole = cl->clLinkProgram(context, 0, NULL, NULL, 2, parts, NULL, NULL, NULL);
    assert_int_equal(apply(cl->clCreateKernel(whole, "k", NULL), 1), 4007);
    expect_link_failure((cl_program[]){parts[0], parts[0]}, 2, "defined in two");
    OK(cl->clReleaseProgram(whole) || cl->clReleaseProgram(parts[0]) || cl->clReleaseProgram(parts[1]));
}

static void a_program_comes_from_spirv(void **state)
{
    (void)state;
    const char *text =
        "OpCapability Addresses\nOpCapability Kernel\nOpMemoryModel Physical64 OpenCL\nOpEntryPoint Kernel "
        "%k \"k\"\n"
        "%void = OpTypeVoid\n%int = OpTypeInt 32 0\n%pointer = OpTypePointer CrossWorkgroup %int\n"
        "%type = OpTypeFunction %void %pointer\n%k = OpFunction %void None %type\n%a = OpFunctionParameter "
        "%pointer\n"
        "%start = OpLabel\n%x = OpLoad %int %a\n%y = OpIMul %int %x %x\nOpStore %a "
        "%y\nOpReturn\nOpFunctionEnd\n";
    sw_context *assembler = sw_context_create(NULL);
    const sw_spirv_output *module;
    assert_int_equal(sw_spirv_assemble(assembler, &(sw_source){NULL, text, strlen(text)},
                                       &(sw_assemble_options){.size = sizeof(sw_assemble_options)}, &module),
                     SW_OK);
    assert_int_equal(
        apply(only_kernel(built(cl->clCreateProgramWithIL(context, module->data, module->size, NULL), NULL)),
              9),
        81);
    sw_context_destroy(assembler);
}

static void CL_CALLBACK note_end(cl_mem buffer, void *user)
{
    (void)buffer;
    *(bool *)user = true;
}

static void a_kernel_keeps_no_buffer_alive(void **state)
{
    (void)state;
    cl_kernel kernel = only_kernel(built(from_source("kernel void k(global int *a) { *a = 1; }"), NULL));
    cl_mem buffer = cl->clCreateBuffer(context, 0, 4, NULL, NULL);
    bool has_gone = false;
    OK(cl->clSetMemObjectDestructorCallback(buffer, note_end, &has_gone) ||
       cl->clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer) || cl->clReleaseMemObject(buffer));
    assert_true(has_gone);
    for (int i = 0; i < 1000; i++) /* until only the kernel remembers it */
        OK(cl->clReleaseEvent(cl->clCreateUserEvent(context, NULL)));
    assert_int_equal(cl->clEnqueueTask(queue, kernel, NOW), CL_INVALID_KERNEL_ARGS);
    assert_int_equal(apply(kernel, 0), 1);
    assert_ptr_equal(kernel->object.dispatch, cl);
    assert_int_equal(cl->clReleaseKernel(kernel), CL_INVALID_KERNEL);
}

static void CL_CALLBACK go_on(cl_event event, cl_int status, void *left)
{
    (void)status;
    OK(cl->clReleaseEvent(event));
    if (--*(int *)left > 0)
        OK(cl->clEnqueueMarker(queue, &event) || cl->clSetEventCallback(event, CL_COMPLETE, go_on, left));
}

static void a_chain_of_callbacks_does_not_nest(void **state)
{
    (void)state;
    int left = 200000;
    cl_event first;
    OK(cl->clEnqueueMarker(queue, &first) || cl->clSetEventCallback(first, CL_COMPLETE, go_on, &left));
    assert_int_equal(left, 0);
}

static void the_programs_own_settings_do_not_matter(void **state)
{
    (void)state;
    signal(SIGCHLD, SIG_IGN);
    fesetround(FE_DOWNWARD);
    cl_program wrong = from_source("kernel void k(");
    assert_int_equal(cl->clBuildProgram(wrong, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    const char *text = "kernel void k(global float *a) { *a = convert_float(16777219); }";
    cl_int bits = apply(only_kernel(built(from_source(text), NULL)), 0);
    assert_int_equal(fegetround(), FE_DOWNWARD);
    fesetround(FE_TONEAREST);
    signal(SIGCHLD, SIG_DFL);
    assert_int_equal(bits, 0x4b800002);
    OK(cl->clReleaseProgram(wrong));
}

/* The loader jumps through them all, but for Direct3D's. */
static void the_table_has_no_holes(void **state)
{
    (void)state;
    for (size_t at = 0; at < sizeof *cl; at += sizeof(void *)) {
        void *entry;
        memcpy(&entry, (const char *)cl + at, sizeof entry);
        assert_true(entry ||
                    (at >= offsetof(cl_icd_dispatch, clGetDeviceIDsFromD3D10KHR) &&
                     at <= offsetof(cl_icd_dispatch, clEnqueueReleaseD3D10ObjectsKHR)) ||
                    (at >= offsetof(cl_icd_dispatch, clGetDeviceIDsFromD3D11KHR) &&
                     at <= offsetof(cl_icd_dispatch, clEnqueueReleaseDX9MediaSurfacesKHR)));
    }
}

enum { THREADS = 4, ROUNDS = 50 };

typedef struct worker {
    pthread_t thread;
    cl_program program;
    cl_mem counter;
    cl_int failure;
} worker;

/* The addition is not atomic, so the count is right only if the queue runs one command at a time. */
static void *count_up(void *argument)
{
    worker *self = argument;
    for (int i = 0; i < ROUNDS; i++) {
        cl_kernel kernel = cl->clCreateKernel(self->program, "k", NULL);
        cl_event done;
        self->failure |= cl->clSetKernelArg(kernel, 0, sizeof(cl_mem), &self->counter) ||
                         cl->clEnqueueTask(queue, kernel, 0, NULL, &done) || cl->clReleaseKernel(kernel) ||
                         (i % 2 && cl->clWaitForEvents(1, &done)) || cl->clReleaseEvent(done);
    }
    return NULL;
}

static void threads_share_a_queue(void **state)
{
    (void)state;
    cl_int count = 0;
    worker workers[THREADS] = {
        {.program = built(from_source("kernel void k(global int *a) { *a += STEP; }"), "-D STEP=\"1 + 1\""),
         .counter = buffer_of(&count, sizeof count)}};
    for (int i = THREADS; i-- > 0;) {
        workers[i] = workers[0];
        pthread_create(&workers[i].thread, NULL, count_up, &workers[i]);
    }
    for (int i = 0; i < THREADS; i++)
        OK(pthread_join(workers[i].thread, NULL) || workers[i].failure);
    OK(cl->clFinish(queue) || cl->clReleaseProgram(workers[0].program) ||
       cl->clReleaseMemObject(workers[0].counter));
    assert_int_equal(count, 2 * THREADS * ROUNDS);
}

typedef struct relay {
    pthread_t thread;
    cl_program program;
    cl_event *gates, *next_gates; /* by round: its own, and those of the next thread */
    cl_int count, failure;
} relay;

static void CL_CALLBACK open_gate(cl_event event, cl_int status, void *gate)
{
    (void)event;
    cl->clSetUserEventStatus(gate, status);
    cl->clReleaseEvent(gate);
}

/* Its queue goes while it still holds commands, and another thread's callback lets each of them run. */
static void *pass_on(void *argument)
{
    relay *self = argument;
    cl_command_queue own = cl->clCreateCommandQueue(context, device, 0, NULL);
    cl_kernel kernel = cl->clCreateKernel(self->program, "k", NULL);
    cl_mem counter = buffer_of(&self->count, sizeof self->count);
    cl_event done = NULL;
    self->failure = cl->clSetKernelArg(kernel, 0, sizeof(cl_mem), &counter);
    for (int i = 0; i < ROUNDS; i++)
        self->failure |= (done && cl->clReleaseEvent(done)) ||
                         cl->clEnqueueTask(own, kernel, 1, &self->gates[i], &done) ||
                         cl->clRetainEvent(self->next_gates[i]) ||
                         cl->clSetEventCallback(done, CL_COMPLETE, open_gate, self->next_gates[i]);
    self->failure |= cl->clReleaseCommandQueue(own) || cl->clReleaseMemObject(counter) ||
                     cl->clReleaseKernel(kernel) || cl->clWaitForEvents(1, &done) || cl->clReleaseEvent(done);
    return NULL;
}

static void queues_share_a_program_and_events(void **state)
{
    (void)state;
    cl_program program = built(from_source("kernel void k(global int *a) { ++*a; }"), NULL);
    cl_event gates[THREADS + 1][ROUNDS];
    relay relays[THREADS];
    for (int i = 0; i < (THREADS + 1) * ROUNDS; i++)
        gates[i / ROUNDS][i % ROUNDS] = cl->clCreateUserEvent(context, NULL);
    for (int i = 0; i < THREADS; i++) {
        relays[i] = (relay){.program = program, .gates = gates[i], .next_gates = gates[i + 1]};
        pthread_create(&relays[i].thread, NULL, pass_on, &relays[i]);
    }
    for (int i = 0; i < ROUNDS; i++)
        OK(cl->clSetUserEventStatus(gates[0][i], CL_COMPLETE));
    OK(cl->clWaitForEvents(ROUNDS, gates[THREADS]));
    for (int i = 0; i < THREADS; i++) {
        OK(pthread_join(relays[i].thread, NULL) || relays[i].failure);
        assert_int_equal(relays[i].count, ROUNDS);
    }
    for (int i = 0; i < (THREADS + 1) * ROUNDS; i++)
        OK(cl->clReleaseEvent(gates[i / ROUNDS][i % ROUNDS]));
    OK(cl->clReleaseProgram(program));
}

static void kernels_and_their_arguments_are_described(void **state)
{
    (void)state;
    cl_program program = built(from_source("kernel void first(global const int *restrict in, local float "
                                           "*room, constant char *table, uint2 by) {}"
                                           "kernel void second(global int *out) {}"),
                               "-cl-kernel-arg-info");
    char text[32];
    size_t count;
    OK(cl->clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof count, &count, NULL));
    assert_int_equal(count, 2);
    OK(cl->clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof text, text, NULL));
    assert_string_equal(text, "first;second");

    static const struct {
        const char *name, *type;
        cl_kernel_arg_address_qualifier space;
        cl_kernel_arg_type_qualifier qualifiers;
    } wanted[] = {
        {"in", "int*", CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT},
        {"room", "float*", CL_KERNEL_ARG_ADDRESS_LOCAL, CL_KERNEL_ARG_TYPE_NONE},
        {"table", "char*", CL_KERNEL_ARG_ADDRESS_CONSTANT, CL_KERNEL_ARG_TYPE_CONST},
        {"by", "uint2", CL_KERNEL_ARG_ADDRESS_PRIVATE, CL_KERNEL_ARG_TYPE_NONE}};
    cl_kernel kernel = cl->clCreateKernel(program, "first", NULL);
    for (cl_uint i = 0; i < 4; i++) {
        cl_kernel_arg_address_qualifier space;
        cl_kernel_arg_type_qualifier qualifiers;
        OK(cl->clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_NAME, sizeof text, text, NULL));
        assert_string_equal(text, wanted[i].name);
        OK(cl->clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_TYPE_NAME, sizeof text, text, NULL));
        assert_string_equal(text, wanted[i].type);
        OK(cl->clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL));
        assert_int_equal(space, wanted[i].space);
        OK(cl->clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers,
                                  NULL));
        assert_int_equal(qualifiers, wanted[i].qualifiers);
    }
    assert_int_equal(cl->clGetKernelArgInfo(kernel, 4, CL_KERNEL_ARG_NAME, sizeof text, text, NULL),
                     CL_INVALID_ARG_INDEX);
    OK(cl->clReleaseKernel(kernel) || cl->clReleaseProgram(program));
}

static void a_mapped_write_is_there_once_unmapped(void **state)
{
    (void)state;
    cl_mem buffer = cl->clCreateBuffer(context, CL_MEM_READ_WRITE, 2 * sizeof(cl_int), NULL, NULL);
    cl_int *second = cl->clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, sizeof *second,
                                            sizeof *second, NOW, NULL);
    cl_int words[2];
    cl_event unmapped;
    cl_command_type type;
    *second = 7;
    OK(cl->clEnqueueUnmapMemObject(queue, buffer, second, 0, NULL, &unmapped));
    assert_int_equal(cl->clEnqueueUnmapMemObject(queue, buffer, second, NOW), CL_INVALID_VALUE);
    OK(cl->clGetEventInfo(unmapped, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
    assert_int_equal(type, CL_COMMAND_UNMAP_MEM_OBJECT);
    OK(cl->clEnqueueMigrateMemObjects(queue, 1, &buffer, 0, NOW) || cl->clFlush(queue));
    OK(cl->clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof words, words, NOW));
    assert_int_equal(words[1], 7);
    OK(cl->clReleaseEvent(unmapped) || cl->clReleaseMemObject(buffer));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_user_event_holds_back_a_queue),
                                       cmocka_unit_test(a_fault_is_a_status_and_a_report),
                                       cmocka_unit_test(boxes_fills_and_parts),
                                       cmocka_unit_test(parts_are_linked),
                                       cmocka_unit_test(a_program_comes_from_spirv),
                                       cmocka_unit_test(threads_share_a_queue),
                                       cmocka_unit_test(a_kernel_keeps_no_buffer_alive),
                                       cmocka_unit_test(a_chain_of_callbacks_does_not_nest),
                                       cmocka_unit_test(the_programs_own_settings_do_not_matter),
                                       cmocka_unit_test(weak_definitions_give_way_and_kernels_are_called),
                                       cmocka_unit_test(queues_share_a_program_and_events),
                                       cmocka_unit_test(kernels_and_their_arguments_are_described),
                                       cmocka_unit_test(a_mapped_write_is_there_once_unmapped),
                                       cmocka_unit_test(the_table_has_no_holes)};
    return cmocka_run_group_tests(tests, open_driver, close_driver);
}
