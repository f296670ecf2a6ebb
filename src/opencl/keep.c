/* keep.c - leaves each program's code and each launch's statistics in a folder. */
#define _POSIX_C_SOURCE 200809L
#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

#include "program.h"

static void complain(const char *path)
{
    fprintf(stderr, "%s: warning: cannot write the file\n", path);
}

static void keep(const char *stem, const char *suffix, const void *data, size_t size)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s.%s", sw_cl_platform()->settings.keep, stem, suffix) >=
            (int)sizeof path ||
        !sw_cl_write_file(path, &(blob){(uint8_t *)data, size}, 1))
        complain(path);
}

void sw_cl_keep_code(sw_context *context, const sw_source *source, sw_compile_options options)
{
    const sw_compiled *compiled;
    if (!sw_cl_platform()->settings.keep || sw_compile(context, source, &options, &compiled) != SW_OK ||
        compiled->kernel_count == 0)
        return;
    char stem[128];
    int length = snprintf(stem, sizeof stem, "%.64s", compiled->kernels[0]->name);
    for (int i = 0; i < length; i++)
        stem[i] = isalnum((unsigned char)stem[i]) ? stem[i] : '_';
    snprintf(stem + length, sizeof stem - (size_t)length, "-%08" PRIx32 ".%s",
             (uint32_t)sw_cl_hash(EMPTY_HASH, compiled->data, compiled->size), options.target);
    keep(stem, "o", compiled->data, compiled->size);
    char *statistics = sw_statistics_as_json(options.target, compiled, NULL);
    if (statistics)
        keep(stem, "json", statistics, strlen(statistics));
    free(statistics);
    options.output = SW_OUTPUT_ASSEMBLY;
    if (sw_compile(context, source, &options, &compiled) == SW_OK)
        keep(stem, "s", compiled->data, compiled->size);
}

/* A line is appended with one write, so those of several threads or processes do not mix. */
void sw_cl_keep_launch(const char *target, const sw_run_statistics *statistics)
{
    const char *folder = sw_cl_platform()->settings.keep;
    char path[PATH_MAX], *text = folder ? sw_statistics_as_json(target, NULL, statistics) : NULL;
    if (!text)
        return;
    size_t length = 0;
    for (const char *at = text; *at; at += *at == '\n' ? 1 + strspn(at + 1, " ") : 1)
        if (*at != '\n' || !at[1])
            text[length++] = *at;
    snprintf(path, sizeof path, "%s/launches.jsonl", folder);
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file < 0 || write(file, text, length) != (ssize_t)length)
        complain(path);
    if (file >= 0)
        close(file);
    free(text);
}
