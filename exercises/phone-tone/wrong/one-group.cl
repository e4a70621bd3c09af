// fails: tier-1. One group does everything.
// launch: grid = 1, block = 64
__kernel void tone(__global const half* in, __global half* out, float gain, int n) {
    for (int i = get_local_id(0); i < n / 4; i += 64) {
        float4 v = gain * vloada_half4(i, in);
        vstorea_half4(v / (1 + v), i, out);
    }
}
