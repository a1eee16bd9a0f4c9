#include "formats/parquet/parquet.h"

#include "base/memory.h"
#include "base/workers.h"
#include "formats/parquet/files.h"
#include "model/location.h"
#include "source/file_input.h"
#include "source/files.h"
#include "source/foreign.h"

#include <stdatomic.h>
#include <unistd.h>

enum { LEAST_SHARED_FILES = 16, FILES_AT_ONCE = 128 };

/* What a file's footer says, in buffers that serve again. */
typedef struct description {
    kp_footer footer;
    kp_row_groups groups;
    kp_buffer signature;
    bool is_ready;  /* a worker has read it */
    kp_input input; /* if so */
} description;

typedef struct opening {
    kp_source *source;
    kp_parquet_files *files;
    kp_input_reader reader;
    description *described; /* `at_once` for workers, and one for a file that is read in its turn */
    size_t at_once;
    atomic_size_t next; /* for workers to describe, before `end` */
    size_t end;
    kp_footer last;        /* only its numbers */
    kp_text_index schemas; /* by signature */
    size_t kept_bytes;     /* of row groups' entries */
    size_t located;        /* files */
} opening;

static kp_status describe(kp_input_reader *reader, const kp_input *input, size_t most_bytes,
                          description *own, kp_error *error) {
    own->groups.count = own->signature.size = 0;
    KP_TRY(kp_footer_read(reader, input, most_bytes, &own->footer, &own->groups, error));
    kp_schema_add_signature(&own->signature, &own->footer);
    KP_TRY_ALLOC(!own->signature.failed, error);
    return KP_OK;
}

/* Workers take the plain files with small footers. Any other is left to its turn, so that faults
 * are found in the files' order. */
static kp_status describe_plain_files(void *context, size_t worker, kp_error *error) {
    (void)worker, (void)error;
    opening *job = context;
    const size_t most_bytes =
        KP_MIN(kp_memory_for_reading(job->source->setup.memory_limit) / 16 / FILES_AT_ONCE, KP_MB);
    kp_input_reader reader = {0};
    kp_error ignored = {0};
    for (size_t file = job->next++; file < job->end; file = job->next++) {
        description *own = &job->described[file % job->at_once];
        own->is_ready = kp_plain_file_input(job->source, file, &own->input) &&
                        describe(&reader, &own->input, most_bytes, own, &ignored) == KP_OK;
    }
    kp_input_reader_close(&reader);
    return KP_OK;
}

/* Where reads wait for a server, the files after this one are found too, and their footers sent
 * for. */
static kp_status locate(opening *job, size_t file, kp_error *error) {
    enum { FOOTERS_AHEAD = 32 };
    kp_file_facts *facts = job->files->facts;
    const size_t end = KP_MIN(file + FOOTERS_AHEAD, job->source->file_count);
    for (; job->located <= file || (job->located < end && facts[file].input.ahead > 0);
         job->located++) {
        kp_input *input = &facts[job->located].input;
        KP_TRY(kp_file_input(job->source, job->located, (kp_access){.is_in_ranges = true},
                             &job->files->spool, input, error));
        KP_TRY(kp_footer_expect(&job->reader, input, input->ahead / FOOTERS_AHEAD, error));
        job->files->ahead = KP_MAX(job->files->ahead, input->ahead);
    }
    for (size_t next = file; next < job->located; next++) {
        KP_TRY(kp_footer_expect_like(&job->last, &facts[next].input, error));
    }
    return KP_OK;
}

static kp_status find_schema(opening *job, size_t file, kp_text signature, size_t *schema,
                             kp_error *error) {
    kp_parquet_files *files = job->files;
    kp_arena *arena = &job->source->arena;
    *schema = kp_text_index_find(&job->schemas, signature);
    if (*schema != KP_NOT_INDEXED) {
        return KP_OK;
    }
    *schema = files->roots.count;
    signature.data = kp_arena_text(arena, signature);
    KP_TRY_ALLOC(signature.data != NULL && kp_text_index_add(&job->schemas, signature, *schema),
                 error);
    kp_schema_node root;
    arena->most = kp_arena_size(arena) + kp_memory_for_reading(job->source->setup.memory_limit);
    const kp_status status = kp_schema_read(signature, arena, &root, error);
    arena->most = 0;
    KP_TRY(arena->is_over ? KP_FAIL_LIMIT(error, "a schema this large", "") : status);
    KP_TRY_ALLOC(KP_PUSH(files->roots, root) &&
                     KP_PUSH(files->schemas, (kp_schema){root.type, file, KP_NO_FILE}),
                 error);
    return KP_OK;
}

/* Their entries are kept while there is room to spare, and else read again with each group. */
static bool keep_row_groups(opening *job, size_t file, const kp_row_groups *groups) {
    for (size_t index = 0; index < groups->count; index++) {
        kp_row_group *group = &groups->items[index];
        group->file = file;
        job->kept_bytes += group->entry.size;
        const bool has_room =
            job->kept_bytes <= kp_memory_for_reading(job->source->setup.memory_limit) / 16;
        group->entry.data = has_room ? kp_arena_text(&job->source->arena, group->entry) : NULL;
        if ((has_room && group->entry.data == NULL) || !KP_PUSH(job->files->groups, *group)) {
            return false;
        }
    }
    return true;
}

static kp_status count_live_rows(const opening *job, size_t file, uint64_t rows, kp_error *error) {
    const kp_parquet_table *table = job->files->table;
    const kp_parquet_file *listed = table != NULL ? &table->files[file] : &(kp_parquet_file){0};
    if (listed->deleted_count > 0 && listed->deleted[listed->deleted_count - 1] >= rows) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "its table deletes rows that it doesn't have; restore the file");
    }
    job->source->file_rows[file] = rows - listed->deleted_count;
    return KP_OK;
}

static kp_status add_file(opening *job, size_t file, const description *own, kp_error *error) {
    kp_source *source = job->source;
    kp_parquet_files *files = job->files;
    kp_file_facts *facts = &files->facts[file];
    const kp_footer *footer = &own->footer;
    KP_TRY(find_schema(job, file, kp_buffer_text(&own->signature), &facts->schema, error));
    if (footer->rows > 0 && footer->chunk_count != files->roots.items[facts->schema].leaf_count) {
        return KP_FAIL_DAMAGED(error, "its row groups don't have the columns of its schema");
    }
    kp_schema *schema = &files->schemas.items[facts->schema];
    schema->first_file_with_rows =
        KP_MIN(schema->first_file_with_rows, footer->rows > 0 ? file : KP_NO_FILE);
    facts->data_end = footer->data_end;
    facts->calendar = footer->calendar;
    source->was_misread |= footer->calendar.is_hybrid || footer->calendar.is_hybrid_in_int96;
    if (footer->calendar.zone.data != NULL) {
        facts->calendar.zone.data = kp_arena_text(&source->arena, footer->calendar.zone);
        KP_TRY_ALLOC(facts->calendar.zone.data, error);
    }
    KP_TRY_ALLOC(keep_row_groups(job, file, &own->groups), error);
    return count_live_rows(job, file, footer->rows, error);
}

static kp_status describe_and_add(opening *job, size_t file, description *own, kp_error *error) {
    kp_input *input = &job->files->facts[file].input;
    if (own->is_ready) {
        *input = own->input;
        job->located = KP_MAX(job->located, file + 1);
    } else {
        KP_TRY(locate(job, file, error));
        const size_t most_bytes = kp_memory_for_reading(job->source->setup.memory_limit) / 4;
        const kp_status status = describe(&job->reader, input, most_bytes, own, error);
        KP_TRY(status == KP_ERROR_DATA ? kp_refuse_foreign_input(input, error) : KP_OK);
        KP_TRY(status);
    }
    job->last = own->footer;
    const kp_status status = add_file(job, file, own, error);
    if (status == KP_ERROR_DATA) {
        kp_error_prefix(error, "can't read %s: ", input->name);
    }
    return status;
}

static kp_status add_files(opening *job, kp_error *error) {
    kp_source *source = job->source;
    description *in_turn = &job->described[job->at_once];
    for (size_t file = 0; file < source->file_count; file++) {
        KP_TRY(kp_source_poll(source, error));
        if (file % job->at_once == 0 && job->at_once >= LEAST_SHARED_FILES) {
            job->next = file;
            job->end = KP_MIN(file + job->at_once, source->file_count);
            const size_t threads = kp_threads_for(source, (job->end - file) / 8);
            KP_TRY(kp_workers_run(threads, describe_plain_files, job, error));
        }
        description *shared = &job->described[file % job->at_once];
        KP_TRY(describe_and_add(job, file, shared->is_ready ? shared : in_turn, error));
    }
    return KP_OK;
}

static void close_files(kp_source *source) {
    kp_parquet_files *files = source->state;
    kp_typed_fields_free(&files->fields);
    kp_spool_close(&files->spool);
    kp_restart_index_free(&files->restarts);
    free(files->groups.items);
    free(files->schemas.items);
    free(files->roots.items);
}

static bool stamp(const kp_source *source, size_t file, kp_fields fields, kp_buffer *out) {
    const kp_parquet_files *files = source->state;
    if (files->table == NULL) {
        kp_typed_stamp(files->facts[file].schema, fields, out);
    } else if (file < files->table->file_count) {
        kp_parquet_table_stamp(files, file, fields, out);
    }
    return files->table == NULL || file < files->table->file_count;
}

kp_status kp_parquet_files_open(kp_source *source, const kp_parquet_table *table, kp_error *error) {
    static const kp_source_methods methods = {.find = kp_typed_find,
                                              .find_typed = kp_typed_find_typed,
                                              .read = kp_parquet_read,
                                              .close = close_files,
                                              .stamp = stamp};
    kp_parquet_files *files = KP_NEW(&source->arena, kp_parquet_files, 1);
    kp_file_facts *facts = KP_NEW(&source->arena, kp_file_facts, source->file_count);
    KP_TRY_ALLOC(files && facts, error);
    *files =
        (kp_parquet_files){.facts = facts,
                           .table = table,
                           .spool = {source->setup.temp_dir, .descriptor = -1},
                           .restarts = {PTHREAD_MUTEX_INITIALIZER,
                                        kp_memory_for_reading(source->setup.memory_limit) / 64}};
    source->methods = &methods;
    source->state = files;
    opening job = {source, files, .at_once = KP_MIN(source->file_count, FILES_AT_ONCE)};
    job.described = calloc(job.at_once + 1, sizeof(description));
    KP_TRY_ALLOC(job.described, error);
    const kp_status status =
        table == NULL || table->file_count > 0 ? add_files(&job, error) : KP_OK;
    kp_input_reader_close(&job.reader);
    for (description *own = job.described; own <= job.described + job.at_once; own++) {
        kp_buffer_free(&own->footer.bytes);
        kp_buffer_free(&own->signature);
        free(own->groups.items);
    }
    free(job.described);
    kp_text_index_free(&job.schemas);
    return status;
}

kp_status kp_parquet_open(kp_source *source, kp_error *error) {
    KP_TRY(kp_parquet_files_open(source, NULL, error));
    const kp_parquet_files *files = source->state;
    return kp_typed_fields_init(source, files->schemas.items, files->schemas.count, error);
}
