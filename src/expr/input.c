#include "expr/input.h"

kp_status kp_input_column(kp_expr_input *input, const char *name, size_t *slot, kp_error *error) {
    const kp_field *field = NULL;
    KP_TRY(input->source->methods->find_typed(input->source, name, &field, error));
    for (*slot = 0; *slot < input->columns.count; ++*slot) {
        if (input->columns.items[*slot] == field) {
            return KP_OK;
        }
    }
    KP_TRY_ALLOC(KP_PUSH(input->columns, field), error);
    return KP_OK;
}
