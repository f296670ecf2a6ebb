/* module.c - the top level of a file, and the order in which its parts are read. */
#include "base/buffer.h"
#include "front/builtins/builtins.h"
#include "front/llvm/llvm.h"
#include "front/llvm/reader.h"

llvm_refusal sw_llvm_attempt(llvm_reader *reader, void (*step)(llvm_reader *, llvm_symbol *),
                             llvm_symbol *symbol)
{
    jmp_buf escape, *outer = reader->escape;
    unsigned depth = reader->constant_depth;
    reader->escape = &escape;
    reader->place = symbol->name.place;
    if (setjmp(escape) == 0) {
        step(reader, symbol);
        reader->refusal.message = NULL;
    }
    reader->escape = outer;
    reader->constant_depth = depth;
    return reader->refusal;
}

void sw_llvm_refuse(llvm_reader *reader, const char *format, ...)
{
    sw_buffer message = {.arena = reader->module->arena};
    va_list arguments;
    va_start(arguments, format);
    sw_print_list(&message, format, arguments);
    va_end(arguments);
    reader->refusal = (llvm_refusal){sw_buffer_text(&message), reader->place};
    if (!reader->escape)
        sw_fail(reader->context, SW_UNSUPPORTED, reader->place, "%s", reader->refusal.message);
    longjmp(*reader->escape, 1);
}

static bool is_reserved(const llvm_token *name)
{
    return name->length > 5 && memcmp(name->text, "llvm.", 5) == 0;
}

static llvm_symbol *add_symbol(llvm_reader *reader, llvm_symbol_kind kind, llvm_token name)
{
    uint32_t *number = sw_name_map_slot(&reader->symbol_names, token_text(&name));
    if (*number)
        fail_at(reader, name.place, "'@%.*s' is defined twice; the first is on line %u", TOKEN_ARGS(name),
                reader->symbols.items[*number - 1]->name.place.line);
    if (name.length == 0 || memchr(name.text, 0, name.length))
        fail_at(reader, name.place, "a name may neither be empty nor hold a zero byte");
    llvm_symbol *symbol = SW_NEW(reader->module->arena, llvm_symbol, 1);
    symbol->kind = kind;
    symbol->name = name;
    SW_PUSH(reader->module->arena, &reader->symbols, symbol);
    *number = reader->symbols.count;
    return symbol;
}

llvm_symbol *sw_llvm_find_symbol(llvm_reader *reader, const llvm_token *name)
{
    uint32_t number = sw_name_map_get(&reader->symbol_names, token_text(name));
    if (number)
        return reader->symbols.items[number - 1];
    if (!is_reserved(name))
        fail_at(reader, name->place, "'@%.*s' is neither defined nor declared", TOKEN_ARGS(*name));
    return add_symbol(reader, SYMBOL_INTRINSIC, *name);
}

/* Passes over a constant whose type has been read. */
static void skip_constant(llvm_lexer *lexer)
{
    if (sw_llvm_at_opcode(lexer) || at_word(lexer, "splat") || at_word(lexer, "blockaddress")) {
        while (at_token(lexer, TOKEN_WORD))
            if (take_word(lexer, "inrange") && at_token(lexer, '('))
                sw_llvm_skip_brackets(lexer);
            else
                sw_llvm_advance(lexer);
    } else if (!take_word(lexer, "dso_local_equivalent")) {
        (void)take_word(lexer, "no_cfi");
    }
    if (at_token(lexer, TOKEN_END))
        sw_llvm_fail_expecting(lexer, "a constant");
    sw_llvm_skip_brackets(lexer); /* or one token, if there are none */
}

static void read_variable_suffixes(llvm_reader *reader, llvm_symbol *symbol)
{
    llvm_lexer *lexer = reader->lexer;
    while (take_token(lexer, ',')) {
        if (at_token(lexer, TOKEN_METADATA)) {
            sw_llvm_read_attachment(reader, &symbol->attachments);
        } else if (take_word(lexer, "align")) {
            symbol->alignment = sw_llvm_read_alignment(reader);
        } else {
            expect_token(lexer, TOKEN_WORD, "an alignment, a section or metadata");
            if (at_token(lexer, '(') || at_token(lexer, TOKEN_STRING))
                sw_llvm_skip_brackets(lexer);
        }
    }
    while (take_token(lexer, TOKEN_HASH))
        ;
}

static void read_variable(llvm_reader *reader)
{
    llvm_lexer *lexer = reader->lexer;
    llvm_symbol *symbol = add_symbol(reader, SYMBOL_VARIABLE, expect_token(lexer, TOKEN_GLOBAL, "a name"));
    expect_mark(lexer, '=');
    llvm_prefixes prefixes = sw_llvm_read_prefixes(reader);
    symbol->space = sw_llvm_read_space(lexer);
    bool is_set_elsewhere = take_word(lexer, "externally_initialized");
    if (prefixes.is_thread_local || at_word(lexer, "ifunc") || is_reserved(&symbol->name))
        symbol->refusal =
            (llvm_refusal){"thread-local, ifunc and 'llvm.' globals are not supported", symbol->name.place};
    if (take_word(lexer, "alias") || take_word(lexer, "ifunc"))
        symbol->kind = SYMBOL_ALIAS;
    else if (take_word(lexer, "constant"))
        symbol->is_read_only = !is_set_elsewhere;
    else if (!take_word(lexer, "global"))
        sw_llvm_fail_expecting(lexer, "'global', 'constant' or 'alias'");
    symbol->type = read_type(reader);
    if (symbol->kind == SYMBOL_ALIAS) {
        expect_mark(lexer, ',');
        symbol->type = sw_llvm_at_type(lexer) ? read_type(reader) : NULL; /* an expression brings its own */
    }
    symbol->is_exported = !prefixes.is_local;
    symbol->is_weak = prefixes.is_weak;
    symbol->has_body = !prefixes.is_external || symbol->kind == SYMBOL_ALIAS;
    symbol->body = *lexer;
    if (symbol->has_body)
        skip_constant(lexer);
    read_variable_suffixes(reader, symbol);
}

static void read_parameters(llvm_reader *reader, llvm_symbol *symbol)
{
    llvm_lexer *lexer = reader->lexer;
    expect_mark(lexer, '(');
    for (bool more = !at_token(lexer, ')'); more; more = take_token(lexer, ',')) {
        if ((symbol->is_variadic = take_word(lexer, "...")))
            break;
        llvm_parameter parameter = {.name.place = lexer->token.place};
        parameter.type = read_type(reader);
        sw_llvm_read_parameter_attributes(reader, &parameter);
        if (at_token(lexer, TOKEN_LOCAL))
            parameter.name = expect_token(lexer, TOKEN_LOCAL, "a name");
        SW_PUSH(reader->module->arena, &symbol->parameters, parameter);
    }
}

static void read_function(llvm_reader *reader, bool has_body)
{
    llvm_lexer *lexer = reader->lexer;
    while (!has_body && at_token(lexer, TOKEN_METADATA))
        sw_llvm_read_attachment(reader, &(llvm_attachments){0});
    llvm_prefixes prefixes = sw_llvm_read_prefixes(reader);
    llvm_type *result = read_type(reader);
    llvm_token name = expect_token(lexer, TOKEN_GLOBAL, "the function's name");
    if (has_body && is_reserved(&name))
        fail_at(reader, name.place,
                "names that begin with 'llvm.' are for intrinsics, and cannot be defined");
    llvm_symbol *symbol = add_symbol(reader, is_reserved(&name) ? SYMBOL_INTRINSIC : SYMBOL_FUNCTION, name);
    if (!has_body && sw_is_opencl_function(token_text(&name)))
        symbol->kind = SYMBOL_BUILTIN;
    symbol->type = result;
    symbol->has_body = has_body;
    symbol->is_kernel = prefixes.is_kernel;
    symbol->is_exported = !prefixes.is_local;
    symbol->is_weak = prefixes.is_weak;
    if (prefixes.odd_convention.length) {
        sw_buffer message = {.arena = reader->module->arena};
        sw_print(&message, "the calling convention '%.*s' is not supported",
                 TOKEN_ARGS(prefixes.odd_convention));
        symbol->refusal = (llvm_refusal){sw_buffer_text(&message), prefixes.odd_convention.place};
    }
    read_parameters(reader, symbol);
    sw_llvm_read_function_attributes(reader, symbol);
    if (!has_body)
        return;
    while (at_token(lexer, TOKEN_METADATA))
        sw_llvm_read_attachment(reader, &symbol->attachments);
    if (!at_token(lexer, '{'))
        sw_llvm_fail_expecting_mark(lexer, '{');
    symbol->body = *lexer;
    sw_llvm_skip_body(lexer);
    symbol->line_count = lexer->line - symbol->body.line;
}

static void read_target(llvm_reader *reader)
{
    llvm_lexer *lexer = reader->lexer;
    bool is_triple = take_word(lexer, "triple");
    if (!is_triple)
        expect_word(lexer, "datalayout");
    expect_mark(lexer, '=');
    llvm_token text = expect_token(lexer, TOKEN_STRING, "a string");
    sw_string processor = token_text(&text);
    processor.length = SW_MIN(processor.length, 6);
    if (!is_triple || text.length == 0 || sw_string_is(processor, "amdgcn") ||
        sw_string_is(processor, "amdgpu"))
        return;
    if (!sw_string_is(processor, "spir64"))
        sw_llvm_refuse(
            reader,
            "IR for the target '%.*s' is not supported; make it with -target amdgcn-amd-amdhsa or spir64",
            TOKEN_ARGS(text));
    if (reader->types->all.count > 0 && !reader->types->is_spir)
        sw_llvm_refuse(reader, "the target spir64 after the first type is not supported; move it to the top");
    reader->types->is_spir = true;
}

bool sw_llvm_at_entity(const llvm_lexer *lexer)
{
    static const char words[][16] = {"define",          "declare", "attributes",   "target",
                                     "source_filename", "module",  "uselistorder", "uselistorder_bb"};
    return FIND_WORD(lexer, words) >= 0;
}

bool sw_llvm_skip_use_order(llvm_lexer *lexer)
{
    if (!take_word(lexer, "uselistorder") && !take_word(lexer, "uselistorder_bb"))
        return false;
    do {
        while (!take_token(lexer, ',')) {
            if (at_token(lexer, TOKEN_END))
                sw_llvm_fail_expecting_mark(lexer, ',');
            sw_llvm_skip_brackets(lexer);
        }
    } while (!at_token(lexer, '{'));
    sw_llvm_skip_brackets(lexer);
    return true;
}

static void read_entity(llvm_reader *reader)
{
    llvm_lexer *lexer = reader->lexer;
    reader->place = lexer->token.place;
    if (at_token(lexer, TOKEN_METADATA)) {
        sw_llvm_define_metadata(reader);
    } else if (at_token(lexer, TOKEN_GLOBAL)) {
        read_variable(reader);
    } else if (at_token(lexer, TOKEN_LOCAL)) {
        sw_llvm_define_type(reader->types, lexer);
    } else if (take_word(lexer, "define")) {
        read_function(reader, true);
    } else if (take_word(lexer, "declare")) {
        read_function(reader, false);
    } else if (take_word(lexer, "attributes")) {
        sw_llvm_read_attribute_group(reader);
    } else if (take_word(lexer, "target")) {
        read_target(reader);
    } else if (take_word(lexer, "source_filename")) {
        expect_mark(lexer, '=');
        expect_token(lexer, TOKEN_STRING, "a file's name");
    } else if (take_token(lexer, TOKEN_COMDAT)) {
        expect_mark(lexer, '=');
        expect_word(lexer, "comdat");
        expect_token(lexer, TOKEN_WORD, "a kind of comdat");
    } else if (take_token(lexer, TOKEN_SUMMARY)) {
        expect_mark(lexer, '=');
        expect_token(lexer, TOKEN_LABEL, "a kind of summary");
        sw_llvm_skip_brackets(lexer);
    } else if (take_word(lexer, "module")) {
        expect_word(lexer, "asm");
        if (expect_token(lexer, TOKEN_STRING, "a string").length)
            sw_llvm_refuse(reader, "module-level assembly is not supported");
    } else if (!sw_llvm_skip_use_order(lexer)) {
        sw_llvm_fail_expecting(lexer,
                               "LLVM IR: 'define', 'declare', a global, a type, attributes or metadata");
    }
}

/* All that a refused function keeps of its body is a trap. */
static void mark_refused(sw_function *function, const llvm_symbol *symbol)
{
    *function = (sw_function){.module = function->module,
                              .arena = function->arena,
                              .name = function->name,
                              .place = function->place,
                              .is_kernel = function->is_kernel,
                              .is_exported = function->is_exported,
                              .refusal = symbol->refusal.message,
                              .refusal_place = symbol->refusal.place,
                              .parameter_types = function->parameter_types,
                              .result_types = function->result_types};
    if (symbol->has_body)
        sw_build_list(&(sw_builder){.function = function, .block = sw_add_block(function)}, SW_OP_TRAP,
                      SW_TYPE_VOID, 0, NULL, 0);
}

static void declare_functions(llvm_reader *reader)
{
    SW_EACH (each, &reader->symbols) {
        llvm_symbol *symbol = *each;
        if (symbol->kind != SYMBOL_FUNCTION)
            continue;
        symbol->index = reader->functions.count;
        SW_PUSH(reader->module->arena, &reader->functions, symbol);
        llvm_refusal refusal = sw_llvm_attempt(reader, sw_llvm_declare_function, symbol);
        if (!symbol->refusal.message)
            symbol->refusal = refusal;
    }
}

static void make_callable(llvm_reader *reader, llvm_symbol *kernel)
{
    sw_llvm_callable_copy(reader, kernel)->is_weak = true;
}

/* Another module may call any kernel of OpenCL's, so each gets its copy, which declarations then name. */
static void share_kernels(llvm_reader *reader)
{
    for (uint32_t i = 0, count = reader->functions.count; i < count; i++) {
        llvm_symbol *symbol = reader->functions.items[i];
        if (symbol->is_kernel && symbol->has_body)
            sw_llvm_attempt(reader, make_callable, symbol);
        else if (symbol->is_kernel)
            reader->module->functions.items[symbol->index]->name = sw_llvm_callable_name(reader, symbol);
    }
}

static void list_weak_names(llvm_reader *reader)
{
    const sw_module *module = reader->module;
    SW_EACH (function, &reader->functions)
        if ((*function)->is_weak && (*function)->has_body)
            *sw_name_map_slot(reader->weak_names,
                              sw_string_of(module->functions.items[(*function)->index]->name)) = 1;
    SW_EACH (variable, &reader->variables)
        if ((*variable)->is_weak && !(*variable)->refusal.message)
            *sw_name_map_slot(reader->weak_names,
                              sw_string_of(module->globals.items[(*variable)->index].name)) = 1;
}

static void read_bodies(llvm_reader *reader)
{
    for (uint32_t i = 0; i < reader->functions.count; i++) { /* a call to a kernel adds one */
        llvm_symbol *symbol = reader->functions.items[i];
        sw_arena_mark mark = sw_arena_here(&reader->context->scratch);
        if (symbol->has_body && !symbol->refusal.message)
            symbol->refusal = sw_llvm_attempt(reader, sw_llvm_read_body, symbol);
        if (symbol->refusal.message)
            mark_refused(reader->module->functions.items[symbol->index], symbol);
        sw_arena_rewind(&reader->context->scratch, mark);
    }
    bool may_call_builtins = reader->calls_builtins || (reader->weak_names && reader->types->is_spir);
    SW_EACH (function, &reader->module->functions) /* the work-item functions count on it */
        (*function)->signature.whole_workgroups |= (*function)->is_kernel && may_call_builtins;
}

sw_module *sw_read_llvm(sw_context *context, sw_string text, sw_debug_info *debug, sw_robustness robustness,
                        sw_name_map *weak_names)
{
    sw_arena *work = &context->work;
    sw_arena_mark mark = sw_arena_here(&context->scratch);
    llvm_reader reader = {.lexer = {sw_llvm_start_lexer(context, text)},
                          .types = {{.arena = work,
                                     .derived.arena = work,
                                     .member_lists.arena = work,
                                     .named.arena = work,
                                     .target_names.arena = work}},
                          .context = context,
                          .module = sw_new_module(work),
                          .symbol_names.arena = work,
                          .group_numbers.arena = work,
                          .node_numbers.arena = work,
                          .debug = debug,
                          .weak_names = weak_names,
                          .allocation_lines.arena = work};
    reader.module->robustness = robustness;
    while (!at_token(reader.lexer, TOKEN_END))
        read_entity(&reader);
    sw_llvm_check_metadata_defined(&reader);
    sw_llvm_check_types_defined(reader.types);
    declare_functions(&reader);
    sw_llvm_read_globals(&reader);
    if (weak_names && reader.types->is_spir)
        share_kernels(&reader);
    read_bodies(&reader);
    if (weak_names)
        list_weak_names(&reader);
    if (debug)
        sw_llvm_note_variables(&reader);
    sw_llvm_check_types_defined(reader.types);
    sw_arena_rewind(&context->scratch, mark);
    return reader.module;
}
