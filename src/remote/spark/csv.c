/* The grammar of source/text, as regular expressions that the executors run.
 *
 * If every line is a whole record, no cell spans lines, and files may be cut at any of them. One
 * pass proves that. Where it fails for a quote, each file is read whole and cut into records. */
#include "remote/spark/csv_layouts.h"
#include "remote/spark/lines.h"
#include "remote/spark/parts.h"

#include <inttypes.h>

/* The repeats are possessive, which Java runs without recursion. */
typedef struct grammar {
    kp_spark_sql *sql;
    const kp_dialect *dialect;
    const char *quote; /* "" for none */
    const char *marks; /* the quote and the escape */
    const char *separator;
    const char *cell;
    const char *row;
    const char *skipped; /* a line that is no row */
} grammar;

static const char *pattern_of(kp_spark_sql *sql, char character) {
    return kp_spark_pattern(sql, (kp_text){&character, character != 0});
}

static grammar grammar_of(kp_spark_sql *sql, const kp_dialect *dialect) {
    const char *delimiter = pattern_of(sql, dialect->delimiter);
    const char *quote = pattern_of(sql, dialect->quote);
    const char *escape = pattern_of(sql, dialect->escape);
    const char *padding = kp_sparkf(sql, "[ \\t&&[^%s]]", delimiter);
    grammar made = {sql,
                    dialect,
                    quote,
                    .marks = kp_sparkf(sql, "%s%s", quote, escape),
                    .separator = kp_sparkf(sql, "%s%s", delimiter, dialect->is_spaced ? " ?+" : ""),
                    .cell = kp_sparkf(sql, "[^%s\\r\\n]*+", delimiter)};
    if (dialect->quote != 0) {
        const char *escaped =
            dialect->escape != 0 ? kp_sparkf(sql, "|%s[%s]?+", escape, made.marks) : "";
        made.cell = kp_sparkf(sql, "(?>%s(?:[^%s]++|%s%s%s)*+%s%s*+|(?!%s)%s)", quote, made.marks,
                              quote, quote, escaped, quote, padding, quote, made.cell);
    }
    made.row = kp_sparkf(sql, "%s(?:%s%s){%zu}+%s", made.cell, made.separator, made.cell,
                         dialect->width - dialect->has_trailer - 1,
                         dialect->has_trailer ? made.separator : "");
    made.skipped = dialect->skip_empty_rows
                       ? kp_sparkf(sql, "%s*+|(?:%s)*+", padding, made.separator)
                       : kp_sparkf(sql, "%s%s", padding, dialect->width == 1 ? "++" : "*+");
    return made;
}

/* As a table of lines. One that is no record is given as it is, to be refused. */
static const char *cut_into_records(const grammar *csv, uint64_t lines_above, const char *files) {
    kp_spark_sql *sql = csv->sql;
    const char *body = kp_sparkf(
        sql, "regexp_replace(text, r'\\A(?:[^\\r\\n]*+(?:\\r\\n?+|\\n|\\z)){%" PRIu64 "}+', '')",
        lines_above);
    if (csv->dialect->width == 1) {
        body = kp_sparkf(sql,
                         "regexp_replace(%s, r'\\A[ \\t\\r\\n]*+\\z|(?<![ \\t\\r\\n])([ \\t]*+)"
                         "[\\r\\n][ \\t\\r\\n]*+\\z', '$1')",
                         body);
    }
    return kp_sparkf(
        sql,
        "(SELECT record AS text, is_utf8, path, block, number AS line FROM (SELECT "
        "is_utf8, path, block, posexplode(regexp_extract_all(%s, "
        "r'\\G(?!\\z)(%s(?:%s%s)*+(?![^\\r\\n])|[^\\r\\n]*+)(?:\\r\\n?+|\\n|\\z)', 1)) "
        "AS (number, record) FROM %s))",
        body, csv->cell, csv->separator, csv->cell, files);
}

static kp_status find_flaw(kp_source *source, const grammar *csv, const char *lines,
                           const char *unit, kp_spark_flaw *flaw, kp_error *error) {
    kp_spark_sql *sql = csv->sql;
    const char *is_bare = kp_spark_fits(
        sql, "text", kp_sparkf(sql, "(?:%s){%zu}+", csv->separator, csv->dialect->width - 1));
    return kp_spark_find_flaw(
        source, lines, unit,
        kp_spark_fits(sql, "text", kp_sparkf(sql, "%s|%s", csv->row, csv->skipped)),
        csv->dialect->skip_empty_rows ? "FALSE" : is_bare, flaw, error);
}

/* `lines` comes in as those of the files, and is left as their records. */
static kp_status find_records(kp_source *source, const kp_csv_layout *layout, const grammar *csv,
                              const char **lines, kp_error *error) {
    kp_spark_sql *sql = csv->sql;
    const kp_dialect *dialect = csv->dialect;
    *lines = kp_sparkf(sql, "(SELECT * FROM %s WHERE block > 0 OR line >= %" PRIu64 ")", *lines,
                       layout->lines_above);
    kp_spark_flaw flaw;
    KP_TRY(find_flaw(source, csv, *lines, "line", &flaw, error));
    /* In one column, only its place in the file tells whether a blank line is a NULL. */
    const bool needs_whole_files =
        flaw.place == NULL ? dialect->width == 1 && flaw.counted > 0
                           : flaw.is_utf8 && dialect->quote != 0 &&
                                 memchr(flaw.text.data, dialect->quote, flaw.text.size) != NULL;
    if (needs_whole_files) {
        const kp_spark_files files = {.paths = layout->paths.items, .count = layout->paths.count};
        KP_TRY(kp_spark_read_lines(source, files, true, lines, error));
        *lines = cut_into_records(csv, layout->lines_above, *lines);
        KP_TRY(find_flaw(source, csv, *lines, "row", &flaw, error));
    }
    KP_TRY(kp_spark_refuse_flaw(
        flaw,
        kp_sparkf(sql,
                  "is not a row of %zu cells with its quotes closed; correct it, or say how the "
                  "file is written with --delimiter, --quote or --escape",
                  layout->row.member_count),
        error));
    KP_TRY_ALLOC(flaw.counted == 0 ||
                     kp_notes_add(source->setup.warnings,
                                  "%s has %" PRId64 " empty %s, read as NULL in every column; "
                                  "--skip-empty-rows leaves such rows out",
                                  layout->paths.count > 1 ? source->container->name : layout->file,
                                  flaw.counted, flaw.counted == 1 ? "row" : "rows"),
                 error);
    return KP_OK;
}

/* A generator cuts each line once, and keeps filters away from the lines that are no rows. */
static const char *cut_into_cells(const grammar *csv, const char *records) {
    kp_spark_sql *sql = csv->sql;
    const kp_dialect *dialect = csv->dialect;
    const char *cells = kp_sparkf(sql, "split(text, r'%s', -1)", csv->separator);
    if (dialect->quote != 0) {
        const char first[] = {dialect->delimiter, dialect->is_spaced ? ' ' : '\0', '\0'};
        cells = kp_sparkf(sql,
                          "if(contains(text, %s), regexp_extract_all(concat(%s, text), r'%s(%s)', "
                          "1), %s)",
                          kp_spark_text(sql, (kp_text){&dialect->quote, 1}),
                          kp_spark_string(sql, first), csv->separator, csv->cell, cells);
    }
    return kp_sparkf(sql,
                     "(SELECT *, " KP_SPARK_ROW_COUNTER " AS place FROM (SELECT path, block, "
                     "explode(array(%s)) AS cells FROM %s WHERE NOT %s))",
                     cells, records, kp_spark_fits(sql, "text", csv->skipped));
}

static const char *cell_value(const grammar *csv, size_t index) {
    kp_spark_sql *sql = csv->sql;
    const char *cell = kp_sparkf(sql, "cells[%zu]", index);
    if (csv->dialect->quote != 0) {
        cell = kp_sparkf(sql,
                         "if(startswith(%s, %s), regexp_replace(regexp_extract(%s, "
                         "r'(?s)\\A.(.*)%s', 1), r'[%s]([%s])', '$1'), %s)",
                         cell, kp_spark_text(sql, (kp_text){&csv->dialect->quote, 1}), cell,
                         csv->quote, csv->marks, csv->marks, cell);
    }
    return kp_sparkf(sql, "nullif(%s, '')", cell);
}

/* `lines` are those of its files, or NULL. */
static kp_status add_part(kp_source *source, const kp_csv_layout *layout, const char *lines,
                          kp_spark_parts *parts, kp_error *error) {
    const grammar csv = grammar_of(kp_spark_sql_of(source), &layout->dialect);
    const kp_spark_files files = {.paths = layout->paths.items, .count = layout->paths.count};
    KP_TRY(lines == NULL ? kp_spark_read_lines(source, files, false, &lines, error) : KP_OK);
    KP_TRY(find_records(source, layout, &csv, &lines, error));
    const kp_spark_part part = {.file = layout->file,
                                .from = cut_into_cells(&csv, lines),
                                .row = layout->row,
                                .values =
                                    KP_NEW(&source->arena, const char *, layout->row.member_count)};
    KP_TRY_ALLOC(part.values != NULL && KP_PUSH(*parts, part), error);
    for (size_t index = 0; index < layout->row.member_count; index++) {
        part.values[index] = cell_value(&csv, index);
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
        status = add_part(source, layout, layout->paths.count == files.count ? lines : NULL, parts,
                          error);
    }
    kp_csv_layouts_free(&layouts);
    return status;
}
