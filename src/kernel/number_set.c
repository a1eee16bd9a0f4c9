/* Linear probing. A table may be far larger than the caches, so slots are fetched ahead. */
#include "kernel/number_set.h"

enum { AHEAD = 24 };

bool kp_number_set_init(kp_number_set *set, size_t count, kp_arena *arena) {
    *set = (kp_number_set){.slot_count = count * KP_SLOTS_FOR_A_MEMBER + 1};
    set->slots = KP_NEW(arena, uint64_t, set->slot_count);
    return set->slots != NULL;
}

static inline void add(kp_number_set *set, uint64_t number) {
    if (number == 0) {
        __atomic_store_n(&set->has_zero, true, __ATOMIC_RELAXED);
        return;
    }
    for (size_t at = kp_number_set_home(set, number);; at = kp_number_set_after(set, at)) {
        uint64_t held = __atomic_load_n(&set->slots[at], __ATOMIC_RELAXED);
        if ((held == 0 && __atomic_compare_exchange_n(&set->slots[at], &held, number, false,
                                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED)) ||
            held == number) {
            return;
        }
    }
}

void kp_number_set_add(kp_number_set *set, const uint64_t *numbers, size_t count) {
    for (size_t index = 0; index < count + AHEAD; index++) {
        if (index < count) {
            __builtin_prefetch(&set->slots[kp_number_set_home(set, numbers[index])], 1);
        }
        if (index >= AHEAD) {
            add(set, numbers[index - AHEAD]);
        }
    }
}

static inline bool has(const kp_number_set *set, uint64_t number) {
    size_t at = kp_number_set_home(set, number);
    while (set->slots[at] != number && set->slots[at] != 0) {
        at = kp_number_set_after(set, at);
    }
    return number != 0 ? set->slots[at] == number : set->has_zero;
}

void kp_number_set_keep(const kp_number_set *set, const uint64_t *numbers, kp_mask *rows) {
    uint16_t listed[KP_BATCH_ROWS];
    const size_t count = kp_mask_list(rows, listed);
    for (size_t index = 0; index < count + AHEAD; index++) {
        if (index < count) {
            __builtin_prefetch(&set->slots[kp_number_set_home(set, numbers[listed[index]])]);
        }
        if (index >= AHEAD && !has(set, numbers[listed[index - AHEAD]])) {
            kp_mask_remove(rows, listed[index - AHEAD]);
        }
    }
}
