// Vector code that is chosen at run time.
//
// An AVX2_CODE function may run only where Work.simd is set, and has a plain twin that gives the
// same bits. On other architectures it is one more plain function.
#pragma once

#include <stdbool.h>

#ifdef __x86_64__
#include <immintrin.h>
#define HAVE_AVX2_CODE 1
#define AVX2_CODE __attribute__((target("avx2,bmi,popcnt")))
#else
#define HAVE_AVX2_CODE 0
#define AVX2_CODE
#endif

static inline bool simd_is_present(void) {
#if HAVE_AVX2_CODE
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi");
#else
    return false;
#endif
}
