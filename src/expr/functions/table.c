#include "expr/functions/families.h"

#define FAMILY_ADDRESS(name) &kp_##name##_family,

const kp_family *const kp_families[] = {KP_EACH_FAMILY(FAMILY_ADDRESS) NULL};

const kp_function *kp_function_named(const char *name) {
    const kp_text wanted = kp_text_of(name);
    for (const kp_family *const *family = kp_families; *family != NULL; family++) {
        for (size_t index = 0; index < (*family)->count; index++) {
            for (const char *names = (*family)->functions[index].names; *names != '\0';) {
                if (kp_text_equal(kp_next_word(&names), wanted)) {
                    return &(*family)->functions[index];
                }
            }
        }
    }
    return NULL;
}
