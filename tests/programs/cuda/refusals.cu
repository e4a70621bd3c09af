// Wrong and borderline calls, each with the error that it returns. The argument chooses a group.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The second name is what cudaGetLastError then says, if that differs.
#define TRY(...) tell(#__VA_ARGS__, (__VA_ARGS__))
#define LAUNCH(...) (__VA_ARGS__, tell(#__VA_ARGS__, cudaPeekAtLastError()))
#define SHOW(value) printf("%s = %lld\n", #value, (long long)(value))
#define GROUP(name) if (!strcmp(argv[1], name))

void tell(const char *call, cudaError_t error) {
  cudaError_t last = cudaGetLastError();
  printf("%s: %s %s\n", call, cudaGetErrorName(error), last == error ? "" : cudaGetErrorName(last));
}

__device__ int variable[4];
int on_host[4];
__global__ void set(int *p) { *p = 1; }
__global__ void nothing() {}
__global__ void __launch_bounds__(64) bounded() {}
__global__ void claims(int x) { assert(x == 1); }
__global__ void traps() { __trap(); }
void not_a_kernel() {}
void calls_cuda(void *error) { *(cudaError_t *)error = cudaStreamQuery(0); }

void describe(const void *p) {
  cudaPointerAttributes a;
  TRY(cudaPointerGetAttributes(&a, p));
  printf("type %d, device %d, pointers %d %d\n", a.type, a.device, a.devicePointer == p, a.hostPointer == p);
}

void aftermath(int *d) {
  int value;
  void *more;
  cudaStream_t stream;
  cudaEvent_t event;
  cudaDeviceProp prop;
  TRY(cudaDeviceSynchronize());
  TRY(cudaGetLastError());
  TRY(cudaPeekAtLastError());
  TRY(cudaMemcpy(&value, d, 4, cudaMemcpyDeviceToHost));
  TRY(cudaMemset(d, 0, 4));
  TRY(cudaMalloc(&more, 4));
  TRY(cudaMallocHost(&more, 4));
  TRY(cudaStreamCreate(&stream));
  TRY(cudaEventCreate(&event));
  LAUNCH(nothing<<<1, 1>>>());
  TRY(cudaGetDevice(&value));
  TRY(cudaGetDeviceCount(&value));
  TRY(cudaSetDevice(0));
  TRY(cudaGetDeviceProperties(&prop, 0));
  TRY(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 0));
  TRY(cudaFree(d));
  TRY(cudaDeviceReset());
}

int main(int, char **argv) {
  setvbuf(stdout, NULL, _IONBF, 0);
  const auto in = cudaMemcpyHostToDevice, out = cudaMemcpyDeviceToHost, within = cudaMemcpyDeviceToDevice;
  int *d, *e, *pinned, *managed, *p, value, *heap = (int *)calloc(4096, 4), *heap2 = (int *)calloc(4096, 4);
  size_t size;
  unsigned flags;
  float ms;
  cudaStream_t s, t;
  cudaEvent_t a, b;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaStreamCaptureStatus status;
  const cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0}, absent = {cudaMemLocationTypeDevice, 9};
  cudaMalloc(&d, 400), cudaMalloc(&e, 4000), cudaMallocHost(&pinned, 400), cudaMallocManaged(&managed, 400);
  cudaMemset(d, 0, 400), cudaMemset(e, 0, 4000);
  cudaStreamCreate(&s), cudaStreamCreate(&t), cudaEventCreate(&a), cudaEventCreate(&b);

  GROUP("texts") {
    for (int code = 0; code <= 1000; code++)
      if (const char *name = cudaGetErrorName((cudaError_t)code); name[0] == 'c' || code == 1000)
        printf("%d %s: %s\n", code, name, cudaGetErrorString((cudaError_t)code));
  }
  GROUP("memory") {
    p = heap, TRY(cudaMalloc(&p, 0)), SHOW(p == NULL);
    p = heap, TRY(cudaMalloc(&p, 1ull << 45)), SHOW(p == NULL);
    p = heap, TRY(cudaMalloc(&p, -4)), SHOW(p == NULL);
    p = heap, TRY(cudaMallocHost(&p, 0)), SHOW(p == NULL);
    p = heap, TRY(cudaMallocManaged(&p, 0)), SHOW(p == NULL);
    p = heap, TRY(cudaMallocPitch(&p, &size, 0, 4)), SHOW(p == NULL), SHOW(size);
    TRY(cudaMalloc(NULL, 4));
    TRY(cudaMallocManaged(&p, 4, 0));
    TRY(cudaHostAlloc(&p, 4, 64));
    TRY(cudaFree(NULL));
    TRY(cudaFreeHost(NULL));
    TRY(cudaFreeAsync(NULL, s));
    TRY(cudaFree(heap));
    TRY(cudaFree(d + 1));
    TRY(cudaFree(pinned));
    TRY(cudaFreeHost(d));
    TRY(cudaFreeHost(heap));
    TRY(cudaFreeHost(managed));
    TRY(cudaHostGetDevicePointer(&p, heap, 0));
    TRY(cudaHostGetDevicePointer(&p, pinned + 1, 0)), SHOW(p - pinned);
    TRY(cudaHostGetFlags(&flags, pinned)), SHOW(flags);
    TRY(cudaHostGetFlags(&flags, heap));
    TRY(cudaHostUnregister(heap));
    TRY(cudaHostRegister(heap, 0, 0));
    TRY(cudaHostRegister(heap, 4096, 0));
    TRY(cudaHostRegister(heap, 4096, 0));
    TRY(cudaHostRegister(pinned, 400, 0));
    TRY(cudaHostUnregister(heap));
    describe(d + 1), describe(pinned), describe(managed), describe(heap), describe(NULL);
    TRY(cudaMemPrefetchAsync(d, 400, gpu, 0));
    TRY(cudaMemPrefetchAsync(managed, 400, absent, 0));
    TRY(cudaMemAdvise(d, 400, cudaMemAdviseSetReadMostly, gpu));
    TRY(cudaFree(d));
    TRY(cudaFree(d));
    TRY(cudaFreeHost(pinned));
    TRY(cudaFreeHost(pinned));
  }
  GROUP("copies") {
    TRY(cudaMemcpy(d, heap, 404, in));
    TRY(cudaMemcpy(d, heap, 4000, in));
    TRY(cudaMemcpy(heap, d + 1, 400, out));
    TRY(cudaMemcpy(d, e, 4000, within));
    TRY(cudaMemcpy(pinned, e, 4000, out));
    TRY(cudaMemcpy(managed, e, 4000, cudaMemcpyDefault));
    TRY(cudaMemcpy(NULL, NULL, 0, in));
    TRY(cudaMemcpy(NULL, heap, 4, in));
    TRY(cudaMemcpy(d, NULL, 4, in));
    TRY(cudaMemcpy(NULL, d, 4, out));
    TRY(cudaMemcpy(d, heap, 4, (cudaMemcpyKind)7));
    TRY(cudaMemset(d, 0, 404));
    TRY(cudaMemset(heap, 0, 4));
    TRY(cudaMemset(NULL, 0, 4));
    TRY(cudaMemset(NULL, 0, 0));
    TRY(cudaMemset(pinned, 0x101, 4)), SHOW(pinned[0]);
    TRY(cudaMemcpy2D(d, 8, heap, 16, 16, 2, in));
    TRY(cudaMemcpy2D(d, 100, heap, 16, 16, 5, in));
    TRY(cudaMemcpy2D(d, 100, heap, 16, 16, 0, in));
    TRY(cudaMemset2D(d, 8, 0, 16, 2));
    TRY(cudaMemcpyPeer(d, 9, e, 0, 4));
    TRY(cudaMemcpyToSymbol(variable, heap, 20));
    TRY(cudaMemcpyToSymbol(variable, heap, 8, 12));
    TRY(cudaMemcpyToSymbol(on_host, heap, 4));
    TRY(cudaMemcpyToSymbol("variable", heap, 4));
    TRY(cudaMemcpyToSymbol(&variable[0], heap, 4));
    TRY(cudaMemcpyToSymbol(variable, heap, 4, 0, out));
    TRY(cudaMemcpyToSymbol(variable, heap, 4, cudaMemcpyHostToDevice));
    TRY(cudaMemcpyToSymbol(variable, d, 4, 0, within));
    TRY(cudaMemcpyFromSymbol(heap, variable, 4, 0, in));
    TRY(cudaMemcpy(variable, heap, 4, in));
    TRY(cudaGetSymbolAddress((void **)&p, on_host));
    cudaFree(e);
    TRY(cudaMemcpy(e, heap, 4, in));
  }
  // Each kind, between each two sorts of memory. Some may crash, so a group has one kind.
  const char *kinds[] = {"host-host", "host-device", "device-host", "device-device"};
  for (int kind = 0; kind < 4; kind++) GROUP(kinds[kind]) {
      int *targets[] = {heap, pinned, managed, d}, *sources[] = {heap2, pinned + 50, managed + 50, e};
      const char *names[] = {"heap", "pinned", "managed", "device"};
      for (int to = 0; to < 4; to++)
        for (int from = 0; from < 4; from++) {
          int sent = 100 + 10 * to + from;
          cudaMemcpy(sources[from], &sent, 4, cudaMemcpyDefault);
          cudaError_t error = cudaMemcpy(targets[to], sources[from], 4, (cudaMemcpyKind)kind);
          cudaMemcpy(&value, targets[to], 4, cudaMemcpyDefault);
          printf("%s to %s: %s, copied %d\n", names[from], names[to], cudaGetErrorName(error), value == sent);
        }
    }
  GROUP("launches") {
    LAUNCH(nothing<<<1, 1025>>>());
    LAUNCH(nothing<<<1, dim3(32, 33)>>>());
    LAUNCH(nothing<<<1, dim3(1, 1, 65)>>>());
    LAUNCH(nothing<<<0, 1>>>());
    LAUNCH(nothing<<<1, 0>>>());
    LAUNCH(nothing<<<dim3(1, 65536), 1>>>());
    LAUNCH(nothing<<<-1, 1>>>());
    LAUNCH(nothing<<<1, 1, 49152>>>());
    LAUNCH(nothing<<<1, 1, 49153>>>());
    LAUNCH(bounded<<<1, 65>>>());
    TRY(cudaLaunchKernel((void *)not_a_kernel, 1, 1, NULL, 0, 0));
    TRY(cudaLaunchCooperativeKernel((void *)nothing, 100000, 256, NULL, 0, 0));
    TRY(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
    TRY(cudaFuncSetAttribute(nothing, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
    TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, nothing, 0, 0));
    TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, nothing, 2048, 0)), SHOW(value);
    TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, nothing, 32, 60000)), SHOW(value);
    TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, bounded, 128, 0)), SHOW(value);
    nothing<<<0, 1>>>();
    nothing<<<1, 1>>>();
    TRY(cudaDeviceSynchronize());
    nothing<<<0, 1>>>();
    cudaSetDevice(9);
    TRY(cudaGetLastError());
  }
  GROUP("devices") {
    cudaDeviceProp prop;
    TRY(cudaSetDevice(9));
    TRY(cudaSetDevice(-1));
    TRY(cudaGetDeviceProperties(&prop, 9));
    TRY(cudaGetDeviceProperties(NULL, 0));
    TRY(cudaGetDeviceCount(NULL));
    TRY(cudaDeviceGetAttribute(&value, (cudaDeviceAttr)0, 0));
    TRY(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 9));
    TRY(cudaDeviceCanAccessPeer(&value, 0, 0)), SHOW(value);
    TRY(cudaDeviceCanAccessPeer(&value, 0, 9));
    TRY(cudaDeviceEnablePeerAccess(0, 0));
    TRY(cudaDeviceEnablePeerAccess(9, 0));
    TRY(cudaDeviceDisablePeerAccess(0));
    TRY(cudaGetDeviceFlags(&flags)), SHOW(flags);
    TRY(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
    TRY(cudaGetDeviceFlags(&flags)), SHOW(flags);
    TRY(cudaSetDeviceFlags(1024));
    for (int limit = 0; limit < 6; limit++)
      size = 0, TRY(cudaDeviceGetLimit(&size, (cudaLimit)limit)), SHOW(size);
    TRY(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
    TRY(cudaDeviceGetLimit(&size, cudaLimitStackSize)), SHOW(size);
    TRY(cudaDeviceGetLimit(&size, (cudaLimit)77));
    TRY(cudaDeviceReset());
    TRY(cudaFree(d));
    TRY(cudaMalloc(&d, 4));
    TRY(cudaFree(d));
  }
  GROUP("events") {
    cudaEvent_t untimed;
    TRY(cudaEventQuery(a));
    TRY(cudaEventSynchronize(a));
    TRY(cudaStreamWaitEvent(s, a));
    TRY(cudaStreamQuery(s));
    TRY(cudaEventElapsedTime(&ms, a, b));
    TRY(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
    cudaEventRecord(a), cudaEventRecord(untimed), cudaDeviceSynchronize();
    TRY(cudaEventElapsedTime(&ms, a, untimed));
    TRY(cudaEventElapsedTime(&ms, a, a)), SHOW(ms == 0);
    TRY(cudaEventElapsedTime(NULL, a, a));
    TRY(cudaEventRecord(NULL));
    TRY(cudaEventDestroy(NULL));
    TRY(cudaStreamDestroy(NULL));
    TRY(cudaEventCreateWithFlags(&b, 64));
    TRY(cudaStreamCreateWithFlags(&t, 64));
    TRY(cudaStreamCreateWithPriority(&t, 1, -100));
    TRY(cudaStreamGetPriority(t, &value)), SHOW(value);
    TRY(cudaStreamGetFlags(t, &flags)), SHOW(flags);
    TRY(cudaLaunchHostFunc(s, NULL, NULL));
    cudaError_t inside;
    TRY(cudaLaunchHostFunc(s, calls_cuda, &inside));
    TRY(cudaStreamSynchronize(s));
    puts(cudaGetErrorName(inside));
  }
  GROUP("capture") {
    const auto mode = cudaStreamCaptureModeGlobal;
    TRY(cudaStreamBeginCapture(0, mode));
    TRY(cudaStreamEndCapture(s, &graph));
    TRY(cudaGraphLaunch(NULL, s));
    TRY(cudaGraphInstantiate(&exec, NULL));
#define CAPTURED(...)                                                                            \
  cudaStreamBeginCapture(s, mode), __VA_ARGS__, cudaStreamIsCapturing(s, &status), SHOW(status), \
      TRY(cudaStreamEndCapture(s, &graph)), SHOW(graph == NULL)
    CAPTURED(TRY(cudaStreamBeginCapture(s, mode)));
    CAPTURED(TRY(cudaStreamSynchronize(s)));
    CAPTURED(TRY(cudaStreamQuery(s)));
    CAPTURED(TRY(cudaDeviceSynchronize()), LAUNCH(nothing<<<1, 1, 0, s>>>()));
    CAPTURED(TRY(cudaMalloc(&p, 4)));
    CAPTURED(TRY(cudaFree(e)));
    CAPTURED(TRY(cudaMemcpy(d, heap, 4, in)));
    CAPTURED(LAUNCH(nothing<<<1, 1>>>()));
    CAPTURED(LAUNCH(nothing<<<1, 1, 0, t>>>()));
    CAPTURED(LAUNCH(nothing<<<0, 1, 0, s>>>()));
    CAPTURED(TRY(cudaMemcpyAsync(d, heap, 4, in, s)));
    CAPTURED(cudaEventRecord(a, s), TRY(cudaEventSynchronize(a)));
    CAPTURED(cudaEventRecord(b, s), cudaStreamWaitEvent(t, b), LAUNCH(nothing<<<1, 1, 0, t>>>()));
  }
  GROUP("null") { set<<<1, 1>>>(NULL), aftermath(d); }
  GROUP("far") { set<<<1, 1>>>(d + (1ll << 36)), aftermath(d); }
  GROUP("host-pointer") { set<<<1, 1>>>(heap), aftermath(d); }
  GROUP("misaligned") { set<<<1, 1>>>((int *)((char *)d + 1)), aftermath(d); }
  GROUP("assert") { claims<<<1, 1>>>(2), aftermath(d); }
  GROUP("trap") { traps<<<1, 1>>>(), aftermath(d); }
  GROUP("small-overrun") { set<<<1, 1>>>(d + 100), TRY(cudaDeviceSynchronize()); }
}
