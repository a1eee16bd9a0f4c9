#include "model/choice.h"

#include "base/notes.h"
#include "model/document.h"

static bool answers_to(const kp_check *check, const char *label) {
    for (size_t i = 0; i < check->tag_count; i++) {
        if (strcmp(check->tags[i], label) == 0) {
            return true;
        }
    }
    return strcmp(check->name, label) == 0;
}

bool kp_is_chosen(const kp_check *check, const char *const *only) {
    for (size_t i = 0; only != NULL && only[i] != NULL; i++) {
        if (answers_to(check, only[i])) {
            return true;
        }
    }
    return only == NULL;
}

static kp_status refuse_label(const kp_check *checks, size_t count, const char *label,
                              kp_arena *arena, kp_error *error) {
    kp_notes labels = {0};
    bool listed = true;
    for (size_t i = 0; listed && i < count; i++) {
        listed = kp_notes_add(&labels, "%s", checks[i].name);
        for (size_t j = 0; listed && j < checks[i].tag_count; j++) {
            listed = kp_notes_add(&labels, "%s", checks[i].tags[j]);
        }
    }
    const kp_reader nowhere = {NULL, arena, error};
    kp_status status = KP_FAIL_MEMORY(error);
    if (listed) {
        status = kp_refuse_unknown(&nowhere, 0, "name or tag of an active check", label,
                                   (const char *const *)labels.items, labels.count);
    }
    kp_notes_free(&labels);
    return status;
}

kp_status kp_verify_choice(const kp_check *checks, size_t count, const char *const *only,
                           kp_arena *arena, kp_error *error) {
    for (size_t i = 0; only != NULL && only[i] != NULL; i++) {
        size_t at = 0;
        while (at < count && !answers_to(&checks[at], only[i])) {
            at++;
        }
        if (at == count) {
            return refuse_label(checks, count, only[i], arena, error);
        }
    }
    return KP_OK;
}
