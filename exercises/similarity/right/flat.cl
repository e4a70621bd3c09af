// Flat tiles, and a function for the dot product of two rows.
float dot16(__local const float* p, __local const float* q) {
    float sum = 0;
    for (int k = 0; k < 16; k++) sum += p[k] * q[k];
    return sum;
}

__kernel void similarity(__global const float* a, __global const float* b, __global float* c,
                         int columns, int depth) {
    __local float as[16 * 16], bs[16 * 17];
    int x = get_local_id(0), y = get_local_id(1), start = 0;
    float sum = 0;
    do {
        as[16 * y + x] = a[get_global_id(1) * depth + start + x];
        bs[17 * y + x] = b[(16 * get_group_id(0) + y) * depth + start + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += dot16(as + 16 * y, bs + 17 * x);
        barrier(CLK_LOCAL_MEM_FENCE);
        start += 16;
    } while (start < depth);
    c[get_global_id(1) * columns + get_global_id(0)] = sum;
}
