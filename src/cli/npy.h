/* npy.h - arrays, and NumPy's file format for them. */
#ifndef SW_CLI_NPY_H
#define SW_CLI_NPY_H

#include "element.h"
#include "files.h"

enum { MAX_RANK = 64 };

/* Little-endian and in row-major order. */
typedef struct array {
    bytes contents;
    element_type type;
    char numpy_kind; /* the type's own, or 'b' for booleans, or 'c' for pairs of floats */
    unsigned rank;
    uint64_t shape[MAX_RANK];
} array;

array flat_array(bytes contents, element_type type);

bool is_npy(bytes file);
bool is_reencoded_npy(bytes file);
array read_npy(bytes file, const char *path); /* takes over the file's memory */
bytes write_npy(const array *from);

#endif
