// Counters: the last block, barriers across blocks, and atomics mixed with other accesses.
#include "cuda.h"

#define SUM_ALL for (int b = 0; b < gridDim.x; b++) *o += d[b]

// clean 8x1: Whoever draws the last ticket has seen every release.
PROGRAM(last_block) { d[B] = 1; FENCE; if (atomicAdd(f, 1) == gridDim.x - 1) { FENCE; SUM_ALL; } }
// race 8x1: No release.
PROGRAM(last_block_unreleased) { d[B] = 1; if (atomicAdd(f, 1) == gridDim.x - 1) { FENCE; SUM_ALL; } }
// warning 8x1: A race, as it has no acquire. It is the form of NVIDIA's own sample, and works on cards.
PROGRAM(last_block_unacquired) { d[B] = 1; FENCE; if (atomicAdd(f, 1) == gridDim.x - 1) SUM_ALL; }
// race 8x1: The highest block need not be the last.
PROGRAM(highest_block) { d[B] = 1; FENCE; atomicAdd(f, 1); FENCE; if (B == gridDim.x - 1) SUM_ALL; }
// race 200x1: The same, with the ticket put to another use.
PROGRAM(highest_block_with_a_ticket) { d[B] = 1; FENCE; o[B + 1] = atomicAdd(f, 1); FENCE; if (B == gridDim.x - 1) SUM_ALL; }
// race 8x1: The last but one.
PROGRAM(ticket_off_by_one) { d[B] = 1; FENCE; if (atomicAdd(f, 1) == gridDim.x - 2) { FENCE; SUM_ALL; } }
// race 8x1: Several can see the full count.
PROGRAM(count_read_again) { d[B] = 1; FENCE; atomicAdd(f, 1); if (IS_SET(0) == gridDim.x) { FENCE; SUM_ALL; } }
// clean 8x1: The last has observed every update, so its reset follows them.
PROGRAM(last_resets) { if (atomicAdd(f, 1) == gridDim.x - 1) *f = 0; }
// clean 4x32: The same with a volatile store.
PROGRAM(last_resets_volatile) { if (atomicAdd(f, 1) == 127) VOLATILE(*f) = 0; }
// race 8x1: Others are still counting.
PROGRAM(reset_too_early) { if (atomicAdd(f, 1) == 5) VOLATILE(*f) = 0; }
// race 4x32: A volatile store among updates loses some.
PROGRAM(volatile_reset) { if (I == 32) VOLATILE(*f) = 0; else atomicAdd(f, 1); }
// race 4x32: The same when the store comes first.
PROGRAM(volatile_start) { if (I == 0) VOLATILE(*f) = 0; atomicAdd(f, 1); }
// race 4x32: The same when it comes last.
PROGRAM(volatile_end) { atomicMax(f, I); if (I == 127) VOLATILE(*f) = 0; }
// race 1x64: The same in shared memory.
PROGRAM(volatile_reset_in_shared) {
  __shared__ int count;
  if (T == 0) count = 0;
  __syncthreads();
  if (T == 40) VOLATILE(count) = 0; else atomicAdd(&count, 1);
}
// race 4x1: A volatile increment is two accesses.
PROGRAM(volatile_increment) { if (B == 2) VOLATILE(*f) += 1; else atomicAdd(f, 1); }
// race 4x1: A volatile store among compare-and-swap loops.
PROGRAM(volatile_among_swaps) {
  if (B == 2) { VOLATILE(*f) = 7; return; }
  for (int old = *f, seen; (seen = atomicCAS(f, old, old + 1)) != old;) old = seen;
}
// race 4x1: Volatile alone makes nothing atomic.
PROGRAM(all_volatile) { VOLATILE(*d) += 1; }
// race 4x32: One thread zeroes the total while other blocks add to it.
PROGRAM(plain_start) { if (I == 0) *f = 0; __syncthreads(); atomicAdd(f, 1); }
// race 4x1: A plain read among updates.
PROGRAM(plain_read) { atomicAdd(f, 1); o[B] = *f; }
// clean 4x1: A volatile read is strong.
PROGRAM(volatile_read) { atomicAdd(f, 1); o[B] = VOLATILE(*f); }
// clean 4x32: Atomics alone never race.
PROGRAM(only_atomics) { atomicAdd(f, 1); atomicMax(f, I); if (I == 5) atomicExch(f, 0); }
// race 2x32: Atomics of block scope from two blocks.
PROGRAM(narrow_atomics) { atomicAdd_block(f, 1); }
// race 2x1: Both must include each other.
PROGRAM(one_narrow_atomic) { if (B) atomicAdd_block(f, 1); else atomicAdd(f, 1); }
// clean 4x32: A stale first guess costs only a retry.
PROGRAM(compare_and_swap) { for (int old = *f, seen; (seen = atomicCAS(f, old, old + 1)) != old;) old = seen; }
// clean 4x32: Each ticket is a cell of its own.
PROGRAM(append) { d[atomicAdd(f, 1)] = I; }
// race 8x1: The count is read apart from its update.
PROGRAM(append_in_two_steps) { int place = IS_SET(0); atomicAdd(f, 1); d[place] = B + 1; }
// race 8x1: A ticket says that the cell before is taken, and not that it is filled.
PROGRAM(previous_slot) { int place = atomicAdd(f, 1); FENCE; d[place] = 1 + (place ? d[place - 1] : 0); FENCE; }
// clean 8x32: Only the winner writes.
PROGRAM(election) { if (!atomicCAS(f, 0, 1)) *d = I; }
// race 8x1: The losers do not wait for the winner.
PROGRAM(losers_read) { if (!atomicCAS(f, 0, 1)) { *d = 1; FENCE; SET(1); } else { o[B + 8] = IS_SET(1); FENCE; o[B] = *d; } }
// race 8x1: Each new maximum writes its place.
PROGRAM(place_of_maximum) { if (atomicMax(f, 8 - B) < 8 - B) *d = B + 1; }

#define MEET(count, first, last) \
  __syncthreads(); if (T == 0) { first; atomicAdd(f, 1); while (VOLATILE(*f) < (count)) continue; last; } __syncthreads()

// clean 4x64: A barrier on one counter.
PROGRAM(counter_barrier) { d[I] = 1; MEET(4, FENCE, FENCE); o[I] = d[255 - I]; }
// race 4x64: It has no release.
PROGRAM(barrier_unreleased) { d[I] = 1; MEET(4, , FENCE); o[I] = d[255 - I]; }
// race 4x64: It has no acquire.
PROGRAM(barrier_unacquired) { d[I] = 1; MEET(4, FENCE, ); o[I] = d[255 - I]; }
// race 4x64: It waits for one block too few.
PROGRAM(barrier_one_short) { d[I] = 1; MEET(3, FENCE, FENCE); o[I] = d[255 - I]; }
// race 4x64: The second barrier waits for the first one's count.
PROGRAM(barrier_used_twice) { d[I] = 1; MEET(4, FENCE, FENCE); o[I] = d[255 - I]; MEET(4, FENCE, FENCE); d[I] = 2; }
// clean 4x64: The last to come resets the count, and then turns the sense.
PROGRAM(sense_reversal) {
  for (int round = 1; round < 4; round++) {
    d[(I + 64 * round) % 256] += 1;
    __syncthreads();
    if (T == 0) {
      FENCE;
      if (atomicAdd(f, 1) == 3) { VOLATILE(*f) = 0; FENCE; VOLATILE(f[1]) = round; }
      while (VOLATILE(f[1]) != round) continue;
      FENCE;
    }
    __syncthreads();
  }
}
// clean 4x64: The grid's own barrier.
PROGRAM(grid_barrier) { d[I] = 1; cooperative_groups::this_grid().sync(); o[I] = d[255 - I]; }
// race 4x64: A fence waits for nobody.
PROGRAM(fence_for_a_barrier) { d[I] = 1; FENCE; __syncthreads(); o[I] = d[255 - I]; }
// race 132x256: A barrier whose count is never raised holds only once.
PROGRAM(barrier_used_in_a_loop) {
  for (int round = 0; round < 3; round++) {
    if (T == 0) o[B] = d[(B + 1) % gridDim.x];
    MEET(gridDim.x, FENCE, FENCE);
    if (T == 0) d[B] = o[(B + 1) % gridDim.x] + 1;
    MEET(gridDim.x, FENCE, FENCE);
  }
}
// race 4x1: A link of a union-find by a volatile store: two can link the same root.
PROGRAM(volatile_link) { int root = 0; for (int up; (up = VOLATILE(f[root]));) root = up; VOLATILE(f[root]) = B + 1; }
// clean 4x32: Several may tell the others to stop.
PROGRAM(stop_flag) { for (int n = 0; n < 9 && !VOLATILE(*f); n++) if ((I + n) % 7 == 6) VOLATILE(*f) = 1; }
// clean 2x1: Each writes the turn only after it has seen its own.
PROGRAM(volatile_turns) { for (int n = 0; n < 3; n++) { while (VOLATILE(*f) != B) continue; VOLATILE(*f) = 1 - B; } }
