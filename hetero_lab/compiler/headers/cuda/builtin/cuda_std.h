// libcu++ is the standard library under another name.
#pragma once

#include "library.h"

namespace cuda::std {
using namespace ::std;
}
