/* Workers take partitions in turn. Each gathers a partition's entries, learns from the one before
 * where they go, deals them into blocks and writes those. The head goes last. */
#include "engine/index/write.h"

#include "base/bits.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/workers.h"
#include "kernel/fingerprint_sort.h"
#include "kernel/slices.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

/* Gathered, dealt and sorted. */
enum { BYTES_OF_AN_ENTRY = 36, LEAST_BYTES = 16 * KP_MB };
enum { BYTES_IN_A_SLICE = 9, SLICES_AHEAD = 2, LINE = 64 };

#define NOT_TAKEN UINT64_MAX

typedef struct writing {
    const kp_segment_plan *plan;
    kp_segment *segment;
    int descriptor;
    uint64_t *firsts; /* the first position of each of the source's files, or NOT_TAKEN */
    atomic_size_t next_partition;

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t turn_passed;
    size_t turn; /* the partition whose entries start at `placed`; SIZE_MAX after a failure */
    uint64_t placed;
    kp_fingerprints repeats;
} writing;

typedef struct lane {
    writing *job;
    kp_slices slices;
    kp_segment_reader reader;
    kp_fingerprints fingerprints;
    kp_fingerprints positions; /* one for each of those */
    kp_fingerprints repeats;
    KP_VECTOR(kp_block) blocks;
    KP_VECTOR(uint16_t) tags;
    kp_buffer bodies;
} lane;

static size_t most_entries(const writing *job) {
    return KP_MAX(job->plan->budget.bytes, (size_t)LEAST_BYTES) / BYTES_OF_AN_ENTRY;
}

static kp_status refuse_size(kp_error *error) {
    return KP_FAIL_LIMIT(error, "indexing so many rows, or so many that repeat,", "");
}

static kp_status write_at(const writing *job, uint64_t offset, const void *bytes, size_t size,
                          kp_error *error) {
    for (size_t done = 0; done < size;) {
        const ssize_t written = TEMP_FAILURE_RETRY(pwrite(
            job->descriptor, (const char *)bytes + done, size - done, (off_t)(offset + done)));
        if (written <= 0) {
            return KP_FAIL_ERRNO(error, "can't write to it");
        }
        done += (size_t)written;
    }
    return KP_OK;
}

/* ---- A partition ---- */

static bool make_room(lane *own, size_t more) {
    const size_t total = own->fingerprints.count + more;
    return total <= most_entries(own->job) && KP_RESERVE(own->fingerprints, total) &&
           KP_RESERVE(own->positions, total);
}

static bool add_merged(void *context, const kp_segment *segment, uint64_t fingerprint, size_t file,
                       uint64_t row) {
    lane *own = context;
    const bool has_room = make_room(own, 1);
    const size_t place = segment->places[file];
    if (has_room && place != KP_NOT_LISTED && own->job->firsts[place] != NOT_TAKEN) {
        own->fingerprints.items[own->fingerprints.count] = fingerprint;
        own->positions.items[own->fingerprints.count++] = own->job->firsts[place] + row;
    }
    return has_room;
}

static void prefetch(const kp_slice *slice) {
    for (size_t at = 0; at < slice->count * BYTES_IN_A_SLICE; at += LINE) {
        __builtin_prefetch((const char *)slice->heads + at);
    }
    __builtin_prefetch(slice->run->stretches);
}

/* Works on copies, which its stores can't change. */
static void add_slice(lane *own, kp_slice slice, size_t partition) {
    kp_run run = *slice.run;
    slice.run = &run;
    const uint64_t *firsts = own->job->firsts;
    uint64_t *fingerprints = own->fingerprints.items;
    uint64_t *positions = own->positions.items;
    size_t count = own->fingerprints.count;
    for (size_t index = 0; index < slice.count; index++) {
        const kp_row_id row = kp_run_row(&run, kp_slice_position(&slice, index));
        const uint64_t first = firsts[kp_row_file(row)];
        fingerprints[count] = kp_slice_fingerprint(&slice, partition, index);
        positions[count] = first + kp_row_in_file(row);
        count += first != NOT_TAKEN;
    }
    own->fingerprints.count = count;
}

static kp_status gather(lane *own, size_t partition, kp_error *error) {
    const kp_segment_plan *plan = own->job->plan;
    kp_slices *slices = &own->slices;
    own->fingerprints.count = 0;
    KP_TRY_SPILL(kp_slices_first(slices, partition), plan->budget.spill, error);
    KP_TRY(make_room(own, slices->rows + 1) ? KP_OK : refuse_size(error));
    while (slices->portion.count > 0) {
        for (size_t number = 0; number < slices->portion.count; number++) {
            if (number + SLICES_AHEAD < slices->portion.count) {
                prefetch(&slices->portion.items[number + SLICES_AHEAD]);
            }
            add_slice(own, slices->portion.items[number], partition);
        }
        KP_TRY_SPILL(kp_slices_next(slices), plan->budget.spill, error);
    }
    for (size_t index = 0; index < plan->merged.count; index++) {
        const kp_status status = kp_segment_each(plan->merged.items[index], &own->reader, partition,
                                                 add_merged, own, error);
        KP_TRY(status == KP_ERROR_MEMORY ? refuse_size(error) : status);
    }
    return KP_OK;
}

/* False when another worker has failed. */
static bool take_place(writing *job, size_t partition, size_t count, uint64_t *start) {
    pthread_mutex_lock(&job->lock);
    while (job->turn < partition) {
        pthread_cond_wait(&job->turn_passed, &job->lock);
    }
    const bool has_turn = job->turn == partition;
    *start = job->placed;
    job->placed += count;
    job->turn += has_turn;
    pthread_cond_broadcast(&job->turn_passed);
    pthread_mutex_unlock(&job->lock);
    return has_turn;
}

/* Leaves each block's `start` counted from the partition's. */
static bool deal(lane *own, size_t block_count) {
    const kp_segment_head head = own->job->segment->head;
    const uint64_t *fingerprints = own->fingerprints.items;
    const size_t count = own->fingerprints.count;
    if (!KP_RESERVE(own->blocks, block_count + 2) || !KP_RESERVE(own->tags, count + 1) ||
        !kp_buffer_reserve(&own->bodies, count * KP_BODY_BYTES)) {
        return false;
    }
    kp_block *blocks = memset(own->blocks.items, 0, (block_count + 2) * sizeof *blocks);
    for (size_t index = 0; index < count; index++) {
        blocks[(kp_block_of(&head, fingerprints[index]) & (block_count - 1)) + 2].start++;
    }
    for (size_t block = 2; block <= block_count; block++) {
        blocks[block].start += blocks[block - 1].start;
    }
    uint16_t *tags = own->tags.items;
    char *bodies = own->bodies.data;
    const uint64_t *positions = own->positions.items;
    for (size_t index = 0; index < count; index++) {
        const uint64_t fingerprint = fingerprints[index];
        const uint64_t at =
            blocks[(kp_block_of(&head, fingerprint) & (block_count - 1)) + 1].start++;
        const uint64_t body = kp_body_of(&head, fingerprint, positions[index]);
        __builtin_prefetch(bodies + KP_MIN(at + LINE / KP_BODY_BYTES, count) * KP_BODY_BYTES, 1);
        tags[at] = kp_tag_of(&head, fingerprint);
        /* Two halves that overlap, since a copy of seven bytes would go through the stack. */
        memcpy(bodies + at * KP_BODY_BYTES, &(uint32_t){(uint32_t)body}, sizeof(uint32_t));
        memcpy(bodies + at * KP_BODY_BYTES + 3, &(uint32_t){(uint32_t)(body >> 24)},
               sizeof(uint32_t));
    }
    return true;
}

static kp_status write_blocks(lane *own, size_t partition, uint64_t start, kp_error *error) {
    const writing *job = own->job;
    const kp_segment_head *head = &job->segment->head;
    const size_t block_count = (size_t)1 << (head->bits - KP_PARTITION_BITS);
    const size_t count = own->fingerprints.count;
    KP_TRY_ALLOC(deal(own, block_count), error);
    for (size_t index = 0; index < block_count; index++) {
        kp_block *block = &own->blocks.items[index];
        const uint64_t number = partition * block_count + index;
        const size_t at = block->start;
        const size_t size = block[1].start - at;
        *block = (kp_block){
            start + at,
            kp_block_sum(head, number, start + at, own->tags.items + at, size * sizeof(uint16_t)),
            kp_block_sum(head, number, start + at, own->bodies.data + at * KP_BODY_BYTES,
                         size * KP_BODY_BYTES)};
    }
    KP_TRY(write_at(job,
                    kp_section_offset(head, KP_SECTION_BLOCKS) +
                        partition * block_count * sizeof(kp_block),
                    own->blocks.items, block_count * sizeof(kp_block), error));
    KP_TRY(write_at(job, kp_section_offset(head, KP_SECTION_TAGS) + start * sizeof(uint16_t),
                    own->tags.items, count * sizeof(uint16_t), error));
    return write_at(job, kp_section_offset(head, KP_SECTION_BODIES) + start * KP_BODY_BYTES,
                    own->bodies.data, count * KP_BODY_BYTES, error);
}

/* A file that is not listed today may be again tomorrow, so its entries count too. */
static bool add_repeat(void *context, const kp_segment *segment, uint64_t fingerprint, size_t file,
                       uint64_t row) {
    (void)segment, (void)file, (void)row;
    kp_fingerprints *repeats = &((lane *)context)->repeats;
    return (repeats->count > 0 && repeats->items[repeats->count - 1] == fingerprint) ||
           KP_PUSH(*repeats, fingerprint);
}

static kp_status seek_repeats(lane *own, kp_error *error) {
    writing *job = own->job;
    const kp_segments *checked = job->plan->checked;
    uint64_t *sorted = own->fingerprints.items;
    size_t count = own->fingerprints.count;
    kp_sort_fingerprints(sorted, count, own->positions.items);
    own->repeats.count = 0;
    for (size_t index = 1; index < count; index++) {
        KP_TRY_ALLOC(sorted[index] != sorted[index - 1] ||
                         add_repeat(own, NULL, sorted[index], 0, 0),
                     error);
    }
    count = own->repeats.count > 0 ? kp_drop_repeats(sorted, count) : count;
    for (size_t index = 0; index < checked->count; index++) {
        KP_TRY(kp_segment_find(checked->items[index], &own->reader, sorted, count, add_repeat, own,
                               error));
    }
    pthread_mutex_lock(&job->lock);
    const size_t total = job->repeats.count + own->repeats.count;
    const bool has_room = total <= most_entries(job) * 2 && KP_RESERVE(job->repeats, total);
    for (size_t index = 0; has_room && index < own->repeats.count; index++) {
        job->repeats.items[job->repeats.count++] = own->repeats.items[index];
    }
    pthread_mutex_unlock(&job->lock);
    return has_room ? KP_OK : refuse_size(error);
}

static kp_status write_partitions(lane *own, kp_error *error) {
    writing *job = own->job;
    for (size_t partition; (partition = job->next_partition++) < KP_PARTITIONS;) {
        KP_TRY(kp_source_poll(job->plan->source, error));
        KP_TRY(gather(own, partition, error));
        uint64_t start = 0;
        if (!take_place(job, partition, own->fingerprints.count, &start)) {
            return KP_OK;
        }
        KP_TRY(write_blocks(own, partition, start, error));
        KP_TRY(job->plan->checked != NULL ? seek_repeats(own, error) : KP_OK);
    }
    return KP_OK;
}

static kp_status work(void *context, size_t worker, kp_error *error) {
    (void)worker;
    writing *job = context;
    lane own = {job, .slices = {job->plan->runs, .store_count = job->plan->run_count}};
    const kp_status status = write_partitions(&own, error);
    if (status != KP_OK) {
        pthread_mutex_lock(&job->lock);
        job->turn = SIZE_MAX;
        pthread_cond_broadcast(&job->turn_passed);
        pthread_mutex_unlock(&job->lock);
    }
    kp_slices_free(&own.slices);
    kp_segment_reader_free(&own.reader);
    free(own.fingerprints.items);
    free(own.positions.items);
    free(own.repeats.items);
    free(own.blocks.items);
    free(own.tags.items);
    kp_buffer_free(&own.bodies);
    return status;
}

/* ---- The whole ---- */

static bool describe(writing *job, kp_arena *arena) {
    const kp_segment_plan *plan = job->plan;
    kp_segment *segment = job->segment;
    kp_segment_head *head = &segment->head;
    const size_t count = plan->source->file_count;
    *head =
        (kp_segment_head){.magic = KP_SEGMENT_MAGIC,
                          .version = KP_INDEX_VERSION,
                          .definition = plan->definition,
                          .id = kp_random() ^ (uint64_t)kp_now(),
                          .checked_count = plan->checked != NULL ? plan->checked->count + 1 : 0};
    segment->files = KP_NEW(arena, kp_indexed_file, count);
    segment->checked = KP_NEW(arena, uint64_t, head->checked_count);
    job->firsts = KP_NEW(arena, uint64_t, count);
    if (segment->files == NULL || segment->checked == NULL || job->firsts == NULL) {
        return false;
    }
    for (size_t index = 0; index < head->checked_count; index++) {
        segment->checked[index] = index > 0 ? plan->checked->items[index - 1]->head.id : head->id;
    }
    for (size_t file = 0; file < count; file++) {
        segment->files[head->file_count] = plan->files[file];
        head->file_count += plan->is_taken[file];
        head->entry_count += plan->is_taken[file] ? plan->files[file].kept : 0;
    }
    if (!kp_segment_number_rows(segment, arena)) {
        return false;
    }
    for (size_t file = 0, taken = 0; file < count; file++) {
        job->firsts[file] = plan->is_taken[file] ? segment->firsts[taken] : NOT_TAKEN;
        if (plan->is_taken[file]) {
            segment->places[taken++] = file;
        }
    }
    head->bits = KP_MAX(kp_bit_width(kp_segment_rows(segment)),
                        (unsigned)KP_PARTITION_BITS + KP_BLOCK_ROW_BITS) -
                 KP_BLOCK_ROW_BITS;
    return true;
}

static kp_status write_ends(writing *job, kp_error *error) {
    kp_segment *segment = job->segment;
    kp_segment_head *head = &segment->head;
    if (job->placed != head->entry_count) {
        return KP_FAIL_CHANGED(error, "the index");
    }
    head->repeat_count = job->repeats.count;
    head->repeats_sum = kp_repeats_sum(&job->repeats);
    head->sum = kp_head_sum(segment);
    const size_t files_size = head->file_count * sizeof *segment->files;
    KP_TRY(write_at(job, kp_section_offset(head, KP_SECTION_TAGS) - sizeof(kp_block),
                    &(kp_block){.start = head->entry_count}, sizeof(kp_block), error));
    KP_TRY(write_at(job, kp_section_offset(head, KP_SECTION_REPEATS), job->repeats.items,
                    job->repeats.count * sizeof(uint64_t), error));
    KP_TRY(write_at(job, sizeof *head + files_size, segment->checked,
                    head->checked_count * sizeof(uint64_t), error));
    KP_TRY(write_at(job, sizeof *head, segment->files, files_size, error));
    return write_at(job, 0, head, sizeof *head, error);
}

kp_status kp_segment_write(const kp_segment_plan *plan, kp_segment *segment, int descriptor,
                           kp_arena *arena, kp_error *error) {
    writing job = {plan, segment, descriptor, .lock = PTHREAD_MUTEX_INITIALIZER,
                   .turn_passed = PTHREAD_COND_INITIALIZER};
    KP_TRY_ALLOC(describe(&job, arena), error);
    const size_t useful = segment->head.entry_count / KP_RUN_ROWS / 8 + 1;
    kp_status status =
        kp_workers_run(KP_MIN(plan->source->setup.threads, useful), work, &job, error);
    status = status == KP_OK ? write_ends(&job, error) : status;
    free(job.repeats.items);
    pthread_cond_destroy(&job.turn_passed);
    pthread_mutex_destroy(&job.lock);
    return status;
}
