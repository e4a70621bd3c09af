// Functions of floating-point numbers and of vectors of them.
//
// The scalar ones have fixed types, so that after `using namespace sycl` they win over the C library's. They
// are templates because clang loads every other function of a precompiled header, used or not.
#pragma once

#define __HL_SYCL_REALS(MAKE, ...) MAKE(float, __VA_ARGS__) MAKE(double, __VA_ARGS__) MAKE(half, __VA_ARGS__)

// For vectors, from the scalar function. Any argument after the first may be a scalar.
#define __HL_SYCL_FOR_VECTORS(name)                                                                     \
  template <class V, class... More>                                                                     \
  __HL_SYCL detail::vector_of<V> name(V x, More... more) {                                              \
    return detail::each<detail::value_of<V>>([](auto... parts) { return name(parts...); }, x, more...); \
  }

#define __HL_SYCL_OF1(T, name, result) \
  template <int = 0>                   \
  __HL_SYCL T name(T x) {              \
    using Real = T;                    \
    return T(result);                  \
  }
#define __HL_SYCL_OF2(T, name, result) \
  template <int = 0>                   \
  __HL_SYCL T name(T x, T y) {         \
    using Real = T;                    \
    return T(result);                  \
  }
#define __HL_SYCL_OF3(T, name, result) \
  template <int = 0>                   \
  __HL_SYCL T name(T x, T y, T z) {    \
    using Real = T;                    \
    return T(result);                  \
  }
#define __HL_SYCL_OF_INT(T, name, result) \
  template <int = 0>                      \
  __HL_SYCL T name(T x, int y) {          \
    using Real = T;                       \
    return T(result);                     \
  }
#define __HL_SYCL_DEFINE(SHAPE, name, result) __HL_SYCL_REALS(SHAPE, name, result) __HL_SYCL_FOR_VECTORS(name)

// The device's own function of that name.
#define __HL_SYCL_FROM_DEVICE(SHAPE, name, ...)                           \
  __HL_SYCL_DECLARE(name)                                                 \
  namespace sycl {                                                        \
  __HL_SYCL_DEFINE(SHAPE, name, __HL_SYCL_MATHS(name, Real, __VA_ARGS__)) \
  }
#define __HL_SYCL_1(name) __HL_SYCL_FROM_DEVICE(__HL_SYCL_OF1, name, x)
#define __HL_SYCL_2(name) __HL_SYCL_FROM_DEVICE(__HL_SYCL_OF2, name, x, y)
#define __HL_SYCL_3(name) __HL_SYCL_FROM_DEVICE(__HL_SYCL_OF3, name, x, y, z)
#define __HL_SYCL_INT(name) __HL_SYCL_FROM_DEVICE(__HL_SYCL_OF_INT, name, x, y)

// Faster and less exact on a GPU.
#define __HL_SYCL_FAST(SHAPE, name, ...)                                \
  __HL_SYCL_DECLARE(native_##name)                                      \
  namespace sycl::native {                                              \
  SHAPE(float, name, __HL_SYCL_MATHS(native_##name, Real, __VA_ARGS__)) \
  __HL_SYCL_FOR_VECTORS(name)                                           \
  }
#define __HL_SYCL_FAST1(name) __HL_SYCL_FAST(__HL_SYCL_OF1, name, x)

// clang-format off
__HL_SYCL_1(fabs) __HL_SYCL_1(sqrt) __HL_SYCL_1(rsqrt) __HL_SYCL_1(cbrt)
__HL_SYCL_1(floor) __HL_SYCL_1(ceil) __HL_SYCL_1(trunc) __HL_SYCL_1(rint) __HL_SYCL_1(round)
__HL_SYCL_1(exp) __HL_SYCL_1(exp2) __HL_SYCL_1(exp10) __HL_SYCL_1(expm1)
__HL_SYCL_1(log) __HL_SYCL_1(log2) __HL_SYCL_1(log10) __HL_SYCL_1(log1p) __HL_SYCL_1(logb)
__HL_SYCL_1(sin) __HL_SYCL_1(cos) __HL_SYCL_1(tan) __HL_SYCL_1(asin) __HL_SYCL_1(acos) __HL_SYCL_1(atan)
__HL_SYCL_1(sinh) __HL_SYCL_1(cosh) __HL_SYCL_1(tanh) __HL_SYCL_1(asinh) __HL_SYCL_1(acosh) __HL_SYCL_1(atanh)
__HL_SYCL_1(sinpi) __HL_SYCL_1(cospi) __HL_SYCL_1(tanpi) __HL_SYCL_1(asinpi) __HL_SYCL_1(acospi) __HL_SYCL_1(atanpi)
__HL_SYCL_1(erf) __HL_SYCL_1(erfc) __HL_SYCL_1(lgamma) __HL_SYCL_1(tgamma)
__HL_SYCL_2(fmod) __HL_SYCL_2(remainder) __HL_SYCL_2(fmin) __HL_SYCL_2(fmax) __HL_SYCL_2(fdim) __HL_SYCL_2(copysign)
__HL_SYCL_2(pow) __HL_SYCL_2(powr) __HL_SYCL_2(atan2) __HL_SYCL_2(atan2pi) __HL_SYCL_2(hypot) __HL_SYCL_2(nextafter)
__HL_SYCL_2(maxmag) __HL_SYCL_2(minmag) __HL_SYCL_3(fma) __HL_SYCL_3(mad)
__HL_SYCL_INT(ldexp) __HL_SYCL_INT(pown) __HL_SYCL_INT(rootn)

__HL_SYCL_FAST1(sin) __HL_SYCL_FAST1(cos) __HL_SYCL_FAST1(tan) __HL_SYCL_FAST1(sqrt) __HL_SYCL_FAST1(rsqrt)
__HL_SYCL_FAST1(exp) __HL_SYCL_FAST1(exp2) __HL_SYCL_FAST1(exp10) __HL_SYCL_FAST1(recip)
__HL_SYCL_FAST1(log) __HL_SYCL_FAST1(log2) __HL_SYCL_FAST1(log10)
__HL_SYCL_FAST(__HL_SYCL_OF2, divide, x, y) __HL_SYCL_FAST(__HL_SYCL_OF2, powr, x, y)

__HL_SYCL_DECLARE(ilogb) __HL_SYCL_DECLARE(frexp) __HL_SYCL_DECLARE(modf) __HL_SYCL_DECLARE(fract)
__HL_SYCL_DECLARE(remquo)
    // clang-format on

    namespace sycl {
  namespace half_precision = native;

// The second result goes through a plain pointer or a multi_ptr.
#define __HL_SYCL_WITH_OUTPUT(T, name, Output)      \
  __HL_SYCL T name(T x, Output *output) {           \
    Output second;                                  \
    T first = __HL_SYCL_MATHS(name, T, x, &second); \
    return *output = second, first;                 \
  }
#define __HL_SYCL_TWO_RESULTS(T, ...)                                                                \
  __HL_SYCL_WITH_OUTPUT(T, frexp, int)                                                               \
  __HL_SYCL_WITH_OUTPUT(T, modf, T)                                                                  \
  __HL_SYCL_WITH_OUTPUT(T, fract, T)                                                                 \
  __HL_SYCL T remquo(T x, T y, int *quotient) { return __HL_SYCL_MATHS(remquo, T, x, y, quotient); } \
  __HL_SYCL T sincos(T x, T *cosine) { return *cosine = cos(x), sin(x); }                            \
  __HL_SYCL int ilogb(T x) { return __HL_SYCL_MATHS(ilogb, int, x); }
  __HL_SYCL_TWO_RESULTS(float)
  __HL_SYCL_TWO_RESULTS(double)

  namespace detail {
  template <class V, class Output, size_t... I, class Function>
  __HL_SYCL V with_output(std::index_sequence<I...>, Function function, V x, Output *output) {
    Output second;
    V first(function(x.components_[I], &second.components_[I])...);
    return *output = second, first;
  }
  }  // namespace detail

#define __HL_SYCL_OUTPUT_FOR_VECTORS(name, Element)                                                         \
  template <class V>                                                                                        \
  __HL_SYCL detail::vector_of<V> name(V x, detail::like<V, Element> *output) {                              \
    return detail::with_output<detail::value_of<V>>(                                                        \
        detail::upto<detail::width<V>>(), [](auto part, auto *own) { return name(part, own); }, x, output); \
  }
  __HL_SYCL_OUTPUT_FOR_VECTORS(frexp, int)
  __HL_SYCL_OUTPUT_FOR_VECTORS(modf, detail::element<V>)
  __HL_SYCL_OUTPUT_FOR_VECTORS(fract, detail::element<V>)
  __HL_SYCL_OUTPUT_FOR_VECTORS(sincos, detail::element<V>)

  __HL_SYCL_DEFINE(__HL_SYCL_OF1, degrees, x * Real(57.295779513082320877))
  __HL_SYCL_DEFINE(__HL_SYCL_OF1, radians, x * Real(0.017453292519943295769))
  __HL_SYCL_DEFINE(__HL_SYCL_OF1, sign,
                   device_layer::pick(x == x, copysign(Real(float(x != Real(0))), x), Real(0)))
  __HL_SYCL_DEFINE(__HL_SYCL_OF3, mix, x + (y - x) * z)
  __HL_SYCL_REALS(__HL_SYCL_OF2, min, fmin(x, y))
  __HL_SYCL_REALS(__HL_SYCL_OF2, max, fmax(x, y))
  __HL_SYCL_REALS(__HL_SYCL_OF3, clamp, fmin(fmax(x, y), z))

  // A template, because here the C library's are none.
  template <class T, detail::when<detail::is_real<T>> = 0>
  __HL_SYCL T abs(T x) {
    return fabs(x);
  }

  template <class Edge, class T, detail::when<detail::is_real<detail::element<T>>> = 0>
  __HL_SYCL detail::value_of<T> step(Edge edge, T x) {
    using Real = detail::element<T>;
    return detail::each<detail::value_of<T>>([](Real e, Real v) { return float(!(v < e)); }, edge, x);
  }

  template <class Edge, class T, detail::when<detail::is_real<detail::element<T>>> = 0>
  __HL_SYCL detail::value_of<T> smoothstep(Edge low, detail::same<detail::value_of<Edge>> high, T x) {
    using Real = detail::element<T>;
    return detail::each<detail::value_of<T>>(
        [](Real a, Real b, Real v) {
          Real t = clamp(Real((v - a) / (b - a)), Real(0), Real(1));
          return t * t * (Real(3) - Real(2) * t);
        },
        low, high, x);
  }

// A test gives a bool for scalars, and for vectors what a comparison gives.
#define __HL_SYCL_TEST1(T, name, result) \
  template <int = 0>                     \
  __HL_SYCL bool name(T x) {             \
    using Real = T;                      \
    return result;                       \
  }
#define __HL_SYCL_TEST2(T, name, result) \
  template <int = 0>                     \
  __HL_SYCL bool name(T x, T y) {        \
    return result;                       \
  }
#define __HL_SYCL_TEST(SHAPE, name, result)                                                      \
  __HL_SYCL_REALS(SHAPE, name, result)                                                           \
  template <class V, class... More>                                                              \
  __HL_SYCL detail::truth_of<V> name(V x, More... more) {                                        \
    return detail::each<detail::truth_of<V>>(                                                    \
        [](auto... parts) { return detail::vector_kind<V>::yes * name(parts...); }, x, more...); \
  }

  namespace detail {
  template <class T>
  constexpr double least_normal = sizeof(T) == 2   ? 0x1p-14
                                  : sizeof(T) == 4 ? 0x1p-126
                                                   : 0x1p-1022;
  }

  __HL_SYCL_TEST(__HL_SYCL_TEST1, isnan, x != x)
  __HL_SYCL_TEST(__HL_SYCL_TEST1, isinf, fabs(x) == Real(INFINITY))
  __HL_SYCL_TEST(__HL_SYCL_TEST1, isfinite, fabs(x) < Real(INFINITY))
  __HL_SYCL_TEST(__HL_SYCL_TEST1, isnormal, isfinite(x) & (fabs(x) >= Real(detail::least_normal<Real>)))
  __HL_SYCL_TEST(__HL_SYCL_TEST1, signbit, copysign(Real(1), x) < Real(0))
  __HL_SYCL_TEST(__HL_SYCL_TEST2, isequal, x == y)
  __HL_SYCL_TEST(__HL_SYCL_TEST2, isnotequal, x != y)
  __HL_SYCL_TEST(__HL_SYCL_TEST2, isgreater, x > y)
  __HL_SYCL_TEST(__HL_SYCL_TEST2, isgreaterequal, x >= y)
  __HL_SYCL_TEST(__HL_SYCL_TEST2, isless, x < y)
  __HL_SYCL_TEST(__HL_SYCL_TEST2, islessequal, x <= y)
  __HL_SYCL_TEST(__HL_SYCL_TEST2, islessgreater, (x < y) | (x > y))
  __HL_SYCL_TEST(__HL_SYCL_TEST2, isordered, (x == x) & (y == y))
  __HL_SYCL_TEST(__HL_SYCL_TEST2, isunordered, (x != x) | (y != y))

// In each body, T is the type of the first argument's value, and Real that of its components.
#define __HL_SYCL_GEOMETRY                                                           \
  template <class A, class T = detail::value_of<A>, class Real = detail::element<A>, \
            detail::when<detail::is_real<Real>> = 0>                                 \
  __HL_SYCL

  __HL_SYCL_GEOMETRY Real dot(A a, detail::same<T> b) { return detail::fold(T(a * b), plus<Real>()); }
  __HL_SYCL_GEOMETRY Real fast_length(A a) {
    T own = a;
    return sqrt(sycl::dot(own, own));
  }
  __HL_SYCL_GEOMETRY Real fast_distance(A a, detail::same<T> b) { return sycl::fast_length(T(a - b)); }
  // hypot does not overflow where the squares would.
  __HL_SYCL_GEOMETRY Real length(A a) {
    return detail::fold(fabs(a), [](Real x, Real y) { return hypot(x, y); });
  }
  __HL_SYCL_GEOMETRY Real distance(A a, detail::same<T> b) { return sycl::length(T(a - b)); }
  __HL_SYCL_GEOMETRY T normalize(A a) {
    T own = a;
    Real size = sycl::length(own);
    return own / device_layer::pick(size == Real(0), Real(1), size);
  }
  __HL_SYCL_GEOMETRY T fast_normalize(A a) { return sycl::normalize(a); }

  __HL_SYCL_GEOMETRY detail::when<detail::width<A> == 3 || detail::width<A> == 4, T> cross(
      A first, detail::same<T> b) {
    T a = first, result(Real(0));
    result[0] = a[1] * b[2] - a[2] * b[1];
    result[1] = a[2] * b[0] - a[0] * b[2];
    result[2] = a[0] * b[1] - a[1] * b[0];
    return result;
  }

  template <class To, rounding_mode Mode, class From>
  __HL_SYCL To detail::converted(From x) {
    if constexpr (is_real<To> && Mode != rounding_mode::automatic)
      return device_layer::to_float<To, int(Mode)>(x);
    else if constexpr (is_real<From> && Mode == rounding_mode::rte)
      return To(rint(x));
    else if constexpr (is_real<From> && Mode == rounding_mode::rtp)
      return To(ceil(x));
    else if constexpr (is_real<From> && Mode == rounding_mode::rtn)
      return To(floor(x));
    else
      return To(x);
  }

}  // namespace sycl
