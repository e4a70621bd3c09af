// It copies each sample, and then mends it where it lies.
__kernel void clip(__global const float* sound, __global float* out, float limit, int n) {
    int i = get_global_id(0);
    while (i < n) {
        out[i] = sound[i];
        if (out[i] > limit) out[i] = limit;
        if (out[i] < -limit) out[i] = -limit;
        i += get_global_size(0);
    }
}
