/* The fingerprints that one thread has seen, kept by partition.
 *
 * Rows gather until 65,536 have passed, and are then sealed into a run, which has a slice for each
 * partition. Within a run a row is known by its 16-bit position, which a few stretches map back to
 * its id.
 *
 *     fingerprint:   | 9 bits: partition | 17 bits | 6 bits: neck | 32 bits: head |
 *                    |                   |     23 bits: tail      |
 *
 *     wide slice:    the heads; the tails, each below 9 bits of its position; the other 7 bits
 *     narrow slice:  the heads; the necks, five to a word
 *
 * A wide run takes 9 bytes a row, and loses nothing. A narrow one takes 4.8, which is enough to
 * prove that keys differ. Where two agree in its 47 bits, it can only say to read its rows again.
 */
#ifndef KP_KERNEL_RUNS_H
#define KP_KERNEL_RUNS_H

#include "base/spill.h"
#include "kernel/keys.h"
#include "kernel/watch.h"
#include "value/row_set.h"

enum { KP_PARTITION_BITS = 9, KP_PARTITIONS = 1 << KP_PARTITION_BITS, KP_RUN_ROWS = 1 << 16 };
enum { KP_TAIL_BITS = 32 - KP_PARTITION_BITS, KP_NECK_BITS = 6, KP_NECKS_A_WORD = 5 };

/* So many words may be read after any slice. */
enum { KP_SLICE_PADDING = 16 };

static inline size_t kp_partition_of(uint64_t fingerprint) {
    return fingerprint >> (64 - KP_PARTITION_BITS);
}

/* Clears the bits that a narrow run lacks. */
static inline uint64_t kp_narrowed(uint64_t fingerprint) {
    return fingerprint & ~(((UINT64_C(1) << KP_TAIL_BITS) - (1 << KP_NECK_BITS)) << 32);
}

/* From this position until the next stretch's, rows follow one another. */
typedef struct kp_stretch {
    size_t position;
    kp_row_id row;
} kp_stretch;

typedef enum kp_run_kind {
    KP_RUN_WIDE,
    KP_RUN_NARROW,
    KP_RUN_DROPPED, /* a narrow one whose rows have been added anew */
} kp_run_kind;

typedef struct kp_run {
    kp_run_kind kind;
    bool is_doubted;        /* a search has found a repeat in this narrow run */
    const uint32_t *words;  /* nothing once the run has spilled */
    const uint32_t *starts; /* of each slice in those, and one past the last */
    kp_row_id lowest_row;   /* of those that passed */
    size_t passed;
    const uint64_t *kept; /* a bit for each position; NULL if all are set */
    const kp_stretch *stretches;
    size_t stretch_count;
} kp_run;

static inline size_t kp_run_words(const kp_run *run, size_t partition) {
    return run->starts[partition + 1] - run->starts[partition];
}

/* The rows of a slice. */
static inline size_t kp_run_count(const kp_run *run, size_t partition) {
    const size_t words = kp_run_words(run, partition);
    return run->kind == KP_RUN_WIDE      ? words * 4 / 9
           : run->kind == KP_RUN_DROPPED ? 0
                                         : words * KP_NECKS_A_WORD / (KP_NECKS_A_WORD + 1);
}

static inline kp_row_id kp_run_row(const kp_run *run, size_t position) {
    const kp_stretch *stretch = run->stretches;
    for (size_t count = run->stretch_count; count > 1; count -= count / 2) {
        stretch += stretch[count / 2].position <= position ? count / 2 : 0;
    }
    return stretch->row + (position - stretch->position);
}

/* Adds its rows. Any threads may do so at once. */
void kp_run_list(const kp_run *run, kp_row_set *rows);

/* Runs that spilled together. On disk a partition is the slice of each run in turn. */
typedef struct kp_run_segment {
    size_t first_run;
    size_t run_count;
    uint64_t offsets[KP_PARTITIONS + 1];
} kp_run_segment;

/* Set the members above the gap in a zeroed one. */
typedef struct kp_runs {
    kp_budget budget;
    kp_watcher *watcher; /* sees every run; NULL to seal only wide ones */
    uint64_t wide_rows;  /* after so many, runs are narrow unless repeats are expected */

    uint64_t rows[KP_RUN_DROPPED]; /* in the sealed runs of each kind */
    KP_VECTOR(kp_run) sealed;
    size_t spilled_count; /* the first of those */
    KP_VECTOR(kp_run_segment) segments;
    struct kp_open_run *open;
    kp_arena bulk;
    kp_arena index; /* what stays in memory of a run that has spilled */
} kp_runs;

/* Adds the kept rows, whose fingerprints are made. False on failure: see kp_spill_fail. */
KP_MUST_CHECK bool kp_runs_add(kp_runs *runs, const kp_keys *keys, const kp_batch *batch);

/* Seals the last rows. If some have spilled, spills the rest, to make room for the search. More
 * may be added, and finished in their turn. */
KP_MUST_CHECK bool kp_runs_finish(kp_runs *runs);

/* Drops the finished narrow runs, whose rows it adds to the set, and seals only wide ones from now
 * on. */
void kp_runs_widen(kp_runs *runs, kp_row_set *rows);

void kp_runs_free(kp_runs *runs);

#endif
