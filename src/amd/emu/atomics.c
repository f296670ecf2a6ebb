/* atomics.c - what each atomic opcode does to a value in memory. */
#include "amd/emu/memory.h"
#include "amd/emu/numbers.h"

/* clang-format off */
#define VECTOR(name) case SW_FLAT_ATOMIC_##name: case SW_GLOBAL_ATOMIC_##name: case SW_BUFFER_ATOMIC_##name
#define AT_WIDTH(name) VECTOR(name): case SW_S_ATOMIC_##name: case SW_S_BUFFER_ATOMIC_##name
#define MEMORY(name) AT_WIDTH(name): AT_WIDTH(name##_X2)
#define LDS(name, T)                                                                              \
    case SW_DS_##name##_##T##32: case SW_DS_##name##_RTN_##T##32:                                 \
    case SW_DS_##name##_##T##64: case SW_DS_##name##_RTN_##T##64
#define EXCHANGE(name) case SW_DS_##name##_RTN_B32: case SW_DS_##name##_RTN_B64

sw_emu_atomic sw_emu_atomic_of(sw_amd_opcode opcode)
{
    switch (opcode) {
    MEMORY(SWAP): EXCHANGE(WRXCHG):
    EXCHANGE(WRXCHG2): EXCHANGE(WRXCHG2ST64):    return SW_EMU_SWAP;
    MEMORY(ADD):  LDS(ADD, U): case SW_DS_APPEND:  return SW_EMU_ADD;
    MEMORY(SUB):  LDS(SUB, U): case SW_DS_CONSUME: return SW_EMU_SUB;
    MEMORY(INC):  LDS(INC, U):                   return SW_EMU_INC;
    MEMORY(DEC):  LDS(DEC, U):                   return SW_EMU_DEC;
    MEMORY(SMIN): LDS(MIN, I):                   return SW_EMU_SMIN;
    MEMORY(SMAX): LDS(MAX, I):                   return SW_EMU_SMAX;
    MEMORY(UMIN): LDS(MIN, U):                   return SW_EMU_UMIN;
    MEMORY(UMAX): LDS(MAX, U):                   return SW_EMU_UMAX;
    MEMORY(AND):  LDS(AND, B):                   return SW_EMU_AND;
    MEMORY(OR):   LDS(OR, B):                    return SW_EMU_OR;
    MEMORY(XOR):  LDS(XOR, B):                   return SW_EMU_XOR;
    MEMORY(CMPSWAP):                             return SW_EMU_SWAP_IF_SECOND;
    LDS(CMPST, B):                               return SW_EMU_SECOND_IF_FIRST;
    LDS(CMPST, F):                               return SW_EMU_SECOND_IF_FIRST_FLOAT;
    LDS(RSUB, U):                                return SW_EMU_REVERSE_SUB;
    LDS(MSKOR, B):                               return SW_EMU_MASK_OR;
    VECTOR(FMIN): VECTOR(FMIN_X2): LDS(MIN, F):  return SW_EMU_FLOAT_MIN;
    VECTOR(FMAX): VECTOR(FMAX_X2): LDS(MAX, F):  return SW_EMU_FLOAT_MAX;
    VECTOR(FCMPSWAP): VECTOR(FCMPSWAP_X2):       return SW_EMU_SWAP_IF_SECOND_FLOAT;
    case SW_GLOBAL_ATOMIC_CSUB:
    case SW_BUFFER_ATOMIC_CSUB:                  return SW_EMU_CLAMPED_SUB;
    VECTOR(ADD_F32):
    case SW_DS_ADD_F32: case SW_DS_ADD_RTN_F32:  return SW_EMU_FLOAT_ADD;
    case SW_DS_WRAP_RTN_B32:                     return SW_EMU_WRAP;
    default:                                     return SW_EMU_NOT_ATOMIC;
    }
}
/* clang-format on */

static double float_of(uint64_t bits, unsigned size)
{
    return size == 4 ? f32_of((uint32_t)bits) : f64_of(bits);
}

/* It follows the denormal mode, but always rounds to nearest. */
static uint32_t float_sum(uint32_t a, uint32_t b, uint32_t mode)
{
    unsigned keeps = mode >> SW_EMU_DENORMAL_SHIFT;
    float sum = keeps & 1 ? f32_of(a) + f32_of(b) : flushed(f32_of(a)) + flushed(f32_of(b));
    if (isnan(sum))
        return (isnan(f32_of(a)) ? a : isnan(f32_of(b)) ? b : SW_F32_SIGN | SW_F32_INFINITY) | SW_F32_QUIET;
    return f32_bits(keeps & 2 ? sum : flushed(sum));
}

static uint64_t float_extreme(uint64_t a, uint64_t b, unsigned size, bool least)
{
    if (size == 8)
        return f64_bits(least ? min_f64(f64_of(a), f64_of(b), 1) : max_f64(f64_of(a), f64_of(b), 1));
    float x = f32_of((uint32_t)a), y = f32_of((uint32_t)b);
    return f32_bits(least ? min_f32(x, y, 1) : max_f32(x, y, 1));
}

static uint64_t updated(uint64_t old, const sw_emu_update *update)
{
    uint64_t first = update->first, second = update->second;
    unsigned size = update->size;
    switch (update->atomic) {
    case SW_EMU_ADD: return old + first;
    case SW_EMU_SUB: return old - first;
    case SW_EMU_REVERSE_SUB: return first - old;
    case SW_EMU_CLAMPED_SUB: return old - SW_MIN(old, first);
    case SW_EMU_INC: return old >= first ? 0 : old + 1;
    case SW_EMU_DEC: return old == 0 || old > first ? first : old - 1;
    case SW_EMU_SMIN: return (uint64_t)SW_MIN(sw_sign_extend(old, 8 * size), sw_sign_extend(first, 8 * size));
    case SW_EMU_SMAX: return (uint64_t)SW_MAX(sw_sign_extend(old, 8 * size), sw_sign_extend(first, 8 * size));
    case SW_EMU_UMIN: return SW_MIN(old, first);
    case SW_EMU_UMAX: return SW_MAX(old, first);
    case SW_EMU_AND: return old & first;
    case SW_EMU_OR: return old | first;
    case SW_EMU_XOR: return old ^ first;
    case SW_EMU_FLOAT_ADD: return float_sum((uint32_t)old, (uint32_t)first, update->mode);
    case SW_EMU_FLOAT_MIN: return float_extreme(old, first, size, true);
    case SW_EMU_FLOAT_MAX: return float_extreme(old, first, size, false);
    case SW_EMU_SWAP_IF_SECOND: return old == second ? first : old;
    case SW_EMU_SWAP_IF_SECOND_FLOAT: return float_of(old, size) == float_of(second, size) ? first : old;
    case SW_EMU_SECOND_IF_FIRST: return old == first ? second : old;
    case SW_EMU_SECOND_IF_FIRST_FLOAT: return float_of(old, size) == float_of(first, size) ? second : old;
    case SW_EMU_MASK_OR: return (old & ~first) | second;
    case SW_EMU_WRAP: return old >= first ? old - first : old + second;
    default: return first;
    }
}

#define DEFINE_UPDATE(name, type)                                                              \
    static type name(type *place, const sw_emu_update *update)                                 \
    {                                                                                          \
        type old = __atomic_load_n(place, __ATOMIC_RELAXED);                                   \
        if (!update->is_shared)                                                                \
            *place = (type)updated(old, update);                                               \
        else                                                                                   \
            while (!__atomic_compare_exchange_n(place, &old, (type)updated(old, update), true, \
                                                __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {         \
            }                                                                                  \
        return old;                                                                            \
    }
DEFINE_UPDATE(update_dword, uint32_t)
DEFINE_UPDATE(update_qword, uint64_t)

uint64_t sw_emu_apply_atomic(uint8_t *place, const sw_emu_update *update)
{
    return update->size == 4 ? update_dword((void *)place, update) : update_qword((void *)place, update);
}
