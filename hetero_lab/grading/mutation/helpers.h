// Put before a mutant whose atomic is taken apart. It is OpenCL C, CUDA C++ and SYCL at once.

// A cell is read and written in two separate accesses: plain ones, or atomic ones of the same family.
#define MUTANT_READ_PLAIN(cell) (*(cell))
#define MUTANT_WRITE_PLAIN(cell, value) (*(cell) = (value))
#define MUTANT_READ_PLAIN_C11(cell) (*(__typeof__(atomic_load(cell)) *)(cell))
#define MUTANT_WRITE_PLAIN_C11(cell, value) (MUTANT_READ_PLAIN_C11(cell) = (value))
#define MUTANT_READ_CUDA(cell) atomicAdd(cell, (__typeof__(*(cell) + 0))0)
#define MUTANT_WRITE_CUDA(cell, value) atomicExch(cell, (__typeof__(*(cell) + 0))(value))
#define MUTANT_READ_ATOMIC(cell) atomic_add(cell, 0)
#define MUTANT_WRITE_ATOMIC(cell, value) atomic_xchg(cell, value)
#define MUTANT_READ_ATOM(cell) atom_add(cell, 0)
#define MUTANT_WRITE_ATOM(cell, value) atom_xchg(cell, value)
#define MUTANT_READ_C11(cell) atomic_load(cell)
#define MUTANT_WRITE_C11(cell, value) atomic_store(cell, value)
#define MUTANT_READ_MEMBER(cell) (cell).load()
#define MUTANT_WRITE_MEMBER(cell, value) (cell).store(value)

#define MUTANT_UPDATE(family, cell, update)                     \
  ({                                                            \
    __auto_type mutant_cell = cell;                             \
    __auto_type mutant_old = MUTANT_READ_##family(mutant_cell); \
    MUTANT_WRITE_##family(mutant_cell, update);                 \
    mutant_old;                                                 \
  })

#define MUTANT_TRY(family, cell, expected, value)               \
  ({                                                            \
    __auto_type mutant_cell = cell;                             \
    __auto_type mutant_old = MUTANT_READ_##family(mutant_cell); \
    bool mutant_same = mutant_old == (expected);                \
    if (mutant_same) MUTANT_WRITE_##family(mutant_cell, value); \
    (expected) = mutant_old;                                    \
    mutant_same;                                                \
  })

#define MUTANT_ADD(x) (mutant_old + (x))
#define MUTANT_SUB(x) (mutant_old - (x))
#define MUTANT_AND(x) (mutant_old & (x))
#define MUTANT_OR(x) (mutant_old | (x))
#define MUTANT_XOR(x) (mutant_old ^ (x))
#define MUTANT_MIN(x) ((x) < mutant_old ? (x) : mutant_old)
#define MUTANT_MAX(x) ((x) > mutant_old ? (x) : mutant_old)
#define MUTANT_INC(x) (mutant_old >= (x) ? 0 : mutant_old + 1)
#define MUTANT_DEC(x) (mutant_old == 0 || mutant_old > (x) ? (x) : mutant_old - 1)
#define MUTANT_EXCHANGE(x) (x)
#define MUTANT_SWAP(expected, x) (mutant_old == (expected) ? (x) : mutant_old)

#ifdef __cplusplus
#ifndef __device__
#define __device__
#endif

// An atomic_ref with plain accesses. It ignores every order and scope.
template <class T, auto... Ignored>
struct mutant_plain_ref {
  T *cell;
  __device__ mutant_plain_ref(T &target) : cell(&target) {}
  __device__ operator T() const { return *cell; }
  __device__ T operator=(T x) const { return *cell = x; }
  __device__ T operator+=(T x) const { return *cell += x; }
  __device__ T operator-=(T x) const { return *cell -= x; }
  __device__ T operator&=(T x) const { return *cell &= x; }
  __device__ T operator|=(T x) const { return *cell |= x; }
  __device__ T operator^=(T x) const { return *cell ^= x; }
  __device__ T operator++() const { return ++*cell; }
  __device__ T operator--() const { return --*cell; }
  __device__ T operator++(int) const { return (*cell)++; }
  __device__ T operator--(int) const { return (*cell)--; }

#define MUTANT_METHOD(type, name, body, ...)          \
  template <class... Orders>                          \
  __device__ type name(__VA_ARGS__ Orders...) const { \
    return body;                                      \
  }
  MUTANT_METHOD(T, load, *cell, )
  MUTANT_METHOD(T, store, *cell = x, T x, )
  MUTANT_METHOD(T, exchange, MUTANT_UPDATE(PLAIN, cell, x), T x, )
  MUTANT_METHOD(T, fetch_add, MUTANT_UPDATE(PLAIN, cell, MUTANT_ADD(x)), T x, )
  MUTANT_METHOD(T, fetch_sub, MUTANT_UPDATE(PLAIN, cell, MUTANT_SUB(x)), T x, )
  MUTANT_METHOD(T, fetch_and, MUTANT_UPDATE(PLAIN, cell, MUTANT_AND(x)), T x, )
  MUTANT_METHOD(T, fetch_or, MUTANT_UPDATE(PLAIN, cell, MUTANT_OR(x)), T x, )
  MUTANT_METHOD(T, fetch_xor, MUTANT_UPDATE(PLAIN, cell, MUTANT_XOR(x)), T x, )
  MUTANT_METHOD(T, fetch_min, MUTANT_UPDATE(PLAIN, cell, MUTANT_MIN(x)), T x, )
  MUTANT_METHOD(T, fetch_max, MUTANT_UPDATE(PLAIN, cell, MUTANT_MAX(x)), T x, )
  MUTANT_METHOD(bool, compare_exchange_strong, MUTANT_TRY(PLAIN, cell, seen, x), T &seen, T x, )
  MUTANT_METHOD(bool, compare_exchange_weak, MUTANT_TRY(PLAIN, cell, seen, x), T &seen, T x, )
};
#endif
