/* main.c - the seawall command. */
#include <stdio.h>

#include "seawall/seawall.h"

int main(void)
{
    printf("seawall %s\n", sw_version());
    return 0;
}
