// All that the engine asks of an operating system, beyond the C library.
#pragma once

#include <stdint.h>

#ifdef _WIN32
typedef void *Mutex; // an SRWLOCK: windows.h would take names such as ERROR_TIMEOUT
#else
#include <pthread.h>
typedef pthread_mutex_t Mutex;
#endif

void mutex_init(Mutex *mutex);
void mutex_fini(Mutex *mutex);
void mutex_lock(Mutex *mutex);
void mutex_unlock(Mutex *mutex);

void thread_yield(void);

// A number that differs from run to run, so no answer about geometry may depend on it. If the
// system has none to give yet, it makes do with the address of `owner`.
uint64_t entropy_draw(const void *owner);

// The start of a series that counts up, such as epochs or leases. It is random, so that two series
// need not agree on anything to differ. It is not 0, and leaves 2^52 numbers to count before
// JavaScript would round them.
static inline uint64_t entropy_start_series(const void *owner) {
    return 1 + entropy_draw(owner) % (UINT64_C(1) << 52);
}
