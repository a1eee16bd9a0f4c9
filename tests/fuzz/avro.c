/* For libFuzzer: reads any bytes as an Avro file. Where its records can be read one by one, a
 * source must give the same values: column by column, for chosen rows, and for a struct's member.
 */
#include "formats/avro/avro.h"
#include "formats/avro/records.h"
#include "source/source.h"
#include "target.h"
#include "value/print.h"

#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

/* A few bytes can rightly hold millions of rows, which only take time. */
enum { MOST_ROWS = 3000, MOST_COLUMNS = 3, MEMORY = 8 << 20 };

typedef struct known {
    uint64_t hashes[MOST_COLUMNS][MOST_ROWS];
    size_t count;
} known;

static uint64_t hash_of(const kp_type *type, kp_value value) {
    kp_buffer text = {0};
    kp_print(&text, type, value, KP_STYLE_DISPLAY);
    require(kp_text_valid_prefix(kp_buffer_text(&text)) == text.size);
    const uint64_t hash = value.is_null ? 0 : XXH3_64bits(text.data, text.size) | 1;
    kp_buffer_free(&text);
    return hash;
}

static kp_status take_record(void *context, const kp_type *schema, const kp_value *record,
                             kp_error *error) {
    known *own = context;
    KP_TRY(kp_go_on(own->count < MOST_ROWS, error));
    for (size_t index = 0; index < record->count && index < MOST_COLUMNS; index++) {
        own->hashes[index][own->count] = hash_of(&schema->members[index], record->items[index]);
    }
    own->count++;
    return KP_OK;
}

typedef struct reading {
    kp_selection first;
    const uint64_t *hashes; /* or NULL */
    size_t count;
} reading;

static kp_status take_batch(void *context, size_t worker, const kp_batch *batch, kp_error *error) {
    (void)worker, (void)error;
    reading *job = context;
    const kp_type *type = job->first.field->stored_type;
    for (size_t row = 0; job->hashes != NULL && row < batch->count; row++) {
        const uint64_t hash = job->hashes[kp_batch_row(batch, row)];
        require(job->first.form == KP_FORM_PRESENCE
                    ? kp_column_is_null(batch->columns, row) == (hash == 0)
                    : hash_of(type, kp_column_value(batch->columns, type, row)) == hash);
    }
    job->count += batch->count;
    return KP_OK;
}

static void read_rows(kp_source *source, const kp_selection *selections, size_t count,
                      const kp_row_set *rows, const uint64_t *hashes) {
    reading job = {selections[0], hashes, 0};
    kp_error error = {0};
    const kp_status status = source->methods->read(
        source, &(kp_read){selections, count, rows, take_batch, &job}, &error);
    require(status != KP_OK
                ? error.message[0] != '\0' && (status != KP_ERROR_DATA || hashes == NULL)
                : job.count == (rows != NULL ? kp_row_set_count(rows) : kp_source_rows(source)));
}

static void read_column(kp_source *source, const kp_field *field, const kp_row_set *chosen,
                        const uint64_t *hashes) {
    const kp_selection forms[] = {{field, KP_FORM_STORED},
                                  {field, KP_FORM_KEY},
                                  {field, KP_FORM_WRITTEN},
                                  {field, KP_FORM_PRESENCE}};
    read_rows(source, forms, KP_COUNT(forms), NULL, hashes);
    read_rows(source, &forms[3], 1, NULL, hashes);
    read_rows(source, forms, 1, chosen, hashes);
    kp_selection other = {.form = KP_FORM_VALUE};
    if (source->methods->find_typed(source, field->name, &other.field, &(kp_error){0}) == KP_OK) {
        read_rows(source, &other, 1, NULL, NULL);
    }
    const kp_type *type = field->stored_type;
    if (type->kind == KP_TYPE_STRUCT && type->member_count > 0) {
        const char *name = kp_arena_printf(&source->arena, "%s.%s", field->name,
                                           type->members[type->member_count - 1].name);
        other.form = KP_FORM_DISPLAY;
        if (source->methods->find(source, name, &other.field, &(kp_error){0}) == KP_OK) {
            read_rows(source, &other, 1, NULL, NULL);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const int descriptor = memfd_create("avro", 0);
    require(write(descriptor, bytes, size) == (ssize_t)size);
    const kp_input input = kp_input_of_part(&descriptor, 0, size, "fuzz");
    known records;
    records.count = 0;
    kp_error error = {0};
    const bool is_read =
        kp_avro_records_read(&input, MEMORY, take_record, &records, &error) == KP_OK;

    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    const kp_container container = {"fuzz", (const char *[]){path}, 1, .format = &kp_avro_format};
    kp_notes warnings = {0};
    const kp_source_setup setup = {1, "/tmp", &warnings, .memory_limit = 1};
    kp_source *source = NULL;
    require(kp_source_open(&container, &setup, &source, &error) == KP_OK ||
            error.message[0] != '\0');
    require(!is_read || (source != NULL && kp_source_rows(source) == records.count));
    if (source != NULL && kp_source_rows(source) <= MOST_ROWS) {
        kp_row_set chosen;
        require(kp_row_set_init(&chosen, source->file_rows, 1));
        const uint64_t step = XXH3_64bits(bytes, size) % 9 + 1;
        for (uint64_t row = step - 1; row < source->file_rows[0]; row += step) {
            kp_row_set_add(&chosen, row);
        }
        for (size_t index = 0; index < source->column_count && index < MOST_COLUMNS; index++) {
            read_column(source, source->columns[index], &chosen,
                        is_read ? records.hashes[index] : NULL);
        }
        kp_row_set_free(&chosen);
    }
    kp_source_close(source);
    kp_notes_free(&warnings);
    (void)close(descriptor);
    return 0;
}
