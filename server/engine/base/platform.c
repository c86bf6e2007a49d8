#ifdef _WIN32
#define _CRT_RAND_S
#endif

#include "base/platform.h"

#ifdef _WIN32

#include <stdlib.h>
#include <windows.h>

void mutex_init(Mutex *mutex) {
    InitializeSRWLock((SRWLOCK *)mutex);
}

void mutex_fini(Mutex *mutex) {
    (void)mutex;
}

void mutex_lock(Mutex *mutex) {
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void mutex_unlock(Mutex *mutex) {
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void thread_yield(void) {
    SwitchToThread();
}

uint64_t entropy_draw(const void *owner) {
    unsigned high;
    unsigned low;
    return rand_s(&high) != 0 || rand_s(&low) != 0 ? (uintptr_t)owner : (uint64_t)high << 32 | low;
}

#else

#include <sched.h>
#include <sys/random.h>

void mutex_init(Mutex *mutex) {
    pthread_mutex_init(mutex, NULL);
}

void mutex_fini(Mutex *mutex) {
    pthread_mutex_destroy(mutex);
}

void mutex_lock(Mutex *mutex) {
    pthread_mutex_lock(mutex);
}

void mutex_unlock(Mutex *mutex) {
    pthread_mutex_unlock(mutex);
}

void thread_yield(void) {
    sched_yield();
}

uint64_t entropy_draw(const void *owner) {
    uint64_t number;
#ifdef __APPLE__
    return getentropy(&number, sizeof number) < 0 ? (uintptr_t)owner : number;
#else
    return getrandom(&number, sizeof number, GRND_NONBLOCK) < 0 ? (uintptr_t)owner : number;
#endif
}

#endif
