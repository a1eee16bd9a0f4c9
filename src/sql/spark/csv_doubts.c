#include "sql/spark/csv_doubts.h"

#include "formats/text/doubts.h"

#include <inttypes.h>

enum { MOST_CELLS_WEIGHED = 16, MOST_QUOTED_RECORDS = 1000 };

#define HAS_LINE_BREAK "(contains(text, chr(10)) OR contains(text, chr(13)))"

/* The marks that nobody has declared to be NULL, or values. */
static bool is_open_mark(const kp_container *container, size_t index) {
    return !kp_is_null_value(container, kp_text_of("")) &&
           !kp_is_null_value(container, kp_text_of(kp_null_marks[index]));
}

/* The names of all the table's columns, each written by `write`. */
static const char *list_names(const kp_csv_records *records, const char *joint,
                              const char *(*write)(kp_spark_sql *sql, kp_text text)) {
    kp_buffer list = {0};
    for (size_t index = 0; index < records->layouts->count; index++) {
        const kp_type row = records->layouts->items[index].row;
        for (size_t column = 0; column < row.member_count; column++) {
            kp_spark_list(
                &list, joint,
                write(records->csv.sql, kp_text_trim(kp_text_of(row.members[column].name))));
        }
    }
    return kp_spark_take(records->csv.sql, &list);
}

static const char *folded_name(kp_spark_sql *sql, kp_text name) {
    return kp_sparkf(sql, "lower(%s)", kp_spark_text(sql, kp_text_trim(name)));
}

/* Most of a header's first cells are names, so one in the first half of them is; or else none
 * starts with a digit. */
static const char *may_have_odd_cell(const kp_csv_records *records) {
    const kp_csv_grammar *csv = &records->csv;
    kp_spark_sql *sql = csv->sql;
    const kp_container *container = records->source->container;
    kp_buffer tests = {0};
    kp_buffer_add(&tests, "FALSE");
    for (size_t index = 0; index < KP_COUNT(kp_null_marks); index++) {
        if (is_open_mark(container, index)) {
            kp_buffer_printf(&tests, " OR contains(text, %s)",
                             kp_spark_string(sql, kp_null_marks[index]));
        }
    }
    if (!container->csv.no_header) {
        const char *outside = kp_sparkf(sql, "(?:%s|[ %s])*+", csv->padding, csv->quote);
        const size_t weighed =
            KP_MIN(records->layout->row.member_count, (size_t)MOST_CELLS_WEIGHED);
        kp_buffer_printf(
            &tests,
            " OR text RLIKE r'\\A(?:(?:%s%s){0,%zu}?|(?:(?!\\d)%s%s)+?)%s(?iu:%s)%s(?:%s|\\z)'",
            csv->cell, csv->separator, (weighed - 1) / 2, csv->cell, csv->separator, outside,
            list_names(records, "|", kp_spark_pattern), outside, csv->separator);
    }
    return kp_sparkf(sql, "(%s)", kp_spark_take(sql, &tests));
}

static const char *is_line_of_spaces(const kp_csv_grammar *csv) {
    const kp_dialect *dialect = csv->dialect;
    return dialect->width == 1 && !dialect->skip_empty_rows && !dialect->keeps_spaces
               ? kp_spark_fits(csv->sql, "text", kp_sparkf(csv->sql, "%s++", csv->padding))
               : "FALSE";
}

/* Each of its lines has a row's cells, with or without the quotes that close on that line. */
static const char *may_be_several_rows(const kp_csv_records *records) {
    const kp_csv_grammar *csv = &records->csv;
    if (!records->is_whole || !csv->dialect->doubts_quotes || csv->dialect->quote == 0) {
        return "FALSE";
    }
    const char *cell =
        kp_sparkf(csv->sql, "(?>%s[^%s\\r\\n]*+%s(?=%s|[\\r\\n]|\\z)|%s)", csv->quote, csv->quote,
                  csv->quote, csv->separator, csv->bare_cell);
    const kp_text comment = csv->dialect->comment;
    const char *line = kp_sparkf(csv->sql, "(?>(?:%s|%s|%s[^\\r\\n]*+)(?![^\\r\\n]))",
                                 kp_csv_row_of(csv, csv->bare_cell), kp_csv_row_of(csv, cell),
                                 comment.size > 0 ? kp_spark_pattern(csv->sql, comment) : "(?!)");
    return kp_spark_fits(csv->sql, "text", kp_sparkf(csv->sql, "%s(?:[\\r\\n]++%s)++", line, line));
}

const char *kp_csv_may_be_odd(const kp_csv_records *records) {
    return kp_sparkf(records->csv.sql, "(%s OR %s OR %s)", may_have_odd_cell(records),
                     is_line_of_spaces(&records->csv), may_be_several_rows(records));
}

/* Those for which the condition holds, with a `line` that counts lines. */
static const char *records_where(const kp_csv_records *records, const char *condition) {
    kp_spark_sql *sql = records->csv.sql;
    if (!records->is_whole) {
        return kp_sparkf(sql, "(SELECT * FROM %s WHERE %s)", records->from, condition);
    }
    return kp_sparkf(sql,
                     "(SELECT * FROM (SELECT text, path, block, line + %" PRIu64
                     " + sum(breaks) OVER "
                     "(PARTITION BY path ORDER BY line) - breaks AS line FROM (SELECT *, "
                     "regexp_count(text, r'\\r\\n?+|\\n') AS breaks FROM %s WHERE " HAS_LINE_BREAK
                     " OR %s)) WHERE %s)",
                     records->layout->lines_above, records->from, condition, condition);
}

/* The first cells of each query here. */
enum { FILE_NAME, BLOCK, LINE, PLACE_CELLS };

typedef struct findings {
    const kp_csv_records *records;
    size_t count;
    kp_quoting quoting;
    kp_file_line place; /* of that quoting */
} findings;

static kp_file_line place_of(const findings *found, const kp_text *cells) {
    const bool is_later = kp_spark_number(cells[BLOCK]) > 0;
    return (kp_file_line){kp_sparkf(found->records->csv.sql, "%s%s%s", cells[FILE_NAME].data,
                                    is_later ? " after byte " : "",
                                    is_later ? cells[BLOCK].data : ""),
                          (uint64_t)kp_spark_number(cells[LINE]) + 1};
}

/* `rest` gives the other cells, and a table with `path`, `block` and `line`. */
static kp_status ask(findings *found, const char *rest, size_t most, kp_cells_fn take,
                     kp_error *error) {
    kp_source *source = found->records->source;
    return kp_spark_query(
        source,
        kp_sparkf(kp_spark_sql_of(source),
                  "SELECT %s, block, line, %s ORDER BY path, block, line LIMIT %zu",
                  kp_spark_file_name(source, "path"), rest, most),
        take, found, error);
}

static kp_status take_odd_cell(void *context, const kp_text *cells, kp_error *error) {
    const findings *found = context;
    const kp_type row = found->records->layout->row;
    return kp_doubt_cell(found->records->source, (kp_oddity)kp_spark_number(cells[PLACE_CELLS + 1]),
                         row.members[kp_spark_number(cells[PLACE_CELLS])].name,
                         place_of(found, cells), error);
}

/* As kp_cell_oddity, for a `value` at `position` of a row whose values are `folded`. */
static const char *oddity(const kp_csv_records *records) {
    kp_spark_sql *sql = records->csv.sql;
    const kp_container *container = records->source->container;
    kp_buffer cases = {0};
    kp_buffer_add(&cases, "CASE WHEN value IS NULL THEN NULL");
    for (size_t index = 0; index < KP_COUNT(kp_null_marks); index++) {
        if (is_open_mark(container, index)) {
            kp_buffer_printf(
                &cases, " WHEN value = %s THEN %d", kp_spark_string(sql, kp_null_marks[index]),
                index + 1 < KP_COUNT(kp_null_marks) ? KP_ODD_NULL_MARK : KP_ODD_NULL_WORD);
        }
    }
    kp_buffer own = {0};
    for (size_t column = 0; column < records->layout->row.member_count; column++) {
        kp_spark_list(&own, ", ",
                      folded_name(sql, kp_text_of(records->layout->row.members[column].name)));
    }
    const char *name = kp_sparkf(sql, "array(%s)[position]", kp_spark_take(sql, &own));
    if (!container->csv.no_header) {
        const char *names = kp_sparkf(sql, "array(%s)", list_names(records, ", ", folded_name));
        kp_buffer_printf(
            &cases,
            " WHEN array_contains(%s, folded[position]) AND array_contains(folded, %s) "
            "AND 2 * size(array_intersect(slice(folded, 1, %d), %s)) > "
            "least(size(folded), %d) THEN if(folded[position] = %s, %d, %d)",
            names, name, MOST_CELLS_WEIGHED, names, MOST_CELLS_WEIGHED, name, KP_ODD_SAME_HEADER,
            KP_ODD_OTHER_HEADER);
        /* With no row beside it to compare, any row with a digit makes one of words stand out. */
        kp_buffer_printf(
            &cases,
            " WHEN (block > 0 OR line > %" PRIu64
            ") AND folded[position] <> %s AND array_contains(folded, %s) AND "
            "forall(folded, c -> coalesce(c NOT RLIKE r'\\A\\d', FALSE)) AND (SELECT count(*) "
            "FROM (SELECT 1 FROM %s WHERE text RLIKE r'(?:\\A|%s)[ %s]*+\\d' LIMIT 1)) > 0 THEN %d",
            records->layout->lines_above, name, name, records->from, records->csv.separator,
            records->csv.quote, KP_ODD_OTHER_HEADER);
    }
    return kp_sparkf(sql, "CAST(%s END AS INT)", kp_spark_take(sql, &cases));
}

static kp_status doubt_cells(const kp_csv_records *records, kp_error *error) {
    const kp_csv_grammar *csv = &records->csv;
    const size_t width = records->layout->row.member_count;
    const char *rows =
        records_where(records, kp_sparkf(csv->sql, "(%s AND %s)", may_have_odd_cell(records),
                                         kp_csv_is_row(csv)));
    const char *cells = kp_sparkf(
        csv->sql,
        "(SELECT path, block, line, folded, posexplode(slice(cells, 1, %zu)) AS (position, value) "
        "FROM "
        "(SELECT *, explode(array(transform(cells, c -> lower(trim(c))))) AS folded FROM (SELECT "
        "path, block, line, explode(array(transform(%s, c -> %s))) AS cells FROM %s)))",
        width, kp_csv_cells(csv), kp_csv_value(csv, "c"), rows);
    const char *firsts = kp_sparkf(
        csv->sql,
        "position, oddity FROM (SELECT position, oddity, place.* FROM (SELECT position, oddity, "
        "min(struct(path, block, line)) AS place FROM (SELECT *, %s AS oddity FROM %s) WHERE "
        "oddity "
        "IS NOT NULL GROUP BY position, oddity))",
        oddity(records), cells);
    return ask(&(findings){.records = records}, firsts, width * KP_ODDITY_COUNT, take_odd_cell,
               error);
}

static kp_status take_spaces(void *context, const kp_text *cells, kp_error *error) {
    const findings *found = context;
    return kp_doubt_blank_line(found->records->source, place_of(found, cells), error);
}

/* Past the limit, trying the other reading costs less than bringing every record here. */
static kp_status take_quoted(void *context, const kp_text *cells, kp_error *error) {
    (void)error;
    findings *found = context;
    kp_quoting quoting = kp_judge_quotes(found->records->csv.dialect, cells[PLACE_CELLS]);
    if (++found->count == MOST_QUOTED_RECORDS && quoting == KP_QUOTES_SOUND) {
        quoting = KP_QUOTES_UNSURE;
    }
    if (quoting > found->quoting) {
        found->quoting = quoting;
        found->place = place_of(found, cells);
    }
    return KP_OK;
}

static kp_status ask_where(findings *found, const char *condition, size_t most, kp_cells_fn take,
                           kp_error *error) {
    const kp_csv_records *records = found->records;
    return strcmp(condition, "FALSE") == 0
               ? KP_OK
               : ask(found,
                     kp_sparkf(records->csv.sql, "text FROM %s", records_where(records, condition)),
                     most, take, error);
}

kp_status kp_csv_doubt_records(const kp_csv_records *records, kp_error *error) {
    findings found = {.records = records};
    KP_TRY(ask_where(&found, is_line_of_spaces(&records->csv), 1, take_spaces, error));
    KP_TRY(
        ask_where(&found, may_be_several_rows(records), MOST_QUOTED_RECORDS, take_quoted, error));
    KP_TRY(found.quoting != KP_QUOTES_SOUND
               ? kp_doubt_quotes(records->source, found.quoting, found.place, error)
               : KP_OK);
    return doubt_cells(records, error);
}
