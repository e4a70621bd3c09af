// Runs the case that its argument names. A right one prints only what is wrong, and then "done".
#include "common.h"

cl_platform_id platform;
cl_device_id device;
cl_context context;
cl_command_queue queue;
cl_program program;
cl_kernel twice;
cl_int status;

static const char *kernels =
    "__kernel void twice(__global float* x, int n) {\n"
    "  int i = get_global_id(0);\n"
    "  if (i < n) x[i] *= 2;\n"
    "}\n"
    "__kernel void reverse(__global const float* restrict in, __global float* out, __local float* tile) {\n"
    "  tile[get_local_id(0)] = in[get_global_id(0)];\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  out[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];\n"
    "}\n"
    "__kernel void shift(read_only image2d_t in, write_only image2d_t out, sampler_t edge) {\n"
    "  int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
    "  write_imagef(out, at, read_imagef(in, edge, at + (int2)(1, 0)));\n"
    "}\n"
    "__kernel void say(int n) { printf(\"kernel %d\\n\", n); }\n";

cl_program from_source(const char *source) {
  cl_program made = clCreateProgramWithSource(context, 1, &source, NULL, &status);
  OK(status);
  return made;
}

cl_mem counting(void) {
  static float values[N];
  for (int i = 0; i < N; i++) values[i] = i;
  cl_mem numbers = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, &status);
  OK(status);
  return numbers;
}

void launch(cl_command_queue on, cl_mem buffer, cl_uint count, const cl_event *waits, cl_event *event) {
  size_t items = N;
  int n = N;
  SET(twice, 0, buffer);
  SET(twice, 1, n);
  OK(clEnqueueNDRangeKernel(on, twice, 1, NULL, &items, NULL, count, waits, event));
}

float element(cl_mem buffer, size_t index) {
  float value = -1;
  OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, index * sizeof value, sizeof value, &value, 0, NULL, NULL));
  return value;
}

int main(int count, char **words) {
  OK(clGetPlatformIDs(1, &platform, NULL));
  OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &status);
  program = from_source(kernels);
  OK(clBuildProgram(program, 0, NULL, "-cl-kernel-arg-info", NULL, NULL));
  twice = clCreateKernel(program, "twice", &status);
  if (!strcmp(words[count - 1], "tour"))
    tour();
  else if (!strcmp(words[count - 1], "statuses"))
    statuses();
  else if (mistake(words[count - 1]))
    return 2;
  OK(clReleaseKernel(twice));
  OK(clReleaseProgram(program));
  OK(clReleaseCommandQueue(queue));
  OK(clReleaseContext(context));
  puts("done");
}
