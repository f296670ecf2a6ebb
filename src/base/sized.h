/* sized.h - reading a caller's options, which begin with their own size and may be of another release. */
#ifndef SW_BASE_SIZED_H
#define SW_BASE_SIZED_H

#include "base/common.h"
#include "seawall/seawall.h"

/* Fields that `theirs` is too old to have become zero, as all do if it is NULL. The copy has our size. */
static inline sw_status sw_copy_sized_struct(void *ours, size_t our_size, const void *theirs)
{
    size_t their_size = theirs ? *(const size_t *)theirs : 0;
    memset(ours, 0, our_size);
    if (theirs && their_size < sizeof(size_t))
        return SW_INVALID_USAGE;
    for (size_t i = our_size; i < their_size; i++)
        if (((const uint8_t *)theirs)[i])
            return SW_UNSUPPORTED;
    if (theirs)
        memcpy(ours, theirs, SW_MIN(our_size, their_size));
    memcpy(ours, &our_size, sizeof our_size);
    return SW_OK;
}

/* The message for each way in which that fails. */
static inline const char *sw_sized_struct_objection(sw_status status)
{
    return status == SW_INVALID_USAGE ? "the options' `size` is not set: set it to their sizeof"
                                      : "an option is set that this release of Seawall is too old to know";
}

#endif
