// Both tiles are padded, and the pointers move along the rows.
#define T 16

__global__ void similarity(const float* a, const float* b, float* c, int columns, int depth) {
    __shared__ float queries[T][T + 1];
    __shared__ float documents[T][T + 1];
    int row = blockIdx.y * T + threadIdx.y, column = blockIdx.x * T + threadIdx.x;
    const float* query = a + row * depth + threadIdx.x;
    const float* document = b + (blockIdx.x * T + threadIdx.y) * depth + threadIdx.x;
    float dot = 0.0f;
    for (int t = 0; t < depth / T; t++, query += T, document += T) {
        queries[threadIdx.y][threadIdx.x] = *query;
        documents[threadIdx.y][threadIdx.x] = *document;
        __syncthreads();
        for (int k = 0; k < T; k++) dot += queries[threadIdx.y][k] * documents[threadIdx.x][k];
        __syncthreads();
    }
    c[row * columns + column] = dot;
}
