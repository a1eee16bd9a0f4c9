#include "formats/arrow/types.h"

#include "value/value.h"

#include <stdlib.h>
#include <strings.h>

enum { DEEPEST = 200, MILLI = 1000, MICRO = 1000000, NANO = 1000000000 };

#define TYPE(layout_, width_, id_, ...) \
    { .layout = KP_ARROW_##layout_, .width = (width_), .sql.id = DUCKDB_TYPE_##id_, __VA_ARGS__ }

/* A format that ends in a colon has parameters after it. A duration is a plain number, as it is in
 * Parquet. Polars has formats of its own for 128-bit integers. */
static const struct {
    const char *format;
    kp_arrow_type type;
} formats[] = {
    {"n", TYPE(NULL, 0, SQLNULL, )},
    {"b", TYPE(BITS, 0, BOOLEAN, )},
    {"c", TYPE(INTEGER, 1, TINYINT, )},
    {"s", TYPE(INTEGER, 2, SMALLINT, )},
    {"i", TYPE(INTEGER, 4, INTEGER, )},
    {"l", TYPE(INTEGER, 8, BIGINT, )},
    {"_pli128", TYPE(INTEGER, 16, VARCHAR, )},
    {"C", TYPE(INTEGER, 1, UTINYINT, .is_unsigned = true)},
    {"S", TYPE(INTEGER, 2, USMALLINT, .is_unsigned = true)},
    {"I", TYPE(INTEGER, 4, UINTEGER, .is_unsigned = true)},
    {"L", TYPE(INTEGER, 8, UBIGINT, .is_unsigned = true)},
    {"_plu128", TYPE(INTEGER, 16, VARCHAR, .is_unsigned = true)},
    {"d:", TYPE(INTEGER, 16, DECIMAL, )},
    {"e", TYPE(REAL, 2, FLOAT, )},
    {"f", TYPE(REAL, 4, FLOAT, )},
    {"g", TYPE(REAL, 8, DOUBLE, )},
    {"u", TYPE(BYTES, 4, VARCHAR, .is_text = true)},
    {"U", TYPE(BYTES, 8, VARCHAR, .is_text = true)},
    {"vu", TYPE(BYTE_VIEWS, 0, VARCHAR, .is_text = true)},
    {"z", TYPE(BYTES, 4, BLOB, )},
    {"Z", TYPE(BYTES, 8, BLOB, )},
    {"vz", TYPE(BYTE_VIEWS, 0, BLOB, )},
    {"w:", TYPE(FIXED_BYTES, 0, BLOB, )},
    {"tdD", TYPE(INTEGER, 4, DATE, )},
    {"tdm", TYPE(INTEGER, 8, DATE, .per_second = MILLI)},
    {"tts", TYPE(INTEGER, 4, TIME, .per_second = 1)},
    {"ttm", TYPE(INTEGER, 4, TIME, .per_second = MILLI)},
    {"ttu", TYPE(INTEGER, 8, TIME, .per_second = MICRO)},
    {"ttn", TYPE(INTEGER, 8, TIME_NS, .per_second = NANO)},
    {"tss:", TYPE(INTEGER, 8, TIMESTAMP, .per_second = 1)},
    {"tsm:", TYPE(INTEGER, 8, TIMESTAMP, .per_second = MILLI)},
    {"tsu:", TYPE(INTEGER, 8, TIMESTAMP, .per_second = MICRO)},
    {"tsn:", TYPE(INTEGER, 8, TIMESTAMP_NS, .per_second = NANO)},
    {"tDs", TYPE(INTEGER, 8, BIGINT, )},
    {"tDm", TYPE(INTEGER, 8, BIGINT, )},
    {"tDu", TYPE(INTEGER, 8, BIGINT, )},
    {"tDn", TYPE(INTEGER, 8, BIGINT, )},
    {"tiM", TYPE(INTERVAL, 4, VARCHAR, )},
    {"tiD", TYPE(INTERVAL, 8, VARCHAR, .misfit = "an interval")},
    {"tin", TYPE(INTERVAL, 16, VARCHAR, .misfit = "an interval")},
    {"+l", TYPE(LIST, 4, LIST, )},
    {"+L", TYPE(LIST, 8, LIST, )},
    {"+vl", TYPE(LIST_VIEWS, 4, LIST, )},
    {"+vL", TYPE(LIST_VIEWS, 8, LIST, )},
    {"+w:", TYPE(FIXED_LIST, 0, LIST, )},
    {"+m", TYPE(LIST, 4, MAP, )},
    {"+s", TYPE(STRUCT, 0, STRUCT, )},
    {"+r", TYPE(RUNS, 0, VARCHAR, )},
    {"+us:", TYPE(SPARSE_UNION, 0, VARCHAR, .misfit = "a union")},
    {"+ud:", TYPE(DENSE_UNION, 0, VARCHAR, .misfit = "a union")},
};

/* Leaves `type` as it is for a format that is not known. Gives what follows the colon. */
static const char *look_up(const char *format, kp_arrow_type *type) {
    const char *colon = strchr(format, ':');
    const kp_text head = {format, colon != NULL ? (size_t)(colon + 1 - format) : strlen(format)};
    for (size_t index = 0; index < KP_COUNT(formats); index++) {
        if (kp_text_equal(head, kp_text_of(formats[index].format))) {
            *type = formats[index].type;
        }
    }
    return format + head.size;
}

/* Takes a number, and the comma after it, off a list. */
static int take_number(const char **list, int otherwise) {
    char *end = NULL;
    const long number = strtol(*list, &end, 10);
    const bool is_there = end != *list && number >= INT32_MIN && number <= INT32_MAX;
    *list = end + (*end == ',');
    return is_there ? (int)number : otherwise;
}

static bool read_decimal(const char *parameters, kp_arrow_type *type) {
    const int precision = take_number(&parameters, 0);
    type->scale = take_number(&parameters, 0);
    const int bits = take_number(&parameters, 128);
    type->width = (size_t)bits / 8;
    if (precision <= KP_MOST_PRECISION && type->scale >= 0 && type->scale <= precision) {
        type->sql.precision = precision;
        type->sql.scale = type->scale;
    } else {
        type->sql.id = DUCKDB_TYPE_VARCHAR;
    }
    return precision > 0 && (bits == 32 || bits == 64 || bits == 128 || bits == 256);
}

static bool read_parameters(const char *parameters, kp_arrow_type *type) {
    if (type->sql.id == DUCKDB_TYPE_DECIMAL) {
        return read_decimal(parameters, type);
    }
    if (type->layout == KP_ARROW_FIXED_BYTES || type->layout == KP_ARROW_FIXED_LIST) {
        const int width = take_number(&parameters, -1);
        type->width = (size_t)width;
        return width >= 0;
    }
    if (type->per_second != 0 && *parameters != '\0') {
        type->sql.is_instant = true;
        type->sql.id = type->per_second == NANO ? type->sql.id : DUCKDB_TYPE_TIMESTAMP_TZ;
    }
    for (size_t index = 0; index < type->member_count; index++) {
        type->members[index].union_code = take_number(&parameters, -1);
    }
    return true;
}

static bool is_index(const kp_arrow_type *type) {
    return type->layout == KP_ARROW_INTEGER && type->width <= sizeof(int64_t);
}

static bool has_right_members(const kp_arrow_type *type) {
    switch (type->layout) {
    case KP_ARROW_LIST:
    case KP_ARROW_LIST_VIEWS:
    case KP_ARROW_FIXED_LIST:
        return type->member_count == 1 &&
               (type->sql.id != DUCKDB_TYPE_MAP ||
                (type->members->layout == KP_ARROW_STRUCT && type->members->member_count == 2));
    case KP_ARROW_DICTIONARY:
        return true;
    case KP_ARROW_RUNS:
        return type->member_count == 2 && is_index(type->members);
    default:
        return type->layout >= KP_ARROW_STRUCT || type->layout == KP_ARROW_UNKNOWN ||
               type->member_count == 0;
    }
}

static bool has_usable_names(const kp_arrow_type *type) {
    bool usable = type->member_count > 0;
    for (size_t index = 0; usable && index < type->member_count; index++) {
        const char *name = type->members[index].sql.name;
        usable = name[0] != '\0';
        for (size_t earlier = 0; usable && earlier < index; earlier++) {
            usable = strcasecmp(name, type->members[earlier].sql.name) != 0;
        }
    }
    return usable;
}

/* Completes the type from its members. `depth` is 0 for the table itself. */
static bool gather_members(kp_arrow_type *type, size_t depth, kp_arena *arena) {
    for (size_t index = 0; index < type->member_count; index++) {
        type->misfit = type->misfit != NULL ? type->misfit : type->members[index].misfit;
        type->is_unwritable |= type->members[index].is_unwritable;
    }
    if (type->layout == KP_ARROW_DICTIONARY || type->layout == KP_ARROW_RUNS) {
        type->sql = type->members[type->member_count - 1].sql;
    } else if (type->sql.id == DUCKDB_TYPE_MAP) {
        type->sql.members = type->members->sql.members;
        type->sql.member_count = 2;
    } else if (type->sql.id == DUCKDB_TYPE_LIST || type->sql.id == DUCKDB_TYPE_STRUCT) {
        type->sql.members = KP_NEW(arena, kp_sql_type, type->member_count);
        type->sql.member_count = type->member_count;
        for (size_t index = 0; type->sql.members != NULL && index < type->member_count; index++) {
            type->sql.members[index] = type->members[index].sql;
        }
        type->is_unwritable |=
            depth > 0 && type->layout == KP_ARROW_STRUCT && !has_usable_names(type);
        return type->sql.members != NULL;
    } else if (type->sql.id == DUCKDB_TYPE_VARCHAR && !type->is_text) {
        type->sql.flaws = KP_FLAW_UNKNOWN_TYPE; /* so that no filter takes it for a string */
    }
    return true;
}

static kp_text take_sized(const char **at) {
    int32_t size = 0;
    memcpy(&size, *at, sizeof size);
    const kp_text text = {*at + sizeof size, (size_t)size};
    *at = text.data + text.size;
    return text;
}

static kp_text extension_of(const char *metadata) {
    int32_t count = 0;
    if (metadata != NULL) {
        memcpy(&count, metadata, sizeof count);
        metadata += sizeof count;
    }
    for (int32_t pair = 0; pair < count; pair++) {
        const kp_text key = take_sized(&metadata);
        const kp_text value = take_sized(&metadata);
        if (kp_text_equal(key, kp_text_of("ARROW:extension:name"))) {
            return value;
        }
    }
    return (kp_text){0};
}

/* What an extension stores need not be equal when its values are: it may be an object's address. */
static bool read_extension(kp_text name, kp_arena *arena, kp_arrow_type *type) {
    static const char *const equal_as_stored[] = {"arrow.json", "arrow.fixed_shape_tensor",
                                                  "pandas.period", "pandas.interval"};
    for (size_t index = 0; index < KP_COUNT(equal_as_stored); index++) {
        if (kp_text_equal(name, kp_text_of(equal_as_stored[index]))) {
            return true;
        }
    }
    if (kp_text_equal(name, kp_text_of("arrow.uuid")) && type->layout == KP_ARROW_FIXED_BYTES &&
        type->width == 16) {
        type->sql.id = DUCKDB_TYPE_UUID;
    } else if (kp_text_equal(name, kp_text_of("arrow.bool8")) && is_index(type)) {
        type->sql.id = DUCKDB_TYPE_BOOLEAN;
    } else if (name.data != NULL) {
        type->misfit = kp_arena_printf(arena, "the extension %.*s", (int)name.size, name.data);
        type->sql.flaws = KP_FLAW_UNKNOWN_TYPE;
        return type->misfit != NULL;
    }
    return true;
}

static kp_status read_type(const kp_arrow_schema *schema, size_t depth, kp_arena *arena,
                           kp_arrow_type *type, kp_error *error) {
    const char *name = schema->name != NULL ? schema->name : "";
    if (depth > DEEPEST) {
        return KP_FAIL(error, KP_ERROR_DATA, "'%s' is nested more than %d deep; flatten it", name,
                       DEEPEST);
    }
    *type = (kp_arrow_type)TYPE(UNKNOWN, 0, VARCHAR, .misfit = "an unknown Arrow type");
    const char *parameters = look_up(schema->format, type);
    const bool is_dictionary = schema->dictionary != NULL;
    const bool has_indexes = is_index(type);
    type->layout = is_dictionary ? KP_ARROW_DICTIONARY : type->layout;
    type->member_count = is_dictionary ? 1 : (size_t)schema->child_count;
    type->members = KP_NEW(arena, kp_arrow_type, type->member_count);
    KP_TRY_ALLOC(type->members, error);
    for (size_t index = 0; index < type->member_count; index++) {
        KP_TRY(read_type(is_dictionary ? schema->dictionary : schema->children[index], depth + 1,
                         arena, &type->members[index], error));
    }
    if ((is_dictionary && !has_indexes) || !read_parameters(parameters, type) ||
        !has_right_members(type) || kp_text_valid_prefix(kp_text_of(name)) < strlen(name)) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "the Arrow field '%s' of the format '%s' is malformed; make the table again",
                       name, schema->format);
    }
    KP_TRY_ALLOC(gather_members(type, depth, arena) &&
                     read_extension(extension_of(schema->metadata), arena, type),
                 error);
    type->sql.name = type->sql.sql_name = name;
    return KP_OK;
}

kp_status kp_arrow_type_read(const kp_arrow_schema *schema, kp_arena *arena, kp_arrow_type *type,
                             kp_error *error) {
    return read_type(schema, 0, arena, type, error);
}

const kp_arrow_type *kp_arrow_type_decoded(const kp_arrow_type *type) {
    while (type->layout == KP_ARROW_DICTIONARY || type->layout == KP_ARROW_RUNS) {
        type = &type->members[type->member_count - 1];
    }
    return type;
}

kp_kind kp_arrow_type_kind(const kp_arrow_type *type) {
    if (type->sql.id == DUCKDB_TYPE_VARCHAR && !type->is_text) {
        return KP_KIND_BYTES;
    }
    return kp_sql_type_kind(&type->sql);
}

bool kp_arrow_type_describes(const kp_arrow_type *type, const kp_arrow_array *array) {
    static const int64_t least_buffers[] = {
        [KP_ARROW_BITS] = 2,         [KP_ARROW_INTEGER] = 2,     [KP_ARROW_REAL] = 2,
        [KP_ARROW_INTERVAL] = 2,     [KP_ARROW_FIXED_BYTES] = 2, [KP_ARROW_BYTES] = 3,
        [KP_ARROW_BYTE_VIEWS] = 3,   [KP_ARROW_LIST] = 2,        [KP_ARROW_LIST_VIEWS] = 3,
        [KP_ARROW_FIXED_LIST] = 1,   [KP_ARROW_STRUCT] = 1,      [KP_ARROW_DICTIONARY] = 2,
        [KP_ARROW_SPARSE_UNION] = 1, [KP_ARROW_DENSE_UNION] = 2};
    if (array == NULL || array->length < 0 || array->offset < 0 ||
        array->buffer_count < least_buffers[type->layout]) {
        return false;
    }
    if (type->layout == KP_ARROW_DICTIONARY) {
        return kp_arrow_type_describes(type->members, array->dictionary);
    }
    bool describes = (size_t)array->child_count == type->member_count;
    for (size_t index = 0; describes && index < type->member_count; index++) {
        describes = kp_arrow_type_describes(&type->members[index], array->children[index]);
    }
    return describes;
}
