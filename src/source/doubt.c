#include "source/doubt.h"

#include <stdarg.h>

static bool keep(kp_doubts *doubts, kp_doubt doubt, const char *message) {
    for (size_t index = 0; index < doubts->list.count; index++) {
        const kp_doubt *known = &doubts->list.items[index];
        if (kp_string_equal(known->field, doubt.field) && known->reach == doubt.reach &&
            (strcmp(known->message, message) == 0 ||
             (doubt.reading != NULL && kp_string_equal(known->reading, doubt.reading)))) {
            return true;
        }
    }
    kp_container *other = KP_NEW(&doubts->arena, kp_container, 1);
    const char *field = kp_arena_string(&doubts->arena, doubt.field != NULL ? doubt.field : "");
    doubt.message = kp_arena_string(&doubts->arena, message);
    if (other == NULL || field == NULL || doubt.message == NULL) {
        return false;
    }
    if (doubt.other != NULL) {
        *other = *doubt.other;
        doubt.other = other;
    }
    doubt.field = doubt.field != NULL ? field : NULL;
    return KP_PUSH(doubts->list, doubt);
}

kp_status kp_doubts_add(kp_doubts *doubts, kp_doubt doubt, kp_error *error, const char *format,
                        ...) {
    char message[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    KP_TRY_ALLOC(doubts == NULL || keep(doubts, doubt, message), error);
    return KP_OK;
}

void kp_doubts_free(kp_doubts *doubts) {
    kp_arena_free(&doubts->arena);
    free(doubts->list.items);
}
