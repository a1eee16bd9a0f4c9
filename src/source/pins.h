/* Files for a reader that opens them by name, as DuckDB does. Under roots it gets the paths of
 * pins; otherwise, those that were given. */
#ifndef KP_SOURCE_PINS_H
#define KP_SOURCE_PINS_H

#include "io/roots.h"

/* Each takes a descriptor, and several scans must fit in a limit of 1024. */
enum { KP_MOST_PINS = 64 };

typedef struct kp_pins {
    kp_roots roots;
    size_t count;
    kp_pin items[KP_MOST_PINS];
    const char *given[KP_MOST_PINS];
} kp_pins;

/* How many of `count` files may be added at once. */
static inline size_t kp_pins_room(kp_roots roots, size_t count) {
    return roots != NULL && count > KP_MOST_PINS ? KP_MOST_PINS : count;
}

/* `place` is where to read the file, until the pins are released. */
KP_MUST_CHECK kp_status kp_pins_add(kp_pins *pins, const char *path, const char **place,
                                    kp_error *error);

/* Gives back the reader's status, with the given paths in its error. */
KP_MUST_CHECK kp_status kp_pins_release(kp_pins *pins, kp_status status, kp_error *error);

#endif
