/* rules.c - the operations that the selector does not take, and the sizes of the data port's messages. */
#include "intel/codegen/rules.h"

/* Narrow integers live in dwords with garbage above them, which only some operations can ignore. */
#define NARROW (SW_AT(I1) | SW_AT(I8) | SW_AT(I16))
#define ALL_BUT_I32 (NARROW | SW_AT(I64))
#define INTEGERS (ALL_BUT_I32 | SW_AT(I32))
#define ALL_BUT_F32 (SW_AT(F16) | SW_AT(F64))
#define FLOATS (ALL_BUT_F32 | SW_AT(F32))

/* Those from `swap` to `umax`, but for `nand`. */
#define ATOMICS (((2U << SW_ATOMIC_UMAX) - 1) & ~(1U << SW_ATOMIC_NAND))

/* clang-format off */
const sw_lowering sw_intel_lowering = {
    .name = "Intel targets",
    .lacks = {
        /* Of the operations on i64, the selector takes only add, sub and the compares. */
        [SW_OP_SELECT] = SW_AT(I64), [SW_OP_AND] = SW_AT(I64), [SW_OP_OR]  = SW_AT(I64),
        [SW_OP_XOR]    = SW_AT(I64), [SW_OP_MUL] = SW_AT(I64), [SW_OP_SHL] = SW_AT(I64),
        [SW_OP_SQUEEZE] = SW_AT(I64),

        [SW_OP_UMUL_HIGH]     = ALL_BUT_I32, [SW_OP_SMUL_HIGH]      = ALL_BUT_I32,
        [SW_OP_LSHR]          = ALL_BUT_I32, [SW_OP_ASHR]           = ALL_BUT_I32,
        [SW_OP_UMIN]          = ALL_BUT_I32, [SW_OP_UMAX]           = ALL_BUT_I32,
        [SW_OP_SMIN]          = ALL_BUT_I32, [SW_OP_SMAX]           = ALL_BUT_I32,
        [SW_OP_UADD_SATURATE] = ALL_BUT_I32, [SW_OP_SADD_SATURATE]  = ALL_BUT_I32,
        [SW_OP_USUB_SATURATE] = ALL_BUT_I32, [SW_OP_SSUB_SATURATE]  = ALL_BUT_I32,
        [SW_OP_LEADING_ZEROS] = ALL_BUT_I32, [SW_OP_TRAILING_ZEROS] = ALL_BUT_I32,
        [SW_OP_BIT_COUNT]     = ALL_BUT_I32, [SW_OP_BIT_REVERSE]    = ALL_BUT_I32,
        [SW_OP_FUNNEL_RIGHT]  = ALL_BUT_I32, [SW_OP_ABS]            = ALL_BUT_I32,
        [SW_OP_UDIV]          = INTEGERS,    [SW_OP_SDIV]           = INTEGERS,
        [SW_OP_UREM]          = INTEGERS,    [SW_OP_SREM]           = INTEGERS,
        [SW_OP_BYTE_SWAP]     = INTEGERS,
        [SW_OP_UCOMPARE]      = NARROW,      [SW_OP_SCOMPARE]       = NARROW,
        [SW_OP_JOIN]      = SW_AT(I16) | SW_AT(I32),
        [SW_OP_HIGH_HALF] = SW_AT(I16) | SW_AT(I32),

        [SW_OP_FADD]        = ALL_BUT_F32, [SW_OP_FSUB]              = ALL_BUT_F32,
        [SW_OP_FMUL]        = ALL_BUT_F32, [SW_OP_FMA]               = ALL_BUT_F32,
        [SW_OP_FMIN]        = ALL_BUT_F32, [SW_OP_FMAX]              = ALL_BUT_F32,
        [SW_OP_FFLOOR]      = ALL_BUT_F32, [SW_OP_FCEIL]             = ALL_BUT_F32,
        [SW_OP_FTRUNC]      = ALL_BUT_F32, [SW_OP_FROUND_EVEN]       = ALL_BUT_F32,
        [SW_OP_FCOMPARE]    = ALL_BUT_F32, [SW_OP_FCANONICALISE]     = ALL_BUT_F32,
        [SW_OP_NATIVE_SQRT] = ALL_BUT_F32, [SW_OP_NATIVE_RSQRT]      = ALL_BUT_F32,
        [SW_OP_NATIVE_EXP2] = ALL_BUT_F32, [SW_OP_NATIVE_LOG2]       = ALL_BUT_F32,
        [SW_OP_NATIVE_SIN]  = ALL_BUT_F32, [SW_OP_NATIVE_COS]        = ALL_BUT_F32,
        [SW_OP_FCLASS]      = SW_AT(F64),  [SW_OP_NATIVE_RECIPROCAL] = ALL_BUT_F32,

        [SW_OP_FCOPYSIGN] = FLOATS, [SW_OP_FDIV]   = FLOATS, [SW_OP_FREM]        = FLOATS,
        [SW_OP_FFRACT]    = FLOATS, [SW_OP_FSQRT]  = FLOATS, [SW_OP_FROUND_AWAY] = FLOATS,
        [SW_OP_FMANTISSA] = FLOATS, [SW_OP_FLDEXP] = FLOATS, [SW_OP_FEXPONENT]   = FLOATS,
        [SW_OP_FEXP2]     = FLOATS, [SW_OP_FEXP]   = FLOATS, [SW_OP_FEXP10]      = FLOATS,
        [SW_OP_FLOG2]     = FLOATS, [SW_OP_FLOG]   = FLOATS, [SW_OP_FLOG10]      = FLOATS,
        [SW_OP_FCONVERT_TO_ZERO] = FLOATS,

        [SW_OP_AMD_PERM] = INTEGERS, [SW_OP_AMD_DIV_SCALE] = FLOATS, [SW_OP_AMD_DIV_FIXUP] = FLOATS,
    },
    .atomics = {
        [SW_SPACE_GLOBAL]    = {ATOMICS, ATOMICS}, /* the selector refuses the wide ones */
        [SW_SPACE_CONSTANT]  = {ATOMICS, ATOMICS},
        [SW_SPACE_WORKGROUP] = {ATOMICS, ATOMICS},
    },
    .divides_words = true,
};

/* No message has a constant offset. Bytes are gathered from any address, up to four at a time. */
#define SCATTERED {.widest_merge = 16, .alignments = {[1] = 1, [2] = 1, [4] = 1, [8] = 4, [16] = 4}}

const sw_memory_rules sw_intel_memory_rules = {
    .spaces = {
        [SW_SPACE_GLOBAL]    = SCATTERED,
        [SW_SPACE_WORKGROUP] = SCATTERED,
        [SW_SPACE_PRIVATE]   = SCATTERED,
        /* The argument block is in registers, where an element must be aligned. */
        [SW_SPACE_CONSTANT]  = {.widest_merge = 16, .alignments = {[1] = 1, [2] = 2, [4] = 4, [8] = 4, [16] = 4}},
    },
    .lacks_generic_accesses = true,
    .keeps_parameters = true,
};
/* clang-format on */
