#include <CL/cl.hpp>
