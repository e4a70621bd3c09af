// Each blend is a pixel plus a part of a difference, so the left pixels are named twice.
// launch: grid = (ceil_div(width, 8), ceil_div(height, 8)), block = (8, 8)
__device__ int inside(int i, int size) { return i < 0 ? 0 : i >= size ? size - 1 : i; }

__global__ void turn(const float* in, float* out, int width, int height, float c, float s) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float cx = 0.5f * (width - 1), cy = 0.5f * (height - 1);
    float u = cx + c * (x - cx) + s * (y - cy);
    float v = cy - s * (x - cx) + c * (y - cy);
    int x0 = inside(floorf(u), width), x1 = inside(floorf(u) + 1, width);
    const float *above = in + inside(floorf(v), height) * width, *below = in + inside(floorf(v) + 1, height) * width;
    float upper = above[x0] + (u - floorf(u)) * (above[x1] - above[x0]);
    float lower = below[x0] + (u - floorf(u)) * (below[x1] - below[x0]);
    out[y * width + x] = upper + (v - floorf(v)) * (lower - upper);
}
