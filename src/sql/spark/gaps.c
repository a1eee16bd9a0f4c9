#include "sql/spark/gaps.h"

#include "source/files.h"
#include "source/names.h"
#include "source/partitions.h"
#include "sql/spark/columns.h"
#include "sql/spark/files.h"

static kp_status open_nothing(kp_source *source, kp_error *error) {
    (void)source, (void)error;
    return KP_OK;
}

/* The local engine's source of partitions has the doubts, and needs only the files' names. */
static kp_status find_partition(kp_source *source, const char *name, const kp_field **field,
                                kp_error *error) {
    kp_spark_table *table = kp_spark_of(source);
    if (table->partitions == NULL) {
        kp_source *made = malloc(sizeof *made);
        KP_TRY_ALLOC(made, error);
        *made = (kp_source){.container = source->container,
                            .setup = source->setup,
                            .files = table->file_names,
                            .file_count = table->file_count};
        const kp_status status = kp_partitions_open(made, open_nothing, error);
        if (status != KP_OK) {
            kp_source_close(made);
            return status;
        }
        table->partitions = made;
    }
    return table->partitions->methods->find(table->partitions, name, field, error);
}

kp_status kp_spark_doubt_padding(kp_source *source, const kp_remote_column *column,
                                 kp_error *error) {
    const kp_spark_column *own = kp_spark_column_of(source, column);
    const kp_field *field = NULL;
    KP_TRY(own->is_partition ? find_partition(source, own->name, &field, error) : KP_OK);
    return field != NULL ? kp_doubt_padded_partition(kp_spark_of(source)->partitions, field, error)
                         : KP_OK;
}

/* A dot may be part of a name, or lead to a member. */
static bool has_field(kp_type row, kp_text path) {
    for (size_t index = 0; row.kind == KP_TYPE_STRUCT && index < row.member_count; index++) {
        const kp_type member = row.members[index];
        for (kp_text head = {path.data, 1}; head.size <= path.size; head.size++) {
            const bool is_all = head.size == path.size;
            if ((is_all || path.data[head.size] == '.') &&
                kp_names_alike(head, kp_text_of(member.name)) &&
                (is_all || has_field(member, kp_path_rest(path, head)))) {
                return true;
            }
        }
    }
    return false;
}

typedef struct suspects {
    kp_arena *arena;
    KP_VECTOR(const char *) paths;
    KP_VECTOR(const char *) names;
} suspects;

static kp_status take_suspect(void *context, const kp_text *cells, kp_error *error) {
    suspects *found = context;
    const char *path = kp_spark_decode(cells[0], found->arena);
    const char *name = kp_arena_text(found->arena, cells[1]);
    KP_TRY_ALLOC(path && name && KP_PUSH(found->paths, path) && KP_PUSH(found->names, name), error);
    return KP_OK;
}

/* Lists the files in whose rows `is_there` is never true. */
static kp_status find_suspects(kp_source *source, const char *is_there, suspects *found,
                               kp_error *error) {
    return kp_spark_query(
        source,
        kp_sparkf(kp_spark_sql_of(source),
                  "SELECT path, %s FROM %s AS t GROUP BY path HAVING count_if(%s) = 0 "
                  "ORDER BY path",
                  kp_spark_file_name(source, "path"), source->remote->from, is_there),
        take_suspect, found, error);
}

/* Spark merges the schemas, so only that of a file with nothing but NULLs is read again. The files'
 * statistics show at little cost that a column has no NULL at all. */
static kp_status doubt_parquet(kp_source *source, const kp_spark_column *column, suspects *found,
                               kp_error *error) {
    kp_spark_sql *sql = kp_spark_sql_of(source);
    kp_text null = {0};
    KP_TRY(kp_spark_query_row(source,
                              kp_sparkf(sql, "SELECT 1 FROM %s AS t WHERE %s IS NULL LIMIT 1",
                                        source->remote->from, column->sql),
                              &null, 1, error));
    KP_TRY(null.data != NULL
               ? find_suspects(source, kp_sparkf(sql, "%s IS NOT NULL", column->sql), found, error)
               : KP_OK);
    for (size_t index = 0; index < found->paths.count; index++) {
        const kp_spark_files file = {&found->names.items[index], &found->paths.items[index], 1};
        kp_spark_view view;
        KP_TRY(
            kp_spark_read_files(source, file, "parquet", json_object(), "row_index", &view, error));
        if (!has_field(view.row, kp_text_of(column->name))) {
            return kp_doubt_missing_column(source, column->name, file.names[0], error);
        }
    }
    return KP_OK;
}

/* A file has a member that it writes as null, and all that would be within one. */
static kp_status doubt_json(kp_source *source, const kp_spark_column *column, suspects *found,
                            kp_error *error) {
    KP_TRY(find_suspects(source,
                         kp_sparkf(kp_spark_sql_of(source), "%s IS NOT NULL OR is_variant_null(%s)",
                                   column->sql, column->root),
                         found, error));
    return found->names.count > 0
               ? kp_doubt_missing_column(source, column->name, found->names.items[0], error)
               : KP_OK;
}

kp_status kp_spark_doubt_gaps(kp_source *source, const kp_spark_column *column, kp_error *error) {
    if (column->is_partition) {
        return find_partition(source, column->name, &(const kp_field *){NULL}, error);
    }
    if (column->gap != NULL) {
        return kp_doubt_missing_column(source, column->name, column->gap, error);
    }
    if (kp_spark_of(source)->file_count < 2 || source->container->allow_missing_columns ||
        kp_format_has(source->format, KP_HAS_DELIMITERS)) {
        return KP_OK;
    }
    suspects found = {.arena = &source->arena};
    const kp_status status =
        (kp_format_has(source->format, KP_HAS_RECORDS) ? doubt_json : doubt_parquet)(source, column,
                                                                                     &found, error);
    free((void *)found.paths.items);
    free((void *)found.names.items);
    return status;
}
