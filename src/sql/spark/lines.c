#include "sql/spark/lines.h"

#include <inttypes.h>
#include <strings.h>

enum { SHOWN_BYTES = 80 };

/* Java's name for it. Only those in which Java and iconv agree. */
static kp_status find_charset(const char *encoding, const char **charset, kp_error *error) {
    static const char *const known[][2] = {
        {"utf-8", NULL},           {"utf8", NULL},
        {"latin1", "ISO-8859-1"},  {"iso-8859-1", "ISO-8859-1"},
        {"latin2", "ISO-8859-2"},  {"iso-8859-2", "ISO-8859-2"},
        {"latin9", "ISO-8859-15"}, {"iso-8859-15", "ISO-8859-15"},
        {"cp1250", "Cp1250"},      {"windows-1250", "Cp1250"},
        {"cp1251", "Cp1251"},      {"windows-1251", "Cp1251"},
        {"cp1252", "Cp1252"},      {"windows-1252", "Cp1252"},
        {"utf-16", "UTF-16"},      {"utf-16le", "UTF-16LE"},
        {"utf-16be", "UTF-16BE"},
    };
    *charset = NULL;
    for (size_t index = 0; encoding != NULL && index < KP_COUNT(known); index++) {
        if (strcasecmp(encoding, known[index][0]) == 0) {
            *charset = known[index][1];
            return KP_OK;
        }
    }
    return encoding == NULL
               ? KP_OK
               : KP_FAIL(error, KP_ERROR_USAGE,
                         "text in %s is not read on Spark; convert it to UTF-8, or use "
                         "the local engine",
                         encoding);
}

kp_status kp_spark_read_lines(kp_source *source, kp_spark_files files, bool is_whole,
                              const char **lines, kp_error *error) {
    kp_spark_sql *sql = kp_spark_sql_of(source);
    const char *charset = NULL;
    kp_spark_view view;
    KP_TRY(find_charset(source->container->encoding, &charset, error));
    KP_TRY(kp_spark_pin(source, KP_PINS_LINES, error));
    /* Spark's reader of lines takes a line break for one byte. */
    const bool is_wide = charset != NULL && strncmp(charset, "UTF-16", strlen("UTF-16")) == 0;
    json_t *options = json_pack("{ss}", "wholetext", is_whole || is_wide ? "true" : "false");
    KP_TRY(kp_spark_read_files(source, files, "text", options, "file_block_start", &view, error));
    const char *text =
        charset != NULL ? kp_sparkf(sql, "decode(CAST(f0 AS BINARY), '%s')", charset) : "f0";
    /* The reader of lines drops a byte-order mark itself. */
    const char *unmarked = kp_sparkf(sql, "regexp_replace(%s, r'\\A\\uFEFF', '')", text);
    *lines =
        is_wide && !is_whole
            ? kp_sparkf(
                  sql,
                  "(SELECT posexplode(regexp_extract_all(%s, r'\\G(?!\\z)([^\\r\\n]*+)"
                  "(?:\\r\\n?+|\\n|\\z)', 1)) AS (line, text), TRUE AS is_utf8, f1 AS path, f2 AS "
                  "block FROM %s)",
                  unmarked, view.name)
            : kp_sparkf(sql,
                        "(SELECT %s AS text, is_valid_utf8(%s) AS is_utf8, f1 AS path, f2 AS "
                        "block, " KP_SPARK_ROW_COUNTER " AS line FROM %s)",
                        is_whole ? unmarked : text, text, view.name);
    return KP_OK;
}

kp_status kp_spark_find_flaw(kp_source *source, const char *lines, const char *unit,
                             kp_spark_line_tests tests, kp_spark_flaw *flaw, kp_error *error) {
    enum { NAME, BLOCK, LINE, TEXT, IS_UTF8, COUNTED, ODD, CELL_COUNT };
    kp_spark_sql *sql = kp_spark_sql_of(source);
    const char *query = kp_sparkf(
        sql,
        "SELECT %s, flaw.block, flaw.line, flaw.text, int(flaw.is_utf8), counted, odd FROM (SELECT "
        "min(CASE WHEN NOT coalesce(is_utf8 AND %s, FALSE) THEN struct(path, block, line, "
        "left(make_valid_utf8(text), 65536) AS text, is_utf8) END) AS flaw, count_if(%s) AS "
        "counted, count_if(%s) AS odd FROM %s)",
        kp_spark_file_name(source, "flaw.path"), tests.is_sound, tests.counts, tests.is_odd, lines);
    kp_text cells[CELL_COUNT];
    KP_TRY(kp_spark_query_row(source, query, cells, CELL_COUNT, error));
    *flaw = (kp_spark_flaw){.text = cells[TEXT].data != NULL ? cells[TEXT] : kp_text_of(""),
                            .is_utf8 = kp_spark_number(cells[IS_UTF8]) != 0,
                            .counted = kp_spark_number(cells[COUNTED]),
                            .odd = kp_spark_number(cells[ODD])};
    if (cells[NAME].data != NULL) {
        const bool is_later = kp_spark_number(cells[BLOCK]) > 0;
        flaw->place = kp_sparkf(sql, "%s, %s %" PRId64 "%s%s", cells[NAME].data, unit,
                                kp_spark_number(cells[LINE]) + 1, is_later ? " after byte " : "",
                                is_later ? cells[BLOCK].data : "");
    }
    return KP_OK;
}

kp_status kp_spark_refuse_flaw(kp_spark_flaw flaw, const char *cause, kp_error *error) {
    if (flaw.place == NULL) {
        return KP_OK;
    }
    if (!flaw.is_utf8) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "%s: the text is not valid UTF-8; name the file's encoding, as in "
                       "--encoding latin1",
                       flaw.place);
    }
    const size_t size = kp_text_valid_prefix(
        (kp_text){flaw.text.data, KP_MIN(strcspn(flaw.text.data, "\r\n"), (size_t)SHOWN_BYTES)});
    return KP_FAIL(error, KP_ERROR_DATA, "%s: '%.*s%s' %s", flaw.place, (int)size, flaw.text.data,
                   size < flaw.text.size ? "..." : "", cause);
}
