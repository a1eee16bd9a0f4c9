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
    if (kp_text_index_find(&notes->known, kp_text_of(note)) != KP_NOT_INDEXED) {
        free(note);
        return true;
    }
    if (!KP_RESERVE(*notes, notes->count + 1) ||
        !kp_text_index_add(&notes->known, kp_text_of(note), notes->count)) {
        free(note);
        return false;
    }
    notes->items[notes->count++] = note;
    return true;
}

void kp_notes_free(kp_notes *notes) {
    for (size_t i = 0; i < notes->count; i++) {
        free(notes->items[i]);
    }
    free(notes->items);
    kp_text_index_free(&notes->known);
    *notes = (kp_notes){0};
}
