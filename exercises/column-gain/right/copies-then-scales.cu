// It copies the pixel, and then multiplies it where it lies.
__global__ void correct(const float* image, const float* gain, float* out, int size) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < size && col < size) {
        out[row * size + col] = image[row * size + col];
        out[row * size + col] *= gain[col];
    }
}
