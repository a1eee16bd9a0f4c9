#include "engine/index/definition.h"

#include "engine/index/segment.h"
#include "model/paths.h"
#include "value/key.h"

#include <limits.h>
#include <unicode/uchar.h>

static bool add_fields(const kp_expr_input *named, kp_fields *fields) {
    bool is_added = true;
    for (size_t slot = 0; is_added && named != NULL && slot < named->columns.count; slot++) {
        is_added = KP_PUSH(*fields, named->columns.items[slot]);
    }
    return is_added;
}

bool kp_index_fields(const kp_task_input *input, kp_fields *fields) {
    bool is_added = true;
    for (size_t part = 0; is_added && part < input->part_count; part++) {
        is_added = kp_is_computed(input, part) || KP_PUSH(*fields, input->fields[part]);
    }
    return is_added && add_fields(kp_key_operands(input), fields) &&
           add_fields(kp_filter_operands(input), fields);
}

/* It keeps tables that share a folder from removing each other's segments. A list of files that
 * grows, or a pattern that moves, is still the same table. */
static void add_home(kp_buffer *out, const kp_container *container) {
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%.*s", (int)strcspn(container->paths[0], "*?[{"),
                   container->paths[0]);
    const bool is_whole = strlen(path) == strlen(container->paths[0]) &&
                          (container->path_count == 1 || kp_is_folder(path));
    path[is_whole ? strlen(path) : (size_t)(kp_base_name(path) - path)] = '\0';
    char real[PATH_MAX];
    kp_stamp_add_string(out, realpath(path[0] != '\0' ? path : ".", real) != NULL ? real : path);
    kp_stamp_add_string(out, container->table);
}

static void add_reading(kp_buffer *out, const kp_source *source) {
    const kp_container *container = source->container;
    const kp_csv_options *csv = &container->csv;
    const uint64_t numbers[] = {(uint64_t)csv->quote,
                                (uint64_t)csv->escape,
                                csv->no_quote,
                                csv->no_header,
                                csv->skip_empty_rows,
                                csv->has_skip,
                                csv->skip,
                                csv->skip_footer,
                                csv->pad_short_rows,
                                container->allow_missing_columns,
                                container->readings,
                                container->null_value_count};
    kp_buffer_append(out, numbers, sizeof numbers);
    const char *const texts[] = {source->format->title, container->encoding, container->records,
                                 csv->delimiter, csv->comment};
    for (size_t index = 0; index < KP_COUNT(texts); index++) {
        kp_stamp_add_string(out, texts[index]);
    }
    for (size_t index = 0; index < container->null_value_count; index++) {
        kp_stamp_add_string(out, container->null_values[index]);
    }
}

static void add_expression(kp_buffer *out, const kp_engine *engine, const char *text,
                           const kp_expr_input *named) {
    kp_stamp_add_string(out, text);
    const size_t count = strstr(text, "{{") != NULL ? engine->options.variable_count : 0;
    kp_stamp_add_number(out, count);
    for (size_t index = 0; index < count; index++) {
        kp_stamp_add_string(out, engine->options.variables[index]);
    }
    for (size_t slot = 0; slot < named->columns.count; slot++) {
        kp_stamp_add_type(out, &named->columns.items[slot]->type);
    }
}

static void add_key(kp_buffer *out, const kp_engine *engine, const kp_task_input *input) {
    const kp_key_shape *shape = &input->shape;
    const uint64_t numbers[] = {input->part_count, shape->normalize, shape->nulls,
                                shape->compares_sets, shape->dropped_bits};
    kp_buffer_append(out, numbers, sizeof numbers);
    for (size_t part = 0; part < input->part_count; part++) {
        const kp_derivation *steps = input->derivations[part];
        kp_stamp_add_number(out, shape->parts[part].kind);
        kp_stamp_add_type(out, steps != NULL ? steps->parsed : NULL);
        kp_stamp_add_type(out, steps != NULL ? steps->conversion.to : NULL);
        kp_stamp_add_number(out, kp_is_computed(input, part));
        kp_stamp_add_number(out, input->may_be_whole != NULL && input->may_be_whole[part]);
        if (steps != NULL && steps->tree != NULL) {
            add_expression(out, engine, steps->text, &input->expressions->input);
        }
    }
}

bool kp_index_definition(const kp_engine *engine, const kp_task_input *input, kp_fields fields,
                         kp_stamp *definition) {
    kp_buffer out = {0};
    UVersionInfo unicode;
    u_getUnicodeVersion(unicode);
    kp_buffer_append(&out, unicode, sizeof unicode);
    kp_stamp_add_number(&out, KP_INDEX_VERSION);
    kp_stamp_add_number(&out, KP_KEY_ENCODING_VERSION);
    kp_stamp_add_string(&out, kp_version());
    add_home(&out, input->source->container);
    add_reading(&out, input->source);
    add_key(&out, engine, input);
    kp_stamp_add_number(&out, fields.count);
    for (size_t index = 0; index < fields.count; index++) {
        const kp_field *field = fields.items[index];
        kp_stamp_add_string(&out, field->name);
        kp_stamp_add_type(&out, field->stored_type);
        kp_stamp_add_type(&out, field->declared != NULL ? &field->declared->type : NULL);
        kp_stamp_add_number(&out, field->declared != NULL && field->declared->is_lax);
    }
    if (input->filter != NULL) {
        add_expression(&out, engine, kp_row_filter_text(input->filter),
                       kp_row_filter_input(input->filter));
    }
    const bool is_made = !out.failed;
    *definition = is_made ? kp_stamp_of(&out) : (kp_stamp){0};
    kp_buffer_free(&out);
    return is_made;
}
