// The specification's status for each wrong call. Each mismatch is printed with its expected name.
#include "common.h"

#define GIVES(wanted, call) \
  if ((got = (call)) != CL_##wanted) printf("%s: %s gave %d\n", #wanted, #call, got)
#define MAKING(wanted, call) GIVES(wanted, (call) ? CL_SUCCESS : status)
#define END 0, NULL, NULL

static cl_int got;
static float host[N];

static void of_memory(cl_mem x) {
  cl_buffer_region odd = {4, 64}, past = {0, BYTES + 1};
  size_t zero[3] = {0}, wide[] = {64, 2, 1}, pixel[] = {1, 1, 1}, flat[] = {1, 1, 0};
  MAKING(INVALID_BUFFER_SIZE, clCreateBuffer(context, 0, 0, NULL, &status));
  MAKING(INVALID_BUFFER_SIZE, clCreateBuffer(context, 0, (size_t)1 << 60, NULL, &status));
  MAKING(INVALID_HOST_PTR, clCreateBuffer(context, 0, 4, host, &status));
  MAKING(INVALID_HOST_PTR, clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4, NULL, &status));
  MAKING(INVALID_VALUE, clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, NULL, &status));
  MAKING(INVALID_CONTEXT, clCreateBuffer(NULL, 0, 4, NULL, &status));
  MAKING(MISALIGNED_SUB_BUFFER_OFFSET, clCreateSubBuffer(x, 0, CL_BUFFER_CREATE_TYPE_REGION, &odd, &status));
  MAKING(INVALID_VALUE, clCreateSubBuffer(x, 0, CL_BUFFER_CREATE_TYPE_REGION, &past, &status));
  GIVES(INVALID_VALUE, clEnqueueReadBuffer(queue, x, CL_TRUE, 4, BYTES, host, END));
  GIVES(INVALID_VALUE, clEnqueueWriteBuffer(queue, x, CL_TRUE, 0, 4, NULL, END));
  GIVES(INVALID_MEM_OBJECT, clEnqueueReadBuffer(queue, NULL, CL_TRUE, 0, 4, host, END));
  GIVES(INVALID_EVENT_WAIT_LIST, clEnqueueReadBuffer(queue, x, CL_TRUE, 0, 4, host, 1, NULL, NULL));
  GIVES(MEM_COPY_OVERLAP, clEnqueueCopyBuffer(queue, x, x, 0, 4, 8, END));
  GIVES(INVALID_VALUE, clEnqueueFillBuffer(queue, x, host, 3, 0, 6, END));
  GIVES(INVALID_VALUE, clEnqueueReadBufferRect(queue, x, CL_TRUE, zero, zero, wide, 32, 0, 0, 0, host, END));
  GIVES(INVALID_VALUE, clEnqueueUnmapMemObject(queue, x, host, END));
  cl_mem shut = clCreateBuffer(context, CL_MEM_HOST_NO_ACCESS, 4, NULL, &status);
  GIVES(INVALID_OPERATION, clEnqueueReadBuffer(queue, shut, CL_TRUE, 0, 4, host, END));
  MAKING(INVALID_OPERATION, clEnqueueMapBuffer(queue, shut, CL_TRUE, CL_MAP_READ, 0, 4, END, &status));

  cl_image_format floats = {CL_RGBA, CL_FLOAT}, bytes = {CL_RGBA, CL_UNORM_INT8};
  cl_mem a = clCreateImage2D(context, 0, &floats, 2, 2, 0, NULL, &status);
  cl_mem b = clCreateImage2D(context, 0, &bytes, 2, 2, 0, NULL, &status);
  MAKING(INVALID_IMAGE_SIZE, clCreateImage2D(context, 0, &floats, 1 << 20, 1, 0, NULL, &status));
  MAKING(INVALID_IMAGE_FORMAT_DESCRIPTOR, clCreateImage2D(context, 0, NULL, 1, 1, 0, NULL, &status));
  GIVES(IMAGE_FORMAT_MISMATCH, clEnqueueCopyImage(queue, a, b, zero, zero, pixel, END));
  GIVES(INVALID_VALUE, clEnqueueReadImage(queue, a, CL_TRUE, zero, wide, 0, 0, host, END));
  GIVES(INVALID_VALUE, clEnqueueReadImage(queue, a, CL_TRUE, zero, flat, 0, 0, host, END));
  GIVES(INVALID_MEM_OBJECT, clEnqueueReadImage(queue, x, CL_TRUE, zero, pixel, 0, 0, host, END));
}

static void of_kernels(cl_mem x) {
  size_t items = 100, group = 64, huge = 1 << 20;
  cl_program unbuilt = from_source("kernel void k() {}");
  MAKING(INVALID_PROGRAM_EXECUTABLE, clCreateKernel(unbuilt, "k", &status));
  GIVES(INVALID_BUILD_OPTIONS, clBuildProgram(unbuilt, 0, NULL, "-no-such-option", NULL, NULL));
  GIVES(INVALID_OPERATION, clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
  MAKING(INVALID_KERNEL_NAME, clCreateKernel(program, "thrice", &status));
  const unsigned char *junk = (void *)host;
  MAKING(INVALID_BINARY, clCreateProgramWithBinary(context, 1, &device, &items, &junk, NULL, &status));
  GIVES(INVALID_KERNEL_ARGS, clEnqueueNDRangeKernel(queue, twice, 1, NULL, &items, NULL, END));
  GIVES(INVALID_ARG_INDEX, clSetKernelArg(twice, 2, sizeof x, &x));
  GIVES(INVALID_ARG_SIZE, clSetKernelArg(twice, 0, 4, &x));
  GIVES(INVALID_ARG_SIZE, clSetKernelArg(twice, 1, sizeof items, &items));
  GIVES(INVALID_ARG_VALUE, clSetKernelArg(twice, 1, 4, NULL));
  GIVES(INVALID_ARG_VALUE, clSetKernelArg(clCreateKernel(program, "reverse", NULL), 2, sizeof x, &x));
  launch(queue, x, END);
  GIVES(INVALID_WORK_DIMENSION, clEnqueueNDRangeKernel(queue, twice, 0, NULL, &items, NULL, END));
  GIVES(INVALID_WORK_GROUP_SIZE, clEnqueueNDRangeKernel(queue, twice, 1, NULL, &items, &group, END));
  GIVES(INVALID_WORK_GROUP_SIZE, clEnqueueNDRangeKernel(queue, twice, 1, NULL, &huge, &huge, END));
  GIVES(INVALID_COMMAND_QUEUE, clEnqueueNDRangeKernel(NULL, twice, 1, NULL, &items, NULL, END));
}

static void of_the_rest(cl_mem x) {
  cl_ulong time;
  cl_device_id found;
  GIVES(INVALID_DEVICE_TYPE, clGetDeviceIDs(platform, 0, 1, &found, NULL));
  GIVES(DEVICE_NOT_FOUND, clGetDeviceIDs(platform, CL_DEVICE_TYPE_ACCELERATOR, 1, &found, NULL));
  GIVES(INVALID_VALUE, clGetDeviceInfo(device, CL_DEVICE_NAME, 2, host, NULL));
  GIVES(INVALID_VALUE, clGetDeviceInfo(device, 0x7777, sizeof host, host, NULL));
  cl_context another = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  cl_command_queue foreign = clCreateCommandQueue(another, device, 0, &status);
  GIVES(INVALID_CONTEXT, clEnqueueReadBuffer(foreign, x, CL_TRUE, 0, 4, host, END));

  cl_event user = clCreateUserEvent(context, &status), read;
  OK(clEnqueueReadBuffer(queue, x, CL_FALSE, 0, 4, host, 1, &user, &read));
  GIVES(PROFILING_INFO_NOT_AVAILABLE, clGetEventProfilingInfo(read, CL_PROFILING_COMMAND_END, 8, &time, NULL));
  GIVES(INVALID_EVENT, clSetUserEventStatus(read, CL_COMPLETE));
  GIVES(INVALID_VALUE, clSetUserEventStatus(user, CL_RUNNING));
  OK(clSetUserEventStatus(user, -1));
  GIVES(INVALID_OPERATION, clSetUserEventStatus(user, CL_COMPLETE));
  GIVES(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &read));
  GIVES(INVALID_VALUE, clWaitForEvents(0, NULL));
}

void statuses(void) {
  cl_mem x = counting();
  of_memory(x);
  of_kernels(x);
  of_the_rest(x);
}
