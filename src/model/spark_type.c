#include "model/spark_type.h"

#include <stdlib.h>

/* The types that text can be read as, for suggestions. */
static const char *const declarable[] = {"string",  "boolean", "tinyint",  "smallint",
                                         "int",     "bigint",  "float",    "double",
                                         "decimal", "date",    "timestamp"};

/* Moves past a number and its spaces; -1 when there is none in range. */
static int take_digit_count(const char **at) {
    char *end = NULL;
    const long number = strtol(*at, &end, 10);
    const bool valid = end != *at && number >= 0 && number <= KP_MOST_PRECISION;
    *at = end + strspn(end, " ");
    return valid ? (int)number : -1;
}

/* Reads "", "(10)" or "(10, 2)". */
static bool parse_precision(const char *at, kp_declared_type *type) {
    type->type.precision = KP_DEFAULT_PRECISION;
    if (*at != '(') {
        return *at == '\0';
    }
    at++;
    type->type.precision = take_digit_count(&at);
    if (*at == ',') {
        at++;
        type->type.scale = take_digit_count(&at);
    }
    return strcmp(at, ")") == 0 && type->type.precision >= 1 && type->type.scale >= 0 &&
           type->type.scale <= type->type.precision;
}

kp_status kp_spark_type_read(const kp_reader *reader, const kp_node *entry,
                             kp_declared_type *type) {
    *type = (kp_declared_type){.field = entry->key, .name = ""};
    KP_TRY(kp_node_text(reader, entry, &type->name));
    const size_t size = strcspn(type->name, " (");
    const char *rest = type->name + size + strspn(type->name + size, " ");
    const bool is_declarable =
        kp_type_kind_named((kp_text){type->name, size}, &type->type.kind) &&
        (type->type.kind <= KP_TYPE_DATE || type->type.kind == KP_TYPE_TIMESTAMP);
    if (!is_declarable || (type->type.kind != KP_TYPE_DECIMAL && *rest != '\0')) {
        return kp_refuse_unknown(reader, entry->line, "type", type->name, declarable,
                                 KP_COUNT(declarable));
    }
    if (type->type.kind == KP_TYPE_DECIMAL && !parse_precision(rest, type)) {
        return KP_REFUSE(reader, entry,
                         "'%.200s' is no decimal type; write \"decimal(10,2)\", in quotes, with "
                         "1 to 38 digits and no more decimals than digits",
                         type->name);
    }
    return KP_OK;
}
