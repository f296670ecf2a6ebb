/* ops.c - the tables of types and operations. */
#include "ir/ops.h"

#define AS_OP_INFO(name, text, shape, traits) {text, shape},
const sw_op_info sw_op_table[SW_OP_COUNT] = {SW_OPS(AS_OP_INFO)};

#define AS_TYPE_INFO(name, text, bits) {text},
const sw_type_info sw_type_table[SW_TYPE_COUNT] = {SW_TYPES(AS_TYPE_INFO)};

#define AS_TRAITS(name, text, shape, traits) traits,
const uint16_t sw_op_traits[SW_OP_COUNT] = {SW_OPS(AS_TRAITS)};

#define AS_WIDTH(name, text, bits) bits,
const uint8_t sw_type_widths[SW_TYPE_COUNT] = {SW_TYPES(AS_WIDTH)};
