// The loop's own test looks for the padding.
__kernel void ell_product(__global const int* columns, __global const float* values,
                          __global const float* x, __global float* y, int rows, int slots) {
    int row = get_global_id(0);
    if (row >= rows) return;
    float sum = 0;
    for (int at = row; at < slots * rows && columns[at] != -1; at += rows) sum = fma(values[at], x[columns[at]], sum);
    y[row] = sum;
}
