#include "engine/baseline/new_groups.h"

#include "base/memory.h"

enum { BYTES_TO_LIST_A_ROW = 100 };

static int order_groups(const void *a, const void *b) {
    const kp_found_group *left = &((const kp_new_group *)a)->found;
    const kp_found_group *right = &((const kp_new_group *)b)->found;
    return left->count != right->count ? KP_ORDER(right->count, left->count)
                                       : KP_ORDER(left->first_row, right->first_row);
}

static void drop_after(kp_new_groups *groups, size_t limit) {
    while (groups->list.count > limit) {
        const kp_found_group *last = &groups->list.items[--groups->list.count].found;
        groups->row_count -= last->row_count;
        free((void *)last->rows);
    }
}

static void keep_largest(kp_new_groups *groups) {
    KP_SORT(groups->list, order_groups);
    drop_after(groups, groups->task->engine->options.example_groups);
}

kp_status kp_new_groups_add(kp_new_groups *groups, kp_new_group group, kp_error *error) {
    const kp_run_options *options = &groups->task->engine->options;
    if (groups->list.count / 2 >= options->example_groups) {
        keep_largest(groups);
    }
    if ((groups->row_count + group.found.row_count) * BYTES_TO_LIST_A_ROW >
        kp_memory_for_reading(options->memory_limit)) {
        return KP_FAIL_LIMIT(error, "listing so many duplicates",
                             ", or save them with 'keyproof check --failed-rows'");
    }
    KP_TRY_ALLOC(KP_RESERVE(groups->list, groups->list.count + 1), error);
    const size_t size = group.found.row_count * sizeof(kp_row_id);
    kp_row_id *rows = malloc(size);
    KP_TRY_ALLOC(rows, error);
    group.found.rows = memcpy(rows, group.found.rows, size);
    groups->list.items[groups->list.count++] = group;
    groups->row_count += group.found.row_count;
    return KP_OK;
}

bool kp_new_groups_show(kp_new_groups *groups) {
    keep_largest(groups);
    kp_task *task = groups->task;
    kp_found_groups_free(&task->counted);
    task->counted.limit = KP_UNLIMITED;
    task->groups = &task->counted;
    uint64_t *known_counts = KP_NEW(&task->own.source->arena, uint64_t, groups->list.count);
    task->known_counts = known_counts;
    bool is_shown = known_counts != NULL;
    for (size_t index = 0; is_shown && index < groups->list.count; index++) {
        known_counts[index] = groups->list.items[index].known_count;
        is_shown = kp_found_groups_keep(&task->counted, groups->list.items[index].found);
    }
    return is_shown;
}

void kp_new_groups_free(kp_new_groups *groups) {
    drop_after(groups, 0);
    free(groups->list.items);
}
