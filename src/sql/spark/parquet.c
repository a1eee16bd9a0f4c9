/* Parquet files as parts. Spark merges only schemas whose types agree, so the files are halved
 * until it can; the parts are then widened as the local engine widens files. */
#include "sql/spark/parts.h"
#include "sql/spark/schema.h"

static kp_status add_part(kp_source *source, const char *file, kp_spark_view view,
                          kp_spark_parts *parts, kp_error *error) {
    kp_spark_sql *sql = kp_spark_sql_of(source);
    const size_t count = view.row.member_count;
    const kp_spark_part part = {
        .file = file,
        .from = kp_sparkf(sql, "(SELECT *, f%zu AS path, 0L AS block, f%zu AS place FROM %s)",
                          count, count + 1, view.name),
        .row = view.row,
        .values = KP_NEW(&source->arena, const char *, count)};
    KP_TRY_ALLOC(part.values != NULL && KP_PUSH(*parts, part), error);
    for (size_t index = 0; index < count; index++) {
        part.values[index] = kp_sparkf(sql, "f%zu", index);
    }
    return KP_OK;
}

static kp_status explain(const char *file, kp_error *error) {
    return error->status == KP_ERROR_DATA && strstr(error->message, "NANOS") != NULL
               ? KP_FAIL(error, KP_ERROR_DATA,
                         "%s has times in nanoseconds, for which Spark has no type; read them as "
                         "whole numbers with --conf spark.sql.legacy.parquet.nanosAsLong=true, or "
                         "use the local engine",
                         file)
               : error->status;
}

kp_status kp_spark_read_parquet(kp_source *source, kp_spark_files files, kp_spark_parts *parts,
                                kp_error *error) {
    kp_spark_view view;
    json_t *options = json_pack("{ss}", "mergeSchema", "true");
    const kp_status status =
        kp_spark_read_files(source, files, "parquet", options, "row_index", &view, error);
    if (status != KP_OK && (files.count == 1 || strstr(error->message, "MERG") == NULL)) {
        return explain(files.count == 1 ? files.names[0] : source->container->name, error);
    }
    if (status == KP_OK && (files.count == 1 || !kp_spark_has_alike_names(view.row))) {
        return add_part(source, files.names[0], view, parts, error);
    }
    const size_t half = files.count / 2;
    KP_TRY(kp_spark_read_parquet(source, (kp_spark_files){files.names, files.paths, half}, parts,
                                 error));
    return kp_spark_read_parquet(
        source, (kp_spark_files){files.names + half, files.paths + half, files.count - half}, parts,
        error);
}
