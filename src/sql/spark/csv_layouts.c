#include "sql/spark/csv_layouts.h"

#include "base/temp_file.h"
#include "formats/text/doubts.h"
#include "source/names.h"

#include <inttypes.h>
#include <unistd.h>

/* The header is among the opening 20, and is weighed against the 20 rows below it. */
enum { SAMPLE_LINES = 64 };

/* Comments above the header count for none of those. */
enum { MOST_COMMENTS = 1000 };

enum { URI, NAME, HEX, IS_CUT, FIRST_LINE };

typedef struct sampling {
    kp_source *source;
    kp_csv_layouts *layouts;
    KP_VECTOR(const char *) fields; /* those that are checked, but for partitions */
    kp_name_index columns;          /* of the files so far */
    kp_prologue_tally tally;
    size_t wanted_lines;
    size_t full_files;
    const char *sample; /* of the file in hand; terminated */
    bool is_cut;        /* that file has more */
    kp_spool spool;
    kp_arena scratch;
} sampling;

static bool is_partition(kp_spark_files files, const char *field) {
    const char *at = files.names[0];
    for (const char *slash; (slash = strchr(at, '/')) != NULL; at = slash + 1) {
        const char *equals = memchr(at, '=', (size_t)(slash - at));
        if (equals != NULL &&
            kp_names_alike((kp_text){at, (size_t)(equals - at)}, kp_text_of(field))) {
            return true;
        }
    }
    return false;
}

static bool is_same_layout(const kp_csv_layout *a, const kp_csv_layout *b) {
    bool is_same = a->dialect.delimiter == b->dialect.delimiter &&
                   a->dialect.is_spaced == b->dialect.is_spaced &&
                   a->dialect.has_trailer == b->dialect.has_trailer &&
                   a->dialect.width == b->dialect.width &&
                   kp_text_equal(a->dialect.loose_header, b->dialect.loose_header) &&
                   a->lines_above == b->lines_above && a->row.member_count == b->row.member_count;
    for (size_t index = 0; is_same && index < a->row.member_count; index++) {
        is_same = strcmp(a->row.members[index].name, b->row.members[index].name) == 0;
    }
    return is_same;
}

static bool name_columns(const kp_prologue *prologue, kp_arena *arena, kp_type *row) {
    kp_type *members = KP_NEW(arena, kp_type, prologue->name_count);
    *row = (kp_type){KP_TYPE_STRUCT, .members = members, .member_count = prologue->name_count};
    for (size_t index = 0; members != NULL && index < prologue->name_count; index++) {
        const kp_text name = prologue->names[index];
        members[index] = KP_TYPE(CELL);
        members[index].name =
            name.size > 0 ? kp_arena_text(arena, name) : kp_arena_printf(arena, "_c%zu", index);
        if (members[index].name == NULL) {
            return false;
        }
    }
    return members != NULL;
}

static bool has_rows(const sampling *job, const kp_text_file *file) {
    return job->is_cut ||
           file->rows_begin + strspn(job->sample + file->rows_begin, " \t\r\n") < file->rows_end;
}

static kp_status add_file(sampling *job, const kp_text_file *file, const kp_prologue *prologue,
                          kp_text uri, kp_error *error) {
    kp_arena *arena = &job->source->arena;
    kp_csv_layout own = {.dialect = file->dialect, .lines_above = file->first_line - 1};
    KP_TRY_ALLOC(name_columns(prologue, &job->scratch, &own.row), error);
    size_t index = 0;
    while (index < job->layouts->count && !is_same_layout(&job->layouts->items[index], &own)) {
        index++;
    }
    if (index == job->layouts->count) {
        own.file = kp_arena_string(arena, file->input.name);
        kp_text *header = &own.dialect.loose_header;
        header->data = header->size > 0 ? kp_arena_text(arena, *header) : NULL;
        KP_TRY_ALLOC(header->data != NULL || header->size == 0, error);
        KP_TRY_ALLOC(own.file != NULL && name_columns(prologue, arena, &own.row) &&
                         KP_PUSH(*job->layouts, own),
                     error);
        for (size_t column = 0; column < own.row.member_count; column++) {
            KP_TRY_ALLOC(kp_name_index_add(&job->columns, kp_text_of(own.row.members[column].name)),
                         error);
        }
    }
    kp_csv_layout *layout = &job->layouts->items[index];
    if (layout->file_with_rows == NULL && has_rows(job, file)) {
        layout->file_with_rows = kp_arena_string(arena, file->input.name);
        KP_TRY_ALLOC(layout->file_with_rows, error);
    }
    KP_TRY(kp_doubt_prologue(job->source, file, prologue, &job->tally, error));
    const char *path = kp_spark_decode(uri, arena);
    KP_TRY_ALLOC(path != NULL && KP_PUSH(layout->paths, path), error);
    job->full_files++;
    return KP_OK;
}

static kp_status spool_sample(sampling *job, kp_text hex, kp_text_file *file, kp_error *error) {
    file->input.size = hex.size / 2;
    char *bytes = kp_arena_bytes(&job->scratch, file->input.size + 1);
    KP_TRY_ALLOC(bytes, error);
    for (size_t at = 0; at < file->input.size; at++) {
        bytes[at] = (char)strtol((char[]){hex.data[2 * at], hex.data[2 * at + 1], 0}, NULL, 16);
    }
    bytes[file->input.size] = '\0';
    job->sample = bytes;
    return pwrite(job->spool.descriptor, bytes, file->input.size, 0) == (ssize_t)file->input.size
               ? KP_OK
               : KP_FAIL_ERRNO(error, "can't keep the start of %s in %s", file->input.name,
                               job->spool.folder);
}

static kp_status take_sample(void *context, const kp_text *cells, kp_error *error) {
    sampling *job = context;
    const kp_text_tuning tuning = kp_text_default_tuning();
    const kp_header_clues clues = {&job->source->container->csv,
                                   job->source->container->readings,
                                   {job->fields.items, job->fields.count},
                                   &job->columns};
    kp_text_file file = {.input = kp_input_of_part(&job->spool.descriptor, 0, 0, cells[NAME].data)};
    if (kp_spark_number(cells[FIRST_LINE]) != 0) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "this Spark reads several files in one task, so the header of %s can't be "
                       "found; load the files into a table, and name that with --table",
                       file.input.name);
    }
    kp_arena_reset(&job->scratch);
    KP_TRY(spool_sample(job, cells[HEX], &file, error));
    job->is_cut = kp_spark_number(cells[IS_CUT]) != 0;
    kp_text_window window = {.tuning = &tuning};
    kp_prologue prologue;
    kp_status status =
        kp_prologue_read(&file, true, &clues, &window, &job->scratch, &prologue, error);
    if (status == KP_OK && !prologue.is_empty) {
        status = add_file(job, &file, &prologue, cells[URI], error);
    } else if (status == KP_OK && job->is_cut) {
        status = KP_FAIL(error, KP_ERROR_DATA,
                         "%s starts with many blank lines or comments; pass over them with --skip",
                         file.input.name);
    }
    kp_window_free(&window);
    return status;
}

static kp_status sample_files(sampling *job, kp_spark_files files, const char *lines,
                              kp_error *error) {
    kp_source *source = job->source;
    for (size_t index = 0; index < source->setup.checked_field_count; index++) {
        const char *field = source->setup.checked_fields[index];
        KP_TRY_ALLOC(is_partition(files, field) || KP_PUSH(job->fields, field), error);
    }
    kp_spark_sql *sql = kp_spark_sql_of(source);
    const char *comment = source->container->csv.comment;
    const size_t most_lines = job->wanted_lines + MOST_COMMENTS;
    const char *query = kp_sparkf(
        sql,
        "SELECT path, %s, hex(concat(array_join(slice(lines.text, 1, wanted), chr(10)), chr(10))), "
        "int(n > wanted), first FROM (SELECT path, array_sort(collect_list(if(line < %zu, "
        "struct(line, text), NULL))) AS lines, int(least(%zu + count_if(line < %zu AND "
        "(startswith(text, "
        "'#') OR startswith(text, %s))), %zu)) AS wanted, count(*) AS n, min(line) AS first FROM "
        "%s "
        "WHERE block = 0 GROUP BY path) ORDER BY path",
        kp_spark_file_name(source, "path"), most_lines, job->wanted_lines, most_lines,
        kp_spark_string(sql, comment != NULL ? comment : "#"), most_lines, lines);
    KP_TRY(kp_spark_query(source, query, take_sample, job, error));
    if (job->full_files == 0) {
        return KP_FAIL(error, KP_ERROR_DATA, "%s is empty%s; check the step that wrote it",
                       files.names[0], files.count > 1 ? ", and so are the other files" : "");
    }
    KP_TRY_ALLOC(job->full_files == files.count ||
                     kp_notes_add(source->setup.warnings, "%zu of the files of %s %s empty",
                                  files.count - job->full_files, source->container->name,
                                  files.count - job->full_files == 1 ? "is" : "are"),
                 error);
    return KP_OK;
}

kp_status kp_csv_layouts_find(kp_source *source, kp_spark_files files, const char *lines,
                              kp_csv_layouts *layouts, kp_error *error) {
    const char *folder = source->setup.temp_dir;
    const kp_csv_options *csv = &source->container->csv;
    sampling job = {.source = source,
                    .layouts = layouts,
                    .wanted_lines = SAMPLE_LINES + csv->skip + csv->skip_footer,
                    .spool = {.folder = folder, .descriptor = kp_temp_file_open(folder)}};
    if (job.spool.descriptor < 0) {
        return KP_FAIL_ERRNO(error, "can't keep the start of %s in %s", files.names[0], folder);
    }
    const kp_status status = sample_files(&job, files, lines, error);
    kp_spool_close(&job.spool);
    kp_arena_free(&job.scratch);
    free((void *)job.fields.items);
    kp_name_index_free(&job.columns);
    return status;
}

void kp_csv_layouts_free(kp_csv_layouts *layouts) {
    for (size_t index = 0; index < layouts->count; index++) {
        free((void *)layouts->items[index].paths.items);
    }
    free(layouts->items);
}
