/* context.c - making contexts, entering and leaving a call, and diagnostics. */
#include "base/context.h"

#include <stdarg.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/sized.h"

static void *allocate_with_malloc(void *user, size_t size)
{
    (void)user;
    return malloc(size);
}

static void release_with_free(void *user, void *memory, size_t size)
{
    (void)user, (void)size;
    free(memory);
}

sw_context *sw_context_create(const sw_allocator *allocator)
{
    sw_allocator chosen =
        allocator ? *allocator : (sw_allocator){allocate_with_malloc, release_with_free, NULL};
    sw_context *context = chosen.allocate(chosen.user, sizeof *context);
    if (context) {
        sw_arena empty = {.context = context};
        *context = (sw_context){
            .allocator = chosen, .results = empty, .work = empty, .phase = empty, .scratch = empty};
    }
    return context;
}

void sw_context_destroy(sw_context *context)
{
    if (!context)
        return;
    sw_arena_clear(&context->results);
    sw_release_spare_chunks(context);
    context->allocator.release(context->allocator.user, context, sizeof *context);
}

const sw_diagnostic *sw_context_diagnostic(const sw_context *context, size_t index)
{
    /* Static, because there may be no memory to write it in. */
    static const sw_diagnostic out_of_memory = {.message = "out of memory"};
    if (index < context->diagnostics.count)
        return &context->diagnostics.items[index];
    return index == context->diagnostics.count && context->status == SW_OUT_OF_MEMORY ? &out_of_memory : NULL;
}

#define AS_TEXT(major, minor, patch) #major "." #minor "." #patch
#define EXPANDED_AS_TEXT(...) AS_TEXT(__VA_ARGS__)

const char *sw_version(void)
{
    return EXPANDED_AS_TEXT(SW_VERSION_MAJOR, SW_VERSION_MINOR, SW_VERSION_PATCH);
}

sw_status sw_guarded_call(sw_context *context, void (*body)(sw_context *, void *), void *argument)
{
    jmp_buf escape;
    sw_arena_clear(&context->results);
    memset(&context->diagnostics, 0, sizeof context->diagnostics);
    context->source_name = NULL;
    context->status = SW_OK;
    context->escape = &escape;
    if (setjmp(escape) == 0)
        body(context, argument);
    context->escape = NULL;
    context->rule_trace = NULL;
    sw_arena_clear(&context->scratch);
    sw_arena_clear(&context->phase);
    sw_arena_clear(&context->work);
    return context->status;
}

void sw_set_source_name(sw_context *context, const char *name)
{
    context->source_name = name ? sw_copy_string(&context->results, sw_string_of(name)) : NULL;
}

void sw_fail_as_told(sw_context *context, sw_status status)
{
    context->status = status;
    longjmp(*context->escape, 1);
}

void sw_fail(sw_context *context, sw_status status, sw_place place, const char *format, ...)
{
    sw_buffer message = {.arena = &context->results};
    va_list arguments;
    va_start(arguments, format);
    sw_print_list(&message, format, arguments);
    va_end(arguments);
    SW_PUSH(&context->results, &context->diagnostics,
            (sw_diagnostic){context->source_name, place.line, place.column, sw_buffer_text(&message)});
    sw_fail_as_told(context, status);
}

void sw_fail_out_of_memory(sw_context *context)
{
    sw_fail_as_told(context, SW_OUT_OF_MEMORY);
}

void sw_fail_assertion(sw_context *context, const char *condition, const char *file, int line)
{
    sw_fail(context, SW_INTERNAL_ERROR, SW_NOWHERE, "internal error: `%s` does not hold at %s:%d", condition,
            file, line);
}

void sw_read_sized_struct(sw_context *context, void *ours, size_t our_size, const void *theirs)
{
    sw_status status = sw_copy_sized_struct(ours, our_size, theirs);
    if (status != SW_OK)
        sw_fail(context, status, SW_NOWHERE, "%s", sw_sized_struct_objection(status));
}
