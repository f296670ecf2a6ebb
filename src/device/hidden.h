/* hidden.h - what an HSA runtime passes to a kernel besides its own arguments. */
#ifndef SW_DEVICE_HIDDEN_H
#define SW_DEVICE_HIDDEN_H

#include "base/dispatch.h"

typedef enum sw_hidden_kind {
    SW_HIDDEN_NULL, /* a service that this device does not offer */
    SW_HIDDEN_WHOLE_WORKGROUPS,
    SW_HIDDEN_WORKGROUP_SIZE,
    SW_HIDDEN_REMAINDER,
    SW_HIDDEN_OFFSET,
    SW_HIDDEN_DIMENSIONS,
    SW_HIDDEN_DYNAMIC_WORKGROUP_BYTES,
    SW_HIDDEN_PRIVATE_APERTURE,
    SW_HIDDEN_WORKGROUP_APERTURE,
    SW_HIDDEN_QUEUE
} sw_hidden_kind;

typedef struct sw_hidden_argument {
    const char *name; /* in a code object's metadata */
    sw_hidden_kind kind;
    uint32_t axis;
    uint32_t offset, size;
} sw_hidden_argument;

enum { SW_HIDDEN_BYTES = 256, SW_PACKET_BYTES = 64, SW_QUEUE_BYTES = 256 };

/* Every hidden argument, placed as in code object version 5. NULL past the last one. */
const sw_hidden_argument *sw_standard_hidden_argument(size_t index);

uint64_t sw_hidden_value(const sw_hidden_argument *argument, const sw_dispatch *dispatch);

/* Both take zeroed memory. */
void sw_write_packet(uint8_t *packet, const sw_dispatch *dispatch, uint64_t kernel_object);
void sw_write_queue(uint8_t *queue);

#endif
