// Two loops visit the four pixels, and a warp is 4 wide and 8 high.
// launch: grid = (ceil_div(width, 4), ceil_div(height, 16)), block = (4, 16)
__global__ void turn(const float* in, float* out, int width, int height, float c, float s) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float cx = 0.5f * (width - 1), cy = 0.5f * (height - 1);
    float u = cx + c * (x - cx) + s * (y - cy);
    float v = cy - s * (x - cx) + c * (y - cy);
    float sum = 0;
    for (int dy = 0; dy < 2; dy++)
        for (int dx = 0; dx < 2; dx++) {
            int i = (int)floorf(u) + dx, j = (int)floorf(v) + dy;
            float weight = (1 - fabsf(u - i)) * (1 - fabsf(v - j));
            sum += weight * in[max(0, min(j, height - 1)) * width + max(0, min(i, width - 1))];
        }
    out[y * width + x] = sum;
}
