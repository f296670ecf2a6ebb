/* ops.h - the types and operations of the IR, and what each one means.
 *
 * Every operation has a result for every input, so no pass can reason a check away. Where the result is
 * called unspecified it is some value of the type, and known bits and ranges must assume nothing of it. */
#ifndef SW_IR_OPS_H
#define SW_IR_OPS_H

#include "base/kernel.h"

/* clang-format off */
/*    name               text        bits */
#define SW_TYPES(X)                                                                \
    X(VOID,              "void",      0)                                           \
    X(I1,                "i1",        1)                                           \
    X(I8,                "i8",        8)                                           \
    X(I16,               "i16",       16)                                          \
    X(I32,               "i32",       32)                                          \
    X(I64,               "i64",       64)                                          \
    X(F16,               "f16",       16)                                          \
    X(F32,               "f32",       32)                                          \
    X(F64,               "f64",       64)                                          \
    X(GENERIC_POINTER,   "generic",   64) /* pointers are in sw_space's order */   \
    X(GLOBAL_POINTER,    "global",    64)                                          \
    X(CONSTANT_POINTER,  "constant",  64)                                          \
    X(WORKGROUP_POINTER, "workgroup", 32)                                          \
    X(PRIVATE_POINTER,   "private",   32)                                          \
    X(TUPLE,             "tuple",     0)  /* several results: only `extract` may use it */

/* An operation's shape is its result, a colon, and its arguments:
 *
 *     i f p t   an integer, float, pointer or any scalar type: the same one wherever the letter recurs
 *     I F P T   likewise, but a second type
 *     b w l     i1, i32, i64          h s d   f16, f32, f64          c   a constant pointer
 *     v         void                  ?       anything               *   any number more, of any type
 *
 * Arithmetic on i1 is limited to and, or, xor, select, phi and the conversions. */

/*    name              text               shape    traits */
#define SW_OPS(X)                                                                                              \
    /* These belong to no block. */                                                                            \
    X(NONE,             "none",            "v:",    0)           /* value 0, and what was removed */           \
    X(REPLACED,         "replaced",        "?:?",   0)           /* forwards its uses; passes never see it */  \
    X(PLACEHOLDER,      "placeholder",     "?:",    0)           /* a reader's forward reference */            \
    X(CONSTANT,         "constant",        "t:",    SW_FLOATING) /* `bits`, zero-extended */                   \
    X(UNDEFINED,        "undefined",       "t:",    SW_FLOATING) /* phi and select may drop it; else zero */   \
    X(GLOBAL_ADDRESS,   "global_address",  "p:",    SW_FLOATING) /* immediate: the index of the global */      \
    X(FUNCTION_ADDRESS, "function_address", "p:",   SW_FLOATING) /* immediate: the index of the function */    \
    X(PARAMETER,        "parameter",       "t:",    SW_FLOATING | SW_DIVERGENT) /* immediate: which */         \
    /* The launch. An immediate is the dimension. */                                                           \
    X(KERNEL_PARAMETER, "kernel_parameter", "t:",   SW_FLOATING) /* immediate: offset in the argument block */ \
    X(LOCAL_ID,         "local_id",        "w:",    SW_FLOATING | SW_DIVERGENT)                                \
    X(WORKGROUP_ID,     "workgroup_id",    "w:",    SW_FLOATING)                                               \
    X(WORKGROUP_SIZE,   "workgroup_size",  "w:",    SW_FLOATING) /* these two: where all groups are whole */   \
    X(WORKGROUP_COUNT,  "workgroup_count", "w:",    SW_FLOATING)                                               \
    X(GLOBAL_OFFSET,    "global_offset",   "l:",    SW_FLOATING)                                               \
    X(DIMENSIONS,       "dimensions",      "w:",    SW_FLOATING)                                               \
    X(SUBGROUP_LANE,    "subgroup_lane",   "w:",    SW_FLOATING | SW_DIVERGENT) /* filled with x fastest */    \
    X(ARGUMENT_BLOCK,   "argument_block",  "c:",    SW_FLOATING) /* aligned to 16 bytes */                     \
    X(HIDDEN_ARGUMENTS, "hidden_arguments", "c:",   SW_FLOATING) /* HSA version 5's; aligned to 8 */           \
    X(DISPATCH_PACKET,  "dispatch_packet", "c:",    SW_FLOATING) /* HSA's; aligned to 64 */                    \
    X(QUEUE,            "queue",           "c:",    SW_FLOATING)                                               \
    X(DISPATCH_ID,      "dispatch_id",     "l:",    SW_FLOATING)                                               \
    X(WORKGROUP_BYTES,  "workgroup_bytes", "w:",    SW_FLOATING) /* the kernel's static workgroup memory */    \
    X(SUBGROUP_SIZE,    "subgroup_size",   "w:",    SW_FLOATING)                                               \
    /* The stack. Only sw_lay_out_frame makes the last two. */                                                 \
    X(PRIVATE_LIMIT,    "private_limit",   "w:",    SW_FLOATING) /* all allocations lie below it */            \
    X(STACK_BASE,       "stack_base",      "p:",    SW_FLOATING | SW_DIVERGENT) /* the caller's top */         \
    X(CALLS_TOO_DEEP,   "calls_too_deep",  "b:",    SW_FLOATING) /* no room for more saved registers */        \
    /* Moving values. */                                                                                       \
    X(PHI,              "phi",             "t:*",   0)       /* an argument for each predecessor, in order */  \
    X(SELECT,           "select",          "t:btt", SW_PURE)                                                   \
    X(EXTRACT,          "extract",         "t:?",   0)       /* immediate: a call's result, a load's dword */  \
    X(PER_LANE,         "per_lane",        "t:t",   SW_DIVERGENT) /* a copy that each lane keeps for itself */ \
    /* Integers. They wrap. */                                                                                 \
    X(ADD,              "add",             "i:ii",  SW_PURE | SW_COMMUTES)                                     \
    X(SUB,              "sub",             "i:ii",  SW_PURE)                                                   \
    X(MUL,              "mul",             "i:ii",  SW_PURE | SW_COMMUTES)                                     \
    X(UMUL_HIGH,        "umul_high",       "i:ii",  SW_PURE | SW_COMMUTES)                                     \
    X(SMUL_HIGH,        "smul_high",       "i:ii",  SW_PURE | SW_COMMUTES)                                     \
    X(UMUL_WIDE,        "umul_wide",       "l:ww",  SW_PURE | SW_COMMUTES)                                     \
    X(SMUL_WIDE,        "smul_wide",       "l:ww",  SW_PURE | SW_COMMUTES)                                     \
    X(UDIV,             "udiv",            "i:ii",  SW_PURE) /* these four: unspecified for a zero divisor */  \
    X(SDIV,             "sdiv",            "i:ii",  SW_PURE)                                                   \
    X(UREM,             "urem",            "i:ii",  SW_PURE)                                                   \
    X(SREM,             "srem",            "i:ii",  SW_PURE)                                                   \
    X(AND,              "and",             "i:ii",  SW_PURE | SW_COMMUTES)                                     \
    X(OR,               "or",              "i:ii",  SW_PURE | SW_COMMUTES)                                     \
    X(XOR,              "xor",             "i:ii",  SW_PURE | SW_COMMUTES) /* with all ones, it is `not` */    \
    X(SHL,              "shl",             "i:iw",  SW_PURE) /* amounts are modulo 64 for i64, else 32 */      \
    X(LSHR,             "lshr",            "i:iw",  SW_PURE)                                                   \
    X(ASHR,             "ashr",            "i:iw",  SW_PURE)                                                   \
    X(FUNNEL_RIGHT,     "funnel_right",    "i:iiw", SW_PURE) /* high:low >> amount modulo the width */         \
    X(UMIN,             "umin",            "i:ii",  SW_PURE | SW_COMMUTES)                                     \
    X(UMAX,             "umax",            "i:ii",  SW_PURE | SW_COMMUTES)                                     \
    X(SMIN,             "smin",            "i:ii",  SW_PURE | SW_COMMUTES)                                     \
    X(SMAX,             "smax",            "i:ii",  SW_PURE | SW_COMMUTES)                                     \
    X(ABS,              "abs",             "i:i",   SW_PURE)                                                   \
    X(UADD_SATURATE,    "uadd_saturate",   "i:ii",  SW_PURE | SW_COMMUTES)                                     \
    X(SADD_SATURATE,    "sadd_saturate",   "i:ii",  SW_PURE | SW_COMMUTES)                                     \
    X(USUB_SATURATE,    "usub_saturate",   "i:ii",  SW_PURE)                                                   \
    X(SSUB_SATURATE,    "ssub_saturate",   "i:ii",  SW_PURE)                                                   \
    X(LEADING_ZEROS,    "leading_zeros",   "i:i",   SW_PURE) /* these two: the width, for zero */              \
    X(TRAILING_ZEROS,   "trailing_zeros",  "i:i",   SW_PURE)                                                   \
    X(BIT_COUNT,        "bit_count",       "i:i",   SW_PURE)                                                   \
    X(BIT_REVERSE,      "bit_reverse",     "i:i",   SW_PURE)                                                   \
    X(BYTE_SWAP,        "byte_swap",       "i:i",   SW_PURE)                                                   \
    X(JOIN,             "join",            "I:ii",  SW_PURE) /* low, high: twice as wide */                    \
    X(HIGH_HALF,        "high_half",       "I:i",   SW_PURE)                                                   \
    X(SQUEEZE,          "squeeze",         "w:l",   SW_PURE) /* each half, saturated to 16 signed bits */      \
    X(DOT,              "dot",             "t:wwt", SW_PURE) /* of packed factors, plus the last; sw_dot */    \
    /* Compares. The immediate is a set of sw_relation. */                                                     \
    X(UCOMPARE,         "ucompare",        "b:tt",  SW_PURE) /* pointers too, and every test of equality */    \
    X(SCOMPARE,         "scompare",        "b:ii",  SW_PURE)                                                   \
    X(FCOMPARE,         "fcompare",        "b:ff",  SW_PURE)                                                   \
    X(FCLASS,           "fclass",          "b:fw",  SW_PURE) /* is it in the set of sw_float_class? */         \
    /* Floats. They round to nearest, ties to even, and a NaN result is any quiet NaN. */                      \
    X(FNEG,             "fneg",            "f:f",   SW_PURE) /* these three touch only the sign bit */         \
    X(FABS,             "fabs",            "f:f",   SW_PURE)                                                   \
    X(FCOPYSIGN,        "fcopysign",       "f:ff",  SW_PURE)                                                   \
    X(FADD,             "fadd",            "f:ff",  SW_PURE | SW_COMMUTES)                                     \
    X(FSUB,             "fsub",            "f:ff",  SW_PURE)                                                   \
    X(FMUL,             "fmul",            "f:ff",  SW_PURE | SW_COMMUTES)                                     \
    X(FDIV,             "fdiv",            "f:ff",  SW_PURE)                                                   \
    X(FREM,             "frem",            "f:ff",  SW_PURE) /* C's fmod */                                    \
    X(FMA,              "fma",             "f:fff", SW_PURE | SW_COMMUTES)                                     \
    X(FMIN,             "fmin",            "f:ff",  SW_PURE | SW_COMMUTES) /* -0 < 0; a quiet NaN loses, */    \
    X(FMAX,             "fmax",            "f:ff",  SW_PURE | SW_COMMUTES) /* a signalling one may win */      \
    X(FCANONICALISE,    "fcanonicalise",   "f:f",   SW_PURE) /* quiets a NaN; flushes if the mode says so */   \
    X(FFLOOR,           "ffloor",          "f:f",   SW_PURE)                                                   \
    X(FCEIL,            "fceil",           "f:f",   SW_PURE)                                                   \
    X(FTRUNC,           "ftrunc",          "f:f",   SW_PURE)                                                   \
    X(FROUND_EVEN,      "fround_even",     "f:f",   SW_PURE)                                                   \
    X(FROUND_AWAY,      "fround_away",     "f:f",   SW_PURE)                                                   \
    X(FFRACT,           "ffract",          "f:f",   SW_PURE) /* x - floor(x), but always below 1 */            \
    X(FLDEXP,           "fldexp",          "f:fw",  SW_PURE)                                                   \
    X(FMANTISSA,        "fmantissa",       "f:f",   SW_PURE) /* C's frexp; x and 0 if x is not finite */       \
    X(FEXPONENT,        "fexponent",       "w:f",   SW_PURE)                                                   \
    X(FSQRT,            "fsqrt",           "f:f",   SW_PURE)                                                   \
    X(FEXP2,            "fexp2",           "f:f",   SW_PURE) /* these six: within OpenCL's 3 ulp */            \
    X(FEXP,             "fexp",            "f:f",   SW_PURE)                                                   \
    X(FEXP10,           "fexp10",          "f:f",   SW_PURE)                                                   \
    X(FLOG2,            "flog2",           "f:f",   SW_PURE)                                                   \
    X(FLOG,             "flog",            "f:f",   SW_PURE)                                                   \
    X(FLOG10,           "flog10",          "f:f",   SW_PURE)                                                   \
    /* What a GPU's special function unit gives: about 1 ulp (f64: 23 bits), f32 denormals taken as zero. */   \
    X(NATIVE_RECIPROCAL, "native_reciprocal", "f:f", SW_PURE)                                                  \
    X(NATIVE_SQRT,      "native_sqrt",     "f:f",   SW_PURE)                                                   \
    X(NATIVE_RSQRT,     "native_rsqrt",    "f:f",   SW_PURE)                                                   \
    X(NATIVE_EXP2,      "native_exp2",     "f:f",   SW_PURE)                                                   \
    X(NATIVE_LOG2,      "native_log2",     "f:f",   SW_PURE)                                                   \
    X(NATIVE_SIN,       "native_sin",      "f:f",   SW_PURE) /* these two take turns, not radians */           \
    X(NATIVE_COS,       "native_cos",      "f:f",   SW_PURE)                                                   \
    /* Conversions. */                                                                                         \
    X(TRUNCATE,         "truncate",        "I:i",   SW_PURE)                                                   \
    X(ZERO_EXTEND,      "zero_extend",     "I:i",   SW_PURE)                                                   \
    X(SIGN_EXTEND,      "sign_extend",     "I:i",   SW_PURE)                                                   \
    X(BITCAST,          "bitcast",         "T:t",   SW_PURE) /* same width; between pointer and integer too */ \
    X(FCONVERT,         "fconvert",        "F:f",   SW_PURE) /* wider or narrower, with one rounding */        \
    X(FCONVERT_TO_ZERO, "fconvert_to_zero", "h:s",  SW_PURE)                                                   \
    X(UNSIGNED_TO_FLOAT, "unsigned_to_float", "f:i", SW_PURE)                                                  \
    X(SIGNED_TO_FLOAT,  "signed_to_float", "f:i",   SW_PURE)                                                   \
    X(FLOAT_TO_UNSIGNED, "float_to_unsigned", "i:f", SW_PURE) /* these two: towards zero; out of range, */     \
    X(FLOAT_TO_SIGNED,  "float_to_signed", "i:f",   SW_PURE)  /* i32 saturates, others are unspecified */      \
    /* Pointers. */                                                                                            \
    X(POINTER_ADD,      "pointer_add",     "p:pi",  SW_PURE) /* bytes, as wide as the pointer */               \
    X(SPACE_CAST,       "space_cast",      "P:p",   SW_PURE) /* null stays null */                             \
    X(APERTURE,         "aperture",        "w:",    SW_FLOATING) /* a generic address's high half, when it */  \
                                                                 /* leads to the sw_space in the immediate */  \
    /* Only in a robust module, until sw_lower_guards. The first two lead straight to accesses. */             \
    X(SPAN,             "span",            "p:p",   0) /* immediate: bytes that the source took as one */      \
    X(GUARD,            "guard",           "p:pb",  0) /* if false, the access gives 0 and does nothing */     \
                                                       /* immediate: 1 if a front end left nothing to check */ \
    X(IS_CONFINED,      "is_confined",     "b:pw",  SW_PURE) /* are so many bytes all program data? */         \
    /* Memory. All but `allocate` have an sw_access. */                                                        \
    X(ALLOCATE,         "allocate",        "p:w",   0) /* private bytes; immediate: log2 of the alignment */   \
    X(LOAD,             "load",            "?:p",   SW_READS)  /* never i1; a tuple has `dwords` dwords */     \
    X(STORE,            "store",           "v:p?*", SW_WRITES) /* several values: each of 32 or 64 bits */     \
    X(ATOMIC,           "atomic",          "t:pt",  SW_READS | SW_WRITES | SW_DIVERGENT) /* gives the old */   \
    X(COMPARE_SWAP,     "compare_swap",    "t:ptt", SW_READS | SW_WRITES | SW_DIVERGENT) /* expected, new */   \
    X(COPY_MEMORY,      "copy_memory",     "v:pPi", SW_READS | SW_WRITES) /* to, from, bytes; see flags */     \
    X(FILL_MEMORY,      "fill_memory",     "v:pIi", SW_WRITES)            /* to, an i8, bytes */               \
    X(FENCE,            "fence",           "v:",    SW_READS | SW_WRITES)                                      \
    X(BARRIER,          "barrier",         "v:",    SW_READS | SW_WRITES | SW_CONVERGENT) /* at its scope */   \
    /* Subgroups. Reading a lane that is not active gives an unspecified value. */                             \
    X(BALLOT,           "ballot",          "l:b",   SW_CONVERGENT | SW_UNIFORM)                                \
    X(READ_FIRST_LANE,  "read_first_lane", "w:w",   SW_CONVERGENT | SW_UNIFORM)                                \
    X(READ_LANE,        "read_lane",       "w:ww",  SW_CONVERGENT | SW_UNIFORM) /* value, a uniform lane */    \
    X(SHUFFLE,          "shuffle",         "w:ww",  SW_CONVERGENT | SW_DIVERGENT) /* value, lane (it wraps) */ \
    X(REDUCE,           "reduce",          "t:t",   SW_CONVERGENT | SW_UNIFORM)   /* immediate: sw_scan */     \
    X(SCAN,             "scan",            "t:t",   SW_CONVERGENT | SW_DIVERGENT) /* likewise */               \
    /* AMD's instructions of these names, as its manual defines them, with the arguments in its order. */      \
    X(AMD_MBCNT_LO,     "amd_mbcnt_lo",    "w:ww",  SW_PURE | SW_DIVERGENT)                                    \
    X(AMD_MBCNT_HI,     "amd_mbcnt_hi",    "w:ww",  SW_PURE | SW_DIVERGENT)                                    \
    X(AMD_PERM,         "amd_perm",        "w:www", SW_PURE)                                                   \
    X(AMD_FMED3,        "amd_fmed3",       "f:fff", SW_PURE)                                                   \
    X(AMD_DIV_SCALE,    "amd_div_scale",   "f:fff", SW_PURE) /* the first is one of the other two */           \
    X(AMD_DIV_SCALED,   "amd_div_scaled",  "b:fff", SW_PURE) /* that instruction's flag */                     \
    X(AMD_DIV_FMAS,     "amd_div_fmas",    "f:fffb", SW_PURE)                                                  \
    X(AMD_DIV_FIXUP,    "amd_div_fixup",   "f:fff", SW_PURE)                                                   \
    X(AMD_TRIG_PREOP,   "amd_trig_preop",  "d:dw",  SW_PURE)                                                   \
    X(AMD_DS_PERMUTE,   "amd_ds_permute",  "w:ww",  SW_CONVERGENT | SW_DIVERGENT)                              \
    X(AMD_DS_SWIZZLE,   "amd_ds_swizzle",  "w:w",   SW_CONVERGENT | SW_DIVERGENT) /* immediate: offset */      \
    X(AMD_DPP,          "amd_dpp",         "w:ww",  SW_CONVERGENT | SW_DIVERGENT) /* old, source; sw_dpp */    \
    X(AMD_PERMLANE,     "amd_permlane",    "w:wlw", SW_CONVERGENT | SW_DIVERGENT) /* see sw_permlane */        \
    X(AMD_WMMA,         "amd_wmma",        "?:w*",  SW_CONVERGENT | SW_DIVERGENT) /* see sw_wmma */            \
    /* Time. */                                                                                                \
    X(CLOCK,            "clock",           "l:",    SW_WRITES | SW_UNIFORM) /* immediate: 1 for real time */   \
    X(SLEEP,            "sleep",           "v:",    SW_WRITES)              /* immediate: about 64 cycles */   \
    /* Calls give nothing, a scalar, or a tuple. */                                                            \
    X(CALL,             "call",            "?:*",   SW_CALLS) /* immediate: the index of the function */       \
    X(CALL_INDIRECT,    "call_indirect",   "?:p*",  SW_CALLS)                                                  \
    /* A block's last instruction. The block holds the successors. */                                          \
    X(JUMP,             "jump",            "v:",    SW_ENDS_BLOCK)                                             \
    X(BRANCH,           "branch",          "v:b",   SW_ENDS_BLOCK) /* to the first successor if true */        \
    X(RETURN,           "return",          "v:*",   SW_ENDS_BLOCK)                                             \
    X(UNREACHABLE,      "unreachable",     "v:",    SW_ENDS_BLOCK) /* a lane that gets here may just return */ \
    X(TRAP,             "trap",            "v:",    SW_ENDS_BLOCK) /* stops the kernel; immediate: sw_trap */
/* clang-format on */

enum sw_trait {
    SW_PURE = 1 << 0,     /* a function of its arguments: it may be shared, dropped, or run when not needed */
    SW_FLOATING = 1 << 1, /* the same throughout a function: made once, and in no block */
    SW_COMMUTES = 1 << 2, /* its first two arguments */
    SW_READS = 1 << 3,
    SW_WRITES = 1 << 4,     /* or has some other effect */
    SW_CONVERGENT = 1 << 5, /* depends on which lanes are active: never moved across a branch, or copied */
    SW_UNIFORM = 1 << 6,    /* the same in every lane, whatever its arguments */
    SW_DIVERGENT = 1 << 7,  /* may differ between lanes, whatever its arguments */
    SW_ENDS_BLOCK = 1 << 8,
    SW_CALLS = SW_READS | SW_WRITES | SW_CONVERGENT | SW_DIVERGENT
};

#define SW_AS_TYPE(name, text, bits) SW_TYPE_##name,
typedef enum sw_type { SW_TYPES(SW_AS_TYPE) SW_TYPE_COUNT } sw_type;

#define SW_AS_OP(name, text, shape, traits) SW_OP_##name,
typedef enum sw_op { SW_OPS(SW_AS_OP) SW_OP_COUNT } sw_op;

enum sw_flag {
    /* Permissions. Dropping one is always right. */
    SW_NO_NAN = 1 << 0,
    SW_NO_INFINITY = 1 << 1,
    SW_NO_SIGNED_ZERO = 1 << 2,
    SW_MAY_USE_RECIPROCAL = 1 << 3,
    SW_MAY_CONTRACT = 1 << 4,
    SW_MAY_APPROXIMATE = 1 << 5,
    SW_MAY_REASSOCIATE = 1 << 6,
    SW_MAY_ROUND_LOOSELY = 1 << 7, /* fdiv and fsqrt: within 2.5 ulp */
    SW_FLOAT_PERMISSIONS = 0xff,
    SW_NO_UNSIGNED_WRAP = 1 << 8,
    SW_NO_SIGNED_WRAP = 1 << 9,
    SW_INVARIANT = 1 << 10, /* load: nothing can have written there since the kernel began */
    SW_STREAMING = 1 << 11, /* load and store: not worth caching */
    SW_DISJOINT = 1 << 12,  /* copy_memory: the two ranges are the same or do not overlap */
    /* A demand. */
    SW_VOLATILE = 1 << 13
};

typedef enum sw_relation {
    SW_LESS = 1,
    SW_EQUAL = 2,
    SW_GREATER = 4,
    SW_UNORDERED = 8,
    SW_LESS_OR_EQUAL = SW_LESS | SW_EQUAL,
    SW_NOT_EQUAL = SW_LESS | SW_GREATER,
    SW_GREATER_OR_EQUAL = SW_GREATER | SW_EQUAL,
    SW_ORDERED = SW_LESS | SW_EQUAL | SW_GREATER
} sw_relation;

enum sw_float_class {
    SW_CLASS_SIGNALLING_NAN = 1 << 0,
    SW_CLASS_QUIET_NAN = 1 << 1,
    SW_CLASS_NEGATIVE_INFINITY = 1 << 2,
    SW_CLASS_NEGATIVE_NORMAL = 1 << 3,
    SW_CLASS_NEGATIVE_DENORMAL = 1 << 4,
    SW_CLASS_NEGATIVE_ZERO = 1 << 5,
    SW_CLASS_POSITIVE_ZERO = 1 << 6,
    SW_CLASS_POSITIVE_DENORMAL = 1 << 7,
    SW_CLASS_POSITIVE_NORMAL = 1 << 8,
    SW_CLASS_POSITIVE_INFINITY = 1 << 9
};

enum sw_trap { SW_TRAP_ASKED_FOR, SW_TRAP_STACK_OVERFLOW };

/* `reduce` and `scan` combine the values of active lanes, in any order. The immediate is the sum of what
 * combines them, the kind, and for clusters the log2 of their size times SW_SCAN_CLUSTER_UNIT. */
enum sw_scan {
    SW_SCAN_ADD,
    SW_SCAN_MUL,
    SW_SCAN_AND,
    SW_SCAN_OR,
    SW_SCAN_XOR,
    SW_SCAN_UMIN,
    SW_SCAN_UMAX,
    SW_SCAN_SMIN,
    SW_SCAN_SMAX,
    SW_SCAN_FADD,
    SW_SCAN_FMUL,
    SW_SCAN_FMIN,
    SW_SCAN_FMAX,
    SW_SCAN_COMBINERS = 15, /* a mask */
    SW_SCAN_EXCLUSIVE = 16, /* the lanes below, rather than those up to and with this one */
    SW_SCAN_CLUSTERED = 32, /* all the lanes of this one's cluster */
    SW_SCAN_CLUSTER_UNIT = 64
};

/* Where the parts of amd_dpp's immediate begin. */
enum sw_dpp { SW_DPP_CONTROL = 0, SW_DPP_ROW_MASK = 12, SW_DPP_BANK_MASK = 16, SW_DPP_BOUND_CONTROL = 20 };

/* shuffle's immediate: as AMD's ds_bpermute, it may stay within the 32 lanes around this one. */
enum { SW_SHUFFLE_MAY_STAY_NEAR = 1 };

/* amd_permlane takes the old value, a uniform 4-bit selector for each lane of a row, and the source. */
enum sw_permlane {
    SW_PERMLANE_FETCHES_INACTIVE = 1,
    SW_PERMLANE_BOUND_CONTROL = 2,
    SW_PERMLANE_CROSSES = 4 /* it reads the other row of the two */
};

/* The immediate of `dot` is the sum of a kind of factor and some flags. Integers give an i32. Floats give an
 * f32, rounded once or after each product, and its denormals may be flushed. */
enum sw_dot {
    SW_DOT_16,
    SW_DOT_8,
    SW_DOT_4,
    SW_DOT_F16,
    SW_DOT_BF16,
    SW_DOT_KINDS = 7, /* a mask */
    SW_DOT_FIRST_SIGNED = 8,
    SW_DOT_SECOND_SIGNED = 16,
    SW_DOT_SIGNED = SW_DOT_FIRST_SIGNED | SW_DOT_SECOND_SIGNED,
    SW_DOT_SATURATES = 32 /* as a signed number, if either factor is one */
};

/* amd_wmma takes the dwords of A, B and C, and gives a tuple with those of A * B + C. Its immediate is an
 * sw_dot, with these flags too. */
enum sw_wmma {
    SW_WMMA_NARROW = 64, /* C and the result have the factors' 16-bit type, in the low half of each dword */
    SW_WMMA_HIGH_HALF = 128 /* or in the high one. The other half is C's */
};

static inline unsigned sw_dot_factor_bits(uint32_t how)
{
    return (how & SW_DOT_KINDS) < SW_DOT_F16 ? 16U >> (how & SW_DOT_KINDS) : 16;
}

static inline bool sw_dot_is_float(uint32_t how)
{
    return (how & SW_DOT_KINDS) >= SW_DOT_F16;
}

/* Of A, and of B: each lane holds sixteen factors. */
static inline unsigned sw_wmma_factor_dwords(uint32_t how)
{
    return sw_dot_factor_bits(how) / 2;
}

typedef enum sw_ordering {
    SW_NOT_ATOMIC = 0,
    SW_RELAXED = 1,
    SW_ACQUIRE = 2, /* a bit, like the next */
    SW_RELEASE = 4,
    SW_ACQUIRE_RELEASE = SW_ACQUIRE | SW_RELEASE,
    SW_SEQUENTIAL = SW_ACQUIRE_RELEASE | 8
} sw_ordering;

typedef enum sw_scope {
    SW_SCOPE_WORK_ITEM,
    SW_SCOPE_SUBGROUP,
    SW_SCOPE_WORKGROUP,
    SW_SCOPE_DEVICE,
    SW_SCOPE_SYSTEM
} sw_scope;

typedef enum sw_atomic {
    SW_ATOMIC_SWAP,
    SW_ATOMIC_ADD,
    SW_ATOMIC_SUB,
    SW_ATOMIC_AND,
    SW_ATOMIC_NAND,
    SW_ATOMIC_OR,
    SW_ATOMIC_XOR,
    SW_ATOMIC_SMIN,
    SW_ATOMIC_SMAX,
    SW_ATOMIC_UMIN,
    SW_ATOMIC_UMAX,
    SW_ATOMIC_INCREMENT, /* old >= value ? 0 : old + 1 */
    SW_ATOMIC_DECREMENT, /* old == 0 || old > value ? value : old - 1 */
    SW_ATOMIC_FADD,
    SW_ATOMIC_FMIN,
    SW_ATOMIC_FMAX,
    SW_ATOMIC_COUNT
} sw_atomic;

typedef struct sw_access {
    uint8_t alignment_log2; /* of the address; for copy_memory, of both */
    uint8_t ordering;       /* sw_ordering */
    uint8_t scope;          /* sw_scope */
    union {
        uint8_t atomic; /* sw_atomic */
        uint8_t dwords; /* of a tuple load */
    };
} sw_access;

typedef struct sw_op_info {
    char text[20], shape[8];
} sw_op_info;
extern const sw_op_info sw_op_table[SW_OP_COUNT];

typedef struct sw_type_info {
    char text[11];
} sw_type_info;
extern const sw_type_info sw_type_table[SW_TYPE_COUNT];

/* Apart from the names, because every pass asks for them all the time. */
extern const uint16_t sw_op_traits[SW_OP_COUNT];
extern const uint8_t sw_type_widths[SW_TYPE_COUNT];

static inline bool sw_op_has(sw_op op, unsigned traits)
{
    return (sw_op_traits[op] & traits) != 0;
}

static inline bool sw_is_compare(sw_op op)
{
    return op == SW_OP_UCOMPARE || op == SW_OP_SCOMPARE || op == SW_OP_FCOMPARE;
}

static inline bool sw_is_call(sw_op op)
{
    return op == SW_OP_CALL || op == SW_OP_CALL_INDIRECT;
}

static inline unsigned sw_type_bits(sw_type type)
{
    return sw_type_widths[type];
}

static inline bool sw_is_integer(sw_type type)
{
    return type >= SW_TYPE_I1 && type <= SW_TYPE_I64;
}

static inline bool sw_is_float(sw_type type)
{
    return type >= SW_TYPE_F16 && type <= SW_TYPE_F64;
}

static inline bool sw_is_pointer(sw_type type)
{
    return type >= SW_TYPE_GENERIC_POINTER && type <= SW_TYPE_PRIVATE_POINTER;
}

static inline sw_type sw_pointer_type(sw_space space)
{
    return (sw_type)(SW_TYPE_GENERIC_POINTER + space);
}

static inline sw_space sw_pointer_space(sw_type type)
{
    return (sw_space)(type - SW_TYPE_GENERIC_POINTER);
}

/* The narrowest integer type that has so many bits, up to 64. */
static inline sw_type sw_integer_type(unsigned bits)
{
    return bits <= 1   ? SW_TYPE_I1
           : bits <= 8 ? SW_TYPE_I8
                       : (sw_type)(SW_TYPE_I8 + sw_bit_length(bits - 1) - 3);
}

static inline uint64_t sw_null_bits(sw_type pointer)
{
    return sw_type_bits(pointer) == 32 ? UINT32_MAX : 0;
}

/* The relation that holds with the two sides exchanged. */
static inline unsigned sw_mirror_relation(unsigned relation)
{
    return (relation & (SW_EQUAL | SW_UNORDERED)) | (relation & SW_LESS) << 2 | (relation & SW_GREATER) >> 2;
}

/* The bits of 2^exponent, which must be a normal number of the float type. */
static inline uint64_t sw_power_of_two_bits(sw_type type, int exponent)
{
    switch (type) {
    case SW_TYPE_F16: return (uint64_t)(15 + exponent) << 10;
    case SW_TYPE_F32: return (uint64_t)(127 + exponent) << 23;
    default: return (uint64_t)(1023 + exponent) << 52;
    }
}

#endif
