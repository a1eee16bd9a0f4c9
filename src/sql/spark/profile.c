#include "sql/spark/profile.h"

#include "expr/values/cell_shape.h"
#include "sql/spark/cell_casts.h"
#include "sql/spark/numerals.h"
#include "sql/spark/table.h"

#include <xxhash.h>

enum { NUMBER, MOMENT, LOCAL_DATE, COMMA_NUMBER, SPECIAL, WORD };
enum { KIND, CELLS, WHOLE_DIGITS, SCALE, IS_NO_BIGINT, HAS_EXPONENT, LONGEST };

static kp_status take_kind(void *context, const kp_text *cells, kp_error *error) {
    (void)error;
    kp_profile *profile = context;
    const uint64_t count = (uint64_t)kp_spark_number(cells[CELLS]);
    switch (kp_spark_number(cells[KIND])) {
    case NUMBER:
        profile->numbers = count;
        profile->whole_digits = KP_MAX(kp_spark_number(cells[WHOLE_DIGITS]), 0);
        profile->scale = KP_MAX(kp_spark_number(cells[SCALE]), 0);
        profile->needs_decimal = kp_spark_number(cells[IS_NO_BIGINT]) != 0;
        profile->has_exponents = kp_spark_number(cells[HAS_EXPONENT]) != 0;
        break;
    case MOMENT:
        profile->moments = count;
        profile->has_times = kp_spark_number(cells[LONGEST]) > KP_ISO_DATE_SIZE;
        break;
    case LOCAL_DATE:
        profile->local_dates = count;
        break;
    case COMMA_NUMBER:
        profile->comma_numbers = count;
        break;
    case SPECIAL:
        profile->has_specials = true;
        break;
    default:
        profile->words = count;
    }
    return KP_OK;
}

static kp_status take_word(void *context, const kp_text *cells, kp_error *error) {
    (void)error;
    kp_profile *profile = context;
    if (profile->different_words < KP_COUNT(profile->word_hashes)) {
        profile->word_hashes[profile->different_words++] = XXH3_64bits(cells->data, cells->size);
    }
    return KP_OK;
}

kp_status kp_spark_profile(kp_source *source, kp_profile *profile, kp_error *error) {
    kp_spark_sql *sql = kp_spark_sql_of(source);
    const char *cell = kp_remote_column_of(profile->field)->sql;
    const char *kinds = kp_sparkf(
        sql,
        "(SELECT *, CASE WHEN %s THEN %d WHEN %s IS NOT NULL THEN %d WHEN %s THEN %d WHEN %s THEN "
        "%d WHEN %s THEN %d ELSE %d END AS kind FROM (SELECT %s AS cell, explode(array(%s)) AS "
        "text "
        "FROM %s AS t) WHERE text IS NOT NULL)",
        kp_spark_fits(sql, "text", KP_NUMERAL), NUMBER, kp_spark_cell_moment(sql, "text"), MOMENT,
        kp_spark_cell_is_local_date(sql, "text"), LOCAL_DATE,
        kp_spark_cell_is_comma_number(sql, "text"), COMMA_NUMBER,
        kp_spark_fits(sql, "text", KP_SPECIAL_NUMERAL), SPECIAL, WORD, cell,
        kp_spark_cell_trimmed(sql, cell), source->remote->from);
    const kp_numeral_sql number = kp_spark_numeral(sql, "text");
    const char *counts = kp_sparkf(
        sql,
        "SELECT kind, count(*), max(if(kind = %d, int(least(%s, 1E9D)), 0)), max(if(kind = %d, "
        "int(least(%s, 1E9D)), 0)), int(any(try_cast(text AS BIGINT) IS NULL)), int(any(text RLIKE "
        "'[eE]')), max(octet_length(text)) FROM %s GROUP BY kind",
        NUMBER, kp_sparkf(sql, "greatest(%s, 0)", number.whole_digits), NUMBER,
        kp_sparkf(sql, "greatest(%s, 0)", number.written_scale), kinds);
    KP_TRY(kp_spark_query(source, counts, take_kind, profile, error));
    const char *words =
        kp_sparkf(sql, "SELECT DISTINCT md5(cell) FROM %s WHERE kind = %d LIMIT %zu", kinds, WORD,
                  KP_COUNT(profile->word_hashes));
    return profile->words > 0 ? kp_spark_query(source, words, take_word, profile, error) : KP_OK;
}
