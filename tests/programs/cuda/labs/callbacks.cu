#include <atomic>

#include "lab.h"

struct Job {
  int *values, sum;
  std::atomic<bool> done{false};
};

__global__ void square(int *v) { v[threadIdx.x] *= v[threadIdx.x]; }

void CUDART_CB prepare(void *data) { fill(((Job *)data)->values, 50, 11); }
void CUDART_CB finish(cudaStream_t, cudaError_t status, void *data) {
  Job *job = (Job *)data;
  job->sum = status;
  for (int i = 0; i < 50; i++) job->sum += job->values[i];
  job->done = true;
}

int main() {
  Job job;
  int *d;
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaMallocHost(&job.values, 50 * sizeof(int));
  cudaMalloc(&d, 50 * sizeof(int));
  CHECK(cudaLaunchHostFunc(stream, prepare, &job));
  cudaMemcpyAsync(d, job.values, 50 * sizeof(int), cudaMemcpyHostToDevice, stream);
  square<<<1, 50, 0, stream>>>(d);
  cudaMemcpyAsync(job.values, d, 50 * sizeof(int), cudaMemcpyDeviceToHost, stream);
  CHECK(cudaStreamAddCallback(stream, finish, &job, 0));
  // The flag is all that tells the host that the copy has ended.
  for (long tries = 0; !job.done && tries < 4000000000; tries++) {
  }
  printf("sum %d, last %d\n", job.sum, job.values[49]);
  cudaFree(d), cudaFreeHost(job.values);
}
