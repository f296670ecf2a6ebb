/* hip_header.h - what stands in for <hip/hip_runtime.h>, so that device code needs no ROCm. */
#ifndef SW_HOST_HIP_HEADER_H
#define SW_HOST_HIP_HEADER_H

/* Lists of lines that end in NULL. Every source gets the first; the second is what it may include. */
extern const char *const sw_hip_basics[];
extern const char *const sw_hip_runtime[];

#endif
