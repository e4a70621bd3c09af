// OpenCL C: orders, scopes, and the flags of fences and barriers.
#define PROGRAM(name) kernel void name(global atomic_int* f, global int* d, global int* o)
#define OLD_PROGRAM(name) kernel void name(volatile global int* f, global int* d, global int* o)
#define G get_group_id(0)
#define L get_local_id(0)
#define I get_global_id(0)
#define GLOBAL CLK_GLOBAL_MEM_FENCE
#define LOCAL CLK_LOCAL_MEM_FENCE
#define SET(flag, order, scope) atomic_store_explicit(flag, 1, memory_order_##order, memory_scope_##scope)
#define AWAIT(flag, order, scope) while (!atomic_load_explicit(flag, memory_order_##order, memory_scope_##scope)) continue
#define FENCE(flags, order, scope) atomic_work_item_fence(flags, memory_order_##order, memory_scope_##scope)
#define MESSAGE(send, receive) if (I == 0) { *d = 1; send; } else if (I == get_global_size(0) - 1) { receive; *o = *d; }

// clean 2x1: A release synchronises with the acquire that reads it.
PROGRAM(release_acquire) { MESSAGE(SET(f, release, device), AWAIT(f, acquire, device)) }
// clean 2x1: The default is sequentially consistent, for the device.
PROGRAM(defaults) { MESSAGE(atomic_store(f, 1), while (!atomic_load(f)) continue) }
// race 2x1: A relaxed store.
PROGRAM(relaxed_store) { MESSAGE(SET(f, relaxed, device), AWAIT(f, acquire, device)) }
// race 2x1: A relaxed load.
PROGRAM(relaxed_load) { MESSAGE(SET(f, release, device), AWAIT(f, relaxed, device)) }
// race 1x64: A relaxed load within a group.
PROGRAM(relaxed_load_in_a_group) { MESSAGE(SET(f, release, work_group), AWAIT(f, relaxed, work_group)) }
// clean 1x64: The scope holds both.
PROGRAM(group_scope) { MESSAGE(SET(f, release, work_group), AWAIT(f, acquire, work_group)) }
// race 2x1: It does not.
PROGRAM(group_scope_across_groups) { MESSAGE(SET(f, release, work_group), AWAIT(f, acquire, work_group)) }
// race 2x1: Only the store's does.
PROGRAM(narrow_load) { MESSAGE(SET(f, release, device), AWAIT(f, acquire, work_group)) }
// clean 1x2: Both are in one sub-group.
PROGRAM(sub_group_scope) { MESSAGE(SET(f, release, sub_group), AWAIT(f, acquire, sub_group)) }
// race 1x64: They are in two.
PROGRAM(sub_group_scope_in_a_group) { MESSAGE(SET(f, release, sub_group), AWAIT(f, acquire, sub_group)) }
// clean 2x1: Fences around relaxed atomics.
PROGRAM(fences) {
  MESSAGE(FENCE(GLOBAL, release, device); SET(f, relaxed, device), AWAIT(f, relaxed, device); FENCE(GLOBAL, acquire, device))
}
// race 2x1: The fences' orders are swapped.
PROGRAM(fences_swapped) {
  MESSAGE(FENCE(GLOBAL, acquire, device); SET(f, relaxed, device), AWAIT(f, relaxed, device); FENCE(GLOBAL, release, device))
}
// race 2x1: A relaxed fence does nothing.
PROGRAM(relaxed_fence) { MESSAGE(FENCE(GLOBAL, relaxed, device); SET(f, relaxed, device), AWAIT(f, acquire, device)) }
// race 2x1: The fence is for local memory.
PROGRAM(local_fence) { MESSAGE(FENCE(LOCAL, release, device); SET(f, relaxed, device), AWAIT(f, acquire, device)) }
// race 1x64: It is for local memory even within a group.
PROGRAM(local_fence_in_a_group) { MESSAGE(FENCE(LOCAL, release, work_group); SET(f, relaxed, work_group), AWAIT(f, acquire, work_group)) }
// race 2x1: In OpenCL C, volatile data is no atomic.
PROGRAM(volatile_data) {
  if (G == 0) { *d = 1; SET(f, release, device); } else { AWAIT(f, relaxed, device); *o = *(volatile global int*)d; }
}
// clean 2x64: Happens-before is transitive across scopes.
PROGRAM(group_then_device) {
  if (I == 0) { *d = 1; SET(f, release, work_group); }
  if (I == 32) { AWAIT(f, acquire, work_group); SET(f + 1, release, device); }
  if (I == 64) { AWAIT(f + 1, acquire, device); SET(f + 2, release, work_group); }
  if (I == 96) { AWAIT(f + 2, acquire, work_group); *o = *d; }
}
// race 3x1: The middle item does not acquire.
PROGRAM(relaxed_middle) {
  if (G == 0) { *d = 1; SET(f, release, device); }
  if (G == 1) { AWAIT(f, relaxed, device); SET(f + 1, release, device); }
  if (G == 2) { AWAIT(f + 1, acquire, device); *o = *d; }
}
#define GROUPS(writers, readers)                                                       \
  if (G == 0) { d[L] = 1; barrier(writers); if (L == 0) SET(f, release, device); }     \
  else { if (L == 0) AWAIT(f, acquire, device); barrier(readers); o[L] = d[63 - L]; }
// clean 2x64: Barriers for global memory extend the message to both groups.
PROGRAM(whole_groups) { GROUPS(GLOBAL, GLOBAL) }
// race 2x64: The writers' barrier is for local memory.
PROGRAM(writers_local_barrier) { GROUPS(LOCAL, GLOBAL) }
// race 2x64: The readers' is.
PROGRAM(readers_local_barrier) { GROUPS(GLOBAL, LOCAL) }
// clean 1x64: A flag and its data in local memory.
PROGRAM(local_message) {
  local atomic_int flag;
  local int data;
  if (L == 0) atomic_init(&flag, 0);
  barrier(LOCAL);
  if (L == 32) { data = 1; FENCE(LOCAL, release, work_group); SET(&flag, relaxed, work_group); }
  if (L == 0) { AWAIT(&flag, relaxed, work_group); FENCE(LOCAL, acquire, work_group); *o = data; }
}
// clean 8x1: Each update acquires and releases.
PROGRAM(last_group) {
  d[G] = 1;
  if (atomic_fetch_add_explicit(f, 1, memory_order_acq_rel, memory_scope_device) == 7) for (int g = 0; g < 8; g++) *o += d[g];
}
// race 8x1: The updates only release.
PROGRAM(last_group_unacquired) {
  d[G] = 1;
  if (atomic_fetch_add_explicit(f, 1, memory_order_release, memory_scope_device) == 7) for (int g = 0; g < 8; g++) *o += d[g];
}
// clean 8x1: A lock on a compare-exchange.
PROGRAM(lock) {
  for (int expected = 0; !atomic_compare_exchange_weak(f, &expected, 1);) expected = 0;
  *d += 1;
  atomic_store(f, 0);
}
// race 8x1: A failure sets `expected` to 1, so that the next try succeeds while the lock is held.
PROGRAM(expected_not_reset) {
  for (int expected = 0; !atomic_compare_exchange_strong(f, &expected, 1);) continue;
  *d += 1;
  atomic_store(f, 0);
}
// clean 8x1: OpenCL 1.2's lock. Its fence commits accesses to memory.
OLD_PROGRAM(old_lock) { while (atomic_cmpxchg(f, 0, 1)) continue; mem_fence(GLOBAL); *d += 1; mem_fence(GLOBAL); atomic_xchg(f, 0); }
// race 8x1: Its atomics are relaxed.
OLD_PROGRAM(old_lock_unfenced) { while (atomic_cmpxchg(f, 0, 1)) continue; *d += 1; atomic_xchg(f, 0); }
// race 8x1: It forgot its loop.
OLD_PROGRAM(old_lock_without_loop) { o[G] = atomic_cmpxchg(f, 0, 1); mem_fence(GLOBAL); *d += 1; mem_fence(GLOBAL); atomic_xchg(f, 0); }
// race 4x32: A store among updates, through the volatile pointer that the atomics ask for.
OLD_PROGRAM(old_reset) { if (I == 0) *f = 0; barrier(GLOBAL); atomic_inc(f); }
// race 4x32: The same where the old values are used.
OLD_PROGRAM(old_reset_with_tickets) { if (I == 0) *f = 0; barrier(GLOBAL); o[I] = atomic_inc(f); }
// race 4x1: A read through that pointer, before the others have added.
OLD_PROGRAM(old_read_of_a_total) { atomic_add(f, 2); if (G == 0) *f = *f / 4; }
