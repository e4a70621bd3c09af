// Khronos's C++ bindings, under whichever name they are installed.
#pragma once

#if defined(__CL_ENABLE_EXCEPTIONS) && !defined(CL_HPP_ENABLE_EXCEPTIONS)
#define CL_HPP_ENABLE_EXCEPTIONS
#endif
#ifndef CL_HPP_TARGET_OPENCL_VERSION
#ifdef CL_TARGET_OPENCL_VERSION
#define CL_HPP_TARGET_OPENCL_VERSION CL_TARGET_OPENCL_VERSION
#else
#define CL_HPP_TARGET_OPENCL_VERSION 300
#endif
#endif
#if !defined(CL_HPP_MINIMUM_OPENCL_VERSION) && CL_HPP_TARGET_OPENCL_VERSION < 200
#define CL_HPP_MINIMUM_OPENCL_VERSION CL_HPP_TARGET_OPENCL_VERSION
#endif

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION CL_HPP_TARGET_OPENCL_VERSION
#endif
#include <CL/opencl.h>
// The platform lacks this provisional extension, of which the bindings may expect another draft.
#undef cl_khr_command_buffer
#undef cl_khr_command_buffer_mutable_dispatch

#if __has_include_next(<CL/opencl.hpp>)
#include_next <CL/opencl.hpp>
#elif __has_include_next(<CL/cl.hpp>)
#include_next <CL/cl.hpp>
#else
#error "Khronos's OpenCL headers are not installed. See 'Headers' in hetero-lab's docs/opencl-platform.md"
#endif
