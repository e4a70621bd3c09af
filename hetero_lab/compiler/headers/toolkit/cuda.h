// Many programs include this and use only the runtime API. There is no driver API.
#pragma once

#include "cuda_runtime.h"

#ifndef CUDA_VERSION
#define CUDA_VERSION CUDART_VERSION
#endif
