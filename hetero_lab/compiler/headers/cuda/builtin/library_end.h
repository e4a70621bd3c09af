// Ends what library_begin.h began.
#pragma clang force_cuda_host_device end
