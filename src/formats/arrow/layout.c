#include "formats/arrow/layout.h"

#include "value/value.h"

#include <stdlib.h>

enum { DEEPEST = 200 };

#define NODE(layout_, width_, kind_, ...)                          \
    {                                                              \
        .layout = KP_ARROW_##layout_, .width = (width_), .type = { \
            .kind = KP_TYPE_##kind_,                               \
            __VA_ARGS__                                            \
        }                                                          \
    }

/* A format that ends in a colon has parameters after it. Polars has formats of its own for 128-bit
 * integers. */
static const struct {
    const char *format;
    kp_arrow_node node;
} formats[] = {
    {"n", NODE(NULL, 0, NULL, )},
    {"b", NODE(BITS, 0, BOOLEAN, )},
    {"c", NODE(INTEGER, 1, TINYINT, )},
    {"s", NODE(INTEGER, 2, SMALLINT, )},
    {"i", NODE(INTEGER, 4, INT, )},
    {"l", NODE(INTEGER, 8, BIGINT, )},
    {"_pli128", NODE(INTEGER, 16, DECIMAL, .precision = KP_MOST_PRECISION + 1)},
    {"C", NODE(INTEGER, 1, TINYINT, .is_unsigned = true)},
    {"S", NODE(INTEGER, 2, SMALLINT, .is_unsigned = true)},
    {"I", NODE(INTEGER, 4, INT, .is_unsigned = true)},
    {"L", NODE(INTEGER, 8, BIGINT, .is_unsigned = true)},
    {"_plu128",
     NODE(INTEGER, 16, DECIMAL, .precision = KP_MOST_PRECISION + 1, .is_unsigned = true)},
    {"d:", NODE(INTEGER, 16, DECIMAL, )},
    {"e", NODE(REAL, 2, FLOAT, )},
    {"f", NODE(REAL, 4, FLOAT, )},
    {"g", NODE(REAL, 8, DOUBLE, )},
    {"u", NODE(BYTES, 4, STRING, )},
    {"U", NODE(BYTES, 8, STRING, )},
    {"vu", NODE(BYTE_VIEWS, 0, STRING, )},
    {"z", NODE(BYTES, 4, BINARY, )},
    {"Z", NODE(BYTES, 8, BINARY, )},
    {"vz", NODE(BYTE_VIEWS, 0, BINARY, )},
    {"w:", NODE(FIXED_BYTES, 0, BINARY, )},
    {"tdD", NODE(INTEGER, 4, DATE, )},
    {"tdm", NODE(INTEGER, 8, DATE, )},
    {"tts", NODE(INTEGER, 4, TIME, .unit = KP_SECONDS)},
    {"ttm", NODE(INTEGER, 4, TIME, .unit = KP_MILLISECONDS)},
    {"ttu", NODE(INTEGER, 8, TIME, )},
    {"ttn", NODE(INTEGER, 8, TIME, .unit = KP_NANOSECONDS)},
    {"tss:", NODE(INTEGER, 8, TIMESTAMP_NTZ, .unit = KP_SECONDS)},
    {"tsm:", NODE(INTEGER, 8, TIMESTAMP_NTZ, .unit = KP_MILLISECONDS)},
    {"tsu:", NODE(INTEGER, 8, TIMESTAMP_NTZ, )},
    {"tsn:", NODE(INTEGER, 8, TIMESTAMP_NTZ, .unit = KP_NANOSECONDS)},
    {"tDs", NODE(INTEGER, 8, DURATION, .unit = KP_SECONDS)},
    {"tDm", NODE(INTEGER, 8, DURATION, .unit = KP_MILLISECONDS)},
    {"tDu", NODE(INTEGER, 8, DURATION, )},
    {"tDn", NODE(INTEGER, 8, DURATION, .unit = KP_NANOSECONDS)},
    {"tiM", NODE(INTERVAL, 4, CALENDAR_INTERVAL, .unit = KP_NANOSECONDS)},
    {"tiD",
     NODE(INTERVAL, 8, CALENDAR_INTERVAL, .unit = KP_NANOSECONDS, .incomparable = "an interval")},
    {"tin",
     NODE(INTERVAL, 16, CALENDAR_INTERVAL, .unit = KP_NANOSECONDS, .incomparable = "an interval")},
    {"+l", NODE(LIST, 4, ARRAY, )},
    {"+L", NODE(LIST, 8, ARRAY, )},
    {"+vl", NODE(LIST_VIEWS, 4, ARRAY, )},
    {"+vL", NODE(LIST_VIEWS, 8, ARRAY, )},
    {"+w:", NODE(FIXED_LIST, 0, ARRAY, )},
    {"+m", NODE(LIST, 4, MAP, )},
    {"+s", NODE(STRUCT, 0, STRUCT, )},
    {"+r", NODE(RUNS, 0, NULL, )},
    {"+us:", NODE(SPARSE_UNION, 0, STRING, .incomparable = "a union")},
    {"+ud:", NODE(DENSE_UNION, 0, STRING, .incomparable = "a union")},
};

/* Leaves `node` as it is for a format that is not known. Gives what follows the colon. */
static const char *look_up(const char *format, kp_arrow_node *node) {
    const char *colon = strchr(format, ':');
    const kp_text head = {format, colon != NULL ? (size_t)(colon + 1 - format) : strlen(format)};
    for (size_t index = 0; index < KP_COUNT(formats); index++) {
        if (kp_text_equal(head, kp_text_of(formats[index].format))) {
            *node = formats[index].node;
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

static bool read_decimal(const char *parameters, kp_arrow_node *node) {
    const int precision = take_number(&parameters, 0);
    const int scale = take_number(&parameters, 0);
    const int bits = take_number(&parameters, 128);
    node->width = (size_t)bits / 8;
    node->type = kp_stored_decimal_type(precision, scale);
    return precision > 0 && (bits == 32 || bits == 64 || bits == 128 || bits == 256);
}

static bool read_parameters(const char *parameters, kp_arrow_node *node) {
    if (node->type.kind == KP_TYPE_DECIMAL && node->type.precision == 0) {
        return read_decimal(parameters, node);
    }
    if (node->layout == KP_ARROW_FIXED_BYTES || node->layout == KP_ARROW_FIXED_LIST) {
        const int width = take_number(&parameters, -1);
        node->width = (size_t)width;
        return width >= 0;
    }
    if (node->type.kind == KP_TYPE_TIMESTAMP_NTZ && *parameters != '\0') {
        node->type.kind = KP_TYPE_TIMESTAMP;
        node->type.is_utc = true;
    }
    for (size_t index = 0; index < node->member_count; index++) {
        node->members[index].union_code = take_number(&parameters, -1);
    }
    return true;
}

static bool is_index(const kp_arrow_node *node) {
    return node->layout == KP_ARROW_INTEGER && node->width <= sizeof(int64_t);
}

static bool has_right_members(const kp_arrow_node *node) {
    switch (node->layout) {
    case KP_ARROW_LIST:
    case KP_ARROW_LIST_VIEWS:
    case KP_ARROW_FIXED_LIST:
        return node->member_count == 1 &&
               (node->type.kind != KP_TYPE_MAP ||
                (node->members->layout == KP_ARROW_STRUCT && node->members->member_count == 2));
    case KP_ARROW_DICTIONARY:
        return true;
    case KP_ARROW_RUNS:
        return node->member_count == 2 && is_index(node->members);
    default:
        return node->layout >= KP_ARROW_STRUCT || node->layout == KP_ARROW_UNKNOWN ||
               node->member_count == 0;
    }
}

/* Completes the node's type from its members'. */
static bool gather_members(kp_arrow_node *node, kp_arena *arena) {
    kp_type *type = &node->type;
    if (node->layout == KP_ARROW_DICTIONARY || node->layout == KP_ARROW_RUNS) {
        *type = node->members[node->member_count - 1].type;
    } else if (type->kind == KP_TYPE_MAP) {
        type->members = node->members->type.members;
        type->member_count = 2;
    } else if (kp_is_collection(*type)) {
        kp_type *members = KP_NEW(arena, kp_type, node->member_count);
        for (size_t index = 0; members != NULL && index < node->member_count; index++) {
            members[index] = node->members[index].type;
        }
        type->members = members;
        type->member_count = node->member_count;
        return members != NULL;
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
static bool read_extension(kp_text name, kp_arena *arena, kp_arrow_node *node) {
    static const char *const equal_as_stored[] = {"arrow.json", "arrow.fixed_shape_tensor",
                                                  "pandas.period", "pandas.interval"};
    for (size_t index = 0; index < KP_COUNT(equal_as_stored); index++) {
        if (kp_text_equal(name, kp_text_of(equal_as_stored[index]))) {
            return true;
        }
    }
    if (kp_text_equal(name, kp_text_of("arrow.uuid")) && node->layout == KP_ARROW_FIXED_BYTES &&
        node->width == 16) {
        node->type = KP_TYPE(UUID);
    } else if (kp_text_equal(name, kp_text_of("arrow.bool8")) && is_index(node)) {
        node->type = KP_TYPE(BOOLEAN);
    } else if (name.data != NULL) {
        node->type.incomparable =
            kp_arena_printf(arena, "the extension %.*s", (int)name.size, name.data);
        return node->type.incomparable != NULL;
    }
    return true;
}

static kp_status read_node(const kp_arrow_schema *schema, size_t depth, kp_arena *arena,
                           kp_arrow_node *node, kp_error *error) {
    const char *name = schema->name != NULL ? schema->name : "";
    if (depth > DEEPEST) {
        return KP_FAIL(error, KP_ERROR_DATA, "'%s' is nested more than %d deep; flatten it", name,
                       DEEPEST);
    }
    *node = (kp_arrow_node)NODE(UNKNOWN, 0, STRING, .incomparable = "an unknown Arrow type");
    const char *parameters = look_up(schema->format, node);
    const bool is_dictionary = schema->dictionary != NULL;
    const bool has_indexes = is_index(node);
    node->layout = is_dictionary ? KP_ARROW_DICTIONARY : node->layout;
    node->member_count = is_dictionary ? 1 : (size_t)schema->child_count;
    node->members = KP_NEW(arena, kp_arrow_node, node->member_count);
    KP_TRY_ALLOC(node->members, error);
    for (size_t index = 0; index < node->member_count; index++) {
        KP_TRY(read_node(is_dictionary ? schema->dictionary : schema->children[index], depth + 1,
                         arena, &node->members[index], error));
    }
    if ((is_dictionary && !has_indexes) || !read_parameters(parameters, node) ||
        !has_right_members(node) || kp_text_valid_prefix(kp_text_of(name)) < strlen(name)) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "the Arrow field '%s' of the format '%s' is malformed; make the table again",
                       name, schema->format);
    }
    KP_TRY_ALLOC(gather_members(node, arena) &&
                     read_extension(extension_of(schema->metadata), arena, node),
                 error);
    node->type.name = name;
    return KP_OK;
}

kp_status kp_arrow_node_read(const kp_arrow_schema *schema, kp_arena *arena, kp_arrow_node *node,
                             kp_error *error) {
    return read_node(schema, 0, arena, node, error);
}

bool kp_arrow_node_describes(const kp_arrow_node *node, const kp_arrow_array *array) {
    static const int64_t least_buffers[] = {
        [KP_ARROW_BITS] = 2,         [KP_ARROW_INTEGER] = 2,     [KP_ARROW_REAL] = 2,
        [KP_ARROW_INTERVAL] = 2,     [KP_ARROW_FIXED_BYTES] = 2, [KP_ARROW_BYTES] = 3,
        [KP_ARROW_BYTE_VIEWS] = 3,   [KP_ARROW_LIST] = 2,        [KP_ARROW_LIST_VIEWS] = 3,
        [KP_ARROW_FIXED_LIST] = 1,   [KP_ARROW_STRUCT] = 1,      [KP_ARROW_DICTIONARY] = 2,
        [KP_ARROW_SPARSE_UNION] = 1, [KP_ARROW_DENSE_UNION] = 2};
    if (array == NULL || array->length < 0 || array->offset < 0 ||
        array->buffer_count < least_buffers[node->layout]) {
        return false;
    }
    if (node->layout == KP_ARROW_DICTIONARY) {
        return kp_arrow_node_describes(node->members, array->dictionary);
    }
    bool describes = (size_t)array->child_count == node->member_count;
    for (size_t index = 0; describes && index < node->member_count; index++) {
        describes = kp_arrow_node_describes(&node->members[index], array->children[index]);
    }
    return describes;
}
