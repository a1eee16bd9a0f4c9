#include "sql/spark/parts.h"

#include "expr/resolve.h"
#include "source/names.h"
#include "sql/spark/columns.h"
#include "sql/spark/schema.h"

typedef struct united {
    kp_spark_column own;
    const char *file; /* the first that has it */
    size_t *places;   /* in each part's row, from 1; 0 where it is missing */
    bool is_mixed;    /* its types have none in common, so it is read as text */
} united;

typedef struct uniting {
    kp_source *source;
    kp_spark_sql *sql;
    kp_spark_parts parts;
    KP_VECTOR(united) columns;
} uniting;

static united *find_free(const uniting *job, size_t part, const char *name,
                         bool (*agree)(kp_text, kp_text)) {
    for (united *next = job->columns.items; next < job->columns.items + job->columns.count;
         next++) {
        if (next->places[part] == 0 && agree(kp_text_of(name), kp_text_of(next->own.name))) {
            return next;
        }
    }
    return NULL;
}

static void widen(const uniting *job, united *column, kp_type type, const char *file) {
    const kp_type before = column->own.type;
    if (column->is_mixed || kp_spark_widen(&column->own.type, type, &job->source->arena)) {
        return;
    }
    column->is_mixed = true;
    column->own.type = KP_TYPE(STRING);
    if (kp_spark_declared(job->source, column->own.name) == NULL) {
        column->own.fault = kp_sparkf(
            job->sql,
            "the column '%s' is %s in %s but %s in %s, and no type holds both exactly; declare "
            "one with --type",
            column->own.name, kp_type_name(&job->source->arena, before), column->file,
            kp_type_name(&job->source->arena, type), file);
    }
}

static kp_status match_part(uniting *job, size_t index, kp_error *error) {
    const kp_spark_part *part = &job->parts.items[index];
    kp_arena *arena = &job->source->arena;
    bool *is_placed = KP_NEW(arena, bool, part->row.member_count);
    KP_TRY_ALLOC(is_placed, error);
    bool shares_a_name = index == 0;
    for (int pass = 0; index > 0 && pass < 2; pass++) {
        for (size_t place = 0; place < part->row.member_count; place++) {
            const kp_type member = part->row.members[place];
            united *found = is_placed[place]
                                ? NULL
                                : find_free(job, index, member.name,
                                            pass == 0 ? kp_text_equal : kp_names_alike);
            if (found != NULL) {
                shares_a_name = is_placed[place] = true;
                found->places[index] = place + 1;
                widen(job, found, member, part->file);
            }
        }
    }
    if (!shares_a_name) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "%s has no column in common with the files before it; leave it out if it is "
                       "another table",
                       part->file);
    }
    for (size_t place = 0; place < part->row.member_count; place++) {
        const kp_type member = part->row.members[place];
        if (!is_placed[place]) {
            const united made = {{.name = member.name, .type = member},
                                 part->file,
                                 .places = KP_NEW(arena, size_t, job->parts.count)};
            KP_TRY_ALLOC(made.places != NULL && KP_PUSH(job->columns, made), error);
            made.places[index] = place + 1;
        }
    }
    return KP_OK;
}

static const char *select_part(const uniting *job, size_t index) {
    const kp_spark_part *part = &job->parts.items[index];
    kp_buffer list = {0};
    kp_buffer_add(&list, part->is_json ? "record, path, block, place" : "path, block, place");
    for (size_t number = 0; number < job->columns.count; number++) {
        const united *column = &job->columns.items[number];
        const size_t place = column->places[index];
        const char *value = place > 0 ? part->values[place - 1] : "NULL";
        const bool is_cast = job->parts.count > 1 && column->own.type.kind != KP_TYPE_NULL &&
                             !kp_type_holds(column->own.type, KP_TYPE_OPAQUE);
        kp_buffer_printf(&list, ", %s AS c%zu",
                         is_cast ? kp_sparkf(job->sql, "CAST(%s AS %s)", value,
                                             kp_spark_type(job->sql, column->own.type))
                                 : value,
                         number);
    }
    return kp_sparkf(job->sql, "SELECT %s FROM %s", kp_spark_take(job->sql, &list), part->from);
}

static const char *partition_value(const uniting *job, kp_text written) {
    kp_spark_sql *sql = job->sql;
    const char *folder =
        kp_sparkf(sql, "regexp_extract(%s, r'(?siu)^(?:.*/)?%s=([^/]*)/', 1)",
                  kp_spark_file_name(job->source, "path"), kp_spark_pattern(sql, written));
    return kp_sparkf(sql, "nullif(nullif(%s, '__HIVE_DEFAULT_PARTITION__'), '')",
                     kp_spark_decoded(sql, folder));
}

/* When only some files have the column, the others would seem to have NULL there. */
static const char *without_gaps(const uniting *job, const kp_spark_column *column,
                                const char *folder) {
    const char *words = kp_sparkf(job->sql,
                                  "'%s' is both a column and a partition, and only the folder has "
                                  "the value ",
                                  column->name);
    return kp_sparkf(job->sql, "CASE WHEN %s IS NULL AND %s IS NOT NULL THEN %s ELSE %s END",
                     column->sql, folder,
                     kp_spark_raise(job->sql, words, folder,
                                    "; write all the files with the column, or all without it"),
                     column->sql);
}

static kp_status add_partition(uniting *job, kp_text written, kp_buffer *list, kp_error *error) {
    const char *name = kp_spark_decode(written, &job->source->arena);
    KP_TRY_ALLOC(name, error);
    size_t index = 0;
    while (index < job->columns.count &&
           !kp_names_alike(kp_text_of(name), kp_text_of(job->columns.items[index].own.name))) {
        index++;
    }
    const bool is_new = index == job->columns.count;
    if (!is_new && job->columns.items[index].file == NULL) {
        return KP_OK;
    }
    kp_buffer_printf(list, ", %s AS p%zu", partition_value(job, written), index);
    const char *folder = kp_sparkf(job->sql, "t.p%zu", index);
    if (is_new) {
        KP_TRY_ALLOC(KP_PUSH(job->columns, (united){.own = {name, folder, .type = KP_TYPE(CELL),
                                                            .is_partition = true}}),
                     error);
        return KP_OK;
    }
    united *column = &job->columns.items[index];
    column->file = NULL; /* its folders are dealt with */
    column->own.sql = without_gaps(job, &column->own, folder);
    return KP_OK;
}

static kp_status add_partitions(uniting *job, kp_spark_files files, kp_buffer *list,
                                kp_error *error) {
    for (size_t file = 0; file < files.count; file++) {
        const char *at = files.names[file];
        for (const char *slash; (slash = strchr(at, '/')) != NULL; at = slash + 1) {
            const char *equals = memchr(at, '=', (size_t)(slash - at));
            if (equals != NULL && equals > at) {
                KP_TRY(add_partition(job, (kp_text){at, (size_t)(equals - at)}, list, error));
            }
        }
    }
    return KP_OK;
}

static void describe_json(const uniting *job, united *column) {
    kp_spark_sql *sql = job->sql;
    const char *name = kp_spark_name(sql, column->own.name);
    const char *schema =
        kp_sparkf(sql, "STRUCT<%s: %s >", name, kp_spark_type(sql, column->own.type));
    column->own.inferred =
        kp_sparkf(sql,
                  "from_json(t.record, %s, map('mode', 'FAILFAST', '" KP_SPARK_RESERVED_OPTION
                  "', '" KP_SPARK_RESERVED_MEMBER "')).%s",
                  kp_spark_string(sql, schema), name);
    for (size_t index = 0; index < job->columns.count; index++) {
        const kp_spark_column *other = &job->columns.items[index].own;
        if (other != &column->own &&
            kp_names_alike(kp_text_of(other->name), kp_text_of(column->own.name))) {
            column->own.fault =
                kp_sparkf(sql, "the records spell one member both '%s' and '%s'; write it one way",
                          column->own.name, other->name);
        }
    }
}

static kp_status add_columns(const uniting *job, kp_error *error) {
    kp_remote *remote = job->source->remote;
    for (size_t index = 0; index < job->columns.count; index++) {
        KP_TRY(kp_spark_add_column(job->source, job->columns.items[index].own, true, NULL, error));
    }
    const kp_spark_column file = {"_file", kp_spark_file_name(job->source, "t.path"),
                                  .type = KP_TYPE(STRING)};
    /* Only a count of all earlier pieces would number the rows of a later one. */
    const kp_spark_column row = {"_row", "CASE WHEN t.block = 0 THEN t.place + 1 END",
                                 .type = KP_TYPE(BIGINT)};
    remote->order = "t.path, t.block, t.place";
    KP_TRY(kp_spark_add_locator(job->source, file, &remote->file, error));
    return kp_spark_add_locator(job->source, row, &remote->row, error);
}

static kp_status unite(uniting *job, kp_spark_files files, kp_error *error) {
    for (size_t index = 0; index < job->parts.count; index++) {
        KP_TRY(match_part(job, index, error));
    }
    kp_buffer selects = {0};
    for (size_t index = 0; index < job->parts.count; index++) {
        kp_spark_list(&selects, " UNION ALL ", select_part(job, index));
    }
    const char *rows = kp_spark_take(job->sql, &selects);
    for (size_t index = 0; index < job->columns.count; index++) {
        united *column = &job->columns.items[index];
        column->own.sql = column->own.root = kp_sparkf(job->sql, "t.c%zu", index);
        for (size_t part = 0; column->own.gap == NULL && part < job->parts.count; part++) {
            column->own.gap =
                column->places[part] == 0 ? job->parts.items[part].file_with_rows : NULL;
        }
        if (job->parts.items[0].is_json) {
            describe_json(job, column);
        }
    }
    kp_buffer partitions = {0};
    const kp_status status = add_partitions(job, files, &partitions, error);
    job->source->remote->from =
        kp_sparkf(job->sql, "(SELECT *%s FROM (%s))", kp_spark_take(job->sql, &partitions), rows);
    KP_TRY(status);
    return add_columns(job, error);
}

kp_status kp_spark_unite(kp_source *source, kp_spark_files files, kp_spark_parts parts,
                         kp_error *error) {
    uniting job = {source, kp_spark_sql_of(source), parts, {0}};
    const kp_status status = unite(&job, files, error);
    free(job.columns.items);
    return status;
}
