/* command.c - trials of the command's own readers: .npy files, and the fuzzer's logs and facts.
 *
 * They refuse a file by exiting. So the linker sends _Exit here, to jump back, and the allocator's functions
 * too, so that what an exit would have freed can be. */
#define _POSIX_C_SOURCE 200809L
#include <jansson.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/fuzz_files.h"
#include "cli/messages.h"
#include "cli/npy.h"
#include "trial.h"
#include "wrap.h"

enum { MOST_BLOCKS = 1 << 16 };

static jmp_buf *escape; /* NULL outside those readers */
static void *blocks[MOST_BLOCKS];
static size_t block_count;

static void *remember(void *block)
{
    if (escape && block_count < MOST_BLOCKS)
        blocks[block_count++] = block;
    return block;
}

static void *forget(void *block)
{
    for (size_t i = escape ? block_count : 0; i-- > 0;)
        if (blocks[i] == block) {
            blocks[i] = blocks[--block_count];
            break;
        }
    return block;
}

WRAP(void *, malloc, (size_t size))
{
    return remember(real_malloc(size));
}

WRAP(void *, calloc, (size_t count, size_t size))
{
    return remember(real_calloc(count, size));
}

WRAP(void *, realloc, (void *block, size_t size))
{
    return remember(real_realloc(forget(block), size));
}

WRAP(void, free, (void *block))
{
    real_free(forget(block));
}

WRAP(void, _Exit, (int status))
{
    if (escape)
        longjmp(*escape, 1);
    real__Exit(status);
}

WRAP(void, exit, (int status)) /* which `make coverage` puts in its place */
{
    if (escape)
        longjmp(*escape, 1);
    real_exit(status);
}

/* False if it exited. What it allocated lasts until free_blocks. */
static bool survives(void (*read)(trial *, void *), trial *self, void *result)
{
    jmp_buf here;
    escape = &here;
    if (setjmp(here) != 0) {
        escape = NULL;
        return false;
    }
    read(self, result);
    escape = NULL;
    return true;
}

static void free_blocks(void)
{
    while (block_count > 0)
        free(blocks[--block_count]);
}

static void take_array(trial *self, void *result)
{
    bytes file = {memcpy(malloc(self->input.size), self->input.data, self->input.size), self->input.size};
    *(array *)result = read_npy(file, self->input.name);
}

static void save_and_take_array(trial *self, void *result)
{
    *(array *)result = read_npy(write_npy(result), self->input.name);
}

static bool same_arrays(const array *a, const array *b)
{
    return a->numpy_kind == b->numpy_kind && a->type.size == b->type.size && a->rank == b->rank &&
           memcmp(a->shape, b->shape, a->rank * sizeof *a->shape) == 0 &&
           a->contents.size == b->contents.size &&
           memcmp(a->contents.data, b->contents.data, a->contents.size) == 0;
}

void read_array(trial *self)
{
    array first, second;
    describe(self, "run --arg @input --save");
    if (is_npy((bytes){(uint8_t *)self->input.data, self->input.size}) &&
        survives(take_array, self, &first)) {
        second = first;
        if (!survives(save_and_take_array, self, &second) || !same_arrays(&first, &second))
            report_finding(self, "the array changed when it was saved and read again");
    }
    free_blocks();
}

static const char *as_file(const sw_source *input)
{
    static FILE *file;
    static char path[32];
    file = file ? file : tmpfile();
    if (!file || pwrite(fileno(file), input->data, input->size, 0) < 0 ||
        ftruncate(fileno(file), (off_t)input->size) != 0)
        abort();
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    return path;
}

static void take_log(trial *self, void *result)
{
    sw_fuzz_options *options = result;
    transformation_log log = read_log(as_file(&self->input));
    options->action = SW_FUZZ_REPLAY;
    options->transformations = log.items;
    options->transformation_count = log.count;
}

static void take_facts(trial *self, void *result)
{
    sw_fuzz_options *options = result;
    fact_list facts = read_facts(as_file(&self->input));
    options->facts = facts.items;
    options->fact_count = facts.count;
}

void read_log_and_facts(trial *self)
{
    sw_fuzz_options options = {.size = sizeof options, .seed = choose(self, 1000), .length = 10};
    sw_validate_options rules = {.size = sizeof rules};
    const sw_fuzzed *result;
    json_set_alloc_funcs(wrapped_malloc, wrapped_free); /* the linker cannot reach into a shared library */
    if (survives(take_log, self, &options) || survives(take_facts, self, &options)) {
        describe(self, options.action == SW_FUZZ_REPLAY ? "fuzz --replay" : "fuzz --length=10 --seed=%u",
                 (unsigned)options.seed);
        if (must_succeed(self, self->context, sw_spirv_fuzz(self->context, &self->module, &options, &result)))
            must_be_valid(self, result->data, result->size, &rules);
    }
    free_blocks();
}
