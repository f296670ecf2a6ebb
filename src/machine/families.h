/* families.h - which virtuals would like to share a register or to sit side by side.
 *
 * A family is a row of columns. The members of an operand's group go in neighbouring columns, and a phi in
 * the same one as its inputs. It is only advice: the allocator copies a value that did not get its place. */
#ifndef SW_MACHINE_FAMILIES_H
#define SW_MACHINE_FAMILIES_H

#include "machine/liveness.h"

typedef struct sw_family {
    sw_span *columns; /* from the first member's start to the last one's end; empty ones have start > end */
    uint32_t width;
    uint32_t alignment, aligned_column; /* that column's register must be a multiple of the alignment */
    sw_location base;                   /* for the allocator: the first column's register */
} sw_family;

typedef struct sw_member {
    sw_family *family; /* NULL for a virtual that is alone */
    uint32_t column;
    uint32_t next_start; /* where the column's next member is defined, or 0 */
} sw_member;

/* By virtual, from the scratch arena. */
sw_member *sw_find_families(const sw_machine *machine, const sw_register_file *file,
                            const sw_liveness *liveness);

#endif
