// All that a kernel can use of C++'s standard library.
#pragma once

#ifndef __HL_HOSTED
#include "library_begin.h"
#endif
// clang-format off
#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <numeric>
#include <tuple>
#include <type_traits>
#include <utility>
// clang-format on
#ifndef __HL_HOSTED
#include "library_end.h"
#endif
