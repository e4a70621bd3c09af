// OpenCL's entry points. They only pass their words on, so they need none of Khronos's headers.
// A program links them in, and the ICD loader finds them in a shared library.
#include <stdlib.h>
#include <string.h>

#include "call.h"
#include "channel.h"
#include "clocks.h"
#include "system.h"

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

enum { INVALID_OPERATION = -59, PLATFORM_NOT_FOUND = -1001 };

#define EACH_0(item)
#define EACH_1(item) item(0)
#define EACH_2(item) EACH_1(item), item(1)
#define EACH_3(item) EACH_2(item), item(2)
#define EACH_4(item) EACH_3(item), item(3)
#define EACH_5(item) EACH_4(item), item(4)
#define EACH_6(item) EACH_5(item), item(5)
#define EACH_7(item) EACH_6(item), item(6)
#define EACH_8(item) EACH_7(item), item(7)
#define EACH_9(item) EACH_8(item), item(8)
#define EACH_10(item) EACH_9(item), item(9)
#define EACH_11(item) EACH_10(item), item(10)
#define EACH_12(item) EACH_11(item), item(11)
#define EACH_13(item) EACH_12(item), item(12)
#define EACH_14(item) EACH_13(item), item(13)
#define PARAMETER(n) uint64_t word##n
#define WORD(n) word##n
#define PARAMETERS(count) EACH_##count(PARAMETER)
#define WORDS(count) EACH_##count(WORD)

static void forward(struct opencl_call *call);

// The table holds the static twin. The exported name could bind to the loader's, which would call the table.
#define DOES(name, count)                                                   \
  static int32_t own_##name(PARAMETERS(count)) {                            \
    struct opencl_call call = {.function = #name, .words = {WORDS(count)}}; \
    forward(&call);                                                         \
    return call.status;                                                     \
  }                                                                         \
  EXPORTED int32_t name(PARAMETERS(count)) { return own_##name(WORDS(count)); }
#define MAKES(name, count)                                                       \
  static uint64_t own_##name(PARAMETERS(count)) {                                \
    struct opencl_call call = {.function = #name, .words = {WORDS(count)}};      \
    int32_t *status = (int32_t *)(uintptr_t)call.words[count - 1];               \
    forward(&call);                                                              \
    if (status) *status = call.status;                                           \
    return call.made;                                                            \
  }                                                                              \
  EXPORTED uint64_t name(PARAMETERS(count)) { return own_##name(WORDS(count)); }
#define OWN(name)
#define ABSENT(name)
#include "functions.h"
#undef DOES
#undef MAKES
#undef OWN
#undef ABSENT

// The `opencl` backend's worker sets this variable, or it could be offered the platform that it serves.
static int32_t platforms_for_loader(uint64_t room, uint64_t platforms, uint64_t count) {
  if (!getenv("HETERO_LAB_REAL_DEVICES")) return own_clGetPlatformIDs(room, platforms, count);
  if (count) *(uint32_t *)(uintptr_t)count = 0;
  return PLATFORM_NOT_FOUND;
}

static void *own_clGetExtensionFunctionAddress(const char *name) {
  if (!name) return NULL;
  if (!strcmp(name, "clIcdGetPlatformIDsKHR")) return platforms_for_loader;
  if (!strcmp(name, "clGetPlatformInfo")) return own_clGetPlatformInfo;
  if (!strcmp(name, "clGetKernelSubGroupInfoKHR")) return own_clGetKernelSubGroupInfoKHR;
  return NULL;
}

static void *own_clGetExtensionFunctionAddressForPlatform(void *platform, const char *name) {
  (void)platform;
  return own_clGetExtensionFunctionAddress(name);
}

static void *own_clSVMAlloc(PARAMETERS(4)) {
  struct opencl_call call = {.function = "clSVMAlloc", .words = {WORDS(4)}};
  forward(&call);
  return NULL;
}

EXPORTED int32_t clIcdGetPlatformIDsKHR(PARAMETERS(3)) { return platforms_for_loader(WORDS(3)); }
EXPORTED void *clSVMAlloc(PARAMETERS(4)) { return own_clSVMAlloc(WORDS(4)); }
EXPORTED void *clGetExtensionFunctionAddress(const char *name) {
  return own_clGetExtensionFunctionAddress(name);
}
EXPORTED void *clGetExtensionFunctionAddressForPlatform(void *platform, const char *name) {
  return own_clGetExtensionFunctionAddressForPlatform(platform, name);
}

static int32_t absent(void) { return INVALID_OPERATION; }

static void *const dispatch[] = {
#define DOES(name, count) own_##name,
#define MAKES(name, count) own_##name,
#define OWN(name) own_##name,
#define ABSENT(name) absent,
#include "functions.h"
};

static void forward(struct opencl_call *call) {
  call->dispatch = (uintptr_t)dispatch;
  do {
    if (call->again) hl_system_pause();
    call->clock_reads = hl_clocks_stop();
    HL_CALL(opencl_call, call);
    hl_clocks_resume(call->waited, call->watch_clock);
  } while (call->again);
}
