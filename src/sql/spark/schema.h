/* Spark's schemas as types, and the types of a column that differ between files. */
#ifndef KP_SQL_SPARK_SCHEMA_H
#define KP_SQL_SPARK_SCHEMA_H

#include "base/arena.h"
#include "value/type.h"

#include <jansson.h>

/* From Spark's JSON for a type. One that filters lack is opaque. False when out of memory. */
KP_MUST_CHECK bool kp_spark_schema_read(const json_t *json, kp_arena *arena, kp_type *type);

/* Whether any struct in the type has two members whose names differ only in case or spaces. */
bool kp_spark_has_alike_names(kp_type type);

/* Makes `type` hold the values of `other` too. False when a cast would lose something. */
KP_MUST_CHECK bool kp_spark_widen(kp_type *type, kp_type other, kp_arena *arena);

#endif
