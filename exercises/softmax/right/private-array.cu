// A counted private array holds the row, and one function makes both trees.
template <class Combine>
__device__ float reduce(float value, Combine combine) {
    __shared__ float tree[256];
    tree[threadIdx.x] = value;
    __syncthreads();
    for (int s = blockDim.x / 2; s > 0; s /= 2) {
        if (threadIdx.x < s) tree[threadIdx.x] = combine(tree[threadIdx.x], tree[threadIdx.x + s]);
        __syncthreads();
    }
    value = tree[0];
    __syncthreads();
    return value;
}

__global__ void softmax(const float* scores, float* out, int columns) {
    float mine[8], most = -1000, sum = 0;
    int count = 0;
    for (int i = threadIdx.x; i < columns; i += blockDim.x) {
        mine[count++] = scores[blockIdx.x * columns + i];
        most = scores[blockIdx.x * columns + i] > most ? scores[blockIdx.x * columns + i] : most;
    }
    most = reduce(most, [](float a, float b) { return a > b ? a : b; });
    for (int k = 0; k < count; k++) sum += mine[k] = expf(mine[k] - most);
    sum = reduce(sum, [](float a, float b) { return a + b; });
    for (int k = 0; k < count; k++) out[blockIdx.x * columns + threadIdx.x + k * blockDim.x] = mine[k] / sum;
}
