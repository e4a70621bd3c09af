// All that a kernel can use of C++'s standard library.
#pragma once

#include "library_begin.h"
// clang-format off
#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <type_traits>
#include <utility>
// clang-format on
#include "library_end.h"
