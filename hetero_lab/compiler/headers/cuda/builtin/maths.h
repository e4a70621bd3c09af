// The maths library. `sinf` takes and gives floats. `sin` does so if all its arguments are floats, and works
// in double otherwise.
#pragma once

// Parts of the library that OpenCL has too.
template <class T>
__device__ T __hl_cl_frexp(T, int *);
template <class T>
__device__ T __hl_cl_modf(T, T *);
template <class T>
__device__ T __hl_cl_remquo(T, T, int *);

namespace __hl {

__host__ __device__ float promote(float);
__host__ __device__ double promote(double);
template <class T>
__host__ __device__ when<__is_integral(T) || __is_enum(T), double> promote(T);

template <class... Arguments>
using real = decltype((promote(*static_cast<Arguments *>(nullptr)) + ...));

// The squares of floats cannot overflow a double. hypot guards those of doubles.
template <class T, class... More>
__HL_BUILTIN double length(T x, More... more) {
  if constexpr (sizeof...(more) == 0)
    return __hl_fabs<double>(x);
  else
    return __hl_hypot<double>(x, length(more...));
}

template <class T>
__HL_BUILTIN double length_of(int count, const T *values) {
  double result = 0;
  for (int i = 0; i < count; i++) result = __hl_hypot<double>(result, values[i]);
  return result;
}

template <class T>
__HL_BUILTIN bool sign_bit(T x) {
  return __hl_copysign<T>(1, x) < 0;
}

}  // namespace __hl

// clang loads each function of a precompiled header that is no template, used or not. SYCL seldom uses these.
#ifdef __HL_FOR_SYCL
#define __HL_LATE template <int = 0>
#else
#define __HL_LATE
#endif

// In each result, x and y have the type in which the function works.
#define __HL_UNARY(name, result)             \
  template <class T>                         \
  __HL_LIBC __hl::real<T> name(T argument) { \
    __hl::real<T> x = argument;              \
    return result;                           \
  }                                          \
  __HL_LATE __HL_LIBC float name##f(float x) { return result; }
#define __HL_BINARY(name, result)             \
  template <class A, class B>                 \
  __HL_LIBC __hl::real<A, B> name(A a, B b) { \
    __hl::real<A, B> x = a, y = b;            \
    return result;                            \
  }                                           \
  __HL_LATE __HL_LIBC float name##f(float x, float y) { return result; }
#define __HL_TO_WHOLE(Result, name, result)      \
  template <class T, class Real = __hl::real<T>> \
  __HL_LIBC Result name(T argument) {            \
    Real x = argument;                           \
    return result;                               \
  }                                              \
  template <class Real = float>                  \
  __HL_LIBC Result name##f(__hl::same<Real> x) { \
    return result;                               \
  }
#define __HL_TEST(name, result)                  \
  template <class T, class Real = __hl::real<T>> \
  __HL_LIBC bool name(T argument) {              \
    Real x = argument;                           \
    return result;                               \
  }
// For the other signatures, in which T is float or double.
#define __HL_GENERAL(Result, name, parameters, ...) \
  template <class T = float>                        \
  __HL_LIBC Result name##f parameters {             \
    __VA_ARGS__;                                    \
  }                                                 \
  template <class T = double>                       \
  __HL_LIBC Result name parameters {                \
    __VA_ARGS__;                                    \
  }
#define __HL_IN __hl::same<T>
#define __HL_IR1(name) __HL_UNARY(name, __hl_##name(x))
#define __HL_IR2(name) __HL_BINARY(name, __hl_##name(x, y))

// clang-format off
__HL_IR1(fabs) __HL_IR1(sqrt) __HL_IR1(rsqrt) __HL_IR1(cbrt)
__HL_IR1(floor) __HL_IR1(ceil) __HL_IR1(rint) __HL_IR1(round)
__HL_IR1(exp) __HL_IR1(exp2) __HL_IR1(exp10) __HL_IR1(expm1)
__HL_IR1(log) __HL_IR1(log2) __HL_IR1(log10) __HL_IR1(log1p) __HL_IR1(logb)
__HL_IR1(sin) __HL_IR1(cos) __HL_IR1(tan) __HL_IR1(asin) __HL_IR1(acos) __HL_IR1(atan)
__HL_IR1(sinh) __HL_IR1(cosh) __HL_IR1(tanh) __HL_IR1(asinh) __HL_IR1(acosh) __HL_IR1(atanh)
__HL_IR1(sinpi) __HL_IR1(cospi) __HL_IR1(erf) __HL_IR1(erfc) __HL_IR1(lgamma) __HL_IR1(tgamma)
__HL_IR2(fmod) __HL_IR2(remainder) __HL_IR2(fmin) __HL_IR2(fmax) __HL_IR2(copysign) __HL_IR2(pow)
__HL_IR2(atan2) __HL_IR2(hypot) __HL_IR2(nextafter)

__HL_UNARY(trunc, __hl_ftrunc(x))
__HL_UNARY(nearbyint, __hl_rint(x))
__HL_UNARY(rcbrt, 1 / __hl_cbrt<double>(x))
__HL_BINARY(fdim, __hl::pick(x <= y, decltype(x)(0), x - y))
__HL_BINARY(rhypot, 1 / __hl_hypot<double>(x, y))

__HL_TO_WHOLE(long, lrint, __hl::to_integer<long>(__hl_rint(x)))
__HL_TO_WHOLE(long, lround, __hl::to_integer<long>(__hl_round(x)))
__HL_TO_WHOLE(long long, llrint, __hl::to_integer<long>(__hl_rint(x)))
__HL_TO_WHOLE(long long, llround, __hl::to_integer<long>(__hl_round(x)))
__HL_TO_WHOLE(int, ilogb, __hl::pick(x != x, INT_MIN, __hl_fptosi<int>(__hl_logb(x))))

__HL_TEST(isnan, x != x)
__HL_TEST(isinf, __hl_fabs(x) == INFINITY)
__HL_TEST(isfinite, __hl_fabs(x) < INFINITY)
__HL_TEST(signbit, __hl::sign_bit(x))
__HL_TO_WHOLE(int, __isnan, isnan(x))
__HL_TO_WHOLE(int, __isinf, isinf(x))
__HL_TO_WHOLE(int, __finite, isfinite(x))
__HL_TO_WHOLE(int, __signbit, signbit(x))

__HL_GENERAL(void, sincos, (__HL_IN x, T *s, T *c), *s = __hl_sin(x), *c = __hl_cos(x))
__HL_GENERAL(void, sincospi, (__HL_IN x, T *s, T *c), *s = __hl_sinpi(x), *c = __hl_cospi(x))
__HL_GENERAL(T, modf, (__HL_IN x, T *whole), return __hl_cl_modf(x, whole))
__HL_GENERAL(T, nan, (const char *), return NAN)
__HL_GENERAL(T, norm, (int count, const T *values), return __hl::length_of(count, values))
__HL_GENERAL(T, rnorm, (int count, const T *values), return 1 / __hl::length_of(count, values))
__HL_GENERAL(T, norm3d, (__HL_IN x, __HL_IN y, __HL_IN z), return __hl::length(x, y, z))
__HL_GENERAL(T, rnorm3d, (__HL_IN x, __HL_IN y, __HL_IN z), return 1 / __hl::length(x, y, z))
__HL_GENERAL(T, norm4d, (__HL_IN x, __HL_IN y, __HL_IN z, __HL_IN w), return __hl::length(x, y, z, w))
__HL_GENERAL(T, rnorm4d, (__HL_IN x, __HL_IN y, __HL_IN z, __HL_IN w), return 1 / __hl::length(x, y, z, w))

#define __HL_WITH(name, Second, result)                                      \
  template <class T>                                                         \
  __HL_LIBC __hl::real<T> name(T argument, Second y) {                       \
    __hl::real<T> x = argument;                                              \
    return result;                                                           \
  }                                                                          \
  __HL_LATE __HL_LIBC float name##f(float x, Second y) { return result; }
__HL_WITH(ldexp, int, __hl_ldexp(x, y))
__HL_WITH(scalbn, int, __hl_ldexp(x, y))
__HL_WITH(scalbln, long, __hl_ldexp(x, __hl::clamp(y, INT_MIN, INT_MAX)))
__HL_WITH(frexp, int *, __hl_cl_frexp(x, y))
    // clang-format on

    template <class A, class B, class C>
    __HL_LIBC __hl::real<A, B, C> fma(A a, B b, C c) {
  return __hl_fma<__hl::real<A, B, C>>(a, b, c);
}
__HL_LIBC float fmaf(float a, float b, float c) { return __hl_fma(a, b, c); }

template <class A, class B>
__HL_LIBC __hl::real<A, B> remquo(A a, B b, int *quotient) {
  __hl::real<A, B> rest = __hl_cl_remquo<__hl::real<A, B>>(a, b, quotient);
  *quotient %= 8;  // The card keeps three bits.
  return rest;
}
__HL_LIBC float remquof(float x, float y, int *quotient) { return remquo(x, y, quotient); }

// NVRTC multiplies where the exponent is an int, though not for 2.0 and not in powf.
template <class T, class Real = __hl::real<T, int>>
__HL_LIBC Real pow(T base, int n) {
  Real x = base;
  return __hl::pick(n == 2, x * x, __hl::pick(n == 3, x * x * x, __hl_pow(x, Real(n))));
}

__HL_LIBC float fdividef(float x, float y) { return x / y; }

// The fast forms are exact here. They keep the card's special cases, but not its errors.
#define __HL_FAST(name)                  \
  template <class T>                     \
  __device__ T __hl_cl_native_##name(T); \
  __HL_LATE __HL_BUILTIN float __##name##f(float x) { return __hl_cl_native_##name(x); }
__HL_FAST(sin)
__HL_FAST(cos)
__HL_FAST(tan)
__HL_FAST(tanh)
__HL_FAST(exp)
__HL_FAST(exp10)
__HL_FAST(log)
__HL_FAST(log2)
__HL_FAST(log10)
#undef __HL_FAST
template <class T>
__device__ T __hl_cl_native_divide(T, T);
__HL_BUILTIN void __sincosf(float x, float *s, float *c) { *s = __sinf(x), *c = __cosf(x); }
__HL_BUILTIN float __powf(float x, float y) { return exp2f(y * __log2f(x)); }
__HL_BUILTIN float __fdividef(float x, float y) {
  return __hl_cl_native_divide(x, __hl::pick(fabsf(y) > 0x1p126f, y * INFINITY, y));
}
__HL_BUILTIN float __saturatef(float x) { return __hl::pick(x > 0, fminf(x, 1), 0); }

namespace std {
using ::abs, ::labs, ::llabs, ::fabs, ::sqrt, ::cbrt, ::floor, ::ceil, ::trunc, ::rint, ::nearbyint, ::round;
using ::exp, ::exp2, ::expm1, ::log, ::log2, ::log10, ::log1p, ::logb, ::ilogb, ::pow, ::hypot, ::fma;
using ::fabsf, ::sqrtf, ::floorf, ::ceilf, ::roundf, ::expf, ::logf, ::powf, ::sinf, ::cosf, ::tanhf;
using ::fmod, ::remainder, ::remquo, ::fmin, ::fmax, ::fminf, ::fmaxf, ::fdim, ::copysign, ::nextafter;
using ::isnan, ::isinf, ::isfinite, ::signbit, ::erf, ::erfc, ::lgamma, ::tgamma, ::nan, ::nanf;
using ::lrint, ::lround, ::llrint, ::llround, ::ldexp, ::scalbn, ::scalbln, ::frexp, ::modf;
using ::sin, ::cos, ::tan, ::asin, ::acos, ::atan, ::atan2, ::sinh, ::cosh, ::tanh, ::asinh, ::acosh, ::atanh;
using ::tanf, ::asinf, ::acosf, ::atanf, ::atan2f, ::exp2f, ::log2f, ::log10f, ::fmodf, ::truncf, ::erff,
    ::fmaf;
}  // namespace std
