// It starts from the lowest power.
__kernel void polynomial(__global const float* x, __global const float* c, __global float* out,
                         int terms, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    float at = x[i], sum = 0, power = 1;
    for (int k = terms - 1; k >= 0; k--, power *= at) sum += c[k] * power;
    out[i] = sum;
}
