/* commands.h - what is put in a queue, and when it runs.
 *
 * The driver has no threads of its own. A command runs as soon as all that it waits for has ended, on the
 * thread that made it so: mostly the one that enqueued it, or else one that set a user event. */
#ifndef SW_OPENCL_COMMANDS_H
#define SW_OPENCL_COMMANDS_H

#include "driver.h"

/* The first member of a struct from malloc that says what to do. */
typedef struct command {
    cl_int (*run)(struct command *self, cl_command_queue queue); /* these two may be NULL */
    void (*finish)(struct command *self); /* drops what it holds, whether it ran or not */

    struct command *next;
    cl_event event;
    cl_event *waits;
    cl_uint wait_count;
} command;

/* The arguments that every clEnqueue function has. */
typedef struct submission {
    cl_command_queue queue;
    cl_command_type type;
    bool blocks;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event;
} submission;

/* The last of those as parameters, and the submission that they make with `queue`. */
#define WAITS cl_uint wait_count, const cl_event *waits, cl_event *event
#define AS(type, blocks) (&(submission){queue, CL_COMMAND_##type, blocks, wait_count, waits, event})

/* Takes the command, which is NULL if memory ran out. The queue must be valid. */
cl_int sw_cl_submit(const submission *given, command *work);

/* One that only takes its turn. */
cl_int sw_cl_submit_nothing(const submission *given);

#endif
