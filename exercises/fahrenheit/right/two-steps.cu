// One statement multiplies, by a double, and the next adds.
__global__ void fahrenheit(const float* celsius, float* out) {
    int i = threadIdx.x + blockDim.x * blockIdx.x;
    out[i] = celsius[i] * 1.8;
    out[i] += 32;
}
