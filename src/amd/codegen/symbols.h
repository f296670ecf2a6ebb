/* symbols.h - which of a module's globals go into the code object. */
#ifndef SW_AMD_CODEGEN_SYMBOLS_H
#define SW_AMD_CODEGEN_SYMBOLS_H

#include "amd/object/object.h"
#include "ir/ir.h"

typedef struct sw_amd_symbols {
    const sw_module *source;
    sw_amd_module *object;
    uint32_t *numbers; /* by global: its symbol, plus one */
    sw_ids globals;    /* by symbol */
} sw_amd_symbols;

/* Starts with those that the host can look up. */
sw_amd_symbols sw_amd_new_symbols(const sw_module *source, sw_amd_module *object);

/* The symbol of a variable in global or constant memory, which is added if it is new. */
uint32_t sw_amd_symbol_of(sw_amd_symbols *symbols, uint32_t global);

/* Fills in the object's symbols, adding those that initialisers point to. */
void sw_amd_finish_symbols(sw_amd_symbols *symbols);

#endif
