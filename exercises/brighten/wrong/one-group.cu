// fails: tier-1. One group does the whole picture.
// launch: grid = 1, block = 256
__global__ void brighten(const unsigned char* image, unsigned char* out, int width, int height, int amount) {
    for (int i = threadIdx.x; i < width * height; i += 256) out[i] = min(image[i] + amount, 255);
}
