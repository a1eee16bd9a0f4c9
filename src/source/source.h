/* A source turns a container into batches, whatever its format.
 *
 * Call order: open; find the fields; read every row once, which fills `file_rows`; then read again,
 * all rows or chosen ones, as often as needed; close. One thread makes these calls. Every read
 * gives a row the same id and the same values, or fails. */
#ifndef KP_SOURCE_SOURCE_H
#define KP_SOURCE_SOURCE_H

#include "base/arena.h"
#include "base/notes.h"
#include "base/vector.h"
#include "io/roots.h"
#include "model/check.h"
#include "source/doubt.h"
#include "value/row_set.h"
#include "value/value.h"

/* What outlives a source, and serves the next. Each part is zeroed until it is made. */
typedef struct kp_shared_session {
    void *state; /* a dialect's connection */
    void (*close)(void *state);
    struct kp_s3 *s3; /* the user's settings and keys */
} kp_shared_session;

void kp_shared_session_close(kp_shared_session *session);

/* What the sources of one run share. */
typedef struct kp_source_setup {
    size_t threads; /* at least 1 */
    const char *temp_dir;
    kp_notes *warnings;
    const char *const *checked_fields; /* as written; they tell which line is the header */
    size_t checked_field_count;
    size_t memory_limit; /* of the whole run, in bytes */
    kp_roots roots;
    const char *spark; /* as in kp_run_options */
    /* Fails when the run is cancelled. For a source that waits on something. */
    kp_status (*poll)(void *context, kp_error *error);
    void *poll_context;
    kp_shared_session *session; /* where a run keeps it; NULL: each source has one */
    kp_doubts *doubts;          /* or NULL */
    /* The same data, open under another reading, whose copies of streams serve again; or NULL. */
    const struct kp_source *first_reading;
    struct kp_source *batch; /* whose files are no part of history; or NULL */
    int64_t started;         /* when the run did, in microseconds */
    bool *lacks_table; /* set when the open fails because a database has no such table; or NULL */
} kp_source_setup;

/* How a field's text is to be taken by a program. */
typedef enum kp_notation {
    KP_NOTATION_TEXT,
    KP_NOTATION_EXACT, /* an integer or a decimal */
    KP_NOTATION_REAL,
    KP_NOTATION_BOOLEAN,
    KP_NOTATION_JSON, /* each value tells, in KP_FORM_WRITTEN */
} kp_notation;

/* A column, or a member of one. The source owns it. */
typedef struct kp_field {
    const char *name; /* as the data spells it */
    kp_kind kind;     /* of KP_FORM_KEY */
    bool is_array;
    const char *refusal;              /* why it can't be read as a key, with the remedy; or NULL */
    kp_type type;                     /* of KP_FORM_VALUE; set by `find_typed` */
    kp_notation notation;             /* as the data has it, whatever is declared */
    const kp_declared_type *declared; /* or NULL */
    const kp_type *stored_type;       /* of KP_FORM_STORED; NULL for text */
} kp_field;

typedef KP_VECTOR(const kp_field *) kp_fields;

typedef enum kp_form {
    KP_FORM_KEY,      /* to compare: the field's `kind` */
    KP_FORM_PRESENCE, /* only `valid` */
    KP_FORM_DISPLAY,  /* for people: `texts`, valid UTF-8 */
    KP_FORM_WRITTEN,  /* likewise, but JSON stays JSON, and a nested value becomes it */
    KP_FORM_VALUE,    /* for filters: the field's `type`, stored as value/value.h says */
    KP_FORM_STORED,   /* for sinks: likewise its `stored_type`, if it has one */
} kp_form;

typedef struct kp_selection {
    const kp_field *field;
    kp_form form;
} kp_selection;

/* Called from up to `threads` threads at once, each with its own `worker` below `threads`.
 * A failure stops the read and becomes its result. */
typedef kp_status (*kp_consumer_fn)(void *context, size_t worker, const kp_batch *batch,
                                    kp_error *error);

typedef struct kp_read {
    const kp_selection *selections; /* one for each column of a batch; at least one */
    size_t selection_count;
    const kp_row_set *rows; /* only these, from only the blocks that hold them; NULL for all */
    kp_consumer_fn consume;
    void *context;
} kp_read;

typedef struct kp_source kp_source;

typedef struct kp_source_methods {
    /* The field for a name as a user wrote it; the same pointer for the same field. */
    kp_status (*find)(kp_source *source, const char *name, const kp_field **field, kp_error *error);
    /* Likewise for a whole column that a filter names: a dot is part of the name. It may read the
     * data to learn the type. An unknown or ambiguous name is KP_ERROR_USAGE. */
    kp_status (*find_typed)(kp_source *source, const char *name, const kp_field **field,
                            kp_error *error);
    kp_status (*read)(kp_source *source, const kp_read *read, kp_error *error);
    /* Frees what the format added to the source, even after a failed open. */
    void (*close)(kp_source *source);
    /* Adds to `columns` any that these rows have, or any row for NULL. NULL when all are known from
     * the start. */
    kp_status (*find_columns)(kp_source *source, const kp_row_set *rows, kp_error *error);
    /* Whether any row has an array in the field. NULL when the field's `is_array` tells. */
    kp_status (*find_arrays)(kp_source *source, const kp_field *field, bool *has_arrays,
                             kp_error *error);
    /* Makes the set of the rows that a shape is about. NULL when that is all of them. */
    kp_status (*find_targets)(kp_source *source, const kp_targets *targets, kp_row_set *rows,
                              kp_error *error);
    /* Adds what decides the file's values of these fields beside its bytes, as source/stamp.h says.
     * False if that can't be told. A source that has this honours `only_files`. May be NULL. */
    bool (*stamp)(const kp_source *source, size_t file, kp_fields fields, kp_buffer *out);
} kp_source_methods;

/* What gives a row its IRI. With a space, of either kind, the id is an instance's external id. */
typedef struct kp_identity {
    const kp_field *id; /* NULL when rows have none */
    const kp_field *space;
    const char *default_space;
} kp_identity;

/* The IRI for these cells of the identity's fields. NULL when out of memory. */
const char *kp_focus_node(const kp_identity *identity, kp_text id, kp_text space, kp_arena *arena);

struct kp_source {
    const kp_source_methods *methods;
    void *state; /* the format's own */
    const kp_container *container;
    kp_source_setup setup;
    const kp_input_format *format;
    kp_identity identity;
    struct kp_remote *remote; /* for a table in another engine; else NULL */
    kp_source *inner;         /* the one that it wraps, or NULL */
    kp_source *sampled; /* an earlier reading that chose its types, and that it borrows from */
    kp_arena arena;     /* lives as long as the source */
    struct kp_text_table *text_table; /* for CSV, JSON and workbooks; else NULL */
    struct kp_archives *archives;     /* that its files may lie in; or NULL */
    struct kp_connection *connection; /* to S3 and the web; NULL until a URL is read */

    bool was_misread; /* by the first release, in some cells: see value/misread.h */
    bool misreads;    /* reads show those cells as it did */
    bool is_frugal;   /* reads take one thread, where each would hold pages of its own */
    /* One for each file, or NULL. A read of all rows then takes only those files. Once the caller
     * has set the `file_rows` of the others, rows can be chosen from any. */
    const bool *only_files;
    int64_t settled_before; /* files that last changed before this are as it opened them */

    const char *const *files;     /* "-" for standard input */
    const char *const *addresses; /* where each is read from: a URL here may hold a secret */
    uint64_t *file_rows;
    size_t file_count;
    const char *title;    /* what messages call a table that is more than its files; or NULL */
    const char *snapshot; /* the version that it reads, of a table that has versions; or NULL */
    KP_VECTOR(const char *) side_files; /* those that were read to learn which rows it has */

    const kp_field *const *columns; /* all of them, in the data's order */
    size_t column_count;
};

KP_MUST_CHECK kp_status kp_source_open(const kp_container *container, const kp_source_setup *setup,
                                       kp_source **source, kp_error *error);

/* Likewise, with `open`, if not NULL, to fill in all but the container and the setup. */
KP_MUST_CHECK kp_status kp_source_make(const kp_container *container, const kp_source_setup *setup,
                                       kp_status (*open)(kp_source *source, kp_error *error),
                                       kp_source **source, kp_error *error);

/* For an `open` that finds typed data: its types may be more exact than the described ones. */
KP_MUST_CHECK kp_status kp_source_keep_own_types(kp_source *source, kp_error *error);

/* The type of text from this column, which takes another from its use. False when out of memory. */
KP_MUST_CHECK bool kp_cell_type_of(const char *column, kp_arena *arena, kp_type *type);

/* The checked field that is alike the name, or NULL. */
const char *kp_checked_field(const kp_source_setup *setup, kp_text name);

/* The one that reads the files. */
static inline kp_source *kp_innermost(kp_source *source) {
    return source->inner != NULL ? kp_innermost(source->inner) : source;
}

/* The sum of `file_rows`. */
uint64_t kp_source_rows(const kp_source *source);

/* Those that the read wants, of a source whose rows are counted. */
uint64_t kp_rows_to_read(const kp_source *source, const kp_read *read);

static inline bool kp_is_left_unread(const kp_source *source, size_t file) {
    return source->only_files != NULL && !source->only_files[file];
}

/* How many workers should share this many parts of a read. */
size_t kp_threads_for(const kp_source *source, size_t part_count);

/* Whether one of the `columns` known so far has the name, but for case and outer spaces. */
bool kp_source_has_column(const kp_source *source, const char *name);

/* Calls `find_columns`, if the source has it. */
KP_MUST_CHECK kp_status kp_source_find_columns(kp_source *source, const kp_row_set *rows,
                                               kp_error *error);

/* Whether the text is one of those that the container says mean NULL. */
bool kp_is_null_value(const kp_container *container, kp_text text);

/* Calls the setup's `poll`, if it has one. */
KP_MUST_CHECK kp_status kp_source_poll(const kp_source *source, kp_error *error);

/* Accepts NULL. */
void kp_source_close(kp_source *source);

#endif
