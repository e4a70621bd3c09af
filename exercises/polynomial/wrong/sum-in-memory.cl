// fails: tier-2. The running sum lives in global memory.
__kernel void polynomial(__global const float* x, __global const float* c, __global float* out,
                         int terms, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    float at = x[i];
    out[i] = 0;
    for (int k = 0; k < terms; k++) out[i] = out[i] * at + c[k];
}
