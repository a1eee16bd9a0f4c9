#include "discover/clusters.h"

#include "discover/column_set.h"

enum { LOOK_AHEAD = 16, LEAST_EVIDENCE = 512, EVIDENCE_FACTOR = 4 };
static const uint32_t MARK = (uint32_t)1 << 31;

/* Cluster after cluster, with MARK on the first row of each. */
typedef struct row_list {
    uint32_t *rows;
    size_t count;
} row_list;

/* The clusters of its column together with those of the nodes above it. */
typedef struct node {
    size_t column;
    row_list list;
    struct node *child;
    struct node *sibling;
} node;

struct kp_clusters {
    const kp_sample *sample;
    uint64_t allowed;
    size_t cache_bytes;
    size_t cached;
    kp_arena cache;
    node root;
    size_t *by_spread; /* the columns, those with the most values first */
    uint64_t *counted; /* the columns of the last count */
    row_list found;    /* and its clusters */
    row_list spare;
    uint32_t *codes;   /* of one cluster's rows */
    uint32_t *tallies; /* by code; zero between clusters */
    kp_arena arena;
};

static int by_spread(const void *a, const void *b, void *context) {
    const kp_sample_column *columns = context;
    const size_t one = *(const size_t *)a;
    const size_t other = *(const size_t *)b;
    const int order = KP_ORDER(columns[other].distinct, columns[one].distinct);
    return order != 0 ? order : KP_ORDER(one, other);
}

static bool allocate(kp_clusters *clusters) {
    const kp_sample *sample = clusters->sample;
    kp_arena *arena = &clusters->arena;
    clusters->by_spread = KP_NEW(arena, size_t, sample->column_count);
    if (clusters->by_spread == NULL) {
        return false;
    }
    for (size_t column = 0; column < sample->column_count; column++) {
        clusters->by_spread[column] = column;
    }
    qsort_r(clusters->by_spread, sample->column_count, sizeof(size_t), by_spread, sample->columns);
    const size_t list_bytes = (sample->row_count + 1) * sizeof(uint32_t);
    clusters->counted = KP_NEW(arena, uint64_t, kp_set_words(sample->column_count));
    clusters->root.list = (row_list){kp_arena_aligned(arena, list_bytes), sample->row_count};
    clusters->found.rows = kp_arena_aligned(arena, list_bytes);
    clusters->spare.rows = kp_arena_aligned(arena, list_bytes);
    clusters->codes = kp_arena_aligned(arena, list_bytes);
    clusters->tallies =
        KP_NEW(arena, uint32_t, sample->columns[clusters->by_spread[0]].distinct + (size_t)1);
    return clusters->counted && clusters->root.list.rows && clusters->found.rows &&
           clusters->spare.rows && clusters->codes && clusters->tallies;
}

kp_clusters *kp_clusters_new(const kp_sample *sample, uint64_t allowed, size_t cache_bytes) {
    kp_clusters *clusters = malloc(sizeof *clusters);
    if (clusters == NULL) {
        return NULL;
    }
    *clusters = (kp_clusters){sample, allowed, .cache_bytes = cache_bytes};
    if (!allocate(clusters)) {
        kp_clusters_free(clusters);
        return NULL;
    }
    for (uint32_t row = 0; row < sample->row_count; row++) {
        clusters->root.list.rows[row] = row == 0 ? MARK : row;
    }
    return clusters;
}

/* A tally first counts its code's rows, and then, with MARK, says where the next one goes. */
static void split_cluster(kp_clusters *clusters, const uint32_t *rows, size_t count,
                          row_list *out) {
    const uint32_t *codes = clusters->codes;
    uint32_t *tallies = clusters->tallies;
    uint32_t repeats = 0;
    for (size_t index = 0; index < count; index++) {
        repeats |= tallies[codes[index]]++;
    }
    for (size_t index = 0; repeats != 0 && index < count; index++) {
        uint32_t *tally = &tallies[codes[index]];
        if (*tally >= MARK) {
            out->rows[(*tally)++ - MARK] = rows[index] & ~MARK;
        } else if (*tally > 1) {
            const size_t first = out->count;
            out->rows[first] = rows[index] | MARK;
            out->count += *tally;
            *tally = (uint32_t)(first + 1) | MARK;
        }
    }
    for (size_t index = 0; index < count; index++) {
        tallies[codes[index]] = 0;
    }
}

/* Keeps about `enough` rows at most. */
static void split(kp_clusters *clusters, row_list in, size_t column, size_t enough, row_list *out) {
    const uint32_t *codes = clusters->sample->columns[column].codes.items;
    out->count = 0;
    for (size_t first = 0, end = 0; first < in.count && out->count < enough; first = end) {
        do {
            __builtin_prefetch(&codes[in.rows[KP_MIN(end + LOOK_AHEAD, in.count - 1)] & ~MARK]);
            clusters->codes[end - first] = codes[in.rows[end] & ~MARK];
            end++;
        } while (end < in.count && in.rows[end] < MARK);
        split_cluster(clusters, in.rows + first, end - first, out);
    }
    if (out->count > enough) {
        out->count = enough + (out->rows[enough - 1] >= MARK); /* never half of a pair */
    }
}

static node *child_for(kp_clusters *clusters, node *parent, size_t column) {
    node *child = parent->child;
    while (child != NULL && child->column != column) {
        child = child->sibling;
    }
    if (child != NULL) {
        return child;
    }
    split(clusters, parent->list, column, SIZE_MAX, &clusters->spare);
    const size_t bytes = clusters->spare.count * sizeof(uint32_t);
    child = kp_arena_aligned(&clusters->cache, sizeof *child + bytes);
    if (child != NULL) {
        *child =
            (node){column, {(uint32_t *)(child + 1), clusters->spare.count}, NULL, parent->child};
        memcpy(child->list.rows, clusters->spare.rows, bytes);
        parent->child = child;
        clusters->cached += sizeof *child + bytes;
    }
    return child;
}

bool kp_clusters_count(kp_clusters *clusters, const size_t *columns, size_t count,
                       uint64_t *anomalous) {
    if (clusters->cached > clusters->cache_bytes) {
        kp_arena_free(&clusters->cache);
        clusters->cached = 0;
        clusters->root.child = NULL;
    }
    memset(clusters->counted, 0, kp_set_words(clusters->sample->column_count) * sizeof(uint64_t));
    for (size_t index = 0; index < count; index++) {
        kp_set_add(clusters->counted, columns[index]);
    }
    node *prefix = &clusters->root;
    for (const size_t *column = clusters->by_spread; prefix != NULL; column++) {
        if (!kp_set_has(clusters->counted, *column)) {
            continue;
        }
        if (--count == 0) {
            split(clusters, prefix->list, *column,
                  EVIDENCE_FACTOR * clusters->allowed + LEAST_EVIDENCE, &clusters->found);
            *anomalous = clusters->found.count;
            return true;
        }
        prefix = child_for(clusters, prefix, *column);
    }
    return false;
}

void kp_clusters_difference(kp_clusters *clusters, uint64_t *difference) {
    const size_t width = clusters->sample->column_count;
    memset(difference, 0, kp_set_words(width) * sizeof(uint64_t));
    for (size_t rank = width; rank-- > 0;) {
        const size_t column = clusters->by_spread[rank];
        if (kp_set_has(clusters->counted, column)) {
            continue;
        }
        split(clusters, clusters->found, column, SIZE_MAX, &clusters->spare);
        if (clusters->spare.count > clusters->allowed) {
            const row_list narrower = clusters->spare;
            clusters->spare = clusters->found;
            clusters->found = narrower;
        } else {
            kp_set_add(difference, column);
        }
    }
}

void kp_clusters_free(kp_clusters *clusters) {
    if (clusters != NULL) {
        kp_arena_free(&clusters->cache);
        kp_arena_free(&clusters->arena);
        free(clusters);
    }
}
