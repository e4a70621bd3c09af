#define _GNU_SOURCE
#include "clocks.h"

#ifdef __linux__

#include <pthread.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "channel.h"
#include "wire.h"

#define SECOND INT64_C(1000000000)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int calls;  // in progress
static bool modelled;
static int64_t stopped_at, hidden, waited;
static uint64_t reads;
static _Thread_local bool watched;
static _Thread_local int64_t resumed_at;

// -1 for a clock that does not exist.
static int64_t real(clockid_t id) {
  struct timespec time;
  return syscall(SYS_clock_gettime, id, &time) ? -1 : time.tv_sec * SECOND + time.tv_nsec;
}

uint64_t hl_clocks_stop(void) {
  pthread_mutex_lock(&lock);
  if (!calls++) stopped_at = real(CLOCK_MONOTONIC);
  uint64_t so_far = reads;
  pthread_mutex_unlock(&lock);
  return so_far;
}

void hl_clocks_resume(double seconds, bool watch) {
  pthread_mutex_lock(&lock);
  if ((modelled = seconds >= 0)) waited += (int64_t)(seconds * SECOND);
  if (!--calls && modelled) hidden += real(CLOCK_MONOTONIC) - stopped_at;
  pthread_mutex_unlock(&lock);
  if ((watched = watch)) resumed_at = real(CLOCK_THREAD_CPUTIME_ID);
}

static void tell_of_reading(void) {
  struct program_reads_clock reading = {(double)(real(CLOCK_THREAD_CPUTIME_ID) - resumed_at) / SECOND};
  hl_clocks_stop();
  HL_CALL(program_reads_clock, &reading);
  hl_clocks_resume(modelled ? 0 : -1, false);
}

static int64_t shown(clockid_t id) {
  if (watched) tell_of_reading();
  pthread_mutex_lock(&lock);
  reads++;
  int64_t time = real(id);
  // A thread that waits for a card spins, so the wait counts as processor time too.
  bool of_processor = id < 0 || id == CLOCK_PROCESS_CPUTIME_ID || id == CLOCK_THREAD_CPUTIME_ID;
  if (time >= 0 && !of_processor) {
    if (calls && modelled) time -= (id == CLOCK_MONOTONIC ? time : real(CLOCK_MONOTONIC)) - stopped_at;
    time -= hidden;
  }
  if (time >= 0) time += waited;
  pthread_mutex_unlock(&lock);
  return time;
}

// Weak, since a portable program may bring its own.
__attribute__((weak)) int clock_gettime(clockid_t id, struct timespec *result) {
  int64_t time = shown(id);
  if (time < 0) return -1;
  *result = (struct timespec){time / SECOND, time % SECOND};
  return 0;
}

__attribute__((weak)) int gettimeofday(struct timeval *restrict result, void *restrict zone) {
  if (zone) *(struct timezone *)zone = (struct timezone){0};
  int64_t time = shown(CLOCK_REALTIME);
  *result = (struct timeval){time / SECOND, time % SECOND / 1000};
  return 0;
}

__attribute__((weak)) clock_t clock(void) {
  return shown(CLOCK_PROCESS_CPUTIME_ID) / (SECOND / CLOCKS_PER_SEC);
}

#else

uint64_t hl_clocks_stop(void) { return 0; }
void hl_clocks_resume(double seconds, bool watch) { (void)seconds, (void)watch; }

#endif
