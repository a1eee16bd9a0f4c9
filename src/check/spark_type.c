#include "check/spark_type.h"

#include <stdlib.h>
#include <strings.h>

enum { DEFAULT_PRECISION = 10, MOST_PRECISION = 38 };

static const struct {
    const char *name;
    kp_type_kind kind;
} spark_types[] = {
    {"string", KP_TYPE_STRING},   {"boolean", KP_TYPE_BOOLEAN},     {"tinyint", KP_TYPE_TINYINT},
    {"byte", KP_TYPE_TINYINT},    {"smallint", KP_TYPE_SMALLINT},   {"short", KP_TYPE_SMALLINT},
    {"int", KP_TYPE_INT},         {"integer", KP_TYPE_INT},         {"bigint", KP_TYPE_BIGINT},
    {"long", KP_TYPE_BIGINT},     {"float", KP_TYPE_FLOAT},         {"real", KP_TYPE_FLOAT},
    {"double", KP_TYPE_DOUBLE},   {"decimal", KP_TYPE_DECIMAL},     {"dec", KP_TYPE_DECIMAL},
    {"numeric", KP_TYPE_DECIMAL}, {"timestamp", KP_TYPE_TIMESTAMP}, {"date", KP_TYPE_DATE},
};

/* Moves past a number and its spaces; -1 when there is none in range. */
static int take_digit_count(const char **at) {
    char *end = NULL;
    const long number = strtol(*at, &end, 10);
    const bool valid = end != *at && number >= 0 && number <= MOST_PRECISION;
    *at = end + strspn(end, " ");
    return valid ? (int)number : -1;
}

/* Reads "", "(10)" or "(10, 2)". */
static bool parse_precision(const char *at, kp_declared_type *type) {
    type->precision = DEFAULT_PRECISION;
    if (*at != '(') {
        return *at == '\0';
    }
    at++;
    type->precision = take_digit_count(&at);
    if (*at == ',') {
        at++;
        type->scale = take_digit_count(&at);
    }
    return strcmp(at, ")") == 0 && type->precision >= 1 && type->scale >= 0 &&
           type->scale <= type->precision;
}

kp_status kp_spark_type_read(const kp_reader *reader, const kp_node *entry,
                             kp_declared_type *type) {
    *type = (kp_declared_type){.field = entry->key, .name = ""};
    KP_TRY(kp_node_text(reader, entry, &type->name));
    const size_t size = strcspn(type->name, " (");
    const char *rest = type->name + size + strspn(type->name + size, " ");
    const char *names[KP_COUNT(spark_types)];
    for (size_t i = 0; i < KP_COUNT(spark_types); i++) {
        names[i] = spark_types[i].name;
        if (strlen(names[i]) != size || strncasecmp(names[i], type->name, size) != 0) {
            continue;
        }
        type->kind = spark_types[i].kind;
        if (type->kind == KP_TYPE_DECIMAL && !parse_precision(rest, type)) {
            return KP_REFUSE(
                reader, entry,
                "'%.200s' is no decimal type; write \"decimal(10,2)\", in quotes, with "
                "1 to 38 digits and no more decimals than digits",
                type->name);
        }
        if (type->kind == KP_TYPE_DECIMAL || *rest == '\0') {
            return KP_OK;
        }
    }
    return kp_refuse_unknown(reader, entry->line, "type", type->name, names, KP_COUNT(names));
}
