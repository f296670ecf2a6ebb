/* vector_avx2.c - the vector ALU for x86-64 hosts with AVX2, FMA and BMI2, whose flags the build adds. */
#include "amd/emu/wave.h"

#ifdef SW_EMU_HAS_AVX2_BUILD
#define CHOOSE_FORMULA sw_emu_choose_avx2_formula
#include "amd/emu/vector.inc"
#endif
