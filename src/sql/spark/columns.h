/* Spark's columns as the remote's, with the container's `null_values` and `types` applied. */
#ifndef KP_SQL_SPARK_COLUMNS_H
#define KP_SQL_SPARK_COLUMNS_H

#include "sql/spark/table.h"

/* The type that the container declares for a column, or NULL. */
const kp_declared_type *kp_spark_declared(const kp_source *source, const char *name);

/* `field` may be NULL. */
KP_MUST_CHECK kp_status kp_spark_add_column(kp_source *source, kp_spark_column own, bool is_shown,
                                            const kp_field **field, kp_error *error);

/* One that tells where a row is, and to which nothing is applied. */
KP_MUST_CHECK kp_status kp_spark_add_locator(kp_source *source, kp_spark_column own,
                                             const kp_field **field, kp_error *error);

static inline kp_spark_column *kp_spark_column_of(const kp_source *source,
                                                  const kp_remote_column *column) {
    return &kp_spark_of(source)->columns.items[column->index];
}

/* SQL for its value as plain text. */
const char *kp_spark_text_of(kp_source *source, const kp_remote_column *column);

/* The dialect's methods. */
kp_obstacle kp_spark_compute(const kp_expr_input *input, const kp_expr *tree, const char *name,
                             const kp_remote_column **column);
KP_MUST_CHECK kp_status kp_spark_find_member(kp_source *source, const kp_remote_column *column,
                                             kp_text path, const kp_field **field, kp_error *error);
KP_MUST_CHECK kp_status kp_spark_verify_column(kp_source *source, const kp_remote_column *column,
                                               kp_error *error);

#endif
