// C that is not C++: it names a variable `new`, and casts nothing that malloc gives.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    const char* source = "kernel void count(global int* x) { x[get_global_id(0)] = get_global_id(0); }";
    size_t n = 64;
    int* new = malloc(n * sizeof(int));
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "count", NULL);
    cl_mem x = clCreateBuffer(context, CL_MEM_WRITE_ONLY, n * sizeof(int), NULL, NULL);
    clSetKernelArg(kernel, 0, sizeof x, &x);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n, NULL, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, x, CL_TRUE, 0, n * sizeof(int), new, 0, NULL, NULL);
    printf("%d\n", new[63]);
    clReleaseMemObject(x);
}
