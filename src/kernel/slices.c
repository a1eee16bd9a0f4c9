#include "kernel/slices.h"

static size_t words_in(const kp_run_segment *segment, size_t partition) {
    return (segment->offsets[partition + 1] - segment->offsets[partition]) / sizeof(uint64_t);
}

static void add_slice(kp_slices *slices, kp_slice slice) {
    slices->portion.items[slices->portion.count] = slice;
    slices->portion.count += slice.count > 0;
}

static bool load(kp_slices *slices, const kp_runs *store, const kp_run_segment *segment) {
    const size_t partition = slices->partition;
    const size_t words = words_in(segment, partition);
    uint64_t *fingerprints = slices->loaded.items + slices->loaded.count;
    slices->loaded.count += words;
    if (!kp_spill_read(store->budget, segment->offsets[partition], fingerprints,
                       words * sizeof(uint64_t))) {
        return false;
    }
    const kp_run *first = store->sealed.items + segment->first_run;
    const uint16_t *positions = (const uint16_t *)(fingerprints + segment->rows[partition]);
    for (const kp_run *run = first; run < first + segment->run_count; run++) {
        const size_t count = kp_run_count(run, partition);
        add_slice(slices, (kp_slice){fingerprints, positions, count, run});
        fingerprints += count;
        positions += count;
    }
    return true;
}

bool kp_slices_next(kp_slices *slices) {
    const size_t partition = slices->partition;
    slices->portion.count = 0;
    slices->loaded.count = 0;
    for (; slices->next_store < slices->store_count; slices->next_store++) {
        const kp_runs *store = slices->stores[slices->next_store];
        for (; slices->next_segment < store->segments.count; slices->next_segment++) {
            const kp_run_segment *segment = &store->segments.items[slices->next_segment];
            if (slices->loaded.count + words_in(segment, partition) > slices->loaded.capacity) {
                return true;
            }
            if (!load(slices, store, segment)) {
                return false;
            }
        }
        slices->next_segment = 0;
        for (size_t index = store->spilled_count; index < store->sealed.count; index++) {
            const kp_run *run = &store->sealed.items[index];
            const size_t start = run->starts[partition];
            add_slice(slices, (kp_slice){run->fingerprints + start, run->positions + start,
                                         kp_run_count(run, partition), run});
        }
    }
    return true;
}

bool kp_slices_first(kp_slices *slices, size_t partition) {
    size_t runs = 0;
    size_t words = 0;
    size_t largest = 0;
    slices->rows = 0;
    for (size_t number = 0; number < slices->store_count; number++) {
        const kp_runs *store = slices->stores[number];
        runs += store->sealed.count;
        for (size_t index = 0; index < store->segments.count; index++) {
            const kp_run_segment *segment = &store->segments.items[index];
            words += words_in(segment, partition);
            largest = KP_MAX(largest, words_in(segment, partition));
            slices->rows += segment->rows[partition];
        }
        for (size_t index = store->spilled_count; index < store->sealed.count; index++) {
            slices->rows += kp_run_count(&store->sealed.items[index], partition);
        }
    }
    const size_t allowed = KP_MAX(largest, slices->stores[0]->budget.bytes / 4 / sizeof(uint64_t));
    slices->partition = partition;
    slices->next_store = 0;
    slices->next_segment = 0;
    const bool has_loaded = KP_RESERVE(slices->portion, runs + 1) &&
                            KP_RESERVE(slices->loaded, KP_MIN(words, allowed) + 1) &&
                            kp_slices_next(slices);
    slices->is_whole = slices->next_store == slices->store_count;
    return has_loaded;
}

void kp_slices_free(kp_slices *slices) {
    free(slices->portion.items);
    free(slices->loaded.items);
}
