/* A key as a baseline spells it: a JSON array with an item for each field.
 *
 * Every scalar is a string, so that 7 in Parquet is 7 in CSV and no reader rounds it. Different
 * keys of the same fields never get the same text. This spelling is part of the stored format: a
 * change to it needs a new KP_BASELINE_VERSION. */
#ifndef KP_ENGINE_BASELINE_KEY_TEXT_H
#define KP_ENGINE_BASELINE_KEY_TEXT_H

#include "engine/task_input.h"

#include <jansson.h>

/* Adds the key of a kept row. False for an object with a name that repeats or has a zero byte,
 * which could not be read back. */
KP_MUST_CHECK bool kp_key_text_add(kp_buffer *out, const kp_task_input *input, const kp_keys *keys,
                                   size_t row);

/* Adds a key that was read from a file, however it was spaced and escaped there. False when it has
 * a bare number or boolean. */
KP_MUST_CHECK bool kp_key_text_add_parsed(kp_buffer *out, const json_t *key);

#endif
