// The blocks keep the starter's places, and only the threads' ids change theirs.
__device__ int place(int block, int thread) { return 32 * block + thread; }

__global__ void correct(const float* image, const float* gain, float* out, int size) {
    int row = place(blockIdx.x, threadIdx.y), col = place(blockIdx.y, threadIdx.x);
    if (row < size)
        if (col < size) *(out + row * size + col) = *(image + row * size + col) * *(gain + col);
}
