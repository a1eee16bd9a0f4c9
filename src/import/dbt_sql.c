/* A test's `where` and its key are in the SQL of a warehouse that the file doesn't name, and ours
 * is Spark SQL. What Spark would refuse can be left to our parser. The danger is what it would
 * accept with another meaning, so only what the warehouses agree on is let through. */
#include "import/dbt.h"
#include "value/take.h"

enum { DEEPEST = 200 };

/* An open parenthesis. */
typedef struct group {
    kp_text word;      /* the one before it, or empty */
    kp_text separator; /* of a concat_ws that becomes concat; else empty */
} group;

typedef struct translation {
    kp_dbt_reading *reading; /* NULL in a condition */
    const char *at;
    kp_buffer out;
    kp_text last_word;         /* empty when the last token was no word */
    kp_text column;            /* the last token, if it may name one */
    kp_text unsafe;            /* the first thing that can't be translated */
    bool renamed;              /* a double-quoted name was met */
    group groups[DEEPEST + 1]; /* the first is the whole text */
    size_t depth;
    size_t concat_depth; /* inside the outermost concat; else 0 */
} translation;

static bool is_word_byte(char byte) {
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
           (byte >= '0' && byte <= '9') || byte == '_' || (unsigned char)byte >= 0x80;
}

static bool is_among(kp_text word, const char *const *words) {
    for (; *words != NULL; words++) {
        if (kp_is_word(word, *words)) {
            return true;
        }
    }
    return false;
}

/* A string or a name, in which a doubled quote stands for one. */
static void take_quoted(translation *sql) {
    const char *start = sql->at++;
    const char quote = *start;
    sql->renamed |= quote == '"';
    kp_buffer_add_byte(&sql->out, quote == '\'' ? '\'' : '`');
    for (; *sql->at != quote || sql->at[1] == quote; sql->at++) {
        if (*sql->at == '\0' || *sql->at == '\\' || (*sql->at == '`' && quote == '"')) {
            sql->unsafe = *sql->at == '\0' ? (kp_text){start, 1} : (kp_text){sql->at, 1};
            return;
        }
        if (*sql->at == quote) {
            kp_buffer_add(&sql->out, quote == '\'' ? "\\" : quote == '`' ? "`" : "");
            sql->at++;
        }
        kp_buffer_add_byte(&sql->out, *sql->at);
    }
    if (quote != '\'') {
        sql->column = (kp_text){start + 1, (size_t)(sql->at - start - 1)};
    }
    sql->at++;
    kp_buffer_add_byte(&sql->out, quote == '\'' ? '\'' : '`');
}

/* Spark takes the two arguments of trim in the other order. */
static bool has_one_argument(const char *parenthesis) {
    size_t depth = 0;
    for (const char *at = parenthesis; *at != '\0'; at++) {
        depth += *at == '(';
        depth -= *at == ')';
        if (depth == 0 || *at == '\'' || (depth == 1 && *at == ',')) {
            return depth == 0;
        }
    }
    return false;
}

/* For any other unit Spark's date_trunc gives NULL, which would leave every row out. Returns the
 * call up to its first comma, or no text when the unit is one of Spark's. */
static kp_text unknown_unit(kp_text function, const char *parenthesis) {
    const char *quote = kp_after_spaces(parenthesis + 1);
    const kp_text unit = {quote + (*quote == '\''), *quote == '\'' ? strcspn(quote + 1, "'") : 0};
    const char *end = unit.data + unit.size;
    const bool is_known = *end == '\'' && end[1 + strspn(end + 1, " \t\r\n")] == ',' &&
                          is_among(unit, KP_WORDS("year", "yyyy", "yy", "quarter", "month", "mm",
                                                  "mon", "week", "day", "dd", "hour", "minute",
                                                  "second", "millisecond", "microsecond"));
    return is_known ? (kp_text){0} : (kp_text){function.data, strcspn(function.data, ",")};
}

static bool is_concat(kp_text word) {
    return is_among(word, KP_WORDS("concat", "concat_ws"));
}

static bool is_safe_call(const translation *sql, kp_text word, const char *parenthesis) {
    return is_among(word,
                    KP_WORDS("and", "or", "not", "in", "between", "like", "ilike", "case", "when",
                             "then", "else", "from", "cast", "coalesce", "ifnull", "nvl", "nullif",
                             "lower", "upper", "length", "abs", "date", "year", "month", "day",
                             "date_trunc", "now", "current_date", "current_timestamp", "md5",
                             "replace", "left", "right", "substr", "substring")) ||
           (is_among(word, KP_WORDS("trim", "ltrim", "rtrim")) && has_one_argument(parenthesis)) ||
           (is_concat(word) && sql->reading != NULL);
}

/* Warehouses count differently from 0, and from the end. */
static bool takes_counts(const group *call) {
    return is_among(call->word, KP_WORDS("left", "right", "substr", "substring"));
}

static bool is_count_next(const char *at) {
    at = kp_after_spaces(at);
    const char after = *kp_after_spaces(at + strspn(at, "0123456789"));
    return *at >= '1' && *at <= '9' && (after == ',' || after == ')');
}

static void open_group(translation *sql, kp_text word) {
    if (sql->depth == DEEPEST) {
        sql->unsafe = kp_text_of("(");
    } else {
        sql->groups[++sql->depth] = (group){.word = word};
    }
}

/* Writes the call, up to its first value, so that it does with NULLs what the reading says. */
static void take_concat(translation *sql, kp_text word, const char *parenthesis) {
    const kp_dbt_concat concat = sql->reading->concat;
    const bool has_separator = kp_is_word(word, "concat_ws");
    sql->reading->has_concat = true;
    sql->reading->hides_nulls |= sql->concat_depth > 0;
    open_group(sql, word);
    sql->concat_depth = sql->concat_depth > 0 ? sql->concat_depth : sql->depth;
    sql->at = parenthesis + 1;
    sql->last_word.size = 0;
    if (has_separator && concat == KP_CONCAT_AS_SNOWFLAKE) {
        const char *start = kp_after_spaces(sql->at);
        const char *end = *start == '\'' ? start + 1 + strcspn(start + 1, "'\\") : start;
        if (*end != '\'' || *kp_after_spaces(end + 1) != ',') {
            sql->unsafe = word;
            return;
        }
        sql->groups[sql->depth].separator = (kp_text){start, (size_t)(end + 1 - start)};
        sql->at = kp_after_spaces(kp_after_spaces(end + 1) + 1);
        kp_buffer_add(&sql->out, "concat(");
    } else if (!has_separator && concat == KP_CONCAT_AS_POSTGRES) {
        kp_buffer_add(&sql->out, "concat_ws('', ");
    } else {
        kp_buffer_add(&sql->out, has_separator ? "concat_ws(" : "concat(");
    }
}

static void take_word(translation *sql) {
    kp_text word = {sql->at, 0};
    while (is_word_byte(word.data[word.size])) {
        word.size++;
    }
    sql->at += word.size;
    const char *next = kp_after_spaces(sql->at);
    const bool is_type = is_among(sql->last_word, KP_WORDS("as", "::"));
    const bool is_text = is_type && is_among(word, KP_WORDS("text", "varchar"));
    /* Casts to numbers round in most warehouses, where Spark cuts. */
    const bool is_unsafe_type =
        is_type && !is_text &&
        !is_among(word, KP_WORDS("date", "timestamp", "boolean", "string", "double"));
    if ((*next == '(' && !is_safe_call(sql, word, next)) || is_unsafe_type ||
        is_among(word, KP_WORDS("select", "regexp", "rlike")) ||
        (kp_is_word(word, "from") && takes_counts(&sql->groups[sql->depth]))) {
        sql->unsafe = word;
    } else if (*next == '(' && is_among(word, KP_WORDS("date_trunc"))) {
        sql->unsafe = unknown_unit(word, next);
    } else if (*next == '(' && is_concat(word)) {
        take_concat(sql, word, next);
        return;
    }
    if (sql->reading != NULL && sql->concat_depth == 0) {
        sql->reading->hides_nulls |= is_among(
            word, KP_WORDS("coalesce", "ifnull", "nvl", "nullif", "case", "is", "and", "or", "in"));
    }
    const kp_text written = is_text ? kp_text_of("string") : word;
    kp_buffer_append(&sql->out, written.data, written.size);
    /* A function, a literal such as date '2026-01-31', and a cast's type are no columns. */
    if (*next != '(' && *next != '\'' && !is_type) {
        sql->column = word;
    }
    sql->last_word = word;
}

static void take_comma(translation *sql, kp_text comma) {
    const group *call = &sql->groups[sql->depth];
    if (takes_counts(call) && !is_count_next(sql->at)) {
        sql->unsafe = call->word;
    }
    /* In Spark, a row of NULLs is not NULL. */
    if (sql->reading != NULL && (call->word.size == 0 || !is_word_byte(call->word.data[0]) ||
                                 is_among(call->word, KP_WORDS("then", "else")))) {
        sql->unsafe = comma;
    }
    if (call->separator.size > 0) {
        kp_buffer_printf(&sql->out, " %.*s,", (int)call->separator.size, call->separator.data);
    }
}

static void take_sign(translation *sql) {
    const kp_text sign = {sql->at, strncmp(sql->at, "::", 2) == 0 ? 2 : 1};
    const bool is_whole_row = sql->reading != NULL && *sql->at == '*' &&
                              kp_text_trim(kp_buffer_text(&sql->out)).size == 0;
    /* Integer division, indexes from 1, powers and patterns. */
    sql->unsafe = strchr("/[^~", *sql->at) != NULL || is_whole_row ? sign : sql->unsafe;
    kp_buffer_append(&sql->out, sign.data, sign.size);
    sql->at += sign.size;
    if (*sign.data == '(') {
        open_group(sql, sql->last_word);
    } else if (*sign.data == ',') {
        take_comma(sql, sign);
    } else if (*sign.data == ')' && sql->depth > 0) {
        sql->concat_depth = sql->depth-- == sql->concat_depth ? 0 : sql->concat_depth;
    }
    sql->last_word = sign;
}

static void take_token(translation *sql) {
    const char *start = sql->at;
    sql->column.size = 0;
    if (strchr(" \t\r\n", *start) != NULL) {
        kp_buffer_add_byte(&sql->out, ' ');
        sql->at = kp_after_spaces(start);
    } else if (strncmp(start, "--", 2) == 0) {
        sql->at += strcspn(start, "\n");
    } else if (is_word_byte(*start)) {
        take_word(sql);
    } else if (strchr("'\"`", *start) != NULL) {
        take_quoted(sql);
        sql->last_word.size = 0;
    } else {
        take_sign(sql);
    }
}

static bool note_column(kp_arena *arena, kp_text column, kp_paths *columns) {
    const char *name = kp_arena_text(arena, column);
    return name != NULL && KP_PUSH(*columns, name);
}

kp_status kp_dbt_translate(kp_import *import, const char *written, kp_dbt_reading *reading,
                           kp_strings *columns, kp_dbt_sql *made) {
    kp_arena *arena = import->reader.arena;
    translation sql = {.reading = reading, .at = written};
    kp_paths used = {0};
    bool has_room = true;
    while (has_room && *sql.at != '\0' && sql.unsafe.data == NULL) {
        take_token(&sql);
        has_room = sql.column.size == 0 || note_column(arena, sql.column, &used);
    }
    const char **all = has_room ? KP_COPY(arena, columns->items, columns->count, used.count) : NULL;
    for (size_t i = 0; all != NULL && i < used.count; i++) {
        all[columns->count++] = used.items[i];
    }
    columns->items = all;
    free((void *)used.items);
    const char *spaced = kp_arena_take(arena, &sql.out);
    KP_TRY_ALLOC(all != NULL && spaced != NULL, import->reader.error);
    *made = (kp_dbt_sql){0};
    if (sql.unsafe.data != NULL) {
        made->unsafe =
            kp_arena_text(arena, (kp_text){sql.unsafe.data, KP_MIN(sql.unsafe.size, 200U)});
        KP_TRY_ALLOC(made->unsafe, import->reader.error);
        return KP_OK;
    }
    made->text = kp_arena_text(arena, kp_text_trim(kp_text_of(spaced)));
    KP_TRY_ALLOC(made->text, import->reader.error);
    return sql.renamed ? kp_import_warn(
                             import, kp_arena_printf(arena,
                                                     "double quotes in a %s are read as naming a "
                                                     "column; put strings in single quotes",
                                                     reading != NULL ? "key" : "condition"))
                       : KP_OK;
}
