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
#include "value/convert.h"

enum { KP_STREAMED, KP_CACHED };

/* Its SQL calls the table `t`. Values travel as text: equal ones as the same text, unless they are
 * integers, floats or of a declared type, which are parsed. */
typedef struct kp_remote_column {
    kp_field field;
    const char *sql;       /* the value */
    const char *cell_sql;  /* the value as text; as JSON if `notation` says so */
    const char *key_sql;   /* what groups as the key does here, or NULL */
    const char *value_sql; /* what compares as `field.type` does in a filter, or NULL */
    const char *index_sql; /* what an index of it would be on, or NULL */
    size_t index;          /* among the table's `columns` */
    bool is_uuid;          /* which is text to filters */
    bool is_computed;      /* by one check's key, and only for the rows that pass its filter */
} kp_remote_column;

static inline const kp_remote_column *kp_remote_column_of(const kp_field *field) {
    return (const kp_remote_column *)field;
}

/* A part of a key or a bound of a period, with the steps that engine/meeting.h gave it. */
typedef struct kp_remote_part {
    const char *name; /* as written */
    const kp_remote_column *column;
    const kp_type *parsed;           /* as which its text is read; or NULL */
    const kp_conversion *conversion; /* which follows; or NULL */
    const char *reason;              /* for parsing, in messages */
    unsigned normalize;
    bool is_met; /* it is compared with those of other tables */
    /* The first of those that it is compared with in the same query, which may be itself. */
    const struct kp_remote_part *first;
} kp_remote_part;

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

typedef enum kp_listing {
    KP_LISTED,
    KP_LISTING_NEEDLESS,  /* no column can hold the value */
    KP_LISTING_IMPOSSIBLE /* one may */
} kp_listing;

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

    /* NULL if everything streams. */
    kp_obstacle (*add_key)(kp_source *source, const kp_remote_part *part, kp_buffer *sql);
    /* What sorts as the bound does. For NULL it is the endless bound of that `sign`. */
    kp_obstacle (*add_bound)(kp_source *source, const kp_remote_part *part, int sign,
                             kp_buffer *sql);
    /* Makes the column of an expression, or leaves it NULL for an obstacle or a lack of memory.
     * Where nothing streams, it becomes one of the table's `columns`. */
    kp_obstacle (*compute)(const kp_expr_input *input, const kp_expr *tree, const char *name,
                           const kp_remote_column **column);
    kp_obstacle (*add_condition)(const kp_expr_input *input, const kp_expr *filter, kp_buffer *sql);
    /* Equality by which NULL is NULL, in a form that a hash join can use. */
    void (*add_same)(const char *one, const char *other, kp_buffer *sql);
    /* Whether the source's queries can also read all rows of another of this dialect. */
    kp_status (*join)(kp_source *source, kp_source *other, bool *is_joined, kp_error *error);

    /* The rest may each be NULL. */

    const char *format;       /* a container's `format`, where a path does not tell the dialect */
    const char *dynamic_type; /* what the catalog calls columns whose values each have a type */

    /* What follows CREATE INDEX up to the columns, where that is not ON and the table. */
    void (*add_index_target)(kp_source *source, const char *first_column, kp_buffer *sql);
    /* Where a part can fail for a row: a table of the rows that pass the filter, for which alone
     * the parts are computed. Each is replaced by its column there. NULL when out of memory. */
    const char *(*guard)(kp_source *source, const char *filter, const char **parts, size_t count);
    /* Whether a bound is an instant, or else a number. Without it, add_bound lets in only one kind.
     */
    void (*add_is_of_kind)(const char *bound, bool is_instant, kp_buffer *sql);
    /* Whether the part's `key` equals a value that is not NULL, in a form that an index can use. */
    void (*add_lookup)(const kp_remote_part *part, const char *key, const char *value,
                       kp_buffer *sql);
    /* For keys that are sent to the table: adds a value to one part's list, and makes the lists a
     * table `o` with the columns k0, k1 and so on. */
    kp_listing (*list_value)(const kp_source *source, const kp_type *type, kp_value value,
                             kp_buffer *list);
    void (*add_lists)(const kp_source *source, const kp_remote_part *parts, const kp_buffer *lists,
                      size_t count, kp_buffer *sql);
    /* Whether the array that add_key gave has an element twice. */
    void (*add_repeats)(const char *key, kp_buffer *sql);
    /* Sets `field.type`, where that takes a query. Called once for a column that a filter names. */
    kp_status (*learn_type)(kp_source *source, kp_remote_column *column, kp_error *error);
    /* Fails unless all values of a column can be read, as a declared type demands. Called before a
     * check or its filter uses the column there. */
    kp_status (*verify_column)(kp_source *source, const kp_remote_column *column, kp_error *error);
    /* For columns of cells. */
    kp_profile_fn profile;
    /* Likewise: whether a cell ends as a whole number with a point does, such as 7.0. */
    void (*add_is_pointed)(const char *cell, kp_buffer *sql);
    /* As kp_doubt_padded_partition. */
    kp_status (*doubt_padding)(kp_source *source, const kp_remote_column *column, kp_error *error);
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
