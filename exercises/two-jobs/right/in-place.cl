// Each warp has an arm of its own, and works on the element where it lies.
__kernel void two_jobs(__global const float* x, __global float* out, int n) {
    int me = get_local_id(0), first = 64 * get_group_id(0);
    if (me < 32) {
        int i = first + 2 * me;
        if (i >= n) return;
        out[i] = x[i];
        for (int k = 0; k < 40; k++) out[i] = 0.99f * out[i] + 0.01f;
    } else {
        int i = first + 2 * (me - 32) + 1;
        if (i >= n) return;
        out[i] = x[i];
        for (int k = 0; k < 40; k++) out[i] = out[i] - 0.02f * out[i] * out[i];
    }
}
