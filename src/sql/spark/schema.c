#include "sql/spark/schema.h"

#include "base/vector.h"
#include "expr/coerce.h"
#include "expr/values/interval_text.h"
#include "source/names.h"

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static kp_type scalar_named(const char *name) {
    kp_type type = KP_TYPE(OPAQUE);
    if (starts_with(name, "decimal(")) {
        char *comma = NULL;
        const long precision = strtol(name + strlen("decimal("), &comma, 10);
        return kp_decimal_type((int)precision, (int)strtol(comma + (*comma == ','), NULL, 10));
    }
    if (starts_with(name, "string") || starts_with(name, "char(") ||
        starts_with(name, "varchar(")) {
        return KP_TYPE(STRING);
    }
    const bool is_known = starts_with(name, "interval ")
                              ? kp_read_interval_type(kp_text_of(name + strlen("interval ")), &type)
                              : kp_type_kind_named(kp_text_of(name), &type.kind);
    return is_known ? type : KP_TYPE(OPAQUE);
}

bool kp_spark_schema_read(const json_t *json, kp_arena *arena, kp_type *type) {
    const json_t *fields = json_object_get(json, "fields");
    const json_t *element = json_object_get(json, "elementType");
    const json_t *entry[] = {json_object_get(json, "keyType"), json_object_get(json, "valueType")};
    if (fields == NULL && element == NULL && entry[0] == NULL) {
        *type = json_is_string(json) ? scalar_named(json_string_value(json)) : KP_TYPE(OPAQUE);
        return true;
    }
    const size_t count = fields != NULL ? json_array_size(fields) : element != NULL ? 1 : 2;
    kp_type *members = KP_NEW(arena, kp_type, count);
    *type = (kp_type){.kind = fields != NULL    ? KP_TYPE_STRUCT
                              : element != NULL ? KP_TYPE_ARRAY
                                                : KP_TYPE_MAP,
                      .members = members,
                      .member_count = count};
    for (size_t index = 0; members != NULL && index < count; index++) {
        const json_t *field = json_array_get(fields, index);
        const json_t *own = fields != NULL    ? json_object_get(field, "type")
                            : element != NULL ? element
                                              : entry[index];
        const char *name = json_string_value(json_object_get(field, "name"));
        if (!kp_spark_schema_read(own, arena, &members[index]) ||
            (members[index].name = kp_arena_string(arena, name != NULL ? name : "")) == NULL) {
            return false;
        }
    }
    return members != NULL;
}

bool kp_spark_has_alike_names(kp_type type) {
    for (size_t index = 0; index < type.member_count; index++) {
        for (size_t other = 0; type.kind == KP_TYPE_STRUCT && other < index; other++) {
            if (kp_names_alike(kp_text_of(type.members[index].name),
                               kp_text_of(type.members[other].name))) {
                return true;
            }
        }
        if (kp_spark_has_alike_names(type.members[index])) {
            return true;
        }
    }
    return false;
}

static bool widen_numbers(kp_type *type, kp_type other) {
    if (kp_is_floating(*type) || kp_is_floating(other)) {
        const kp_type_kind kinds[] = {type->kind, other.kind};
        *type = KP_TYPE(DOUBLE);
        return kinds[0] != KP_TYPE_BIGINT && kinds[0] != KP_TYPE_DECIMAL &&
               kinds[1] != KP_TYPE_BIGINT && kinds[1] != KP_TYPE_DECIMAL;
    }
    if (kp_is_integral(*type) && kp_is_integral(other)) {
        type->kind = KP_MAX(type->kind, other.kind);
        return true;
    }
    const kp_type a = kp_decimal_holding(*type);
    const kp_type b = kp_decimal_holding(other);
    const int scale = KP_MAX(a.scale, b.scale);
    *type = kp_decimal_type(KP_MAX(a.precision - a.scale, b.precision - b.scale) + scale, scale);
    return type->precision <= KP_MOST_PRECISION;
}

/* A cast takes a struct's members by position, so their names must agree in order. */
static bool widen_members(kp_type *type, kp_type other, kp_arena *arena) {
    kp_type *members = KP_NEW(arena, kp_type, type->member_count);
    bool holds = members != NULL && type->member_count == other.member_count;
    for (size_t index = 0; holds && index < other.member_count; index++) {
        const char *name = type->members[index].name;
        members[index] = type->members[index];
        holds = kp_names_alike(kp_text_of(name), kp_text_of(other.members[index].name)) &&
                kp_spark_widen(&members[index], other.members[index], arena);
        members[index].name = name;
    }
    type->members = holds ? members : type->members;
    return holds;
}

bool kp_spark_widen(kp_type *type, kp_type other, kp_arena *arena) {
    type->is_collated |= other.is_collated;
    if (type->kind == KP_TYPE_NULL || other.kind == KP_TYPE_NULL) {
        *type = type->kind == KP_TYPE_NULL ? other : *type;
        return true;
    }
    if (kp_is_collection(*type)) {
        return type->kind == other.kind && widen_members(type, other, arena);
    }
    if (kp_type_equal(*type, other)) {
        return true;
    }
    if (kp_is_datetime(*type) && kp_is_datetime(other)) {
        type->kind = KP_MAX(type->kind, other.kind);
        return true;
    }
    return kp_is_number(*type) && kp_is_number(other) && widen_numbers(type, other);
}
