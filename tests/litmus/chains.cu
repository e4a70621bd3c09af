// Causality through a third thread, a barrier, or later writes to the same flag.
#include "cuda.h"

#define RELAY(first, before, after, last)                                      \
  LEADERS_ONLY;                                                                \
  if (WARP == 0) { *d = 1; first; SET(0); }                                    \
  if (WARP == 1) { AWAIT(0); before; after; SET(1); }                          \
  if (WARP == 2) { AWAIT(1); last; *o = *d; }

// clean 3x32: Causality order is transitive.
PROGRAM(three_blocks) { RELAY(FENCE, FENCE, , FENCE) }
// warning 3x32: A race, since the middle thread has no fence. Cards keep the order, as both ends have theirs.
PROGRAM(no_middle_fence) { RELAY(FENCE, , , FENCE) }
// race 3x32: The first link has no release.
PROGRAM(no_first_fence) { RELAY(, FENCE, , FENCE) }
// race 3x32: The last link has no acquire.
PROGRAM(no_last_fence) { RELAY(FENCE, FENCE, , ) }
// clean 2x64: The first link is within a block, and the device fence is cumulative.
PROGRAM(block_then_device) { RELAY(BLOCK_FENCE, FENCE, , FENCE) }
// clean 2x64: The same with a fence for each link.
PROGRAM(block_then_device_apart) { RELAY(BLOCK_FENCE, BLOCK_FENCE, FENCE, FENCE) }
// race 2x64: The second link leaves the block.
PROGRAM(block_then_block) { RELAY(BLOCK_FENCE, BLOCK_FENCE, , FENCE) }
// race 2x64: The device fence comes before the first link is complete.
PROGRAM(device_fence_too_early) {
  LEADERS_ONLY;
  if (WARP == 0) { *d = 1; BLOCK_FENCE; SET(0); }
  if (WARP == 1) { FENCE; AWAIT(0); BLOCK_FENCE; SET(1); }
  if (WARP == 2) { AWAIT(1); FENCE; *o = *d; }
}
// race 3x32: The first link leaves the block.
PROGRAM(narrow_first_link) { RELAY(BLOCK_FENCE, FENCE, , FENCE) }
// clean 1x96: All three are in one block.
PROGRAM(three_warps) { RELAY(BLOCK_FENCE, BLOCK_FENCE, , BLOCK_FENCE) }
// clean 2x64: The last link is within a block.
PROGRAM(device_then_block) {
  LEADERS_ONLY;
  if (WARP == 0) { *d = 1; FENCE; SET(0); }
  if (WARP == 2) { AWAIT(0); FENCE; SET(1); }
  if (WARP == 3) { AWAIT(1); BLOCK_FENCE; *o = *d; }
}
// clean 2x64: Block, device, block.
PROGRAM(four_links) {
  LEADERS_ONLY;
  if (WARP > 0) AWAIT(WARP - 1);
  if (WARP == 0) *d = 1;
  if (WARP == 1 || WARP == 2) FENCE; else BLOCK_FENCE;
  if (WARP == 3) *o = *d;
  SET(WARP);
}
// clean 90x1: A chain that is longer than an item's memory for flags.
PROGRAM(long_chain) { if (B) AWAIT(B - 1); FENCE; *d += 1; FENCE; SET(B); }
// race 90x1: One link of it has no release.
PROGRAM(long_chain_broken) { if (B) AWAIT(B - 1); FENCE; *d += 1; if (B != 77) FENCE; SET(B); }
// clean 3x1: An atomic update carries on a release.
PROGRAM(update_in_between) {
  if (B == 0) { *d = 1; FENCE; SET(0); }
  if (B == 1) { AWAIT(0); atomicAdd(f, 1); }
  if (B == 2) { while (atomicOr(f, 0) != 2) continue; FENCE; *o = *d; }
}
// race 3x1: Another thread's store ends it.
PROGRAM(store_in_between) {
  if (B == 0) { *d = 1; DEVICE_REF(*f).store(1, release); }
  if (B == 1) { while (!DEVICE_REF(*f).load(relaxed)) continue; DEVICE_REF(*f).store(2, relaxed); }
  if (B == 2) { while (DEVICE_REF(*f).load(relaxed) != 2) continue; DEVICE_REF(*f).load(acquire); *o = *d; }
}
// clean 3x1: Unless that thread acquires and releases in its turn.
PROGRAM(ordered_store_in_between) {
  if (B == 0) { *d = 1; DEVICE_REF(*f).store(1, release); }
  if (B == 1) { while (!DEVICE_REF(*f).load(acquire)) continue; DEVICE_REF(*f).store(2, release); }
  if (B == 2) { while (DEVICE_REF(*f).load(relaxed) != 2) continue; DEVICE_REF(*f).load(acquire); *o = *d; }
}
// clean 2x64: A barrier brings the block's writes before its leader's fence, and the acquire to all readers.
PROGRAM(whole_blocks) {
  if (B == 0) { d[T] = 1; __syncthreads(); if (T == 0) { FENCE; SET(0); } }
  else { if (T == 0) { AWAIT(0); FENCE; } __syncthreads(); o[T] = d[63 - T]; }
}
// clean 2x64: Each thread has its own fence, on the far side of the barrier.
PROGRAM(everyone_fences) {
  if (B == 0) { d[T] = 1; FENCE; __syncthreads(); if (T == 0) SET(0); }
  else { if (T == 0) AWAIT(0); __syncthreads(); FENCE; o[T] = d[63 - T]; }
}
// race 2x64: The leader releases only its own write.
PROGRAM(no_writers_barrier) {
  if (B == 0) { d[T] = 1; FENCE; if (T == 0) SET(0); }
  else { if (T == 0) { AWAIT(0); FENCE; } __syncthreads(); o[T] = d[63 - T]; }
}
// race 2x64: The other readers do not wait for their leader.
PROGRAM(no_readers_barrier) {
  if (B == 0) { d[T] = 1; __syncthreads(); if (T == 0) { FENCE; SET(0); } }
  else { if (T == 0) AWAIT(0); FENCE; o[T] = d[63 - T]; }
}
// race 2x64: A barrier's scope is its block.
PROGRAM(barriers_for_fences) {
  if (B == 0) { d[T] = 1; __syncthreads(); if (T == 0) SET(0); }
  else { if (T == 0) AWAIT(0); __syncthreads(); o[T] = d[63 - T]; }
}
// race 2x64: The leader's fence comes before the barrier that brings the others' writes.
PROGRAM(leader_fences_too_early) {
  if (B == 0) { d[T] = 1; if (T == 0) FENCE; __syncthreads(); if (T == 0) SET(0); }
  else { AWAIT(0); FENCE; o[T] = d[63 - T]; }
}
// clean 2x32: __syncwarp orders memory among its lanes.
PROGRAM(whole_warps) {
  if (B == 0) { d[T] = 1; __syncwarp(); if (T == 0) { FENCE; SET(0); } }
  else { if (T == 0) { AWAIT(0); FENCE; } __syncwarp(); o[T] = d[31 - T]; }
}
// clean 2x32: So it does with a mask.
PROGRAM(half_warps) {
  if (T >= 16) return;
  if (B == 0) { d[T] = 1; __syncwarp(0xffff); if (T == 0) { FENCE; SET(0); } }
  else { if (T == 0) { AWAIT(0); FENCE; } __syncwarp(0xffff); o[T] = d[15 - T]; }
}
// race 2x32: The upper half is not in the leader's mask.
PROGRAM(half_left_out) {
  if (B == 0) { d[T] = 1; __syncwarp(T < 16 ? 0xffff : 0xffff0000); if (T == 0) { FENCE; SET(0); } }
  else { AWAIT(0); FENCE; o[T] = d[31 - T]; }
}
// race 2x32: A shuffle orders no memory.
PROGRAM(shuffle_for_a_barrier) {
  if (B == 0) { d[T] = 1; o[32 + T] = __shfl_sync(~0u, T, 0); if (T == 0) { FENCE; SET(0); } }
  else { AWAIT(0); FENCE; o[T] = d[31 - T]; }
}
// clean 2x64: A warp's barrier, its leader's fence, and then the block's barrier.
PROGRAM(warp_then_block) {
  if (B == 0) { d[T] = 1; __syncwarp(); if (T % 32 == 0) FENCE; __syncthreads(); if (T == 0) SET(0); }
  else { AWAIT(0); FENCE; o[T] = d[63 - T]; }
}
// clean 9x1: The writer waits for all eight readers.
PROGRAM(many_readers) {
  if (B < 8) { o[B] = *d; FENCE; SET(B); } else { for (int b = 0; b < 8; b++) AWAIT(b); FENCE; *d = 1; }
}
// race 9x1: It forgets one in the middle.
PROGRAM(one_reader_forgotten) {
  if (B < 8) { o[B] = *d; FENCE; SET(B); } else { for (int b = 0; b < 8; b++) if (b != 2) AWAIT(b); FENCE; *d = 1; }
}
// race 9x1: One in the middle has no release.
PROGRAM(one_reader_unfenced) {
  if (B < 8) { o[B] = *d; if (B != 2) FENCE; SET(B); } else { for (int b = 0; b < 8; b++) AWAIT(b); FENCE; *d = 1; }
}
// race 2x128: The many flags of one array say nothing of another array's.
PROGRAM(among_many_flags) {
  __shared__ int counts[128];
  if (B == 0) { if (T == 0) { *d = 1; FENCE; SET(0); } return; }
  counts[T] = 0;
  __syncthreads();
  o[T + 1] = atomicAdd(&counts[T], 1);
  o[T + 1] += atomicAdd(&counts[T], 1);
  __syncthreads();
  if (T == 0) { FENCE; AWAIT(0); *o = *d; }
}
