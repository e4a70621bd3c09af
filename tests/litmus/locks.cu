// Mutual exclusion.
#include "cuda.h"

#define LOCK(lock) while (atomicCAS(&f[lock], 0, 1)) continue
#define UNLOCK(lock) atomicExch(&f[lock], 0)

// clean 8x1: Taking it acquires, and giving it back releases.
PROGRAM(spin_lock) { LOCK(0); FENCE; *d += 1; FENCE; UNLOCK(0); }
// clean 2x64: Lanes of a warp make progress by themselves since Volta.
PROGRAM(every_thread) { LOCK(0); FENCE; *d += 1; FENCE; UNLOCK(0); }
// race 8x1: No fences.
PROGRAM(no_fences) { LOCK(0); *d += 1; UNLOCK(0); }
// race 8x1: No acquire.
PROGRAM(no_acquire) { LOCK(0); *d += 1; FENCE; UNLOCK(0); }
// race 8x1: No release.
PROGRAM(no_release) { LOCK(0); FENCE; *d += 1; UNLOCK(0); }
// race 1x64: No acquire before a write, in one block.
PROGRAM(no_acquire_in_a_block) { LEADERS_ONLY; LOCK(0); *d = T; FENCE; UNLOCK(0); }
// race 8x1: It goes on whether or not it got the lock.
PROGRAM(no_loop) { atomicCAS(f, 0, 1); FENCE; *d += 1; FENCE; UNLOCK(0); }
// race 8x1: The same, with the old value put to use.
PROGRAM(failures_only_counted) { if (atomicCAS(f, 0, 1)) atomicAdd(o, 1); FENCE; *d += 1; FENCE; UNLOCK(0); }
// race 1x128: The same between warps.
PROGRAM(no_loop_in_a_block) { LEADERS_ONLY; o[T] = atomicExch(f, 1); FENCE; *d += 1; FENCE; UNLOCK(0); }
// race 8x1: It tries only twice.
PROGRAM(two_tries) { if (atomicCAS(f, 0, 1)) o[B] = atomicCAS(f, 0, 1); FENCE; *d += 1; FENCE; UNLOCK(0); }
// race 8x1: The test is the wrong way round.
PROGRAM(test_inverted) { while (!atomicCAS(f, 0, 1)) continue; FENCE; *d += 1; FENCE; UNLOCK(0); }
// clean 8x1: Whoever fails does not go in.
PROGRAM(try_lock) { if (!atomicCAS(f, 0, 1)) { FENCE; *d += 1; FENCE; UNLOCK(0); } }
// race 8x1: Whoever fails gives back another's lock.
PROGRAM(loser_unlocks) {
  for (int n = 0; n < 3; n++) { if (!atomicCAS(f, 0, 1)) { FENCE; *d += 1; FENCE; } UNLOCK(0); }
}
// race 8x1: Two can see it free before either takes it.
PROGRAM(test_then_set) { while (IS_SET(0)) continue; SET(0); FENCE; *d += 1; FENCE; UNLOCK(0); }
// race 8x1: The same with volatile accesses.
PROGRAM(volatile_test_then_set) { while (VOLATILE(*f)) continue; VOLATILE(*f) = 1; FENCE; *d += 1; FENCE; VOLATILE(*f) = 0; }
// clean 8x1: It looks before it tries.
PROGRAM(test_and_test_and_set) {
  do { while (VOLATILE(*f)) continue; } while (atomicExch(f, 1));
  FENCE; *d += 1; FENCE; UNLOCK(0);
}
// clean 8x1: A volatile store is strong.
PROGRAM(volatile_unlock) { LOCK(0); FENCE; *d += 1; FENCE; VOLATILE(*f) = 0; }
// race 8x1: A plain one is not.
PROGRAM(plain_unlock) { LOCK(0); FENCE; *d += 1; FENCE; *f = 0; }
// race 8x1: The write comes after the unlock.
PROGRAM(write_outside) { LOCK(0); FENCE; int old = *d; FENCE; UNLOCK(0); *d = old + 1; }
// race 8x1: The read comes before the lock.
PROGRAM(read_outside) { int old = *d; LOCK(0); FENCE; *d = old + 1; FENCE; UNLOCK(0); }
// race 8x1: Two locks for one cell.
PROGRAM(two_locks) { LOCK(B % 2); FENCE; *d += 1; FENCE; UNLOCK(B % 2); }
// clean 8x1: A lock for each cell.
PROGRAM(a_lock_each) { LOCK(B % 2); FENCE; d[B % 2] += 1; FENCE; UNLOCK(B % 2); }
// clean 8x1: Nested locks, in one order.
PROGRAM(nested) { if (B % 2) LOCK(0); LOCK(1); FENCE; *d += 1; FENCE; UNLOCK(1); if (B % 2) UNLOCK(0); }
// race 2x1: The second happens to come after the first, but the lock does not cover its write.
PROGRAM(empty_section) { if (B == 0) *d = 1; LOCK(0); FENCE; UNLOCK(0); if (B == 1) *d = 2; }
// race 8x1: Block fences for a lock between blocks.
PROGRAM(narrow_fences) { LOCK(0); BLOCK_FENCE; *d += 1; BLOCK_FENCE; UNLOCK(0); }
// clean 2x128: A lock for each block, with the block's atomics and fences.
PROGRAM(block_lock) {
  LEADERS_ONLY;
  while (atomicCAS_block(&f[B], 0, 1)) continue;
  BLOCK_FENCE; d[B] += 1; BLOCK_FENCE; atomicExch_block(&f[B], 0);
}
// race 2x128: A lock in shared memory does not keep out another block.
PROGRAM(shared_lock_for_global_data) {
  __shared__ int lock;
  if (T == 0) lock = 0;
  __syncthreads();
  LEADERS_ONLY;
  while (atomicCAS(&lock, 0, 1)) continue;
  FENCE; *d += 1; FENCE; atomicExch(&lock, 0);
}
// clean 4x64: The leader holds the lock for its whole block.
PROGRAM(held_by_a_block) {
  if (T == 0) { LOCK(0); FENCE; }
  __syncthreads(); d[(T + B) % 64] += 1; __syncthreads();
  if (T == 0) { FENCE; UNLOCK(0); }
}
// race 4x64: It gives the lock back while the others are at work.
PROGRAM(given_back_early) {
  if (T == 0) { LOCK(0); FENCE; }
  __syncthreads(); d[(T + B) % 64] += 1;
  if (T == 0) { FENCE; UNLOCK(0); }
}
// clean 8x1: A ticket lock.
PROGRAM(ticket) { int mine = atomicAdd(f, 1); while (atomicAdd(f + 1, 0) != mine) continue; FENCE; *d += 1; FENCE; atomicAdd(f + 1, 1); }
// clean 8x1: Only the holder writes the turn.
PROGRAM(volatile_ticket) { int mine = atomicAdd(f, 1); while (VOLATILE(f[1]) != mine) continue; FENCE; *d += 1; FENCE; VOLATILE(f[1]) = mine + 1; }
// race 8x1: Two can draw the same ticket.
PROGRAM(ticket_not_atomic) {
  int mine = atomicAdd(f, 0); atomicExch(f, mine + 1);
  while (atomicAdd(f + 1, 0) < mine) continue;
  FENCE; *d += 1; FENCE; atomicAdd(f + 1, 1);
}
// race 8x1: A semaphore that lets two in.
PROGRAM(two_at_a_time) { int mine = atomicAdd(f, 1); while (atomicAdd(f + 1, 0) < mine - 1) continue; FENCE; *d += 1; FENCE; atomicAdd(f + 1, 1); }
// clean 2x1: Peterson's lock. CUDA's fence is sequentially consistent.
PROGRAM(peterson) {
  atomicExch(&f[B], 1); FENCE; atomicExch(&f[2], 1 - B); FENCE;
  while (IS_SET(1 - B) && IS_SET(2) == 1 - B) continue;
  FENCE; *d += 1; FENCE; UNLOCK(B);
}
// clean 8x1: Orders in place of fences.
PROGRAM(ordered_lock) { while (DEVICE_REF(*f).exchange(1, acquire)) continue; *d += 1; DEVICE_REF(*f).store(0, release); }
// race 8x1: The orders are swapped.
PROGRAM(orders_swapped) { while (DEVICE_REF(*f).exchange(1, release)) continue; *d += 1; DEVICE_REF(*f).exchange(0, acquire); }
// clean 8x1: Readers share it, and writers have it alone.
PROGRAM(readers_and_writers) {
  if (B % 4 == 3) { while (atomicCAS(f, 0, -99)) continue; FENCE; *d += 1; FENCE; atomicAdd(f, 99); return; }
  while (atomicAdd(f, 1) < 0) { atomicSub(f, 1); while (IS_SET(0) < 0) continue; }
  FENCE; o[B] = *d; FENCE; atomicSub(f, 1);
}
// race 2x1: Peterson's lock gives way before it says that it wants to enter.
PROGRAM(peterson_swapped) {
  DEVICE_REF(f[2]).store(1 - B); DEVICE_REF(f[B]).store(1);
  while (DEVICE_REF(f[1 - B]).load() && DEVICE_REF(f[2]).load() == 1 - B) continue;
  *d += 1; DEVICE_REF(f[B]).store(0);
}
