/* findings.h - what a sanitizing executor reports without stopping the kernel. */
#ifndef SW_BASE_FINDINGS_H
#define SW_BASE_FINDINGS_H

#include "base/dispatch.h"

enum { SW_MOST_FINDINGS = 50, SW_NO_WORK_ITEM = -1 };

typedef struct sw_kernel_finding {
    uint64_t key; /* equal for findings that are the same mistake */
    uint32_t workgroup[3];
    sw_fault fault;
    struct sw_related {
        char text[256];    /* what else had a part in it; may be empty */
        int32_t work_item; /* its index in the workgroup, or SW_NO_WORK_ITEM */
        const char *file;  /* as in a fault */
        sw_place place;
    } related;
} sw_kernel_finding;

/* One thread's, in the order found. The one too many shows that the list was cut. */
struct sw_findings {
    sw_kernel_finding items[SW_MOST_FINDINGS + 1];
    uint32_t count;
};

bool sw_findings_hold(const sw_findings *findings, uint64_t key);

/* A finding for the caller to describe, or NULL if it is known already or there is no room. */
sw_kernel_finding *sw_new_finding(sw_worker *worker, uint64_t key);

void sw_describe_related(sw_kernel_finding *finding, const char *format, ...) SW_PRINTF(2);

#endif
