/* print.h - one instruction as assembly text. */
#ifndef SW_SPIRV_PRINT_H
#define SW_SPIRV_PRINT_H

#include "spirv/names.h"

typedef struct sw_spirv_printer {
    sw_buffer *out;
    const sw_spirv_module *module;
    const sw_spirv_names *names; /* NULL for numbers */
    bool colour;
    uint32_t margin; /* the column of the opcode, counted from 0, if the result fits before it */
} sw_spirv_printer;

/* "%sum = OpIAdd %int %a %b", with no newline, and with `indent` more spaces before the opcode. */
void sw_spirv_print_inst(const sw_spirv_printer *printer, const sw_spirv_inst *inst, uint32_t indent);

/* The operands from that word on, with spaces between. */
void sw_spirv_print_operands(const sw_spirv_printer *printer, const sw_spirv_inst *inst, uint32_t word);

/* Without the %. */
void sw_spirv_print_name(const sw_spirv_printer *printer, uint32_t id);

/* Does it have words that the grammar cannot explain? Then it prints as OpUnknown. */
bool sw_spirv_is_unknown(const sw_spirv_inst *inst);

#define SW_SPIRV_GREY "\033[1;30m"
#define SW_SPIRV_NO_COLOUR "\033[0m"

#endif
