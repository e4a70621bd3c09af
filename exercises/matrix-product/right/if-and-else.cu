// It counts tiles, and each arm of a guard has a store.
#define TILE 16

__global__ void product(const float* a, const float* b, float* c, int rows, int columns, int depth) {
    __shared__ float as[TILE][TILE];
    __shared__ float bs[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
    float value = 0.0f;
    for (int t = 0; t < (depth + TILE - 1) / TILE; ++t) {
        if (row < rows && t * TILE + tx < depth) as[ty][tx] = a[row * depth + t * TILE + tx];
        else as[ty][tx] = 0.0f;
        if (col < columns && t * TILE + ty < depth) bs[ty][tx] = b[(t * TILE + ty) * columns + col];
        else bs[ty][tx] = 0.0f;
        __syncthreads();
        for (int k = 0; k < TILE; ++k) value += as[ty][k] * bs[k][tx];
        __syncthreads();
    }
    if (row >= rows || col >= columns) return;
    c[row * columns + col] = value;
}
