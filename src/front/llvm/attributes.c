/* attributes.c - the words around functions, parameters and calls. Most of them change nothing here. */
#include "front/llvm/reader.h"

enum meaning {
    IGNORED,
    LOCAL,
    LINK_ONCE,
    WEAK,
    EXTERNAL,
    THREAD_LOCAL,
    KERNEL,
    ODD_CONVENTION,
    NUMBERED_CONVENTION,
    ALIGNMENT,
    RESTRICT,
    READ_ONLY,
    BY_VALUE,
    BY_REFERENCE
};
enum { KERNEL_CONVENTION = 91 };

typedef struct word {
    char text[31];
    uint8_t meaning;
} word;

/* clang-format off */
static const word prefix_words[] = {
    {"amdgpu_kernel", KERNEL}, {"spir_kernel", KERNEL}, {"internal", LOCAL}, {"private", LOCAL},
    {"linkonce", LINK_ONCE}, {"linkonce_odr", LINK_ONCE}, {"weak", WEAK}, {"weak_odr", WEAK}, {"common", WEAK},
    {"available_externally", LOCAL}, {"external", EXTERNAL},
    {"extern_weak", EXTERNAL}, {"thread_local", THREAD_LOCAL}, {"cc", NUMBERED_CONVENTION},
#define X(text) {text, IGNORED}
    X("protected"), X("hidden"), X("default"), X("appending"),
    X("dso_local"), X("dso_preemptable"), X("dllimport"), X("dllexport"), X("unnamed_addr"),
    X("local_unnamed_addr"), X("ccc"), X("fastcc"), X("coldcc"), X("tailcc"), X("spir_func"), X("amdgpu_gfx"),
};

static const word parameter_words[] = {
    {"align", ALIGNMENT}, {"noalias", RESTRICT}, {"readonly", READ_ONLY}, {"readnone", READ_ONLY},
    {"byval", BY_VALUE}, {"byref", BY_REFERENCE},
    X("noundef"), X("nocapture"), X("captures"), X("writeonly"), X("range"), X("nonnull"), X("zeroext"),
    X("signext"), X("noext"), X("inreg"), X("immarg"), X("sret"), X("returned"), X("nofree"), X("nofpclass"),
    X("dereferenceable"), X("dereferenceable_or_null"), X("writable"), X("initializes"), X("dead_on_unwind"),
    X("dead_on_return"), X("elementtype"), X("nest"), X("alignstack"), X("allocalign"), X("allocptr"),
    X("swiftself"), X("swifterror"), X("swiftasync"),
#undef X
};

static const struct {
    char name[26];
    uint16_t permissions;
} permission_attributes[] = {
    {"no-nans-fp-math", SW_NO_NAN}, {"no-infs-fp-math", SW_NO_INFINITY},
    {"no-signed-zeros-fp-math", SW_NO_SIGNED_ZERO}, {"approx-func-fp-math", SW_MAY_APPROXIMATE},
    {"unsafe-fp-math", SW_FLOAT_PERMISSIONS & ~(SW_NO_NAN | SW_NO_INFINITY)},
};
/* clang-format on */

uint32_t sw_llvm_read_alignment(llvm_reader *reader)
{
    bool bracketed = take_token(reader->lexer, '(');
    sw_place place = reader->lexer->token.place;
    uint64_t alignment = sw_llvm_read_count(reader->lexer, "an alignment");
    if (!sw_is_power_of_two(alignment))
        fail_at(reader, place, "an alignment must be a power of two");
    if (bracketed)
        expect_mark(reader->lexer, ')');
    return (uint32_t)SW_MIN(alignment, 1U << 31);
}

static bool read_parameter_attribute(llvm_reader *reader, llvm_parameter *parameter)
{
    llvm_lexer *lexer = reader->lexer;
    if (take_token(lexer, TOKEN_STRING)) {
        if (take_token(lexer, '='))
            expect_token(lexer, TOKEN_STRING, "the attribute's value");
        return true;
    }
    int row = FIND_WORD(lexer, parameter_words);
    if (!advance_if(lexer, row >= 0))
        return false;
    enum meaning meaning = parameter_words[row].meaning;
    parameter->is_restrict |= meaning == RESTRICT;
    parameter->is_read_only |= meaning == READ_ONLY;
    parameter->by_value |= meaning == BY_VALUE;
    parameter->by_reference |= meaning == BY_REFERENCE;
    if (meaning == ALIGNMENT) {
        parameter->alignment = sw_llvm_read_alignment(reader);
    } else if ((meaning == BY_VALUE || meaning == BY_REFERENCE) && take_token(lexer, '(')) {
        parameter->pointee = read_type(reader);
        expect_mark(lexer, ')');
    } else if (meaning == BY_VALUE) {
        parameter->pointee = reader->types->latest_pointee; /* before LLVM 9, the pointer said it */
    } else if (at_token(lexer, '(')) {
        sw_llvm_skip_brackets(lexer);
    }
    return true;
}

void sw_llvm_read_parameter_attributes(llvm_reader *reader, llvm_parameter *parameter)
{
    while (read_parameter_attribute(reader, parameter))
        ;
}

static enum meaning read_prefix(llvm_lexer *lexer, bool *found)
{
    const llvm_token *token = &lexer->token;
    int row = FIND_WORD(lexer, prefix_words);
    bool is_convention =
        at_token(lexer, TOKEN_WORD) && token->length > 4 &&
        (memcmp(token->text, "amdgpu_", 7) == 0 || memcmp(token->text + token->length - 2, "cc", 2) == 0);
    *found = advance_if(lexer, row >= 0 || is_convention);
    if (row < 0)
        return is_convention ? ODD_CONVENTION : IGNORED;
    if (prefix_words[row].meaning == NUMBERED_CONVENTION) {
        uint64_t number = sw_llvm_read_count(lexer, "a calling convention's number");
        return number == KERNEL_CONVENTION ? KERNEL : number == 0 ? IGNORED : ODD_CONVENTION;
    }
    if (at_token(lexer, '('))
        sw_llvm_skip_brackets(lexer);
    return prefix_words[row].meaning;
}

llvm_prefixes sw_llvm_read_prefixes(llvm_reader *reader)
{
    llvm_prefixes prefixes = {0};
    for (bool found = true; found && !sw_llvm_at_type(reader->lexer);) {
        llvm_token token = reader->lexer->token;
        enum meaning meaning = read_prefix(reader->lexer, &found);
        prefixes.is_local |= meaning == LOCAL || meaning == LINK_ONCE;
        prefixes.is_weak |= meaning == WEAK || meaning == LINK_ONCE;
        prefixes.is_external |= meaning == EXTERNAL;
        prefixes.is_thread_local |= meaning == THREAD_LOCAL;
        prefixes.is_kernel |= meaning == KERNEL;
        if (meaning == ODD_CONVENTION)
            prefixes.odd_convention = token;
        found = found || read_parameter_attribute(reader, &(llvm_parameter){0});
    }
    return prefixes;
}

static uint32_t read_largest_workgroup(llvm_reader *reader, llvm_token range)
{
    const char *comma = memchr(range.text, ',', range.length), *end = range.text + range.length;
    const char *start = comma ? comma + 1 + (comma[1] == ' ') : end;
    uint64_t size;
    if (!sw_llvm_token_number(&(llvm_token){.text = start, .length = (uint32_t)(end - start)}, &size))
        fail_at(reader, range.place, "a range of workgroup sizes must be two numbers, like \"1,256\"");
    return size <= SW_LARGEST_WORKGROUP ? (uint32_t)size : 0; /* LLVM too ignores one that cannot be met */
}

static uint32_t wavefront_size_among(llvm_token features)
{
    static const char prefix[] = "+wavefrontsize";
    uint32_t size = 0;
    const char *end = features.text + features.length;
    for (const char *at = features.text; (at = memchr(at, '+', (size_t)(end - at))); at++)
        if ((size_t)(end - at) >= strlen(prefix) + 2 && memcmp(at, prefix, strlen(prefix)) == 0)
            size = at[strlen(prefix)] == '3' ? 32 : at[strlen(prefix)] == '6' ? 64 : size;
    return size;
}

static void read_string_attribute(llvm_reader *reader, llvm_attributes *attributes)
{
    llvm_token name = expect_token(reader->lexer, TOKEN_STRING, "an attribute");
    bool has_value = take_token(reader->lexer, '=');
    llvm_token value = has_value ? expect_token(reader->lexer, TOKEN_STRING, "the attribute's value") : name;
    bool is_true = !has_value || token_is(&value, "true");
    uint8_t flushes = value.text[0] == 'p' ? CHOICE_YES : CHOICE_NO; /* preserve-sign or positive-zero */
    if (token_is(&name, "amdgpu-flat-work-group-size"))
        attributes->max_workgroup_size = read_largest_workgroup(reader, value);
    else if (token_is(&name, "target-features"))
        attributes->subgroup_size = wavefront_size_among(value);
    else if (token_is(&name, "uniform-work-group-size"))
        attributes->whole_workgroups = is_true ? CHOICE_YES : CHOICE_NO;
    else if (token_is(&name, "denormal-fp-math"))
        attributes->flushes = flushes;
    else if (token_is(&name, "denormal-fp-math-f32"))
        attributes->flushes_f32 = flushes;
    else if (has_value && is_true)
        for (size_t i = 0; i < SW_COUNT_OF(permission_attributes); i++)
            if (token_is(&name, permission_attributes[i].name))
                attributes->permissions |= permission_attributes[i].permissions;
}

/* Any word will do, so that the attributes of later versions pass. */
static void read_word_attribute(llvm_reader *reader, llvm_attributes *attributes)
{
    llvm_lexer *lexer = reader->lexer;
    llvm_token name = expect_token(lexer, TOKEN_WORD, "an attribute");
    if (token_is(&name, "alwaysinline") || token_is(&name, "noinline"))
        attributes->inlines = name.text[0] == 'a' ? CHOICE_YES : CHOICE_NO;
    if (token_is(&name, "personality") || token_is(&name, "prefix") || token_is(&name, "prologue"))
        read_type(reader);
    else if (!take_token(lexer, '=') && !at_token(lexer, '(') && !at_token(lexer, TOKEN_NUMBER))
        return;
    if (!at_token(lexer, TOKEN_END))
        sw_llvm_skip_brackets(lexer);
}

static uint32_t group_number(llvm_reader *reader)
{
    uint64_t number;
    if (!at_token(reader->lexer, TOKEN_HASH) || !sw_llvm_token_number(&reader->lexer->token, &number))
        sw_llvm_fail_expecting(reader->lexer, "an attribute group, like #0");
    sw_llvm_advance(reader->lexer);
    uint32_t *slot = sw_map_slot(&reader->group_numbers, number);
    if (!*slot) {
        SW_PUSH(reader->module->arena, &reader->groups, (llvm_attributes){0});
        *slot = reader->groups.count;
    }
    return *slot - 1;
}

void sw_llvm_read_function_attributes(llvm_reader *reader, llvm_symbol *symbol)
{
    llvm_lexer *lexer = reader->lexer;
    llvm_attributes ignored = {0}, *attributes = symbol ? &symbol->attributes : &ignored;
    uint32_t line = lexer->token.place.line;
    expect_mark(lexer, ')');
    for (;;) {
        /* Only a body marks the list's end. Otherwise a word on a later line is taken for something else. */
        bool may_go_on = (symbol && symbol->has_body) || lexer->token.place.line == line;
        if (at_token(lexer, TOKEN_HASH) && lexer->token.text[0] != 'd') {
            uint32_t group = group_number(reader);
            if (symbol)
                SW_PUSH(reader->module->arena, &symbol->attribute_groups, group);
        } else if (at_token(lexer, TOKEN_STRING)) {
            read_string_attribute(reader, attributes);
        } else if (at_token(lexer, TOKEN_WORD) && may_go_on && !sw_llvm_at_opcode(lexer) &&
                   !sw_llvm_at_entity(lexer)) {
            read_word_attribute(reader, attributes);
        } else {
            return;
        }
    }
}

void sw_llvm_read_attribute_group(llvm_reader *reader)
{
    uint32_t group = group_number(reader);
    expect_mark(reader->lexer, '=');
    expect_mark(reader->lexer, '{');
    while (!take_token(reader->lexer, '}'))
        (at_token(reader->lexer, TOKEN_STRING) ? read_string_attribute
                                               : read_word_attribute)(reader, &reader->groups.items[group]);
}

static void name_subgroup_size(llvm_reader *reader, const llvm_symbol *symbol, uint32_t size)
{
    if (reader->module->subgroup_size && reader->module->subgroup_size != size)
        sw_fail(reader->context, SW_UNSUPPORTED, symbol->name.place,
                "two wavefront sizes in one module are not supported");
    reader->module->subgroup_size = size;
}

void sw_llvm_apply_attributes(llvm_reader *reader, llvm_symbol *symbol, sw_function *function)
{
    llvm_attributes *all = &symbol->attributes;
    SW_EACH (number, &symbol->attribute_groups) {
        const llvm_attributes *group = &reader->groups.items[*number];
        all->permissions |= group->permissions;
        all->inlines = SW_MAX(all->inlines, group->inlines);
        all->flushes = SW_MAX(all->flushes, group->flushes);
        all->flushes_f32 = SW_MAX(all->flushes_f32, group->flushes_f32);
        all->whole_workgroups = SW_MAX(all->whole_workgroups, group->whole_workgroups);
        all->max_workgroup_size = SW_MAX(all->max_workgroup_size, group->max_workgroup_size);
        all->subgroup_size = SW_MAX(all->subgroup_size, group->subgroup_size);
    }
    if (all->inlines != CHOICE_UNSAID)
        function->inlining = all->inlines == CHOICE_YES ? SW_INLINE_ALWAYS : SW_INLINE_NEVER;
    function->flushes_other_denormals = all->flushes == CHOICE_YES;
    function->flushes_f32_denormals =
        (all->flushes_f32 != CHOICE_UNSAID ? all->flushes_f32 : all->flushes) == CHOICE_YES;
    if (symbol->has_body && all->subgroup_size)
        name_subgroup_size(reader, symbol, all->subgroup_size);
    if (symbol->is_kernel) {
        function->signature.whole_workgroups = all->whole_workgroups == CHOICE_YES;
        function->signature.max_workgroup_size =
            all->max_workgroup_size ? all->max_workgroup_size : SW_LARGEST_WORKGROUP;
    }
}
