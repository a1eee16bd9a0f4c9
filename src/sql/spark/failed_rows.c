#include "sql/spark/failed_rows.h"

#include "source/names.h"
#include "sql/spark/columns.h"
#include "sql/spark/files.h"

static const char *const own_names[] = {"_check", "_group", "_file", "_row"};

/* Spark writes no two columns of one name. */
static bool is_taken(const kp_remote *remote, size_t index, const char *name) {
    bool taken = false;
    for (size_t other = 0; other < KP_COUNT(own_names); other++) {
        taken |= kp_names_alike(kp_text_of(name), kp_text_of(own_names[other]));
    }
    for (size_t other = 0; other < index; other++) {
        taken |= kp_names_alike(kp_text_of(name), kp_text_of(remote->names.items[other]));
    }
    return taken;
}

/* All but the check and the group. */
static const char *write_columns(kp_source *source, const char *format) {
    kp_spark_sql *sql = kp_spark_sql_of(source);
    const kp_remote *remote = source->remote;
    kp_buffer list = {0};
    kp_buffer_printf(&list, "%s AS _file, CAST(%s AS BIGINT) AS _row",
                     remote->file != NULL ? kp_remote_column_of(remote->file)->sql
                                          : kp_spark_string(sql, remote->label),
                     remote->row != NULL ? kp_remote_column_of(remote->row)->sql : "NULL");
    for (size_t index = 0; index < remote->shown.count; index++) {
        const kp_remote_column *column = kp_remote_column_of(remote->shown.items[index]);
        const kp_spark_column *own = kp_spark_column_of(source, column);
        const bool is_text = strcmp(format, "csv") == 0 || kp_type_holds(own->type, KP_TYPE_NULL) ||
                             (own->inferred != NULL && strcmp(format, "parquet") == 0);
        const char *name = is_taken(remote, index, own->name)
                               ? kp_sparkf(sql, "%s_%zu", own->name, index + 1)
                               : own->name;
        kp_buffer_printf(&list, ", %s AS %s",
                         is_text ? kp_spark_text_of(source, column) : column->sql,
                         kp_spark_name(sql, name));
    }
    return kp_spark_take(sql, &list);
}

static const char *select_failures(kp_source *source, const kp_failing_sql *checks, size_t count,
                                   const char *format) {
    kp_spark_sql *sql = kp_spark_sql_of(source);
    const char *columns = write_columns(source, format);
    kp_buffer query = {0};
    kp_buffer_printf(&query, "SELECT '' AS _check, 0L AS _group, %s FROM %s AS t WHERE FALSE",
                     columns, source->remote->from);
    for (const kp_failing_sql *next = checks; next < checks + count; next++) {
        kp_buffer_printf(&query, " UNION ALL SELECT %s, %s, %s%s",
                         kp_spark_string(sql, next->check), next->group, columns, next->from);
    }
    return kp_spark_take(sql, &query);
}

static json_t *options_for(const char *format) {
    if (strcmp(format, "csv") == 0) {
        return json_pack("{ss ss ss ss}", "header", "true", "escape", "\"",
                         "ignoreLeadingWhiteSpace", "false", "ignoreTrailingWhiteSpace", "false");
    }
    return strcmp(format, "json") == 0
               ? json_pack("{ss ss ss ss}", "ignoreNullFields", "false", "timeZone", "UTC",
                           "timestampFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX",
                           "timestampNTZFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSS")
               : json_object();
}

kp_status kp_spark_write_failed_rows(kp_source *source, const kp_failing_sql *checks, size_t count,
                                     const char *path, kp_error *error) {
    const char *format = kp_ends_with(path, ".csv")       ? "csv"
                         : kp_ends_with(path, ".parquet") ? "parquet"
                                                          : "json";
    const kp_status status = kp_spark_request(
        source,
        json_pack("{ss ss ss ss so}", "op", "write", "sql",
                  select_failures(source, checks, count, format), "format", format, "path",
                  kp_spark_path(path, &source->arena), "options", options_for(format)),
        NULL, error);
    if (status == KP_ERROR_DATA && strstr(error->message, "PATH_ALREADY_EXISTS") != NULL) {
        kp_error_set(error, status,
                     "it exists, and Spark replaces nothing; remove it, or name another folder");
    }
    if (status != KP_OK && status != KP_ERROR_CANCELLED) {
        kp_error_prefix(error, "can't write the failed rows to %s: ", path);
    }
    return status;
}
