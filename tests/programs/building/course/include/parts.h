#pragma once

#ifdef __cplusplus
int total(const int *values, int count);
void mark_theirs(int *out);
extern "C"
#endif
    const char *greeting(void);

#ifdef __CUDACC__
extern __device__ int factor;
__device__ int scaled(int x);
#endif
