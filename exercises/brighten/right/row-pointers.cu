// Pointers to the row, and ?: on the pixel itself.
// launch: grid = (ceil_div(width, 64), height), block = (64, 1)
__global__ void brighten(const unsigned char* image, unsigned char* out, int width, int height, int amount) {
    const unsigned char* from = image + blockIdx.y * width;
    unsigned char* to = out + blockIdx.y * width;
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
    if (x < width) to[x] = from[x] > 255 - amount ? 255 : from[x] + amount;
}
