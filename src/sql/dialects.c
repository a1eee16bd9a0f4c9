#include "sql/postgres/postgres.h"
#include "sql/spark/spark.h"
#include "sql/sqlite/sqlite.h"

/* The first that serves a container has it, so a database stays itself in a run on Spark. */
static const kp_dialect_methods *const dialects[] = {
    &kp_postgres_dialect,
    &kp_sqlite_dialect,
    &kp_spark_dialect,
};

const kp_dialect_methods *kp_dialect_for(const kp_container *container,
                                         const kp_source_setup *setup) {
    for (size_t index = 0; index < KP_COUNT(dialects); index++) {
        if (dialects[index]->serves(container, setup)) {
            return dialects[index];
        }
    }
    return NULL;
}
