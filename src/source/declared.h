/* Text read as the type that a container's `types` declares for its column. */
#ifndef KP_SOURCE_DECLARED_H
#define KP_SOURCE_DECLARED_H

#include "source/source.h"
#include "value/parse.h"

kp_kind kp_declared_kind(const kp_declared_type *type);

/* Sets the field's `declared`, `kind` and `type`. */
void kp_declare_field(kp_field *field, const kp_declared_type *type);

/* Fails when the field has another declared type, as `id` and `ID` can bring about. */
KP_MUST_CHECK kp_status kp_declared_verify_alone(const kp_field *field,
                                                 const kp_declared_type *type, kp_error *error);

/* Finds the source's field that `type` is for, and verifies that no other type is. */
KP_MUST_CHECK kp_status kp_declared_find(kp_source *source, const kp_declared_type *type,
                                         kp_field **field, kp_error *error);

/* Declares all of the container's `types`, once the source can find its fields. */
KP_MUST_CHECK kp_status kp_declare_types(kp_source *source, kp_error *error);

/* As kp_parse. */
static inline bool kp_declared_parse(const kp_declared_type *declared, kp_text text,
                                     kp_int128 *value) {
    return (declared->is_lax ? kp_parse_lax : kp_parse)(&declared->type, text, value);
}

/* Examples and failed rows show the data as it is. */
static inline bool kp_form_is_typed(kp_form form) {
    return form == KP_FORM_KEY || form == KP_FORM_PRESENCE || form == KP_FORM_VALUE;
}

kp_text kp_without_leading_spaces(kp_text text);

/* Room for a converted column. */
typedef struct kp_declared_cells {
    int64_t numbers[KP_BATCH_ROWS];
    kp_text texts[KP_BATCH_ROWS];
    kp_value values[KP_BATCH_ROWS];
} kp_declared_cells;

/* Turns `count` rows of `column` from text into keys or values, kept in `cells`. Returns `count`,
 * or the index of the first cell that is not of the type, with `column` left as it was. */
KP_MUST_CHECK size_t kp_declared_convert(const kp_declared_type *type, kp_form form,
                                         kp_column *column, size_t count, kp_declared_cells *cells);

/* Fills `error` for a cell that is not of the type, and returns its status. The caller adds the
 * place with kp_error_prefix. */
KP_MUST_CHECK kp_status kp_declared_misfit(const kp_declared_type *type, kp_text cell,
                                           kp_error *error);

#endif
