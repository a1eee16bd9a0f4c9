/* The values that the first release misread, as it showed them. It cut some nanoseconds, took their
 * ends for infinity, and made a wrong double of a big decimal. State that it stored knows a row by
 * those cells, so they are how an unchanged row is recognised after an upgrade. Nothing else may
 * use them. */
#ifndef KP_VALUE_MISREAD_H
#define KP_VALUE_MISREAD_H

#include "base/arena.h"
#include "value/value.h"

/* Of a scalar's type. */
bool kp_was_misread(kp_type type);

/* Changes both, with copies in the arena. False when out of memory. */
KP_MUST_CHECK bool kp_misread(kp_type *type, kp_column *column, size_t count, kp_arena *arena);

#endif
