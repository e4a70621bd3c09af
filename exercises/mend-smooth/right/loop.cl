// A loop over the three, which adds them up in out.
__kernel void smooth(__global const float* x, __global float* out, int n) {
    int i = get_global_id(0);
    if (i < n) {
        out[i] = 0;
        for (int j = i - 1; j <= i + 1; j++) out[i] += x[clamp(j, 0, n - 1)];
        out[i] /= 3.0f;
    }
}
