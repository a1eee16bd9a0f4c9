#include "sql/spark/sql.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>

const char *kp_spark_take(kp_spark_sql *sql, kp_buffer *buffer) {
    const char *text = kp_arena_take(&sql->arena, buffer);
    sql->failed |= text == NULL;
    return text != NULL ? text : "";
}

const char *kp_sparkf(kp_spark_sql *sql, const char *format, ...) {
    char *made = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int size = vasprintf(&made, format, arguments);
    va_end(arguments);
    const char *text = size >= 0 ? kp_arena_string(&sql->arena, made) : NULL;
    free(size >= 0 ? made : NULL);
    sql->failed |= text == NULL;
    return text != NULL ? text : "";
}

void kp_spark_list(kp_buffer *list, const char *joint, const char *item) {
    kp_buffer_add(list, list->size > 0 ? joint : "");
    kp_buffer_add(list, item);
}

const char *kp_spark_text(kp_spark_sql *sql, kp_text text) {
    kp_buffer out = {0};
    const bool is_valid = kp_text_valid_prefix(text) == text.size;
    kp_buffer_add(&out, is_valid ? "'" : "CAST(X'");
    for (size_t at = 0; at < text.size; at++) {
        const unsigned char byte = (unsigned char)text.data[at];
        if (!is_valid) {
            kp_buffer_printf(&out, "%02x", byte);
        } else if (byte < ' ' || byte == '\'' || byte == '\\' || byte == '$') {
            kp_buffer_printf(&out, "\\u%04x", byte);
        } else {
            kp_buffer_add_byte(&out, (char)byte);
        }
    }
    kp_buffer_add(&out, is_valid ? "'" : "' AS STRING)");
    return kp_spark_take(sql, &out);
}

const char *kp_spark_string(kp_spark_sql *sql, const char *string) {
    return kp_spark_text(sql, kp_text_of(string));
}

const char *kp_spark_name(kp_spark_sql *sql, const char *name) {
    kp_buffer out = {0};
    kp_buffer_add_quoted(&out, kp_text_of(name), '`');
    return kp_spark_take(sql, &out);
}

const char *kp_spark_type(kp_spark_sql *sql, kp_type type) {
    static const char *const collections[] = {"ARRAY", "MAP", "STRUCT"};
    kp_buffer out = {0};
    if (kp_is_string(type)) {
        return "STRING COLLATE UTF8_BINARY";
    }
    if (kp_counts_nanoseconds(type)) {
        return "DECIMAL(23, 0)";
    }
    if (!kp_is_collection(type)) {
        kp_type_add_name(&out, type);
        return kp_spark_take(sql, &out);
    }
    for (const kp_type *member = type.members; member < type.members + type.member_count;
         member++) {
        const char *own = kp_spark_type(sql, *member);
        kp_spark_list(&out, ", ",
                      type.kind == KP_TYPE_STRUCT
                          ? kp_sparkf(sql, "%s: %s", kp_spark_name(sql, member->name), own)
                          : own);
    }
    return kp_sparkf(sql, "%s<%s >", collections[type.kind - KP_TYPE_ARRAY],
                     kp_spark_take(sql, &out));
}

const char *kp_spark_variable(kp_spark_sql *sql) {
    return kp_sparkf(sql, "v%u", sql->variables++);
}

const char *kp_spark_let(kp_spark_sql *sql, const char *variable, const char *value,
                         const char *body) {
    return variable == value
               ? body
               : kp_sparkf(sql, "transform(array(%s), %s -> %s)[0]", value, variable, body);
}

const char *kp_spark_variable_for(kp_spark_sql *sql, const char *value) {
    return strchr(value, '(') == NULL ? value : kp_spark_variable(sql);
}

const char *kp_spark_fits(kp_spark_sql *sql, const char *text, const char *pattern) {
    return kp_sparkf(sql, "(%s RLIKE r'\\A(?:%s)\\z')", text, pattern);
}

const char *kp_spark_raise(kp_spark_sql *sql, const char *before, const char *text,
                           const char *after) {
    return kp_sparkf(sql, "raise_error(concat(%s, chr(39), left(%s, 80), chr(39), %s))",
                     kp_spark_string(sql, before), text, kp_spark_string(sql, after));
}

const char *kp_spark_pattern(kp_spark_sql *sql, kp_text text) {
    kp_buffer out = {0};
    for (size_t at = 0; at < text.size; at++) {
        const unsigned char byte = (unsigned char)text.data[at];
        kp_buffer_printf(&out, byte >= 0x80 || isalnum(byte) ? "%c" : "\\x%02x", byte);
    }
    return kp_spark_take(sql, &out);
}
