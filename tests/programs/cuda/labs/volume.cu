#include "lab.h"

__global__ void stamp(cudaPitchedPtr volume, cudaExtent extent) {
  char *slice = (char *)volume.ptr + blockIdx.x * volume.pitch * extent.height;
  int *row = (int *)(slice + threadIdx.y * volume.pitch);
  row[threadIdx.x] += 100 * blockIdx.x + 10 * threadIdx.y;
}

int main() {
  const int W = 7, H = 5, D = 4;
  int host[D][H][W], box[2][2][3];
  fill(&host[0][0][0], W * H * D, 9);
  cudaExtent extent = make_cudaExtent(W * sizeof(int), H, D);
  cudaPitchedPtr volume, other;
  CHECK(cudaMalloc3D(&volume, extent));
  CHECK(cudaMalloc3D(&other, extent));
  CHECK(cudaMemset3D(other, 0, extent));
  cudaMemcpy3DParms copy = {0};
  copy.srcPtr = make_cudaPitchedPtr(host, W * sizeof(int), W, H);
  copy.dstPtr = volume, copy.extent = extent, copy.kind = cudaMemcpyHostToDevice;
  CHECK(cudaMemcpy3D(&copy));
  stamp<<<D, dim3(W, H)>>>(volume, extent);
  copy.srcPtr = volume, copy.dstPtr = other, copy.kind = cudaMemcpyDeviceToDevice;
  copy.extent = make_cudaExtent(W * sizeof(int), 3, 3);
  CHECK(cudaMemcpy3D(&copy));
  copy.srcPtr = other, copy.srcPos = make_cudaPos(2 * sizeof(int), 2, 1);
  copy.dstPtr = make_cudaPitchedPtr(box, sizeof box[0][0], 3, 2);
  copy.extent = make_cudaExtent(sizeof box[0][0], 2, 2), copy.kind = cudaMemcpyDeviceToHost;
  CHECK(cudaMemcpy3D(&copy));
  printf("pitch %zu, sizes %zu %zu\n", volume.pitch, volume.xsize, volume.ysize);
  show("box", &box[0][0][0], 12);
  cudaFree(volume.ptr), cudaFree(other.ptr);
}
