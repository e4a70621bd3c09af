// SYCL: atomic_ref, fences and group barriers.
#include <sycl/sycl.hpp>
using namespace sycl;

template <memory_scope scope>
using Ref = atomic_ref<int, memory_order::relaxed, scope, access::address_space::global_space>;
using Device = Ref<memory_scope::device>;
using Group = Ref<memory_scope::work_group>;

// clean 2x1: A release and an acquire.
void message(nd_item<1> it, int* f, int* d, int* o) {
  if (it.get_group(0) == 0) { *d = 1; Device(*f).store(1, memory_order::release); }
  else { while (!Device(*f).load(memory_order::acquire)) continue; *o = *d; }
}
// race 2x1: The references' own order is relaxed.
void relaxed_message(nd_item<1> it, int* f, int* d, int* o) {
  if (it.get_group(0) == 0) { *d = 1; Device(*f).store(1); } else { while (!Device(*f).load()) continue; *o = *d; }
}
// race 2x1: Their scope is the group.
void narrow_message(nd_item<1> it, int* f, int* d, int* o) {
  if (it.get_group(0) == 0) { *d = 1; Group(*f).store(1, memory_order::release); }
  else { while (!Group(*f).load(memory_order::acquire)) continue; *o = *d; }
}
// clean 4x64: The leader holds a lock for its group.
void group_lock(nd_item<1> it, int* f, int* d, int* o) {
  if (it.get_group().leader()) { while (Device(*f).exchange(1)) continue; atomic_fence(memory_order::acquire, memory_scope::device); }
  group_barrier(it.get_group());
  d[it.get_local_id(0)] += 1;
  group_barrier(it.get_group());
  if (it.get_group().leader()) { atomic_fence(memory_order::release, memory_scope::device); Device(*f).store(0); }
}
// race 8x1: It goes on whether or not it got the lock.
void lock_without_loop(nd_item<1> it, int* f, int* d, int* o) {
  Device(*f).exchange(1, memory_order::acquire);
  *d += 1;
  Device(*f).store(0, memory_order::release);
}
