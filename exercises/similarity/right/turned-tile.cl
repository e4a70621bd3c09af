// The tile of b is turned as it is stored.
__kernel void similarity(__global const float* a, __global const float* b, __global float* c,
                         int columns, int depth) {
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * 16, top = get_group_id(1) * 16;
    __local float a_tile[16][16], b_tile[16][17];
    float sum = 0;
    for (int start = 0; start < depth; start += 16) {
        a_tile[y][x] = a[(top + y) * depth + start + x];
        b_tile[x][y] = b[(left + y) * depth + start + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++) sum += a_tile[y][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[(top + y) * columns + left + x] = sum;
}
