/* context.h - the state of one call into the library, and how a call fails.
 *
 * Failure is a jump back to the call's entry. That is safe because all memory is in arenas that the context
 * owns, and it keeps error paths out of every pass. Code that holds anything else (a thread, a lock) must not
 * allocate or fail while it does, and a worker thread must never touch the context. */
#ifndef SW_BASE_CONTEXT_H
#define SW_BASE_CONTEXT_H

#include <setjmp.h>

#include "base/vector.h"

typedef struct sw_place {
    uint32_t line, column; /* from 1; 0 when unknown */
} sw_place;
#define SW_NOWHERE ((sw_place){0, 0})

struct sw_context {
    sw_allocator allocator;
    sw_chunk *spare_chunks;
    bool pools_nothing; /* for tests: each allocation is the allocator's, so it can fail and valgrind sees it
                         */
    sw_arena results;   /* lives until the next call begins */
    sw_arena work;      /* lives until this call ends */
    sw_arena phase;     /* what several passes share, such as one function's machine IR; its user clears it */
    sw_arena scratch;   /* marked and rewound by whoever uses it; the pipeline does so around every pass */
    const char *source_name;
    SW_VECTOR(sw_diagnostic) diagnostics;
    sw_status status;
    jmp_buf *escape;
    struct sw_buffer *rule_trace; /* where this call names each rewrite rule that fires, or NULL */
};

/* Every public entry point runs its body through this. It drops the previous call's results first, and the
 * work and scratch arenas afterwards. Calls do not nest. */
sw_status sw_guarded_call(sw_context *context, void (*body)(sw_context *, void *), void *argument);

/* Names the file in the diagnostics that follow. `name` may be NULL. */
void sw_set_source_name(sw_context *context, const char *name);

/* Messages start in lower case, end without a full stop, and say what was found and what was wanted. */
_Noreturn void sw_fail(sw_context *context, sw_status status, sw_place place, const char *format, ...)
    SW_PRINTF(4);
_Noreturn void sw_fail_as_told(sw_context *context, sw_status status); /* with the diagnostics so far */
_Noreturn void sw_fail_out_of_memory(sw_context *context);

/* For Seawall's own mistakes, never for bad input. Always on: a refusal is better than wrong code. */
#define SW_ASSERT(context, condition) \
    ((condition) ? (void)0 : sw_fail_assertion(context, #condition, __FILE__, __LINE__))
_Noreturn void sw_fail_assertion(sw_context *context, const char *condition, const char *file, int line);

/* sw_copy_sized_struct, which fails the call if it must. */
void sw_read_sized_struct(sw_context *context, void *ours, size_t our_size, const void *theirs);

#endif
