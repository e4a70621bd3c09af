// The host's clocks as they would run beside a real card: the simulator's time is left out, and the modelled
// time of each wait is put in. That takes replacing the C library's functions, which is done only on Linux.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// A door calls these around each call. The first gives how often a clock has been read. `seconds` is the
// modelled time of the call, or negative on hardware. With `watch`, Python hears of the next reading.
uint64_t hl_clocks_stop(void);
void hl_clocks_resume(double seconds, bool watch);

#ifdef __cplusplus
}
#endif
