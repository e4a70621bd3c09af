// Every parameter of OpenCL's API is an integer or a pointer, so one struct carries all its calls.
#pragma once

#include <stdint.h>

struct opencl_call {
  char function[48];
  uint64_t words[14];  // one of 32 bits has anything in its upper half
  uint64_t dispatch;   // the table whose address the ICD loader expects at the start of each object
  uint64_t clock_reads;
  uint64_t made;  // set by Python, as are the rest
  int32_t status;
  int32_t again;  // whether it waits for another thread, and is to be sent once more
  int32_t watch_clock;
  double waited;
};
