#include <cooperative_groups.h>
#include <helper_math.h>
#include <limits.h>
#define I int(blockIdx.x * blockDim.x + threadIdx.x)
#define ALL 0xffffffff
#if FIXED
typedef long long Wide;
typedef unsigned Wrapping;
typedef unsigned long long LongWrapping;
#else
typedef int Wide;
typedef int Wrapping;
typedef long long LongWrapping;
#endif

__global__ void scaled_index(const int* in, int* out) {
  Wide n = 1 << 26;
  int i = I * n / n;  // scaled_index: error overflow
  out[I] = in[i];     // scaled_index: error out-of-bounds
}

__global__ void scaled_index_that_stays_inside(const int* in, int* out) {
  Wide n = 1 << 26;
  out[I] = in[64 + I / 2 * n / n];  // scaled_index_that_stays_inside: error overflow
}

__global__ void hashed_index(const int* in, int* out) {
  Wrapping h = Wrapping(in[I]) * 1103515245;  // hashed_index: warning overflow
  out[I] = in[h / 7 & 127];
}

__global__ void sum_in_a_loop(const int* in, int* out) {
  Wide sum = 0;
  for (int j = 0; j < I; j++) sum += in[j] << 20;  // sum_in_a_loop: warning overflow
  out[I] = sum / 128;
}

__global__ void branch_on_a_difference(const int* in, int* out) {
  Wide least = INT_MIN;
  if (least - in[I] < 0) out[I] = 1;  // branch_on_a_difference: warning overflow
}

__global__ void negation(const int* in, int* out) {
  Wide x = INT_MIN + in[I];
  out[I] = -x;  // negation: warning overflow
}

__global__ void absolute_value(const int* in, int* out) {
  Wide x = INT_MIN + in[I];
  out[I] = abs(x);  // absolute_value: warning overflow
}

__global__ void increment(const int* in, int* out) {
  Wide x = INT_MAX - in[I];
  x++;  // increment: warning overflow
  atomicMax(out, x);
}

__global__ void quotient(const int* in, int* out) {
  Wide x = INT_MIN + in[I];
  out[I] = x / (in[0] - 1);  // quotient: warning overflow
}

__global__ void known_operands(int* out) {
  Wide x = 100000;
  out[I] = x * x;  // known_operands: warning overflow
}

__global__ void long_product(const int* in, int* out) {
  LongWrapping x = (1ll << 60) + in[I];
  out[I] = x * in[I] >> 40;  // long_product: warning overflow
}

__global__ void long_sum(const int* in, int* out) {
  LongWrapping x = LLONG_MAX - 100;
  out[I] = (x + in[I]) >> 40;  // long_sum: warning overflow
}

__global__ void in_a_vector(const int* in, int* out) {
  int2 v = make_int2(in[I], 1) * (FIXED ? 1 << 20 : 1 << 30);  // in_a_vector: warning overflow
  out[I] = v.x;
}

__global__ void unused_until_the_guard_goes(const int* in, int* out) {
  int product = in[I] * (1 << 26);  // unused_until_the_guard_goes: warning overflow
  if (I < 32 || !FIXED) out[I] = product;
}

__global__ void through_private_memory(const int* in, int* out) {
  int products[2];
  for (int j = 0; j < 2; j++) products[j] = in[I] * (j << 30);  // through_private_memory: warning overflow
  out[I] = products[in[!FIXED]];
}

__global__ void through_shared_memory(const int* in, int* out) {
  __shared__ int products[64];
  products[threadIdx.x] = in[threadIdx.x] * (1 << 26);  // through_shared_memory: warning overflow
  __syncthreads();
  out[I] = products[FIXED ? 31 : 32];
}

__global__ void overwritten_in_shared_memory(const int* in, int* out) {
  __shared__ int products[64];
  products[threadIdx.x] = in[I] * (1 << 26);  // overwritten_in_shared_memory: warning overflow
  if (FIXED) products[threadIdx.x] = 0;
  out[I] = products[threadIdx.x];
}

__global__ void through_a_shuffle(const int* in, int* out) {
  int product = in[I % 32] * (1 << 30);  // through_a_shuffle: warning overflow
  out[I] = __shfl_sync(ALL, product, FIXED ? 1 : 2);
}

__global__ void oversized_shift(int* out) {
  out[I] = (Wide(1) << threadIdx.x) != 0;  // oversized_shift: warning invalid-shift
}

__global__ void constant_shift(int* out) {
  out[I] = (Wide(1) << 32) + I;  // constant_shift: error undefined-constant
}

__global__ void negative_shift(const int* in, int* out) {
  out[I] = in[I] >> (I % 8 - !FIXED);  // negative_shift: warning invalid-shift
}

__global__ void shift_discarded_by_a_choice(int* out) {
  unsigned bits = (1u << I) - 1;  // shift_discarded_by_a_choice: warning invalid-shift
  out[I] = I < 33 - FIXED ? bits : ALL;
}

__global__ void shift_discarded_by_a_mask(int* out) {
  out[I] = ALL >> I & -(I < 33 - FIXED);  // shift_discarded_by_a_mask: warning invalid-shift
}

__global__ void rotation(const int* in, int* out) {
  int n = I % (34 - FIXED);
  out[I] = unsigned(in[I]) << n | unsigned(in[I]) >> (32 - n);  // rotation: warning invalid-shift
}

__global__ void funnel(const int* in, int* out) {
  unsigned n = I % 31 + FIXED, high = in[I], low = in[0];
  out[I] = high << n | low >> (32 - n);  // funnel: warning invalid-shift
}

__device__ int* own_array(int t, int* given) {
  int pair[2] = {t, t};
  given[0] = t;
  return FIXED ? given : pair;
}

__global__ void returned_array(int* out) {
  int mine[1];
  out[I] = *own_array(I, mine);  // returned_array: error dangling-pointer
}

__device__ int& own_parameter(int copy, int& given) { return FIXED ? given : copy; }

__global__ void written_after_return(int* out) {
  int mine = 0;
  own_parameter(mine, mine) = 1;  // written_after_return: error dangling-pointer
  out[I] = mine;
}

__global__ void block_scoped_scalar(const int* in, int* out) {
  const int* p = in;
  if (I % 2) {
    int twice = 2 * in[I];
    p = &twice;
    if (FIXED) out[I] = *p;
  }
  if (!FIXED) out[I] = *p;  // block_scoped_scalar: error dangling-pointer
}

struct View {
  const int* data;
  __device__ void look_at(const int* p) { data = p; }
};

__global__ void kept_in_a_struct(const int* in, int* out) {
  View view;
  for (int round = 0; round < 2; round++) {
    int pair[2] = {in[I], round};
    view.look_at(pair);
    out[I] = view.data[round];
  }
  if (FIXED) view.look_at(in);
  out[I] += view.data[in[1]];  // kept_in_a_struct: error dangling-pointer
}

struct Counted {
  int* count;
  __device__ ~Counted() { ++*count; }
};

__global__ void destructors_run_in_scope(int* out) {
  int* p;
  for (int round = 0; round < 3; round++) {
    int count = 0;
    Counted one{p = &count}, two[2] = {p, p};
    if (I % 2) continue;
    out[I] = *p;
  }
  if (!FIXED) out[I] = *p;  // destructors_run_in_scope: error dangling-pointer
}

__device__ const int* first_of(int4 copy, const int4& given) { return FIXED ? &given.x : &copy.x; }

__global__ void into_a_struct_parameter(int* out) {
  int4 mine = {I};
  out[I] = *first_of(mine, mine);  // into_a_struct_parameter: error dangling-pointer
}

__global__ void from_an_earlier_round(const int* in, int* out) {
  const int* last = in;
  for (int j = 0; j < 3; j++) {
    int value = in[j];
    if (FIXED) last = &value;
    out[I] += *last;  // from_an_earlier_round: error dangling-pointer
    last = &value;
  }
}

__device__ auto adder(int n) {
#if FIXED
  return [=](int x) { return x + n; };
#else
  return [&](int x) { return x + n; };  // captured_by_reference: error dangling-pointer
#endif
}

__global__ void captured_by_reference(int* out) { out[I] = adder(I)(1); }

__global__ void pointer_in_shared_memory(const int* in, int* out) {
  __shared__ int* pointers[64];
  int mine = in[I];
  pointers[threadIdx.x] = &mine;
  __syncthreads();
  out[I] = *pointers[threadIdx.x ^ !FIXED];  // pointer_in_shared_memory: error foreign-pointer
  __syncthreads();
}

__global__ void shuffled_pointer(const int* in, int* out) {
  int mine[2] = {in[I], 1};
  auto address = __shfl_xor_sync(ALL, (unsigned long long)mine, !FIXED);
  out[I] = ((int*)address)[1];  // shuffled_pointer: error foreign-pointer
}

__global__ void pointer_from_another_block(const int* in, int* cells, int* out) {
  int mine = in[I];
  if (threadIdx.x) return;
  auto other = (int*)atomicExch((unsigned long long*)cells, (unsigned long long)&mine);
  if (other) out[I] = *(FIXED ? &mine : other);  // pointer_from_another_block: error foreign-pointer
}

__global__ void cached_after_a_write(int* out) {
  int t = threadIdx.x, *own = out + blockIdx.x * 64;
  if (t < 32) own[t] = 5;
  __syncthreads();
  if (t >= 48) own[t] = __ldg(own + t - (FIXED ? 16 : 32));  // cached_after_a_write: error read-only-cache
}

__global__ void cached_before_a_write(const int* in, int* out) {
  if (I >= 32) return;
  int4 v = __ldg((const int4*)(FIXED ? in : out) + I);  // cached_before_a_write: warning read-only-cache
  out[4 * I + 3] = v.x;
}

__global__ void const_cast_away(const int* __restrict__ in, int* out) {
  (FIXED ? out : (int*)in)[I] = in[I] + 1;  // const_cast_away: warning read-only-cache
}

__global__ void cached_shared_memory(const int* in, int* out) {
  __shared__ int tile[64];
  tile[threadIdx.x] = 1;
  out[I] = __ldg((FIXED ? in : tile) + threadIdx.x);  // cached_shared_memory: error read-only-cache
}

__device__ void step(int* __restrict__ to, const int* __restrict__ from) {
  *to = *from + 1;  // restrict_lasts_one_call: warning aliased-restrict
}

__global__ void restrict_lasts_one_call(int* out) {
  if (I >= 64) return;
  for (int round = 0; round < 4; round++) step(out + I + round % 2 * 64, out + I + (round + FIXED) % 2 * 64);
}

__global__ void different_shuffles(int* out) {
  if (I % 2)
    out[I] = __shfl_up_sync(ALL, I, 1);  // different_shuffles: error inactive-lane
  else
    out[I] = FIXED ? __shfl_up_sync(ALL, -I, 2) : __shfl_down_sync(ALL, I, 1);
}

__global__ void different_votes(int* out) {
  if (I % 2)
    out[I] = __any_sync(ALL, I);  // different_votes: error inactive-lane
  else
    out[I] = FIXED ? __any_sync(ALL, 0) : __ballot_sync(ALL, I);
}

__global__ void different_reductions(int* out) {
  if (I % 2)
    out[I] = __reduce_add_sync(ALL, I);  // different_reductions: error inactive-lane
  else
    out[I] = FIXED ? __reduce_add_sync(ALL, 0) : __reduce_max_sync(ALL, I);
}

__global__ void different_shuffles_in_a_tile(int* out) {
  auto tile = cooperative_groups::tiled_partition<8>(cooperative_groups::this_thread_block());
  if (I % 2)
    out[I] = tile.shfl(I, 0);  // different_shuffles_in_a_tile: error inactive-lane
  else
    out[I] = FIXED ? tile.shfl(I, 1) : tile.shfl_down(I, 1);
}

__global__ void masks_that_wait_for_each_other(int* out) {
  unsigned mask = I % 32 == 5 || FIXED ? ALL : ~1u | !(I % 32);
  out[I] = __any_sync(mask, I);  // masks_that_wait_for_each_other: error inactive-lane
}

__global__ void mask_that_names_the_other_half(int* out) {
  unsigned mask = I % 32 < 16 ? 0xffff : FIXED ? 0xffff0000 : ALL;
  out[I] = __ballot_sync(mask, I);  // mask_that_names_the_other_half: warning inactive-lane
}
