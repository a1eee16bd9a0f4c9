/* A table in another SQL engine, as a source. Checks are counted there when they can be.
 *
 * It has two files. KP_STREAMED is the table itself, for checks that must run here. KP_CACHED
 * holds the rows that came back from checks that ran there, so that both kinds are explained alike.
 */
#ifndef KP_SQL_REMOTE_H
#define KP_SQL_REMOTE_H

#include "base/vector.h"
#include "expr/input.h"
#include "expr/tree.h"

enum { KP_STREAMED, KP_CACHED };

/* Its SQL calls the table `t`. Values travel as text: equal ones as the same text, unless they are
 * integers, floats or of a declared type, which are parsed. */
typedef struct kp_remote_column {
    kp_field field;
    const char *sql;       /* the value */
    const char *cell_sql;  /* the value as text; as JSON if `notation` says so */
    const char *key_sql;   /* what groups as the key does here, or NULL */
    const char *value_sql; /* what compares as `field.type` does in a filter, or NULL */
    size_t index;          /* among the table's `columns` */
} kp_remote_column;

static inline const kp_remote_column *kp_remote_column_of(const kp_field *field) {
    return (const kp_remote_column *)field;
}

/* The cells are valid UTF-8, have no `data` for NULL, and last until it returns. */
typedef kp_status (*kp_cells_fn)(void *context, const kp_text *cells, kp_error *error);
typedef kp_status (*kp_streamed_fn)(void *context, uint64_t row, const kp_text *cells,
                                    kp_error *error);

/* A read of the whole table, in the same order every time. */
typedef struct kp_row_stream {
    const kp_remote_column *const *columns;
    size_t column_count;
    const kp_row_set *rows; /* NULL for all */
    kp_streamed_fn take;
    void *context;
} kp_row_stream;

/* What keeps the engine from giving the exact answer, such as "the function soundex"; NULL when
 * nothing does. */
typedef const char *kp_obstacle;

/* The rows that fail one check. */
typedef struct kp_failing_sql {
    const char *check; /* its name */
    const char *group; /* SQL for a row's group, from 1 */
    const char *from;  /* a FROM and a WHERE */
} kp_failing_sql;

/* A new dialect is a folder of sql/, and a line of sql/dialects.c. */
typedef struct kp_dialect_methods {
    const char *name;
    bool (*serves)(const kp_container *container, const kp_source_setup *setup);
    /* Sets the source's `state`, and fills in its `remote`. */
    kp_status (*open)(kp_source *source, kp_error *error);
    kp_status (*query)(kp_source *source, const char *sql, kp_cells_fn take, void *context,
                       kp_error *error);
    void (*close)(kp_source *source); /* once it has a `state`, even after a failed open */

    /* NULL if nothing streams: an obstacle then ends its check in error. */
    kp_status (*stream)(kp_source *source, const kp_row_stream *stream, kp_error *error);

    /* NULL if everything streams. A key is normalised as the check says. */
    kp_obstacle (*add_key)(kp_source *source, const kp_remote_column *column, const kp_check *check,
                           kp_buffer *sql);
    kp_obstacle (*add_condition)(const kp_expr_input *input, const kp_expr *filter, kp_buffer *sql);
    /* Equality by which NULL is NULL, in a form that a hash join can use. */
    void (*add_same)(const char *one, const char *other, kp_buffer *sql);

    /* The rest may each be NULL. */

    const char *format;       /* a container's `format`, where a path does not tell the dialect */
    const char *dynamic_type; /* what the catalog calls columns whose values each have a type */

    /* What follows CREATE INDEX up to the columns, where that is not ON and the table. */
    void (*add_index_target)(kp_source *source, const char *first_column, kp_buffer *sql);
    /* Whether the array that add_key gave has an element twice. */
    void (*add_repeats)(const char *key, kp_buffer *sql);
    /* Sets `field.type`, where that takes a query. Called once for a column that a filter names. */
    kp_status (*learn_type)(kp_source *source, kp_remote_column *column, kp_error *error);
    /* Fails unless all values of a column can be read, as a declared type demands. Called before a
     * check or its filter uses the column there. */
    kp_status (*verify_column)(kp_source *source, const kp_remote_column *column, kp_error *error);
    /* For columns of cells. */
    kp_profile_fn profile;
    /* Finds or adds the column for a dotted path below `column`. */
    kp_status (*find_member)(kp_source *source, const kp_remote_column *column, kp_text path,
                             const kp_field **field, kp_error *error);
    kp_status (*find_arrays)(kp_source *source, const kp_field *field, bool *has_arrays,
                             kp_error *error);
    /* Has the engine write the failed rows of all checks, so that they never come here. */
    kp_status (*write_failed_rows)(kp_source *source, const kp_failing_sql *checks, size_t count,
                                   const char *path, kp_error *error);
} kp_dialect_methods;

/* The source's `remote`. Its `state` is the dialect's own. */
typedef struct kp_remote {
    const kp_dialect_methods *dialect;
    const char *label;      /* the table, for people */
    const char *from;       /* SQL for the table, without an alias */
    const char *order;      /* SQL that puts its rows in order, or NULL */
    uint64_t expected_rows; /* for progress; 0 when unknown */

    KP_VECTOR(kp_remote_column *) columns; /* the table's, then locators and members */
    KP_VECTOR(const kp_field *) shown;     /* the table's */
    KP_VECTOR(const char *) names;         /* likewise */
    KP_VECTOR(const char *) withheld;      /* the table's other columns, which may not be read */
    KP_VECTOR(const kp_field *) locators;  /* a primary key, or what stands in for one */
    const kp_field *file;                  /* with `row`, where rows come from files; or NULL */
    const kp_field *row;                   /* from 1; may be NULL */

    const char *tables_sql;  /* lists the names that `table` may take, or NULL */
    const char *indexes_sql; /* lists (index, column) in order; NULL when there can be no index */

    bool is_counted; /* KP_STREAMED has been read whole */
    struct kp_row_cache *cache;
} kp_remote;

/* NULL when the container is files that are read here. */
const kp_dialect_methods *kp_dialect_for(const kp_container *container,
                                         const kp_source_setup *setup);

/* As kp_source_open, for a container that has a dialect. A database without a table is opened with
 * no `from` and no columns. */
KP_MUST_CHECK kp_status kp_remote_open(const kp_container *container, const kp_source_setup *setup,
                                       kp_source **source, kp_error *error);

/* For a dialect's `open`. Adds a column of this type, whose SQL is then the caller's to set. One
 * that is not `shown` is no column of the table. NULL when out of memory. */
kp_remote_column *kp_remote_add_column(kp_source *source, const char *name, kp_type type,
                                       bool is_shown);

/* Runs a query of one cell. No `data` for NULL or no row; else terminated, in the source's arena.
 */
KP_MUST_CHECK kp_status kp_remote_ask(kp_source *source, const char *sql, kp_text *answer,
                                      kp_error *error);

/* Sets `locators` and `order` from a query for the key's names, unless one of them is no column. */
KP_MUST_CHECK kp_status kp_remote_find_primary_key(kp_source *source, const char *sql,
                                                   kp_error *error);

/* Runs `tables_sql`. The names are in the source's arena. */
KP_MUST_CHECK kp_status kp_remote_tables(kp_source *source, kp_strings *names, kp_error *error);

/* Fails for a container whose table is missing or not named, and suggests one. */
KP_MUST_CHECK kp_status kp_remote_refuse_table(kp_source *source, kp_error *error);

#endif
