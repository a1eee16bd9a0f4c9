/* A test's `where` is in the SQL of a warehouse that the file doesn't name, and filters are Spark
 * SQL. What Spark would refuse can be left to the filter's parser. The danger is what it would
 * accept with another meaning, so only what the warehouses agree on is let through. */
#include "import/dbt.h"
#include "value/take.h"

typedef struct translation {
    const char *at;
    kp_buffer out;
    kp_text last_word; /* empty when the last token was no word */
    kp_text column;    /* the last token, if it may name one */
    kp_text unsafe;    /* the first thing that can't be translated */
    bool renamed;      /* a double-quoted name was met */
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
    const char *quote = parenthesis + 1 + strspn(parenthesis + 1, " \t\r\n");
    const kp_text unit = {quote + (*quote == '\''), *quote == '\'' ? strcspn(quote + 1, "'") : 0};
    const char *end = unit.data + unit.size;
    const bool is_known = *end == '\'' && end[1 + strspn(end + 1, " \t\r\n")] == ',' &&
                          is_among(unit, KP_WORDS("year", "yyyy", "yy", "quarter", "month", "mm",
                                                  "mon", "week", "day", "dd", "hour", "minute",
                                                  "second", "millisecond", "microsecond"));
    return is_known ? (kp_text){0} : (kp_text){function.data, strcspn(function.data, ",")};
}

static void take_word(translation *sql) {
    kp_text word = {sql->at, 0};
    while (is_word_byte(word.data[word.size])) {
        word.size++;
    }
    sql->at += word.size;
    const char *next = sql->at + strspn(sql->at, " \t\r\n");
    const bool is_safe_call =
        is_among(word,
                 KP_WORDS("and", "or", "not", "in", "between", "like", "ilike", "case", "when",
                          "then", "else", "from", "cast", "coalesce", "ifnull", "nvl", "nullif",
                          "lower", "upper", "length", "abs", "date", "year", "month", "day",
                          "date_trunc", "now", "current_date", "current_timestamp")) ||
        (is_among(word, KP_WORDS("trim")) && has_one_argument(next));
    /* Casts to numbers round in most warehouses, where Spark cuts. */
    const bool is_unsafe_type =
        is_among(sql->last_word, KP_WORDS("as", "::")) &&
        !is_among(word, KP_WORDS("date", "timestamp", "boolean", "string", "double"));
    if ((*next == '(' && !is_safe_call) || is_unsafe_type ||
        is_among(word, KP_WORDS("select", "regexp", "rlike"))) {
        sql->unsafe = word;
    } else if (*next == '(' && is_among(word, KP_WORDS("date_trunc"))) {
        sql->unsafe = unknown_unit(word, next);
    }
    kp_buffer_append(&sql->out, word.data, word.size);
    /* A function, a literal such as date '2026-01-31', and a cast's type are no columns. */
    if (*next != '(' && *next != '\'' && !is_among(sql->last_word, KP_WORDS("as", "::"))) {
        sql->column = word;
    }
    sql->last_word = word;
}

static void take_token(translation *sql) {
    const char *start = sql->at;
    sql->column.size = 0;
    if (strchr(" \t\r\n", *start) != NULL) {
        kp_buffer_add_byte(&sql->out, ' ');
        sql->at += strspn(start, " \t\r\n");
    } else if (strncmp(start, "--", 2) == 0) {
        sql->at += strcspn(start, "\n");
    } else if (is_word_byte(*start)) {
        take_word(sql);
    } else if (strchr("'\"`", *start) != NULL) {
        take_quoted(sql);
        sql->last_word.size = 0;
    } else {
        const kp_text sign = {start, strncmp(start, "::", 2) == 0 ? 2 : 1};
        /* Integer division, indexes from 1, powers and patterns. */
        sql->unsafe = strchr("/[^~", *start) != NULL ? sign : sql->unsafe;
        kp_buffer_append(&sql->out, sign.data, sign.size);
        sql->at += sign.size;
        sql->last_word = sign;
    }
}

kp_status kp_dbt_add_condition(kp_import *import, const kp_dbt_subject *subject,
                               const kp_node *condition, kp_draft *draft) {
    const kp_reader *reader = &import->reader;
    translation sql = {.at = ""};
    KP_TRY(kp_node_text(reader, condition, &sql.at));
    if (condition == NULL) {
        return KP_OK;
    }
    if (kp_has_jinja(sql.at)) {
        return kp_draft_obstruct(import, draft,
                                 "its '%s' is Jinja; write it as a keyproof check, whose filter "
                                 "takes values from --var",
                                 condition->key);
    }
    kp_status status = KP_OK;
    while (status == KP_OK && *sql.at != '\0' && sql.unsafe.data == NULL) {
        take_token(&sql);
        status = sql.column.size > 0 ? kp_dbt_declare(import, subject, sql.column) : KP_OK;
    }
    const char *spaced = kp_arena_take(reader->arena, &sql.out);
    KP_TRY(status);
    KP_TRY_ALLOC(spaced, reader->error);
    if (sql.unsafe.data != NULL) {
        return kp_draft_obstruct(import, draft,
                                 "'%.*s' in its '%s' may mean something else in Spark SQL; write "
                                 "it as a keyproof check with a filter",
                                 (int)KP_MIN(sql.unsafe.size, 200U), sql.unsafe.data,
                                 condition->key);
    }
    const char *filter = kp_arena_text(reader->arena, kp_text_trim(kp_text_of(spaced)));
    KP_TRY_ALLOC(filter, reader->error);
    if (filter[0] == '\0') {
        return KP_OK;
    }
    draft->check.filter =
        draft->check.filter == NULL
            ? filter
            : kp_arena_printf(reader->arena, "(%s) AND (%s)", draft->check.filter, filter);
    KP_TRY_ALLOC(draft->check.filter, reader->error);
    return sql.renamed ? kp_import_warn(import, "double quotes in a condition are read as naming a "
                                                "column; put strings in single quotes")
                       : KP_OK;
}
