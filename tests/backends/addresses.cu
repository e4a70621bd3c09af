#include <cstdint>

typedef unsigned long long Word;
struct Node { Node* next; int value; };
struct Rows { float* row[2]; };
struct Span { int *begin, *end; };

__global__ void keep(float* a, Word* at) { *at = (Word)a; }
__global__ void follow(Word* at, int index, float* out) { *out = ((float*)*at)[index]; }
__global__ void advance(float** table, int by) { table[0] += by; }

__global__ void sum_rows(float** rows, int count, float* out) {
  for (int row = 0; row < count; row++) out[threadIdx.x] += rows[row][threadIdx.x];
}
__global__ void scale_rows(float** rows, float by) { rows[blockIdx.x][threadIdx.x] *= by; }
__global__ void copy_rows(const Rows* from, Rows* to) { memcpy(to, from, sizeof(Rows)); }
__global__ void store_rows(Rows rows, Rows* to) { *to = rows; }
__global__ void pick(Rows rows, int which, int index, float* out) { *out = rows.row[which][index]; }
__global__ void add_one(float* a) { a[threadIdx.x] += 1; }

__global__ void push(Node* pool, Node** head, int first) {
  Node* node = pool + threadIdx.x;
  node->value = first + threadIdx.x;
  node->next = (Node*)atomicExch((Word*)head, (Word)node);
}
__global__ void walk(Node** head, int* out) {
  for (Node* node = *head; node; node = node->next) out[0] += node->value, out[1]++;
}

__global__ void make_span(int* a, int n, Span* span) { *span = {a, a + n}; }
__global__ void sum_backwards(Span* span, int* out) {
  for (int* p = span->end; p != span->begin;) *out = 10 * *out + *--p;
}

// The neighbours in a list, xor-ed, and a count in the top bits: neither is a pointer until it is decoded.
__global__ void encode(float* a, float* b, Word* code) { code[0] = (Word)a ^ (Word)b, code[1] = (Word)a | 5ull << 48; }
__global__ void decode(Word* code, float* out) {
  float* a = (float*)(code[1] << 16 >> 16);
  out[0] = *a, out[1] = *(float*)(code[0] ^ (Word)a);
}
__global__ void pass_on(void** from, void** to) { to[threadIdx.x] = from[threadIdx.x]; }

__global__ void compare(float* a, float* b, long long* out) {
  out[0] = a == b, out[1] = a < b, out[2] = b - a, out[3] = (uintptr_t)a % 256, out[4] = (uintptr_t)b % 256;
  float* next = (float*)(((uintptr_t)b + 15) & ~(uintptr_t)15);
  out[5] = *next;
}
__global__ void own_addresses(Word* out) {
  __shared__ char first[3];
  __shared__ __align__(128) float tile[32];
  first[threadIdx.x] = tile[threadIdx.x] = 0;
  if (!threadIdx.x) out[2 * blockIdx.x] = (Word)tile, out[2 * blockIdx.x + 1] = first[0];
}
__global__ void show(float* a, float* none) { printf("%p %p\n", a + 1, none); }

__device__ float* kept;
__device__ int table[4] = {10, 20, 30, 40};
__device__ int* cursor = table + 1;
__device__ const char* names[2] = {"ab", "cd"};

__global__ void set_kept(float* a) { kept = a; }
__global__ void read_kept(float* out) { *out = *kept; }
__global__ void take_next(int* out) { *out = (*cursor++)++; }
__global__ void read_table(int* out) { out[threadIdx.x] = table[threadIdx.x]; }
__global__ void swap_names() { const char* first = names[0]; names[0] = names[1], names[1] = first; }
__global__ void initial_of_name(int* out) { *out = names[0][0]; }

__device__ float counts[2];
__device__ const float constants[2] = {5, 6};

__global__ void keep_counts(Word* at) { at[0] = (Word)counts, at[1] = (Word)constants; }
__global__ void is_counts(Word* at, int* out) { *(float*)*at += 1, *out = (float*)*at == counts; }
