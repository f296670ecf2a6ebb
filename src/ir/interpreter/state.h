/* state.h - a workgroup while it is being interpreted.
 *
 * A subgroup of up to 64 lanes takes one instruction at a time. Every value is kept as 64 bits for each lane,
 * zero-extended. */
#ifndef SW_IR_INTERPRETER_STATE_H
#define SW_IR_INTERPRETER_STATE_H

#include "ir/interpreter/plan.h"

enum { SW_LANES = 64 };
typedef uint64_t sw_lanes; /* a bit for each */
typedef uint64_t sw_row[SW_LANES];

#define sw_each_lane(lane, lanes)                                                                         \
    for (uint64_t lane##_left = (lanes), lane; (lane) = sw_trailing_zeros(lane##_left), lane##_left != 0; \
         lane##_left &= lane##_left - 1)

/* What an operation gives where the IR leaves its result unspecified. */
#define SW_UNSPECIFIED UINT64_C(0xdeadbeefdeadbeef)

/* One call of a function, by the lanes that made it together. */
typedef struct sw_frame {
    const sw_function_plan *plan;
    struct sw_frame *caller;
    sw_value current; /* what the active lanes do next */
    sw_lanes active;
    sw_lanes waiting;         /* at the start of a block, for their turn */
    sw_lanes callers;         /* active lanes that have yet to make the current call */
    sw_block block[SW_LANES]; /* of the waiting lanes */
    uint32_t turn[SW_LANES];
    uint32_t private_top[SW_LANES];
    sw_row rows[];
} sw_frame;

/* What a byte of private memory is. The byte before an object is a gap too. */
enum { SW_IN_GAP, SW_BEFORE_OBJECT, SW_IN_OBJECT };

typedef struct sw_subgroup {
    uint32_t first_work_item;
    char *frames;
    sw_frame *frame;         /* the innermost; NULL when every lane has ended */
    sw_inst *barrier;        /* the one that it waits at */
    sw_lanes in_step;        /* the lanes that have come to every barrier so far */
    uint8_t *private_bytes;  /* lane after lane */
    uint8_t *private_states; /* for each of those below its lane's top */
} sw_subgroup;

typedef struct sw_sanitizer sw_sanitizer;

typedef struct sw_interpreter {
    const sw_kernel_plan *plan;
    sw_worker *worker;
    uint8_t *workgroup_bytes;
    sw_subgroup *subgroups, *subgroup; /* all, and the one that is running */
    uint64_t clock;
    sw_sanitizer *sanitizer; /* or NULL */
} sw_interpreter;

/* A boolean takes a byte. */
static inline unsigned sw_stored_bytes(sw_type type)
{
    return (sw_type_bits(type) + 7) / 8;
}

static inline size_t sw_frame_bytes(const sw_function_plan *plan)
{
    return sizeof(sw_frame) + sw_row_count(plan) * sizeof(sw_row);
}

static inline uint64_t *sw_row_of(sw_frame *frame, sw_value value, uint32_t which)
{
    return frame->rows[frame->plan->first_row[value] + which];
}

static inline uint32_t sw_rows_of_current(const sw_frame *frame)
{
    return frame->plan->first_row[frame->current + 1] - frame->plan->first_row[frame->current];
}

static inline uint64_t *sw_arg_row(sw_frame *frame, sw_inst *inst, uint32_t index)
{
    return sw_row_of(frame, sw_arg_slots(inst)[index], 0);
}

static inline sw_type sw_arg_type(const sw_frame *frame, sw_inst *inst, uint32_t index)
{
    return sw_type_of(frame->plan->function, sw_arg_slots(inst)[index]);
}

/* The lanes of a subgroup that have a work-item. */
static inline sw_lanes sw_lanes_of(const sw_interpreter *self, const sw_subgroup *subgroup)
{
    const uint32_t *size = self->worker->workgroup_size;
    return sw_low_mask(
        SW_MIN(size[0] * size[1] * size[2] - subgroup->first_work_item, self->plan->subgroup_size));
}

/* Names the lane in the worker's fault, which is returned for the message. */
static inline sw_fault *sw_fault_in_lane(sw_interpreter *self, uint64_t lane)
{
    self->worker->fault.work_item = self->subgroup->first_work_item + (uint32_t)lane;
    return &self->worker->fault;
}

/* A full fence for the host, in a form that ThreadSanitizer can compile. */
static inline void sw_interpret_fence(sw_interpreter *self)
{
    __atomic_fetch_add(&self->clock, 1, __ATOMIC_SEQ_CST);
}

/* control.c: the two functions of the executor. */
void *sw_make_interpreter(const void *plan, sw_arena *arena);
bool sw_interpret_workgroup(void *state, sw_worker *worker);

/* values.c. The second takes the frame's current instruction, which must only compute a value. */
void sw_set_floating_values(sw_interpreter *self, sw_frame *frame);
void sw_interpret_value(sw_interpreter *self, sw_frame *frame, sw_inst *inst);
const uint64_t *sw_argument_of_call(sw_frame *caller, uint32_t index);

/* lanes.c: the convergent operations, and those that depend on the lane's number. False for any other. */
bool sw_interpret_across_lanes(const sw_interpreter *self, sw_frame *frame, sw_inst *inst);

/* What such an operation gives one lane, from rows for its first and last arguments. */
uint64_t sw_lane_result(const sw_interpreter *self, const sw_inst *inst, const uint64_t *a, const uint64_t *b,
                        uint64_t lane);

/* The lanes whose values a `reduce` or `scan` combines for one lane. */
sw_lanes sw_scanned_lanes(const sw_inst *inst, sw_lanes active, uint64_t lane);

/* memory.c. False after a fault. */
bool sw_interpret_memory(sw_interpreter *self, sw_frame *frame, sw_inst *inst);

#endif
