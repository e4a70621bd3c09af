// Lets host code name the __device__ variables of other files. Each SHADOW line is appended to this text.
//
// The host's stand-in for such a variable is private to the file that defines it, so this registers another.

void **__cudaRegisterFatBinary(void *wrapper);
void __cudaRegisterVar(void **unit, const void *shadow, const char *, const char *symbol, int is_extern,
                       __SIZE_TYPE__ nbytes, int is_constant, int is_global);

#define SHADOW(symbol, nbytes, alignment, key)                                                \
  _Alignas(alignment) char symbol[nbytes];                                                    \
  __attribute__((constructor)) static void register_##symbol(void) {                          \
    static struct {                                                                           \
      int magic, version;                                                                     \
      const char *data;                                                                       \
    } wrapper = {0, 1, key};                                                                  \
    __cudaRegisterVar(__cudaRegisterFatBinary(&wrapper), symbol, #symbol, #symbol, 0, nbytes, 0, 0); \
  }
