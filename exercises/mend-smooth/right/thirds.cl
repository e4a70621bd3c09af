// Another order, and a product for the division.
__kernel void smooth(__global const float* x, __global float* out, int n) {
    int i = get_global_id(0);
    if (i < n) out[i] = (x[i ? i - 1 : 0] + x[i + 1 < n ? i + 1 : i]) * (1.0f / 3) + x[i] / 3;
}
