/* script_file.h - a test script on disk, with its shaders made into SPIR-V. */
#ifndef SW_CLI_SCRIPT_FILE_H
#define SW_CLI_SCRIPT_FILE_H

#include "files.h"
#include "seawall/script.h"
#include "words.h"

typedef struct script_file {
    sw_source source;
    sw_script *script;
    sw_source *modules; /* for each shader; the data is from malloc */
    size_t shader_count;
    word_list named_files; /* as the script spells them */
} script_file;

/* Prints whatever is wrong. `environment` may be NULL. Close it after a failure too. */
sw_status open_script(script_file *self, sw_context *context, const char *path, const char *environment);
void close_script(script_file *self);

/* One of its `named_files`, again. */
bool try_to_read_named_file(const script_file *self, const char *name, bytes *contents);

#endif
