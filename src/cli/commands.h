/* commands.h - the subcommands. Each takes the words after its name, and returns only on success. */
#ifndef SW_CLI_COMMANDS_H
#define SW_CLI_COMMANDS_H

void compile_command(int count, char **words);
void run_command(int count, char **words);
void report_command(int count, char **words);
void test_command(int count, char **words);
void assemble_command(int count, char **words);
void disassemble_command(int count, char **words);
void spirv_dis_command(int count, char **words); /* the same, but only for SPIR-V */
void validate_command(int count, char **words);
void optimise_command(int count, char **words);
void reduce_command(int count, char **words);
void instrument_command(int count, char **words);
void fuzz_command(int count, char **words);
void exec_command(int count, char **words);
void hunt_command(int count, char **words);

#endif
