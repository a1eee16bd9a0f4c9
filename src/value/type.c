#include "value/type.h"

#include <strings.h>

/* A kind's first name is the one that is shown. */
static const struct {
    const char *name;
    kp_type_kind kind;
} names[] = {
    {"string", KP_TYPE_STRING},
    {"boolean", KP_TYPE_BOOLEAN},
    {"tinyint", KP_TYPE_TINYINT},
    {"byte", KP_TYPE_TINYINT},
    {"smallint", KP_TYPE_SMALLINT},
    {"short", KP_TYPE_SMALLINT},
    {"int", KP_TYPE_INT},
    {"integer", KP_TYPE_INT},
    {"bigint", KP_TYPE_BIGINT},
    {"long", KP_TYPE_BIGINT},
    {"float", KP_TYPE_FLOAT},
    {"real", KP_TYPE_FLOAT},
    {"double", KP_TYPE_DOUBLE},
    {"decimal", KP_TYPE_DECIMAL},
    {"dec", KP_TYPE_DECIMAL},
    {"numeric", KP_TYPE_DECIMAL},
    {"date", KP_TYPE_DATE},
    {"timestamp", KP_TYPE_TIMESTAMP},
    {"timestamp_ltz", KP_TYPE_TIMESTAMP},
    {"timestamp_ntz", KP_TYPE_TIMESTAMP_NTZ},
    {"binary", KP_TYPE_BINARY},
    {"void", KP_TYPE_NULL},
};

bool kp_type_kind_named(kp_text word, kp_type_kind *kind) {
    for (size_t index = 0; index < KP_COUNT(names); index++) {
        if (strlen(names[index].name) == word.size &&
            strncasecmp(names[index].name, word.data, word.size) == 0) {
            *kind = names[index].kind;
            return true;
        }
    }
    return false;
}

bool kp_type_equal(kp_type a, kp_type b) {
    if (a.kind != b.kind || a.unit != b.unit || a.is_unsigned != b.is_unsigned) {
        return false;
    }
    if (a.kind == KP_TYPE_DECIMAL || kp_is_timestamp(a)) {
        return a.precision == b.precision && a.scale == b.scale;
    }
    if (kp_is_interval(a)) {
        return a.first_field == b.first_field && a.last_field == b.last_field;
    }
    if (!kp_is_collection(a)) {
        return true;
    }
    bool equal = a.member_count == b.member_count;
    for (size_t index = 0; equal && index < a.member_count; index++) {
        equal = kp_type_equal(a.members[index], b.members[index]);
    }
    return equal;
}

bool kp_type_holds(kp_type type, kp_type_kind kind) {
    for (size_t index = 0; kp_is_collection(type) && index < type.member_count; index++) {
        if (kp_type_holds(type.members[index], kind)) {
            return true;
        }
    }
    return type.kind == kind;
}

bool kp_type_any(kp_type type, bool (*test)(kp_type type)) {
    for (size_t index = 0; kp_is_collection(type) && index < type.member_count; index++) {
        if (kp_type_any(type.members[index], test)) {
            return true;
        }
    }
    return test(type);
}

static void add_collection_name(kp_buffer *out, kp_type type) {
    static const char *const openings[] = {"array<", "map<", "struct<"};
    kp_buffer_add(out, openings[type.kind - KP_TYPE_ARRAY]);
    for (size_t index = 0; index < type.member_count; index++) {
        kp_buffer_add(out, index > 0 ? "," : "");
        if (type.kind == KP_TYPE_STRUCT) {
            kp_buffer_printf(out, "%s:", type.members[index].name);
        }
        kp_type_add_name(out, type.members[index]);
    }
    kp_buffer_add_byte(out, '>');
}

void kp_type_add_name(kp_buffer *out, kp_type type) {
    static const char *const fields[] = {"year", "month", "day", "hour", "minute", "second"};
    if (kp_is_collection(type)) {
        add_collection_name(out, type);
    } else if (kp_is_interval(type)) {
        kp_buffer_printf(out, "interval %s", fields[type.first_field]);
        if (type.last_field != type.first_field) {
            kp_buffer_printf(out, " to %s", fields[type.last_field]);
        }
    } else if (type.kind == KP_TYPE_DECIMAL) {
        kp_buffer_printf(out, "decimal(%d,%d)", type.precision, type.scale);
    } else if (type.kind >= KP_TYPE_OPAQUE) {
        static const char *const others[] = {
            "a type that Spark lacks", "time", "duration", "interval", "uuid", "geometry"};
        kp_buffer_add(out, others[type.kind - KP_TYPE_OPAQUE]);
    } else {
        kp_buffer_add(out, type.is_unsigned ? "unsigned " : "");
        size_t index = 0;
        while (names[index].kind != (kp_is_string(type) ? KP_TYPE_STRING : type.kind)) {
            index++;
        }
        kp_buffer_add(out, names[index].name);
    }
}
