// Wheels that are written in Rust, such as pydantic's, need this function of Windows 10. Wine 8 lacks it.
#include <stddef.h>

__declspec(dllimport) unsigned char SystemFunction036(void *buffer, unsigned long size);  // RtlGenRandom

__declspec(dllexport) int ProcessPrng(unsigned char *buffer, size_t size) {
  return SystemFunction036(buffer, (unsigned long)size);
}
