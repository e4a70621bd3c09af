#pragma once
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call)                                                    \
  do {                                                                 \
    cudaError_t status = (call);                                       \
    if (status != cudaSuccess) {                                       \
      printf("%s at line %d\n", cudaGetErrorString(status), __LINE__); \
      exit(1);                                                         \
    }                                                                  \
  } while (0)

// Small whole numbers, so that sums of floats are exact in any order.
template <class T>
void fill(T *values, int n, unsigned seed, int limit = 10) {
  for (int i = 0; i < n; i++) values[i] = T(((seed = seed * 1664525u + 1013904223u) >> 16) % limit);
}

template <class T>
void show(const char *name, const T *values, int n) {
  unsigned hash = 0;
  for (int i = 0; i < n; i++) hash = hash * 31 + (unsigned)(long long)values[i];
  printf("%s: %g ... %g, hash %08x\n", name, (double)values[0], (double)values[n - 1], hash);
}
