/* compile.c - compiles a file with the core library, and says what each kernel needs.
 *
 *     cc compile.c $(pkg-config --cflags --libs seawall) -o compile
 *     ./compile ../saxpy.ll gfx1100 saxpy.hsaco */
#include <stdio.h>
#include <stdlib.h>

#include <seawall/seawall.h>

/* The data is NULL if the file cannot be read. */
static sw_source read_source(const char *path)
{
    FILE *file = fopen(path, "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    void *data = size >= 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)size + 1) : NULL;
    size_t got = data ? fread(data, 1, (size_t)size, file) : 0;
    if (file)
        fclose(file);
    return (sw_source){.name = path, .data = data, .size = got};
}

static bool write_object(const char *path, const sw_compiled *compiled)
{
    FILE *file = fopen(path, "wb");
    bool is_whole = file && fwrite(compiled->data, 1, compiled->size, file) == compiled->size;
    if (file && fclose(file) == 0 && is_whole)
        return true;
    perror(path);
    return false;
}

static bool compile(sw_context *context, const sw_source *source, const char *target, const char *output)
{
    sw_compile_options options = {.size = sizeof options, .target = target};
    const sw_compiled *compiled; /* it belongs to the context, until the next call */
    if (sw_compile(context, source, &options, &compiled) != SW_OK) {
        const sw_diagnostic *problem;
        for (size_t i = 0; (problem = sw_context_diagnostic(context, i)); i++)
            fprintf(stderr, "%s:%u:%u: %s\n", source->name, problem->line, problem->column, problem->message);
        return false;
    }
    for (size_t i = 0; i < compiled->kernel_count; i++) {
        const sw_kernel_statistics *kernel = compiled->kernels[i];
        printf("%s: %u instructions, %u vector registers\n", kernel->name, kernel->instructions,
               kernel->vector_registers);
    }
    return write_object(output, compiled);
}

int main(int count, char **words)
{
    if (count != 4) {
        fputs("usage: compile IN TARGET OUT\n", stderr);
        return EXIT_FAILURE;
    }
    sw_source source = read_source(words[1]);
    sw_context *context = source.data ? sw_context_create(NULL) : NULL;
    if (!context)
        perror(words[1]);
    bool is_done = context && compile(context, &source, words[2], words[3]);
    sw_context_destroy(context);
    free((void *)source.data);
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
