// fails: tier-1. One group does the whole picture.
__global__ void correct(const float* image, const float* gain, float* out, int size) {
    if (blockIdx.x || blockIdx.y) return;
    for (int row = threadIdx.y; row < size; row += 32)
        for (int col = threadIdx.x; col < size; col += 32) out[row * size + col] = image[row * size + col] * gain[col];
}
