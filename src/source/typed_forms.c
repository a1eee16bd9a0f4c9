#include "source/typed_forms.h"

#include "base/memory.h"
#include "source/declared.h"
#include "source/files.h"
#include "value/key.h"
#include "value/misread.h"
#include "value/print.h"

typedef struct job {
    const kp_typed_field *field;
    kp_column *column;
    size_t count;
    size_t row; /* the one at fault */
    kp_workspace *space;
    bool misreads;
    kp_type type; /* of the column's values */
} job;

static bool has_null_texts(const kp_source *source, const kp_field *field) {
    return source->container->null_value_count > 0 && field->stored_type->kind == KP_TYPE_STRING;
}

bool kp_form_needs_values(const kp_source *source, kp_selection selection) {
    const kp_field *field = selection.field;
    const bool asks_for_nulls =
        selection.form == KP_FORM_PRESENCE ||
        (selection.form == KP_FORM_VALUE && field->type.kind == KP_TYPE_OPAQUE);
    return !asks_for_nulls || field->declared != NULL || has_null_texts(source, field);
}

static bool clear_null_texts(const job *work, const kp_container *container) {
    kp_column *column = work->column;
    kp_mask *valid = KP_NEW(&work->space->arena, kp_mask, 1);
    for (size_t row = 0; valid != NULL && row < work->count; row++) {
        const bool is_null =
            kp_column_is_null(column, row) || kp_is_null_value(container, column->texts[row]);
        valid->words[row / 64] |= (uint64_t)!is_null << row % 64;
    }
    column->valid = valid != NULL ? valid->words : NULL;
    return valid != NULL;
}

static bool print(const job *work, kp_style style) {
    kp_type type = work->type;
    if (type.kind == KP_TYPE_STRING) {
        return true;
    }
    if (work->misreads && !kp_misread(&type, work->column, work->count, &work->space->arena)) {
        return false;
    }
    kp_text *texts = KP_NEW(&work->space->arena, kp_text, work->count);
    for (size_t row = 0; texts != NULL && row < work->count; row++) {
        if (!kp_column_is_null(work->column, row)) {
            texts[row] =
                kp_printed(&type, kp_column_value(work->column, &type, row), style, work->space);
            texts = texts[row].data != NULL ? texts : NULL;
        }
    }
    *work->column = (kp_column){.texts = texts, .valid = work->column->valid};
    return texts != NULL;
}

static kp_status verify_utf8(job *work, kp_error *error) {
    const kp_column *column = work->column;
    for (work->row = 0; work->row < work->count; work->row++) {
        if (!kp_column_is_null(column, work->row) &&
            kp_text_valid_prefix(column->texts[work->row]) < column->texts[work->row].size) {
            return KP_FAIL(
                error, KP_ERROR_DATA,
                "the bytes are not UTF-8; leave out the type string to compare them as they are");
        }
    }
    return KP_OK;
}

static kp_status declare(job *work, kp_form form, kp_error *error) {
    const kp_declared_type *declared = work->field->field.declared;
    if (declared->type.kind == KP_TYPE_STRING && work->field->stored.kind == KP_TYPE_BINARY) {
        KP_TRY(form != KP_FORM_PRESENCE ? verify_utf8(work, error) : KP_OK);
    } else {
        KP_TRY_ALLOC(print(work, KP_STYLE_DISPLAY), error);
    }
    kp_declared_cells *cells = kp_arena_aligned(&work->space->arena, sizeof *cells);
    KP_TRY_ALLOC(cells, error);
    *work->column = (kp_column){.texts = work->column->texts, .valid = work->column->valid};
    work->row = kp_declared_convert(declared, form, work->column, work->count, cells);
    return work->row == work->count
               ? KP_OK
               : kp_declared_misfit(declared, work->column->texts[work->row], error);
}

static kp_status convert(job *work, const kp_conversion *plan, kp_error *error) {
    return kp_convert_column(plan, work->column, work->count, work->space, &work->row, error);
}

static kp_status make_form(job *work, const kp_source *source, kp_form form, kp_error *error) {
    const kp_typed_field *field = work->field;
    kp_workspace *space = work->space;
    KP_TRY_ALLOC(
        !has_null_texts(source, &field->field) || clear_null_texts(work, source->container), error);
    if (field->field.declared != NULL && kp_form_is_typed(form)) {
        return declare(work, form, error);
    }
    if (form == KP_FORM_VALUE) {
        return convert(work, &field->for_filters, error);
    }
    if (form == KP_FORM_KEY) {
        KP_TRY_ALLOC(kp_keys_of_values(work->column, &field->stored, work->count, &space->arena,
                                       &space->scratch),
                     error);
    } else if (form == KP_FORM_DISPLAY || form == KP_FORM_WRITTEN) {
        const bool is_json = form == KP_FORM_WRITTEN && field->field.notation == KP_NOTATION_JSON;
        KP_TRY_ALLOC(print(work, is_json ? KP_STYLE_JSON : KP_STYLE_DISPLAY), error);
    }
    return KP_OK;
}

/* Sets the type in which the first release showed a field whose files differ, and tells whether it
 * widened their values. It had no decimal of over 38 digits and no unit for durations, and showed a
 * zone for nanoseconds only where it cut them. */
static bool widened_at_first(job *work, const kp_source *source, const kp_conversion *widening) {
    const kp_typed_fields *fields = source->state;
    if (work->type.kind == KP_TYPE_DURATION || kp_is_big_decimal(work->type)) {
        work->type = *widening->from;
        return false;
    }
    bool is_cut = false;
    bool is_mixed = false;
    for (size_t schema = 0; kp_counts_nanoseconds(work->type) && schema < fields->schema_count;
         schema++) {
        const kp_type *own = work->field->places[schema].type;
        is_cut |= own != NULL && own->kind == KP_TYPE_TIMESTAMP && own->unit == KP_NANOSECONDS;
        is_mixed |= own != NULL && own->unit == KP_NANOSECONDS && !kp_is_wide(own);
    }
    if (is_mixed) {
        work->type.kind = is_cut ? KP_TYPE_TIMESTAMP : KP_TYPE_TIMESTAMP_NTZ;
        work->type.is_utc = is_cut;
    }
    return true;
}

kp_status kp_typed_form(const kp_source *source, kp_selection selection,
                        const kp_conversion *widening, const kp_batch *batch, kp_column *column,
                        kp_workspace *space, kp_error *error) {
    if (!kp_form_needs_values(source, selection)) {
        return KP_OK;
    }
    job work = {(const kp_typed_field *)selection.field, column, batch->count, .space = space,
                .misreads = source->misreads};
    work.type = work.field->stored;
    const bool widens =
        widening != NULL && (!work.misreads || widened_at_first(&work, source, widening));
    kp_status status = widens ? convert(&work, widening, error) : KP_OK;
    status = status == KP_OK ? make_form(&work, source, selection.form, error) : status;
    return status == KP_ERROR_DATA ? kp_place_fault(source, kp_batch_row(batch, work.row),
                                                    selection.field, status, error)
                                   : status;
}

kp_status kp_explain_long_values(const kp_workspace *space, kp_status status, kp_error *error) {
    return status == KP_ERROR_MEMORY && (space->arena.is_over || space->scratch.is_over)
               ? KP_FAIL_LIMIT(error, "reading values this long", ", or use fewer --threads")
               : status;
}
