#include "formats/parquet/footer.h"

#include "base/memory.h"
#include "formats/parquet/format.h"
#include "value/batch.h"
#include "value/take.h"

#include <inttypes.h>

enum { MAGIC_SIZE = 4, TAIL_SIZE = 8, LEAST_FILE = MAGIC_SIZE + TAIL_SIZE, SEARCH_SIZE = 64 << 10 };

#define FAIL_NOT_WHOLE(error, what)                    \
    KP_FAIL(error, KP_ERROR_DATA,                      \
            "is not a whole Parquet file, since " what \
            "; copy or write it again, or if it is text, give --input-format")
#define FAIL_ENCRYPTED(error)                                                                \
    KP_FAIL(error, KP_ERROR_DATA,                                                            \
            "is encrypted, with Parquet's modular encryption; check a decrypted copy, or a " \
            "DataFrame of it")

/* What the footer's entries add up to. */
typedef struct totals {
    uint64_t end;          /* of the last bytes that it points at */
    uint64_t listed_bytes; /* of chunks and offset indexes, so that none is read over and over */
    bool names_files;      /* as a summary does, though some files name themselves */
    bool is_encrypted;
} totals;

/* Any offset or size is below 2^62, so sums of two can't wrap. */
static uint64_t take_size(kp_cursor *in, kp_thrift_field *field) {
    const uint64_t size = (uint64_t)kp_thrift_number(in, field);
    in->failed |= size >> 62 != 0;
    return in->failed ? 0 : size;
}

static void read_chunk_metadata(kp_cursor *in, kp_chunk *chunk, totals *sum) {
    enum {
        TYPE = 1,
        CODEC = 4,
        VALUES,
        SIZE = 7,
        DATA = 9,
        DICTIONARY = 11,
        BLOOM = 14,
        BLOOM_SIZE
    };
    uint64_t dictionary = 0;
    uint64_t bloom_end = 0;
    for (kp_thrift_field field = {0}; kp_thrift_next(in, &field);) {
        switch (field.id) {
        case TYPE:
        case CODEC:
            *(field.id == TYPE ? &chunk->physical : &chunk->codec) = kp_thrift_number(in, &field);
            break;
        case VALUES:
        case SIZE:
            *(field.id == SIZE ? &chunk->size : &chunk->slots) = take_size(in, &field);
            break;
        case DATA:
            chunk->start = take_size(in, &field);
            break;
        case DICTIONARY:
            dictionary = (uint64_t)kp_thrift_number(in, &field);
            break;
        case BLOOM:
        case BLOOM_SIZE:
            bloom_end += (uint64_t)kp_thrift_number(in, &field);
            break;
        default:
            break;
        }
    }
    /* Writers put 0 for an offset that they don't have. */
    if (dictionary >= MAGIC_SIZE && dictionary >> 62 == 0 &&
        (dictionary < chunk->start || chunk->start == 0)) {
        chunk->start = dictionary;
    }
    sum->end = KP_MAX(sum->end, KP_MAX(chunk->start + chunk->size, bloom_end));
}

static kp_chunk read_chunk(kp_cursor *in, totals *sum) {
    enum { PATH = 1, METADATA = 3, OFFSETS, OFFSETS_SIZE, BOUNDS, BOUNDS_SIZE, CRYPTO };
    kp_chunk chunk = {.physical = -1, .codec = -1};
    uint64_t bounds_end = 0;
    for (kp_thrift_field field = {0}; kp_thrift_next(in, &field);) {
        if (field.id == METADATA && kp_thrift_enter(&field)) {
            read_chunk_metadata(in, &chunk, sum);
        } else if (field.id == OFFSETS || field.id == OFFSETS_SIZE) {
            *(field.id == OFFSETS ? &chunk.index_start : &chunk.index_size) = take_size(in, &field);
        } else if (field.id == BOUNDS || field.id == BOUNDS_SIZE) {
            bounds_end += take_size(in, &field);
        }
        sum->names_files |= field.id == PATH && kp_thrift_bytes(in, &field).size > 0;
        sum->is_encrypted |= field.id == CRYPTO;
    }
    sum->end = KP_MAX(sum->end, KP_MAX(chunk.index_start + chunk.index_size, bounds_end));
    in->failed |= __builtin_add_overflow(sum->listed_bytes, chunk.size + chunk.index_size,
                                         &sum->listed_bytes);
    return chunk;
}

/* Keeps the first `*count` chunks, and sets it to how many there are. Gives the rows. */
static uint64_t read_row_group(kp_cursor *in, kp_chunk *chunks, size_t *count, totals *sum) {
    enum { COLUMNS = 1, ROWS = 3 };
    const size_t wanted = *count;
    uint64_t rows = UINT64_MAX;
    bool has_slots = false;
    *count = 0;
    for (kp_thrift_field field = {0}; kp_thrift_next(in, &field);) {
        rows = field.id == ROWS ? take_size(in, &field) : rows;
        for (size_t left = field.id == COLUMNS ? kp_thrift_structs(in, &field) : 0;
             left > 0 && !in->failed; left--) {
            const kp_chunk chunk = read_chunk(in, sum);
            has_slots |= chunk.slots > 0;
            if (++*count <= wanted) {
                chunks[*count - 1] = chunk;
            }
        }
    }
    in->failed |= rows == UINT64_MAX || (rows == 0 && has_slots);
    return in->failed ? 0 : rows;
}

bool kp_row_group_chunks(kp_text entry, kp_chunk *chunks, size_t count) {
    kp_cursor in = kp_cursor_of(entry);
    size_t found = count;
    const uint64_t rows = read_row_group(&in, chunks, &found, &(totals){0});
    for (size_t index = 0; index < count; index++) {
        chunks[index].rows = rows;
    }
    return !in.failed && found == count;
}

static kp_text since(const uint8_t *start, const kp_cursor *in) {
    return (kp_text){(const char *)start, (size_t)(in->at - start)};
}

static kp_status add_row_group(kp_cursor *in, kp_footer *footer, totals *sum, kp_row_groups *groups,
                               kp_error *error) {
    const uint8_t *start = in->at;
    size_t count = 0;
    const uint64_t rows = read_row_group(in, NULL, &count, sum);
    if (rows == 0) {
        return KP_OK;
    }
    in->failed |= footer->chunk_count != SIZE_MAX && footer->chunk_count != count;
    footer->chunk_count = count;
    const uint64_t offset = footer->data_end + (uint64_t)((const char *)start - footer->bytes.data);
    KP_TRY_ALLOC(KP_PUSH(*groups, (kp_row_group){0, footer->rows, rows, offset, since(start, in)}),
                 error);
    footer->rows += rows;
    return footer->rows >> KP_ROW_BITS == 0
               ? KP_OK
               : KP_FAIL(error, KP_ERROR_DATA, "claims more than 2^%d rows; check it in parts",
                         KP_ROW_BITS);
}

/* Spark wrote dates in Java's old calendar until 3.0, and INT96 until 3.1; since then it says so.
 */
static void read_key_value(kp_cursor *in, kp_footer *footer) {
    kp_text pair[2] = {{"", 0}, {"", 0}};
    for (kp_thrift_field field = {0}; kp_thrift_next(in, &field);) {
        if (field.id == 1 || field.id == 2) {
            pair[field.id - 1] = kp_thrift_bytes(in, &field);
        }
    }
    kp_text key = pair[0];
    kp_calendar_note(&footer->calendar, key, pair[1]);
    footer->arrow_schema = kp_is_word(key, "ARROW:schema") ? pair[1] : footer->arrow_schema;
    footer->geo = kp_is_word(key, "geo") ? pair[1] : footer->geo;
    if (!kp_take_word(&key, "org.apache.spark.")) {
        return;
    }
    footer->is_from_spark = true;
    if (kp_is_word(key, "sql.parquet.row.metadata") &&
        memmem(pair[1].data, pair[1].size, "__COLLATIONS", strlen("__COLLATIONS")) != NULL) {
        footer->collated = pair[1];
    }
}

static kp_status read_metadata(kp_footer *footer, totals *sum, kp_row_groups *groups,
                               kp_error *error) {
    enum { SCHEMA = 2, ROWS, ROW_GROUPS, KEY_VALUES, ENCRYPTION = 8 };
    kp_cursor in = kp_cursor_of(kp_buffer_text(&footer->bytes));
    uint64_t claimed = UINT64_MAX;
    bool has_groups = false;
    for (kp_thrift_field field = {0}; kp_thrift_next(&in, &field);) {
        claimed = field.id == ROWS ? take_size(&in, &field) : claimed;
        sum->is_encrypted |= field.id == ENCRYPTION;
        has_groups |= field.id == ROW_GROUPS && field.type == KP_THRIFT_LIST;
        const bool is_list = field.id == SCHEMA || field.id == ROW_GROUPS || field.id == KEY_VALUES;
        const size_t count = is_list ? kp_thrift_structs(&in, &field) : 0;
        const uint8_t *start = in.at;
        for (size_t index = 0; index < count && !in.failed; index++) {
            if (field.id == ROW_GROUPS) {
                KP_TRY(add_row_group(&in, footer, sum, groups, error));
            } else if (field.id == KEY_VALUES) {
                read_key_value(&in, footer);
            } else {
                kp_thrift_skip_struct(&in);
                footer->schema = since(start, &in);
                footer->element_count = count;
            }
        }
    }
    if (sum->is_encrypted && !in.failed) {
        return FAIL_ENCRYPTED(error);
    }
    if (in.failed || footer->element_count == 0 || !has_groups || claimed == UINT64_MAX) {
        return FAIL_NOT_WHOLE(error, "its footer is malformed");
    }
    if (sum->names_files && footer->data_end == MAGIC_SIZE) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "is a summary of other files, and holds no rows; name their folder");
    }
    /* Early versions of parquet-rs left the total at 0. */
    if (claimed != footer->rows && claimed != 0) {
        return KP_FAIL_DAMAGED(error,
                               "has %" PRIu64 " rows by its footer, but by its row groups %" PRIu64,
                               claimed, footer->rows);
    }
    return sum->listed_bytes <= footer->data_end
               ? KP_OK
               : FAIL_NOT_WHOLE(error, "its footer lists more bytes than it has");
}

/* Whether a file starts at this magic, at `offset`, rather than a value having its letters: either
 * a footer's size and magic come before it, or a page's header after it. */
static bool starts_file(kp_text block, const char *magic, uint64_t offset) {
    enum { FIRST_I32 = 1 << 4 | KP_THRIFT_I32 };
    if (magic - block.data >= TAIL_SIZE) {
        kp_cursor tail = kp_cursor_of((kp_text){magic - TAIL_SIZE, TAIL_SIZE});
        if (kp_cursor_fixed(&tail, sizeof(uint32_t)) < offset &&
            memcmp(tail.at, magic, MAGIC_SIZE) == 0) {
            return true;
        }
    }
    const uint8_t *head = (const uint8_t *)magic + MAGIC_SIZE;
    return block.data + block.size - magic >= MAGIC_SIZE + 3 && head[0] == FIRST_I32 &&
           head[1] <= 2 * KP_PAGE_DATA_V2 && head[2] == FIRST_I32;
}

/* Where `cat` has put another file before this one, the footer's offsets lead into that other, and
 * leave as many bytes unclaimed as it has. So this file starts just after the first `unclaimed`,
 * or within them if it has unclaimed bytes of its own. */
static kp_status refuse_joined(kp_input_reader *reader, const kp_input *input, uint64_t unclaimed,
                               kp_error *error) {
    char *bytes = malloc(SEARCH_SIZE);
    KP_TRY_ALLOC(bytes, error);
    kp_status status = KP_OK;
    bool is_joined = false;
    for (uint64_t at = 0; status == KP_OK && !is_joined && at <= unclaimed;
         at += SEARCH_SIZE - 2 * TAIL_SIZE) {
        const kp_text block = {bytes,
                               (size_t)KP_MIN(unclaimed + TAIL_SIZE - at, (uint64_t)SEARCH_SIZE)};
        status = kp_read_at(reader, input, at, bytes, block.size, error);
        for (const char *magic = bytes; status == KP_OK && !is_joined && magic != NULL;) {
            magic = memmem(magic + 1, (size_t)(bytes + block.size - magic) - 1, KP_PARQUET_MAGIC,
                           MAGIC_SIZE);
            const uint64_t offset = magic != NULL ? at + (uint64_t)(magic - bytes) : UINT64_MAX;
            is_joined =
                offset == unclaimed || (offset < unclaimed && starts_file(block, magic, offset));
        }
    }
    free(bytes);
    return is_joined
               ? KP_FAIL(
                     error, KP_ERROR_DATA,
                     "is several Parquet files joined end to end, and its footer lists only the "
                     "rows of the last; check the files that it was made from")
               : status;
}

static kp_status load(kp_input_reader *reader, const kp_input *input, size_t most_bytes,
                      kp_footer *footer, kp_error *error) {
    kp_buffer *bytes = &footer->bytes;
    if (input->size < LEAST_FILE) {
        return FAIL_NOT_WHOLE(error, "it is too short to have a footer");
    }
    const size_t guess =
        (size_t)KP_MIN(input->size, KP_MIN(input->least_read, (size_t)SEARCH_SIZE));
    KP_TRY_ALLOC(kp_buffer_reserve(bytes, guess), error);
    KP_TRY(kp_read_at(reader, input, input->size - guess, bytes->data, guess, error));
    kp_cursor tail = kp_cursor_of((kp_text){bytes->data + guess - TAIL_SIZE, TAIL_SIZE});
    const size_t size = kp_cursor_fixed(&tail, sizeof(uint32_t));
    if (memcmp(tail.at, "PARE", MAGIC_SIZE) == 0) {
        return FAIL_ENCRYPTED(error);
    }
    if (memcmp(tail.at, KP_PARQUET_MAGIC, MAGIC_SIZE) != 0 || size > input->size - LEAST_FILE) {
        return FAIL_NOT_WHOLE(error, "it does not end in a footer");
    }
    if (size > most_bytes) {
        return KP_FAIL_LIMIT(error, "a footer this large", "");
    }
    footer->data_end = input->size - TAIL_SIZE - size;
    if (size <= guess - TAIL_SIZE) {
        memmove(bytes->data, bytes->data + guess - TAIL_SIZE - size, size);
    } else {
        KP_TRY_ALLOC(kp_buffer_reserve(bytes, size), error);
        KP_TRY(kp_read_at(reader, input, footer->data_end, bytes->data, size, error));
    }
    bytes->size = size;
    return KP_OK;
}

/* A message goes on from the file's name. */
static kp_status read_footer(kp_input_reader *reader, const kp_input *input, size_t most_bytes,
                             kp_footer *footer, kp_row_groups *groups, kp_error *error) {
    footer->bytes.size = 0;
    *footer = (kp_footer){.bytes = footer->bytes, .chunk_count = SIZE_MAX};
    KP_TRY(load(reader, input, most_bytes, footer, error));
    totals sum = {.end = MAGIC_SIZE};
    KP_TRY(read_metadata(footer, &sum, groups, error));
    if (sum.end > footer->data_end) {
        return FAIL_NOT_WHOLE(error, "its footer points past its data");
    }
    footer->unclaimed = footer->data_end - sum.end;
    return footer->unclaimed > 0 ? refuse_joined(reader, input, footer->unclaimed, error) : KP_OK;
}

kp_status kp_footer_expect(kp_input_reader *reader, const kp_input *input, size_t most_bytes,
                           kp_error *error) {
    if (input->ahead == 0 || input->size < LEAST_FILE) {
        return KP_OK;
    }
    char bytes[TAIL_SIZE];
    KP_TRY(kp_read_at(reader, input, input->size - TAIL_SIZE, bytes, TAIL_SIZE, error));
    kp_cursor tail = kp_cursor_of((kp_text){bytes, TAIL_SIZE});
    const uint64_t size = kp_cursor_fixed(&tail, sizeof(uint32_t)) + TAIL_SIZE;
    return size <= most_bytes && size <= input->size
               ? kp_input_expect(input, input->size - size, size, error)
               : KP_OK;
}

kp_status kp_footer_expect_like(const kp_footer *footer, const kp_input *input, kp_error *error) {
    enum { MARGIN = 4 << 10 };
    const uint64_t size = KP_MIN(footer->unclaimed + MARGIN, SEARCH_SIZE);
    return footer->unclaimed > 0 ? kp_input_expect(input, 0, size, error) : KP_OK;
}

kp_status kp_footer_read(kp_input_reader *reader, const kp_input *input, size_t most_bytes,
                         kp_footer *footer, kp_row_groups *groups, kp_error *error) {
    const kp_status status = read_footer(reader, input, most_bytes, footer, groups, error);
    if (status == KP_ERROR_DATA) {
        KP_TRY(kp_input_verify(input, error));
        kp_error_prefix(error, "%s ", input->name);
    }
    return status;
}
