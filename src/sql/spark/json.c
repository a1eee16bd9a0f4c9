/* JSON files as one part. Spark infers the members and their types, which filters use. Keys come
 * from variants, which keep apart what those types would round together. */
#include "sql/spark/json_outline.h"
#include "sql/spark/lines.h"
#include "sql/spark/parts.h"

/* Spark's parsers stop after the first value, so the text is put in an array, with one more. */
#define IS_ONE_OBJECT                                                                        \
    "text RLIKE r'\\A[ \\t\\r\\n]*+\\{' AND size(try_cast(try_parse_json(concat('[', text, " \
    "',0]')) AS ARRAY<VARIANT>)) = 2 AND is_variant_null(try_variant_get(try_parse_json("    \
    "concat('[', text, ',null]')), '$[1]'))"

#define ARRAY_OF_RECORDS                                                   \
    "from_json(concat('[', text, ',[\"end\"]]'), 'ARRAY<ARRAY<STRING>>', " \
    "map('allowSingleQuotes', "                                            \
    "'false'))"

#define IS_BLANK "text RLIKE r'\\A[ \\t\\r\\n]*+\\z'"

/* As a table of lines. A file that is not one array is given as it is, to be refused. */
static const char *cut_into_records(kp_spark_sql *sql, const char *files) {
    return kp_sparkf(sql,
                     "(SELECT record AS text, is_utf8, path, block, number AS line FROM (SELECT "
                     "is_utf8, path, block, posexplode(transform(array(" ARRAY_OF_RECORDS "), a -> "
                     "if(size(a) = 2 AND a[1] = array('end') AND a[0] IS NOT NULL, a[0], "
                     "array(text)))[0]) AS (number, record) FROM %s))",
                     files);
}

static kp_status find_flaw(kp_source *source, const char *lines, const char *unit,
                           kp_spark_flaw *flaw, kp_error *error) {
    const kp_spark_line_tests tests = {"(" IS_BLANK " OR " IS_ONE_OBJECT ")", "NOT " IS_BLANK,
                                       "FALSE"};
    return kp_spark_find_flaw(source, lines, unit, tests, flaw, error);
}

static kp_status find_records(kp_source *source, kp_spark_files files, const char **records,
                              bool *is_whole, size_t *count, kp_error *error) {
    kp_spark_flaw flaw;
    KP_TRY(kp_spark_read_lines(source, files, false, records, error));
    KP_TRY(find_flaw(source, *records, "line", &flaw, error));
    *is_whole = flaw.place != NULL && flaw.text.data[strspn(flaw.text.data, " \t")] == '[';
    if (*is_whole) {
        KP_TRY(kp_spark_read_lines(source, files, true, records, error));
        *records = cut_into_records(kp_spark_sql_of(source), *records);
        KP_TRY(find_flaw(source, *records, "record", &flaw, error));
    }
    KP_TRY(kp_spark_refuse_flaw(flaw,
                                "is not one JSON object with each name once; on Spark, a file has "
                                "an object to a line, or one array of them",
                                error));
    *count = (size_t)flaw.counted;
    return *count > 0 || *is_whole
               ? KP_OK
               : KP_FAIL(error, KP_ERROR_DATA, "%s is empty; check the step that wrote it",
                         source->remote->label);
}

/* With no record to tell the members, any name is one. */
static kp_status assume_checked_fields(kp_source *source, kp_type *row, kp_error *error) {
    const kp_source_setup *setup = &source->setup;
    kp_type *members = KP_NEW(&source->arena, kp_type, setup->checked_field_count);
    KP_TRY_ALLOC(members, error);
    row->members = members;
    for (size_t index = 0; index < setup->checked_field_count; index++) {
        const char *name = setup->checked_fields[index];
        if (!kp_strings_have((kp_strings){(const char **)setup->checked_fields, index}, name)) {
            members[row->member_count++] = (kp_type){.kind = KP_TYPE_STRING, .name = name};
        }
    }
    return KP_OK;
}

static kp_status weigh_lone_objects(kp_source *source, const char *records, kp_type row,
                                    bool is_whole, kp_error *error) {
    enum { FILE_NAME, MOST_RECORDS, CELL_COUNT };
    kp_text cells[CELL_COUNT];
    KP_TRY(kp_spark_query_row(
        source,
        kp_sparkf(kp_spark_sql_of(source),
                  "SELECT %s, max(n) FROM (SELECT path, count(*) AS n FROM %s WHERE NOT " IS_BLANK
                  " GROUP BY path)",
                  kp_spark_file_name(source, "min(path)"), records),
        cells, CELL_COUNT, error));
    return kp_spark_number(cells[MOST_RECORDS]) == 1
               ? kp_spark_outline_json(source, cells[FILE_NAME].data, row, is_whole, error)
               : KP_OK;
}

kp_status kp_spark_read_json(kp_source *source, kp_spark_files files, kp_spark_parts *parts,
                             kp_error *error) {
    kp_spark_sql *sql = kp_spark_sql_of(source);
    if (source->container->encoding != NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "JSON is read only as UTF-8 on Spark; convert it, or use the local engine");
    }
    const char *records = NULL;
    bool is_whole = false;
    size_t count = 0;
    kp_spark_view view;
    KP_TRY(kp_spark_verify_records(source->container->records, source->remote->label, error));
    KP_TRY(find_records(source, files, &records, &is_whole, &count, error));
    KP_TRY(kp_spark_read_files(source, files, "json",
                               json_pack("{ss ss ss}", "mode", "FAILFAST", "multiLine",
                                         is_whole ? "true" : "false", KP_SPARK_RESERVED_OPTION,
                                         KP_SPARK_RESERVED_MEMBER),
                               "file_name", &view, error));
    KP_TRY(count == 0 ? assume_checked_fields(source, &view.row, error) : KP_OK);
    if (source->container->records == NULL && count > 0 && count <= files.count) {
        KP_TRY(weigh_lone_objects(source, records, view.row, is_whole, error));
    }
    const kp_spark_part part = {
        .file = files.names[0],
        .from = kp_sparkf(sql,
                          "(SELECT *, " KP_SPARK_ROW_COUNTER " AS place FROM (SELECT path, block, "
                          "text AS record, explode(array(CAST(parse_json(text) AS MAP<STRING, "
                          "VARIANT>))) AS members FROM %s WHERE NOT " IS_BLANK "))",
                          records),
        .row = view.row,
        .values = KP_NEW(&source->arena, const char *, view.row.member_count),
        .is_json = true};
    KP_TRY_ALLOC(part.values != NULL && KP_PUSH(*parts, part), error);
    for (size_t index = 0; index < view.row.member_count; index++) {
        part.values[index] =
            kp_sparkf(sql, "members[%s]", kp_spark_string(sql, view.row.members[index].name));
    }
    return KP_OK;
}
