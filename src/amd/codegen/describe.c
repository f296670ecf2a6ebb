/* describe.c - decodes the finished bytes, so that the details cannot show anything but what the code holds,
 * and finds each instruction's note by its offset. */
#include "amd/codegen/describe.h"

typedef struct describer {
    const sw_amd_symbols *symbols;
    const sw_amd_code *code;
    sw_arena *scratch;
    const sw_note **notes;    /* by dword; NULL where the assembler added something */
    uint32_t *second_origins; /* likewise */
    uint32_t reference;       /* the next one */
    sw_listing listing;
} describer;

static void place_notes(describer *self, const sw_notes *notes, const uint32_t *offsets)
{
    for (uint32_t i = 0; i < notes->emitted.count; i++) {
        uint32_t offset =
            offsets[i] & SW_AMD_PAIRED_WITH ? offsets[offsets[i] - SW_AMD_PAIRED_WITH] : offsets[i];
        if (!offset)
            continue;
        if (offset == offsets[i])
            self->notes[offset / 4] = &notes->emitted.items[i];
        else
            self->second_origins[offset / 4] = notes->emitted.items[i].origin;
    }
}

static const char *symbol_name(const sw_amd_symbols *symbols, uint32_t symbol)
{
    const sw_module *module = symbols->source;
    uint32_t entity = symbols->entities.items[symbol];
    const char *name = entity < module->globals.count
                           ? module->globals.items[entity].name
                           : module->functions.items[entity - module->globals.count]->name;
    return name ? name : "data";
}

/* A branch's last operand becomes a label, and a literal that the object's writer will set becomes a name. */
static void write_text(describer *self, const sw_amd_inst *inst, sw_listed *listed)
{
    sw_amd_text plain = sw_amd_text_of(self->symbols->object->target, inst);
    const char *space = strrchr(plain.text, ' ');
    int head = space ? (int)(space - plain.text) : 0;
    const sw_amd_reference *reference = self->reference < self->code->references.count
                                            ? &self->code->references.items[self->reference]
                                            : NULL;
    sw_buffer text = {.arena = self->scratch};
    if (listed->target) {
        sw_print(&text, "%.*s L%u", head, plain.text, listed->target - 1);
    } else if (reference && listed->offset >= reference->offset) {
        bool is_high = listed->offset > reference->offset;
        sw_print(&text, "%.*s %s@rel32@%s", head, plain.text, symbol_name(self->symbols, reference->symbol),
                 is_high ? "hi" : "lo");
        listed->note = SW_LAST(&self->listing).note;
        self->reference += is_high;
    } else {
        sw_append_text(&text, plain.text);
    }
    listed->text = sw_buffer_text(&text);
}

/* A conditional branch belongs with what set its condition. */
static sw_note note_of_branch(const describer *self, const sw_function *function, const sw_amd_inst *inst)
{
    for (uint32_t i = self->listing.count; i-- > 0 && inst->opcode != SW_S_BRANCH;) {
        const sw_listed *earlier = &self->listing.items[i];
        if (earlier->target)
            break;
        if (sw_op_of(function, earlier->note.origin) == SW_OP_BRANCH)
            return (sw_note){.role = SW_ROLE_CONTROL, .origin = earlier->note.origin};
    }
    return (sw_note){.role = SW_ROLE_CONTROL};
}

sw_listing sw_amd_list_code(const sw_amd_symbols *symbols, const sw_function *function, const sw_notes *notes,
                            const uint32_t *offsets, const sw_amd_code *code)
{
    sw_arena *scratch = sw_scratch(function);
    describer self = {.symbols = symbols,
                      .code = code,
                      .scratch = scratch,
                      .notes = SW_NEW(scratch, const sw_note *, code->size / 4),
                      .second_origins = SW_NEW(scratch, uint32_t, code->size / 4)};
    place_notes(&self, notes, offsets);
    for (uint32_t at = 0; at < code->size;) {
        sw_amd_inst inst;
        sw_amd_decoded decoded =
            sw_amd_decode(symbols->object->target, code->bytes + at, code->size - at, &inst);
        SW_ASSERT(scratch->context, decoded.status == SW_OK);
        const sw_amd_info *info = sw_amd_info_of(&inst);
        bool only_waits =
            info->format == SW_AMD_SOPP || sw_amd_is_valu(info->format) || inst.opcode == SW_S_WAITCNT_VSCNT;
        sw_listed listed = {.offset = at,
                            .note.role = only_waits ? SW_ROLE_WAIT : SW_ROLE_CONTROL,
                            .second_origin = self.second_origins[at / 4]};
        if (self.notes[at / 4])
            listed.note = *self.notes[at / 4];
        if (info->traits & SW_AMD_BRANCH) {
            listed.target = 1 + at + 4 + 4 * (uint32_t)inst.immediate;
            listed.note = note_of_branch(&self, function, &inst);
        }
        write_text(&self, &inst, &listed);
        SW_PUSH(scratch, &self.listing, listed);
        at += decoded.size;
    }
    return self.listing;
}

/* Occupancy */

typedef enum resource { HARDWARE, WORKGROUP_SIZE, WORKGROUP_BYTES, VGPRS, SGPRS, RESOURCE_COUNT } resource;

/* With so much of one resource and next to nothing of the others. Memory is shared out by workgroups. */
static uint32_t waves_with(const sw_amd_target *target, resource which, uint32_t amount, uint32_t members)
{
    return sw_amd_occupancy(target, which == VGPRS ? amount : 0, which == SGPRS ? amount : 0,
                            which == WORKGROUP_BYTES ? amount : 0,
                            which == WORKGROUP_SIZE    ? amount
                            : which == WORKGROUP_BYTES ? members
                                                       : 1);
}

static uint32_t amount_for_more(const sw_amd_target *target, resource which, sw_occupancy_limit now,
                                uint32_t members)
{
    uint32_t step = which == WORKGROUP_SIZE    ? target->wave_size
                    : which == WORKGROUP_BYTES ? target->lds_granule
                                               : 1;
    for (uint32_t steps = SW_MIN(now.used, target->lds_bytes) / step; steps > 0; steps--)
        if (waves_with(target, which, steps * step, members) > now.waves)
            return steps * step;
    return 0;
}

void sw_amd_record_occupancy(sw_recorder *recorder, const sw_amd_target *target, const sw_amd_kernel *kernel)
{
    sw_amd_register_counts registers = sw_amd_kernel_registers(target, kernel);
    uint32_t members = kernel->signature->max_workgroup_size;
    sw_occupancy_limit limits[RESOURCE_COUNT] = {
        [HARDWARE] = {.resource = "hardware"},
        [WORKGROUP_SIZE] = {.resource = "workgroup_size", .used = members},
        [WORKGROUP_BYTES] = {.resource = "workgroup_bytes", .used = kernel->workgroup_bytes},
        [VGPRS] = {.resource = "vector_registers", .used = registers.vgprs},
        [SGPRS] = {.resource = "scalar_registers", .used = registers.sgprs}};
    for (resource which = 0; which < RESOURCE_COUNT; which++) {
        limits[which].waves = waves_with(target, which, limits[which].used, members);
        limits[which].for_more = amount_for_more(target, which, limits[which], members);
    }
    sw_record_occupancy(recorder, kernel->code.details, limits, RESOURCE_COUNT);
}
