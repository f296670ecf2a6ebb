/* findings.c - a thread's list of distinct findings. */
#include "base/findings.h"

#include <stdarg.h>
#include <stdio.h>

bool sw_findings_hold(const sw_findings *findings, uint64_t key)
{
    for (uint32_t i = 0; i < findings->count; i++)
        if (findings->items[i].key == key)
            return true;
    return false;
}

sw_kernel_finding *sw_new_finding(sw_worker *worker, uint64_t key)
{
    sw_findings *findings = worker->findings;
    if (findings->count == SW_COUNT_OF(findings->items) || sw_findings_hold(findings, key))
        return NULL;
    sw_kernel_finding *finding = &findings->items[findings->count++];
    *finding = (sw_kernel_finding){.key = key, .related.work_item = SW_NO_WORK_ITEM};
    memcpy(finding->workgroup, worker->workgroup, sizeof finding->workgroup);
    return finding;
}

void sw_describe_related(sw_kernel_finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(finding->related.text, sizeof finding->related.text, format, arguments);
    va_end(arguments);
}
