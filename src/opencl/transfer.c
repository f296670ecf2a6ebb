/* transfer.c - reads, writes, copies, fills and maps. The first three are all copies of a box of bytes. */
#include "commands.h"

enum { LONGEST_PATTERN = 128 };

/* One end of a copy, as the caller describes it. */
typedef struct side {
    cl_mem buffer;
    const void *host; /* if `is_host` */
    bool is_host;
    const size_t *origin;
    size_t row_pitch, slice_pitch;
} side;

typedef struct box {
    cl_mem buffer;
    uint8_t *start;
    size_t row_pitch, slice_pitch;
} box;

typedef struct copying {
    command command;
    box to, from;
    size_t region[3];
} copying;

static cl_int check_buffer(cl_command_queue queue, cl_mem buffer, cl_mem_flags forbidding)
{
    return !is_a(queue, QUEUE)                 ? CL_INVALID_COMMAND_QUEUE
           : !is_a(buffer, BUFFER)             ? CL_INVALID_MEM_OBJECT
           : buffer->context != queue->context ? CL_INVALID_CONTEXT
           : buffer->flags & forbidding        ? CL_INVALID_OPERATION
                                               : CL_SUCCESS;
}

static bool is_within(cl_mem buffer, size_t offset, size_t size)
{
    return offset <= buffer->size && size <= buffer->size - offset;
}

/* False if it overflows. */
static bool offset_of(const box *in, const size_t at[3], size_t *offset)
{
    size_t rows, slices;
    return !__builtin_mul_overflow(at[1], in->row_pitch, &rows) &&
           !__builtin_mul_overflow(at[2], in->slice_pitch, &slices) &&
           !__builtin_add_overflow(rows, slices, offset) && !__builtin_add_overflow(*offset, at[0], offset);
}

static bool find_box(const side *given, const size_t region[3], box *found)
{
    size_t least_slice, start, extent;
    *found = (box){given->buffer, NULL, given->row_pitch ? given->row_pitch : region[0], given->slice_pitch};
    if (!given->origin || (given->is_host && !given->host) || found->row_pitch < region[0] ||
        __builtin_mul_overflow(region[1], found->row_pitch, &least_slice))
        return false;
    found->slice_pitch = found->slice_pitch ? found->slice_pitch : least_slice;
    if (found->slice_pitch < least_slice || found->slice_pitch % found->row_pitch != 0 ||
        !offset_of(found, given->origin, &start) ||
        !offset_of(found, (size_t[]){region[0], region[1] - 1, region[2] - 1}, &extent) ||
        (!given->is_host && !is_within(given->buffer, start, extent)))
        return false;
    found->start = (given->is_host ? (uint8_t *)given->host : given->buffer->data) + start;
    return true;
}

static uint8_t *row_of(const box *in, const size_t region[3], size_t row)
{
    return in->start + row / region[1] * in->slice_pitch + row % region[1] * in->row_pitch;
}

/* The rows of each come in order, so the two lists are merged. */
static bool overlaps(const copying *copy)
{
    const size_t *region = copy->region, rows = region[1] * region[2];
    for (size_t to = 0, from = 0; to < rows && from < rows;) {
        uintptr_t written = (uintptr_t)row_of(&copy->to, region, to),
                  read = (uintptr_t)row_of(&copy->from, region, from);
        if ((written < read ? read - written : written - read) < region[0])
            return true;
        ++*(written < read ? &to : &from);
    }
    return false;
}

static cl_int run_copy(command *self, cl_command_queue queue)
{
    (void)queue;
    const copying *copy = (copying *)self;
    for (size_t row = 0; row < copy->region[1] * copy->region[2]; row++)
        memmove(row_of(&copy->to, copy->region, row), row_of(&copy->from, copy->region, row),
                copy->region[0]);
    return CL_COMPLETE;
}

static void finish_copy(command *self)
{
    sw_cl_drop(((copying *)self)->to.buffer);
    sw_cl_drop(((copying *)self)->from.buffer);
}

static cl_int submit_copy(const submission *given, side to, side from, const size_t *region)
{
    cl_int status = to.is_host
                        ? CL_SUCCESS
                        : check_buffer(given->queue, to.buffer,
                                       from.is_host ? CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS : 0);
    if (status == CL_SUCCESS && !from.is_host)
        status = check_buffer(given->queue, from.buffer,
                              to.is_host ? CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS : 0);
    if (status != CL_SUCCESS)
        return status;
    copying copy = {.command = {.run = run_copy, .finish = finish_copy}};
    if (!region || !region[0] || !region[1] || !region[2] || !find_box(&to, region, &copy.to) ||
        !find_box(&from, region, &copy.from))
        return CL_INVALID_VALUE;
    memcpy(copy.region, region, sizeof copy.region);
    if (to.buffer == from.buffer && copy.to.row_pitch != copy.from.row_pitch &&
        copy.to.slice_pitch != copy.from.slice_pitch)
        return CL_INVALID_VALUE;
    if (to.buffer && from.buffer && overlaps(&copy))
        return CL_MEM_COPY_OVERLAP;
    copying *work = malloc(sizeof *work);
    if (!work)
        return CL_OUT_OF_HOST_MEMORY;
    *work = copy;
    sw_cl_hold(to.buffer);
    sw_cl_hold(from.buffer);
    return sw_cl_submit(given, &work->command);
}

#define IN_BUFFER(which, ...) ((side){.buffer = which, .origin = __VA_ARGS__})
#define ON_HOST(where, ...) ((side){.host = where, .is_host = true, .origin = __VA_ARGS__})
#define AT(offset) ((const size_t[]){offset, 0, 0})
#define ROW(size) ((const size_t[]){size, 1, 1})

static cl_int CL_API_CALL read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                                      size_t size, void *host, WAITS)
{
    return submit_copy(AS(READ_BUFFER, blocks), ON_HOST(host, AT(0)), IN_BUFFER(buffer, AT(offset)),
                       ROW(size));
}

static cl_int CL_API_CALL write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                                       size_t size, const void *host, WAITS)
{
    return submit_copy(AS(WRITE_BUFFER, blocks), IN_BUFFER(buffer, AT(offset)), ON_HOST(host, AT(0)),
                       ROW(size));
}

static cl_int CL_API_CALL copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                                      size_t to_offset, size_t size, WAITS)
{
    return submit_copy(AS(COPY_BUFFER, false), IN_BUFFER(to, AT(to_offset)), IN_BUFFER(from, AT(from_offset)),
                       ROW(size));
}

static cl_int CL_API_CALL read_box(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                   const size_t *origin, const size_t *host_origin, const size_t *region,
                                   size_t row, size_t slice, size_t host_row, size_t host_slice, void *host,
                                   WAITS)
{
    return submit_copy(AS(READ_BUFFER_RECT, blocks), ON_HOST(host, host_origin, host_row, host_slice),
                       IN_BUFFER(buffer, origin, row, slice), region);
}

static cl_int CL_API_CALL write_box(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                    const size_t *origin, const size_t *host_origin, const size_t *region,
                                    size_t row, size_t slice, size_t host_row, size_t host_slice,
                                    const void *host, WAITS)
{
    return submit_copy(AS(WRITE_BUFFER_RECT, blocks), IN_BUFFER(buffer, origin, row, slice),
                       ON_HOST(host, host_origin, host_row, host_slice), region);
}

static cl_int CL_API_CALL copy_box(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                                   const size_t *to_origin, const size_t *region, size_t from_row,
                                   size_t from_slice, size_t to_row, size_t to_slice, WAITS)
{
    return submit_copy(AS(COPY_BUFFER_RECT, false), IN_BUFFER(to, to_origin, to_row, to_slice),
                       IN_BUFFER(from, from_origin, from_row, from_slice), region);
}

typedef struct filling {
    command command;
    cl_mem buffer;
    size_t offset, size, pattern_size;
    uint8_t pattern[LONGEST_PATTERN];
} filling;

static cl_int run_fill(command *self, cl_command_queue queue)
{
    (void)queue;
    const filling *fill = (filling *)self;
    uint8_t *start = fill->buffer->data + fill->offset;
    memcpy(start, fill->pattern, fill->size ? fill->pattern_size : 0);
    for (size_t done = fill->pattern_size; done < fill->size; done *= 2)
        memcpy(start + done, start, done < fill->size - done ? done : fill->size - done);
    return CL_COMPLETE;
}

static void finish_fill(command *self)
{
    sw_cl_drop(((filling *)self)->buffer);
}

static cl_int CL_API_CALL fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                                      size_t pattern_size, size_t offset, size_t size, WAITS)
{
    cl_int status = check_buffer(queue, buffer, 0);
    if (status != CL_SUCCESS)
        return status;
    if (!pattern || pattern_size == 0 || pattern_size > LONGEST_PATTERN ||
        (pattern_size | offset | size) & (pattern_size - 1) || !is_within(buffer, offset, size))
        return CL_INVALID_VALUE;
    filling *work = malloc(sizeof *work);
    if (!work)
        return CL_OUT_OF_HOST_MEMORY;
    *work = (filling){
        {.run = run_fill, .finish = finish_fill}, sw_cl_hold(buffer), offset, size, pattern_size, {0}};
    memcpy(work->pattern, pattern, pattern_size);
    return sw_cl_submit(AS(FILL_BUFFER, false), &work->command);
}

static void *CL_API_CALL map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                                    size_t offset, size_t size, WAITS, cl_int *status_out)
{
    const cl_map_flags plain = CL_MAP_READ | CL_MAP_WRITE,
                       writing = CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION;
    cl_mem_flags forbidding = CL_MEM_HOST_NO_ACCESS | (flags & CL_MAP_READ ? CL_MEM_HOST_WRITE_ONLY : 0) |
                              (flags & writing ? CL_MEM_HOST_READ_ONLY : 0);
    cl_int status = check_buffer(queue, buffer, forbidding);
    if (status == CL_SUCCESS && (size == 0 || !is_within(buffer, offset, size) ||
                                 (flags & ~plain && flags != CL_MAP_WRITE_INVALIDATE_REGION)))
        status = CL_INVALID_VALUE;
    if (status == CL_SUCCESS)
        status = sw_cl_submit_nothing(AS(MAP_BUFFER, blocks));
    outcome(NULL, status, status_out);
    if (status != CL_SUCCESS)
        return NULL;
    atomic_fetch_add(&buffer->map_count, 1);
    return buffer->data + offset;
}

static cl_int CL_API_CALL unmap_buffer(cl_command_queue queue, cl_mem buffer, void *mapped, WAITS)
{
    cl_int status = check_buffer(queue, buffer, 0);
    if (status == CL_SUCCESS &&
        (atomic_load(&buffer->map_count) <= 0 || (uintptr_t)mapped - (uintptr_t)buffer->data >= buffer->size))
        status = CL_INVALID_VALUE;
    if (status == CL_SUCCESS)
        status = sw_cl_submit_nothing(AS(UNMAP_MEM_OBJECT, false));
    if (status == CL_SUCCESS)
        atomic_fetch_sub(&buffer->map_count, 1);
    return status;
}

static cl_int CL_API_CALL migrate(cl_command_queue queue, cl_uint count, const cl_mem *buffers,
                                  cl_mem_migration_flags flags, WAITS)
{
    const cl_mem_migration_flags known = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    cl_int status = !is_a(queue, QUEUE)                        ? CL_INVALID_COMMAND_QUEUE
                    : count == 0 || !buffers || flags & ~known ? CL_INVALID_VALUE
                                                               : CL_SUCCESS;
    for (cl_uint i = 0; status == CL_SUCCESS && i < count; i++)
        status = check_buffer(queue, buffers[i], 0);
    return status == CL_SUCCESS ? sw_cl_submit_nothing(AS(MIGRATE_MEM_OBJECTS, false)) : status;
}

void sw_cl_add_transfers(cl_icd_dispatch *table)
{
    table->clEnqueueReadBuffer = read_buffer;
    table->clEnqueueWriteBuffer = write_buffer;
    table->clEnqueueCopyBuffer = copy_buffer;
    table->clEnqueueReadBufferRect = read_box;
    table->clEnqueueWriteBufferRect = write_box;
    table->clEnqueueCopyBufferRect = copy_box;
    table->clEnqueueFillBuffer = fill_buffer;
    table->clEnqueueMapBuffer = map_buffer;
    table->clEnqueueUnmapMemObject = unmap_buffer;
    table->clEnqueueMigrateMemObjects = migrate;
}
