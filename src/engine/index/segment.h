/* One file of an index: the fingerprints of the keys of some data files, and where their rows are.
 * It is never changed once it has a name. In the machine's byte order, it holds
 *
 *     a head
 *     files       a kp_indexed_file for each; their rows have positions in that order
 *     checked     the ids of the segments that `repeats` also covers
 *     blocks      a kp_block for each value of a fingerprint's first `bits`, and one for the end
 *     tags        for each row, block by block: the next 16 bits
 *     bodies      likewise in 7 bytes: the remaining bits, and below them the row's position
 *     repeats     fingerprints that are here twice, or here and in a segment that was checked
 *
 * `bits` grows with the rows, so that a block has up to about 256, and a row takes 9 bytes. A
 * search reads only tags, but for the one block in 256 or so that has the tag by chance. Every byte
 * that is used is first held to a checksum, which also tells its place. */
#ifndef KP_ENGINE_INDEX_SEGMENT_H
#define KP_ENGINE_INDEX_SEGMENT_H

#include "io/input.h"
#include "kernel/runs.h"
#include "source/stamp.h"

/* Raise it with any change to the above, to fingerprints, or to what keys a file gives. */
enum { KP_INDEX_VERSION = 1 };

enum { KP_TAG_BITS = 16, KP_BODY_BYTES = 7, KP_BLOCK_ROW_BITS = 8 };

#define KP_SEGMENT_MAGIC "keyproof index\n"
#define KP_NOT_LISTED SIZE_MAX

typedef struct kp_segment_head {
    uint64_t sum; /* of the rest of the head, the files and the checked */
    char magic[sizeof KP_SEGMENT_MAGIC];
    uint64_t version;
    kp_stamp definition;
    uint64_t id;
    uint64_t bits;
    uint64_t entry_count;
    uint64_t file_count;
    uint64_t checked_count; /* 0 when repeats were not sought; else it lists itself too */
    uint64_t repeat_count;
    uint64_t repeats_sum;
} kp_segment_head;

typedef struct kp_indexed_file {
    kp_stamp stamp;
    uint64_t rows;
    uint64_t kept; /* those that pass the filter and the NULL mode, and so have an entry */
    uint64_t untidy;
} kp_indexed_file;

typedef struct kp_block {
    uint64_t start; /* among the entries */
    uint32_t tags_sum;
    uint32_t bodies_sum;
} kp_block;

typedef struct kp_segment {
    kp_segment_head head;
    kp_indexed_file *files;
    uint64_t *checked;
    uint64_t *firsts; /* the position of each file's first row, and the end of the last */
    size_t *places;   /* of each file among the source's; KP_NOT_LISTED if it serves none */
    const char *path; /* NULL for one that has no name */
    int descriptor;
    bool is_damaged;
} kp_segment;

typedef KP_VECTOR(kp_segment *) kp_segments;
typedef KP_VECTOR(uint64_t) kp_fingerprints;

static inline uint64_t kp_segment_rows(const kp_segment *segment) {
    return segment->firsts[segment->head.file_count];
}

static inline uint64_t kp_block_of(const kp_segment_head *head, uint64_t fingerprint) {
    return fingerprint >> (64 - head->bits);
}

static inline uint16_t kp_tag_of(const kp_segment_head *head, uint64_t fingerprint) {
    return (uint16_t)(fingerprint >> (64 - KP_TAG_BITS - head->bits));
}

static inline uint64_t kp_body_of(const kp_segment_head *head, uint64_t fingerprint,
                                  uint64_t position) {
    return fingerprint << (head->bits + KP_TAG_BITS) >> KP_BLOCK_ROW_BITS | position;
}

typedef enum kp_section {
    KP_SECTION_BLOCKS,
    KP_SECTION_TAGS,
    KP_SECTION_BODIES,
    KP_SECTION_REPEATS,
    KP_SECTION_END,
} kp_section;

uint64_t kp_section_offset(const kp_segment_head *head, kp_section section);

/* Of a block's tags, or of its bodies. */
uint32_t kp_block_sum(const kp_segment_head *head, uint64_t block, uint64_t start,
                      const void *bytes, size_t size);
uint64_t kp_head_sum(const kp_segment *segment);
uint64_t kp_repeats_sum(const kp_fingerprints *repeats);

/* Sets `firsts`, and `places` to none. False when out of memory. */
KP_MUST_CHECK bool kp_segment_number_rows(kp_segment *segment, kp_arena *arena);

/* The functions below set `is_damaged` and fail with KP_ERROR_DATA when the file is not as it was
 * written, or can't be read. */

/* Reads all before the blocks, of a zeroed one that has its descriptor. */
KP_MUST_CHECK kp_status kp_segment_load(kp_segment *segment, kp_stamp definition, kp_arena *arena,
                                        kp_error *error);

KP_MUST_CHECK kp_status kp_segment_add_repeats(kp_segment *segment, kp_fingerprints *repeats,
                                               kp_error *error);

/* One thread's buffers. A zeroed one is ready. */
typedef struct kp_segment_reader {
    kp_buffer blocks;
    kp_buffer tags;
    kp_buffer bodies;
} kp_segment_reader;

/* Given each entry that is found. `file` is one of the segment's. False when out of memory. */
typedef bool (*kp_entry_fn)(void *context, const kp_segment *segment, uint64_t fingerprint,
                            size_t file, uint64_t row);

/* Finds the entries of these fingerprints, which ascend. Any threads may at once. */
KP_MUST_CHECK kp_status kp_segment_find(kp_segment *segment, kp_segment_reader *reader,
                                        const uint64_t *fingerprints, size_t count,
                                        kp_entry_fn take, void *context, kp_error *error);

/* Likewise all those of a partition. */
KP_MUST_CHECK kp_status kp_segment_each(kp_segment *segment, kp_segment_reader *reader,
                                        size_t partition, kp_entry_fn take, void *context,
                                        kp_error *error);

void kp_segment_reader_free(kp_segment_reader *reader);

#endif
