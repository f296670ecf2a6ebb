/* names.c - friendly names, the same as Khronos's disassembler gives.
 *
 * The first claim on an id wins, be it an OpName, a built-in decoration or its definition. A name that is
 * taken gets the lowest free suffix of _0, _1, ... */
#include "spirv/names.h"

#include "base/bits.h"
#include "base/map.h"

/* A type's name holds those of its parts, so without a limit they could double at every step. */
enum { LONGEST_MADE_NAME = 4096 };

struct sw_spirv_names {
    const sw_spirv_module *module;
    SW_VECTOR(sw_string) texts; /* number 0 is empty */
    uint32_t *by_id, limit;     /* numbers in `texts` */
    sw_map beyond_limit;
    sw_name_map taken; /* one more than the next suffix to try */
    sw_bits numbered;  /* ids that have taken their number as their name, without entering `taken` */
    bool has_numerals; /* some name in `taken` looks like a number */
    sw_buffer proposal;
};

/* A GLSL name is "gl_" and the specification's, but for these few. */
static const struct {
    uint16_t built_in;
    char name[24];
} irregular_built_ins[] = {
    {SPV_BUILT_IN_VERTEX_ID, "gl_VertexID"},
    {SPV_BUILT_IN_INSTANCE_ID, "gl_InstanceID"},
    {SPV_BUILT_IN_PRIMITIVE_ID, "gl_PrimitiveID"},
    {SPV_BUILT_IN_INVOCATION_ID, "gl_InvocationID"},
    {SPV_BUILT_IN_SAMPLE_ID, "gl_SampleID"},
    {SPV_BUILT_IN_NUM_WORKGROUPS, "gl_NumWorkGroups"},
    {SPV_BUILT_IN_WORKGROUP_SIZE, "gl_WorkGroupSize"},
    {SPV_BUILT_IN_WORKGROUP_ID, "gl_WorkGroupID"},
    {SPV_BUILT_IN_LOCAL_INVOCATION_ID, "gl_LocalInvocationID"},
    {SPV_BUILT_IN_GLOBAL_INVOCATION_ID, "gl_GlobalInvocationID"},
};

/* In a pattern, %2 is the name of the id in word 2, #2 its number, @2 its enumerant and $2 its string or
 * literal. */
static const char *pattern_of(unsigned opcode)
{
    switch (opcode) {
    case SPV_OP_TYPE_VOID: return "void";
    case SPV_OP_TYPE_BOOL: return "bool";
    case SPV_OP_TYPE_VECTOR: return "v#3%2";
    case SPV_OP_TYPE_MATRIX: return "mat#3%2";
    case SPV_OP_TYPE_ARRAY: return "_arr_%2_%3";
    case SPV_OP_TYPE_RUNTIME_ARRAY: return "_runtimearr_%2";
    case SPV_OP_TYPE_NODE_PAYLOAD_ARRAY_AMDX: return "_payloadarr_%2";
    case SPV_OP_TYPE_STRUCT: return "_struct_#1";
    case SPV_OP_TYPE_OPAQUE: return "Opaque_$2";
    case SPV_OP_TYPE_POINTER: return "_ptr_@2_%3";
    case SPV_OP_TYPE_UNTYPED_POINTER_KHR: return "_ptr_@2";
    case SPV_OP_TYPE_EVENT: return "Event";
    case SPV_OP_TYPE_DEVICE_EVENT: return "DeviceEvent";
    case SPV_OP_TYPE_RESERVE_ID: return "ReserveId";
    case SPV_OP_TYPE_QUEUE: return "Queue";
    case SPV_OP_TYPE_PIPE: return "Pipe@2";
    case SPV_OP_TYPE_PIPE_STORAGE: return "PipeStorage";
    case SPV_OP_TYPE_NAMED_BARRIER: return "NamedBarrier";
    case SPV_OP_CONSTANT_TRUE: return "true";
    case SPV_OP_CONSTANT_FALSE: return "false";
    case SPV_OP_CONSTANT: return "%1_$3";
    default: return NULL;
    }
}

static const char *integer_pattern(uint32_t width, bool is_signed)
{
    switch (width) {
    case 8: return is_signed ? "char" : "uchar";
    case 16: return is_signed ? "short" : "ushort";
    case 32: return is_signed ? "int" : "uint";
    case 64: return is_signed ? "long" : "ulong";
    default: return is_signed ? "i#2" : "u#2";
    }
}

static const char *float_pattern(const sw_spirv_inst *inst)
{
    if (inst->count > 3 && inst->words[3] == SPV_FP_ENCODING_B_FLOAT16_KHR)
        return "bfloat16";
    if (inst->count > 3 && inst->words[3] == SPV_FP_ENCODING_FLOAT8E4M3_EXT)
        return "fp8e4m3";
    if (inst->count > 3 && inst->words[3] == SPV_FP_ENCODING_FLOAT8E5M2_EXT)
        return "fp8e5m2";
    uint32_t width = inst->words[2];
    return width == 16 ? "half" : width == 32 ? "float" : width == 64 ? "double" : "fp#2";
}

sw_spirv_number_type sw_spirv_literal_type(const sw_spirv_module *module, const sw_spirv_inst *inst,
                                           uint32_t word)
{
    uint32_t type_id = inst->type;
    if (inst->opcode == SPV_OP_SWITCH)
        type_id = sw_spirv_def(module, inst->words[1])->type;
    else if (inst->kinds[word] != SPV_KIND_LITERAL_CONTEXT_DEPENDENT_NUMBER)
        return inst->kinds[word] == SPV_KIND_LITERAL_FLOAT ? SW_SPIRV_FLOAT_TYPE : SW_SPIRV_WORD_TYPE;
    const sw_spirv_inst *type = sw_spirv_def(module, type_id);
    return sw_spirv_declared_number_type(type->words, type->count);
}

uint64_t sw_spirv_literal_bits(const sw_spirv_inst *inst, uint32_t word, sw_spirv_number_type type)
{
    return inst->words[word] | (type.width > 32 ? (uint64_t)sw_spirv_word(inst, word + 1) << 32 : 0);
}

sw_string sw_spirv_id_name(const sw_spirv_names *names, uint32_t id)
{
    if (!names)
        return (sw_string){"", 0};
    return names->texts.items[id < names->limit ? names->by_id[id] : sw_map_get(&names->beyond_limit, id)];
}

static bool is_settled(const sw_spirv_names *names, uint32_t id)
{
    return (id < names->limit && sw_bits_has(names->numbered, id)) || sw_spirv_id_name(names, id).length;
}

static void propose_number(sw_spirv_names *names, uint32_t number)
{
    char digits[SW_SPIRV_NUMBER_ROOM];
    sw_append(&names->proposal, digits, (size_t)(sw_spirv_format_unsigned(digits, number) - digits));
}

static sw_string copy_proposal(sw_spirv_names *names)
{
    const sw_buffer *proposal = &names->proposal;
    return (sw_string){sw_copy(proposal->arena, proposal->items, proposal->count, 1), proposal->count};
}

static void make_proposal_legal(sw_buffer *proposal)
{
    if (proposal->count == 0)
        sw_append_text(proposal, "_");
    SW_EACH (c, proposal)
        if ((*c < '0' || *c > '9') && ((*c | 0x20) < 'a' || (*c | 0x20) > 'z'))
            *c = '_';
}

/* Is it the number of an id that goes by its number? */
static bool note_numeral(sw_spirv_names *names, sw_string name)
{
    uint64_t id;
    if (name.text[0] < '1' || name.text[0] > '9' ||
        sw_spirv_read_number(name, SW_SPIRV_WORD_TYPE, &id) != SW_SPIRV_READ)
        return false;
    names->has_numerals = true;
    return id < names->limit && sw_bits_has(names->numbered, id);
}

static sw_string add_suffix(sw_spirv_names *names, sw_string stem)
{
    for (uint32_t suffix = SW_MAX(sw_name_map_get(&names->taken, stem), 1) - 1;; suffix++) {
        names->proposal.count = (uint32_t)stem.length;
        sw_append_text(&names->proposal, "_");
        propose_number(names, suffix);
        sw_string name = copy_proposal(names);
        uint32_t *slot = sw_name_map_slot(&names->taken, name);
        if (*slot == 0) {
            *slot = 1;
            *sw_name_map_slot(&names->taken, stem) = suffix + 2;
            return name;
        }
    }
}

static void accept_proposal(sw_spirv_names *names, uint32_t id)
{
    make_proposal_legal(&names->proposal);
    sw_string name = copy_proposal(names);
    uint32_t *slot = sw_name_map_slot(&names->taken, name);
    if (*slot || note_numeral(names, name))
        name = add_suffix(names, name);
    else
        *slot = 1;
    *(id < names->limit ? &names->by_id[id] : sw_map_slot(&names->beyond_limit, id)) = names->texts.count;
    SW_PUSH(names->proposal.arena, &names->texts, name);
}

static void propose_literal(sw_spirv_names *names, const sw_spirv_inst *inst, uint32_t word)
{
    if (inst->kinds[word] == SPV_KIND_LITERAL_STRING) {
        sw_append_text(&names->proposal, sw_spirv_string(names->proposal.arena, inst, word));
        return;
    }
    sw_spirv_number_type type = sw_spirv_literal_type(names->module, inst, word);
    if (!sw_spirv_has_literals(type))
        return;
    char text[SW_SPIRV_NUMBER_ROOM],
        *end = sw_spirv_format_number(text, type, sw_spirv_literal_bits(inst, word, type));
    for (char *c = text; c < end; c++)
        if (*c == '-')
            *c = 'n';
    sw_append(&names->proposal, text, (size_t)(end - text));
}

static void propose_part(sw_spirv_names *names, char sign, const sw_spirv_inst *inst, uint32_t word)
{
    uint32_t value = inst->words[word];
    sw_string name = sw_spirv_id_name(sign == '%' ? names : NULL, value);
    if (sign == '$')
        propose_literal(names, inst, word);
    else if (sign == '@')
        sw_append_text(&names->proposal, sw_spirv_enumerant_name(inst->kinds[word], value));
    else if (name.length && name.length <= LONGEST_MADE_NAME)
        sw_append(&names->proposal, name.text, name.length);
    else
        propose_number(names, value);
}

static void name_by_pattern(sw_spirv_names *names, uint32_t id, const sw_spirv_inst *inst,
                            const char *pattern)
{
    names->proposal.count = 0;
    while (*pattern) {
        size_t plain = strcspn(pattern, "%#@$");
        sw_append(&names->proposal, pattern, plain);
        pattern += plain;
        if (*pattern) {
            propose_part(names, pattern[0], inst, (uint32_t)(pattern[1] - '0'));
            pattern += 2;
        }
    }
    accept_proposal(names, id);
}

static const char *built_in_pattern(uint32_t built_in)
{
    for (size_t i = 0; i < SW_COUNT_OF(irregular_built_ins); i++)
        if (irregular_built_ins[i].built_in == built_in)
            return irregular_built_ins[i].name;
    if (built_in >= SPV_BUILT_IN_WORK_DIM && built_in <= SPV_BUILT_IN_SUBGROUP_LOCAL_INVOCATION_ID)
        return "@3";
    if (built_in >= SPV_BUILT_IN_SUBGROUP_EQ_MASK && built_in <= SPV_BUILT_IN_SUBGROUP_LT_MASK)
        return "@3KHR";
    return built_in <= SPV_BUILT_IN_INSTANCE_INDEX || built_in == SPV_BUILT_IN_BASE_INSTANCE ? "gl_@3" : NULL;
}

static void name_definition(sw_spirv_names *names, const sw_spirv_inst *inst)
{
    const char *pattern = inst->opcode == SPV_OP_TYPE_INT
                              ? integer_pattern(inst->words[2], inst->words[3] != 0)
                          : inst->opcode == SPV_OP_TYPE_FLOAT ? float_pattern(inst)
                                                              : pattern_of(inst->opcode);
    if (!pattern && names->has_numerals)
        pattern = inst->type ? "#2" : "#1";
    if (pattern)
        name_by_pattern(names, inst->id, inst, pattern);
    else
        sw_bits_add(names->numbered, inst->id);
}

static const char *claim_of(const sw_spirv_inst *inst)
{
    if (inst->opcode == SPV_OP_DECORATE && inst->words[2] == SPV_DECORATION_BUILT_IN)
        return inst->kinds[3] == SPV_KIND_BUILT_IN ? built_in_pattern(inst->words[3]) : NULL;
    return inst->opcode == SPV_OP_NAME ? "$2" : NULL;
}

sw_spirv_names *sw_spirv_name_ids(sw_arena *arena, const sw_spirv_module *module)
{
    sw_spirv_names *names = SW_NEW(arena, sw_spirv_names, 1);
    *names = (sw_spirv_names){.module = module,
                              .by_id = SW_NEW(arena, uint32_t, module->definitions.count),
                              .limit = module->definitions.count,
                              .beyond_limit = {.arena = arena},
                              .taken = {.arena = arena},
                              .numbered = sw_bits_new(arena, module->definitions.count),
                              .proposal = {.arena = arena}};
    SW_PUSH(arena, &names->texts, (sw_string){"", 0});
    SW_SPIRV_EACH_INST (inst, module) {
        const char *claim = claim_of(inst);
        if (claim && !is_settled(names, inst->words[1]))
            name_by_pattern(names, inst->words[1], inst, claim);
        else if (inst->id && !is_settled(names, inst->id))
            name_definition(names, inst);
    }
    return names;
}

sw_spirv_names *sw_spirv_given_names(sw_arena *arena, const sw_string *by_id, uint32_t count)
{
    sw_spirv_names *names = SW_NEW(arena, sw_spirv_names, 1);
    *names = (sw_spirv_names){.by_id = SW_NEW(arena, uint32_t, count), .limit = count};
    SW_PUSH(arena, &names->texts, (sw_string){"", 0});
    for (uint32_t id = 1; id < count; id++) {
        names->by_id[id] = id;
        SW_PUSH(arena, &names->texts, by_id[id]);
    }
    return names;
}
