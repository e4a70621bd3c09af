// fails: hidden. An entry whose value is 0 is not padding.
__kernel void ell_product(__global const int* columns, __global const float* values,
                          __global const float* x, __global float* y, int rows, int slots) {
    int row = get_global_id(0);
    if (row >= rows) return;
    float sum = 0;
    for (int slot = 0; slot < slots; slot++) {
        int column = columns[slot * rows + row];
        float value = values[slot * rows + row];
        if (value == 0) break;
        sum += value * x[column];
    }
    y[row] = sum;
}
