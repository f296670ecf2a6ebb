/* spirv.h - reading Vulkan compute shaders and OpenCL kernels from SPIR-V. docs/spirv-input.md says what is
 * accepted, and how a shader becomes a kernel. */
#ifndef SW_FRONT_SPIRV_SPIRV_H
#define SW_FRONT_SPIRV_SPIRV_H

#include "ir/debug.h"
#include "ir/ir.h"

/* Does it begin like a SPIR-V binary, or like its assembly text? */
bool sw_is_spirv(sw_string input);

/* Validates first. The module lives in the context's work arena, and has only what the entry points and the
 * exported functions reach. Bad input fails the call, and so does anything there that Seawall lacks.
 * `debug`, unless it is NULL, gets the names of private variables, or the origins that it wants. */
sw_module *sw_read_spirv(sw_context *context, const sw_source *source, const sw_compile_options *options,
                         sw_debug_info *debug);

/* Gives a body to each of OpenCL's declared functions that the library exports, and reads no more of it than
 * that takes. */
void sw_link_spirv_library(sw_module *module, const sw_source *source);

#endif
