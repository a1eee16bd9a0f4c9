#include "value/print.h"

#include "base/json_in.h"
#include "value/take.h"
#include "value/variant.h"

void kp_print_quoted(kp_buffer *out, kp_text text) {
    kp_buffer_add_byte(out, '\'');
    for (size_t at = 0; at < text.size; at++) {
        kp_buffer_append(out, "\\", text.data[at] == '\'' || text.data[at] == '\\');
        kp_buffer_add_byte(out, text.data[at]);
    }
    kp_buffer_add_byte(out, '\'');
}

/* With the short escapes, which the reports' JSON doesn't use. */
static void add_json_string(kp_buffer *out, kp_text text) {
    kp_buffer_add_byte(out, '"');
    for (size_t at = 0; at < text.size; at++) {
        const unsigned char byte = (unsigned char)text.data[at];
        if (byte < ' ' || byte == '"' || byte == '\\') {
            kp_json_add_character(out, byte);
        } else {
            kp_buffer_add_byte(out, (char)byte);
        }
    }
    kp_buffer_add_byte(out, '"');
}

static bool is_unclear(kp_text text) {
    bool unclear =
        text.size == 0 || kp_text_trim(text).size < text.size || kp_is_word(text, "null");
    for (size_t at = 0; !unclear && at < text.size; at++) {
        unclear = kp_is_one_of(text.data[at], "\"'(),:=[]{}");
    }
    return unclear;
}

/* Adds the value's display, in quotes where a collection of this style needs them. */
static void add_as_text(kp_buffer *out, const kp_type *type, kp_value value, kp_style style) {
    kp_buffer printed = {.most = out->most};
    if (!kp_is_string(*type) || value.is_null) {
        kp_print(&printed, type, value, KP_STYLE_DISPLAY);
        value.text = kp_buffer_text(&printed);
    }
    if (style == KP_STYLE_JSON) {
        add_json_string(out, value.text);
    } else if (is_unclear(value.text)) {
        kp_print_quoted(out, value.text);
    } else {
        kp_buffer_append(out, value.text.data, value.text.size);
    }
    out->failed |= printed.failed;
    out->is_over |= printed.is_over;
    kp_buffer_free(&printed);
}

void kp_print_item(kp_buffer *out, const kp_type *type, kp_value value, kp_style style) {
    const bool is_bare = value.is_null || (kp_is_collection(*type) && !kp_is_variant(type)) ||
                         kp_is_number(*type) || type->kind == KP_TYPE_BOOLEAN ||
                         type->kind == KP_TYPE_DURATION;
    (is_bare ? kp_print : add_as_text)(out, type, value, style);
}

void kp_print(kp_buffer *out, const kp_type *type, kp_value value, kp_style style) {
    const bool is_json = style == KP_STYLE_JSON;
    if (value.is_null) {
        kp_buffer_add(out, is_json ? "null" : "NULL");
        return;
    }
    if (!kp_is_collection(*type)) {
        kp_print_scalar(out, type, value, style);
        return;
    }
    if (kp_is_variant(type) && !is_json && kp_variant_add_text(out, type, value)) {
        return;
    }
    kp_buffer_add(out, type->kind == KP_TYPE_ARRAY ? "[" : "{");
    for (size_t index = 0; index < value.count && !out->failed; index++) {
        kp_buffer_add(out, index == 0 ? "" : is_json ? "," : ", ");
        if (type->kind == KP_TYPE_STRUCT) {
            (is_json ? add_json_string : kp_print_quoted)(out,
                                                          kp_text_of(type->members[index].name));
            kp_buffer_add(out, is_json ? ":" : ": ");
        } else if (type->kind == KP_TYPE_MAP) {
            (is_json ? add_as_text : kp_print_item)(out, type->members, value.items[index++],
                                                    style);
            kp_buffer_add(out, is_json ? ":" : "=");
        }
        kp_print_item(out, &type->members[index % type->member_count], value.items[index], style);
    }
    kp_buffer_add(out, type->kind == KP_TYPE_ARRAY ? "]" : "}");
}

kp_text kp_printed(const kp_type *type, kp_value value, kp_style style, kp_workspace *space) {
    kp_buffer *out = &space->scratch;
    out->size = 0;
    kp_print(out, type, value, style);
    return (kp_text){out->failed ? NULL : kp_arena_text(&space->arena, kp_buffer_text(out)),
                     out->size};
}
