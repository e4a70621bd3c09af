// Khronos's header, without its remarks on the version and on older calls, which textbooks use.
#pragma once

#if !__has_include_next(<CL/cl.h>)
#error "Khronos's OpenCL headers are not installed. See 'Headers' in hetero-lab's docs/opencl-platform.md"
#else

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#ifndef CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define __HL_FOR_OPENCL_1_1
#endif
#ifndef CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define __HL_FOR_OPENCL_1_2
#endif

#include_next <CL/cl.h>

// The C++ bindings choose their calls by these.
#ifdef __HL_FOR_OPENCL_1_1
#undef CL_USE_DEPRECATED_OPENCL_1_1_APIS
#endif
#ifdef __HL_FOR_OPENCL_1_2
#undef CL_USE_DEPRECATED_OPENCL_1_2_APIS
#endif

#endif
