#include "model/spark_type.h"

#include "value/widen.h"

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
static bool parse_precision(const char *at, kp_type *type) {
    type->precision = KP_DEFAULT_PRECISION;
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

bool kp_spark_type_parse(const char *name, kp_type *type) {
    const size_t size = strcspn(name, " (");
    const char *rest = name + size + strspn(name + size, " ");
    *type = KP_TYPE(STRING);
    return kp_type_kind_named((kp_text){name, size}, &type->kind) &&
           (type->kind == KP_TYPE_DECIMAL ? parse_precision(rest, type) : *rest == '\0');
}

void kp_spark_type_mark_collated(const json_t *schema, kp_type *type) {
    kp_type *members = (kp_type *)type->members;
    if (type->kind == KP_TYPE_ARRAY) {
        kp_spark_type_mark_collated(json_object_get(schema, "elementType"), &members[0]);
    } else if (type->kind == KP_TYPE_MAP) {
        kp_spark_type_mark_collated(json_object_get(schema, "keyType"), &members[0]);
        kp_spark_type_mark_collated(json_object_get(schema, "valueType"), &members[1]);
    }
    const json_t *fields = type->kind == KP_TYPE_STRUCT ? json_object_get(schema, "fields") : NULL;
    for (size_t index = 0; index < json_array_size(fields); index++) {
        const json_t *field = json_array_get(fields, index);
        const char *name = json_string_value(json_object_get(field, "name"));
        const size_t at = name != NULL ? kp_member_named(type, name, index) : type->member_count;
        if (at < type->member_count) {
            const char *path = NULL;
            json_t *collation = NULL;
            json_object_foreach(json_object_get(json_object_get(field, "metadata"), "__COLLATIONS"),
                                path, collation) {
                members[at].is_collated |=
                    !kp_string_equal(json_string_value(collation), "spark.UTF8_BINARY");
            }
            kp_spark_type_mark_collated(json_object_get(field, "type"), &members[at]);
        }
    }
}

kp_status kp_spark_type_read(const kp_reader *reader, const kp_node *entry,
                             kp_declared_type *type) {
    *type = (kp_declared_type){.field = entry->key, .name = ""};
    KP_TRY(kp_node_text(reader, entry, &type->name));
    const bool is_type = kp_spark_type_parse(type->name, &type->type);
    const kp_type_kind kind = type->type.kind;
    if (kind != KP_TYPE_DECIMAL &&
        (!is_type || (kind > KP_TYPE_DATE && kind != KP_TYPE_TIMESTAMP))) {
        return kp_refuse_unknown(reader, entry->line, "type", type->name, declarable,
                                 KP_COUNT(declarable));
    }
    if (!is_type) {
        return KP_REFUSE(reader, entry,
                         "'%.200s' is no decimal type; write \"decimal(10,2)\", in quotes, with "
                         "1 to 38 digits and no more decimals than digits",
                         type->name);
    }
    return KP_OK;
}
