/* faults.h - turning faults and the sanitizer's findings into diagnostics. */
#ifndef SW_DEVICE_FAULTS_H
#define SW_DEVICE_FAULTS_H

#include "base/findings.h"

/* Fails the call if there is anything to tell. `faulted` is the worker whose fault ended the launch, or NULL.
 * Findings come first, as a single thread would have met them. */
void sw_report_faults(sw_context *context, sw_worker *const *workers, uint32_t count,
                      const sw_worker *faulted);

#endif
