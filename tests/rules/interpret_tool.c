/* interpret_tool.c - the interpreter's result for each line of input: an op, its type, its first argument's
 * type, a relation, whether denormals are flushed, and three arguments. */
#include <stdio.h>
#include <stdlib.h>

#include "ir/trial.h"

int main(void)
{
    for (char line[256]; fgets(line, sizeof line, stdin);) {
        uint64_t fields[8];
        char *at = line;
        for (size_t i = 0; i < SW_COUNT_OF(fields); i++)
            fields[i] = strtoull(at, &at, 10);
        sw_function function = {.flushes_f32_denormals = fields[4], .flushes_other_denormals = fields[4]};
        sw_scalars operation = {.op = (sw_op)fields[0],
                                .result = (sw_type)fields[1],
                                .first = (sw_type)fields[2],
                                .immediate = (uint32_t)fields[3],
                                .function = &function,
                                .args = {fields[5], fields[6], fields[7]}};
        printf("%llu\n", (unsigned long long)interpret(&operation));
    }
    return 0;
}
