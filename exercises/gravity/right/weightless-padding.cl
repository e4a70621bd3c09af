// A tile of vectors, which bodies without mass fill up.
__kernel void gravity(__global const float* x, __global const float* y, __global const float* mass,
                      __global float* ax, __global float* ay, int first, int count, int n) {
    __local float4 tile[64];
    int k = get_global_id(0), own = get_local_id(0);
    float2 here = 0, sum = 0;
    if (k < count) here = (float2)(x[first + k], y[first + k]);
    for (int t = 0; t < (n + 63) / 64; t++) {
        int j = t * 64 + own;
        tile[own] = j < n ? (float4)(x[j], y[j], mass[j], 0) : (float4)(0);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int m = 0; m < 64; m++) {
            float2 d = tile[m].xy - here;
            float r = sqrt(dot(d, d) + 0.01f);
            sum += tile[m].z * d / (r * r * r);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (k >= count) return;
    ax[k] = sum.x;
    ay[k] = sum.y;
}
