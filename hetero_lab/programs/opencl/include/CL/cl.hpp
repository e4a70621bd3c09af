// The first C++ bindings, which are today's with Khronos's switches for older programs.
#pragma once

// Some toolkits ship today's bindings under this name. A program for those sets one of their macros.
#if defined(CL_HPP_TARGET_OPENCL_VERSION) || defined(CL_HPP_ENABLE_EXCEPTIONS)
#include <CL/opencl.hpp>
#else

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#define CL_HPP_CL_1_2_DEFAULT_BUILD
#define CL_HPP_ENABLE_SIZE_T_COMPATIBILITY
#define CL_HPP_ENABLE_PROGRAM_CONSTRUCTION_FROM_ARRAY_COMPATIBILITY
#include <CL/opencl.hpp>

#define VECTOR_CLASS std::vector
namespace cl {
using compatibility::make_kernel;
using STRING_CLASS = std::string;
}  // namespace cl

#endif
