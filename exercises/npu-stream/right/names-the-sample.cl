// It counts tiles, and names the sample three times.
#define TILE 1024

__kernel void soften(__global const float* in, __global float* out, int n, __local float* buffer) {
    int i = get_local_id(0), tiles = (n + TILE - 1) / TILE;
    event_t coming = async_work_group_copy(buffer, in, min(n, TILE), 0), going;
    for (int t = 0; t < tiles; t++) {
        __local float* from = buffer + t % 2 * TILE;
        __local float* to = buffer + (2 + t % 2) * TILE;
        int count = min(TILE, n - t * TILE);
        wait_group_events(1, &coming);
        if (t + 1 < tiles)
            coming = async_work_group_copy(buffer + (t + 1) % 2 * TILE, in + (t + 1) * TILE, min(TILE, n - (t + 1) * TILE), 0);
        if (i < count) to[i] = from[i] * (1.5f - 0.5f * from[i] * from[i]);
        if (t > 0) wait_group_events(1, &going);
        barrier(CLK_LOCAL_MEM_FENCE);
        going = async_work_group_copy(out + t * TILE, to, count, 0);
    }
    wait_group_events(1, &going);
}
