// Memory that lasts from launch to launch, under names that the source also gives to other memory.
__device__ int table[2] = {1, 2};

__global__ void tables(int* out, int index) {
  {
    static const int table[3] = {10, 20, 30};
    out[0] = table[index];
  }
  {
    int table[3] = {100, 200, 300};
    out[1] = table[index];
  }
  out[2] = table[index]++;
}

struct A { __device__ static int next() { static int n = 10; return ++n; } };
struct B { __device__ static int next() { static int n = 20; return ++n; } };
__device__ int next(int) { static int n = 30; return ++n; }
__device__ int next(float) { static int n = 40; return ++n; }

__global__ void counters(int* out) {
  out[0] = A::next(), out[1] = B::next(), out[2] = next(0), out[3] = next(0.0f);
}

static __device__ int launches;

template <int First> __global__ void instance(int* out) {
  static int n = First;
  out[0] = ++n, out[1] = ++launches;
}

static __device__ int total;

__global__ void one_overload(int* out) { out[0] = next(0.0f), out[1] = ++total; }
template <int Step> __global__ void one_overload_by(int* out) { out[0] = next(0.0f), out[1] = total += Step; }

static __device__ int hidden(int) { static int n = 60; return ++n; }
static __device__ int hidden(float) { static int n = 70; return ++n; }

__global__ void hidden_counters(int* out) { out[0] = hidden(0), out[1] = hidden(0.0f); }
__global__ void hidden_counter(int* out) { out[0] = hidden(0.0f); }
