#include "engine/history_doubts.h"

#include "source/files.h"
#include "source/names.h"
#include "source/partitions.h"
#include "sql/remote.h"
#include "value/widen.h"

static bool is_text(kp_type type) {
    return kp_is_string(type) || type.kind == KP_TYPE_NULL;
}

/* ---- Fields as they are ---- */

static kp_status watch_part(kp_task *task, size_t part, kp_error *error) {
    const size_t count = kp_task_input_count(task);
    for (size_t place = 0; place < count; place++) {
        const kp_task_input *input = kp_task_input_at(task, place);
        if (kp_is_computed(input, part) != kp_is_computed(&task->own, part)) {
            const bool is_own = kp_is_computed(&task->own, part);
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "'%s' is a field of %s, but %s has none of that name; give it one, or "
                           "put an expression in brackets",
                           task->own.names[part],
                           kp_source_name((is_own ? input : &task->own)->source),
                           kp_source_name((is_own ? &task->own : input)->source));
        }
    }
    for (size_t place = 0; place < count; place++) {
        if (kp_task_input_at(task, place)->fields[part]->declared != NULL) {
            return KP_OK;
        }
    }
    for (size_t place = 0; place < count; place++) {
        kp_task_input *input = kp_task_input_at(task, place);
        kp_source *source = input->source;
        const kp_field *field = input->fields[part];
        if (input->derivations[part] != NULL) {
            continue;
        }
        const kp_dialect_methods *dialect = source->remote != NULL ? source->remote->dialect : NULL;
        KP_TRY(dialect != NULL && dialect->doubt_padding != NULL
                   ? dialect->doubt_padding(source, kp_remote_column_of(field), error)
                   : kp_doubt_padded_partition(source, field, error));
        if (field->type.kind == KP_TYPE_CELL) {
            input->may_be_whole = input->may_be_whole != NULL
                                      ? input->may_be_whole
                                      : KP_NEW(&source->arena, bool, input->part_count);
            KP_TRY_ALLOC(input->may_be_whole, error);
            input->may_be_whole[part] = true;
        }
    }
    return KP_OK;
}

/* ---- The fields of expressions ---- */

/* NULL when the input's expressions read no such field. */
static const kp_field *operand_like(const kp_task_input *input, const kp_field *wanted) {
    const kp_expr_input *named = kp_key_operands(input);
    for (size_t slot = 0; named != NULL && slot < named->columns.count; slot++) {
        if (kp_names_alike(kp_text_of(named->columns.items[slot]->name),
                           kp_text_of(wanted->name))) {
            return named->columns.items[slot];
        }
    }
    return NULL;
}

/* Both kinds of timestamp are declared as one. */
static kp_type as_declared(kp_type type) {
    return kp_is_timestamp(type) ? KP_TYPE(TIMESTAMP) : type;
}

/* The type that its sides would meet as, if it were a part of the key; NULL's when none is told. */
static kp_type type_in_common(kp_task *task, const kp_field *wanted) {
    kp_type common = KP_TYPE(NULL);
    for (size_t place = 0; place < kp_task_input_count(task); place++) {
        const kp_field *field = operand_like(kp_task_input_at(task, place), wanted);
        if (field != NULL && field->declared != NULL) {
            return field->declared->type;
        }
        if (field != NULL && !is_text(field->type) &&
            !kp_type_widen(&common, &field->type, &task->own.source->arena)) {
            common = kp_is_floating(common) ? field->type : common;
        }
    }
    return as_declared(common);
}

static kp_status doubt_operand(kp_task *task, const kp_field *wanted, kp_error *error) {
    const kp_type common = type_in_common(task, wanted);
    for (size_t place = 0; common.kind <= KP_TYPE_TIMESTAMP && !kp_is_big_decimal(common) &&
                           place < kp_task_input_count(task);
         place++) {
        kp_source *source = kp_task_input_at(task, place)->source;
        const kp_field *field = operand_like(kp_task_input_at(task, place), wanted);
        if (field == NULL || field->declared != NULL ||
            kp_type_equal(as_declared(field->type), common) ||
            (is_text(field->type) && is_text(common))) {
            continue;
        }
        kp_buffer words = {0};
        kp_type_add_name(&words, common);
        const char *name = kp_arena_take(&source->arena, &words);
        kp_container other;
        KP_TRY_ALLOC(name != NULL &&
                         kp_with_type(source->container,
                                      (kp_declared_type){field->name, name, .type = common},
                                      &source->arena, &other),
                     error);
        KP_TRY(
            kp_doubts_add(source->setup.doubts,
                          (kp_doubt){field->name, KP_DOUBT_UNIQUE, &other, .is_weak = true}, error,
                          "the key is computed from '%s', which is %s on one side but not in %s; "
                          "cast it to that in the key, or give both one type with `types` in a "
                          "check file",
                          field->name, name, kp_source_name(source)));
    }
    return KP_OK;
}

/* ---- Options ---- */

static bool reads_text(const kp_task_input *input) {
    bool reads = input->filter != NULL || input->expressions != NULL;
    for (size_t part = 0; part < input->part_count; part++) {
        reads |= input->fields[part]->kind == KP_KIND_TEXT;
    }
    return reads;
}

/* Any other option that history lacked would make it unreadable, or only give it more rows. */
static kp_status doubt_options(const kp_source *batch, const kp_task_input *input,
                               kp_error *error) {
    kp_source *history = input->source;
    const kp_container *given = batch->container;
    kp_container other = *history->container;
    const bool lacks_marks =
        given->null_value_count > 0 && other.null_value_count == 0 && reads_text(input);
    const bool lacks_quoting = history->format == batch->format &&
                               ((given->csv.quote != 0 && given->csv.quote != '"') ||
                                given->csv.no_quote || given->csv.escape != 0) &&
                               other.csv.quote == 0 && !other.csv.no_quote && other.csv.escape == 0;
    if (lacks_marks) {
        other.null_values = given->null_values;
        other.null_value_count = given->null_value_count;
    }
    if (lacks_quoting) {
        other.csv.quote = given->csv.quote;
        other.csv.no_quote = given->csv.no_quote;
        other.csv.escape = given->csv.escape;
    }
    return lacks_marks || lacks_quoting
               ? kp_doubts_add(history->setup.doubts,
                               (kp_doubt){NULL, KP_DOUBT_UNIQUE, &other, .is_weak = true}, error,
                               "%s may or may not have the batch's %s; say which in a check file, "
                               "where history has its own %s",
                               kp_source_name(history), lacks_marks ? "marks for NULL" : "quoting",
                               lacks_marks ? "`null_values`" : "`quote` and `escape`")
               : KP_OK;
}

kp_status kp_doubt_history(kp_task *task, kp_error *error) {
    const kp_task_input *own = &task->own;
    for (size_t part = 0; part < own->shape.part_count; part++) {
        KP_TRY(watch_part(task, part, error));
    }
    for (size_t slot = 0; own->expressions != NULL && slot < own->expressions->input.columns.count;
         slot++) {
        KP_TRY(doubt_operand(task, own->expressions->input.columns.items[slot], error));
    }
    for (size_t place = 1; place < kp_task_input_count(task); place++) {
        KP_TRY(doubt_options(own->source, kp_task_input_at(task, place), error));
    }
    return KP_OK;
}
