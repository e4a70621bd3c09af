// A function walks a pointer along the coefficients.
float horner(__global const float* c, __global const float* end, float at) {
    float sum = *c++;
    while (c != end) sum = mad(sum, at, *c++);
    return sum;
}

__kernel void polynomial(__global const float* x, __global const float* c, __global float* out, int terms, int n) {
    size_t i = get_global_id(0);
    if (i < n) out[i] = horner(c, c + terms, x[i]);
}
