/* vector_portable.c - the vector ALU for any host. */
#define CHOOSE_FORMULA sw_emu_choose_portable_formula
#include "amd/emu/vector.inc"
