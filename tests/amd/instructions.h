/* instructions.h - short ways to write instructions in tests. */
#ifndef SW_TESTS_AMD_INSTRUCTIONS_H
#define SW_TESTS_AMD_INSTRUCTIONS_H

#include "amd/isa/isa.h"

#define V(number) (uint16_t)(SW_AMD_VGPR + (number))
#define S(number) (uint16_t)(number)
#define K(number) (uint16_t)(SW_AMD_ZERO + (number))
#define VCC SW_AMD_VCC
#define LIT SW_AMD_LITERAL
#define OFF SW_AMD_NONE

/* INST(V_ADD_F32, {V(0)}, FROM(V(1), V(2)), .neg = 1) */
#define INST(name, ...) ((sw_amd_inst){.opcode = SW_##name, .destinations = __VA_ARGS__})
#define FROM(...) .sources = {__VA_ARGS__}
#define CONTROL(name, value) ((sw_amd_inst){.opcode = SW_##name, .immediate = (int32_t)(value)})

#endif
