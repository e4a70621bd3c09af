// OpenMP with one thread. Its pragmas are ignored, which gives the result of a team of one.
#pragma once

#include <sys/time.h>

typedef int omp_lock_t;

static inline int omp_get_thread_num(void) { return 0; }
static inline int omp_get_num_threads(void) { return 1; }
static inline int omp_get_max_threads(void) { return 1; }
static inline int omp_get_num_procs(void) { return 1; }
static inline int omp_in_parallel(void) { return 0; }
static inline void omp_set_num_threads(int count) { (void)count; }
static inline void omp_set_dynamic(int allowed) { (void)allowed; }
static inline void omp_set_nested(int allowed) { (void)allowed; }
static inline void omp_init_lock(omp_lock_t *lock) { *lock = 0; }
static inline void omp_set_lock(omp_lock_t *lock) { *lock = 1; }
static inline void omp_unset_lock(omp_lock_t *lock) { *lock = 0; }
static inline void omp_destroy_lock(omp_lock_t *lock) { (void)lock; }

static inline double omp_get_wtick(void) { return 1e-6; }
static inline double omp_get_wtime(void) {
  struct timeval now;
  gettimeofday(&now, 0);
  return now.tv_sec + now.tv_usec * 1e-6;
}
