/* What a baseline's entry was made for, as the JSON object of its first line: the `container` and
 * the `check` that name it, then the settings that decide which rows share a key. */
#ifndef KP_ENGINE_BASELINE_DEFINITION_H
#define KP_ENGINE_BASELINE_DEFINITION_H

#include "base/text_index.h"
#include "engine/task.h"

#include <jansson.h>

/* NULL when out of memory. */
json_t *kp_definition_of(const kp_task *task);

bool kp_definition_has_setting(const char *name);

/* The first setting in which they differ, or NULL. */
const char *kp_definition_difference(const json_t *one, const json_t *other);

/* A member that is text; else NULL. */
const char *kp_definition_text(const json_t *definition, const char *member);

/* By container and name alone, so it serves a group's line too. */
int kp_definition_order(const json_t *one, const json_t *other);

/* Adds "'unique:id' on orders". */
void kp_definition_add_name(kp_buffer *out, const json_t *definition);

/* Adds a setting's value as JSON. */
void kp_definition_add_setting(kp_buffer *out, const json_t *definition, const char *setting);

/* Adds the whole object, on one line. */
void kp_definition_add(kp_buffer *out, const json_t *definition);

/* Adds the opening brace and the members that name it. */
void kp_definition_add_start(kp_buffer *out, const json_t *definition);

/* For a kp_text_index whose keys are kp_address_key(definition, 0): those that kp_definition_order
 * ties are one. */
extern const kp_collation kp_definition_collation;

#endif
