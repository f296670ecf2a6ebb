/* instructions.c - the opcodes, and the arithmetic among them. A constant expression is read by the same
 * code. */
#include "front/llvm/scalars.h"

/* Those up to SHUFFLE may be constant expressions, and those up to ADDRESS take flags. */
enum form {
    INTEGER,
    FLOAT,
    NEGATION,
    CAST,
    COMPARE,
    SELECT,
    ADDRESS,
    EXTRACT_ELEMENT,
    INSERT_ELEMENT,
    SHUFFLE,
    EXTRACT_VALUE,
    INSERT_VALUE,
    FREEZE,
    PHI,
    CALL,
    TAIL,
    ALLOCA,
    LOAD,
    STORE,
    FENCE,
    ATOMIC,
    COMPARE_SWAP,
    BRANCH,
    SWITCH,
    RETURN,
    UNREACHABLE,
    REFUSED
};

enum { DISJOINT_BITS = 1 << 15 }; /* a flag that the IR does not have */

/* clang-format off */
/* The search is linear, so the common ones come first. */
static const struct opcode {
    char name[16];
    uint8_t form, op;
} opcodes[] = {
    {"getelementptr", ADDRESS, 0},     {"load", LOAD, 0},                 {"fmul", FLOAT, SW_OP_FMUL},
    {"tail", TAIL, 0},                 {"add", INTEGER, SW_OP_ADD},       {"fadd", FLOAT, SW_OP_FADD},
    {"store", STORE, 0},               {"br", BRANCH, 0},                 {"icmp", COMPARE, SW_OP_UCOMPARE},
    {"phi", PHI, 0},                   {"extractelement", EXTRACT_ELEMENT, 0}, {"insertelement", INSERT_ELEMENT, 0},
    {"select", SELECT, 0},             {"shl", INTEGER, SW_OP_SHL},       {"mul", INTEGER, SW_OP_MUL},
    {"and", INTEGER, SW_OP_AND},       {"call", CALL, 0},                 {"or", INTEGER, SW_OP_OR},
    {"xor", INTEGER, SW_OP_XOR},       {"lshr", INTEGER, SW_OP_LSHR},     {"ashr", INTEGER, SW_OP_ASHR},
    {"sub", INTEGER, SW_OP_SUB},       {"fsub", FLOAT, SW_OP_FSUB},       {"fcmp", COMPARE, SW_OP_FCOMPARE},
    {"zext", CAST, SW_OP_ZERO_EXTEND}, {"sext", CAST, SW_OP_SIGN_EXTEND}, {"trunc", CAST, SW_OP_TRUNCATE},
    {"bitcast", CAST, SW_OP_BITCAST},  {"fpext", CAST, SW_OP_FCONVERT},   {"fptrunc", CAST, CAST_TO_NARROWER_FLOAT},
    {"fneg", NEGATION, SW_OP_FNEG},    {"fdiv", FLOAT, SW_OP_FDIV},       {"frem", FLOAT, SW_OP_FREM},
    {"udiv", INTEGER, SW_OP_UDIV},     {"sdiv", INTEGER, SW_OP_SDIV},     {"urem", INTEGER, SW_OP_UREM},
    {"srem", INTEGER, SW_OP_SREM},     {"ret", RETURN, 0},                {"alloca", ALLOCA, 0},
    {"shufflevector", SHUFFLE, 0},     {"extractvalue", EXTRACT_VALUE, 0}, {"insertvalue", INSERT_VALUE, 0},
    {"sitofp", CAST, SW_OP_SIGNED_TO_FLOAT}, {"uitofp", CAST, SW_OP_UNSIGNED_TO_FLOAT},
    {"fptosi", CAST, SW_OP_FLOAT_TO_SIGNED}, {"fptoui", CAST, SW_OP_FLOAT_TO_UNSIGNED},
    {"ptrtoint", CAST, CAST_FROM_POINTER},   {"ptrtoaddr", CAST, CAST_FROM_POINTER},
    {"inttoptr", CAST, CAST_TO_POINTER},     {"addrspacecast", CAST, SW_OP_SPACE_CAST},
    {"freeze", FREEZE, 0},             {"fence", FENCE, 0},               {"atomicrmw", ATOMIC, 0},
    {"cmpxchg", COMPARE_SWAP, 0},      {"switch", SWITCH, 0},             {"unreachable", UNREACHABLE, 0},
    {"musttail", TAIL, 0},             {"notail", TAIL, 0},               {"indirectbr", REFUSED, 0},
    {"invoke", REFUSED, 0},            {"callbr", REFUSED, 0},            {"resume", REFUSED, 0},
    {"landingpad", REFUSED, 0},        {"va_arg", REFUSED, 0},            {"catchswitch", REFUSED, 0},
    {"catchpad", REFUSED, 0},          {"catchret", REFUSED, 0},          {"cleanuppad", REFUSED, 0},
    {"cleanupret", REFUSED, 0},
};

static const struct flag {
    char name[10];
    uint16_t flags;
} flag_words[] = {
    {"nsz", SW_NO_SIGNED_ZERO}, {"arcp", SW_MAY_USE_RECIPROCAL}, {"contract", SW_MAY_CONTRACT},
    {"afn", SW_MAY_APPROXIMATE}, {"nsw", SW_NO_SIGNED_WRAP}, {"inbounds", SW_NO_SIGNED_WRAP},
    {"nuw", SW_NO_UNSIGNED_WRAP}, {"nusw", SW_NO_SIGNED_WRAP}, {"disjoint", DISJOINT_BITS},
    {"nnan", SW_NO_NAN}, {"ninf", SW_NO_INFINITY}, {"reassoc", SW_MAY_REASSOCIATE},
    {"fast", SW_FLOAT_PERMISSIONS}, {"exact", 0}, {"nneg", 0}, {"samesign", 0}, {"inrange", 0},
};

static const struct predicate {
    char name[8];
    uint8_t op, relation;
} integer_predicates[] = {
    {"eq", SW_OP_UCOMPARE, SW_EQUAL},    {"ne", SW_OP_UCOMPARE, SW_NOT_EQUAL},
    {"ult", SW_OP_UCOMPARE, SW_LESS},    {"ule", SW_OP_UCOMPARE, SW_LESS_OR_EQUAL},
    {"ugt", SW_OP_UCOMPARE, SW_GREATER}, {"uge", SW_OP_UCOMPARE, SW_GREATER_OR_EQUAL},
    {"slt", SW_OP_SCOMPARE, SW_LESS},    {"sle", SW_OP_SCOMPARE, SW_LESS_OR_EQUAL},
    {"sgt", SW_OP_SCOMPARE, SW_GREATER}, {"sge", SW_OP_SCOMPARE, SW_GREATER_OR_EQUAL},
};

/* By their sets of sw_relation. */
static const char float_predicates[16][8] = {"false", "olt", "oeq", "ole", "ogt", "one", "oge", "ord",
                                             "uno",   "ult", "ueq", "ule", "ugt", "une", "uge", "true"};
/* clang-format on */

bool sw_llvm_at_opcode(const llvm_lexer *lexer)
{
    return FIND_WORD(lexer, opcodes) >= 0;
}

uint16_t sw_llvm_read_flags(llvm_reader *reader)
{
    llvm_lexer *lexer = reader->lexer;
    uint16_t flags = 0;
    for (int row; !at_word(lexer, "float") && !at_word(lexer, "i32") && !at_word(lexer, "i64") &&
                  (row = FIND_WORD(lexer, flag_words)) >= 0;) {
        flags |= flag_words[row].flags;
        sw_llvm_advance(lexer);
        if (row == SW_COUNT_OF(flag_words) - 1 && at_token(lexer, '('))
            sw_llvm_skip_brackets(lexer);
    }
    reader->builder->permissions |= flags & SW_FLOAT_PERMISSIONS;
    return flags;
}

static llvm_value read_second_operand(llvm_reader *reader, llvm_type *type)
{
    expect_mark(reader->lexer, ',');
    return reader->constant_depth ? sw_llvm_read_operand_of(reader, type) : sw_llvm_read_value(reader, type);
}

/* For the IR's own widths, where the promises about wrapping hold. */
static sw_value plain_arithmetic(sw_builder *builder, sw_op op, uint16_t flags, sw_type type, sw_value a,
                                 sw_value b)
{
    if (op == SW_OP_OR && flags & DISJOINT_BITS && sw_op_of(builder->function, b) == SW_OP_CONSTANT) {
        op = SW_OP_ADD; /* which may become an offset in an address */
        flags = SW_NO_SIGNED_WRAP | SW_NO_UNSIGNED_WRAP;
    }
    if (op == SW_OP_SHL || op == SW_OP_LSHR || op == SW_OP_ASHR)
        b = sw_resize(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, b);
    bool may_wrap = op == SW_OP_ADD || op == SW_OP_SUB || op == SW_OP_MUL || op == SW_OP_SHL;
    flags &= may_wrap ? SW_NO_SIGNED_WRAP | SW_NO_UNSIGNED_WRAP : 0;
    return sw_build(
        builder,
        (sw_inst){
            .few_args = {a, b}, .op = (uint8_t)op, .type = (uint8_t)type, .flags = flags, .arg_count = 2});
}

static llvm_value read_integer_arithmetic(llvm_reader *reader, sw_op op, uint16_t flags)
{
    llvm_value a = sw_llvm_read_operand(reader), b = read_second_operand(reader, a.type);
    require(reader, has_lanes_of(a.type, KIND_INTEGER), a.type, "integers");
    const llvm_type *lane = a.type->lane;
    sw_value *parts = new_parts(reader, a.type->part_count);
    for (uint32_t i = 0; i < a.type->lanes; i++)
        if (lane->bits == sw_type_bits(lane->part) && lane->bits > 1)
            parts[i] = plain_arithmetic(reader->builder, op, flags, lane->part, a.parts[i], b.parts[i]);
        else
            set_lane(parts, i,
                     sw_llvm_integer_binary(reader->builder, op, lane->bits, lane_of(a, i), lane_of(b, i)));
    return (llvm_value){a.type, parts};
}

static llvm_value read_float_arithmetic(llvm_reader *reader, sw_op op)
{
    sw_builder *builder = reader->builder;
    llvm_value a = sw_llvm_read_operand(reader),
               b = op == SW_OP_FNEG ? a : read_second_operand(reader, a.type);
    require(reader, has_lanes_of(a.type, KIND_FLOAT), a.type, "floats");
    sw_llvm_read_trailer(reader);
    const llvm_type *lane = a.type->lane;
    sw_value *parts = new_parts(reader, a.type->lanes);
    for (uint32_t i = 0; i < a.type->lanes; i++) {
        sw_value args[2] = {a.parts[i], b.parts[i]};
        if (!is_bfloat(lane)) {
            parts[i] = sw_build_list(builder, op, lane->part, 0, args, op == SW_OP_FNEG ? 1 : 2);
        } else if (op == SW_OP_FNEG) {
            parts[i] = sw_binary_with(builder, SW_OP_XOR, args[0], 0x8000);
        } else {
            sw_value left = sw_llvm_open_float(builder, lane, args[0]),
                     right = sw_llvm_open_float(builder, lane, args[1]);
            parts[i] = sw_llvm_close_float(builder, lane, sw_binary(builder, op, left, right));
        }
    }
    return (llvm_value){a.type, parts};
}

sw_value sw_llvm_compare_floats(sw_builder *builder, unsigned relation, const llvm_type *type, sw_value a,
                                sw_value b)
{
    if (relation == 0 || relation == (SW_ORDERED | SW_UNORDERED))
        return sw_constant(builder->function, SW_TYPE_I1, relation != 0);
    a = sw_llvm_open_float(builder, type, a);
    return sw_compare(builder, SW_OP_FCOMPARE, relation, a, sw_llvm_open_float(builder, type, b));
}

static llvm_value read_compare(llvm_reader *reader, bool of_floats)
{
    llvm_lexer *lexer = reader->lexer;
    int row = of_floats ? FIND_WORD(lexer, float_predicates) : FIND_WORD(lexer, integer_predicates);
    if (!advance_if(lexer, row >= 0))
        sw_llvm_fail_expecting(lexer, of_floats ? "a predicate, like olt" : "a predicate, like eq or ult");
    if (reader->constant_depth)
        expect_mark(lexer, '(');
    llvm_value a = sw_llvm_read_operand(reader), b = read_second_operand(reader, a.type);
    const llvm_type *lane = a.type->lane;
    require(reader, lane && (lane->kind == KIND_FLOAT) == of_floats, a.type,
            of_floats ? "floats" : "integers or pointers");
    sw_value *parts = new_parts(reader, a.type->lanes);
    for (uint32_t i = 0; i < a.type->lanes; i++) {
        sw_wide left = lane_of(a, i), right = lane_of(b, i);
        if (of_floats) {
            parts[i] = sw_llvm_compare_floats(reader->builder, (unsigned)row, lane, left.low, right.low);
            continue;
        }
        const struct predicate *predicate = &integer_predicates[row];
        if (lane->kind == KIND_POINTER && predicate->op == SW_OP_SCOMPARE) {
            left.low = sw_convert(reader->builder, SW_OP_BITCAST, sw_integer_type(lane->bits), left.low);
            right.low = sw_convert(reader->builder, SW_OP_BITCAST, sw_integer_type(lane->bits), right.low);
        }
        parts[i] =
            sw_llvm_compare(reader->builder, predicate->op, predicate->relation, lane->bits, left, right);
    }
    return (llvm_value){sw_llvm_type_like(reader->types, a.type, sw_llvm_integer_type(reader->types, 1)),
                        parts};
}

static llvm_value read_select(llvm_reader *reader)
{
    llvm_value condition = sw_llvm_read_operand(reader), a = read_next_operand(reader);
    expect_mark(reader->lexer, ',');
    llvm_value b = sw_llvm_read_operand_of(reader, a.type);
    bool by_lane = condition.type->kind == KIND_VECTOR;
    require(reader,
            condition.type->lane && is_integer_of(condition.type->lane, 1) &&
                (!by_lane || have_same_shape(condition.type, a.type)),
            condition.type, "an i1, or one for each element");
    sw_value *parts = new_parts(reader, a.type->part_count);
    for (uint32_t i = 0; i < a.type->part_count; i++)
        parts[i] = sw_select(reader->builder, condition.parts[by_lane ? i / a.type->lane->part_count : 0],
                             a.parts[i], b.parts[i]);
    return (llvm_value){a.type, parts};
}

/* The IR has no poison, so only what is plainly undefined needs pinning down. */
static llvm_value read_freeze(llvm_reader *reader)
{
    sw_function *function = reader->builder->function;
    llvm_value a = sw_llvm_read_operand(reader);
    sw_value *parts = new_parts(reader, a.type->part_count);
    for (uint32_t i = 0; i < a.type->part_count; i++)
        parts[i] = sw_op_of(function, a.parts[i]) == SW_OP_UNDEFINED
                       ? sw_constant(function, sw_type_of(function, a.parts[i]), 0)
                       : a.parts[i];
    return (llvm_value){a.type, parts};
}

static llvm_value read_operation(llvm_reader *reader, const struct opcode *opcode)
{
    uint16_t flags = opcode->form <= ADDRESS ? sw_llvm_read_flags(reader) : 0;
    if (reader->constant_depth && opcode->form != COMPARE)
        expect_mark(reader->lexer, '(');
    switch (opcode->form) {
    case INTEGER: return read_integer_arithmetic(reader, opcode->op, flags);
    case FLOAT:
    case NEGATION: return read_float_arithmetic(reader, opcode->op);
    case CAST: return sw_llvm_read_cast(reader, opcode->op);
    case COMPARE: return read_compare(reader, opcode->op == SW_OP_FCOMPARE);
    case SELECT: return read_select(reader);
    case ADDRESS: return sw_llvm_read_address(reader, flags);
    case EXTRACT_ELEMENT: return sw_llvm_read_extract_element(reader);
    case INSERT_ELEMENT: return sw_llvm_read_insert_element(reader);
    case SHUFFLE: return sw_llvm_read_shuffle(reader);
    case EXTRACT_VALUE: return sw_llvm_read_extract_value(reader);
    case INSERT_VALUE: return sw_llvm_read_insert_value(reader);
    case FREEZE: return read_freeze(reader);
    case PHI: return sw_llvm_read_phi(reader);
    case TAIL: expect_word(reader->lexer, "call"); return sw_llvm_read_call(reader);
    case CALL: return sw_llvm_read_call(reader);
    case ALLOCA: return sw_llvm_read_alloca(reader);
    case LOAD: return sw_llvm_read_load(reader);
    case ATOMIC: return sw_llvm_read_atomic(reader);
    case COMPARE_SWAP: return sw_llvm_read_compare_swap(reader);
    case STORE: sw_llvm_read_store(reader); break;
    case FENCE: sw_llvm_read_fence(reader); break;
    case BRANCH: sw_llvm_read_branch(reader); break;
    case SWITCH: sw_llvm_read_switch(reader); break;
    case RETURN: sw_llvm_read_return(reader); break;
    case UNREACHABLE: sw_build_list(reader->builder, SW_OP_UNREACHABLE, SW_TYPE_VOID, 0, NULL, 0); break;
    default: sw_llvm_refuse(reader, "the instruction '%s' is not supported", opcode->name);
    }
    reader->body.has_ended = opcode->form >= BRANCH;
    return (llvm_value){0};
}

llvm_value sw_llvm_read_instruction(llvm_reader *reader)
{
    llvm_lexer *lexer = reader->lexer;
    int row = FIND_WORD(lexer, opcodes);
    if (!advance_if(lexer, row >= 0))
        sw_llvm_fail_expecting(lexer, at_token(lexer, '}') || at_token(lexer, TOKEN_LABEL)
                                          ? "an instruction that ends the block, like br or ret"
                                          : "an instruction");
    reader->body.takes_phis &= opcodes[row].form == PHI;
    reader->builder->permissions = reader->body.symbol->attributes.permissions;
    return read_operation(reader, &opcodes[row]);
}

llvm_value sw_llvm_read_constant_expression(llvm_reader *reader)
{
    int row = FIND_WORD(reader->lexer, opcodes);
    if (!advance_if(reader->lexer, row >= 0 && opcodes[row].form <= SHUFFLE))
        sw_llvm_fail_expecting(reader->lexer, "a value");
    llvm_value value = read_operation(reader, &opcodes[row]);
    expect_mark(reader->lexer, ')');
    return value;
}
