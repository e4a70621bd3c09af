// A function converts, and pointers stand for the indices.
__device__ float converted(float degrees) { return fmaf(degrees, 1.8f, 32.0f); }

__global__ void fahrenheit(const float* celsius, float* out) {
    unsigned i = blockIdx.x * 32 + threadIdx.x;
    *(out + i) = converted(*(celsius + i));
}
