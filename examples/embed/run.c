/* run.c - compiles a kernel from a string and runs it on an emulated GPU. It prints 3 6 9 12.
 *
 *     cc run.c $(pkg-config --cflags --libs seawall-run) -o run */
#include <stdio.h>
#include <stdlib.h>

#include <seawall/run.h>

static const char kernel[] = "define amdgpu_kernel void @scale(ptr addrspace(1) %x, float %a) {\n"
                             "  %i = call i32 @llvm.amdgcn.workitem.id.x()\n"
                             "  %at = getelementptr float, ptr addrspace(1) %x, i32 %i\n"
                             "  %old = load float, ptr addrspace(1) %at\n"
                             "  %new = fmul float %old, %a\n"
                             "  store float %new, ptr addrspace(1) %at\n"
                             "  ret void\n"
                             "}\n"
                             "declare i32 @llvm.amdgcn.workitem.id.x()\n";

int main(void)
{
    sw_context *context = sw_context_create(NULL);
    if (!context)
        return EXIT_FAILURE;

    sw_source source = {.name = "scale", .data = kernel, .size = sizeof kernel - 1};
    sw_compile_options options = {.size = sizeof options, .target = "gfx1100"};
    sw_program *program;
    sw_status status = sw_program_load(context, &source, &options, &program, NULL);

    float x[4] = {1, 2, 3, 4}, a = 3;
    sw_argument arguments[] = {{SW_ARGUMENT_BUFFER, x, sizeof x}, {SW_ARGUMENT_VALUE, &a, sizeof a}};
    sw_launch_options launch = {.size = sizeof launch,
                                .arguments = arguments,
                                .argument_count = 2,
                                .dimensions = 1,
                                .global_size = {4}};
    if (status == SW_OK)
        status = sw_launch(context, program, &launch, NULL);

    if (status == SW_OK)
        printf("%g %g %g %g\n", x[0], x[1], x[2], x[3]);
    else
        fprintf(stderr, "%s\n", sw_context_diagnostic(context, 0)->message);
    sw_program_destroy(program);
    sw_context_destroy(context);
    return status == SW_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
