/* Guesses, while rows still come, whether keys repeat and how often, from a sample of their
 * fingerprints. The guess chooses what is kept of a row, and so costs time when wrong, but changes
 * no result. */
#ifndef KP_KERNEL_WATCH_H
#define KP_KERNEL_WATCH_H

#include "kernel/keys.h"

#include <stdatomic.h>

/* One fingerprint in so many is watched: those whose high bits are clear. */
enum { KP_WATCHED_ONE_IN = 32 };

/* Any threads may share one. */
typedef struct kp_watch {
    uint32_t *slots; /* bits of recent fingerprints, by other bits of them */
    size_t slot_count;
    _Atomic uint64_t watched;
    _Atomic uint64_t horizon; /* until so many are watched, more repeats are expected */
} kp_watch;

/* Takes a zeroed one. False when out of memory. */
bool kp_watch_init(kp_watch *watch, size_t most_bytes);

/* One for each thread. Set `watch` in a zeroed one. */
typedef struct kp_watcher {
    kp_watch *watch;
    double repeat_share; /* of its latest rows, those that repeat an earlier one */
    size_t watched;      /* since that was set */
    size_t repeats;      /* among those */
} kp_watcher;

/* Takes fingerprints that are all to be watched. */
void kp_watch_add(kp_watcher *watcher, const uint64_t *fingerprints, size_t count);

/* Picks those from the kept rows. */
void kp_watch_keys(kp_watcher *watcher, const kp_keys *keys);

/* About how many rows have passed. */
static inline uint64_t kp_watch_rows(const kp_watch *watch) {
    return watch->watched * KP_WATCHED_ONE_IN;
}

static inline bool kp_watch_expects_repeats(const kp_watch *watch) {
    return watch->watched < watch->horizon;
}

static inline bool kp_watch_has_seen_repeats(const kp_watch *watch) {
    return watch->horizon > 0;
}

void kp_watch_free(kp_watch *watch);

#endif
