#include <stdio.h>

struct Managed {
  void *operator new(size_t size) {
    void *memory;
    cudaMallocManaged(&memory, size);
    return memory;
  }
  void operator delete(void *memory) { cudaFree(memory); }
};

struct Node : Managed {
  int key, *payload;
  Node *next;
  Node(int key, Node *next) : key(key), next(next) {
    cudaMallocManaged(&payload, sizeof(int));
    *payload = 0;
  }
  ~Node() {
    cudaFree(payload);
    delete next;
  }
};

__global__ void running_sum(Node *node) {
  for (int sum = 0; node; node = node->next) *node->payload = sum += node->key;
}

int main() {
  Node *list = nullptr;
  for (int key = 1; key <= 6; key++) list = new Node(key * key, list);
  running_sum<<<1, 1>>>(list);
  cudaDeviceSynchronize();
  for (Node *node = list; node; node = node->next) printf("%d:%d ", node->key, *node->payload);
  puts("");
  delete list;
}
