#include "engine/baseline/key_text.h"

#include "base/json_out.h"
#include "source/declared.h"
#include "value/key.h"
#include "value/nested.h"
#include "value/print.h"

typedef struct member {
    kp_text name;
    kp_text item;
    const kp_type *type;
    const json_t *parsed; /* in place of `item` */
} member;

typedef KP_VECTOR(member) members;

static bool add_item(kp_buffer *out, kp_text item, const kp_type *type);

/* Any but a string. Only the mark of bytes, \x, needs an escape. */
static void add_scalar(kp_buffer *out, const kp_type *type, kp_text key) {
    kp_buffer_add(out,
                  type->kind == KP_TYPE_BINARY || type->kind == KP_TYPE_GEOMETRY ? "\"\\" : "\"");
    kp_print_scalar(out, type, kp_value_of_key(type, key), KP_STYLE_CANONICAL);
    kp_buffer_add_byte(out, '"');
}

/* A database sends all but integers and floats as its own text. SQLite's columns have no stored
 * type, whatever a filter has learnt of them. */
static void add_remote(kp_buffer *out, const kp_field *field, kp_text text) {
    static const kp_text utc = {"+00", 3};
    const kp_type_kind kind =
        field->stored_type != NULL ? field->stored_type->kind : KP_TYPE_STRING;
    if (kind == KP_TYPE_DECIMAL && memchr(text.data, '.', text.size) != NULL) {
        text = kp_without_last_zeros(text);
    } else if (kind == KP_TYPE_TIMESTAMP && text.size > utc.size &&
               kp_text_equal((kp_text){text.data + text.size - utc.size, utc.size}, utc)) {
        text.size -= utc.size;
    }
    kp_json_put_text(out, text);
}

static int order_members(const void *a, const void *b) {
    return kp_text_order(&((const member *)a)->name, &((const member *)b)->name);
}

/* By name, since files may order a struct's members differently. Frees the list. */
static bool add_object(kp_buffer *out, members list) {
    KP_SORT(list, order_members);
    bool is_spelled = true;
    kp_buffer_add_byte(out, '{');
    for (size_t index = 0; is_spelled && index < list.count; index++) {
        const member *next = &list.items[index];
        kp_buffer_add(out, index > 0 ? ", " : "");
        kp_json_put_text(out, next->name);
        kp_buffer_add(out, ": ");
        is_spelled = (index == 0 || !kp_text_equal(next->name, next[-1].name)) &&
                     memchr(next->name.data, '\0', next->name.size) == NULL &&
                     (next->parsed != NULL ? kp_key_text_add_parsed(out, next->parsed)
                                           : add_item(out, next->item, next->type));
    }
    kp_buffer_add_byte(out, '}');
    free(list.items);
    return is_spelled;
}

/* NULL members are left out, as they are from JSON's keys. Without a type, it is one of those. */
static bool add_record(kp_buffer *out, kp_text body, const kp_type *type) {
    members list = {0};
    for (size_t index = 0; body.size > 0 && !out->failed; index++) {
        member next = {.item = kp_item_take(&body)};
        if (type != NULL) {
            next.type = &type->members[index];
            next.name = kp_text_of(next.type->name);
        } else {
            next.item = kp_item_body(next.item);
            next.name = kp_item_body(kp_item_take(&next.item));
        }
        out->failed = kp_item_tag_of(next.item) != KP_ITEM_NULL && !KP_PUSH(list, next);
    }
    return add_object(out, list);
}

static bool add_pair(kp_buffer *out, kp_text entry, const kp_type *map) {
    kp_text body = kp_item_body(entry);
    kp_buffer_add_byte(out, '[');
    bool is_spelled = add_item(out, kp_item_take(&body), &map->members[0]);
    kp_buffer_add(out, ", ");
    is_spelled = is_spelled && add_item(out, body, &map->members[1]);
    kp_buffer_add_byte(out, ']');
    return is_spelled;
}

/* An array, or a map as an array of pairs. */
static bool add_array(kp_buffer *out, kp_text body, const kp_type *type) {
    bool is_spelled = true;
    kp_buffer_add_byte(out, '[');
    while (is_spelled && body.size > 0) {
        const kp_text item = kp_item_take(&body);
        is_spelled = type != NULL && type->kind == KP_TYPE_MAP
                         ? add_pair(out, item, type)
                         : add_item(out, item, type != NULL ? type->members : NULL);
        kp_buffer_add(out, body.size > 0 ? ", " : "");
    }
    kp_buffer_add_byte(out, ']');
    return is_spelled;
}

static bool add_item(kp_buffer *out, kp_text item, const kp_type *type) {
    const kp_item_tag tag = kp_item_tag_of(item);
    const kp_text body = kp_item_body(item);
    if (kp_holds_items(tag)) {
        return tag == KP_ITEM_ARRAY || (type != NULL && type->kind == KP_TYPE_MAP)
                   ? add_array(out, body, type)
                   : add_record(out, body, type);
    }
    if (tag == KP_ITEM_BYTES) {
        add_scalar(out, type != NULL ? type : &KP_TYPE(BINARY), body);
    } else {
        kp_json_put_text(out, tag == KP_ITEM_TEXT ? body : (kp_text){0});
    }
    return true;
}

static bool add_part(kp_buffer *out, bool is_remote, const kp_field *field, kp_text bytes) {
    if (kp_is_nested(bytes) && field->kind == KP_KIND_TEXT) {
        const kp_type *type = field->stored_type;
        return add_item(out, kp_nested_item(bytes),
                        type != NULL && type->member_count > 0 ? type : NULL);
    }
    if (bytes.data != NULL && field->declared == NULL && is_remote &&
        field->kind != KP_KIND_FIXED) {
        add_remote(out, field, bytes);
    } else if (bytes.data == NULL || field->kind == KP_KIND_TEXT) {
        kp_json_put_text(out, bytes);
    } else {
        const kp_type type = field->declared != NULL ? kp_in_nanoseconds(field->declared->type)
                             : is_remote             ? field->type
                                                     : *field->stored_type;
        add_scalar(out, &type, bytes);
    }
    return true;
}

bool kp_key_text_add(kp_buffer *out, const kp_task_input *input, const kp_keys *keys, size_t row) {
    const kp_field *const *fields = input->fields;
    bool is_spelled = true;
    for (size_t index = 0; is_spelled && index < keys->shape->part_count; index++) {
        const kp_column *part = &keys->parts.items[index];
        const kp_text bytes = kp_column_is_null(part, row) ? (kp_text){0}
                              : fields[index]->kind == KP_KIND_FIXED
                                  ? (kp_text){(const char *)&part->numbers[row], sizeof(int64_t)}
                                  : part->texts[row];
        kp_buffer_add(out, index > 0 ? ", " : "[");
        is_spelled = add_part(out, input->source->remote != NULL && !kp_is_computed(input, index),
                              fields[index], bytes);
    }
    kp_buffer_add_byte(out, ']');
    return is_spelled;
}

bool kp_key_text_add_parsed(kp_buffer *out, const json_t *key) {
    if (json_is_object(key)) {
        members list = {0};
        const char *name = NULL;
        json_t *value = NULL;
        json_object_foreach((json_t *)key, name, value) {
            out->failed |= !KP_PUSH(list, (member){kp_text_of(name), .parsed = value});
        }
        return add_object(out, list);
    }
    if (!json_is_array(key)) {
        kp_json_put_text(out, (kp_text){json_string_value(key), json_string_length(key)});
        return json_is_string(key) || json_is_null(key);
    }
    bool is_spelled = true;
    kp_buffer_add_byte(out, '[');
    for (size_t index = 0; is_spelled && index < json_array_size(key); index++) {
        kp_buffer_add(out, index > 0 ? ", " : "");
        is_spelled = kp_key_text_add_parsed(out, json_array_get(key, index));
    }
    kp_buffer_add_byte(out, ']');
    return is_spelled;
}
