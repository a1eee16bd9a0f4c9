/* DuckDB's types as a tree of our own, which threads can share and files can be compared by. */
#ifndef KP_DUCKDB_TYPES_H
#define KP_DUCKDB_TYPES_H

#include "duckdb/database.h"
#include "value/batch.h"

/* How DuckDB departs from what a file holds. */
enum {
    KP_FLAW_ROUNDS_DECIMAL = 1,
    KP_FLAW_CUTS_NANOSECONDS = 2,
    KP_FLAW_UNKNOWN_TYPE = 4,
};

typedef struct kp_sql_type {
    duckdb_type id; /* DUCKDB_TYPE_SQLNULL for a column that can hold nothing else */
    int precision;  /* of a decimal */
    int scale;
    unsigned flaws;  /* with those of the members */
    bool is_instant; /* a timestamp with a zone, or INT96, in any of the files */

    /* A struct's members, a list's element, or a map's key and value. */
    struct kp_sql_type *members;
    size_t member_count;
    const char *name;     /* of a struct's member, as the file spells it */
    const char *sql_name; /* DuckDB renames members that differ only in case */
} kp_sql_type;

/* Destroys `logical`. False when out of memory. */
KP_MUST_CHECK bool kp_sql_type_from(duckdb_logical_type logical, kp_arena *arena,
                                    kp_sql_type *type);

/* A query's columns, as a struct. A NULL `sql` is a failed buffer's. */
KP_MUST_CHECK kp_status kp_sql_type_of_query(kp_database *database, const char *sql,
                                             kp_arena *arena, kp_sql_type *row, kp_error *error);

/* The bytes of a value in a vector; 0 for strings and nested types. */
size_t kp_sql_type_size(const kp_sql_type *type);

kp_kind kp_sql_type_kind(const kp_sql_type *type);
bool kp_sql_type_is_number(const kp_sql_type *type);

/* Turns `type` into one that also holds every value of `other`. False when there is none, or when
 * out of memory. The members that `type` had are not changed. */
KP_MUST_CHECK bool kp_sql_type_widen(kp_sql_type *type, const kp_sql_type *other, kp_arena *arena);

void kp_sql_add_type(kp_buffer *sql, const kp_sql_type *type);

#endif
