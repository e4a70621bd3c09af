// A work-item has 4 by 4 neighbouring results, as four vectors.
__kernel void product(__global const float* a, __global const float* b, __global float* c, int columns, int depth) {
    __local float a_tile[32][8];
    __local float4 b_tile[8][8];
    int x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * 32, top = get_group_id(1) * 32;
    float4 sums[4] = {0, 0, 0, 0};
    for (int t = 0; t < depth / 8; t++) {
        for (int row = y; row < 32; row += 8) a_tile[row][x] = a[(top + row) * depth + 8 * t + x];
        b_tile[y][x] = *(__global const float4*)(b + (8 * t + y) * columns + left + 4 * x);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 8; k++)
            for (int i = 0; i < 4; i++) sums[i] += a_tile[4 * y + i][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = 0; i < 4; i++) *(__global float4*)(c + (top + 4 * y + i) * columns + left + 4 * x) = sums[i];
}
