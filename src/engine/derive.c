/* Rows are derived one at a time, so that a portion can end wherever its values grow large. */
#include "engine/derive.h"

#include "base/workers.h"
#include "expr/evaluate.h"
#include "value/bound.h"
#include "value/key.h"
#include "value/parse.h"
#include "value/print.h"

#include <math.h>

enum { BYTES_OF_A_PORTION = 512 << 10, SHOWN_BYTES = 80 };

/* A part that is derived in this form. */
typedef struct output {
    size_t part;
    kp_derivation steps;
    const kp_type *type; /* of its values after them */
    kp_column_builder values;
} output;

struct kp_deriver {
    alignas(KP_CACHE_LINE) const kp_task_input *input;
    kp_form form;
    const size_t *places;
    output *outputs;
    size_t output_count;
    kp_column *named; /* the expressions' columns */
    kp_evaluation run;
    kp_workspace space;
    const char *failed_text; /* of the expression that has just failed, or NULL */
    kp_derive_failure failure;
};

static output output_of(const kp_task_input *input, size_t part, kp_form form) {
    static const kp_type text = {.kind = KP_TYPE_STRING};
    static const kp_type bytes = {.kind = KP_TYPE_BINARY};
    const kp_derivation *steps = input->derivations[part];
    if (form != KP_FORM_KEY) {
        return (output){part,
                        {steps->text, steps->tree, .type = steps->type},
                        .type = form == KP_FORM_DISPLAY ? &text : steps->type};
    }
    return (output){part, *steps,
                    .type = steps->is_bound                ? &bytes
                            : steps->conversion.to != NULL ? steps->conversion.to
                                                           : steps->type};
}

kp_deriver *kp_deriver_new(const kp_task_input *input, kp_form form, const size_t *places,
                           kp_arena *arena) {
    const kp_expr_input *named = kp_key_operands(input);
    kp_deriver *made = kp_workers_alloc_in(arena, 1, sizeof *made);
    output *outputs = kp_workers_alloc_in(arena, input->part_count, sizeof *outputs);
    kp_column *columns =
        kp_workers_alloc_in(arena, named != NULL ? named->columns.count : 1, sizeof *columns);
    if (made == NULL || outputs == NULL || columns == NULL) {
        return NULL;
    }
    *made = (kp_deriver){
        input, form, places, outputs, .named = columns, .failure.place.row = KP_NO_ROW};
    if (named != NULL) {
        kp_evaluation_start(&made->run, named, NULL);
        made->run.columns = columns;
    }
    for (size_t part = 0; part < input->part_count; part++) {
        if (kp_is_derived_in(input, part, form)) {
            outputs[made->output_count++] = output_of(input, part, form);
        }
    }
    return made;
}

static kp_text shown_start(kp_text text) {
    return (kp_text){text.data,
                     kp_text_valid_prefix((kp_text){text.data, KP_MIN(text.size, SHOWN_BYTES)})};
}

static kp_status refuse_text(kp_deriver *own, const output *made, kp_text text, kp_error *error) {
    const kp_text shown = shown_start(text);
    kp_buffer *words = &own->space.scratch;
    words->size = 0;
    kp_add_misfit(own->input->names[made->part], made->steps.parsed, made->steps.reason, words);
    KP_TRY_ALLOC(kp_buffer_string(words), error);
    return KP_FAIL(error, KP_ERROR_DATA, "the value '%.*s%s'%s", (int)shown.size, shown.data,
                   shown.size < text.size ? "..." : "", words->data);
}

static kp_text text_of(kp_deriver *own, const kp_type *type, kp_value value) {
    return kp_is_string(*type) ? value.text
                               : kp_printed(type, value, KP_STYLE_DISPLAY, &own->space);
}

static bool may_be_rounded(const kp_type *type, kp_text text, kp_value value) {
    size_t at = text.size > 0 && (text.data[0] == '-' || text.data[0] == '+');
    while (at < text.size && text.data[at] >= '0' && text.data[at] <= '9') {
        at++;
    }
    return at == text.size && fabs(value.real) >= kp_first_shared_float(*type);
}

static kp_status parse_value(kp_deriver *own, const output *made, kp_value *value,
                             kp_error *error) {
    const kp_type *type = made->steps.parsed;
    const kp_text text = value->text;
    if (type->kind == KP_TYPE_BINARY) {
        char *bytes = kp_arena_bytes(&own->space.arena, text.size / 2 + 1);
        KP_TRY_ALLOC(bytes, error);
        value->text.data = bytes;
        return kp_parse_bytes(text, bytes, &value->text.size) ? KP_OK
                                                              : refuse_text(own, made, text, error);
    }
    kp_int128 number = 0;
    if (!kp_parse(type, kp_text_trim(text), &number)) {
        return refuse_text(own, made, text, error);
    }
    *value = kp_value_of_number(type, number);
    return kp_is_floating(*type) && may_be_rounded(type, kp_text_trim(text), *value)
               ? refuse_text(own, made, text, error)
               : KP_OK;
}

static kp_status finish_value(kp_deriver *own, const output *made, kp_value *value,
                              kp_error *error) {
    const kp_derivation *steps = &made->steps;
    if (steps->is_bound) {
        kp_bound *bound = (kp_bound *)kp_arena_bytes(&own->space.arena, sizeof *bound);
        KP_TRY_ALLOC(bound, error);
        if (!kp_bound_of(steps->type, *value, bound)) {
            const kp_text text = text_of(own, steps->type, *value);
            return text.data != NULL ? refuse_text(own, made, text, error) : KP_FAIL_MEMORY(error);
        }
        value->text = (kp_text){(const char *)bound, sizeof *bound};
        return KP_OK;
    }
    if (steps->parsed != NULL || own->form == KP_FORM_DISPLAY) {
        value->text = text_of(own, steps->type, *value);
        KP_TRY_ALLOC(value->text.data, error);
    }
    KP_TRY(steps->parsed != NULL ? parse_value(own, made, value, error) : KP_OK);
    return steps->conversion.to != NULL
               ? kp_convert_value(&steps->conversion, value, &own->space, error)
               : KP_OK;
}

static kp_status derive_row(kp_deriver *own, const kp_batch *batch, size_t row, kp_error *error) {
    own->run.row = row;
    own->run.deadline = 0;
    for (output *made = own->outputs; made < own->outputs + own->output_count; made++) {
        kp_value value;
        if (made->steps.tree == NULL) {
            value =
                kp_column_value(&batch->columns[own->places[made->part]], made->steps.type, row);
        } else if (kp_evaluate(&own->run, made->steps.tree, &value) != KP_OK) {
            own->failed_text = made->steps.text;
            return error->status;
        }
        KP_TRY(value.is_null ? KP_OK : finish_value(own, made, &value, error));
        kp_column_put(&made->values, made->type, row, value);
    }
    return KP_OK;
}

static bool begin_portion(kp_deriver *own, const kp_batch *batch) {
    const kp_task_input *input = own->input;
    kp_arena_reset(&own->space.arena);
    kp_arena_reset(&own->run.arena);
    for (size_t slot = 0;
         input->expressions != NULL && slot < input->expressions->input.columns.count; slot++) {
        own->named[slot] = batch->columns[own->places[input->part_count + slot]];
    }
    bool is_begun = true;
    for (output *made = own->outputs; made < own->outputs + own->output_count; made++) {
        is_begun =
            is_begun && kp_column_begin(&made->values, made->type, batch->count, &own->space.arena);
    }
    return is_begun;
}

static bool end_portion(kp_deriver *own, const kp_batch *batch, kp_column *columns) {
    for (const output *made = own->outputs; made < own->outputs + own->output_count; made++) {
        columns[made->part] = made->values.column;
        if (own->form == KP_FORM_KEY &&
            !kp_keys_of_values(&columns[made->part], made->type, batch->count, &own->space.arena,
                               &own->space.scratch)) {
            return false;
        }
    }
    return true;
}

static kp_status derive_portion(kp_deriver *own, const kp_batch *batch, kp_mask *rest,
                                kp_mask *portion, kp_error *error) {
    KP_TRY_ALLOC(begin_portion(own, batch), error);
    const size_t most = kp_arena_size(&own->space.arena) + BYTES_OF_A_PORTION;
    for (size_t word = 0; word * 64 < batch->count; word++) {
        while (rest->words[word] != 0 &&
               kp_arena_size(&own->space.arena) + kp_arena_size(&own->run.arena) < most) {
            const uint64_t bit = rest->words[word] & -rest->words[word];
            KP_TRY(derive_row(own, batch, word * 64 + (size_t)__builtin_ctzll(bit), error));
            rest->words[word] ^= bit;
            portion->words[word] |= bit;
        }
    }
    return KP_OK;
}

bool kp_derive(kp_deriver *deriver, const kp_batch *batch, kp_mask *rest, kp_mask *portion,
               kp_column *columns) {
    if (kp_mask_count(rest) == 0 || kp_batch_row(batch, 0) > deriver->failure.place.row) {
        return false;
    }
    kp_error cause;
    *portion = (kp_mask){0};
    deriver->run.error = &cause;
    deriver->run.failed = NULL;
    deriver->run.row = 0;
    deriver->failed_text = NULL;
    kp_status status = derive_portion(deriver, batch, rest, portion, &cause);
    status =
        status != KP_OK || end_portion(deriver, batch, columns) ? status : KP_FAIL_MEMORY(&cause);
    deriver->run.error = NULL;
    const kp_row_id row = kp_batch_row(batch, deriver->run.row);
    if (status != KP_OK && row < deriver->failure.place.row) {
        const char *text = deriver->failed_text;
        deriver->failure =
            (kp_derive_failure){{text != NULL ? deriver->run.failed : NULL, row}, text, cause};
    }
    return status == KP_OK;
}

void kp_deriver_fail(kp_deriver *deriver, kp_row_id row, const kp_error *cause) {
    if (row < deriver->failure.place.row) {
        deriver->failure = (kp_derive_failure){{NULL, row}, NULL, *cause};
    }
}

const kp_derive_failure *kp_deriver_failure(const kp_deriver *deriver) {
    return &deriver->failure;
}

void kp_deriver_free(kp_deriver *deriver) {
    if (deriver != NULL) {
        kp_evaluation_free(&deriver->run);
        kp_workspace_free(&deriver->space);
    }
}
