/* sized.h - a caller's option struct, where there is no context to fail in. */
#ifndef SW_HOST_SIZED_H
#define SW_HOST_SIZED_H

#include "base/common.h"

/* Fields that the caller's struct is too old to have become zero. */
static inline void sw_copy_sized_struct(void *ours, size_t our_size, const void *theirs)
{
    size_t their_size;
    memcpy(&their_size, theirs, sizeof their_size);
    memset(ours, 0, our_size);
    memcpy(ours, theirs, SW_MIN(our_size, their_size));
}

#endif
