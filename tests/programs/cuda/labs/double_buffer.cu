#include "lab.h"

__global__ void accumulate(const int *frame, int *sum) { sum[threadIdx.x] += frame[threadIdx.x]; }

int main() {
  const int n = 100;
  int *staging, *frames[2], *sum, result[n];
  cudaStream_t copier, worker;
  cudaEvent_t copied[2], used[2];
  cudaHostAlloc(&staging, 2 * n * sizeof(int), cudaHostAllocDefault);
  cudaStreamCreateWithFlags(&copier, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&worker, cudaStreamNonBlocking);
  cudaMalloc(&sum, sizeof result);
  cudaMemsetAsync(sum, 0, sizeof result, worker);
  for (int b = 0; b < 2; b++) {
    cudaMalloc(&frames[b], sizeof result);
    cudaEventCreateWithFlags(&copied[b], cudaEventDisableTiming);
    cudaEventCreate(&used[b], cudaEventDisableTiming);
  }
  for (int frame = 0; frame < 12; frame++) {
    int b = frame % 2;
    CHECK(cudaEventSynchronize(copied[b]));
    fill(staging + b * n, n, frame);
    CHECK(cudaStreamWaitEvent(copier, used[b], 0));
    cudaMemcpyAsync(frames[b], staging + b * n, sizeof result, cudaMemcpyHostToDevice, copier);
    cudaEventRecord(copied[b], copier);
    cudaStreamWaitEvent(worker, copied[b]);
    accumulate<<<1, n, 0, worker>>>(frames[b], sum);
    cudaEventRecord(used[b], worker);
  }
  cudaMemcpyAsync(result, sum, sizeof result, cudaMemcpyDeviceToHost, worker);
  CHECK(cudaStreamSynchronize(worker));
  show("sum", result, n);
  cudaFree(frames[0]), cudaFree(frames[1]), cudaFree(sum), cudaFreeHost(staging);
}
