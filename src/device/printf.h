/* printf.h - the host's side of OpenCL's printf. */
#ifndef SW_DEVICE_PRINTF_H
#define SW_DEVICE_PRINTF_H

#include "device/launch.h"

/* Is its last parameter the buffer, which the launch supplies and the caller does not see? */
bool sw_kernel_prints(const sw_signature *signature);

/* Adds that argument to the launch's own. The buffer lasts until the context's next call. */
uint8_t *sw_add_printf_argument(sw_launcher *launcher);

/* Formats what the kernel left there. Formats and strings lie in the program's memory. It cannot fail. */
void sw_print_records(const uint8_t *buffer, const sw_memory *memory, const sw_launch_options *options);

#endif
