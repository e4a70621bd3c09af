// The names that Linux gives to integer types. A source may define any of them itself (see clashes.py), so no
// other header that every source sees may use them.
#pragma once

typedef long ssize_t, intptr_t, intmax_t;
typedef unsigned long uintptr_t, uintmax_t, ulong;
typedef unsigned int uint;
typedef unsigned short ushort;
typedef signed char int8_t, int_least8_t, int_fast8_t;
typedef short int16_t, int_least16_t;
typedef int int32_t, int_least32_t;
typedef long int64_t, int_least64_t, int_fast16_t, int_fast32_t, int_fast64_t;
typedef unsigned char uint8_t, uint_least8_t, uint_fast8_t;
typedef unsigned short uint16_t, uint_least16_t;
typedef unsigned int uint32_t, uint_least32_t;
typedef unsigned long uint64_t, uint_least64_t, uint_fast16_t, uint_fast32_t, uint_fast64_t;

namespace std {
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t;
using ::intptr_t, ::uintptr_t, ::intmax_t, ::uintmax_t;
}  // namespace std
