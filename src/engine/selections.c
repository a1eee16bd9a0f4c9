#include "engine/selections.h"

bool kp_selections_add(kp_selections *selections, kp_selection wanted, size_t *place) {
    selections->places.collation = &kp_address_collation;
    size_t *known =
        kp_text_index_at(&selections->places, kp_address_key(wanted.field, wanted.form));
    if (known == NULL || (*known == KP_NOT_INDEXED && !KP_PUSH(*selections, wanted))) {
        return false;
    }
    *place = *known = *known != KP_NOT_INDEXED ? *known : selections->count - 1;
    return true;
}

size_t kp_selections_find(const kp_selections *selections, kp_selection wanted) {
    return kp_text_index_find(&selections->places, kp_address_key(wanted.field, wanted.form));
}

void kp_selections_free(kp_selections *selections) {
    free(selections->items);
    kp_text_index_free(&selections->places);
    *selections = (kp_selections){0};
}
