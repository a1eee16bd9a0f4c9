#include "base/notes.h"

#include <stdarg.h>
#include <string.h>

bool kp_notes_add(kp_notes *notes, const char *format, ...) {
    char *note = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int size = vasprintf(&note, format, arguments);
    va_end(arguments);
    if (size < 0) {
        return false;
    }
    for (size_t i = 0; i < notes->count; i++) {
        if (strcmp(notes->items[i], note) == 0) {
            free(note);
            return true;
        }
    }
    if (!KP_PUSH(*notes, note)) {
        free(note);
        return false;
    }
    return true;
}

void kp_notes_free(kp_notes *notes) {
    for (size_t i = 0; i < notes->count; i++) {
        free(notes->items[i]);
    }
    free(notes->items);
    *notes = (kp_notes){0};
}
