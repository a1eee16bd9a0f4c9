#include "kernel/watch.h"

enum {
    SLOTS_A_PAGE = 1024,
    FEWEST_SLOTS = 1 << 14,
    MOST_SLOTS = 1 << 18,
    LEAST_HORIZON = 1 << 14,
    LEAST_FOR_A_SHARE = 512
};

bool kp_watch_init(kp_watch *watch, size_t most_bytes) {
    watch->slot_count = MOST_SLOTS;
    while (watch->slot_count > FEWEST_SLOTS && watch->slot_count * sizeof(uint32_t) > most_bytes) {
        watch->slot_count /= 2;
    }
    watch->slots = calloc(watch->slot_count, sizeof(uint32_t));
    return watch->slots != NULL;
}

void kp_watch_add(kp_watcher *watcher, const uint64_t *fingerprints, size_t count) {
    kp_watch *watch = watcher->watch;
    uint32_t *slots = watch->slots;
    const size_t mask = watch->slot_count - 1;
    /* A fresh page that is read first is mapped twice, and the second time stops all threads. */
    for (size_t at = 0; watch->watched == 0 && at <= mask; at += SLOTS_A_PAGE) {
        __atomic_store_n(&slots[at], 0, __ATOMIC_RELAXED);
    }
    for (size_t index = 0; index < count; index++) {
        __builtin_prefetch(&slots[fingerprints[index] >> 32 & mask], 1);
    }
    size_t repeats = 0;
    for (size_t index = 0; index < count; index++) {
        uint32_t *slot = &slots[fingerprints[index] >> 32 & mask];
        repeats += __atomic_load_n(slot, __ATOMIC_RELAXED) == (uint32_t)fingerprints[index];
        __atomic_store_n(slot, (uint32_t)fingerprints[index], __ATOMIC_RELAXED);
    }
    const uint64_t watched = atomic_fetch_add(&watch->watched, count) + count;
    /* Scattered copies meet more often as the rows grow, so a long silence means that none do. */
    if (repeats > 0) {
        watch->horizon = watched * 4 + LEAST_HORIZON;
    }
    watcher->repeats += repeats;
    watcher->watched += count;
    if (watcher->watched >= LEAST_FOR_A_SHARE) {
        *watcher = (kp_watcher){watch, .repeat_share =
                                           (double)watcher->repeats / (double)watcher->watched};
    }
}

void kp_watch_keys(kp_watcher *watcher, const kp_keys *keys) {
    uint64_t watched[KP_BATCH_ROWS] = {0};
    size_t count = 0;
    KP_EACH_KEPT (row, keys) {
        watched[count] = keys->fingerprints[row];
        count += keys->fingerprints[row] <= UINT64_MAX / KP_WATCHED_ONE_IN;
    }
    kp_watch_add(watcher, watched, count);
}

void kp_watch_free(kp_watch *watch) {
    free(watch->slots);
}
