// The parameters are vectors, and the five shifted ones are added whole.
// launch: global_size = round_up(n / 4, 64), local_size = 64
__kernel void soften(__global const float4* in, __global float4* out, int n) {
    int i = get_global_id(0);
    if (4 * i < n) {
        float8 v = (float8)(in[i], in[i + 1]);
        out[i] = (v.s0123 + v.s1234 + v.s2345 + v.s3456 + v.s4567) / 5;
    }
}
