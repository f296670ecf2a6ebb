/* memory.c - allocations, loads, stores and atomics, each checked against what it may touch. */
#include <inttypes.h>

#include "ir/interpreter/sanitizer/sanitizer.h"
#include "ir/interpreter/scalars.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the host's atomics work on device memory");

/* One lane's share of an instruction. */
typedef struct access {
    sw_interpreter *interpreter;
    sw_frame *frame;
    sw_inst *inst;
    uint64_t lane;
} access;

static uint64_t argument(const access *self, uint32_t index)
{
    return sw_arg_row(self->frame, self->inst, index)[self->lane];
}

static uint64_t *result(const access *self, uint32_t row)
{
    return &sw_row_of(self->frame, self->frame->current, row)[self->lane];
}

static sw_fault *fault(const access *self)
{
    return sw_fault_in_lane(self->interpreter, self->lane);
}

static size_t private_start(const access *self)
{
    return self->lane * self->interpreter->plan->private_bytes;
}

static bool allocate(const access *self)
{
    sw_subgroup *subgroup = self->interpreter->subgroup;
    uint32_t *top = &self->frame->private_top[self->lane];
    uint64_t size = argument(self, 0);
    uint64_t start = sw_align_up(*top + SW_PRIVATE_GAP, UINT64_C(1) << SW_MIN(self->inst->immediate, 32));
    if (start + size > self->interpreter->plan->private_bytes)
        return sw_fault_report(fault(self), "there is no room for %" PRIu64 " bytes: the stack has run out",
                               size);
    uint8_t *states = subgroup->private_states + private_start(self);
    memset(states + *top, SW_IN_GAP, start - *top);
    states[start - 1] = SW_BEFORE_OBJECT;
    memset(states + start, SW_IN_OBJECT, size);
    sw_fill_garbage(subgroup->private_bytes + private_start(self) + start, size,
                    start * SW_LANES + self->lane);
    *top = (uint32_t)(start + size);
    *result(self, 0) = start;
    return true;
}

static uint8_t *private_bytes(const access *self, uint32_t address, uint64_t size, const char *verb)
{
    sw_subgroup *subgroup = self->interpreter->subgroup;
    uint32_t top = self->frame->private_top[self->lane];
    size_t at = private_start(self) + address;
    if (address < top && size <= top - address && subgroup->private_states[at] == SW_IN_OBJECT &&
        !memchr(subgroup->private_states + at, SW_IN_GAP, size))
        return subgroup->private_bytes + at;
    /* In a robust module, a pointer of no known object may go anywhere below private_limit. */
    if (self->frame->plan->function->module->robustness != SW_ROBUST_NONE && size <= UINT32_MAX &&
        address + size <= self->interpreter->plan->private_bytes)
        return subgroup->private_bytes + at;
    sw_fault_report(fault(self),
                    "a %" PRIu64 "-byte %s at private address 0x%" PRIx32 " is outside every object", size,
                    verb, address);
    return NULL;
}

static uint8_t *workgroup_bytes(const access *self, uint32_t address, uint64_t size, const char *verb,
                                bool allows_slack)
{
    uint32_t end = self->interpreter->plan->dispatch->workgroup_bytes;
    uint64_t reach = allows_slack ? sw_align_up(end, SW_READ_SLACK) : end;
    if (address < reach && size <= reach - address)
        return self->interpreter->workgroup_bytes + address;
    sw_fault_report(fault(self),
                    "a %" PRIu64 "-byte %s at offset %" PRId64 " is outside workgroup memory (%" PRIu32
                    " bytes)",
                    size, verb, sw_sign_extend(address, 32), end);
    return NULL;
}

/* Where the bytes behind a pointer argument are, or NULL after a fault. With `spare` to put them in, a read
 * may run on into a buffer's slack. */
static uint8_t *locate(const access *self, uint32_t index, uint64_t size, bool writing, uint8_t *spare)
{
    const sw_memory *memory = self->interpreter->plan->dispatch->memory;
    const char *verb = writing ? "write" : "read";
    sw_type type = sw_arg_type(self->frame, self->inst, index);
    uint64_t address = argument(self, index),
             aperture = type == SW_TYPE_GENERIC_POINTER ? address >> 32 << 32 : 0;
    if (type == SW_TYPE_PRIVATE_POINTER || aperture == SW_PRIVATE_APERTURE)
        return private_bytes(self, (uint32_t)address, size, verb);
    if (type == SW_TYPE_WORKGROUP_POINTER || aperture == SW_WORKGROUP_APERTURE)
        return workgroup_bytes(self, (uint32_t)address, size, verb, spare != NULL);

    const sw_region *region = sw_memory_find(memory, address);
    uint8_t *bytes = region && (region->writable || !writing) ? sw_region_bytes(region, address, size) : NULL;
    if (!bytes && spare && sw_memory_read(memory, address, spare, size))
        return spare;
    if (!bytes)
        sw_fault_stray(fault(self), memory, address, size, writing);
    return bytes;
}

/* Other threads may be at the same bytes, and must never see half of an aligned value. */
static uint64_t read_whole(const uint8_t *bytes, unsigned size)
{
    switch ((uintptr_t)bytes & (size - 1) ? 0 : size) {
    case 1: return __atomic_load_n(bytes, __ATOMIC_ACQUIRE);
    case 2: return __atomic_load_n((const uint16_t *)bytes, __ATOMIC_ACQUIRE);
    case 4: return __atomic_load_n((const uint32_t *)bytes, __ATOMIC_ACQUIRE);
    case 8: return __atomic_load_n((const uint64_t *)bytes, __ATOMIC_ACQUIRE);
    default: return sw_load_little(bytes, size);
    }
}

static void write_whole(uint8_t *bytes, unsigned size, uint64_t value)
{
    switch ((uintptr_t)bytes & (size - 1) ? 0 : size) {
    case 1: __atomic_store_n(bytes, (uint8_t)value, __ATOMIC_RELEASE); break;
    case 2: __atomic_store_n((uint16_t *)bytes, (uint16_t)value, __ATOMIC_RELEASE); break;
    case 4: __atomic_store_n((uint32_t *)bytes, (uint32_t)value, __ATOMIC_RELEASE); break;
    case 8: __atomic_store_n((uint64_t *)bytes, value, __ATOMIC_RELEASE); break;
    default: sw_store_little(bytes, value, size);
    }
}

static bool replace_whole(void *bytes, unsigned size, uint64_t old, uint64_t value)
{
    switch (size) {
    case 1: return __sync_bool_compare_and_swap((uint8_t *)bytes, (uint8_t)old, (uint8_t)value);
    case 2: return __sync_bool_compare_and_swap((uint16_t *)bytes, (uint16_t)old, (uint16_t)value);
    case 4: return __sync_bool_compare_and_swap((uint32_t *)bytes, (uint32_t)old, (uint32_t)value);
    default: return __sync_bool_compare_and_swap((uint64_t *)bytes, old, value);
    }
}

static bool load(const access *self)
{
    uint8_t spare[4 * UINT8_MAX];
    bool is_tuple = self->inst->type == SW_TYPE_TUPLE;
    unsigned size = is_tuple ? 4 : sw_stored_bytes(self->inst->type),
             count = is_tuple ? self->inst->access.dwords : 1;
    const uint8_t *bytes = locate(self, 0, (uint64_t)size * count, false, spare);
    for (unsigned i = 0; bytes && i < count; i++)
        *result(self, i) = read_whole(bytes + (size_t)i * size, size);
    return bytes != NULL;
}

static bool store(const access *self)
{
    uint64_t total = 0;
    for (uint32_t i = 1; i < self->inst->arg_count; i++)
        total += sw_stored_bytes(sw_arg_type(self->frame, self->inst, i));
    uint8_t *bytes = locate(self, 0, total, true, NULL);
    if (!bytes)
        return false;
    for (uint32_t i = 1; i < self->inst->arg_count; i++) {
        unsigned size = sw_stored_bytes(sw_arg_type(self->frame, self->inst, i));
        write_whole(bytes, size, argument(self, i));
        bytes += size;
    }
    return true;
}

static uint64_t updated(const access *self, uint64_t old)
{
    static const uint8_t ops[SW_ATOMIC_COUNT] = {
        [SW_ATOMIC_ADD] = SW_OP_ADD,   [SW_ATOMIC_SUB] = SW_OP_SUB,   [SW_ATOMIC_AND] = SW_OP_AND,
        [SW_ATOMIC_OR] = SW_OP_OR,     [SW_ATOMIC_XOR] = SW_OP_XOR,   [SW_ATOMIC_SMIN] = SW_OP_SMIN,
        [SW_ATOMIC_SMAX] = SW_OP_SMAX, [SW_ATOMIC_UMIN] = SW_OP_UMIN, [SW_ATOMIC_UMAX] = SW_OP_UMAX,
        [SW_ATOMIC_FADD] = SW_OP_FADD, [SW_ATOMIC_FMIN] = SW_OP_FMIN, [SW_ATOMIC_FMAX] = SW_OP_FMAX};
    uint64_t value = argument(self, 1);
    if (self->inst->op == SW_OP_COMPARE_SWAP)
        return old == value ? argument(self, 2) : old;
    switch (self->inst->access.atomic) {
    case SW_ATOMIC_SWAP: return value;
    case SW_ATOMIC_NAND: return ~(old & value);
    case SW_ATOMIC_INCREMENT: return old >= value ? 0 : old + 1;
    case SW_ATOMIC_DECREMENT: return old == 0 || old > value ? value : old - 1;
    default: break;
    }
    sw_type type = self->inst->type;
    sw_scalars operation = {ops[self->inst->access.atomic], type,        type, 0,
                            self->frame->plan->function,    {old, value}};
    return sw_is_float(type) ? sw_interpret_floats(&operation) : sw_interpret_integers(&operation);
}

static bool atomic(const access *self)
{
    unsigned size = sw_stored_bytes(self->inst->type);
    uint8_t *bytes = locate(self, 0, size, true, NULL);
    if (!bytes)
        return false;
    if (argument(self, 0) & (size - 1))
        return sw_fault_report(fault(self),
                               "a %u-byte atomic operation at address 0x%" PRIx64 " is not aligned", size,
                               argument(self, 0));
    uint64_t old;
    do
        old = read_whole(bytes, size);
    while (!replace_whole(bytes, size, old, updated(self, old)));
    *result(self, 0) = old;
    return true;
}

static bool copy_or_fill(const access *self)
{
    uint64_t size = argument(self, 2);
    if (size == 0)
        return true;
    uint8_t *to = locate(self, 0, size, true, NULL);
    if (!to)
        return false;
    if (self->inst->op == SW_OP_FILL_MEMORY) {
        memset(to, (int)argument(self, 1), size);
        return true;
    }
    const uint8_t *from = locate(self, 1, size, false, NULL);
    if (from)
        memmove(to, from, size);
    return from != NULL;
}

static bool perform(const access *self)
{
    switch (self->inst->op) {
    case SW_OP_ALLOCATE: return allocate(self);
    case SW_OP_LOAD: return load(self);
    case SW_OP_STORE: return store(self);
    case SW_OP_ATOMIC:
    case SW_OP_COMPARE_SWAP: return atomic(self);
    default: return copy_or_fill(self);
    }
}

static bool perform_sanitized(const access *self)
{
    sw_sanitizer *sanitizer = self->interpreter->sanitizer;
    if (!sw_sanitize_before_access(sanitizer, self->inst, self->lane)) {
        for (uint32_t row = 0; row < sw_rows_of_current(self->frame); row++)
            *result(self, row) = 0;
        return true;
    }
    if (!perform(self))
        return false;
    sw_sanitize_after_access(sanitizer, self->inst, self->lane);
    return true;
}

bool sw_interpret_memory(sw_interpreter *self, sw_frame *frame, sw_inst *inst)
{
    sw_each_lane (lane, frame->active)
        if (!(self->sanitizer ? perform_sanitized : perform)(&(access){self, frame, inst, lane}))
            return false;
    if (inst->op == SW_OP_STORE && inst->access.ordering == SW_SEQUENTIAL)
        sw_interpret_fence(self);
    return true;
}
