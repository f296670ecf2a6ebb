/* wrap.h - begins wrapped_NAME, which the linker's --wrap=NAME puts in the place of real_NAME. */
#ifndef SW_TESTS_WRAP_H
#define SW_TESTS_WRAP_H

#define WRAP(result, name, parameters)                         \
    result real_##name parameters __asm__("__real_" #name);    \
    result wrapped_##name parameters __asm__("__wrap_" #name); \
    result wrapped_##name parameters

#endif
