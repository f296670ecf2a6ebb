/* replay.c - try each file that is named, with no fuzzer. trial.h has the options. */
#include <stdio.h>
#include <stdlib.h>

#include "trial.h"

int main(int count, char **words)
{
    start_trials(count, words);
    for (int i = 1; i < count; i++) {
        if (words[i][0] == '-')
            continue;
        sw_source input = read_whole_file(words[i]);
        puts(input.name);
        fflush(stdout);
        try_input(input.data, input.size);
        free((void *)input.data);
    }
    return 0;
}
