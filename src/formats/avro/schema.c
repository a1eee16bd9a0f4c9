/* Types are those that Spark reads, where it has them. The text goes through base/json_in.h, since
 * defaults may hold NaN and numbers of any size. */
#include "formats/avro/schema.h"

#include "base/json_in.h"
#include "base/memory.h"
#include "base/text_index.h"
#include "value/parse.h"

enum { DEEPEST = 200, UUID_SIZE = 16, DURATION_SIZE = 12 };

#define FAIL_SCHEMA(error, ...)                                                              \
    (kp_error_set(error, KP_ERROR_DATA, __VA_ARGS__), kp_error_prefix(error, "its schema "), \
     (kp_status)KP_ERROR_DATA)
#define FAIL_MALFORMED(error, what) FAIL_SCHEMA(error, "has " what "; write the file again")

typedef struct parsing {
    kp_arena *arena;
    kp_text_index names; /* full ones, to their places in `named` */
    KP_VECTOR(kp_avro_node *) named;
    size_t most_weight;
    kp_error *error;
} parsing;

typedef enum key {
    TYPE,
    NAME,
    NAMESPACE,
    FIELDS,
    ITEMS,
    VALUES,
    SYMBOLS,
    SIZE,
    LOGICAL_TYPE,
    PRECISION,
    SCALE,
    ADJUST_TO_UTC,
    FIELD_ID,
    KEY_COUNT
} key;

/* The JSON of each; no `data` for one that is absent. */
typedef struct attributes {
    kp_text of[KEY_COUNT];
} attributes;

static bool is_json(kp_text value, char opening) {
    return value.size > 0 && value.data[0] == opening;
}

static bool is_word(kp_text text, const char *word) {
    return kp_text_equal(text, kp_text_of(word));
}

static kp_status read_attributes(const parsing *job, kp_text object, attributes *found) {
    static const char *const keys[KEY_COUNT] = {
        "type", "name",        "namespace", "fields", "items",         "values",  "symbols",
        "size", "logicalType", "precision", "scale",  "adjust-to-utc", "field-id"};
    *found = (attributes){0};
    if (!is_json(object, '{')) {
        return FAIL_MALFORMED(job->error, "a type or a field that is missing or malformed");
    }
    for (kp_json_walk walk = {.rest = object}; kp_json_next(&walk);) {
        const kp_text name = kp_json_content(walk.name, job->arena);
        KP_TRY_ALLOC(name.data, job->error);
        for (size_t index = 0; index < KEY_COUNT; index++) {
            found->of[index] = is_word(name, keys[index]) ? walk.value : found->of[index];
        }
    }
    return KP_OK;
}

/* `otherwise` when it is absent, or no int. Some writers put numbers in quotes. */
static int int_of(kp_text value, int otherwise) {
    kp_int128 number = 0;
    value = is_json(value, '"') ? (kp_text){value.data + 1, value.size - 2} : value;
    return value.data != NULL && kp_parse(&KP_TYPE(INT), value, &number) ? (int)number : otherwise;
}

static kp_status read_string(const parsing *job, kp_text value, kp_text *text) {
    if (!is_json(value, '"')) {
        return FAIL_MALFORMED(job->error, "a name that is missing or is no string");
    }
    *text = kp_json_content(value, job->arena);
    text->data = text->data != NULL ? kp_arena_text(job->arena, *text) : NULL;
    KP_TRY_ALLOC(text->data, job->error);
    return KP_OK;
}

static size_t count_items(kp_text array) {
    size_t count = 0;
    for (kp_json_walk walk = {.rest = array}; kp_json_next(&walk);) {
        count++;
    }
    return count;
}

/* ---- Scalars ---- */

static const kp_avro_node primitives[] = {
    {KP_AVRO_NULL, {.kind = KP_TYPE_NULL}, .size = 0},
    {KP_AVRO_BOOLEAN, {.kind = KP_TYPE_BOOLEAN}, .size = 1},
    {KP_AVRO_INT, {.kind = KP_TYPE_INT}, .size = KP_AVRO_VARYING},
    {KP_AVRO_LONG, {.kind = KP_TYPE_BIGINT}, .size = KP_AVRO_VARYING},
    {KP_AVRO_FLOAT, {.kind = KP_TYPE_FLOAT}, .size = sizeof(float)},
    {KP_AVRO_DOUBLE, {.kind = KP_TYPE_DOUBLE}, .size = sizeof(double)},
    {KP_AVRO_BYTES, {.kind = KP_TYPE_BINARY}, .size = KP_AVRO_VARYING},
    {KP_AVRO_STRING, {.kind = KP_TYPE_STRING}, .size = KP_AVRO_VARYING},
};

/* KP_AVRO_RECURSION for any other word. */
static kp_avro_kind kind_named(kp_text word) {
    static const char *const words[] = {"null",   "boolean", "int",    "long",  "float",
                                        "double", "bytes",   "string", "fixed", "enum",
                                        "array",  "map",     "record"};
    for (size_t index = 0; index < KP_COUNT(words); index++) {
        if (is_word(word, words[index])) {
            return (kp_avro_kind)index;
        }
    }
    return is_word(word, "error") ? KP_AVRO_RECORD : KP_AVRO_RECURSION;
}

static void apply_time_type(kp_avro_node *node, kp_text logical, bool is_local) {
    static const struct {
        const char *name;
        kp_type_kind kind;
        kp_unit unit;
    } times[] = {
        {"date", KP_TYPE_DATE, KP_MICROSECONDS},
        {"time-millis", KP_TYPE_TIME, KP_MILLISECONDS},
        {"time-micros", KP_TYPE_TIME, KP_MICROSECONDS},
        {"timestamp-millis", KP_TYPE_TIMESTAMP, KP_MILLISECONDS},
        {"timestamp-micros", KP_TYPE_TIMESTAMP, KP_MICROSECONDS},
        {"timestamp-nanos", KP_TYPE_TIMESTAMP, KP_NANOSECONDS},
        {"local-timestamp-millis", KP_TYPE_TIMESTAMP_NTZ, KP_MILLISECONDS},
        {"local-timestamp-micros", KP_TYPE_TIMESTAMP_NTZ, KP_MICROSECONDS},
        {"local-timestamp-nanos", KP_TYPE_TIMESTAMP_NTZ, KP_NANOSECONDS},
    };
    enum { INT_TYPES = 2 };
    for (size_t index = 0; index < KP_COUNT(times); index++) {
        if (is_word(logical, times[index].name) &&
            node->kind == (index < INT_TYPES ? KP_AVRO_INT : KP_AVRO_LONG)) {
            const bool is_instant = times[index].kind == KP_TYPE_TIMESTAMP;
            node->type =
                (kp_type){is_instant && is_local ? KP_TYPE_TIMESTAMP_NTZ : times[index].kind,
                          .unit = times[index].unit, .is_utc = is_instant && !is_local};
        }
    }
}

/* One that is unknown, or that doesn't suit the type, is ignored. A `uuid` that is a string stays
 * one, as in Spark. */
static kp_status apply_logical_type(const parsing *job, const attributes *own, kp_avro_node *node) {
    kp_text logical = {0};
    KP_TRY(is_json(own->of[LOGICAL_TYPE], '"') ? read_string(job, own->of[LOGICAL_TYPE], &logical)
                                               : KP_OK);
    const int precision = int_of(own->of[PRECISION], 0);
    if (node->type.kind != KP_TYPE_BINARY) {
        apply_time_type(node, logical,
                        is_word(own->of[ADJUST_TO_UTC], "false") ||
                            is_word(own->of[ADJUST_TO_UTC], "\"false\""));
    } else if (is_word(logical, "decimal")) {
        node->type = kp_stored_decimal_type(KP_MAX(precision, 0),
                                            KP_MAX(int_of(own->of[SCALE], 0), -INT32_MAX));
    } else if (is_word(logical, "uuid") && node->size == UUID_SIZE) {
        node->type = KP_TYPE(UUID);
    } else if (is_word(logical, "duration") && node->size == DURATION_SIZE) {
        node->type = KP_TYPE(CALENDAR_INTERVAL);
    } else if (is_word(logical, "big-decimal")) {
        node->type.incomparable = "a big-decimal, whose values each have their own scale,";
    }
    return KP_OK;
}

static kp_status read_symbols(const parsing *job, kp_text list, kp_avro_node *node) {
    if (!is_json(list, '[')) {
        return FAIL_MALFORMED(job->error, "an enum with no symbols");
    }
    kp_text *symbols = KP_NEW(job->arena, kp_text, count_items(list));
    KP_TRY_ALLOC(symbols, job->error);
    for (kp_json_walk walk = {.rest = list}; kp_json_next(&walk);) {
        KP_TRY(read_string(job, walk.value, &symbols[node->count++]));
    }
    node->symbols = symbols;
    node->type = KP_TYPE(STRING);
    return KP_OK;
}

/* ---- Names ---- */

/* Where a type is written. */
typedef struct scope {
    kp_text space;
    size_t depth;
} scope;

static kp_status qualify(const parsing *job, kp_text space, kp_text *name) {
    if (space.size > 0 && memchr(name->data, '.', name->size) == NULL) {
        const char *full =
            kp_arena_printf(job->arena, "%.*s.%s", (int)space.size, space.data, name->data);
        KP_TRY_ALLOC(full, job->error);
        *name = kp_text_of(full);
    }
    return KP_OK;
}

/* Sets `within` to the namespace of the types that it holds. */
static kp_status define(parsing *job, const attributes *own, kp_avro_node *node, scope *within) {
    kp_text name;
    KP_TRY(read_string(job, own->of[NAME], &name));
    KP_TRY(is_json(own->of[NAMESPACE], '"') ? read_string(job, own->of[NAMESPACE], &within->space)
                                            : KP_OK);
    KP_TRY(qualify(job, within->space, &name));
    node->name = name;
    const char *dot = memrchr(name.data, '.', name.size);
    within->space = (kp_text){name.data, dot != NULL ? (size_t)(dot - name.data) : 0};
    size_t *place = kp_text_index_at(&job->names, name);
    KP_TRY_ALLOC(place != NULL && KP_PUSH(job->named, node), job->error);
    *place = job->named.count - 1;
    return KP_OK;
}

/* `fresh` is used for a record that is not finished, and so lies within itself. */
static kp_status refer(const parsing *job, kp_text name, scope at, kp_avro_node *fresh,
                       const kp_avro_node **node) {
    kp_text full = name;
    KP_TRY(qualify(job, at.space, &full));
    size_t place = kp_text_index_find(&job->names, full);
    place = place != KP_NOT_INDEXED ? place : kp_text_index_find(&job->names, name);
    if (place >= job->named.count) {
        return FAIL_SCHEMA(job->error,
                           "uses the type '%.80s' and doesn't define it; write the file again",
                           name.data);
    }
    *node = job->named.items[place];
    if ((*node)->weight == 0) {
        *fresh = (kp_avro_node){
            KP_AVRO_RECURSION, {KP_TYPE_STRING, .incomparable = "a record within itself"},
            KP_AVRO_VARYING,   KP_COPY(job->arena, node, 1, 0),
            .count = 1,        .weight = 1};
        KP_TRY_ALLOC(fresh->children, job->error);
        *node = fresh;
    }
    return KP_OK;
}

/* ---- Types that hold others ---- */

static kp_status read_node(parsing *job, kp_text json, scope at, const kp_avro_node **node);

static kp_status make_room(const parsing *job, kp_avro_node *node, kp_type_kind kind, size_t count,
                           kp_type **members) {
    *members = KP_NEW(job->arena, kp_type, count);
    node->children = KP_NEW(job->arena, const kp_avro_node *, count);
    KP_TRY_ALLOC(*members && node->children, job->error);
    node->type = (kp_type){kind, .members = *members, .member_count = count};
    return KP_OK;
}

static kp_status read_collection(parsing *job, kp_text item, scope at, kp_avro_node *node) {
    const bool is_map = node->kind == KP_AVRO_MAP;
    kp_type *members = NULL;
    KP_TRY(make_room(job, node, is_map ? KP_TYPE_MAP : KP_TYPE_ARRAY, is_map ? 2 : 1, &members));
    KP_TRY(read_node(job, item, at, &node->children[node->count++]));
    members[0] = KP_TYPE(STRING);
    members[is_map] = node->children[0]->type;
    return KP_OK;
}

static kp_status read_fields(parsing *job, kp_text list, scope at, kp_avro_node *node) {
    if (!is_json(list, '[')) {
        return FAIL_MALFORMED(job->error, "a record with no list of fields");
    }
    kp_type *members = NULL;
    KP_TRY(make_room(job, node, KP_TYPE_STRUCT, count_items(list), &members));
    node->size = 0;
    for (kp_json_walk walk = {.rest = list}; kp_json_next(&walk); node->count++) {
        attributes field;
        kp_text name;
        KP_TRY(read_attributes(job, walk.value, &field));
        KP_TRY(read_string(job, field.of[NAME], &name));
        KP_TRY(read_node(job, field.of[TYPE], at, &node->children[node->count]));
        const kp_avro_node *child = node->children[node->count];
        members[node->count] = child->type;
        members[node->count].name = name.data;
        members[node->count].field_id = int_of(field.of[FIELD_ID], 0);
        if (__builtin_add_overflow(node->size, child->size, &node->size)) {
            node->size = KP_AVRO_VARYING;
        }
    }
    return KP_OK;
}

static bool are_kinds(const kp_type *pair, kp_type_kind narrow, kp_type_kind wide) {
    return KP_MIN(pair[0].kind, pair[1].kind) == narrow &&
           KP_MAX(pair[0].kind, pair[1].kind) == wide;
}

static kp_status read_union(parsing *job, kp_text list, scope at, kp_avro_node *node) {
    kp_type *members = NULL;
    KP_TRY(make_room(job, node, KP_TYPE_STRUCT, count_items(list), &members));
    size_t count = 0;
    for (kp_json_walk walk = {.rest = list}; kp_json_next(&walk); node->count++) {
        KP_TRY(read_node(job, walk.value, at, &node->children[node->count]));
        if (node->children[node->count]->kind != KP_AVRO_NULL) {
            members[count++] = node->children[node->count]->type;
        }
    }
    node->type.member_count = count;
    if (count < 2) {
        node->type = count == 1 ? members[0] : KP_TYPE(NULL);
    } else if (count == 2 && (are_kinds(members, KP_TYPE_INT, KP_TYPE_BIGINT) ||
                              are_kinds(members, KP_TYPE_FLOAT, KP_TYPE_DOUBLE))) {
        node->type = (kp_type){.kind = KP_MAX(members[0].kind, members[1].kind)};
    } else {
        node->has_choice = true;
        for (size_t index = 0; index < count; index++) {
            members[index].name = kp_arena_printf(job->arena, "member%zu", index);
            KP_TRY_ALLOC(members[index].name, job->error);
        }
    }
    return KP_OK;
}

static kp_status read_defined(parsing *job, const attributes *own, scope at, kp_avro_node *node) {
    if (node->kind == KP_AVRO_ARRAY || node->kind == KP_AVRO_MAP) {
        return read_collection(job, own->of[node->kind == KP_AVRO_MAP ? VALUES : ITEMS], at, node);
    }
    if (node->kind < KP_COUNT(primitives)) {
        *node = primitives[node->kind];
        return apply_logical_type(job, own, node);
    }
    KP_TRY(define(job, own, node, &at));
    if (node->kind != KP_AVRO_FIXED) {
        return node->kind == KP_AVRO_ENUM ? read_symbols(job, own->of[SYMBOLS], node)
                                          : read_fields(job, own->of[FIELDS], at, node);
    }
    const int size = int_of(own->of[SIZE], -1);
    node->size = (size_t)size;
    node->type = KP_TYPE(BINARY);
    return size >= 0 ? apply_logical_type(job, own, node)
                     : FAIL_MALFORMED(job->error, "a fixed type with no size");
}

static kp_status refuse_depth(const parsing *job) {
    return FAIL_SCHEMA(job->error, "is nested more than %d deep; write flatter records", DEEPEST);
}

/* Names let a short text describe a type that is vast, or very deep. */
static kp_status weigh(const parsing *job, kp_avro_node *node) {
    node->weight = 1;
    for (size_t index = 0; node->children != NULL && index < node->count; index++) {
        node->weight += node->children[index]->weight;
        node->height = KP_MAX(node->height, node->children[index]->height + 1);
        if (node->weight > job->most_weight) {
            return KP_FAIL_LIMIT(job->error, "a schema this large", "");
        }
    }
    return node->height <= DEEPEST ? KP_OK : refuse_depth(job);
}

static kp_status read_node(parsing *job, kp_text json, scope at, const kp_avro_node **node) {
    if (++at.depth > DEEPEST) {
        return refuse_depth(job);
    }
    kp_avro_node *made = KP_NEW(job->arena, kp_avro_node, 1);
    KP_TRY_ALLOC(made, job->error);
    *made = (kp_avro_node){KP_AVRO_UNION, .size = KP_AVRO_VARYING};
    *node = made;
    if (is_json(json, '[')) {
        KP_TRY(read_union(job, json, at, made));
        return weigh(job, made);
    }
    attributes own = {.of[TYPE] = json};
    KP_TRY(is_json(json, '"') ? KP_OK : read_attributes(job, json, &own));
    if (!is_json(own.of[TYPE], '"')) {
        return read_node(job, own.of[TYPE], at, node);
    }
    kp_text word;
    KP_TRY(read_string(job, own.of[TYPE], &word));
    made->kind = kind_named(word);
    if (made->kind == KP_AVRO_RECURSION ||
        (is_json(json, '"') && made->kind >= KP_COUNT(primitives))) {
        return refer(job, word, at, made, node);
    }
    KP_TRY(read_defined(job, &own, at, made));
    return weigh(job, made);
}

static kp_status wrap_in_record(const parsing *job, const kp_avro_node **root) {
    kp_avro_node *record = KP_NEW(job->arena, kp_avro_node, 1);
    KP_TRY_ALLOC(record, job->error);
    *record = (kp_avro_node){KP_AVRO_RECORD, .size = (*root)->size, .count = 1};
    kp_type *member = NULL;
    KP_TRY(make_room(job, record, KP_TYPE_STRUCT, 1, &member));
    record->children[0] = *root;
    *member = (*root)->type;
    member->name = "value";
    *root = record;
    return KP_OK;
}

static kp_status read_root(parsing *job, kp_text json, const kp_avro_node **root) {
    /* Old writers left the text of a `doc` in their own encoding. */
    json = kp_arena_valid_text(job->arena, kp_text_trim(json));
    KP_TRY_ALLOC(json.data, job->error);
    kp_json_parser parser = {0};
    const kp_status status = kp_json_parse(&parser, json);
    kp_json_parser_free(&parser);
    KP_TRY_ALLOC(status != KP_ERROR_MEMORY, job->error);
    if (status != KP_OK) {
        return FAIL_SCHEMA(job->error, "is not JSON; write the file again");
    }
    KP_TRY(read_node(job, json, (scope){0}, root));
    return (*root)->type.kind == KP_TYPE_STRUCT ? KP_OK : wrap_in_record(job, root);
}

kp_status kp_avro_schema_read(kp_text json, size_t memory_limit, kp_arena *arena,
                              const kp_avro_node **root, kp_error *error) {
    /* Each use of a field copies its type. */
    enum { COPIES = 8 };
    parsing job = {arena, .most_weight = memory_limit / COPIES / sizeof(kp_type), .error = error};
    const size_t most = arena->most;
    arena->most = kp_arena_size(arena) + memory_limit;
    const kp_status status = read_root(&job, json, root);
    arena->most = most;
    kp_text_index_free(&job.names);
    free((void *)job.named.items);
    return arena->is_over ? KP_FAIL_LIMIT(error, "a schema this large", "") : status;
}
