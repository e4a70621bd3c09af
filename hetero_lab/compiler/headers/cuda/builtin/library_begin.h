// Goes before headers of libc++, which come from the ziglang wheel. library_end.h goes after them.

#ifndef _LIBCPP_ABI_VERSION
// What a build of libc++ would put in __config_site. All that is not mentioned, such as threads, is off.
#define _LIBCPP_ABI_VERSION 1
#define _LIBCPP_ABI_NAMESPACE __1
#define _LIBCPP_HARDENING_MODE _LIBCPP_HARDENING_MODE_NONE
#define _LIBCPP_PSTL_BACKEND_SERIAL
#define _LIBCPP_REMOVE_TRANSITIVE_INCLUDES
#define _LIBCPP_VERBOSE_ABORT(...) __builtin_trap()

// Defining a header's guard leaves it out. libc.h stands in for C's library and for placement new.
#define _LIBCPP_CLIMITS
#define _LIBCPP_CMATH
#define _LIBCPP_CSTDDEF
#define _LIBCPP_CSTDINT
#define _LIBCPP_CSTDLIB
#define _LIBCPP_CSTRING
#define _LIBCPP___NEW_PLACEMENT_NEW_DELETE_H
// These need a heap or streams.
#define _LIBCPP___ALGORITHM_SAMPLE_H
#define _LIBCPP___ALGORITHM_SHUFFLE_H
#define _LIBCPP___ALGORITHM_INPLACE_MERGE_H
#define _LIBCPP___ALGORITHM_STABLE_PARTITION_H
#define _LIBCPP___ALGORITHM_STABLE_SORT_H
#define _LIBCPP___FUNCTIONAL_BOYER_MOORE_SEARCHER_H
#define _LIBCPP___FUNCTIONAL_FUNCTION_H
#define _LIBCPP_IOSFWD

// Students see these names, in the types of parameters and in findings: std::array and a.elements[2].
#include <__config>
#undef _LIBCPP_BEGIN_NAMESPACE_STD
#undef _LIBCPP_END_NAMESPACE_STD
#define _LIBCPP_BEGIN_NAMESPACE_STD namespace std {
#define _LIBCPP_END_NAMESPACE_STD }
#define __elems_ elements

// As with our built-ins, the library's code belongs to the line that calls it.
#undef _LIBCPP_HIDE_FROM_ABI
#define _LIBCPP_HIDE_FROM_ABI __attribute__((nodebug))

// Comparing and searching integers ends in these two of C's functions.
__HL_ANYWHERE int __hl_memcmp(const void *a, const void *b, size_t count) {
  auto x = static_cast<const unsigned char *>(a), y = static_cast<const unsigned char *>(b);
  for (size_t i = 0; i < count; i++)
    if (x[i] != y[i]) return x[i] - y[i];
  return 0;
}
__HL_ANYWHERE void *__hl_memchr(const void *bytes, int wanted, size_t count) {
  for (auto p = (unsigned char *)bytes; count--; p++)
    if (*p == (unsigned char)wanted) return p;
  return nullptr;
}
#define __builtin_memcmp __hl_memcmp
#define __builtin_memchr __hl_memchr
#define __builtin_char_memchr (char *)__hl_memchr
#endif

#pragma clang force_cuda_host_device begin
