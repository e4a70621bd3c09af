#include <iostream>
#include <vector>

#define CHECK(call)                                                                          \
  do {                                                                                       \
    cudaError_t status = (call);                                                             \
    if (status != cudaSuccess) {                                                             \
      std::cerr << "line " << __LINE__ << ": " << cudaGetErrorString(status) << std::endl;   \
      exit(1);                                                                               \
    }                                                                                        \
  } while (0)

constexpr int TILE = 16;
constexpr int SIDE = 64;
constexpr int THREADS = 256;

__global__ void multiply(const float* a, const float* b, float* product, int n) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  int row = blockIdx.y * TILE + threadIdx.y;
  int column = blockIdx.x * TILE + threadIdx.x;
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    left[threadIdx.y][threadIdx.x] = a[row * n + start + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = b[(start + threadIdx.y) * n + column];
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
    __syncthreads();
  }
  product[row * n + column] = sum;
}

template <int Threads>
__global__ void add_up(const float* values, float* total, int count) {
  __shared__ float parts[Threads];
  int i = blockIdx.x * Threads + threadIdx.x;
  parts[threadIdx.x] = i < count ? values[i] : 0;
  __syncthreads();
  for (int half = Threads / 2; half > 0; half /= 2) {
    if (threadIdx.x < half) parts[threadIdx.x] += parts[threadIdx.x + half];
    __syncthreads();
  }
  if (threadIdx.x == 0) atomicAdd(total, parts[0]);
}

std::vector<float> filled(int count, int period) {
  std::vector<float> values;
  for (int i = 0; i < count; i++) values.push_back(i % period);
  return values;
}

float* on_device(const std::vector<float>& values) {
  float* copy;
  CHECK(cudaMalloc(&copy, values.size() * sizeof(float)));
  CHECK(cudaMemcpy(copy, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice));
  return copy;
}

std::vector<float> on_host(const float* values, int count) {
  std::vector<float> copy(count);
  CHECK(cudaMemcpy(copy.data(), values, count * sizeof(float), cudaMemcpyDeviceToHost));
  return copy;
}

std::vector<float> reference(const std::vector<float>& a, const std::vector<float>& b, int n) {
  std::vector<float> product(n * n);
  for (int row = 0; row < n; row++)
    for (int column = 0; column < n; column++)
      for (int k = 0; k < n; k++) product[row * n + column] += a[row * n + k] * b[k * n + column];
  return product;
}

int main() {
  const int count = SIDE * SIDE;
  std::vector<float> a = filled(count, 3), b = filled(count, 5);
  float* d_a = on_device(a);
  float* d_b = on_device(b);
  float* d_product = on_device(std::vector<float>(count));
  float* d_total = on_device({0});

  dim3 block(TILE, TILE), grid(SIDE / TILE, SIDE / TILE);
  multiply<<<grid, block>>>(d_a, d_b, d_product, SIDE);
  CHECK(cudaGetLastError());
  add_up<THREADS><<<(count + THREADS - 1) / THREADS, THREADS>>>(d_product, d_total, count);
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());

  std::vector<float> product = on_host(d_product, count), expected = reference(a, b, SIDE);
  float total = on_host(d_total, 1)[0];
  int wrong = 0;
  for (int i = 0; i < count; i++) {
    wrong += product[i] != expected[i];
    total -= expected[i];
  }
  std::cout << wrong << " wrong, off by " << total << std::endl;

  CHECK(cudaFree(d_a));
  CHECK(cudaFree(d_b));
  CHECK(cudaFree(d_product));
  CHECK(cudaFree(d_total));
}
