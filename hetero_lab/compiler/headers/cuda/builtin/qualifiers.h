// CUDA's keywords and version macros, and the tools that the other headers share.
#pragma once

#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define CUDA_VERSION 13000
#define CUDART_VERSION 13000

#if defined(__HL_HOSTED) && !defined(__CUDA_ARCH__)
// On the host a kernel is a stub that launches it. With no lines of its own, that belongs to the <<< >>>.
#define __global__ __attribute__((global, nodebug))
#else
#define __global__ __attribute__((global))
#endif
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#if defined(__HL_HOSTED) && defined(__CUDA_ARCH__)
#define __managed__ __attribute__((device, section("hl_managed")))
#elif defined(__HL_HOSTED) && defined(__linux__)
// On pages of its own, which can be guarded while a kernel uses it.
#define __managed__ __attribute__((device, section("hl_managed"), aligned(4096)))
#else
#define __managed__ __attribute__((device))
#endif
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
// Hints that change no result.
#define __noinline__
#define __inline_hint__
#define __grid_constant__
#define __maxnreg__(count)

// With no debug information of its own, a built-in's code belongs to the line that calls it.
#define __HL_BUILTIN __attribute__((device, always_inline, nodebug)) inline
#define __HL_ANYWHERE __attribute__((host)) __HL_BUILTIN
// For the functions of C's library, which a whole program's host code takes from the real one.
#ifdef __HL_HOSTED
#define __HL_LIBC __HL_BUILTIN
#else
#define __HL_LIBC __HL_ANYWHERE
#endif

// An error in our own words at the call, in place of a list of overloads that did not match.
#define __HL_REQUIRE(condition, message) __attribute__((diagnose_if(!(condition), message, "error")))

namespace __hl {

template <bool, class Result>
struct only_if {};
template <class Result>
struct only_if<true, Result> {
  using type = Result;
};
template <bool Condition, class Result>
using when = typename only_if<Condition, Result>::type;

// A parameter of this type converts its argument and takes no part in deduction.
template <class T>
using same = typename only_if<true, T>::type;

template <class T, class... Choices>
constexpr bool one_of = (__is_same(T, Choices) || ...);

template <class T>
__HL_ANYWHERE T pick(bool condition, T if_true, same<T> if_false) {
  return __hl_select(condition, if_true, if_false);
}

template <class T>
__HL_ANYWHERE T least(T a, same<T> b) {
  if constexpr (!__is_integral(T))
    return __hl_fmin(a, b);
  else if constexpr (__is_signed(T))
    return __hl_smin(a, b);
  else
    return __hl_umin(a, b);
}

template <class T>
__HL_ANYWHERE T greatest(T a, same<T> b) {
  if constexpr (!__is_integral(T))
    return __hl_fmax(a, b);
  else if constexpr (__is_signed(T))
    return __hl_smax(a, b);
  else
    return __hl_umax(a, b);
}

template <class T>
__HL_ANYWHERE T clamp(T x, same<T> low, same<T> high) {
  return least(greatest(x, low), high);
}

// Cuts towards zero and saturates. The card turns NaN into 0 only where both types have at most 32 bits.
template <class Integer, class Float>
__HL_ANYWHERE Integer to_integer(Float x) {
  Integer result;
  if constexpr (__is_signed(Integer))
    result = __hl_fptosi<Integer>(x);
  else
    result = __hl_fptoui<Integer>(x);
  if constexpr (sizeof(Integer) < 8 && sizeof(Float) < 8)
    return result;
  else
    return pick<Integer>(x != x, 1ull << (sizeof(Integer) * 8 - 1), result);
}

template <class Float, class Number>
__HL_ANYWHERE Float to_float(Number x, int rounding) {
  if constexpr (!__is_integral(Number))
    return __hl_fconvert<Float>(x, rounding);
  else if constexpr (__is_signed(Number))
    return __hl_sitofp<Float>(x, rounding);
  else
    return __hl_uitofp<Float>(x, rounding);
}

}  // namespace __hl

// Calls MAKE(suffix, rounding, the primitive that rounds to a whole number that way, ...) for each mode.
#define __HL_EACH_ROUNDING(MAKE, ...)             \
  MAKE(_rn, __HL_NEAREST, __hl_rint, __VA_ARGS__) \
  MAKE(_rz, __HL_ZERO, __hl_ftrunc, __VA_ARGS__)  \
  MAKE(_ru, __HL_UP, __hl_ceil, __VA_ARGS__)      \
  MAKE(_rd, __HL_DOWN, __hl_floor, __VA_ARGS__)
