/* copies.c - expanding copy_memory and fill_memory into loads and stores.
 *
 * The accesses are of up to 8 bytes at whatever alignment is known: sw_lower_memory merges or splits them. */
#include "passes/copies.h"

#include "passes/bytes.h"
#include "passes/pointers.h"

/* In bytes. A batch is what is loaded before any of it is stored. */
enum { SHORT_COPY = 128, SHORT_COPY_OF_ALLOCATION = 1024, BATCH = 64, WIDEST_PIECE = 8, LOOP_STRIDE = 16 };

typedef struct transfer {
    sw_builder builder;
    sw_value to, from, size; /* `from` is the byte of a fill */
    bool fills, may_overlap;
    uint8_t alignment_log2;
    uint16_t flags;
    uint32_t phase; /* pieces are aligned as if the first byte had this address */
} transfer;

static bool may_share_memory(sw_type a, sw_type b)
{
    return a == b || (sw_type_bits(a) == 64 && sw_type_bits(b) == 64) || a == SW_TYPE_GENERIC_POINTER ||
           b == SW_TYPE_GENERIC_POINTER;
}

static transfer describe(sw_function *function, sw_value copy)
{
    sw_inst *inst = sw_inst_of(function, copy);
    const sw_value *args = sw_args(function, inst);
    bool fills = inst->op == SW_OP_FILL_MEMORY;
    return (transfer){.builder = sw_builder_before(function, copy),
                      .to = args[0],
                      .from = args[1],
                      .size = args[2],
                      .fills = fills,
                      .may_overlap =
                          !fills && !(inst->flags & SW_DISJOINT) &&
                          may_share_memory(sw_type_of(function, args[0]), sw_type_of(function, args[1])),
                      .alignment_log2 = inst->access.alignment_log2,
                      .flags = inst->flags & (SW_VOLATILE | SW_STREAMING)};
}

static sw_value repeat_byte(sw_builder *builder, sw_value byte, unsigned size)
{
    sw_value word = sw_convert(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, byte);
    word = sw_binary_with(builder, SW_OP_MUL, word, 0x01010101);
    return size == 8 ? sw_binary(builder, SW_OP_JOIN, word, word)
                     : sw_convert(builder, SW_OP_TRUNCATE, sw_integer_type(8 * size), word);
}

static void move_batch(transfer *move, uint32_t start, uint32_t end)
{
    sw_builder *builder = &move->builder;
    sw_part parts[SHORT_COPY_OF_ALLOCATION / WIDEST_PIECE + 6];
    unsigned count = 0;
    for (uint32_t at = start, size; at < end; at += size) {
        for (size = WIDEST_PIECE; size > end - at || (move->phase + at) % size != 0;)
            size /= 2;
        sw_access access = {.alignment_log2 = sw_alignment_at(move->alignment_log2, at)};
        sw_value value = move->fills
                             ? repeat_byte(builder, move->from, size)
                             : sw_load(builder, sw_integer_type(8 * size),
                                       sw_offset_pointer(builder, move->from, at), access, move->flags);
        parts[count++] = (sw_part){value, (int32_t)at};
    }
    for (const sw_part *part = parts; part != parts + count; part++) {
        sw_access access = {.alignment_log2 = sw_alignment_at(move->alignment_log2, part->offset)};
        sw_store(builder, sw_offset_pointer(builder, move->to, part->offset), part->value, access,
                 move->flags);
    }
}

bool sw_expand_short_copy(sw_function *function, sw_value copy)
{
    transfer move = describe(function, copy);
    uint64_t size, longest = SHORT_COPY;
    for (unsigned i = 0; i < sw_address_count(sw_op_of(function, copy)); i++) {
        sw_based based = sw_peel_offset_and_casts(function, sw_arg(function, copy, i));
        if (sw_op_of(function, based.base) == SW_OP_ALLOCATE) {
            longest = SHORT_COPY_OF_ALLOCATION;
            move.phase = (uint32_t)based.offset % WIDEST_PIECE;
        }
    }
    if (!sw_is_constant(function, move.size, &size) || size > longest)
        return false;
    for (uint32_t start = 0, end; start < size; start = end) {
        end =
            (uint32_t)(move.may_overlap ? size : SW_MIN(size, start + BATCH - (move.phase + start) % BATCH));
        move_batch(&move, start, end);
    }
    sw_remove(function, copy);
    return true;
}

static sw_value advance(sw_builder *builder, sw_value pointer, sw_value distance)
{
    sw_type type = sw_integer_type(sw_type_bits(sw_type_of(builder->function, pointer)));
    return sw_binary(builder, SW_OP_POINTER_ADD, pointer,
                     sw_resize(builder, SW_OP_ZERO_EXTEND, type, distance));
}

/* Moves `stride` bytes that begin a multiple of `aligned` bytes in. */
static void move_at(const transfer *move, sw_value at, uint32_t stride, uint32_t aligned)
{
    transfer step = *move;
    step.to = advance(&step.builder, move->to, at);
    step.from = move->fills ? move->from : advance(&step.builder, move->from, at);
    step.alignment_log2 = sw_alignment_at(move->alignment_log2, aligned);
    move_batch(&step, 0, stride);
}

/* Moves the bytes from `start` to `end`, which are multiples of the stride. */
static void build_loop(transfer *move, sw_value start, sw_value end, uint32_t stride, sw_value backwards)
{
    sw_builder *builder = &move->builder;
    sw_function *function = builder->function;
    sw_block body = sw_add_block(function), after = sw_add_block(function);
    sw_value last = sw_binary_with(builder, SW_OP_SUB, sw_binary(builder, SW_OP_ADD, start, end), stride);
    sw_branch(builder, sw_compare(builder, SW_OP_UCOMPARE, SW_NOT_EQUAL, start, end), body, after);

    builder->block = body;
    sw_value index = sw_add_phi(function, body, sw_type_of(function, start));
    sw_change_op(function, index, SW_OP_PLACEHOLDER);
    move_at(move, sw_select(builder, backwards, sw_binary(builder, SW_OP_SUB, last, index), index), stride,
            stride);
    sw_value next = sw_binary_with(builder, SW_OP_ADD, index, stride);
    sw_branch(builder, sw_compare(builder, SW_OP_UCOMPARE, SW_NOT_EQUAL, next, end), body, after);
    sw_change_op(function, index, SW_OP_PHI);
    sw_add_arg(function, index, start);
    sw_add_arg(function, index, next);
    builder->block = after;
}

static sw_value must_go_backwards(transfer *move)
{
    sw_builder *builder = &move->builder;
    if (!move->may_overlap)
        return sw_constant(builder->function, SW_TYPE_I1, 0);
    sw_type type = sw_type_of(builder->function, move->to);
    if (type != sw_type_of(builder->function, move->from))
        type = SW_TYPE_GENERIC_POINTER;
    sw_value to = sw_convert(builder, SW_OP_SPACE_CAST, type, move->to);
    sw_value from = sw_convert(builder, SW_OP_SPACE_CAST, type, move->from);
    return sw_compare(builder, SW_OP_UCOMPARE, SW_GREATER, to, from);
}

/* Whole strides are moved by one loop. The bytes after them follow, or go first when moving backwards. */
void sw_expand_copy_as_loops(sw_function *function, sw_value copy)
{
    transfer move = describe(function, copy);
    sw_builder *builder = &move.builder;
    sw_block rest = sw_split_block(function, copy);
    sw_remove(function, copy);
    builder->before = 0;
    sw_type type = sw_type_of(function, move.size) == SW_TYPE_I64 ? SW_TYPE_I64 : SW_TYPE_I32;
    sw_value size = sw_resize(builder, SW_OP_ZERO_EXTEND, type, move.size);
    uint64_t bytes;
    if (sw_is_constant(function, size, &bytes) && bytes <= UINT32_MAX) {
        type = SW_TYPE_I32;
        size = sw_constant(function, type, bytes);
    }
    sw_value backwards = must_go_backwards(&move);
    sw_value whole = sw_binary_with(builder, SW_OP_AND, size, ~(uint64_t)(LOOP_STRIDE - 1));
    if (move.may_overlap)
        build_loop(&move, whole, sw_select(builder, backwards, size, whole), 1, backwards);
    build_loop(&move, sw_constant(function, type, 0), whole, LOOP_STRIDE, backwards);
    if (!move.may_overlap && sw_is_constant(function, size, &bytes)) {
        move_at(&move, whole, bytes % LOOP_STRIDE, LOOP_STRIDE);
    } else {
        sw_value end = sw_select(builder, backwards, whole, size);
        build_loop(&move, whole, end, 1, sw_constant(function, SW_TYPE_I1, 0));
    }
    sw_jump(builder, rest);
}
