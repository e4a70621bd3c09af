// CUDA's additions to the host's C library, and the host's side of assert.
#pragma once

// The newest C libraries declare some of these, but programs are linked with an older one.
#define __HL_HOST_MATHS(name, result)                                  \
  extern "C" __HL_HOST double name(double x) noexcept { return result; } \
  extern "C" __HL_HOST float name##f(float x) noexcept { return name(double(x)); }
__HL_HOST_MATHS(sinpi, __builtin_sinl(__builtin_fmod(x, 2) * 3.14159265358979323846L))
__HL_HOST_MATHS(cospi, __builtin_cosl(__builtin_fmod(x, 2) * 3.14159265358979323846L))
__HL_HOST_MATHS(rsqrt, 1 / __builtin_sqrt(x))
__HL_HOST_MATHS(rcbrt, 1 / __builtin_cbrt(x))
__HL_HOST_MATHS(normcdf, __builtin_erfc(-x * M_SQRT1_2) / 2)

[[noreturn]] __attribute__((host)) inline void __hl_fail(const char *text, const char *file, int line,
                                                        const char *function) {
  fprintf(stderr, "%s:%d: %s: Assertion `%s' failed.\n", file, line, function, text);
  abort();
}
__HL_HOST constexpr void __hl_assert(bool ok, const char *text, const char *file = __builtin_FILE(),
                                     int line = __builtin_LINE(), const char *function = __builtin_FUNCTION()) {
  if (!ok) __hl_fail(text, file, line, function);
}
