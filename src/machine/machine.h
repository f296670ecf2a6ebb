/* machine.h - a target's instructions on virtual registers, in SSA form.
 *
 * Every virtual register is one dword. An operand of several dwords is a group of them that must sit side by
 * side while the instruction runs. So taking a wide value apart or putting one together costs nothing here,
 * and a half that is no longer needed frees its register at once.
 *
 * The blocks are first the per-lane graph, on which vector registers are allocated. The target then replaces
 * them by the graph that the whole wave follows, on which scalar registers are allocated. In both, blocks are
 * numbered from 0, only back edges lead backwards, and the blocks of a loop are adjacent. */
#ifndef SW_MACHINE_MACHINE_H
#define SW_MACHINE_MACHINE_H

#include "base/buffer.h"
#include "base/context.h"

typedef uint32_t sw_virtual; /* 0 means "none" */

/* A flag has a bit for each lane. Only a target without calls may have that bank. */
typedef enum sw_bank { SW_BANK_SCALAR, SW_BANK_VECTOR, SW_BANK_FLAG } sw_bank;

typedef enum sw_virtual_kind {
    SW_VARIABLE,
    SW_CONSTANT, /* an instruction defines it, but it can be made again rather than spilled */
    SW_IMMEDIATE /* a constant that nothing defines: the allocator makes it where it is used */
} sw_virtual_kind;

typedef struct sw_virtual_data {
    uint32_t bits; /* of a constant or an immediate */
    uint8_t bank;  /* sw_bank */
    uint8_t kind;  /* sw_virtual_kind */
} sw_virtual_data;

/* Where a value is: a register's number, or one of these. */
typedef uint32_t sw_location;
enum { SW_MOST_REGISTERS = 256, SW_FIRST_SLOT = SW_MOST_REGISTERS, SW_NO_LOCATION = INT32_MAX };

enum sw_operand_flag {
    SW_BANK_BITS = 3,      /* its sw_bank */
    SW_FIXED = 1 << 2,     /* the group must be at `assigned` */
    SW_PREFERRED = 1 << 3, /* the group is best at `assigned` */
    SW_EARLY = 1 << 4,     /* a definition that must not overlap any use */
    SW_TIED = 1 << 5,      /* a use that must be where the first definition is */
    SW_DIES = 1 << 6       /* nothing needs the value after this instruction */
};

typedef struct sw_operand {
    sw_virtual value;
    uint8_t assigned; /* its register */
    uint8_t size;     /* of the group that it begins; 0 inside a group */
    uint8_t flags;    /* sw_operand_flag */
    uint8_t slot;     /* for the target */
} sw_operand;

/* What the allocator adds: a copy, a spill, a reload, or with no source the making of a constant. Only
 * between registers, or between a register and a slot. */
typedef struct sw_move {
    sw_location to, from;
    sw_virtual value;
} sw_move;
typedef SW_VECTOR(sw_move) sw_moves;

enum sw_machine_trait {
    SW_HAS_EFFECT = 1 << 0,   /* it has an effect, so it stays, and keeps its order among its like */
    SW_ATTACHED = 1 << 1,     /* it reads hidden state that the instruction before it sets */
    SW_STAYS_LAST = 1 << 2,   /* it sets the hidden state that the block's branch reads */
    SW_RISES_FREELY = 1 << 3, /* a load that no earlier store can affect */
    SW_IS_MOVE = 1 << 4,
    SW_MAY_PAIR = 1 << 5 /* for the target: an access that a later one may be joined with */
};

/* Sets of these say which accesses may not pass one another. */
enum sw_memory_kind {
    SW_GLOBAL_MEMORY = 1,
    SW_WORKGROUP_MEMORY = 2,
    SW_PRIVATE_MEMORY = 4,
    SW_ANY_MEMORY = 7
};

typedef struct sw_machine_inst {
    union {
        void *native; /* the target's own record */
        const sw_move *move;
    };
    uint8_t traits; /* sw_machine_trait */
    uint8_t reads, writes;
    uint8_t queue : 3;         /* not 0 for a slow load; loads of one queue keep their order */
    uint8_t missed_stores : 5; /* of a global load: so many of the latest global stores cannot affect it */
    uint8_t definition_count, operand_count;
    uint8_t clobbers[2];   /* by bank: a call overwrites so many registers from the first, and any outside the
                              file */
    sw_operand operands[]; /* definitions, then uses */
} sw_machine_inst;
typedef SW_VECTOR(sw_machine_inst *) sw_machine_insts;

typedef struct sw_machine_phi {
    sw_virtual value;
    sw_location location;
    sw_virtual *inputs; /* for each predecessor; 0 where any value will do */
} sw_machine_phi;

typedef struct sw_machine_edge {
    uint32_t target, position; /* the block, and which of its predecessors this one is */
    sw_moves moves;            /* from the allocator, in order */
    bool may_move_early;       /* the moves do no harm to the block's other edge */
} sw_machine_edge;

typedef struct sw_machine_block {
    SW_VECTOR(sw_machine_phi) phis;
    sw_machine_insts insts;
    sw_ids predecessors;
    sw_machine_edge edges[2];
    uint32_t edge_count;
    sw_virtual condition; /* of a divergent branch: the first part of a lane mask */
    uint32_t branch;      /* for the target: what chooses the first edge */
} sw_machine_block;

typedef struct sw_machine {
    sw_arena *arena; /* not the scratch arena */
    SW_VECTOR(sw_virtual_data) virtuals;
    SW_VECTOR(sw_machine_block) blocks;
    uint32_t mask_size;     /* a lane mask is so many virtuals with consecutive numbers */
    struct sw_notes *notes; /* NULL unless details are wanted */
} sw_machine;

/* The registers of one bank that a function may use. There must be so many that any instruction's last group
 * finds room, wherever its other operands are. */
typedef struct sw_register_file {
    sw_bank bank;
    uint32_t count; /* the two after these may be taken for a moment, on edges */
    uint32_t widest_alignment;
    uint16_t occupancy_steps[12]; /* rising counts above which fewer waves fit, then zeros */
    uint32_t spread; /* if not 0: registers beyond the fewest through which to rotate, so that chains can
                        overlap */
} sw_register_file;

/* The most registers that cost no more occupancy than `needed` do. */
uint32_t sw_comfortable_count(const sw_register_file *file, uint32_t needed);

static inline uint32_t sw_group_alignment(const sw_register_file *file, uint32_t size)
{
    return SW_MIN(file->widest_alignment, size > 2 ? 4 : size);
}

sw_machine sw_new_machine(sw_arena *arena, uint32_t mask_size);

/* Makes `count` with consecutive numbers, and returns the first. */
sw_virtual sw_new_virtuals(sw_machine *machine, sw_bank bank, uint32_t count);
sw_virtual sw_new_constant(sw_machine *machine, sw_bank bank, sw_virtual_kind kind, uint32_t bits);

static inline sw_virtual_data *sw_virtual_of(const sw_machine *machine, sw_virtual value)
{
    return &machine->virtuals.items[value];
}

static inline sw_bank sw_bank_of(const sw_operand *operand)
{
    return (sw_bank)(operand->flags & SW_BANK_BITS);
}

static inline sw_arena *sw_machine_scratch(const sw_machine *machine)
{
    return &machine->arena->context->scratch;
}

sw_machine_inst *sw_new_machine_inst(sw_machine *machine, uint32_t operand_count);
sw_machine_inst *sw_new_move(sw_machine *machine, sw_move move);
void sw_add_machine_edge(sw_machine *machine, uint32_t from, unsigned index, uint32_t to);

/* Another bank's moves are left alone by the allocator and the checker. */
static inline bool sw_is_move_in(const sw_machine *machine, const sw_machine_inst *inst, sw_bank bank)
{
    return inst->traits & SW_IS_MOVE && sw_virtual_of(machine, inst->move->value)->bank == bank;
}

/* Every call has scalar clobbers, if only for its return address. */
static inline bool sw_is_machine_call(const sw_machine_inst *inst)
{
    return inst->clobbers[SW_BANK_SCALAR] != 0;
}

/* `operand` points at each of an instruction's definitions, or uses, in turn. */
#define sw_each_definition(operand, inst) SW_EACH_OPERAND(operand, inst, 0, (inst)->definition_count)
#define sw_each_use(operand, inst) \
    SW_EACH_OPERAND(operand, inst, (inst)->definition_count, (inst)->operand_count)
#define sw_each_operand(operand, inst) SW_EACH_OPERAND(operand, inst, 0, (inst)->operand_count)
#define SW_EACH_OPERAND(operand, inst, first, end)                                                    \
    for (sw_operand *operand = (inst)->operands + (first), *operand##_end = (inst)->operands + (end); \
         (operand) != operand##_end; (operand)++)

/* Removes the instructions and phis whose results nothing needs. Returns, from the scratch arena, which
 * virtuals are needed. */
bool *sw_prune(sw_machine *machine);

/* For dumps. `describe` writes an instruction's own part. */
void sw_print_machine(sw_buffer *out, const sw_machine *machine,
                      void (*describe)(sw_buffer *, const void *native));

#endif
