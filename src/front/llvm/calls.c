/* calls.c - calls to functions, and finding an intrinsic's row and checking a call against it. */
#include "front/llvm/intrinsics.h"

/* With the usual rounding and no traps, these are the plain operations, with metadata after their arguments.
 */
#define CONSTRAINED "llvm.experimental.constrained."

static const llvm_intrinsic intrinsics[] = {
#include "front/llvm/intrinsics.def"
};

/* Is it nothing but types, as in ".v4f32.p1"? They are not checked, as JITs write ".float" and the like. */
static bool is_type_suffix(const char *at, const char *end)
{
    static const char words[][7] = {"float", "half", "double", "bfloat", "bf16"};
    while (at < end) {
        if (*at++ != '.')
            return false;
        const char *dot = memchr(at, '.', (size_t)(end - at));
        sw_string piece = {at, (size_t)((dot ? dot : end) - at)};
        bool is_type = piece.length > 1 && at[1] >= '0' && at[1] <= '9' && strchr("ifpv", *at);
        for (size_t i = 0; i < SW_COUNT_OF(words) && !is_type; i++)
            is_type = sw_string_is(piece, words[i]);
        if (!is_type)
            return false;
        if (*at == 'p') /* a typed pointer's name may hold a struct's, dots and all */
            return true;
        at += piece.length;
    }
    return true;
}

static bool is_constrained(const llvm_token *name)
{
    return name->length > strlen(CONSTRAINED) && sw_starts_with(token_text(name), CONSTRAINED);
}

static const llvm_intrinsic *find_intrinsic(llvm_reader *reader, llvm_symbol *symbol)
{
    const char *name = symbol->name.text + strlen(is_constrained(&symbol->name) ? CONSTRAINED : "llvm."),
               *end = symbol->name.text + symbol->name.length;
    for (uint32_t i = 0; !symbol->index && i < SW_COUNT_OF(intrinsics); i++) {
        if (memcmp(name, intrinsics[i].name, 3) != 0)
            continue;
        size_t length = strlen(intrinsics[i].name);
        if (length <= (size_t)(end - name) && memcmp(name, intrinsics[i].name, length) == 0 &&
            is_type_suffix(name + length, end))
            symbol->index = i + 1;
    }
    if (!symbol->index)
        sw_llvm_refuse(reader, "the intrinsic '%.*s' is not supported", TOKEN_ARGS(symbol->name));
    return &intrinsics[symbol->index - 1];
}

typedef struct bindings {
    const llvm_type *types[7], *first;
} bindings;

static bool fits_open_letter(bindings *bound, char letter, const llvm_type *type)
{
    static const char letters[] = "iIBfpPt";
    static const uint8_t kinds[] = {KIND_INTEGER, KIND_INTEGER, KIND_INTEGER,
                                    KIND_FLOAT,   KIND_POINTER, KIND_POINTER};
    size_t index = (size_t)(strchr(letters, letter) - letters);
    if (!type->lane || (letter != 't' && type->lane->kind != kinds[index]) ||
        (letter == 'B' && type->lane->bits != 1))
        return false;
    bound->first = bound->first ? bound->first : type;
    bound->types[index] = bound->types[index] ? bound->types[index] : type;
    return bound->types[index] == type && have_same_shape(bound->first, type);
}

static bool fits(llvm_reader *reader, bindings *bound, char letter, const llvm_type *type)
{
    switch (letter) {
    case '?': return true;
    case 'v': return type == reader->types->basic[BASIC_VOID];
    case 'b': return is_integer_of(type, 1);
    case 'c': return is_integer_of(type, 8);
    case 'o': return is_integer_of(type, 16);
    case 'w': return is_integer_of(type, 32);
    case 'l': return is_integer_of(type, 64);
    case 's': return type->part == SW_TYPE_F32;
    case 'd': return type->part == SW_TYPE_F64;
    case 'g': return type->part == SW_TYPE_GENERIC_POINTER;
    case 'k': return type->kind == KIND_POINTER && type->bits == 64;
    default: return fits_open_letter(bound, letter, type);
    }
}

static void drop_spare_arguments(llvm_call *call, const llvm_token *name)
{
    while (is_constrained(name) && call->count && !call->args[call->count - 1].parts)
        call->count--;
    if ((call->row->recipe == DO_COPY || call->row->recipe == DO_FILL) && call->count == 5)
        call->args[3] = call->args[--call->count]; /* before LLVM 7, an alignment stood there */
}

static void check_shape(llvm_reader *reader, const llvm_call *call)
{
    const char *name = call->row->name, *letters = call->row->shape + 2;
    size_t wanted = strcspn(letters, "*");
    if (call->count < wanted || (call->count > wanted && !letters[wanted]))
        fail_here(reader, "llvm.%s takes %zu argument%s, but this call has %u", name, wanted,
                  wanted == 1 ? "" : "s", call->count);
    if (call->row->recipe == DO_ATOMIC && call->result->kind == KIND_VECTOR)
        sw_llvm_refuse(reader, "llvm.%s on vectors is not supported", name);
    bindings bound = {0};
    for (uint32_t i = 0; i < wanted; i++)
        if (!call->args[i].parts || !fits(reader, &bound, letters[i], call->args[i].type))
            fail_here(reader, "argument %u of llvm.%s cannot be %s here", i + 1, name,
                      TYPE_TEXT(reader, call->args[i].type));
    bool must_be_scalar = call->row->recipe > DO_DOT || call->row->recipe == DO_COPY ||
                          call->row->recipe == DO_FILL || strchr("bo", call->row->shape[0]);
    if (!fits(reader, &bound, call->row->shape[0], call->result))
        fail_here(reader, "the result of llvm.%s cannot be %s here", name, TYPE_TEXT(reader, call->result));
    if (must_be_scalar && bound.first && bound.first->kind == KIND_VECTOR)
        sw_llvm_refuse(reader, "llvm.%s on vectors is not supported", name);
}

uint64_t sw_llvm_immediate(llvm_reader *reader, const llvm_call *call, uint32_t index)
{
    uint64_t bits;
    if (!sw_is_constant(reader->builder->function, call->args[index].parts[0], &bits))
        fail_here(reader, "argument %u of llvm.%s must be a constant", index + 1, call->row->name);
    return bits;
}

static void check_rounding(llvm_reader *reader)
{
    const llvm_token *token = &reader->lexer->token;
    sw_string text = token_text(token);
    if (token->kind == TOKEN_STRING && text.length > 6 && memcmp(text.text, "round.", 6) == 0 &&
        !sw_string_is(text, "round.tonearest") && !sw_string_is(text, "round.dynamic"))
        sw_llvm_refuse(reader, "the rounding mode '%.*s' is not supported", TOKEN_ARGS(*token));
}

static llvm_value read_argument(llvm_reader *reader, llvm_call *call, uint32_t index)
{
    llvm_lexer *lexer = reader->lexer;
    llvm_type *type = read_type(reader);
    if (type != reader->types->basic[BASIC_METADATA]) {
        llvm_parameter said = {0};
        sw_llvm_read_parameter_attributes(reader, &said);
        if (index < SW_COUNT_OF(call->alignments))
            call->alignments[index] = said.alignment;
        return sw_llvm_read_value(reader, type);
    }
    while (!at_token(lexer, ',') && !at_token(lexer, ')') && !at_token(lexer, TOKEN_END)) {
        check_rounding(reader);
        sw_llvm_skip_brackets(lexer);
    }
    return (llvm_value){type, NULL};
}

static void read_arguments(llvm_reader *reader, llvm_call *call)
{
    llvm_lexer *lexer = reader->lexer;
    SW_VECTOR(llvm_value) args = {call->args, 0, MOST_LANE_ARGUMENTS};
    expect_mark(lexer, '(');
    for (bool more = !at_token(lexer, ')'); more; more = take_token(lexer, ','))
        SW_PUSH(&reader->context->scratch, &args, read_argument(reader, call, args.count));
    call->args = args.items;
    call->count = args.count;
    sw_llvm_read_function_attributes(reader, NULL);
    if (at_token(lexer, '[')) /* operand bundles */
        sw_llvm_skip_brackets(lexer);
    sw_llvm_read_trailer(reader);
}

static void check_callee(llvm_reader *reader, const llvm_call *call, const llvm_symbol *callee)
{
    bool matches = callee->type == call->result && callee->parameters.count == call->count;
    for (uint32_t i = 0; matches && i < call->count; i++)
        matches = callee->parameters.items[i].type == call->args[i].type;
    if (!matches)
        sw_llvm_refuse(reader, "a call to '@%.*s' with other types than it has on line %u is not supported",
                       TOKEN_ARGS(callee->name), callee->name.place.line);
}

/* Gives the index of the function to call. */
static uint32_t direct_callee(llvm_reader *reader, const llvm_call *call, llvm_symbol *callee)
{
    check_callee(reader, call, callee);
    if (callee->is_kernel && !(reader->types->is_spir && (callee->has_body || reader->weak_names)))
        sw_llvm_refuse(reader, "a call to the kernel '@%.*s' is not supported", TOKEN_ARGS(callee->name));
    return (callee->is_kernel && callee->has_body ? sw_llvm_callable_copy(reader, callee) : callee)->index;
}

static llvm_value call_function(llvm_reader *reader, const llvm_call *call, sw_value callee)
{
    sw_arena *scratch = &reader->context->scratch;
    const sw_inst *target = sw_inst_of(reader->builder->function, callee);
    bool is_direct = target->op == SW_OP_FUNCTION_ADDRESS;
    sw_ids args = {0};
    uint32_t index = is_direct ? direct_callee(reader, call, reader->functions.items[target->immediate]) : 0;
    if (!is_direct)
        SW_PUSH(scratch, &args, callee);
    for (uint32_t i = 0; i < call->count; i++) {
        require(reader, call->args[i].parts, call->args[i].type, "a value as a function's argument");
        for (uint32_t part = 0; part < call->args[i].type->part_count; part++)
            SW_PUSH(scratch, &args, call->args[i].parts[part]);
    }
    llvm_type *result = call->result;
    sw_type type = result->part_count > 1 ? SW_TYPE_TUPLE : SW_TYPE_VOID;
    if (result->part_count == 1)
        type =
            sw_type_of(reader->builder->function, sw_llvm_filled(reader, result, SW_OP_UNDEFINED).parts[0]);
    reader->body.latest_call = sw_build_list(reader->builder, is_direct ? SW_OP_CALL : SW_OP_CALL_INDIRECT,
                                             type, index, args.items, args.count);
    return result->part_count == 1 ? single(reader, result, reader->body.latest_call)
                                   : sw_llvm_filled(reader, result, SW_OP_EXTRACT);
}

static sw_value read_callee(llvm_reader *reader, const llvm_type *type, const llvm_symbol *symbol,
                            uint32_t space)
{
    if (type->is_variadic)
        sw_llvm_refuse(reader, "a call with a variable number of arguments is not supported");
    if (!reader->types->is_spir)
        return sw_llvm_read_value(reader, sw_llvm_pointer_type(reader->types, space)).parts[0];
    if (!advance_if(reader->lexer, symbol && symbol->kind == SYMBOL_FUNCTION))
        sw_llvm_refuse(reader, "a call through a pointer is not supported on spir64");
    return sw_floating(reader->builder->function, SW_OP_FUNCTION_ADDRESS, SW_TYPE_GENERIC_POINTER,
                       symbol->index);
}

llvm_value sw_llvm_read_call(llvm_reader *reader)
{
    llvm_lexer *lexer = reader->lexer;
    sw_llvm_read_flags(reader);
    sw_llvm_read_prefixes(reader);
    uint32_t space = sw_llvm_read_space(lexer);
    llvm_type *type = read_type(reader);
    llvm_value few_args[MOST_LANE_ARGUMENTS];
    llvm_call call = {.result = type->kind == KIND_FUNCTION ? type->element : type, .args = few_args};
    bool is_void = call.result == reader->types->basic[BASIC_VOID];
    if (at_word(lexer, "asm"))
        sw_llvm_refuse(reader, "inline assembly is not supported");
    llvm_symbol *symbol = at_token(lexer, TOKEN_GLOBAL) ? sw_llvm_find_symbol(reader, &lexer->token) : NULL;
    sw_value callee = 0;
    if (advance_if(lexer, symbol && symbol->kind == SYMBOL_INTRINSIC))
        call.row = find_intrinsic(reader, symbol);
    else if (!advance_if(lexer, symbol && symbol->kind == SYMBOL_BUILTIN))
        callee = read_callee(reader, type, symbol, space);
    if (!is_void)
        holdable(reader, call.result);
    read_arguments(reader, &call);
    if (call.row) {
        drop_spare_arguments(&call, &symbol->name);
        check_shape(reader, &call);
    }
    llvm_value result = call.row ? sw_llvm_expand_intrinsic(reader, &call)
                        : callee ? call_function(reader, &call, callee)
                                 : sw_llvm_call_builtin(reader, &call, symbol);
    return is_void ? (llvm_value){0} : result;
}
