/* The texts that a workbook's cells name by number. They may be more than memory holds. */
#ifndef KP_FORMATS_WORKBOOK_SHARED_STRINGS_H
#define KP_FORMATS_WORKBOOK_SHARED_STRINGS_H

#include "formats/workbook/contents.h"
#include "formats/workbook/paged.h"

typedef struct kp_shared_strings {
    kp_paged texts;
    kp_paged starts; /* a uint64_t for each text, and one for the end */
    uint64_t count;
} kp_shared_strings;

/* Free them even after a failure. */
KP_MUST_CHECK kp_status kp_shared_strings_read(const kp_contents *contents,
                                               kp_shared_strings *strings, kp_error *error);

typedef struct kp_string_place {
    uint64_t start; /* in `texts` */
    uint64_t end;
} kp_string_place;

/* `number` is below `count`. */
static inline kp_status kp_shared_string_find(kp_shared_strings *strings, uint32_t number,
                                              kp_string_place *place, kp_error *error) {
    return kp_paged_read(&strings->starts, number * sizeof place->start, place, sizeof *place,
                         error);
}

void kp_shared_strings_free(kp_shared_strings *strings);

#endif
