/* SHACL files among a suite's check files. */
#include "import/suite_state.h"
#include "model/rule_set.h"

/* On tables, a shape's class names its table, and is a tag to choose it by. */
static kp_status add_constraint(kp_suite *suite, const kp_constraint *constraint, kp_error *error) {
    kp_suite_entry entry = {.definition = {.check = constraint->check},
                            .file = constraint->file,
                            .line = constraint->line};
    const kp_strings classes = constraint->check.targets->classes;
    const char **names = KP_NEW(&suite->arena, const char *, classes.count);
    KP_TRY_ALLOC(names, error);
    for (size_t index = 0; index < classes.count; index++) {
        names[index] = kp_local_name(classes.items[index]);
    }
    entry.definition.check.tags = names;
    entry.definition.check.tag_count = classes.count;
    entry.definition.container_name = classes.count == 1 ? names[0] : NULL;
    KP_TRY_ALLOC(KP_PUSH(suite->entries, entry), error);
    return KP_OK;
}

kp_status kp_suite_add_shapes(kp_suite *suite, const char *path, kp_error *error) {
    kp_rule_sets sets = {0};
    kp_constraints constraints = {0};
    kp_status status = kp_rule_sets_read(path, &suite->arena, &sets, error);
    for (size_t index = 0; status == KP_OK && index < sets.count; index++) {
        status = kp_rule_set_constraints(&sets.items[index], &suite->arena, &constraints,
                                         &suite->warnings, &suite->skipped, error);
    }
    for (size_t index = 0; status == KP_OK && index < constraints.count; index++) {
        status = add_constraint(suite, &constraints.items[index], error);
    }
    if (status == KP_OK && constraints.count == 0 &&
        !kp_notes_add(&suite->warnings, "%s has no active uniqueness constraint", path)) {
        status = KP_FAIL_MEMORY(error);
    }
    free(sets.items);
    free(constraints.items);
    return status;
}
