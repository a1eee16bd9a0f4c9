#include "kernel/slices.h"

static size_t words_in(const kp_run_segment *segment, size_t partition) {
    return (segment->offsets[partition + 1] - segment->offsets[partition]) / sizeof(uint32_t);
}

static void add_slice(kp_slices *slices, kp_run *run, const uint32_t *words) {
    const size_t count = kp_run_count(run, slices->partition);
    slices->portion.items[slices->portion.count] = (kp_slice){words, count, run};
    slices->portion.count += count > 0;
}

static bool load(kp_slices *slices, const kp_runs *store, const kp_run_segment *segment) {
    const size_t partition = slices->partition;
    const size_t size = words_in(segment, partition);
    uint32_t *words = slices->loaded.items + slices->loaded.count;
    if (!kp_spill_read(store->budget, segment->offsets[partition], words, size * sizeof *words)) {
        return false;
    }
    const size_t before = slices->portion.count;
    kp_run *first = store->sealed.items + segment->first_run;
    for (kp_run *run = first; run < first + segment->run_count; run++) {
        add_slice(slices, run, words);
        words += kp_run_words(run, partition);
    }
    /* Dropped runs alone must not fill a portion, which would then look like the end. */
    slices->loaded.count += slices->portion.count > before ? size : 0;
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
            if (slices->loaded.count + words_in(segment, partition) + KP_SLICE_PADDING >
                slices->loaded.capacity) {
                return true;
            }
            if (!load(slices, store, segment)) {
                return false;
            }
        }
        slices->next_segment = 0;
        for (size_t index = store->spilled_count; index < store->sealed.count; index++) {
            kp_run *run = &store->sealed.items[index];
            add_slice(slices, run, run->words + run->starts[partition]);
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
            words += words_in(&store->segments.items[index], partition);
            largest = KP_MAX(largest, words_in(&store->segments.items[index], partition));
        }
        for (size_t index = 0; index < store->sealed.count; index++) {
            slices->rows += kp_run_count(&store->sealed.items[index], partition);
        }
    }
    const size_t allowed = KP_MAX(largest, slices->stores[0]->budget.bytes / 4 / sizeof(uint32_t));
    slices->partition = partition;
    slices->next_store = 0;
    slices->next_segment = 0;
    const bool has_loaded = KP_RESERVE(slices->portion, runs + 1) &&
                            KP_RESERVE(slices->loaded, KP_MIN(words, allowed) + KP_SLICE_PADDING) &&
                            kp_slices_next(slices);
    slices->is_whole = slices->next_store == slices->store_count;
    return has_loaded;
}

void kp_slices_free(kp_slices *slices) {
    free(slices->portion.items);
    free(slices->loaded.items);
}
