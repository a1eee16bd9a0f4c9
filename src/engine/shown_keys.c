#include "engine/shown_keys.h"

#include "base/json_out.h"

bool kp_shown_keys_select(const kp_task *task, kp_fetch *rows) {
    const kp_task_input *own = &task->own;
    bool is_selected = kp_fetch_select(rows, kp_task_input_any_field(own), KP_FORM_DISPLAY);
    for (size_t part = 0; is_selected && part < own->shape.part_count; part++) {
        is_selected =
            kp_is_computed(own, part) || kp_fetch_select(rows, own->fields[part], KP_FORM_DISPLAY);
    }
    return is_selected;
}

kp_status kp_shown_keys_read(kp_shown_keys *keys, const kp_row_set *rows, kp_error *error) {
    kp_task *task = keys->task;
    keys->computed = (kp_fetch){task->engine, task->own.source, .parts = &task->own};
    return kp_fetch_read(&keys->computed, rows, error);
}

const kp_text *kp_shown_parts(const kp_shown_keys *keys, kp_row_id row) {
    const kp_task_input *own = &keys->task->own;
    if (own->expressions != NULL) {
        return kp_fetch_row(&keys->computed, row)->cells;
    }
    const kp_text *cells = kp_fetch_row(keys->rows, row)->cells;
    kp_text *parts = KP_NEW(&keys->task->engine->report->arena, kp_text, own->shape.part_count);
    for (size_t part = 0; parts != NULL && part < own->shape.part_count; part++) {
        parts[part] = kp_fetch_cell(keys->rows, cells, own->fields[part], KP_FORM_DISPLAY);
    }
    return parts;
}

static kp_text object_of(const kp_task_input *own, const kp_text *parts, size_t field,
                         kp_arena *arena) {
    kp_buffer out = {0};
    kp_buffer_add(&out, "{");
    for (size_t part = own->firsts[field]; part < own->firsts[field + 1]; part++) {
        kp_json_put_name(&out, own->names[part]);
        kp_json_put_text(&out, parts[part]);
    }
    kp_buffer_add(&out, "}");
    const size_t size = out.size;
    return (kp_text){kp_arena_take(arena, &out), size};
}

const kp_text *kp_shown_key(const kp_shown_keys *keys, const kp_text *parts) {
    const kp_task_input *own = &keys->task->own;
    const kp_check *check = &keys->task->result->check;
    kp_arena *arena = &keys->task->engine->report->arena;
    if (parts == NULL || own->is_star == NULL) {
        return parts;
    }
    kp_text *key = KP_NEW(arena, kp_text, check->field_count);
    for (size_t field = 0; key != NULL && field < check->field_count; field++) {
        key[field] =
            own->is_star[field] ? object_of(own, parts, field, arena) : parts[own->firsts[field]];
        key = own->is_star[field] && key[field].data == NULL ? NULL : key;
    }
    return key;
}

void kp_shown_keys_free(kp_shown_keys *keys) {
    kp_fetch_free(&keys->computed);
}
