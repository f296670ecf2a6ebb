/* lowering.c - the operations and atomics that the selector does not take. */
#include "amd/codegen/lowering.h"

/* Narrow integers live in 32-bit registers with garbage above them, which only some operations can ignore. */
#define NARROW (SW_AT(I1) | SW_AT(I8) | SW_AT(I16))
#define ALL_BUT_I32 (NARROW | SW_AT(I64))
#define INTEGERS (ALL_BUT_I32 | SW_AT(I32))
#define FLOATS (SW_AT(F16) | SW_AT(F32) | SW_AT(F64))

#define ATOMIC(name) (1U << SW_ATOMIC_##name)
#define INTEGER_ATOMICS                                                                                 \
    (ATOMIC(SWAP) | ATOMIC(ADD) | ATOMIC(SUB) | ATOMIC(AND) | ATOMIC(OR) | ATOMIC(XOR) | ATOMIC(SMIN) | \
     ATOMIC(SMAX) | ATOMIC(UMIN) | ATOMIC(UMAX) | ATOMIC(INCREMENT) | ATOMIC(DECREMENT))

/* clang-format off */
static const sw_lowering common = {
    .name = "AMD targets",
    .lacks = {
        /* The selector takes these four whole as well, but their halves fold apart. */
        [SW_OP_SELECT]         = SW_AT(I64),
        [SW_OP_AND]            = SW_AT(I64),
        [SW_OP_OR]             = SW_AT(I64),
        [SW_OP_XOR]            = SW_AT(I64),

        [SW_OP_MUL]            = SW_AT(I64),
        [SW_OP_UMUL_HIGH]      = ALL_BUT_I32,
        [SW_OP_SMUL_HIGH]      = ALL_BUT_I32,
        [SW_OP_UDIV]           = INTEGERS,
        [SW_OP_SDIV]           = INTEGERS,
        [SW_OP_UREM]           = INTEGERS,
        [SW_OP_SREM]           = INTEGERS,
        [SW_OP_LSHR]           = NARROW,
        [SW_OP_ASHR]           = NARROW,
        [SW_OP_FUNNEL_RIGHT]   = ALL_BUT_I32,
        [SW_OP_UMIN]           = ALL_BUT_I32,
        [SW_OP_UMAX]           = ALL_BUT_I32,
        [SW_OP_SMIN]           = ALL_BUT_I32,
        [SW_OP_SMAX]           = ALL_BUT_I32,
        [SW_OP_ABS]            = ALL_BUT_I32,
        [SW_OP_UADD_SATURATE]  = ALL_BUT_I32,
        [SW_OP_SADD_SATURATE]  = ALL_BUT_I32,
        [SW_OP_USUB_SATURATE]  = ALL_BUT_I32,
        [SW_OP_SSUB_SATURATE]  = ALL_BUT_I32,
        [SW_OP_LEADING_ZEROS]  = ALL_BUT_I32,
        [SW_OP_TRAILING_ZEROS] = ALL_BUT_I32,
        [SW_OP_BIT_COUNT]      = ALL_BUT_I32,
        [SW_OP_BIT_REVERSE]    = ALL_BUT_I32,
        [SW_OP_BYTE_SWAP]      = INTEGERS,
        [SW_OP_JOIN]           = SW_AT(I16),
        [SW_OP_HIGH_HALF]      = SW_AT(I16) | SW_AT(I32),
        [SW_OP_UCOMPARE]       = NARROW,
        [SW_OP_SCOMPARE]       = NARROW,

        [SW_OP_FCOPYSIGN]      = FLOATS,
        [SW_OP_FDIV]           = FLOATS,
        [SW_OP_FREM]           = FLOATS,
        [SW_OP_FROUND_AWAY]    = FLOATS,
        [SW_OP_FSQRT]          = FLOATS,
        [SW_OP_FEXP2]          = FLOATS,
        [SW_OP_FEXP]           = FLOATS,
        [SW_OP_FEXP10]         = FLOATS,
        [SW_OP_FLOG2]          = FLOATS,
        [SW_OP_FLOG]           = FLOATS,
        [SW_OP_FLOG10]         = FLOATS,
        [SW_OP_NATIVE_EXP2]    = SW_AT(F64),
        [SW_OP_NATIVE_LOG2]    = SW_AT(F64),
        [SW_OP_NATIVE_SIN]     = SW_AT(F64),
        [SW_OP_NATIVE_COS]     = SW_AT(F64),
        [SW_OP_AMD_FMED3]      = SW_AT(F64),
        [SW_OP_AMD_DIV_SCALE]  = SW_AT(F16),
        [SW_OP_AMD_DIV_SCALED] = SW_AT(F16),
    },
    .atomics = {
        [SW_SPACE_GENERIC]   = {INTEGER_ATOMICS,                INTEGER_ATOMICS},
        [SW_SPACE_GLOBAL]    = {INTEGER_ATOMICS,                INTEGER_ATOMICS},
        [SW_SPACE_CONSTANT]  = {INTEGER_ATOMICS,                INTEGER_ATOMICS},
        [SW_SPACE_WORKGROUP] = {INTEGER_ATOMICS | ATOMIC(FADD), INTEGER_ATOMICS},
    },
};
/* clang-format on */

const sw_lowering *sw_amd_lowering(void)
{
    return &common;
}

sw_lowering sw_amd_lowering_for(const sw_amd_target *target)
{
    static const uint16_t dots[] = {[SW_DOT_16] = SW_V_DOT2_U32_U16,
                                    [SW_DOT_8] = SW_V_DOT4_U32_U8,
                                    [SW_DOT_4] = SW_V_DOT8_U32_U4,
                                    [SW_DOT_F16] = SW_V_DOT2_F32_F16,
                                    [SW_DOT_BF16] = SW_V_DOT2_F32_BF16};
    sw_lowering lowering = common;
    for (unsigned kind = 0; kind < SW_COUNT_OF(dots); kind++)
        lowering.dots |= (uint8_t)(sw_amd_has_opcode(target, dots[kind]) << kind);
    lowering.has_mixed_dots = sw_amd_has_opcode(target, SW_V_DOT4_I32_IU8);
    return lowering;
}
