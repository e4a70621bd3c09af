// The host's clocks as they would run beside a real card: the simulator's time is left out, and the modelled
// time of each wait is put in. That takes replacing the C library's functions, which is done only on Linux.
#pragma once

#include "messages.h"

#ifdef __cplusplus
extern "C" {
#endif

void hl_clocks_stop(struct cuda_call *call);
void hl_clocks_resume(const struct cuda_call *call);

#ifdef __cplusplus
}
#endif
