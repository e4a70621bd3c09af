// This device moves a vector in one request even without the promise of vloada_half4.
// launch: global_size = round_up(n / 4, 64), local_size = 64
__kernel void tone(__global const half* in, __global half* out, float gain, int n) {
    int i = get_global_id(0);
    if (i < n / 4) vstore_half4(gain * vload_half4(i, in) / (1 + gain * vload_half4(i, in)), i, out);
}
