#include <iomanip>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <vector>

void check(cudaError_t error) {
  if (error) throw std::runtime_error(cudaGetErrorString(error));
}

template <class T>
std::unique_ptr<T, cudaError_t (*)(void *)> device_array(size_t count) {
  void *memory;
  check(cudaMalloc(&memory, count * sizeof(T)));
  return {static_cast<T *>(memory), cudaFree};
}

__global__ void pull(const float4 *body, float3 *force, int n, float softening) {
  float4 me = body[threadIdx.x];
  float3 f = make_float3(0, 0, 0);
  for (int j = 0; j < n; j++) {
    float dx = body[j].x - me.x, dy = body[j].y - me.y, r = rsqrtf(dx * dx + dy * dy + softening);
    f.x += dx * body[j].w * r * r * r, f.y += dy * body[j].w * r * r * r;
  }
  force[threadIdx.x] = f;
}

int main() {
  try {
    std::vector<float4> bodies;
    for (int i = 0; i < 24; i++) bodies.push_back(make_float4(i % 5, i / 5, 0, 1 + i % 3));
    std::vector<float3> forces(bodies.size());
    auto d_bodies = device_array<float4>(24);
    auto d_forces = device_array<float3>(24);
    check(cudaMemcpy(d_bodies.get(), bodies.data(), 24 * sizeof(float4), cudaMemcpyHostToDevice));
    pull<<<1, 24>>>(d_bodies.get(), d_forces.get(), 24, 0.25f);
    check(cudaMemcpy(forces.data(), d_forces.get(), 24 * sizeof(float3), cudaMemcpyDeviceToHost));
    std::cout << std::fixed << std::setprecision(2) << forces[0].x << ' ' << forces[23].y << '\n';
    device_array<double>(size_t(1) << 40);
  } catch (const std::exception &error) {
    std::cout << "caught: " << error.what() << '\n';
    return 3;
  }
}
