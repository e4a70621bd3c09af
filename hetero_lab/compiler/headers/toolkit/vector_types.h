// CUDA's qualifiers and vector types for plain C and C++ files. A .cu file has them from the prelude.
#pragma once
#pragma clang system_header

#ifndef __CUDACC__
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))

// clang-format off
#define __HL_VECTORS(name, T)                                                                             \
  typedef struct name##1 { T x; } name##1;                                                                \
  typedef struct __align__(2 * sizeof(T)) name##2 { T x, y; } name##2;                                    \
  typedef struct name##3 { T x, y, z; } name##3;                                                          \
  typedef struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; } name##4;         \
  static __inline__ name##1 make_##name##1(T x) { name##1 v = {x}; return v; }                            \
  static __inline__ name##2 make_##name##2(T x, T y) { name##2 v = {x, y}; return v; }                    \
  static __inline__ name##3 make_##name##3(T x, T y, T z) { name##3 v = {x, y, z}; return v; }            \
  static __inline__ name##4 make_##name##4(T x, T y, T z, T w) { name##4 v = {x, y, z, w}; return v; }
// clang-format on

__HL_VECTORS(char, signed char)
__HL_VECTORS(uchar, unsigned char)
__HL_VECTORS(short, short)
__HL_VECTORS(ushort, unsigned short)
__HL_VECTORS(int, int)
__HL_VECTORS(uint, unsigned int)
__HL_VECTORS(long, long)
__HL_VECTORS(ulong, unsigned long)
__HL_VECTORS(longlong, long long)
__HL_VECTORS(ulonglong, unsigned long long)
__HL_VECTORS(float, float)
__HL_VECTORS(double, double)

typedef struct dim3 {
  unsigned int x, y, z;
#ifdef __cplusplus
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
#endif
} dim3;
#endif
