// A chain of each operation. `zero` ties each link to the one before, and leaves its operands as they were.
#include <cuda_fp16.h>

#define GID (blockIdx.x * blockDim.x + threadIdx.x)
#define CHAIN(name, T, link, next)                                    \
  extern "C" __global__ void name(const T* in, T* out, int n, int zero) { \
    T a = in[threadIdx.x], y = in[threadIdx.x + 256], z = zero, r = a;    \
    _Pragma("unroll 1") for (int turn = 0; turn < n; turn++) _Pragma("unroll") for (int j = 0; j < 8; j++) { \
      T x = link;                                                     \
      r = next;                                                       \
    }                                                                 \
    out[GID] = r;                                                     \
  }
#define F(name, next) CHAIN(f_##name, float, fmaf(r, z, a), next)
#define D(name, next) CHAIN(d_##name, double, fma(r, z, a), next)
#define H(name, next) CHAIN(h_##name, __half, __hfma(r, z, a), next)
#define U(name, next) CHAIN(u_##name, unsigned, r * z + a, next)
#define L(name, next) CHAIN(l_##name, unsigned long long, (r & z) ^ a, next)
#define BOTH(name) F(name, name##f(x)) D(name, name(x))
#define BOTH2(name) F(name, name##f(x, y)) D(name, name(x, y))

BOTH(sqrt) BOTH(rsqrt) BOTH(cbrt) BOTH(exp) BOTH(exp2) BOTH(exp10) BOTH(expm1) BOTH(log) BOTH(log2) BOTH(log10)
BOTH(log1p) BOTH(sin) BOTH(cos) BOTH(tan) BOTH(asin) BOTH(acos) BOTH(atan) BOTH(sinh) BOTH(cosh) BOTH(tanh)
BOTH(asinh) BOTH(atanh) BOTH(sinpi) BOTH(erf) BOTH(erfc) BOTH(lgamma) BOTH(tgamma) BOTH(floor) BOTH(round)
BOTH2(pow) BOTH2(atan2) BOTH2(hypot) BOTH2(fmod) BOTH2(remainder) BOTH2(fmax) BOTH2(copysign)
F(divide, y / x) D(divide, y / x) F(divide_by_same, x / y) D(divide_by_same, x / y) F(third, x / 3) D(third, x / 3)
F(reciprocal, 1 / x) D(reciprocal, 1 / x) F(square, powf(x, 2)) D(square, pow(x, 2.0)) F(gamma, powf(x, 2.2f))
F(both, sinf(x) * cosf(x)) D(both, sin(x) * cos(x)) F(choose, x < y ? x * 3 : y - x) D(choose, x < y ? x * 3 : y - x)
F(fast_exp, __expf(x)) F(fast_log, __logf(x)) F(fast_sin, __sinf(x)) F(fast_pow, __powf(x, y)) F(fast_divide, __fdividef(y, x))
F(saturate, __saturatef(x + y)) F(through_int, (int)(x * 99)) D(through_int, (int)(x * 99)) F(through_double, x * 0.1)
F(through_long, (long long)(x * 99)) F(through_half, __half2float(__float2half(x))) F(through_byte, (unsigned char)(x * 99))
F(normal, normcdff(x)) F(inverse_erf, erfinvf(x)) F(scale, ldexpf(x, zero))
H(product, x * y) H(divide, y / x) H(exp, hexp(x)) H(largest, __hmax(x, y))
U(divide, ~y / (x >> 20 | 1)) U(divide_by_same, x / (y >> 20 | 1)) U(rest_by_same, x % (y >> 20 | 1))
U(signed_divide, (int)y / ((int)x >> 20 | 1)) U(signed_rest, (int)y % ((int)x >> 20 | 1))
U(signed_by_same, (int)x / ((int)y >> 20 | 1)) U(signed_rest_by_same, (int)x % ((int)y >> 20 | 1))
U(tenth, x / 10) U(digit, x % 10) U(signed_digit, (int)x % 10) U(signed_eighth, (int)x / 8) U(signed_seventh, (int)x / 7)
U(rotate, x << 7 | x >> 25) U(rotate_by, x << (y & 31) | x >> (-y & 31)) U(funnel, __funnelshift_l(x, y, 9))
U(count, __popc(x)) U(leading, __clz(x)) U(first, __ffs(x)) U(reverse, __brev(x)) U(permute, __byte_perm(x, y, 0x5140))
U(high, __umulhi(x, y)) U(short_product, __umul24(x, y)) U(distance, abs((int)(x - y))) U(sad, __sad(x, y, a))
U(dot, __dp4a(x, y, a)) U(field, x >> 8 & 255) U(shift_xor, (x ^= x << 13, x ^= x >> 17, x ^ x << 5))
U(clamp, min(max((int)x, 0), (int)y)) U(choose, x & 1 ? 3 * x + 1 : x / 2) U(majority, (x & y) ^ (~x & a))
U(shuffle, __shfl_xor_sync(~0u, x, 1)) U(shuffle_up, __shfl_up_sync(~0u, x, 1)) U(ballot, __ballot_sync(~0u, x > y))
U(any, __any_sync(~0u, x > y)) U(match, __match_any_sync(~0u, x)) U(match_few, __match_any_sync(~0u, x & 3))
U(warp_sum, __reduce_add_sync(~0u, x)) U(group_count, __syncthreads_count(x > y)) U(warp_barrier, (__syncwarp(), x))
L(sum, x + y) L(product, x * y) L(shift, x << (y & 63)) L(rotate, x << 7 | x >> 57) L(least, min(x, y))
L(shift_xor, (x ^= x << 13, x ^= x >> 7, x ^ x << 17)) L(divide, y / (x >> 40 | 1)) L(rest_by_same, x % (y >> 30 | 1))
L(small_rest, (x >> 34) % (y >> 50 | 1)) L(signed_rest, (long long)x % ((long long)y >> 30 | 1)) L(rest_by_known, x % 1000000007)
L(count, __popcll(x)) L(high, __umul64hi(x, y)) L(shuffle, __shfl_xor_sync(~0u, x, 1))
L(widening, (unsigned long long)(unsigned)x * (unsigned)y + a)
