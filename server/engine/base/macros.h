// The few compiler extensions and macros that the whole server uses.
#pragma once

#define MUST_USE __attribute__((warn_unused_result))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))

// To MinGW's gcc, "printf" means Microsoft's, which is not the one that is linked.
#if defined(__MINGW32__) && !defined(__clang__)
#define PRINTF_LIKE(text, first) __attribute__((format(gnu_printf, text, first)))
#else
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#endif

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// The struct of that type which has `pointer` as that member.
#define CONTAINER_OF(pointer, Type, member)                                                        \
    ((Type *)((char *)(pointer) - __builtin_offsetof(Type, member)))

// These evaluate an argument twice. <sys/param.h>, which libuv includes, has the same two.
#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

// Negative, zero or positive, as a sort's comparison must be.
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
