// What the cases share: one device, and a few kernels.
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define N 4096
#define BYTES (N * sizeof(float))
#define SAME(got, wanted) \
  if ((got) != (wanted)) printf("line %d: %s\n", __LINE__, #got)
#define OK(call) SAME(call, CL_SUCCESS)
#define SET(kernel, index, value) OK(clSetKernelArg(kernel, index, sizeof(value), &(value)))

extern cl_platform_id platform;
extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue;
extern cl_program program;
extern cl_kernel twice;
extern cl_int status;

cl_program from_source(const char *source);
cl_mem counting(void);
void launch(cl_command_queue on, cl_mem buffer, cl_uint count, const cl_event *waits, cl_event *event);
float element(cl_mem buffer, size_t index);

void tour(void);
void statuses(void);
int mistake(const char *name);
