// Each work-item adds to its own cell, and the team's first adds the eight.
__kernel void csr_product(__global const int* starts, __global const int* columns,
                          __global const float* values, __global const float* x, __global float* y, int rows) {
    __local float parts[128];
    int me = get_local_id(0), row = get_global_id(0) / 8;
    parts[me] = 0;
    if (row < rows)
        for (int k = starts[row] + me % 8; k < starts[row + 1]; k += 8) parts[me] += values[k] * x[columns[k]];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (row < rows && me % 8 == 0) {
        y[row] = 0;
        for (int j = 0; j < 8; j++) y[row] += parts[me + j];
    }
}
