/* The names that warehouses give their types, as Spark's. */
#ifndef KP_IMPORT_WAREHOUSE_TYPE_H
#define KP_IMPORT_WAREHOUSE_TYPE_H

#include "base/arena.h"

#define KP_WIDEST_INTEGER "decimal(38,0)"

/* It holds any 64-bit id, and never rounds. */
#define KP_WIDE_DECIMAL "decimal(38,18)"

/* "" for text, and for what no Spark type reads. NULL when out of memory. */
const char *kp_warehouse_type(kp_arena *arena, const char *written);

#endif
