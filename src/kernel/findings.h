/* What the kernel found, cut down to what will be shown: the largest groups and the first rows. */
#ifndef KP_KERNEL_FINDINGS_H
#define KP_KERNEL_FINDINGS_H

#include "base/arena.h"
#include "base/vector.h"
#include "model/check.h"
#include "value/batch.h"

/* The lowest `limit` of the rows added. Set `limit` in a zeroed list; free `rows.items`. */
typedef struct kp_first_rows {
    size_t limit;
    KP_VECTOR(kp_row_id) rows; /* in order, after kp_first_rows_settle */
    kp_row_id beyond;          /* 0, or a row from which none can be among the first */
} kp_first_rows;

KP_MUST_CHECK bool kp_first_rows_add(kp_first_rows *list, kp_row_id row);
void kp_first_rows_settle(kp_first_rows *list);

static inline void kp_first_rows_clear(kp_first_rows *list) {
    list->rows.count = 0;
    list->beyond = 0;
}

typedef struct kp_found_group {
    uint64_t count;
    kp_row_id first_row;
    uint64_t fingerprint;
    kp_text key;           /* if it has `data`, ties go by it */
    const kp_row_id *rows; /* the first ones, in order */
    size_t row_count;

    /* Of `count`, those in other tables; and of `rows`, how many of theirs come before the own. */
    uint64_t other_count;
    size_t other_row_count;
} kp_found_group;

/* See KP_SIZE_CLASSES. A group of one row is in the first. */
static inline size_t kp_size_class(uint64_t rows) {
    return (size_t)(63 - __builtin_clzll((rows - 1) | 1));
}

/* The totals of all duplicate groups, and the `limit` largest, ties in order of first appearance.
 * Set `limit` in a zeroed list. */
typedef struct kp_found_groups {
    size_t limit;
    uint64_t total_groups;
    uint64_t total_rows;   /* but for those in other tables */
    uint64_t matched_rows; /* of those, the ones that meet a row there */
    uint64_t by_size[KP_SIZE_CLASSES];
    KP_VECTOR(kp_found_group) largest; /* in order, after kp_found_groups_settle */
    kp_found_group least;              /* once `count` is set, only better groups are wanted */
    kp_arena arena;
} kp_found_groups;

/* Adds a group to the totals, and says whether it is worth keeping. */
bool kp_found_groups_count(kp_found_groups *groups, const kp_found_group *group);

/* Copies the group and its rows. False when out of memory. */
KP_MUST_CHECK bool kp_found_groups_keep(kp_found_groups *groups, kp_found_group group);

/* Likewise with some rows of both sides, from their settled lists: as many as the own one's limit.
 */
KP_MUST_CHECK bool kp_found_groups_keep_sides(kp_found_groups *groups, kp_found_group group,
                                              const kp_first_rows *own,
                                              const kp_first_rows *others);

/* Moves everything in `other` to `groups`. False when out of memory. */
KP_MUST_CHECK bool kp_found_groups_absorb(kp_found_groups *groups, kp_found_groups *other);

void kp_found_groups_settle(kp_found_groups *groups);
void kp_found_groups_free(kp_found_groups *groups);

#endif
