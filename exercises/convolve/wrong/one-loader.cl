// fails: tier-1. One work-item fills the whole tile.
__kernel void convolve(__global const float* in, __global float* out, __constant float* mask,
                       int width, int height) {
    __local float tile[20][20];
    int col = get_local_id(0), row = get_local_id(1);
    int left = 16 * get_group_id(0), top = 16 * get_group_id(1);
    for (int k = 0; k < 20 * 20 && row + col == 0; k++) {
        int u = clamp(left + k % 20 - 2, 0, width - 1), v = clamp(top + k / 20 - 2, 0, height - 1);
        tile[k / 20][k % 20] = in[v * width + u];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (left + col >= width || top + row >= height) return;
    float sum = 0;
    for (int j = 0; j < 5; j++)
        for (int i = 0; i < 5; i++) sum += mask[5 * j + i] * tile[row + j][col + i];
    out[(top + row) * width + left + col] = sum;
}
