/* kept.h - memory that outlives the call, and the context, that filled it. */
#ifndef SW_BASE_KEPT_H
#define SW_BASE_KEPT_H

#include "base/context.h"

typedef struct sw_kept_arena {
    sw_allocator allocator;
    sw_arena arena;
} sw_kept_arena;

/* Takes the work arena, which a failure would have freed: so call it when nothing can fail any more. */
static inline sw_kept_arena sw_keep_work(sw_context *context)
{
    sw_kept_arena kept = {context->allocator, context->work};
    context->work = (sw_arena){.context = context};
    return kept;
}

/* By value, because the original is usually inside what is freed. */
static inline void sw_release_kept(sw_kept_arena kept)
{
    sw_context heir = {.allocator = kept.allocator};
    kept.arena.context = &heir;
    sw_arena_clear(&kept.arena);
    sw_release_spare_chunks(&heir);
}

#endif
