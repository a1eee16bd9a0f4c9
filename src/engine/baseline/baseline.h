/* A baseline in hand: its entries in memory, and their groups in a temporary file, so that any
 * number of them fits the memory limit. docs/baselines.md describes the stored form. */
#ifndef KP_ENGINE_BASELINE_BASELINE_H
#define KP_ENGINE_BASELINE_BASELINE_H

#include "base/arena.h"
#include "base/text_index.h"
#include "base/vector.h"

#include <jansson.h>
#include <sys/types.h>

#define KP_BASELINE_FORMAT "keyproof-baseline"
enum { KP_BASELINE_VERSION = 1 };

struct kp_engine;

/* What is known of one check. */
typedef struct kp_baseline_entry {
    json_t *definition; /* see definition.h */
    struct kp_baseline *owner;
    off_t offset; /* of its groups, which are in order of key */
    uint64_t group_count;
} kp_baseline_entry;

/* Set the first two members of a zeroed one. */
typedef struct kp_baseline {
    struct kp_engine *engine;
    const char *path;
    kp_arena arena;
    KP_VECTOR(kp_baseline_entry *) entries;
    kp_text_index places; /* in those, by their names, until it is written */
    FILE *groups;         /* NULL until there is one */
} kp_baseline;

/* Reads the file at `path`, whose lines may be in any order below their check's. */
KP_MUST_CHECK kp_status kp_baseline_read(kp_baseline *baseline, kp_error *error);

/* Replaces the file at `path`, whole or not at all. Sorts the entries. */
KP_MUST_CHECK kp_status kp_baseline_write(kp_baseline *baseline, kp_error *error);

/* The entry with the same container and name as this line or definition, or NULL. */
kp_baseline_entry *kp_baseline_find(const kp_baseline *baseline, const json_t *named);

/* Shares the definition. NULL when out of memory. */
kp_baseline_entry *kp_baseline_add_entry(kp_baseline *baseline, json_t *definition);

/* An entry's groups are added together, in order of key, before any of the baseline's are read. */
KP_MUST_CHECK kp_status kp_baseline_add_group(kp_baseline_entry *entry, kp_text key, uint64_t count,
                                              kp_error *error);

void kp_baseline_free(kp_baseline *baseline);

/* A walk through an entry's groups, of which a baseline has one at a time. Set `entry` in a zeroed
 * one, and free `key`. */
typedef struct kp_baseline_cursor {
    const kp_baseline_entry *entry; /* NULL has no groups */
    uint64_t taken;
    kp_buffer key;
    uint64_t count; /* 0 after the last group */
} kp_baseline_cursor;

KP_MUST_CHECK kp_status kp_baseline_next(kp_baseline_cursor *cursor, kp_error *error);

#endif
