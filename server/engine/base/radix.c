#include "base/radix.h"

#include <string.h>

// Up to here, counting digits costs more than comparing.
#define FEW_ITEMS 24

// The counts of a wider digit, and the lines that it writes to, would not stay in the first cache.
#define MAX_DIGIT_BITS 11

static void insertion_sort(Keyed *items, uint32_t count) {
    for (uint32_t i = 1; i < count; i++) {
        Keyed item = items[i];
        uint32_t j = i;
        for (; j > 0 && keyed_key(items[j - 1]) > keyed_key(item); j--) {
            items[j] = items[j - 1];
        }
        items[j] = item;
    }
}

static void sort_by_digit(const Keyed *from, Keyed *to, uint32_t count, int shift, int bits) {
    uint32_t starts[1 << MAX_DIGIT_BITS];
    uint32_t mask = (UINT32_C(1) << bits) - 1;
    memset(starts, 0, (mask + 1) * sizeof *starts);
    for (uint32_t i = 0; i < count; i++) {
        starts[from[i] >> shift & mask]++;
    }
    uint32_t total = 0;
    for (uint32_t digit = 0; digit <= mask; digit++) {
        uint32_t many = starts[digit];
        starts[digit] = total;
        total += many;
    }
    for (uint32_t i = 0; i < count; i++) {
        to[starts[from[i] >> shift & mask]++] = from[i];
    }
}

bool radix_sort(Keyed *items, uint32_t count, Work *work) {
    if (count <= FEW_ITEMS) {
        insertion_sort(items, count);
        return work_ok(work);
    }
    Keyed varying = 0;
    for (uint32_t i = 1; i < count; i++) {
        varying |= items[i] ^ items[0];
    }
    if (keyed_key(varying) == 0) {
        return work_ok(work);
    }
    // Only the bits in which keys differ are sorted by, in digits of even width.
    int low = 32 + __builtin_ctz(keyed_key(varying));
    int high = 64 - __builtin_clzll(varying);
    int widest = MIN(MAX_DIGIT_BITS, 32 - __builtin_clz(count));
    int passes = (high - low + widest - 1) / widest;
    int bits = (high - low + passes - 1) / passes;

    ArenaMark mark = arena_mark(&work->scratch);
    Keyed *from = items;
    Keyed *to = scratch_alloc(work, count, sizeof *to);
    for (int shift = low; shift < high && to && work_poll(work, count / 4); shift += bits) {
        sort_by_digit(from, to, count, shift, bits);
        Keyed *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items) {
        memcpy(items, from, count * sizeof *items);
    }
    arena_rewind(&work->scratch, mark);
    return work_ok(work);
}
