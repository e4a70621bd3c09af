#include "lab.h"

__global__ void blur(const unsigned char *in, size_t in_pitch, float *out, size_t out_pitch, int w, int h) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
  int sum = 0;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++) sum += in[(y + dy) * in_pitch + x + dx];
  ((float *)((char *)out + y * out_pitch))[x] = sum / 9;
}

int main() {
  const int w = 150, h = 21;
  unsigned char image[h][w], *in;
  float result[h][w], corner[4][5], *out;
  size_t in_pitch, out_pitch;
  fill(&image[0][0], w * h, 8, 256);
  CHECK(cudaMallocPitch(&in, &in_pitch, w, h));
  CHECK(cudaMallocPitch(&out, &out_pitch, w * sizeof(float), h));
  CHECK(cudaMemcpy2D(in, in_pitch, image, w, w, h, cudaMemcpyHostToDevice));
  CHECK(cudaMemset2D(out, out_pitch, 0, w * sizeof(float), h));
  blur<<<dim3(10, 2), dim3(16, 16)>>>(in, in_pitch, out, out_pitch, w, h);
  CHECK(cudaMemcpy2D(result, sizeof result[0], out, out_pitch, w * sizeof(float), h, cudaMemcpyDeviceToHost));
  CHECK(cudaMemcpy2D(corner, sizeof corner[0], out + 3, out_pitch, sizeof corner[0], 4,
                     cudaMemcpyDeviceToHost));
  printf("pitches %zu %zu\n", in_pitch, out_pitch);
  show("blurred", &result[0][0], w * h);
  show("corner", &corner[0][0], 20);
  cudaFree(in), cudaFree(out);
}
