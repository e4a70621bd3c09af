// It copies one, and then adds the other where the copy lies.
__kernel void vector_add(__global const float* a, __global const float* b, __global float* out, int n) {
    size_t i = get_global_id(0);
    if (i >= n) return;
    out[i] = a[i];
    out[i] += b[i];
}
