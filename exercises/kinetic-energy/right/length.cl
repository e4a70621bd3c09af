// It squares the length.
__kernel void energy(__global const float* bodies, __global float* out, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    float4 body = ((__global const float4*)bodies)[i];
    float speed = length(body.xyz);
    out[i] = body.w * speed * speed / 2;
}
