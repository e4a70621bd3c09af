// Another order, with fused operations.
__kernel void product(__global const float* a, __global const float* b, __global float* c,
                      int rows, int columns, int depth) {
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    __local float a_tile[16][16], b_tile[16][16];
    float sum = 0;
    for (int start = (depth - 1) / 16 * 16; start >= 0; start -= 16) {
        a_tile[y][x] = row < rows && start + x < depth ? a[row * depth + start + x] : 0;
        b_tile[y][x] = start + y < depth && column < columns ? b[(start + y) * columns + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 15; k >= 0; k--) sum = fma(a_tile[y][k], b_tile[k][x], sum);
        barrier(CLK_LOCAL_MEM_FENCE);  // before the tiles are filled again
    }
    if (row < rows && column < columns) c[row * columns + column] = sum;
}
