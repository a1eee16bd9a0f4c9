#include "sql/spark/spark.h"

#include "formats/csv/csv.h"
#include "formats/json/json.h"
#include "formats/parquet/parquet.h"
#include "sql/spark/bounds.h"
#include "sql/spark/columns.h"
#include "sql/spark/condition.h"
#include "sql/spark/failed_rows.h"
#include "sql/spark/gaps.h"
#include "sql/spark/keys.h"
#include "sql/spark/parts.h"
#include "sql/spark/profile.h"

static kp_status open_catalog_table(kp_source *source, kp_error *error) {
    const char *name = source->container->table;
    if (kp_text_valid_prefix(kp_text_of(name)) < strlen(name)) {
        return KP_FAIL(error, KP_ERROR_USAGE, "the table's name is not UTF-8; write it again");
    }
    const json_t *answer = NULL;
    kp_spark_view view;
    const char *snapshot = source->snapshot = source->container->snapshot;
    /* Spark takes no parameter for it, so it goes into a query as it is. */
    if (snapshot != NULL && (strpbrk(snapshot, "'\\${") != NULL ||
                             kp_text_valid_prefix(kp_text_of(snapshot)) < strlen(snapshot))) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "on Spark, a snapshot's name is UTF-8 without ', \\, $ or {; give its id");
    }
    KP_TRY(kp_spark_request(
        source, json_pack("{ss ss ss?}", "op", "table", "name", name, "snapshot", snapshot),
        &answer, error));
    KP_TRY(kp_spark_take_view(source, answer, &view, error));
    source->remote->from = view.name;
    for (size_t index = 0; index < view.row.member_count; index++) {
        const kp_type member = view.row.members[index];
        const kp_spark_column column = {
            member.name, kp_sparkf(kp_spark_sql_of(source), "t.f%zu", index), .type = member};
        KP_TRY(kp_spark_add_column(source, column, true, NULL, error));
    }
    return KP_OK;
}

static kp_status read_parts(kp_source *source, kp_spark_files files, kp_spark_parts *parts,
                            kp_error *error) {
    static const struct {
        const kp_input_format *format;
        kp_status (*read)(kp_source *source, kp_spark_files files, kp_spark_parts *parts,
                          kp_error *error);
    } readers[] = {
        {&kp_parquet_format, kp_spark_read_parquet},
        {&kp_csv_format, kp_spark_read_csv},
        {&kp_json_format, kp_spark_read_json},
    };
    for (size_t index = 0; index < KP_COUNT(readers); index++) {
        if (readers[index].format == source->format) {
            return readers[index].read(source, files, parts, error);
        }
    }
    return KP_FAIL(error, KP_ERROR_USAGE,
                   "%s is not Parquet, CSV or JSON, which are read on Spark; name a table of "
                   "its catalog with --table, or use the local engine",
                   source->container->name);
}

static kp_status open_files(kp_source *source, kp_error *error) {
    kp_spark_files files;
    KP_TRY(kp_spark_pin(source, KP_PINS_FILES, error));
    KP_TRY(kp_spark_list_files(source, &files, &source->format, error));
    KP_TRY(kp_format_has(source->format, KP_HAS_OWN_TYPES) ? kp_source_keep_own_types(source, error)
                                                           : KP_OK);
    source->remote->label = files.count == 1 ? files.names[0] : source->remote->label;
    kp_spark_parts parts = {0};
    kp_status status = read_parts(source, files, &parts, error);
    if (status == KP_OK) {
        status = kp_spark_unite(source, files, parts, error);
    }
    free(parts.items);
    return status;
}

static void close_table(kp_source *source) {
    kp_spark_table *table = kp_spark_of(source);
    kp_spark_session_leave(table->session, &source->setup);
    kp_spark_session_close(table->own_session);
    kp_source_close(table->partitions);
    kp_arena_free(&table->sql.arena);
    kp_arena_free(&table->listed.arena);
    free(table->columns.items);
}

static void add_same(const char *one, const char *other, kp_buffer *sql) {
    kp_buffer_printf(sql, "(%s) <=> %s", one, other);
}

/* The sources of a run share one session. */
static kp_status join(kp_source *source, kp_source *other, bool *is_joined, kp_error *error) {
    (void)error;
    *is_joined = kp_spark_of(source)->session == kp_spark_of(other)->session;
    return KP_OK;
}

static void add_repeats(const char *key, kp_buffer *sql) {
    kp_buffer_printf(sql, "(size(array_distinct(%s)) < size(%s))", key, key);
}

static void add_is_pointed(const char *cell, kp_buffer *sql) {
    kp_buffer_printf(sql, "(%s) RLIKE r'\\d[.]0+\\z'", cell);
}

static void close_session(void *session) {
    kp_spark_session_close(session);
}

static kp_status join_session(const kp_source_setup *setup, kp_spark_table *table,
                              kp_error *error) {
    kp_spark_session *session = setup->session != NULL ? setup->session->state : NULL;
    const kp_status status = kp_spark_session_open(setup, &session, error);
    if (setup->session != NULL) {
        setup->session->state = session;
        setup->session->close = close_session;
    } else {
        table->own_session = session;
    }
    table->session = status == KP_OK ? session : NULL;
    return status;
}

static kp_status open_source(kp_source *source, kp_error *error) {
    const kp_source_setup *setup = &source->setup;
    if (setup->spark == NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "the table %s is in no database; give its database's URL, or --engine spark "
                       "for a table of Spark's catalog",
                       source->container->table);
    }
    if (setup->roots != NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "Spark can't be kept to the run's root folders; use the local engine");
    }
    kp_spark_table *table = source->state = KP_NEW(&source->arena, kp_spark_table, 1);
    KP_TRY_ALLOC(table, error);
    if (setup->batch != NULL && setup->batch->remote != NULL &&
        setup->batch->remote->dialect == &kp_spark_dialect) {
        source->setup.batch = &kp_spark_of(setup->batch)->listed;
    }
    KP_TRY(join_session(setup, table, error));
    KP_TRY(kp_spark_pin(source, KP_PINS_ALWAYS, error));
    return kp_format_has(source->format, KP_IS_CATALOG) ? open_catalog_table(source, error)
                                                        : open_files(source, error);
}

/* A REST catalog's table stays itself, as a database's does. */
static bool serves(const kp_container *container, const kp_source_setup *setup) {
    return container->format == &kp_catalog_format ||
           (setup->spark != NULL && container->table == NULL);
}

const kp_dialect_methods kp_spark_dialect = {
    .name = "Spark",
    .serves = serves,
    .open = open_source,
    .query = kp_spark_query,
    .close = close_table,
    .add_key = kp_spark_add_key,
    .add_bound = kp_spark_add_bound,
    .compute = kp_spark_compute,
    .add_condition = kp_spark_add_condition,
    .add_same = add_same,
    .join = join,
    .guard = kp_spark_guard,
    .add_is_of_kind = kp_spark_add_is_of_kind,
    .add_repeats = add_repeats,
    .verify_column = kp_spark_verify_column,
    .profile = kp_spark_profile,
    .add_is_pointed = add_is_pointed,
    .doubt_padding = kp_spark_doubt_padding,
    .find_member = kp_spark_find_member,
    .write_failed_rows = kp_spark_write_failed_rows,
};

const kp_input_format kp_catalog_format = {.title = "a catalog", .traits = KP_IS_CATALOG};
