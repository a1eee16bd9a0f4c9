#include "formats/json/types.h"

#include "formats/json/paths.h"
#include "value/parse.h"
#include "value/take.h"

enum { DEEPEST = 200, MOST_MEMBERS = 1000, BIGINT_DIGITS = 19 };

/* ---- Inferring ---- */

void kp_json_shape_free(kp_json_shape *shape) {
    for (size_t index = 0; index < shape->members.count; index++) {
        kp_json_shape_free(&shape->members.items[index]);
    }
    free(shape->members.items);
    *shape = (kp_json_shape){.name = shape->name};
}

static void become(kp_json_shape *shape, kp_type_kind kind) {
    kp_json_shape_free(shape);
    shape->is_known = true;
    shape->kind = kind;
}

static kp_type_kind common_kind(kp_type_kind a, kp_type_kind b) {
    const kp_type low = {.kind = KP_MIN(a, b)};
    const kp_type high = {.kind = KP_MAX(a, b)};
    if (a == b || (kp_is_collection(low) && high.kind == KP_TYPE_OPAQUE)) {
        return high.kind;
    }
    if (!kp_is_number(low) || !kp_is_number(high)) {
        return KP_TYPE_STRING;
    }
    return a == KP_TYPE_DOUBLE || b == KP_TYPE_DOUBLE ? KP_TYPE_DOUBLE : KP_TYPE_DECIMAL;
}

static void widen(kp_json_shape *shape, kp_type_kind kind, int digits) {
    digits = KP_MAX(digits, shape->digits);
    if (!shape->is_known || shape->kind != kind) {
        const kp_type_kind common = shape->is_known ? common_kind(shape->kind, kind) : kind;
        become(shape, common);
    }
    shape->digits = digits;
}

/* The member with this name, which is added if it is new. NULL when out of memory. */
static kp_json_shape *member_of(kp_json_shape *shape, kp_text name, kp_arena *arena) {
    const size_t low = KP_BISECT(at, shape->members.count,
                                 kp_text_order(&shape->members.items[at].name, &name) < 0);
    if (low < shape->members.count && kp_text_equal(shape->members.items[low].name, name)) {
        return &shape->members.items[low];
    }
    name.data = kp_arena_text(arena, name);
    if (name.data == NULL || !KP_RESERVE(shape->members, shape->members.count + 1)) {
        return NULL;
    }
    kp_json_shape *member = &shape->members.items[low];
    memmove(member + 1, member, (shape->members.count++ - low) * sizeof *member);
    *member = (kp_json_shape){.name = name};
    return member;
}

static bool has_members(kp_json_shape *shape) {
    if (shape->members.count > MOST_MEMBERS) {
        become(shape, KP_TYPE_OPAQUE);
    }
    return shape->kind == KP_TYPE_ARRAY || shape->kind == KP_TYPE_STRUCT;
}

static void add_number(kp_json_shape *shape, kp_text number) {
    const size_t sign = number.data[0] == '-';
    const size_t digits = kp_count_digits((kp_text){number.data + sign, number.size - sign});
    if (sign + digits < number.size || digits > KP_MOST_PRECISION) {
        widen(shape, KP_TYPE_DOUBLE, 0);
    } else if (digits < BIGINT_DIGITS || kp_parse(&KP_TYPE(BIGINT), number, &(kp_int128){0})) {
        widen(shape, KP_TYPE_BIGINT, BIGINT_DIGITS + 1); /* as Spark makes a decimal of it */
    } else {
        widen(shape, KP_TYPE_DECIMAL, (int)digits);
    }
}

static bool add_value(kp_json_shape *shape, kp_text value, int depth, kp_arena *arena) {
    const char first = value.data[0];
    if (kp_json_is_null(value) || (first == '"' && value.size == 2)) {
        return true;
    }
    if (first == '"' || first == 't' || first == 'f') {
        widen(shape, first == '"' ? KP_TYPE_STRING : KP_TYPE_BOOLEAN, 0);
        return true;
    }
    if (first != '[' && first != '{') {
        add_number(shape, value);
        return true;
    }
    const kp_type_kind kind = first == '[' ? KP_TYPE_ARRAY : KP_TYPE_STRUCT;
    widen(shape, depth < DEEPEST ? kind : KP_TYPE_OPAQUE, 0);
    kp_arena names = {0};
    bool added = true;
    for (kp_json_walk walk = {.rest = value}; added && has_members(shape) && kp_json_next(&walk);) {
        const kp_text name = first == '{' ? kp_json_content(walk.name, &names) : kp_text_of("");
        kp_json_shape *member = name.data != NULL ? member_of(shape, name, arena) : NULL;
        added = member != NULL && add_value(member, walk.value, depth + 1, arena);
    }
    kp_arena_free(&names);
    return added;
}

bool kp_json_shape_add(kp_json_shape *shape, kp_text value, kp_arena *arena) {
    return add_value(shape, value, 0, arena);
}

bool kp_json_shape_merge(kp_json_shape *shape, const kp_json_shape *other, kp_arena *arena) {
    if (!other->is_known) {
        return true;
    }
    widen(shape, other->kind, other->digits);
    for (size_t index = 0; has_members(shape) && index < other->members.count; index++) {
        const kp_json_shape *added = &other->members.items[index];
        kp_json_shape *member = member_of(shape, added->name, arena);
        if (member == NULL || !kp_json_shape_merge(member, added, arena)) {
            return false;
        }
    }
    return true;
}

bool kp_json_shape_type(const kp_json_shape *shape, kp_arena *arena, kp_type *type) {
    *type = (kp_type){.kind = shape->is_known ? shape->kind : KP_TYPE_STRING};
    if (type->kind == KP_TYPE_DECIMAL) {
        type->precision = shape->digits;
    } else if (type->kind == KP_TYPE_STRUCT && shape->members.count == 0) {
        type->kind = KP_TYPE_OPAQUE; /* Spark leaves it out of the schema */
    }
    if (!kp_is_collection(*type)) {
        return true;
    }
    type->member_count = KP_MAX(shape->members.count, 1);
    kp_type *members = KP_NEW(arena, kp_type, type->member_count);
    type->members = members;
    if (members == NULL) {
        return false;
    }
    members[0] = KP_TYPE(STRING);
    for (size_t index = 0; index < shape->members.count; index++) {
        const kp_json_shape *member = &shape->members.items[index];
        if (!kp_json_shape_type(member, arena, &members[index])) {
            return false;
        }
        if (type->kind == KP_TYPE_STRUCT) {
            members[index].name = kp_arena_text(arena, member->name);
            if (members[index].name == NULL) {
                return false;
            }
        }
    }
    return true;
}

/* ---- Reading ---- */

static kp_status misfit(kp_error *error) {
    return KP_FAIL(error, KP_ERROR_DATA,
                   "a value is out of the range of its type; correct it, or declare the field a "
                   "string with --type");
}

static kp_status read_array(const kp_type *type, kp_text text, kp_arena *arena, kp_value *value,
                            kp_error *error) {
    size_t count = 0;
    for (kp_json_walk walk = {.rest = text}; kp_json_next(&walk);) {
        count++;
    }
    kp_value *items = KP_NEW(arena, kp_value, count);
    KP_TRY_ALLOC(items, error);
    *value = (kp_value){.items = items, .count = count};
    for (kp_json_walk walk = {.rest = text}; kp_json_next(&walk);) {
        KP_TRY(kp_json_read_value(type->members, walk.value, arena, items++, error));
    }
    return KP_OK;
}

static int order_by_name(const void *name, const void *member) {
    const kp_text other = kp_text_of(((const kp_type *)member)->name);
    return kp_text_order(name, &other);
}

static kp_status read_struct(const kp_type *type, kp_text text, kp_arena *arena, kp_value *value,
                             kp_error *error) {
    kp_value *items = KP_NEW(arena, kp_value, type->member_count);
    bool *is_read = KP_NEW(arena, bool, type->member_count);
    KP_TRY_ALLOC(items && is_read, error);
    *value = (kp_value){.items = items, .count = type->member_count};
    for (size_t index = 0; index < type->member_count; index++) {
        items[index].is_null = true;
    }
    for (kp_json_walk walk = {.rest = text}; kp_json_next(&walk);) {
        const kp_text name = kp_json_content(walk.name, arena);
        KP_TRY_ALLOC(name.data, error);
        const kp_type *member =
            bsearch(&name, type->members, type->member_count, sizeof *member, order_by_name);
        if (member == NULL) {
            continue;
        }
        const size_t index = (size_t)(member - type->members);
        if (is_read[index]) {
            return kp_json_refuse_repeat(name, error);
        }
        is_read[index] = true;
        KP_TRY(kp_json_read_value(member, walk.value, arena, &items[index], error));
    }
    return KP_OK;
}

kp_status kp_json_read_value(const kp_type *type, kp_text text, kp_arena *arena, kp_value *value,
                             kp_error *error) {
    const char first = text.data[0];
    const bool is_empty = first == '"' && text.size == 2 && type->kind != KP_TYPE_STRING;
    *value = (kp_value){.is_null = is_empty || kp_json_is_null(text)};
    if (value->is_null || kp_storage_of(type) == KP_IN_NOTHING) {
        return KP_OK;
    }
    if (type->kind == KP_TYPE_STRING) {
        value->text = kp_json_content(text, arena);
        return value->text.data != NULL ? KP_OK : KP_FAIL_MEMORY(error);
    }
    if (type->kind == KP_TYPE_ARRAY) {
        return first == '[' ? read_array(type, text, arena, value, error) : misfit(error);
    }
    if (type->kind == KP_TYPE_STRUCT) {
        return first == '{' ? read_struct(type, text, arena, value, error) : misfit(error);
    }
    return kp_parse_printed(type, text, value) ? KP_OK : misfit(error);
}
