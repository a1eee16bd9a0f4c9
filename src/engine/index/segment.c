#include "engine/index/segment.h"

#include "base/wide.h"
#include "kernel/text_hashes.h"

#include <isa-l/crc.h>
#include <xxhash.h>

/* Reading through a gap costs less than another call, and a window stays in a core's cache. */
enum { SMALL_GAP = 6 << 10, WINDOW = 256 << 10, MOST_BITS = 40, TAGS_AT_ONCE = 32 };

uint64_t kp_section_offset(const kp_segment_head *head, kp_section section) {
    const uint64_t sizes[] = {
        sizeof *head + head->file_count * sizeof(kp_indexed_file) +
            head->checked_count * sizeof(uint64_t),
        (((uint64_t)1 << head->bits) + 1) * sizeof(kp_block), head->entry_count * sizeof(uint16_t),
        head->entry_count * KP_BODY_BYTES, head->repeat_count * sizeof(uint64_t)};
    uint64_t offset = 0;
    for (size_t index = 0; index <= section; index++) {
        offset += sizes[index];
    }
    return offset;
}

uint32_t kp_block_sum(const kp_segment_head *head, uint64_t block, uint64_t start,
                      const void *bytes, size_t size) {
    return crc32_gzip_refl((uint32_t)kp_mix(kp_mix(head->id + block) + start), bytes, size);
}

uint64_t kp_head_sum(const kp_segment *segment) {
    const kp_segment_head *head = &segment->head;
    uint64_t sum =
        XXH3_64bits((const char *)head + sizeof head->sum, sizeof *head - sizeof head->sum);
    sum = XXH3_64bits_withSeed(segment->files, head->file_count * sizeof *segment->files, sum);
    return XXH3_64bits_withSeed(segment->checked, head->checked_count * sizeof(uint64_t), sum);
}

uint64_t kp_repeats_sum(const kp_fingerprints *repeats) {
    return XXH3_64bits(repeats->items, repeats->count * sizeof *repeats->items);
}

bool kp_segment_number_rows(kp_segment *segment, kp_arena *arena) {
    const size_t count = segment->head.file_count;
    segment->firsts = KP_NEW(arena, uint64_t, count + 1);
    segment->places = KP_NEW(arena, size_t, count);
    for (size_t file = 0; segment->firsts && segment->places && file < count; file++) {
        segment->firsts[file + 1] = segment->firsts[file] + segment->files[file].rows;
        segment->places[file] = KP_NOT_LISTED;
    }
    return segment->firsts != NULL && segment->places != NULL;
}

static kp_status expect(kp_segment *segment, bool is_sound, kp_error *error) {
    if (is_sound) {
        return KP_OK;
    }
    __atomic_store_n(&segment->is_damaged, true, __ATOMIC_RELAXED);
    return KP_FAIL(error, KP_ERROR_DATA, "a file of the index is damaged");
}

static kp_status read_at(kp_segment *segment, uint64_t offset, void *bytes, size_t size,
                         kp_error *error) {
    const kp_input input = kp_input_of_part(&segment->descriptor, 0, UINT64_MAX, "the index");
    kp_input_reader reader = {0};
    return expect(segment, kp_read_at(&reader, &input, offset, bytes, size, error) == KP_OK, error);
}

kp_status kp_segment_load(kp_segment *segment, kp_stamp definition, kp_arena *arena,
                          kp_error *error) {
    kp_segment_head *head = &segment->head;
    struct stat facts = {0};
    KP_TRY(expect(segment, fstat(segment->descriptor, &facts) == 0, error));
    KP_TRY(read_at(segment, 0, head, sizeof *head, error));
    const uint64_t size = (uint64_t)facts.st_size;
    KP_TRY(expect(segment,
                  memcmp(head->magic, KP_SEGMENT_MAGIC, sizeof head->magic) == 0 &&
                      head->version == KP_INDEX_VERSION &&
                      memcmp(&head->definition, &definition, sizeof definition) == 0 &&
                      head->bits >= KP_PARTITION_BITS && head->bits <= MOST_BITS &&
                      (head->entry_count | head->checked_count | head->repeat_count) < 2 * size &&
                      head->file_count <= KP_MAX_FILES &&
                      kp_section_offset(head, KP_SECTION_END) == size,
                  error));
    segment->files = KP_NEW(arena, kp_indexed_file, head->file_count);
    segment->checked = KP_NEW(arena, uint64_t, head->checked_count);
    KP_TRY_ALLOC(segment->files && segment->checked, error);
    const size_t files_size = head->file_count * sizeof *segment->files;
    KP_TRY(read_at(segment, sizeof *head, segment->files, files_size, error));
    KP_TRY(read_at(segment, sizeof *head + files_size, segment->checked,
                   head->checked_count * sizeof *segment->checked, error));
    KP_TRY(expect(segment, kp_head_sum(segment) == head->sum, error));
    KP_TRY_ALLOC(kp_segment_number_rows(segment, arena), error);
    return KP_OK;
}

kp_status kp_segment_add_repeats(kp_segment *segment, kp_fingerprints *repeats, kp_error *error) {
    const kp_segment_head *head = &segment->head;
    KP_TRY_ALLOC(KP_RESERVE(*repeats, repeats->count + head->repeat_count + 1), error);
    const kp_fingerprints own = {repeats->items + repeats->count, head->repeat_count, 0};
    KP_TRY(read_at(segment, kp_section_offset(head, KP_SECTION_REPEATS), own.items,
                   own.count * sizeof *own.items, error));
    repeats->count += own.count;
    return expect(segment, kp_repeats_sum(&own) == head->repeats_sum, error);
}

/* ---- Blocks ---- */

/* Neighbouring blocks, whose kp_blocks and tags are in a reader's buffers. */
typedef struct window {
    kp_segment *segment;
    kp_segment_reader *reader;
    uint64_t first_block;
    const kp_block *blocks;
    uint64_t end; /* of its entries */
} window;

/* One of them, once its tags have been verified. */
typedef struct block_view {
    uint64_t number;
    const kp_block *block;
    const uint16_t *tags;
    size_t count;
} block_view;

/* Tags may be read a little past their end. */
static kp_status fill(kp_segment *segment, kp_buffer *buffer, kp_section section, uint64_t start,
                      uint64_t end, size_t item_size, kp_error *error) {
    const size_t size = (end - start) * item_size;
    KP_TRY_ALLOC(kp_buffer_reserve(buffer, size + TAGS_AT_ONCE * sizeof(uint16_t)), error);
    memset(buffer->data + size, 0, TAGS_AT_ONCE * sizeof(uint16_t));
    return read_at(segment, kp_section_offset(&segment->head, section) + start * item_size,
                   buffer->data, size, error);
}

static kp_status load_window(window *own, uint64_t first, uint64_t end, kp_error *error) {
    kp_segment *segment = own->segment;
    KP_TRY(fill(segment, &own->reader->blocks, KP_SECTION_BLOCKS, first, end + 1, sizeof(kp_block),
                error));
    own->first_block = first;
    own->blocks = (const kp_block *)own->reader->blocks.data;
    own->end = own->blocks[end - first].start;
    KP_TRY(expect(segment, own->blocks->start <= own->end && own->end <= segment->head.entry_count,
                  error));
    return fill(segment, &own->reader->tags, KP_SECTION_TAGS, own->blocks->start, own->end,
                sizeof(uint16_t), error);
}

static inline kp_status view_block(const window *own, uint64_t number, block_view *view,
                                   kp_error *error) {
    const kp_block *block = &own->blocks[number - own->first_block];
    KP_TRY(expect(own->segment,
                  own->blocks->start <= block->start && block->start <= block[1].start &&
                      block[1].start <= own->end,
                  error));
    *view = (block_view){
        number, block, (const uint16_t *)own->reader->tags.data + block->start - own->blocks->start,
        block[1].start - block->start};
    return expect(own->segment,
                  kp_block_sum(&own->segment->head, number, block->start, view->tags,
                               view->count * sizeof *view->tags) == block->tags_sum,
                  error);
}

/* Gives the block's entries, or with `wanted` only those of that fingerprint. */
static kp_status give_entries(const window *own, const block_view *view, const char *bodies,
                              const uint64_t *wanted, kp_entry_fn take, void *context,
                              kp_error *error) {
    kp_segment *segment = own->segment;
    const kp_segment_head *head = &segment->head;
    const uint64_t bits = head->bits;
    KP_TRY(expect(segment,
                  kp_block_sum(head, view->number, view->block->start, bodies,
                               view->count * KP_BODY_BYTES) == view->block->bodies_sum,
                  error));
    for (size_t index = 0; index < view->count; index++) {
        uint64_t body = 0;
        memcpy(&body, bodies + index * KP_BODY_BYTES, KP_BODY_BYTES);
        const uint64_t fingerprint = (view->number << KP_TAG_BITS | view->tags[index])
                                         << (64 - KP_TAG_BITS - bits) |
                                     body >> (bits + KP_BLOCK_ROW_BITS);
        if (wanted == NULL || fingerprint == *wanted) {
            const uint64_t position = body & (((uint64_t)1 << (bits + KP_BLOCK_ROW_BITS)) - 1);
            KP_TRY(expect(segment, position < kp_segment_rows(segment), error));
            const size_t file =
                KP_BISECT(at, head->file_count, segment->firsts[at + 1] <= position);
            KP_TRY_ALLOC(
                take(context, segment, fingerprint, file, position - segment->firsts[file]), error);
        }
    }
    return KP_OK;
}

/* It may say so of a tag that follows the last. */
KP_WIDE static bool may_have_tag(const uint16_t *tags, size_t count, uint16_t tag) {
    uint16_t least[TAGS_AT_ONCE];
    memset(least, 0xff, sizeof least);
    for (size_t first = 0; first < count; first += TAGS_AT_ONCE) {
        for (size_t index = 0; index < TAGS_AT_ONCE; index++) {
            const uint16_t difference = tags[first + index] ^ tag;
            least[index] = KP_MIN(least[index], difference);
        }
    }
    uint16_t result = UINT16_MAX;
    for (size_t index = 0; index < TAGS_AT_ONCE; index++) {
        result = KP_MIN(result, least[index]);
    }
    return result == 0;
}

static kp_status search_window(const window *own, const uint64_t *fingerprints, size_t count,
                               kp_entry_fn take, void *context, kp_error *error) {
    const kp_segment_head *head = &own->segment->head;
    kp_buffer *bodies = &own->reader->bodies;
    block_view view = {0};
    bool has_bodies = false;
    for (const uint64_t *next = fingerprints; next < fingerprints + count; next++) {
        if (view.block == NULL || kp_block_of(head, *next) != view.number) {
            KP_TRY(view_block(own, kp_block_of(head, *next), &view, error));
            has_bodies = false;
        }
        if (may_have_tag(view.tags, view.count, kp_tag_of(head, *next))) {
            KP_TRY(has_bodies ? KP_OK
                              : fill(own->segment, bodies, KP_SECTION_BODIES, view.block->start,
                                     view.block[1].start, KP_BODY_BYTES, error));
            has_bodies = true;
            KP_TRY(give_entries(own, &view, bodies->data, next, take, context, error));
        }
    }
    return KP_OK;
}

static uint64_t block_bytes(const kp_segment_head *head) {
    return sizeof(kp_block) + (head->entry_count * sizeof(uint16_t) >> head->bits);
}

kp_status kp_segment_find(kp_segment *segment, kp_segment_reader *reader,
                          const uint64_t *fingerprints, size_t count, kp_entry_fn take,
                          void *context, kp_error *error) {
    const kp_segment_head *head = &segment->head;
    const uint64_t longest_gap = SMALL_GAP / block_bytes(head);
    const uint64_t most_blocks = WINDOW / block_bytes(head);
    window own = {segment, .reader = reader};
    for (size_t start = 0, end = 0; start < count; start = end) {
        const uint64_t first = kp_block_of(head, fingerprints[start]);
        uint64_t last = first;
        for (; end < count && kp_block_of(head, fingerprints[end]) - last <= longest_gap &&
               kp_block_of(head, fingerprints[end]) - first <= most_blocks;
             end++) {
            last = kp_block_of(head, fingerprints[end]);
        }
        KP_TRY(load_window(&own, first, last + 1, error));
        KP_TRY(search_window(&own, fingerprints + start, end - start, take, context, error));
    }
    return KP_OK;
}

kp_status kp_segment_each(kp_segment *segment, kp_segment_reader *reader, size_t partition,
                          kp_entry_fn take, void *context, kp_error *error) {
    const uint64_t count = (uint64_t)1 << (segment->head.bits - KP_PARTITION_BITS);
    const uint64_t step = WINDOW / block_bytes(&segment->head) + 1;
    window own = {segment, .reader = reader};
    for (uint64_t first = partition * count; first < (partition + 1) * count; first += step) {
        const uint64_t end = KP_MIN(first + step, (partition + 1) * count);
        KP_TRY(load_window(&own, first, end, error));
        KP_TRY(fill(segment, &reader->bodies, KP_SECTION_BODIES, own.blocks->start, own.end,
                    KP_BODY_BYTES, error));
        for (uint64_t number = first; number < end; number++) {
            block_view view;
            KP_TRY(view_block(&own, number, &view, error));
            const char *bodies =
                reader->bodies.data + (view.block->start - own.blocks->start) * KP_BODY_BYTES;
            KP_TRY(give_entries(&own, &view, bodies, NULL, take, context, error));
        }
    }
    return KP_OK;
}

void kp_segment_reader_free(kp_segment_reader *reader) {
    kp_buffer_free(&reader->blocks);
    kp_buffer_free(&reader->tags);
    kp_buffer_free(&reader->bodies);
}
