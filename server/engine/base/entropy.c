#include "base/entropy.h"

#include <sys/random.h>

uint64_t entropy_draw(const void *owner) {
    uint64_t number;
    return getrandom(&number, sizeof number, GRND_NONBLOCK) < 0 ? (uintptr_t)owner : number;
}
