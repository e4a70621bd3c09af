#include "lab.h"

template <class T, unsigned Block>
__global__ void reduce(const T *in, T *out, unsigned n) {
  extern __shared__ unsigned char raw[];
  T *part = reinterpret_cast<T *>(raw);
  unsigned t = threadIdx.x, i = blockIdx.x * Block + t;
  part[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (unsigned s = Block / 2; s; s >>= 1) {
    if (t < s) part[t] += part[t + s];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = part[0];
}

template <class T>
T total(unsigned n) {
  T *values = new T[n], *from, *to, result;
  fill(values, n, 6);
  cudaMalloc(&from, n * sizeof(T));
  cudaMalloc(&to, n * sizeof(T));
  cudaMemcpy(from, values, n * sizeof(T), cudaMemcpyHostToDevice);
  for (; n > 1; n = (n + 63) / 64) {
    reduce<T, 64><<<(n + 63) / 64, 64, 64 * sizeof(T)>>>(from, to, n);
    T *swap = from;
    from = to, to = swap;
  }
  cudaMemcpy(&result, from, sizeof(T), cudaMemcpyDeviceToHost);
  cudaFree(from), cudaFree(to);
  delete[] values;
  return result;
}

int main() { printf("%d %.1f\n", total<int>(5000), total<double>(777)); }
