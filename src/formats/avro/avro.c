#include "formats/avro/avro.h"

#include "base/memory.h"
#include "formats/avro/files.h"
#include "formats/avro/unions.h"
#include "source/file_input.h"

typedef struct opening {
    kp_source *source;
    kp_avro_files *files;
    kp_avro_reader reader;
    kp_text_index schemas; /* by their text */
} opening;

static kp_status find_schema(opening *job, size_t file, kp_error *error) {
    kp_avro_files *files = job->files;
    kp_avro_file *own = &files->items[file];
    kp_arena *arena = &job->source->arena;
    kp_text json = own->header.schema;
    own->header.schema = (kp_text){0};
    own->schema = kp_text_index_find(&job->schemas, json);
    if (own->schema != KP_NOT_INDEXED) {
        return KP_OK;
    }
    own->schema = files->roots.count;
    json.data = kp_arena_text(arena, json);
    KP_TRY_ALLOC(json.data != NULL && kp_text_index_add(&job->schemas, json, own->schema), error);
    const kp_avro_node *root = NULL;
    KP_TRY(kp_avro_schema_read(json, job->reader.memory_limit, arena, &root, error));
    KP_TRY_ALLOC(KP_PUSH(files->roots, root) &&
                     KP_PUSH(files->schemas, (kp_schema){&root->type, file, KP_NO_FILE}),
                 error);
    return KP_OK;
}

static kp_status find_spans(opening *job, size_t file, kp_error *error) {
    const kp_avro_file *own = &job->files->items[file];
    uint64_t *rows = &job->source->file_rows[file];
    const uint64_t most_rows = job->files->roots.items[own->schema]->size == 0
                                   ? KP_AVRO_MOST_EMPTY_ROWS
                                   : ((uint64_t)1 << KP_ROW_BITS) - 1;
    *rows = 0;
    for (kp_avro_span span = {.end = own->header.size}; span.end < own->input.size;) {
        KP_TRY(kp_source_poll(job->source, error));
        span = (kp_avro_span){file, span.end, span.end, .first_row = *rows};
        while (span.end < own->input.size && span.end - span.offset < KP_AVRO_SPAN_SIZE) {
            kp_avro_block block;
            KP_TRY(kp_avro_block_find(&job->reader, &own->input, &own->header, &span.end, &block,
                                      error));
            *rows += block.rows;
            if (*rows > most_rows) {
                return KP_FAIL_AVRO_TOO_MANY(error);
            }
        }
        span.rows = *rows - span.first_row;
        KP_TRY_ALLOC(KP_PUSH(job->files->spans, span), error);
    }
    return KP_OK;
}

static kp_status add_file(opening *job, size_t file, kp_error *error) {
    kp_avro_file *own = &job->files->items[file];
    KP_TRY(kp_avro_header_read(&job->reader, &own->input, &own->header, error));
    kp_text *zone = &own->header.calendar.zone;
    if (zone->data != NULL) {
        zone->data = kp_arena_text(&job->source->arena, *zone);
        KP_TRY_ALLOC(zone->data, error);
    }
    KP_TRY(find_schema(job, file, error));
    KP_TRY(find_spans(job, file, error));
    kp_schema *schema = &job->files->schemas.items[own->schema];
    schema->first_file_with_rows =
        KP_MIN(schema->first_file_with_rows, job->source->file_rows[file] > 0 ? file : KP_NO_FILE);
    return KP_OK;
}

static kp_status add_files(opening *job, kp_error *error) {
    for (size_t file = 0; file < job->source->file_count; file++) {
        kp_input *input = &job->files->items[file].input;
        KP_TRY(kp_source_poll(job->source, error));
        KP_TRY(kp_file_input(job->source, file, (kp_access){0}, &job->files->spool, input, error));
        const kp_status status = add_file(job, file, error);
        if (status == KP_ERROR_DATA) {
            KP_TRY(kp_input_verify(input, error));
            kp_error_prefix(error, "can't read %s: ", input->name);
        }
        KP_TRY(status);
    }
    return KP_OK;
}

static void close_files(kp_source *source) {
    kp_avro_files *files = source->state;
    kp_typed_fields_free(&files->fields);
    kp_spool_close(&files->spool);
    free(files->spans.items);
    free(files->schemas.items);
    free((void *)files->roots.items);
}

static bool stamp(const kp_source *source, size_t file, kp_fields fields, kp_buffer *out) {
    kp_typed_stamp(((const kp_avro_files *)source->state)->items[file].schema, fields, out);
    return true;
}

static kp_status open_files(kp_source *source, kp_error *error) {
    static const kp_source_methods methods = {.find = kp_typed_find,
                                              .find_typed = kp_typed_find_typed,
                                              .read = kp_avro_read,
                                              .close = close_files,
                                              .stamp = stamp};
    kp_avro_files *files = KP_NEW(&source->arena, kp_avro_files, 1);
    kp_avro_file *items = KP_NEW(&source->arena, kp_avro_file, source->file_count);
    KP_TRY_ALLOC(files && items, error);
    *files = (kp_avro_files){.items = items, .spool = {source->setup.temp_dir, .descriptor = -1}};
    source->methods = &methods;
    source->state = files;
    opening job = {source, files,
                   .reader.memory_limit = kp_memory_for_reading(source->setup.memory_limit)};
    const kp_status status = add_files(&job, error);
    kp_avro_reader_close(&job.reader);
    kp_text_index_free(&job.schemas);
    KP_TRY(status);
    KP_TRY(kp_avro_doubt_unions(source, files, error));
    return kp_typed_fields_init(source, files->schemas.items, files->schemas.count, error);
}

const kp_input_format kp_avro_format = {
    .title = "Avro",
    .names = {"avro"},
    .endings = {".avro"},
    .traits = KP_HAS_OWN_TYPES | KP_HAS_PAGES | KP_HAS_PARTITIONS,
    .open = open_files,
};
