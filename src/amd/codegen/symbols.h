/* symbols.h - which of a module's globals and functions go into the code object. */
#ifndef SW_AMD_CODEGEN_SYMBOLS_H
#define SW_AMD_CODEGEN_SYMBOLS_H

#include "amd/object/object.h"
#include "ir/ir.h"

/* An entity is the index of a global, or that of a function plus the number of globals. */
typedef struct sw_amd_symbols {
    const sw_module *source;
    sw_amd_module *object;
    uint32_t *numbers;  /* by entity: its symbol, plus one */
    sw_ids entities;    /* by symbol */
    sw_amd_code *codes; /* by function, for whoever compiles one to fill in */
} sw_amd_symbols;

/* Starts with the variables that the host can look up. */
sw_amd_symbols sw_amd_new_symbols(const sw_module *source, sw_amd_module *object);

/* Both add the symbol if it is new. A global must be in global or constant memory. */
uint32_t sw_amd_symbol_of_global(sw_amd_symbols *symbols, uint32_t global);
uint32_t sw_amd_symbol_of_function(sw_amd_symbols *symbols, uint32_t function);

/* Fills in the object's symbols, adding those that initialisers point to. */
void sw_amd_finish_symbols(sw_amd_symbols *symbols);

#endif
