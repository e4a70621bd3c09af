// fails: tier-1. One block does the whole picture.
// launch: grid = 1, block = (8, 8)
__global__ void turn(const float* in, float* out, int width, int height, float c, float s) {
    for (int y = threadIdx.y; y < height; y += 8)
        for (int x = threadIdx.x; x < width; x += 8) {
            float cx = 0.5f * (width - 1), cy = 0.5f * (height - 1);
            float u = cx + c * (x - cx) + s * (y - cy);
            float v = cy - s * (x - cx) + c * (y - cy);
            int i = (int)floorf(u), j = (int)floorf(v);
            float across = u - i, down = v - j;
            int left = min(max(i, 0), width - 1), right = min(max(i + 1, 0), width - 1);
            int top = min(max(j, 0), height - 1), bottom = min(max(j + 1, 0), height - 1);
            float upper = (1 - across) * in[top * width + left] + across * in[top * width + right];
            float lower = (1 - across) * in[bottom * width + left] + across * in[bottom * width + right];
            out[y * width + x] = (1 - down) * upper + down * lower;
        }
}
