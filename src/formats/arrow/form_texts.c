/* Cells as text. A nested one is in JSON, or in DuckDB's notation: [1, 2], {'a': 1} or {key=1}. */
#include "base/json_out.h"
#include "formats/arrow/forms.h"
#include "formats/arrow/scalar_text.h"

#include <math.h>
#include <strings.h>

typedef struct notation {
    const char *null;
    const char *between;
    const char *after_name;
    const char *after_key;
    void (*add_name)(kp_buffer *out, kp_text name);
    void (*add_text)(kp_buffer *out, kp_text text);
} notation;

static void add_quoted(kp_buffer *out, kp_text text) {
    kp_buffer_add_byte(out, '\'');
    for (size_t at = 0; at < text.size; at++) {
        kp_buffer_append(out, "\\", text.data[at] == '\'' || text.data[at] == '\\');
        kp_buffer_add_byte(out, text.data[at]);
    }
    kp_buffer_add_byte(out, '\'');
}

static void add_quoted_if_unclear(kp_buffer *out, kp_text text) {
    static const char marks[] = "\"'(),:=[]{}";
    bool is_unclear =
        text.size == 0 || kp_text_trim(text).size < text.size ||
        (text.size == strlen("null") && strncasecmp(text.data, "null", text.size) == 0);
    for (size_t at = 0; !is_unclear && at < text.size; at++) {
        is_unclear = memchr(marks, text.data[at], sizeof marks - 1) != NULL;
    }
    if (is_unclear) {
        add_quoted(out, text);
    } else {
        kp_buffer_append(out, text.data, text.size);
    }
}

static const notation for_people = {"NULL", ", ", ": ", "=", add_quoted, add_quoted_if_unclear};
static const notation as_json = {"null", ",", ":", ":", kp_json_put_text, kp_json_put_text};

static bool needs_no_quotes(kp_arrow_cell cell) {
    const kp_sql_type *sql = &cell.type->sql;
    return cell.type->layout == KP_ARROW_REAL
               ? isfinite(kp_arrow_real(cell))
               : sql->id == DUCKDB_TYPE_BOOLEAN || kp_sql_type_is_number(sql);
}

/* A cell's own text is made at the end of the scratch, then taken out to be quoted. */
static void add_as_text(kp_arrow_reader *reader, kp_arrow_cell cell, const notation *style);

static void add_cell(kp_arrow_reader *reader, kp_arrow_cell cell, const notation *style);

static void add_struct(kp_arrow_reader *reader, kp_arrow_cell cell, const notation *style) {
    kp_buffer *out = &reader->scratch;
    kp_buffer_add_byte(out, '{');
    for (size_t member = 0; member < cell.type->member_count; member++) {
        kp_buffer_add(out, member > 0 ? style->between : "");
        style->add_name(out, kp_text_of(cell.type->members[member].sql.name));
        kp_buffer_add(out, style->after_name);
        add_cell(reader, kp_arrow_member(reader, cell, member), style);
    }
    kp_buffer_add_byte(out, '}');
}

static void add_elements(kp_arrow_reader *reader, kp_arrow_cell cell, const notation *style) {
    kp_buffer *out = &reader->scratch;
    const bool is_map = cell.type->sql.id == DUCKDB_TYPE_MAP;
    const kp_arrow_range range = kp_arrow_elements(reader, cell);
    kp_buffer_add(out, is_map ? "{" : "[");
    for (size_t index = 0; index < range.count; index++) {
        const kp_arrow_cell element = kp_arrow_element(reader, cell, range.first + index);
        kp_buffer_add(out, index > 0 ? style->between : "");
        if (is_map) {
            (style == &as_json ? add_as_text
                               : add_cell)(reader, kp_arrow_member(reader, element, 0), style);
            kp_buffer_add(out, style->after_key);
        }
        add_cell(reader, is_map ? kp_arrow_member(reader, element, 1) : element, style);
    }
    kp_buffer_add(out, is_map ? "}" : "]");
}

static void add_bare(kp_arrow_reader *reader, kp_arrow_cell cell, const notation *style) {
    if (cell.type == NULL) {
        kp_buffer_add(&reader->scratch, style->null);
    } else if (!kp_arrow_is_nested(cell.type)) {
        kp_arrow_add_scalar(reader, cell, &reader->scratch);
    } else {
        (cell.type->layout == KP_ARROW_STRUCT ? add_struct : add_elements)(reader, cell, style);
    }
}

static void add_as_text(kp_arrow_reader *reader, kp_arrow_cell cell, const notation *style) {
    kp_buffer *out = &reader->scratch;
    const size_t start = out->size;
    add_bare(reader, cell, &for_people);
    const kp_text bare = {kp_buffer_text(out).data + start, out->size - start};
    const char *copy = kp_arena_text(&reader->arena, bare);
    out->size = start;
    if (copy != NULL) {
        style->add_text(out, (kp_text){copy, bare.size});
    }
    out->failed |= copy == NULL;
}

static void add_cell(kp_arrow_reader *reader, kp_arrow_cell cell, const notation *style) {
    const bool is_bare =
        cell.type == NULL || kp_arrow_is_nested(cell.type) || needs_no_quotes(cell);
    (is_bare ? add_bare : add_as_text)(reader, cell, style);
}

kp_text kp_arrow_display(kp_arrow_reader *reader, kp_arrow_cell cell) {
    if (cell.type->is_text) {
        return kp_arrow_bytes(reader, cell);
    }
    add_bare(reader, cell, &for_people);
    return kp_arrow_keep_scratch(reader);
}

kp_text kp_arrow_json(kp_arrow_reader *reader, kp_arrow_cell cell) {
    add_cell(reader, cell, &as_json);
    return kp_arrow_keep_scratch(reader);
}
