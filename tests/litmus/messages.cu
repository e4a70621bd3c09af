// Message passing: one thread writes data and sets a flag, and another sees the flag and reads the data.
#include "cuda.h"

// clean 2x1: A fence before the write and one after the read make a release and an acquire pattern.
PROGRAM(both_fences) { if (B == 0) { *d = 1; FENCE; SET(0); } else { AWAIT(0); FENCE; *o = *d; } }
// clean 2x1: The same, with the reader started first.
PROGRAM(reader_first) { if (B == 1) { *d = 1; FENCE; SET(0); } else { AWAIT(0); FENCE; *o = *d; } }
// race 2x1: Relaxed atomics order nothing else.
PROGRAM(no_fences) { if (B == 0) { *d = 1; SET(0); } else { AWAIT(0); *o = *d; } }
// race 2x1: There is no release.
PROGRAM(no_release) { if (B == 0) { *d = 1; SET(0); } else { AWAIT(0); FENCE; *o = *d; } }
// race 2x1: There is no acquire.
PROGRAM(no_acquire) { if (B == 0) { *d = 1; FENCE; SET(0); } else { AWAIT(0); *o = *d; } }
// race 2x1: The fence must come before the flag.
PROGRAM(release_too_late) { if (B == 0) { *d = 1; SET(0); FENCE; } else { AWAIT(0); FENCE; *o = *d; } }
// race 2x1: The fence must come after the data.
PROGRAM(release_too_early) { if (B == 0) { FENCE; *d = 1; SET(0); } else { AWAIT(0); FENCE; *o = *d; } }
// race 2x1: The fence must come after the wait.
PROGRAM(acquire_too_early) { if (B == 0) { *d = 1; FENCE; SET(0); } else { FENCE; AWAIT(0); *o = *d; } }
// race 2x1: The read that ends the loop has no fence after it.
PROGRAM(acquire_in_the_loop) { if (B == 0) { *d = 1; FENCE; SET(0); } else { while (!IS_SET(0)) FENCE; *o = *d; } }
// race 2x1: A block's fence is not morally strong with another block's.
PROGRAM(narrow_release) { if (B == 0) { *d = 1; BLOCK_FENCE; SET(0); } else { AWAIT(0); FENCE; *o = *d; } }
// race 2x1: The same on the reader's side.
PROGRAM(narrow_acquire) { if (B == 0) { *d = 1; FENCE; SET(0); } else { AWAIT(0); BLOCK_FENCE; *o = *d; } }
// clean 2x1: The system's scope holds the device's.
PROGRAM(system_fences) {
  if (B == 0) { *d = 1; __threadfence_system(); SET(0); } else { AWAIT(0); __threadfence_system(); *o = *d; }
}
// clean 1x64: Both are in the block.
PROGRAM(block_fences) {
  if (T == 0) { *d = 1; BLOCK_FENCE; SET(0); } else if (T == 32) { AWAIT(0); BLOCK_FENCE; *o = *d; }
}
// clean 1x64: Each fence's scope holds the other thread.
PROGRAM(mixed_fences) {
  if (T == 0) { *d = 1; BLOCK_FENCE; SET(0); } else if (T == 32) { AWAIT(0); FENCE; *o = *d; }
}
// race 1x64: A block needs its release too.
PROGRAM(no_release_in_a_block) { if (T == 0) { *d = 1; SET(0); } else if (T == 32) { AWAIT(0); FENCE; *o = *d; } }
// warning 1x64: A race, which is harmless where the two share a cache.
PROGRAM(no_acquire_in_a_block) { if (T == 0) { *d = 1; FENCE; SET(0); } else if (T == 32) { AWAIT(0); *o = *d; } }
// race 1x64: A write needs the acquire wherever it is.
PROGRAM(overwrite_in_a_block) { if (T == 0) { *d = 1; FENCE; SET(0); } else if (T == 32) { AWAIT(0); *d = 2; } }
// race 2x1: Atomics of block scope are not atomic to another block.
PROGRAM(narrow_flag) {
  if (B == 0) { *d = 1; FENCE; atomicExch_block(f, 1); } else { while (!atomicOr_block(f, 0)) continue; FENCE; *o = *d; }
}
// race 2x1: The reader waits for another flag than the one that follows the data.
PROGRAM(wrong_flag) { if (B == 0) { SET(0); *d = 1; FENCE; SET(1); } else { AWAIT(0); FENCE; *o = *d; } }
// race 2x1: The second cell is written after the release.
PROGRAM(late_data) { if (B == 0) { d[0] = 1; FENCE; SET(0); d[1] = 1; } else { AWAIT(0); FENCE; *o = d[0] + d[1]; } }
// race 2x1: The reader waits for the first value, and the data comes with the second.
PROGRAM(earlier_value) {
  if (B == 0) { FENCE; atomicAdd(f, 1); *d = 1; FENCE; atomicAdd(f, 1); } else { AWAIT(0); FENCE; *o = *d; }
}
// clean 2x1: It reads only if it has seen the flag.
PROGRAM(one_look) { if (B == 0) { *d = 1; FENCE; SET(0); } else if (IS_SET(0)) { FENCE; *o = *d; } }
// race 2x1: It looks once, and reads whatever it saw.
PROGRAM(look_ignored) { if (B == 0) { *d = 1; FENCE; SET(0); } else { o[1] = IS_SET(0); FENCE; *o = *d; } }
// race 2x1: In the usual order the reader comes too early to read at all.
PROGRAM(one_early_look) { if (B == 1) { *d = 1; SET(0); } else if (IS_SET(0)) { *o = *d; } }
// race 1x64: The same between two warps.
PROGRAM(one_early_look_in_a_block) { if (T == 32) { *d = 1; SET(0); } else if (T == 0 && IS_SET(0)) { *o = *d; } }
// race 1x2: The same between the arms of an if.
PROGRAM(one_early_look_in_a_warp) { if (T == 0) { if (IS_SET(0)) *o = *d; } else { *d = 1; SET(0); } }
// race 2x1: The wait gives up.
PROGRAM(impatient) {
  if (B == 0) { *d = 1; FENCE; SET(0); } else { for (int n = 0; n < 3 && !IS_SET(0); n++) continue; FENCE; *o = *d; }
}
// clean 2x1: Volatile accesses are strong in PTX.
PROGRAM(volatile_flag) { if (B == 0) { *d = 1; FENCE; VOLATILE(*f) = 1; } else { while (!VOLATILE(*f)) continue; FENCE; *o = *d; } }
// clean 2x1: The same with one look.
PROGRAM(volatile_look) { if (B == 0) { *d = 1; FENCE; VOLATILE(*f) = 1; } else if (VOLATILE(*f)) { FENCE; *o = *d; } }
// race 2x1: Volatile is no fence.
PROGRAM(volatile_flag_alone) { if (B == 0) { *d = 1; VOLATILE(*f) = 1; } else { while (!VOLATILE(*f)) continue; *o = *d; } }
// race 2x1: A plain flag is itself a race.
PROGRAM(plain_flag) { if (B == 0) { *d = 1; FENCE; *f = 1; } else { while (!*f) continue; FENCE; *o = *d; } }
// race 2x1: So is a plain store to a flag that is read atomically.
PROGRAM(plain_store_to_flag) { if (B == 0) { *d = 1; FENCE; *f = 1; } else { AWAIT(0); FENCE; *o = *d; } }
// clean 2x1: Every access is strong. This is the pattern of NVIDIA's own guide.
PROGRAM(volatile_data) { if (B == 0) { VOLATILE(*d) = 1; FENCE; SET(0); } else { AWAIT(0); *o = VOLATILE(*d); } }
// clean 2x1: A release orders earlier reads too.
PROGRAM(read_then_overwrite) { if (B == 0) { *o = *d; FENCE; SET(0); } else { AWAIT(0); FENCE; *d = 1; } }
// race 2x1: A read needs its release as a write does.
PROGRAM(read_unreleased) { if (B == 0) { *o = *d; SET(0); } else { AWAIT(0); FENCE; *d = 1; } }
// clean 2x1: A message and its answer.
PROGRAM(ping_pong) {
  for (int round = 0; round < 3; round++) {
    while (atomicOr(f, 0) != 2 * round + B) continue;
    FENCE; *d += 1; FENCE; atomicAdd(f, 1);
  }
}
// race 2x1: The writer refills the buffer without waiting for the reader.
PROGRAM(no_acknowledgement) {
  for (int round = 1; round < 3; round++) {
    if (B == 0) { *d = round; FENCE; atomicExch(f, round); } else { while (atomicOr(f, 0) < round) continue; FENCE; o[round] = *d; }
  }
}
// clean 1x64: The flag and the data are in shared memory.
PROGRAM(shared_message) {
  __shared__ int flag, data;
  if (T == 0) flag = 0;
  __syncthreads();
  if (T == 32) { data = 1; BLOCK_FENCE; atomicExch(&flag, 1); }
  if (T == 0) { while (!atomicOr(&flag, 0)) continue; BLOCK_FENCE; *o = data; }
}
// race 1x64: Shared memory needs the fences too.
PROGRAM(shared_message_unfenced) {
  __shared__ int flag, data;
  if (T == 0) flag = 0;
  __syncthreads();
  if (T == 32) { data = 1; atomicExch(&flag, 1); }
  if (T == 0) { while (!atomicOr(&flag, 0)) continue; *o = data; }
}
// clean 2x1: A releasing store and an acquiring load.
PROGRAM(ordered_atomics) {
  if (B == 0) { *d = 1; DEVICE_REF(*f).store(1, release); } else { while (!DEVICE_REF(*f).load(acquire)) continue; *o = *d; }
}
// race 2x1: The load is relaxed.
PROGRAM(relaxed_load) {
  if (B == 0) { *d = 1; DEVICE_REF(*f).store(1, release); } else { while (!DEVICE_REF(*f).load(relaxed)) continue; *o = *d; }
}
// race 2x1: The scope is too narrow.
PROGRAM(ordered_in_a_block_only) {
  if (B == 0) { *d = 1; BLOCK_REF(*f).store(1, release); } else { while (!BLOCK_REF(*f).load(acquire)) continue; *o = *d; }
}
// clean 2x1: A releasing store pairs with a fence.
PROGRAM(store_and_fence) { if (B == 0) { *d = 1; DEVICE_REF(*f).store(1, release); } else { AWAIT(0); FENCE; *o = *d; } }
// race 2x1: A releasing store is no fence: it does nothing for a later store to another flag.
PROGRAM(release_of_another_flag) {
  if (B == 0) { *d = 1; DEVICE_REF(f[1]).store(1, release); DEVICE_REF(f[0]).store(1, relaxed); }
  else { while (!DEVICE_REF(f[0]).load(acquire)) continue; *o = *d; }
}
// race 2x1: Nor does an acquiring load do anything for an earlier load of another flag.
PROGRAM(acquire_of_another_flag) {
  if (B == 0) { *d = 1; DEVICE_REF(f[0]).store(1, release); }
  else { while (!DEVICE_REF(f[0]).load(relaxed)) continue; o[1] = DEVICE_REF(f[1]).load(acquire); *o = *d; }
}
// clean 2x1: It spins cheaply, and then acquires the same flag once.
PROGRAM(acquire_after_the_spin) {
  if (B == 0) { *d = 1; DEVICE_REF(*f).store(1, release); }
  else { while (!DEVICE_REF(*f).load(relaxed)) continue; DEVICE_REF(*f).load(acquire); *o = *d; }
}
