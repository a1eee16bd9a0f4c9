#include "suite/suite.h"

#include "import/suite_state.h"
#include "suite/arrow.h"

const char *kp_version(void) {
    return KEYPROOF_VERSION;
}

kp_status kp_suite_new(kp_suite **suite, kp_error *error) {
    *suite = calloc(1, sizeof **suite);
    return *suite != NULL ? KP_OK : KP_FAIL_MEMORY(error);
}

void kp_suite_free(kp_suite *suite) {
    if (suite != NULL) {
        kp_arrow_data_release(suite->arrow);
        kp_arena_free(&suite->arena);
        free(suite->entries.items);
        free(suite->containers.items);
        free((void *)suite->tables.items);
        free((void *)suite->files.items);
        free(suite->skipped.items);
        kp_notes_free(&suite->warnings);
        free(suite);
    }
}

kp_status kp_suite_set_data(kp_suite *suite, const char *container_json, kp_error *error) {
    const kp_reader reader = {NULL, &suite->arena, error};
    kp_container *data = KP_NEW(&suite->arena, kp_container, 1);
    KP_TRY_ALLOC(data, error);
    kp_node root = {0};
    KP_TRY(kp_parse_json(&reader, kp_text_of(container_json), &root));
    KP_TRY(kp_container_read(&reader, &root, data));
    suite->data = data;
    return KP_OK;
}

const kp_container *kp_suite_data(const kp_suite *suite) {
    return suite->data;
}

kp_status kp_suite_add_check(kp_suite *suite, const char *check_json, kp_error *error) {
    const kp_reader reader = {NULL, &suite->arena, error};
    kp_node root = {0};
    kp_suite_entry entry = {0};
    KP_TRY(kp_parse_json(&reader, kp_text_of(check_json), &root));
    KP_TRY(kp_check_read(&reader, &root, &entry.definition));
    KP_TRY_ALLOC(KP_PUSH(suite->entries, entry), error);
    return KP_OK;
}
