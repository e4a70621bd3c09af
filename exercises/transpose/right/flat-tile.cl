// A flat tile, turned as it is stored, and a return after the barrier.
#define TILE 32

__kernel void transpose(__global const float* in, __global float* out, int width, int height) {
    __local float tile[TILE * (TILE + 1)];
    size_t x = get_global_id(0), y = get_global_id(1);
    if (x < width && y < height) tile[get_local_id(0) * (TILE + 1) + get_local_id(1)] = in[y * width + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    x = get_group_id(1) * TILE + get_local_id(0);
    y = get_group_id(0) * TILE + get_local_id(1);
    if (x >= height || y >= width) return;
    out[y * height + x] = tile[get_local_id(1) * (TILE + 1) + get_local_id(0)];
}
