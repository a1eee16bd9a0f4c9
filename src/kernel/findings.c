#include "kernel/findings.h"

/* Lists grow to twice their limit between cuts, which keeps the sorting linear overall. */
static bool is_due_a_cut(size_t count, size_t limit) {
    return count / 2 >= limit;
}

static int order_rows(const void *a, const void *b) {
    return KP_ORDER(*(const kp_row_id *)a, *(const kp_row_id *)b);
}

void kp_first_rows_settle(kp_first_rows *list) {
    KP_SORT(list->rows, order_rows);
    if (list->rows.count > list->limit) {
        list->beyond = list->rows.items[list->limit];
        list->rows.count = list->limit;
    }
}

bool kp_first_rows_add(kp_first_rows *list, kp_row_id row) {
    if (list->limit == 0 || (list->beyond != 0 && row >= list->beyond)) {
        return true;
    }
    if (is_due_a_cut(list->rows.count, list->limit)) {
        kp_first_rows_settle(list);
    }
    return KP_PUSH(list->rows, row);
}

static int order_groups(const void *a, const void *b) {
    const kp_found_group *left = a;
    const kp_found_group *right = b;
    return left->count != right->count ? KP_ORDER(right->count, left->count)
           : left->key.data != NULL    ? kp_text_order(&left->key, &right->key)
                                       : KP_ORDER(left->first_row, right->first_row);
}

void kp_found_groups_settle(kp_found_groups *groups) {
    KP_SORT(groups->largest, order_groups);
    if (groups->largest.count > groups->limit) {
        groups->least = groups->largest.items[groups->limit];
        groups->largest.count = groups->limit;
    }
}

bool kp_found_groups_count(kp_found_groups *groups, const kp_found_group *group) {
    groups->total_groups++;
    groups->total_rows += group->count - group->other_count;
    groups->by_size[kp_size_class(group->count)]++;
    return groups->limit > 0 && order_groups(group, &groups->least) < 0;
}

bool kp_found_groups_keep(kp_found_groups *groups, kp_found_group group) {
    if (group.key.data != NULL) {
        group.key.data = kp_arena_text(&groups->arena, group.key);
        if (group.key.data == NULL) {
            return false;
        }
    }
    if (group.row_count > 0) {
        kp_row_id *rows = kp_arena_aligned(&groups->arena, group.row_count * sizeof *rows);
        if (rows == NULL) {
            return false;
        }
        group.rows = memcpy(rows, group.rows, group.row_count * sizeof *rows);
    }
    if (is_due_a_cut(groups->largest.count, groups->limit)) {
        kp_found_groups_settle(groups);
    }
    return KP_PUSH(groups->largest, group);
}

bool kp_found_groups_keep_sides(kp_found_groups *groups, kp_found_group group,
                                const kp_first_rows *own, const kp_first_rows *others) {
    const size_t limit = own->limit;
    group.other_row_count = KP_MIN(others->rows.count, KP_MAX(limit / 2, limit - own->rows.count));
    const size_t own_count = KP_MIN(own->rows.count, limit - group.other_row_count);
    group.row_count = group.other_row_count + own_count;
    kp_row_id *rows = calloc(group.row_count, sizeof *rows);
    for (size_t index = 0; rows != NULL && index < group.row_count; index++) {
        rows[index] = index < group.other_row_count
                          ? others->rows.items[index]
                          : own->rows.items[index - group.other_row_count];
    }
    group.rows = rows;
    const bool is_kept = rows != NULL && kp_found_groups_keep(groups, group);
    free(rows);
    return is_kept;
}

bool kp_found_groups_absorb(kp_found_groups *groups, kp_found_groups *other) {
    if (!KP_RESERVE(groups->largest, groups->largest.count + other->largest.count)) {
        return false;
    }
    for (size_t index = 0; index < other->largest.count; index++) {
        groups->largest.items[groups->largest.count++] = other->largest.items[index];
    }
    groups->total_groups += other->total_groups;
    groups->total_rows += other->total_rows;
    groups->matched_rows += other->matched_rows;
    for (size_t size = 0; size < KP_SIZE_CLASSES; size++) {
        groups->by_size[size] += other->by_size[size];
    }
    kp_arena_adopt(&groups->arena, &other->arena);
    kp_found_groups_free(other);
    return true;
}

void kp_found_groups_free(kp_found_groups *groups) {
    free(groups->largest.items);
    kp_arena_free(&groups->arena);
    *groups = (kp_found_groups){.limit = groups->limit};
}
