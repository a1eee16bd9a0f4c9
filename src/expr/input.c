#include "expr/input.h"

static kp_status add_field(kp_expr_input *input, const kp_field *field, size_t *slot,
                           kp_error *error) {
    for (*slot = 0; *slot < input->columns.count; ++*slot) {
        if (input->columns.items[*slot] == field) {
            return KP_OK;
        }
    }
    KP_TRY_ALLOC(KP_PUSH(input->columns, field), error);
    return KP_OK;
}

kp_status kp_input_column(kp_expr_input *input, const char *name, size_t *slot, kp_error *error) {
    const kp_field *field = NULL;
    KP_TRY(input->source->methods->find_typed(input->source, name, &field, error));
    return add_field(input, field, slot, error);
}

kp_status kp_input_member(kp_expr_input *input, const char *path, kp_type type, size_t *slot,
                          kp_error *error) {
    const kp_field *field = NULL;
    KP_TRY(input->source->methods->find(input->source, path, &field, error));
    /* JSON infers the types of whole columns only. */
    if (field->declared == NULL) {
        type.name = NULL;
        ((kp_field *)field)->type = type;
    }
    return add_field(input, field, slot, error);
}
