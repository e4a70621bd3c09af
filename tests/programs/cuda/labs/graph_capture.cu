#include "lab.h"

__global__ void affine(const int *in, int *out, int a, int b) { out[threadIdx.x] = a * in[threadIdx.x] + b; }
__global__ void join(const int *x, const int *y, int *out) {
  out[threadIdx.x] = x[threadIdx.x] - y[threadIdx.x];
}
void tick(void *host) { ((int *)host)[0] += 1000; }

int main() {
  const size_t bytes = 32 * sizeof(int);
  int *host, *d, factor = 3;
  cudaStream_t main_stream, side;
  cudaEvent_t forked, joined;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  size_t nodes;
  cudaMallocHost(&host, bytes), cudaMalloc(&d, 3 * bytes);
  cudaStreamCreate(&main_stream), cudaStreamCreate(&side);
  cudaEventCreate(&forked), cudaEventCreate(&joined);
  CHECK(cudaStreamBeginCapture(main_stream, cudaStreamCaptureModeGlobal));
  CHECK(cudaMemcpyAsync(d, host, bytes, cudaMemcpyHostToDevice, main_stream));
  CHECK(cudaEventRecord(forked, main_stream));
  CHECK(cudaStreamWaitEvent(side, forked));
  affine<<<1, 32, 0, main_stream>>>(d, d + 32, factor, 1);
  affine<<<1, 32, 0, side>>>(d, d + 64, 1, 5);
  CHECK(cudaEventRecord(joined, side));
  CHECK(cudaStreamWaitEvent(main_stream, joined));
  join<<<1, 32, 0, main_stream>>>(d + 32, d + 64, d);
  CHECK(cudaMemcpyAsync(host, d, bytes, cudaMemcpyDeviceToHost, main_stream));
  CHECK(cudaLaunchHostFunc(main_stream, tick, host));
  CHECK(cudaStreamEndCapture(main_stream, &graph));
  CHECK(cudaGraphGetNodes(graph, NULL, &nodes));
  CHECK(cudaGraphInstantiate(&exec, graph, NULL, NULL, 0));
  CHECK(cudaGraphDestroy(graph));
  factor = 0;
  fill(host, 32, 14);
  for (int i = 0; i < 3; i++) CHECK(cudaGraphLaunch(exec, main_stream));
  CHECK(cudaStreamSynchronize(main_stream));
  printf("%zu nodes\n", nodes);
  show("host", host, 32);
  cudaGraphExecDestroy(exec), cudaFree(d), cudaFreeHost(host);
}
