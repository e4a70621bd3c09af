// Today's C++ bindings or, with -DFIRST, the first ones.
#ifdef FIRST
#include <CL/cl.hpp>
#else
#include <CL/cl2.hpp>
#include <OpenCL/opencl.h>
#endif

#include <cstdio>

int main(int count, char **) {
  std::string source = "kernel void add(global int* x, int n) { x[get_global_id(0)] += n; }";
  cl::Context context(CL_DEVICE_TYPE_GPU);
  cl::CommandQueue queue(context);
#ifdef FIRST
  cl::Program program(context, cl::Program::Sources(1, std::make_pair(source.c_str(), source.size() + 1)));
  program.build();
  cl::make_kernel<cl::Buffer, int> add(program, "add");
#else
  cl::Program program(context, source, true);
  cl::KernelFunctor<cl::Buffer, int> add(program, "add");
#endif
  std::vector<int> x(2048, 1);
  cl::Buffer d_x(context, x.begin(), x.end(), false);
  add(cl::EnqueueArgs(queue, cl::NDRange(x.size())), d_x, 41);
#ifndef FIRST
  if (count > 1) queue.enqueueNDRangeKernel(add.getKernel(), 0, 2048, 2048);
#endif
  cl::copy(queue, d_x, x.begin(), x.end());
  std::printf("%d on %s\n", x[63], context.getInfo<CL_CONTEXT_DEVICES>()[0].getInfo<CL_DEVICE_NAME>().c_str());
}
