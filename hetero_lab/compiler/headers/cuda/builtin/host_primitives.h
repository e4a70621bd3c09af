// What host code may call of CUDA's built-in functions: min and max, and conversions of 16-bit floats.
// They are written for both sides, so they need only the host's versions of the primitives.
#pragma once

#define __HL_HOST __attribute__((host, always_inline, nodebug)) inline
#define __HL_ON_HOST(name, parameters, ...) \
  template <class T>                        \
  __HL_HOST T __hl_##name parameters {      \
    return __VA_ARGS__;                     \
  }

__HL_ON_HOST(select, (bool condition, T a, T b), condition ? a : b)
__HL_ON_HOST(smin, (T a, T b), a < b ? a : b)
__HL_ON_HOST(umin, (T a, T b), a < b ? a : b)
__HL_ON_HOST(smax, (T a, T b), a < b ? b : a)
__HL_ON_HOST(umax, (T a, T b), a < b ? b : a)
__HL_ON_HOST(fmin, (T a, T b), __builtin_fmin(a, b))
__HL_ON_HOST(fmax, (T a, T b), __builtin_fmax(a, b))
__HL_ON_HOST(fabs, (T x), __builtin_fabs(x))
__HL_ON_HOST(fma, (T a, T b, T c), __builtin_fma(a, b, c))
__HL_ON_HOST(rint, (T x), __builtin_rint(x))
__HL_ON_HOST(ftrunc, (T x), __builtin_trunc(x))
__HL_ON_HOST(ceil, (T x), __builtin_ceil(x))
__HL_ON_HOST(floor, (T x), __builtin_floor(x))

template <class To, class From>
__HL_HOST To __hl_bitcast(From x) {
  return __builtin_bit_cast(To, x);
}

// A cast rounds to the nearest. The other directions may need the neighbour of that.
template <class To, class From>
__HL_HOST To __hl_fconvert(From x, int rounding) {
  To nearest = To(x);
  long double exact = x, found = nearest;
  bool down = rounding == __HL_DOWN || (rounding == __HL_ZERO && exact > 0);
  if (rounding == __HL_NEAREST || !(down ? found > exact : found < exact)) return nearest;
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &nearest, sizeof nearest);
  bits += down == (exact < 0) ? 1 : -1;
  __builtin_memcpy(&nearest, &bits, sizeof nearest);
  return nearest;
}
template <class To, class From>
__HL_HOST To __hl_sitofp(From x, int rounding) {
  return __hl_fconvert<To>(x, rounding);
}
template <class To, class From>
__HL_HOST To __hl_uitofp(From x, int rounding) {
  return __hl_fconvert<To>(x, rounding);
}

template <class To, class From>
__HL_HOST To __hl_fptosi(From x) {
  constexpr To most = To(~0ull >> (64 - 8 * sizeof(To) + __is_signed(To))), least = To(~most);
  return x != x ? 0 : x >= most ? most : x <= least ? least : To(x);
}
template <class To, class From>
__HL_HOST To __hl_fptoui(From x) {
  return __hl_fptosi<To>(x);
}
