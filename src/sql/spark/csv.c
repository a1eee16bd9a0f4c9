/* CSV files as parts.
 *
 * If every line is a whole record, no cell spans lines, and files may be cut at any of them. One
 * pass proves that. Where it fails for a quote, or where a file's end matters, each file is read
 * whole and cut into records. */
#include "formats/text/doubts.h"
#include "sql/spark/csv_doubts.h"
#include "sql/spark/lines.h"
#include "sql/spark/parts.h"

#include <inttypes.h>

/* What kp_seam_size passes over. */
#define SEAM "[\\uFEFF\\x1a]"
#define LINE "[^\\r\\n]*+"
#define LINE_BREAK "(?:\\r\\n?+|\\n)"

/* As kp_prologue_read cuts them from a file: its padding, title, header, footer and blank tail. */
static const char *rows_of_file(const kp_csv_records *records) {
    kp_spark_sql *sql = records->csv.sql;
    const kp_dialect *dialect = records->csv.dialect;
    const size_t footer = records->source->container->csv.skip_footer;
    const char *body = kp_sparkf(
        sql,
        "regexp_replace(regexp_replace(text, r'(?<![\\x00\\x1a\\r\\n])([\\r\\n]*+)[\\x00\\x1a]"
        "[\\x00\\x1a\\r\\n]{0,1048576}+\\z', '$1'), r'\\A(?:" LINE "(?:" LINE_BREAK
        "|\\z)){%" PRIu64 "}+', '')",
        records->layout->lines_above);
    if (footer > 0) {
        body = kp_sparkf(sql,
                         "regexp_replace(regexp_replace(%s, r'(?<![ \\r\\n])[ \\r\\n]++\\z', ''), "
                         "r'(?:\\A|(?<=\\n)|(?<=\\r)(?!\\n))" LINE "(?:" LINE_BREAK LINE
                         "){0,%zu}+\\z', '')",
                         body, footer - 1);
    }
    return dialect->width > 1 || dialect->keeps_spaces
               ? body
               : kp_sparkf(sql,
                           "regexp_replace(%s, r'\\A[ \\t\\r\\n]*+\\z|(?<![ \\t\\r\\n])([ \\t]*+)"
                           "[\\r\\n][ \\t\\r\\n]*+\\z', '$1')",
                           body);
}

/* One that is no record is given as it is, to be refused. */
static kp_status read_whole_files(kp_csv_records *records, kp_error *error) {
    const kp_csv_grammar *csv = &records->csv;
    const kp_csv_layout *layout = records->layout;
    const kp_spark_files files = {.paths = layout->paths.items, .count = layout->paths.count};
    KP_TRY(kp_spark_read_lines(records->source, files, true, &records->from, error));
    records->is_whole = true;
    records->from = kp_sparkf(
        csv->sql,
        "(SELECT record AS text, is_utf8, path, block, number AS line FROM (SELECT "
        "is_utf8, path, block, posexplode(regexp_extract_all(%s, r'\\G(?!\\z)" SEAM
        "*+(%s|%s(?![^\\r\\n])|" LINE ")(?:" LINE_BREAK "|\\z)', 1)) AS (number, record) FROM %s))",
        rows_of_file(records), csv->comment, csv->record, records->from);
    return KP_OK;
}

/* In a line, what ends in padding may be a file's end. In a whole file, the padding is gone, unless
 * there was too much of it. */
static kp_status find_flaw(const kp_csv_records *records, kp_spark_flaw *flaw, kp_error *error) {
    const kp_csv_grammar *csv = &records->csv;
    const kp_dialect *dialect = csv->dialect;
    kp_spark_sql *sql = csv->sql;
    const char *sound =
        kp_sparkf(sql, "(?:%s|%s)%s", dialect->loose_header.size > 0 ? csv->record : csv->row,
                  csv->skipped, records->is_whole ? "(?<!\\x00{1024})" : "(?<![\\x00\\x1a])");
    const char *is_bare = kp_spark_fits(
        sql, "text",
        kp_sparkf(sql, "(?:%s){%zu}+", csv->separator, KP_MAX(dialect->width, 1U) - 1));
    const kp_spark_line_tests tests = {kp_spark_fits(sql, "text", sound),
                                       dialect->skip_empty_rows ? "FALSE" : is_bare,
                                       kp_csv_may_be_odd(records)};
    return kp_spark_find_flaw(records->source, records->from, records->is_whole ? "row" : "line",
                              tests, flaw, error);
}

/* In one column, only its place in the file tells whether a blank line is a NULL. */
static bool needs_whole_files(const kp_dialect *dialect, kp_spark_flaw flaw) {
    if (flaw.place == NULL) {
        return dialect->width <= 1 && flaw.counted > 0;
    }
    const kp_text text = flaw.text;
    return flaw.is_utf8 && (memchr(text.data, dialect->quote, text.size) != NULL ||
                            memchr(text.data, '\0', text.size) != NULL ||
                            memchr(text.data, '\x1a', text.size) != NULL);
}

/* `from` comes in as the lines of the files, and is left as their records. */
static kp_status find_records(kp_csv_records *records, kp_error *error) {
    kp_source *source = records->source;
    kp_spark_sql *sql = records->csv.sql;
    const kp_csv_layout *layout = records->layout;
    const kp_dialect *dialect = &layout->dialect;
    const bool has_footer = source->container->csv.skip_footer > 0;
    records->from =
        kp_sparkf(sql,
                  "(SELECT if(ascii(text) IN (65279, 26), regexp_replace(text, r'\\A" SEAM
                  "++', ''), text) AS text, is_utf8, path, block, line FROM %s WHERE "
                  "block > 0 OR line >= %" PRIu64 ")",
                  records->from, layout->lines_above);
    kp_spark_flaw flaw = {0};
    const bool end_matters = has_footer || dialect->keeps_spaces;
    KP_TRY(end_matters ? KP_OK : find_flaw(records, &flaw, error));
    if (end_matters || needs_whole_files(dialect, flaw)) {
        const kp_spark_flaw of_lines = flaw;
        KP_TRY(read_whole_files(records, error));
        KP_TRY(find_flaw(records, &flaw, error));
        const bool may_have_blank_tail =
            dialect->width == 1 && !dialect->skip_empty_rows && !dialect->keeps_spaces &&
            (has_footer || of_lines.counted > flaw.counted || of_lines.odd > flaw.odd);
        KP_TRY(may_have_blank_tail
                   ? kp_doubt_blank_line(source, (kp_file_line){layout->file, 0}, error)
                   : KP_OK);
    }
    KP_TRY(kp_spark_refuse_flaw(
        flaw,
        kp_sparkf(sql,
                  "is not a row of %zu cells with its quotes closed; correct it, or say how the "
                  "file is written with --delimiter, --quote, --escape, --comment, --skip-footer "
                  "or --pad-short-rows",
                  layout->row.member_count),
        error));
    KP_TRY_ALLOC(flaw.counted == 0 ||
                     kp_notes_add(source->setup.warnings,
                                  "%s has %" PRId64 " empty %s, read as NULL in every column; "
                                  "--skip-empty-rows leaves such rows out",
                                  layout->paths.count > 1 ? source->container->name : layout->file,
                                  flaw.counted, flaw.counted == 1 ? "row" : "rows"),
                 error);
    return flaw.odd > 0 ? kp_csv_doubt_records(records, error) : KP_OK;
}

/* A generator cuts each line once, and keeps filters away from the lines that are no rows. */
static const char *cut_into_cells(const kp_csv_records *records) {
    return kp_sparkf(records->csv.sql,
                     "(SELECT *, " KP_SPARK_ROW_COUNTER " AS place FROM (SELECT path, block, "
                     "explode(array(%s)) AS cells FROM %s WHERE %s))",
                     kp_csv_cells(&records->csv), records->from, kp_csv_is_row(&records->csv));
}

/* `lines` are those of its files, or NULL. */
static kp_status add_part(kp_source *source, const kp_csv_layouts *layouts,
                          const kp_csv_layout *layout, const char *lines, kp_spark_parts *parts,
                          kp_error *error) {
    kp_spark_sql *sql = kp_spark_sql_of(source);
    const kp_spark_files files = {.paths = layout->paths.items, .count = layout->paths.count};
    KP_TRY(lines == NULL ? kp_spark_read_lines(source, files, false, &lines, error) : KP_OK);
    kp_csv_records records = {source, layouts, layout, kp_csv_grammar_of(sql, &layout->dialect),
                              .from = lines};
    KP_TRY(find_records(&records, error));
    const kp_spark_part part = {.file = layout->file,
                                .file_with_rows = layout->file_with_rows,
                                .from = cut_into_cells(&records),
                                .row = layout->row,
                                .values =
                                    KP_NEW(&source->arena, const char *, layout->row.member_count)};
    KP_TRY_ALLOC(part.values != NULL && KP_PUSH(*parts, part), error);
    for (size_t index = 0; index < layout->row.member_count; index++) {
        part.values[index] = kp_csv_value(&records.csv, kp_sparkf(sql, "get(cells, %zu)", index));
    }
    return KP_OK;
}

kp_status kp_spark_read_csv(kp_source *source, kp_spark_files files, kp_spark_parts *parts,
                            kp_error *error) {
    const char *lines = NULL;
    KP_TRY(kp_spark_read_lines(source, files, false, &lines, error));
    kp_csv_layouts layouts = {0};
    kp_status status = kp_csv_layouts_find(source, files, lines, &layouts, error);
    for (size_t index = 0; status == KP_OK && index < layouts.count; index++) {
        const kp_csv_layout *layout = &layouts.items[index];
        status = add_part(source, &layouts, layout,
                          layout->paths.count == files.count ? lines : NULL, parts, error);
    }
    kp_csv_layouts_free(&layouts);
    return status;
}
