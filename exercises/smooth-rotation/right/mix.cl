// A function fetches a pixel, and mix blends.
// launch: global_size = (round_up(width, 8), round_up(height, 4)), local_size = (8, 4)
float at(__global const float* in, int x, int y, int width, int height) {
    return in[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)];
}

__kernel void turn(__global const float* in, __global float* out, int width, int height, float c, float s) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    float cx = 0.5f * (width - 1), cy = 0.5f * (height - 1);
    float u = cx + c * (x - cx) + s * (y - cy);
    float v = cy - s * (x - cx) + c * (y - cy);
    int i = floor(u), j = floor(v);
    out[y * width + x] = mix(mix(at(in, i, j, width, height), at(in, i + 1, j, width, height), u - i),
                             mix(at(in, i, j + 1, width, height), at(in, i + 1, j + 1, width, height), u - i), v - j);
}
