#include "formats/avro/blocks.h"

#include "base/cursor.h"
#include "base/memory.h"
#include "base/vector.h"
#include "io/snappy.h"

#include <endian.h>
#include <isa-l/crc.h>

enum {
    MAGIC_SIZE = 4,
    FIRST_READ = 8 << 10,
    BLOCK_HEAD_SIZE = 20, /* at most */
    SMALL_BLOCK = 4 << 10,
    MOST_SNAPPY_SWELLING = 32,
};

static const char magic[] = "Obj\1";

#define FAIL_CUT(error) \
    KP_FAIL(error, KP_ERROR_DATA, "it is cut short, or is still being written; get the whole file")
#define FAIL_LARGE_BLOCK(error) \
    KP_FAIL_LIMIT(error, "an Avro block this large", ", or write the file with smaller blocks")

/* Gives the `size` bytes at `offset`, or as many as the input has. If they are not in hand, it
 * reads at least `ahead`. KP_SNAPPY_PADDING follows them. */
static kp_status fetch(kp_avro_reader *reader, const kp_input *input, uint64_t offset, size_t size,
                       size_t ahead, kp_cursor *bytes, kp_error *error) {
    kp_buffer *window = &reader->window;
    size = (size_t)KP_MIN(size, input->size - offset);
    if (reader->input != input || offset < reader->window_start ||
        offset + size > reader->window_start + window->size) {
        const size_t wanted = (size_t)KP_MIN(KP_MAX(size, ahead), input->size - offset);
        reader->input = NULL;
        window->size = 0;
        KP_TRY_ALLOC(kp_buffer_reserve(window, wanted + KP_SNAPPY_PADDING), error);
        KP_TRY(wanted > 0 ? kp_read_at(&reader->reader, input, offset, window->data, wanted, error)
                          : KP_OK);
        memset(window->data + wanted, 0, KP_SNAPPY_PADDING);
        window->size = wanted;
        reader->input = input;
        reader->window_start = offset;
    }
    *bytes = kp_cursor_of((kp_text){window->data + (offset - reader->window_start), size});
    return KP_OK;
}

static kp_status choose_codec(kp_text name, kp_avro_header *header, kp_error *error) {
    static const char *const names[] = {[KP_UNPACKED] = "null",
                                        [KP_ZSTD] = "zstandard",
                                        [KP_BZIP2] = "bzip2",
                                        [KP_XZ] = "xz",
                                        [KP_DEFLATE] = "deflate"};
    header->is_snappy = kp_text_equal(name, kp_text_of("snappy"));
    for (size_t index = 0; index < KP_COUNT(names); index++) {
        if (names[index] != NULL && kp_text_equal(name, kp_text_of(names[index]))) {
            header->packing = (kp_packing)index;
            return KP_OK;
        }
    }
    name.size = kp_text_valid_prefix((kp_text){name.data, KP_MIN(name.size, (size_t)40)});
    return header->is_snappy
               ? KP_OK
               : KP_FAIL(error, KP_ERROR_DATA,
                         "its codec, '%.*s', is none of Avro's; write the file with snappy, "
                         "deflate or zstandard",
                         (int)name.size, name.data);
}

static kp_text take_sized(kp_cursor *in) {
    return kp_cursor_take(in, (uint64_t)kp_cursor_zigzag(in));
}

/* Gives the codec's name. */
static kp_text take_metadata(kp_cursor *in, kp_avro_header *header) {
    kp_text codec = kp_text_of("null");
    for (int64_t count = 0; (count = kp_cursor_zigzag(in)) != 0;) {
        if (count < 0) {
            (void)kp_cursor_zigzag(in);
        }
        for (; count != 0 && !in->failed; count += count < 0 ? 1 : -1) {
            const kp_text key = take_sized(in);
            const kp_text value = take_sized(in);
            header->schema = kp_text_equal(key, kp_text_of("avro.schema")) ? value : header->schema;
            codec = kp_text_equal(key, kp_text_of("avro.codec")) ? value : codec;
            kp_calendar_note(&header->calendar, key, value);
        }
    }
    return codec;
}

kp_status kp_avro_header_read(kp_avro_reader *reader, const kp_input *input, kp_avro_header *header,
                              kp_error *error) {
    /* The same address may now hold another input. */
    kp_input_reader_close(&reader->reader);
    reader->input = NULL;
    for (size_t size = FIRST_READ; size <= reader->memory_limit / 4; size *= 2) {
        kp_cursor in;
        KP_TRY(fetch(reader, input, 0, size, reader->read_ahead, &in, error));
        const uint8_t *start = in.at;
        if (!kp_text_equal(kp_cursor_take(&in, MAGIC_SIZE), kp_text_of(magic))) {
            return KP_FAIL(error, KP_ERROR_DATA, "%s",
                           input->size == 0 ? "it is empty; get the whole file, or leave it out"
                                            : "it is no Avro data file, which starts with Obj and "
                                              "its schema; give its real format with "
                                              "--input-format");
        }
        *header = (kp_avro_header){0};
        const kp_text codec = take_metadata(&in, header);
        const kp_text sync = kp_cursor_take(&in, KP_AVRO_SYNC_SIZE);
        if (!in.failed) {
            memcpy(header->sync, sync.data, KP_AVRO_SYNC_SIZE);
            header->size = (uint64_t)(in.at - start);
            return header->schema.data != NULL
                       ? choose_codec(codec, header, error)
                       : KP_FAIL_AVRO_DAMAGED(error, "its header has no schema");
        }
        if (size >= input->size) {
            return FAIL_CUT(error);
        }
    }
    return KP_FAIL(error, KP_ERROR_DATA,
                   "its header is damaged, or is too large for the memory limit; get the file "
                   "again, or raise --memory-limit");
}

kp_status kp_avro_block_find(kp_avro_reader *reader, const kp_input *input,
                             const kp_avro_header *header, uint64_t *offset, kp_avro_block *block,
                             kp_error *error) {
    kp_cursor in;
    KP_TRY(fetch(reader, input, *offset, BLOCK_HEAD_SIZE, reader->read_ahead, &in, error));
    const uint8_t *start = in.at;
    if (kp_cursor_left(&in) >= MAGIC_SIZE && memcmp(start, magic, MAGIC_SIZE) == 0) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "it is several Avro files joined end to end; name them as files of their "
                       "own");
    }
    const int64_t rows = kp_cursor_zigzag(&in);
    const int64_t size = kp_cursor_zigzag(&in);
    *block = (kp_avro_block){(uint64_t)rows, *offset + (uint64_t)(in.at - start), (uint64_t)size};
    if (rows < 0 || size < 0) {
        return KP_FAIL_AVRO_DAMAGED(error, "a block's count or size is negative");
    }
    if (in.failed || block->size + KP_AVRO_SYNC_SIZE > input->size - block->offset) {
        return FAIL_CUT(error);
    }
    /* A record that takes any bytes takes one. */
    const bool is_packed = header->is_snappy || header->packing != KP_UNPACKED;
    const uint64_t most_bytes = is_packed ? reader->memory_limit : block->size;
    if (block->rows > (most_bytes > 0 ? most_bytes : KP_AVRO_MOST_EMPTY_ROWS)) {
        return KP_FAIL_AVRO_TOO_MANY(error);
    }
    /* The marker comes with the next block's head. */
    const uint64_t end = block->offset + block->size;
    const bool is_small = block->size < KP_MAX(input->least_read / 2, (size_t)SMALL_BLOCK);
    if (block->size < reader->read_ahead / 2) {
        KP_TRY(fetch(reader, input, block->offset, (size_t)block->size + KP_AVRO_SYNC_SIZE,
                     reader->read_ahead, &in, error));
    }
    KP_TRY(fetch(reader, input, end, KP_AVRO_SYNC_SIZE,
                 is_small ? 16 * SMALL_BLOCK : KP_AVRO_SYNC_SIZE + BLOCK_HEAD_SIZE, &in, error));
    *offset = end + KP_AVRO_SYNC_SIZE;
    return memcmp(in.at, header->sync, KP_AVRO_SYNC_SIZE) == 0
               ? KP_OK
               : KP_FAIL_AVRO_DAMAGED(error, "a block doesn't end in the file's sync marker");
}

/* Snappy's block format, then the CRC-32 of what it unpacks to. */
static kp_status unpack_snappy(kp_text packed, kp_buffer *records, kp_error *error) {
    uint32_t checksum = 0;
    kp_cursor in = kp_cursor_of(packed);
    const uint64_t size = kp_cursor_varint(&in);
    if (kp_cursor_left(&in) < sizeof checksum || size / MOST_SNAPPY_SWELLING > packed.size) {
        return KP_FAIL_AVRO_DAMAGED(error, "a block does not unpack");
    }
    packed.size -= sizeof checksum;
    memcpy(&checksum, packed.data + packed.size, sizeof checksum);
    KP_TRY_ALLOC(kp_buffer_reserve(records, (size_t)size + KP_SNAPPY_PADDING), error);
    char *out = records->data + records->size;
    records->size += (size_t)size;
    return !kp_snappy_unpack(packed, out, (size_t)size)
               ? KP_FAIL_AVRO_DAMAGED(error, "a block does not unpack")
           : crc32_gzip_refl(0, (const unsigned char *)out, size) != be32toh(checksum)
               ? KP_FAIL_AVRO_DAMAGED(error, "a block's checksum is wrong")
               : KP_OK;
}

static kp_status unpack(kp_avro_reader *reader, const kp_input *input, const kp_avro_header *header,
                        kp_avro_block block, kp_buffer *records, kp_error *error) {
    records->is_over |= block.size > records->most;
    KP_TRY_ALLOC(!records->is_over, error);
    const size_t size = (size_t)block.size;
    if (!header->is_snappy && header->packing == KP_UNPACKED && size >= reader->read_ahead / 2) {
        KP_TRY_ALLOC(kp_buffer_reserve(records, size), error);
        records->size += size;
        return kp_read_at(&reader->reader, input, block.offset,
                          records->data + records->size - size, size, error);
    }
    kp_cursor in;
    KP_TRY(fetch(reader, input, block.offset, size, reader->read_ahead, &in, error));
    const kp_text packed = kp_cursor_take(&in, size);
    if (header->is_snappy) {
        return unpack_snappy(packed, records, error);
    }
    kp_codec **codec = &reader->codecs[header->packing];
    *codec =
        *codec != NULL ? *codec : kp_codec_new(header->packing, "a block", reader->memory_limit);
    KP_TRY_ALLOC(*codec, error);
    return kp_codec_unpack(*codec, packed, records, error);
}

kp_status kp_avro_block_unpack(kp_avro_reader *reader, const kp_input *input,
                               const kp_avro_header *header, kp_avro_block block,
                               kp_buffer *records, kp_error *error) {
    const size_t before = records->size;
    const kp_status status = unpack(reader, input, header, block, records, error);
    KP_TRY(records->is_over ? FAIL_LARGE_BLOCK(error) : status);
    const size_t size = records->size - before;
    return block.rows <= (size > 0 ? size : KP_AVRO_MOST_EMPTY_ROWS) ? KP_OK
                                                                     : KP_FAIL_AVRO_TOO_MANY(error);
}

void kp_avro_reader_close(kp_avro_reader *reader) {
    kp_input_reader_close(&reader->reader);
    kp_buffer_free(&reader->window);
    for (size_t index = 0; index < KP_COUNT(reader->codecs); index++) {
        kp_codec_free(reader->codecs[index]);
    }
    *reader = (kp_avro_reader){reader->memory_limit, .read_ahead = reader->read_ahead};
}
