/* ops.c - the tables of types and operations. */
#include "ir/ops.h"

#define AS_OP_INFO(name, text, shape, traits) {text, shape, traits},
const sw_op_info sw_op_table[SW_OP_COUNT] = {SW_OPS(AS_OP_INFO)};

#define AS_TYPE_INFO(name, text, bits) {text, bits},
const sw_type_info sw_type_table[SW_TYPE_COUNT] = {SW_TYPES(AS_TYPE_INFO)};
