// A helper clamps, the tile is flat, and the offsets run from -2.
float pixel(__global const float* in, int x, int y, int width, int height) {
    return in[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)];
}

__kernel void convolve(__global const float* in, __global float* out, __constant float* mask, int width, int height) {
    __local float tile[400];
    int lx = get_local_id(0), ly = get_local_id(1), x = get_global_id(0), y = get_global_id(1);
    int k = ly * 16 + lx, left = x - lx - 2, top = y - ly - 2;
    tile[k] = pixel(in, left + k % 20, top + k / 20, width, height);
    k += 256;
    if (k < 400) tile[k] = pixel(in, left + k % 20, top + k / 20, width, height);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (x < width && y < height) {
        float sum = 0.0f;
        for (int dy = -2; dy <= 2; dy++)
            for (int dx = -2; dx <= 2; dx++) sum += tile[(ly + 2 + dy) * 20 + lx + 2 + dx] * mask[(dy + 2) * 5 + dx + 2];
        out[y * width + x] = sum;
    }
}
