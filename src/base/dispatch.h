/* dispatch.h - what the device layer hands to an executor: an emulator, or the IR interpreter.
 *
 * The device layer owns the address space, the threads, progress and the choice of which fault to report.
 * An executor only runs one workgroup at a time, in three steps:
 *
 *   1. Its own `prepare` function takes the dispatch, may allocate and fail, and returns an sw_executor.
 *   2. `make_state` is called once for each thread, before any thread starts. It may allocate and fail.
 *   3. `run_workgroup` is called from many threads at once. It never allocates, never fails with sw_fail,
 *      and changes only its state, its worker and device memory. */
#ifndef SW_BASE_DISPATCH_H
#define SW_BASE_DISPATCH_H

#include "base/buffer.h"
#include "base/context.h"
#include "seawall/run.h"

/* Device memory */

/* Regions start at multiples of this, from here upwards, so an address cut to 32 bits leads nowhere, and
 * neither does any 32-bit offset from a region's end. */
#define SW_REGION_SPACING (UINT64_C(1) << 36)

/* Compilers widen loads, so a read may run on to the next multiple of this, and sees garbage there. */
#define SW_READ_SLACK 64

/* A generic address in one of these 4 GiB windows is its low half in workgroup or private memory. */
#define SW_WORKGROUP_APERTURE (UINT64_C(1) << 48)
#define SW_PRIVATE_APERTURE (UINT64_C(2) << 48)

/* No region lies in this window either. An emulator may present a wave's scratch memory there. */
#define SW_SCRATCH_WINDOW (UINT64_C(0x7f) << 40)

/* The same, for 32-bit addresses. It ends at 4 GiB. */
#define SW_NARROW_WINDOW UINT64_C(0xe0000000)

/* A region's bytes on the host have its address modulo this, so the host's atomics work on them. */
#define SW_HOST_ALIGNMENT 16

typedef struct sw_region {
    uint64_t address, size;
    uint8_t *host;
    bool writable;
    const char *name; /* fits after "the end of": "argument 2", "the kernel's code" */
} sw_region;

/* Sorted by address. It does not change while a kernel runs, so a region's pointer may be cached. */
typedef struct sw_memory {
    SW_VECTOR(sw_region) regions;
    bool
        is_narrow; /* the processor has 32-bit addresses, so regions lie closer, and below SW_NARROW_WINDOW */
} sw_memory;

/* An address beyond all regions so far, with a wide gap before it. */
uint64_t sw_memory_next_address(const sw_memory *memory);

/* The region must lie beyond all others. Returns its address. */
uint64_t sw_memory_add(sw_arena *arena, sw_memory *memory, sw_region region);

/* The region that holds the address, its slack included, or NULL. */
const sw_region *sw_memory_find(const sw_memory *memory, uint64_t address);

/* The fast path: where the bytes are if all of them lie inside the region, and otherwise NULL. */
static inline uint8_t *sw_region_bytes(const sw_region *region, uint64_t address, uint64_t size)
{
    uint64_t offset = address - region->address;
    return offset < region->size && size <= region->size - offset ? region->host + offset : NULL;
}

/* The slow path, which allows the slack. It refuses a stray read; sw_fault_stray says why. */
bool sw_memory_read(const sw_memory *memory, uint64_t address, void *into, uint64_t size);

/* Fills memory that hardware leaves unset: the same bytes for the same seed, and none of them zero. */
void sw_fill_garbage(void *memory, size_t size, uint64_t seed);

/* A launch */

typedef struct sw_grid {
    uint32_t dimensions;        /* 1 to 3; unused ones have a size of 1 */
    uint32_t size[3];           /* in work-items */
    uint32_t workgroup_size[3]; /* the last workgroup of a dimension may be smaller */
    uint32_t workgroups[3];
    uint64_t offset[3];
} sw_grid;

/* Memory that the launch gives the kernel, with its exact bounds. */
typedef struct sw_binding {
    const char *name;          /* "argument 2" */
    uint32_t parameter_offset; /* where its address is in the argument block */
    bool is_workgroup;
    uint64_t address, size;
} sw_binding;

typedef struct sw_dispatch {
    const char *kernel_name;
    const sw_memory *memory;
    sw_grid grid;
    uint64_t arguments;               /* the address of the argument block, hidden arguments included */
    uint64_t hidden_arguments;        /* the address of the hidden ones in it */
    uint64_t packet, queue;           /* the addresses of the HSA dispatch packet and queue */
    uint32_t workgroup_bytes;         /* the kernel's own and, after them, what the launch adds */
    uint32_t dynamic_workgroup_bytes; /* how many of those the launch adds */
    uint32_t private_bytes;           /* for each work-item, with a stack if the kernel asks for one */
    uint64_t instruction_limit;       /* for each workgroup; sw_worker_check_in enforces it */
    uint32_t unsized_array_bytes;     /* the part of the dynamic ones that is no argument's */
    SW_VECTOR(sw_binding) bindings;
    bool sanitizes;                       /* the executor looks for findings (findings.h) */
    bool estimates;                       /* it gives its workers an estimate of cycles */
    sw_private_observer *observe_private; /* may be NULL */
    void *observer_state;
} sw_dispatch;

/* Running workgroups */

/* An instruction counts once for a whole wave or subgroup, and under one kind only. */
typedef enum sw_executed_kind {
    SW_EXECUTED_SCALAR,
    SW_EXECUTED_VECTOR,
    SW_EXECUTED_SCALAR_MEMORY,
    SW_EXECUTED_VECTOR_MEMORY, /* global, generic and private */
    SW_EXECUTED_WORKGROUP_MEMORY,
    SW_EXECUTED_BRANCH,
    SW_EXECUTED_WAIT, /* waits, no-ops and barriers */
    SW_EXECUTED_KIND_COUNT
} sw_executed_kind;

/* The device layer adds the kernel's name and the workgroup. It clears the record before each workgroup. */
typedef struct sw_fault {
    sw_status status;      /* SW_KERNEL_FAULT, or SW_UNSUPPORTED for an instruction the executor lacks */
    uint32_t work_item;    /* its index in the workgroup, x fastest; for a wave's fault, the wave's first */
    sw_place place;        /* in the source, when known */
    const char *file;      /* of the place, if it is not the file that was loaded */
    char instruction[160]; /* "global_load_dword v1, v[2:3], off (at 0x1a40)"; may be empty */
    char message[320];
} sw_fault;

typedef struct sw_tally {
    uint64_t executions, active_lanes;
} sw_tally;

/* One thread's link with the device layer. */
typedef struct sw_worker sw_worker;
typedef struct sw_findings sw_findings;
struct sw_worker {
    const sw_dispatch *dispatch;
    uint32_t workgroup[3];                     /* the one to run */
    uint32_t workgroup_size[3];                /* its own size, smaller at a ragged edge of the grid */
    uint64_t executed[SW_EXECUTED_KIND_COUNT]; /* by this workgroup: zero at its start; the executor adds */
    uint64_t estimated_cycles;                 /* of all its workgroups so far; the executor adds */
    uint32_t occupancy;                        /* that the estimate assumes */
    sw_fault fault;
    sw_findings *findings;          /* NULL unless the dispatch sanitizes */
    sw_tally *tallies;              /* by dword of the code; NULL unless the launch is profiled */
    bool (*is_wanted)(sw_worker *); /* the device layer's */
};

static inline void sw_add_to_tallies(sw_tally *tallies, uint32_t offset, uint64_t lanes)
{
    tallies[offset / 4].executions++;
    tallies[offset / 4].active_lanes += sw_bit_count(lanes);
}

/* Call it, with `executed` up to date, after every so many instructions and at a workgroup's end. It shows
 * progress and enforces the limit. On false, describe the current instruction in the fault and give up. */
#define SW_CHECK_IN_INTERVAL 16384
bool sw_worker_check_in(sw_worker *worker);

typedef struct sw_executor {
    const void *prepared;
    void *(*make_state)(const void *prepared, sw_arena *arena);
    bool (*run_workgroup)(void *state, sw_worker *worker); /* false after filling in the worker's fault */

    /* For a profile; without one they are 0. The second prints an instruction that ran, and gives its
     * address. */
    uint32_t code_dwords;
    uint64_t (*describe)(const void *prepared, uint32_t offset, sw_buffer *text);
} sw_executor;

/* These set the status to SW_KERNEL_FAULT and the message, and return false. */
bool sw_fault_report(sw_fault *fault, const char *format, ...) SW_PRINTF(2);
bool sw_fault_stray(sw_fault *fault, const sw_memory *memory, uint64_t address, uint64_t size, bool writing);

#endif
