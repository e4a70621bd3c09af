// The pair is loaded above the line and again below it.
// launch: global_size = round_up(n / 2, 64), local_size = 64
__kernel void tone(__global const half* in, __global half* out, float gain, int n) {
    int i = get_global_id(0);
    if (2 * i < n) vstorea_half2(gain * vloada_half2(i, in) / (1 + gain * vloada_half2(i, in)), i, out);
}
