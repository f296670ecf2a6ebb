/* option_table.h - one table of options gives the parser and --help. */
#ifndef SW_CLI_OPTION_TABLE_H
#define SW_CLI_OPTION_TABLE_H

#include "options.h"

/* The commands that take an option. */
enum { WRITES = COMPILE | REPORT, LAUNCH = RUN | REPORT, SOURCES = WRITES | RUN, ANY = SOURCES | TEST };

/* clang-format off */
/*    id                commands       name                  value       help */
#define OPTIONS(X)                                                                                            \
    X(TARGET,           ANY,           "-t",                 "TARGET",   "the GPU (see below)")               \
    X(DEVICE,           RUN | TEST,    "--device",           "vulkan[:NAME]", "run on a real Vulkan driver instead") \
    X(OUTPUT,           COMPILE,       "-o",                 "FILE",     "where the result goes; for several, a folder") \
    X(PAGE,             REPORT,        "-o",                 "FILE",     "where the page goes")               \
    X(JOBS,             COMPILE,       "-j",                 "N",        "inputs at once; default: one for each processor") \
    X(DEPENDENCIES,     COMPILE,       "--depfile",          "FILE",     "list the files that were read, for Make or Ninja") \
    X(ASSEMBLY,         COMPILE,       "-S",                 NULL,       "write assembly, not a code object") \
    X(EMIT_IR,          COMPILE,       "--emit-ir",          NULL,       "write the IR that the front end made") \
    X(KERNEL,           SOURCES,       "--kernel",           "NAME",     "the only kernel to compile or run; a report shows it first") \
    X(SPECIALISE,       SOURCES,       "--spec",             "ID=VALUE", "set a specialisation constant")     \
    X(DESCRIPTORS,      SOURCES,       "--descriptors",      "SET.BINDING=N", "the length of an unsized array of buffers (8)") \
    X(GLOBAL,           LAUNCH,        "--global",           "X[,Y,Z]",  "the grid's size in work-items")     \
    X(LOCAL,            LAUNCH,        "--local",            "X[,Y,Z]",  "a workgroup's size")                \
    X(OFFSET,           LAUNCH,        "--offset",           "X[,Y,Z]",  "the first work-item's id")          \
    X(ARGUMENT,         LAUNCH,        "--arg",              "SPEC",     "the next argument (see below)")     \
    X(ADDRESS,          LAUNCH,        "--address",          "N:OFFSET=M", "write buffer M's address at that byte of argument N") \
    X(PRINT,            LAUNCH,        "--print",            "N",        "print buffer argument N, counted from 0") \
    X(SAVE,             LAUNCH,        "--save",             "N=FILE",   "save it, for NumPy if FILE ends in .npy") \
    X(DYNAMIC_LOCAL,    LAUNCH,        "--dynamic-local",    "BYTES",    "the size of an unsized workgroup array") \
    X(THREADS,          LAUNCH | TEST, "--threads",          "N",        "default: one for each processor")   \
    X(MAX_INSTRUCTIONS, LAUNCH | TEST, "--max-instructions", "N",        "stop a workgroup that runs more (see below)") \
    X(STATISTICS,       SOURCES,       "--stats",            "FILE",     "write statistics as JSON")          \
    X(ESTIMATE,         LAUNCH,        "--estimate",         NULL,       "AMD: add an estimate of cycles to them") \
    X(LANGUAGE,         SOURCES,       "-x",                 "LANGUAGE", "glsl, cl or hip, whatever the input's suffix") \
    X(DEFINE,           SOURCES,       "-D",                 "NAME[=VALUE]", "define a macro in such a source") \
    X(INCLUDE,          SOURCES,       "-I",                 "FOLDER",   "look there for what it includes")   \
    X(SOURCE_FLAG,      SOURCES,       "--source-flag",      "FLAG",     "pass it to glslang or clang, as -cl-std=CL2.0") \
    X(ENVIRONMENT,      ANY,           "--target-env",       "ENV",      "such as vulkan1.2: for GLSL, or to validate SPIR-V") \
    X(OPT,              TEST,          "--opt",              "FLAGS",    "first optimise each shader, as `seawall opt` would") \
    X(O0,               ANY,           "-O0",                NULL,       "do not optimise")                   \
    X(O2,               ANY,           "-O2",                NULL,       "optimise (the default)")            \
    X(MAX_VGPRS,        ANY,           "--max-vgprs",        "N",        "spill rather than use more vector registers, or fail") \
    X(MAX_SGPRS,        ANY,           "--max-sgprs",        "N",        "likewise for scalar registers")     \
    X(MAX_FLAGS,        ANY,           "--max-flags",        "N",        "Intel: likewise for the four flag registers") \
    X(NO_SCRATCH,       WRITES,        "--no-scratch",       NULL,       "fail if a kernel needs scratch memory") \
    X(NO_SPILLS,        WRITES,        "--no-spills",        NULL,       "fail if any register is spilled")   \
    X(MIN_OCCUPANCY,    WRITES,        "--min-occupancy",    "WAVES",    "fail if fewer fit on a SIMD unit")  \
    X(MAX_STATIC,       WRITES,        "--max-static-instructions", "N", "fail if a kernel's code has more")  \
    X(MAX_LOCAL_BYTES,  WRITES,        "--max-local-bytes",  "N",        "fail if it needs more workgroup memory") \
    X(MAX_CHECKS,       WRITES,        "--max-bounds-checks", "N",       "fail if --robust leaves more in it") \
    X(STACK_SIZE,       SOURCES,       "--stack-size",       "BYTES",    "the stack for recursion and run-time sizes (8192)") \
    X(SUBGROUP_SIZE,    ANY,           "--subgroup-size",    "N",        "lanes in a wave: 32 (the default) or 64 on RDNA, 8 or 16 on Intel") \
    X(CU_MODE,          ANY,           "--cu-mode",          NULL,       "RDNA: keep each workgroup on one compute unit") \
    X(DUMP_AFTER,       SOURCES,       "--dump-after",       "PASSES",   "print the program after PASS,... or all") \
    X(SKIP_PASS,        ANY,           "--skip-pass",        "PASSES",   "leave out the optional PASS,...")   \
    X(VERIFY,           ANY,           "--verify",           NULL,       "check the program after every pass") \
    X(TIME_PASSES,      SOURCES,       "--time-passes",      NULL,       "print how long each pass took")     \
    X(HELP,             ANY,           "--help",             NULL,       "print this")                        \
    X(ROBUST,           ANY,           "--robust",           NULL,       "bound private and workgroup memory, and a shader's buffers; =private: only the first") \
    X(INSTRUMENT,       RUN | TEST,    "--instrument",       NULL,       "report a shader's bad descriptors and buffer addresses") \
    X(SANITIZE,         RUN | TEST,    "--sanitize",         NULL,       "report stray accesses, unset reads, races and lone barriers")

#define AS_ID(id, commands, name, value, help) OPTION_##id,
/* clang-format on */

typedef enum option_id { OPTIONS(AS_ID) } option_id;

typedef struct option {
    option_id id;
    unsigned commands;
    const char *name, *value, *help;
} option;

/* By id. A row with no name ends it. */
extern const option option_table[];

const char *command_name(command which);
const char *target_list(command which); /* in static memory */
_Noreturn void print_help(command which);

#endif
