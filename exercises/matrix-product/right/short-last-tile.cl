// Flat tiles with no zeros in them: the last round is shorter.
__kernel void product(__global const float* a, __global const float* b, __global float* c,
                      int rows, int columns, int depth) {
    __local float left[256], right[256];
    int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
    bool inside = row < rows && column < columns;
    float sum = 0;
    for (int start = 0; start < depth; start += 16) {
        int count = min(16, depth - start);
        if (row < rows && x < count) left[16 * y + x] = a[row * depth + start + x];
        if (column < columns && y < count) right[16 * y + x] = b[(start + y) * columns + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (inside)
            for (int k = 0; k < count; k++) sum += left[16 * y + k] * right[16 * k + x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (inside) c[row * columns + column] = sum;
}
