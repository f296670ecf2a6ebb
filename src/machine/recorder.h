/* recorder.h - gathering the details of a compile, for any target.
 *
 * A back end keeps notes on its machine IR, and hands them over with the text of its finished code. What is
 * handed out lives in the context's results. */
#ifndef SW_MACHINE_RECORDER_H
#define SW_MACHINE_RECORDER_H

#include "ir/debug.h"
#include "machine/notes.h"
#include "passes/divergence.h"
#include "passes/robust/survey.h"

typedef struct sw_recorder {
    sw_context *context;
    sw_debug_info debug; /* for the front end to fill in */
    sw_map copy_lines;
    sw_surveyed_checks checks; /* of the function that is on its way */
    bool has_surveyed;
    sw_name_map file_numbers; /* from 1 */
    SW_VECTOR(const char *) files;
    sw_map origin_numbers; /* by line, from 1 */
    SW_VECTOR(const sw_origin *) origins;
    SW_VECTOR(sw_function_details *) functions;
} sw_recorder;

sw_recorder *sw_new_recorder(sw_context *context);

/* Call it before each pass that runs. */
void sw_record_pass(sw_recorder *recorder, const sw_function *function, const char *pass);

/* One of the target's instructions. Without an origin or a pressure it gets a neighbour's. */
typedef struct sw_listed {
    const char *text;
    uint32_t offset;
    uint32_t target; /* of a branch: an offset, plus one */
    sw_note note;
    uint32_t second_origin;
} sw_listed;
typedef SW_VECTOR(sw_listed) sw_listing;

sw_function_details *sw_record_function(sw_recorder *recorder, const sw_function *function,
                                        const sw_divergence *divergence, const sw_notes *notes,
                                        const sw_listing *listing);

void sw_record_occupancy(sw_recorder *recorder, sw_function_details *kernel, const sw_occupancy_limit *limits,
                         size_t count);

/* `kernels` are the statistics, in the order in which the kernels were recorded. */
const sw_details *sw_finish_recording(sw_recorder *recorder, const sw_kernel_statistics *const *kernels);

/* After a failure: gives the diagnostics the places that they would have had with no recorder. */
void sw_restore_places(sw_recorder *recorder);

#endif
