/* profile.c - each thread counts for itself, and the counts are added up once all have ended. */
#include "device/profile.h"

void sw_gather_profile(sw_context *context, sw_executor executor, sw_worker *const *workers, uint32_t count,
                       sw_run_statistics *statistics)
{
    SW_VECTOR(const sw_executed_instruction *) profile = {0};
    for (uint32_t dword = 0; dword < executor.code_dwords; dword++) {
        sw_executed_instruction sum = {0};
        for (uint32_t i = 0; i < count; i++) {
            sum.executions += workers[i]->tallies[dword].executions;
            sum.active_lanes += workers[i]->tallies[dword].active_lanes;
        }
        if (sum.executions == 0)
            continue;
        sw_buffer text = {.arena = &context->results};
        sum.address = executor.describe(executor.prepared, 4 * dword, &text);
        sum.text = sw_buffer_text(&text);
        SW_PUSH(&context->results, &profile, sw_copy(&context->results, &sum, 1, sizeof sum));
    }
    statistics->profile = profile.items;
    statistics->profile_count = profile.count;
}
