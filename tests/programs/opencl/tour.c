// Right uses of each part of the API. Any OpenCL platform should pass them.
#include <pthread.h>
#include <time.h>

#include "common.h"

static void buffers(void) {
  cl_mem whole = counting(), other = clCreateBuffer(context, 0, BYTES, NULL, &status);
  cl_buffer_region second_half = {BYTES / 2, BYTES / 2};
  cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &second_half, &status);
  size_t items = N / 2, offset = 8;
  int n = N / 2;
  SET(twice, 0, part);
  SET(twice, 1, n);
  OK(clEnqueueNDRangeKernel(queue, twice, 1, &offset, &items, NULL, 0, NULL, NULL));
  SAME(element(whole, N / 2 + 7), N / 2 + 7);
  SAME(element(whole, N / 2 + 8), N + 16);

  float pattern[] = {-1, -2}, box[2][4] = {{0}};
  OK(clEnqueueFillBuffer(queue, other, pattern, sizeof pattern, 0, BYTES, 0, NULL, NULL));
  size_t zero[3] = {0}, from[] = {4, N / 8 + 1, 0}, to[] = {8, 2, 0}, size[] = {8, 2, 1};
  OK(clEnqueueCopyBufferRect(queue, whole, other, from, to, size, 16, 0, 40, 0, 0, NULL, NULL));
  OK(clEnqueueReadBufferRect(queue, other, CL_TRUE, to, zero, size, 40, 0, 16, 0, box, 0, NULL, NULL));
  SAME(box[0][1], N / 2 + 6);
  SAME(box[0][2], 0);
  SAME(box[1][0], N + 18);
  SAME(element(other, 24), -1);
  OK(clEnqueueWriteBufferRect(queue, other, CL_TRUE, zero, zero, size, 0, 0, 16, 0, box, 0, NULL, NULL));
  OK(clEnqueueCopyBuffer(queue, other, other, 8, 400, 8, 0, NULL, NULL));
  SAME(element(other, 100), N + 18);
  OK(clEnqueueMigrateMemObjects(queue, 1, &other, 0, 0, NULL, NULL));
  OK(clReleaseMemObject(whole));  // its part keeps it alive
  SAME(element(part, 0), N / 2);
  OK(clReleaseMemObject(part));
  OK(clReleaseMemObject(other));
}

static void mapping(void) {
  static float own[N];
  cl_mem pinned = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, BYTES, NULL, &status);
  cl_mem used = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, own, &status);
  float *p = clEnqueueMapBuffer(queue, pinned, CL_TRUE, CL_MAP_WRITE, 0, BYTES, 0, NULL, NULL, &status);
  for (int i = 0; i < N; i++) p[i] = 3;
  OK(clEnqueueWriteBuffer(queue, used, CL_FALSE, 0, BYTES, p, 0, NULL, NULL));
  launch(queue, used, 0, NULL, NULL);
  OK(clEnqueueReadBuffer(queue, used, CL_FALSE, 0, BYTES, p, 0, NULL, NULL));
  OK(clEnqueueUnmapMemObject(queue, pinned, p, 0, NULL, NULL));
  launch(queue, pinned, 0, NULL, NULL);
  // A mapping that the host never looks at changes nothing.
  p = clEnqueueMapBuffer(queue, pinned, CL_FALSE, CL_MAP_WRITE, 0, BYTES, 0, NULL, NULL, &status);
  OK(clEnqueueUnmapMemObject(queue, pinned, p, 0, NULL, NULL));
  SAME(element(pinned, N - 1), 12);

  cl_event mapped;
  p = clEnqueueMapBuffer(queue, used, CL_FALSE, CL_MAP_READ, 16, 16, 0, NULL, &mapped, &status);
  OK(clWaitForEvents(1, &mapped));
  SAME(p - own, 4);
  SAME(own[5], 6);
  OK(clEnqueueUnmapMemObject(queue, used, p, 0, NULL, NULL));
  OK(clFinish(queue));
  OK(clReleaseEvent(mapped));
  OK(clReleaseMemObject(pinned));
  OK(clReleaseMemObject(used));
}

static void images(void) {
  unsigned char padded[2][4][4] = {{{1}, {2}, {3}}, {{4}, {5}, {6}}}, back[2][3][4];
  cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
  cl_image_desc flat = {CL_MEM_OBJECT_IMAGE2D, 3, 2};
  cl_mem in = clCreateImage2D(context, CL_MEM_COPY_HOST_PTR, &format, 3, 2, 16, padded, &status);
  cl_mem out = clCreateImage(context, 0, &format, &flat, NULL, &status);
  cl_sampler edge = clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, &status);
  cl_kernel shift = clCreateKernel(program, "shift", &status);
  size_t zero[3] = {0}, all[] = {3, 2, 1}, corner[] = {0, 1, 0}, one[] = {1, 1, 1}, pitch;
  SET(shift, 0, in);
  SET(shift, 1, out);
  SET(shift, 2, edge);
  OK(clEnqueueNDRangeKernel(queue, shift, 2, NULL, all, NULL, 0, NULL, NULL));
  OK(clEnqueueFillImage(queue, out, (float[]){0.2f, 2, -1, 1}, corner, one, 0, NULL, NULL));
  OK(clEnqueueCopyImage(queue, in, out, corner, zero, one, 0, NULL, NULL));
  OK(clEnqueueReadImage(queue, out, CL_TRUE, zero, all, 0, 0, back, 0, NULL, NULL));
  SAME(memcmp(back, (unsigned char[6][4]){{4}, {3}, {3}, {51, 255, 0, 255}, {6}, {6}}, sizeof back), 0);

  cl_mem bytes = clCreateBuffer(context, 0, sizeof back, NULL, &status);
  OK(clEnqueueCopyImageToBuffer(queue, out, bytes, zero, all, 0, 0, NULL, NULL));
  OK(clEnqueueCopyBufferToImage(queue, bytes, in, 12, zero, one, 0, NULL, NULL));
  unsigned char *p =
      clEnqueueMapImage(queue, in, CL_TRUE, CL_MAP_READ, zero, all, &pitch, NULL, 0, NULL, NULL, &status);
  SAME(p[0], 51);
  SAME(p[pitch + 4], 5);
  OK(clEnqueueUnmapMemObject(queue, in, p, 0, NULL, NULL));
  OK(clGetImageInfo(out, CL_IMAGE_HEIGHT, sizeof pitch, &pitch, NULL));
  SAME(pitch, 2);
  OK(clReleaseKernel(shift) | clReleaseSampler(edge));
  OK(clReleaseMemObject(in) | clReleaseMemObject(out) | clReleaseMemObject(bytes));
}

static volatile int called, destroyed;

static void CL_CALLBACK on_complete(cl_event event, cl_int state, void *data) {
  cl_command_type type;
  OK(clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
  called = type == CL_COMMAND_READ_BUFFER && state == CL_COMPLETE ? *(float *)data : -1;
}

static void CL_CALLBACK on_destroyed(cl_mem memory, void *data) { destroyed = 1; }

static cl_int state_of(cl_event event) {
  cl_int state;
  OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
  return state;
}

static void events(void) {
  cl_mem x = counting();
  cl_event go = clCreateUserEvent(context, &status), sent, ran, read;
  float value = 1, result = 0;
  OK(clEnqueueWriteBuffer(queue, x, CL_FALSE, 0, sizeof value, &value, 1, &go, &sent));
  launch(queue, x, 0, NULL, &ran);
  OK(clEnqueueReadBuffer(queue, x, CL_FALSE, 0, sizeof result, &result, 0, NULL, &read));
  OK(clSetEventCallback(read, CL_COMPLETE, on_complete, &result));
  OK(clSetMemObjectDestructorCallback(x, on_destroyed, NULL));
  OK(clReleaseEvent(read) | clReleaseMemObject(x) | clFlush(queue));
  SAME(state_of(ran) > CL_RUNNING && state_of(ran) > CL_RUNNING && !called && !destroyed, 1);
  value = 21;  // the write has not begun
  OK(clSetUserEventStatus(go, CL_COMPLETE));
  while (!called || !destroyed) continue;
  SAME(called, 42);

  cl_ulong times[4];
  while (state_of(ran) != CL_COMPLETE) continue;
  for (int i = 0; i < 4; i++)
    OK(clGetEventProfilingInfo(ran, CL_PROFILING_COMMAND_QUEUED + i, sizeof *times, times + i, NULL));
  SAME(times[0] <= times[1] && times[1] <= times[2] && times[2] < times[3], 1);
  OK(clReleaseEvent(go) | clReleaseEvent(sent) | clReleaseEvent(ran));
}

static void *set_soon(void *event) {
  struct timespec first, now;
  clock_gettime(CLOCK_MONOTONIC, &first);
  do clock_gettime(CLOCK_MONOTONIC, &now);
  while ((now.tv_sec - first.tv_sec) * 1e9 + now.tv_nsec - first.tv_nsec < 2e6);
  OK(clSetUserEventStatus(event, CL_COMPLETE));
  return NULL;
}

static void threads(void) {
  cl_event go = clCreateUserEvent(context, &status);
  cl_mem x = counting();
  pthread_t other;
  launch(queue, x, 1, &go, NULL);
  pthread_create(&other, NULL, set_soon, go);
  SAME(element(x, 3), 6);
  pthread_join(other, NULL);
  OK(clReleaseEvent(go) | clReleaseMemObject(x));
}

static void out_of_order(void) {
  cl_queue_properties loose[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
  cl_command_queue any = clCreateCommandQueueWithProperties(context, device, loose, &status);
  cl_mem x = counting(), y = counting();
  cl_event first, marker;
  launch(any, x, 0, NULL, &first);
  launch(any, y, 0, NULL, NULL);
  launch(any, x, 1, &first, NULL);
  OK(clEnqueueBarrierWithWaitList(any, 0, NULL, NULL));
  launch(any, y, 0, NULL, NULL);
  launch(any, x, 0, NULL, NULL);
  OK(clEnqueueMarkerWithWaitList(any, 0, NULL, &marker));
  OK(clFlush(any));
  OK(clEnqueueBarrierWithWaitList(queue, 1, &marker, NULL));
  SAME(element(y, 1), 4);
  SAME(element(x, 1), 8);
  OK(clReleaseEvent(first) | clReleaseEvent(marker) | clReleaseCommandQueue(any));
  OK(clReleaseMemObject(x) | clReleaseMemObject(y));
}

static float result_of(cl_program built) {
  cl_kernel kernel;
  OK(clCreateKernelsInProgram(built, 1, &kernel, NULL));
  cl_mem x = counting();
  SET(kernel, 0, x);
  OK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
  float result = element(x, 0);
  OK(clReleaseKernel(kernel) | clReleaseMemObject(x) | clReleaseProgram(built));
  return result;
}

static void programs(void) {
  cl_program header = from_source("typedef struct { float a, b; } Pair;\nfloat sum(Pair);\n");
  cl_program parts[] = {
      from_source("#include \"pair.h\"\nstatic float own(void) { return K; }\n"
                  "float sum(Pair p) { return p.a + p.b + own(); }"),
      from_source("#include \"pair.h\"\nstatic float own(void) { return K; }\n"
                  "kernel void k(global float* x) { Pair p = {x[1], own()}; x[0] = sum(p); }")};
  const char *name = "pair.h";
  OK(clCompileProgram(parts[0], 0, NULL, "-D K=10", 1, &header, &name, NULL, NULL));
  OK(clCompileProgram(parts[1], 0, NULL, "-DK=100", 1, &header, &name, NULL, NULL));
  cl_program linked = clLinkProgram(context, 0, NULL, NULL, 2, parts, NULL, NULL, &status);
  size_t size;
  OK(clGetProgramInfo(linked, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
  unsigned char *binary = malloc(size);
  OK(clGetProgramInfo(linked, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
  SAME(result_of(linked), 111);
  cl_program loaded = clCreateProgramWithBinary(context, 1, &device, &size, (void *)&binary, NULL, &status);
  OK(clBuildProgram(loaded, 0, NULL, NULL, NULL, NULL));
  SAME(result_of(loaded), 111);

  char log[4000];
  cl_program broken = from_source("kernel void k() { unheard_of = 1; }");
  SAME(clBuildProgram(broken, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
  OK(clGetProgramBuildInfo(broken, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
  SAME(!strstr(log, "unheard_of"), 0);
  OK(clReleaseProgram(header) | clReleaseProgram(parts[0]) | clReleaseProgram(parts[1]));
  OK(clReleaseProgram(broken));
}

static void kernels(void) {
  cl_kernel reverse = clCreateKernel(program, "reverse", &status), say = clCreateKernel(program, "say", &status);
  cl_mem in = counting(), out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, BYTES, NULL, &status);
  size_t items = N, group = 64;
  SET(reverse, 0, in);
  SET(reverse, 1, out);
  OK(clSetKernelArg(reverse, 2, group * sizeof(float), NULL));
  cl_kernel clone = clCloneKernel(reverse, &status);
  SET(reverse, 1, in);
  OK(clEnqueueNDRangeKernel(queue, clone, 1, NULL, &items, &group, 0, NULL, NULL));
  SAME(element(out, 65), 126);

  char text[64];
  cl_ulong bits;
  cl_uint space;
  OK(clGetKernelArgInfo(reverse, 0, CL_KERNEL_ARG_TYPE_NAME, sizeof text, text, NULL));
  SAME(strcmp(text, "float*"), 0);
  OK(clGetKernelArgInfo(reverse, 0, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof bits, &bits, NULL));
  SAME(bits, CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT);
  OK(clGetKernelArgInfo(reverse, 2, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL));
  SAME(space, CL_KERNEL_ARG_ADDRESS_LOCAL);
  OK(clGetKernelWorkGroupInfo(reverse, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bits, &bits, NULL));
  SAME(bits, 256);

  int seven = 7;
  SET(say, 0, seven);
  OK(clEnqueueTask(queue, say, 0, NULL, NULL) | clFinish(queue));
  OK(clReleaseKernel(reverse) | clReleaseKernel(clone) | clReleaseKernel(say));
  OK(clReleaseMemObject(in) | clReleaseMemObject(out));
}

static void sub_devices(void) {
  cl_device_partition_property one[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0};
  cl_device_id part, parent;
  cl_uint units;
  OK(clCreateSubDevices(device, one, 1, &part, NULL));
  OK(clGetDeviceInfo(part, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
  OK(clGetDeviceInfo(part, CL_DEVICE_PARENT_DEVICE, sizeof parent, &parent, NULL));
  SAME(units == 1 && parent == device, 1);
  cl_command_queue narrow = clCreateCommandQueue(context, part, 0, &status);
  cl_mem x = counting();
  launch(narrow, x, 0, NULL, NULL);
  OK(clFinish(narrow));
  SAME(element(x, 2), 4);
  OK(clReleaseMemObject(x) | clReleaseCommandQueue(narrow) | clReleaseDevice(part));
}

void tour(void) {
  buffers();
  mapping();
  images();
  events();
  threads();
  out_of_order();
  programs();
  kernels();
  sub_devices();
}
