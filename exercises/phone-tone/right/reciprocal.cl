// The same curve, written another way and rounded towards 0.
// launch: grid = ceil_div(n, 256), block = 64
__kernel void tone(__global const half* in, __global half* out, float gain, int n) {
    int i = get_global_id(0);
    if (i >= n / 4) return;
    float4 v = gain * vloada_half4(i, in);
    vstorea_half4_rtz(1 - native_recip(1 + v), i, out);
}
