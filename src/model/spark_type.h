/* Spark's names for types, as containers declare them and its schemas give them. */
#ifndef KP_MODEL_SPARK_TYPE_H
#define KP_MODEL_SPARK_TYPE_H

#include "model/container.h"
#include "model/document.h"

#include <jansson.h>

/* Any type that is one word, or a decimal. When only a decimal's digits are wrong, `kind` is set.
 */
bool kp_spark_type_parse(const char *name, kp_type *type);

/* Sets `is_collated` within a type that the caller has just made, by Spark's schema of it. */
void kp_spark_type_mark_collated(const json_t *schema, kp_type *type);

/* From an entry of `types`, such as `amount: decimal(10, 2)`. */
KP_MUST_CHECK kp_status kp_spark_type_read(const kp_reader *reader, const kp_node *entry,
                                           kp_declared_type *type);

#endif
