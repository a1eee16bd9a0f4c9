/* The files and folders of a run's DATA, by name: its paths, what its patterns match, and what lies
 * directly in those that are folders. Each is listed once, however many tables are sought. */
#ifndef KP_IMPORT_DATA_INDEX_H
#define KP_IMPORT_DATA_INDEX_H

#include "base/notes.h"
#include "base/text_index.h"
#include "io/folder.h"
#include "model/container.h"

typedef struct kp_data_entry {
    const char *path;
    kp_text name;
    size_t parent; /* the entry of its folder; KP_NOT_INDEXED when DATA names it */
    bool is_folder;
    bool is_declared;      /* it has the name of some table */
    bool holds_tables;     /* something in it has */
    bool is_accounted_for; /* a check reads it, or it is not expected to be read */
} kp_data_entry;

/* Set the first two members of a zeroed one. */
typedef struct kp_data_index {
    const kp_container *data;
    kp_arena *arena;
    bool is_listed;
    bool is_rdf; /* it holds RDF files, and no data of another kind */
    KP_VECTOR(kp_data_entry) entries;
    KP_VECTOR(struct kp_data_link) links;
    kp_text_index by_name; /* to the first link of a chain */
    kp_text_index by_stem; /* likewise, by the tables that an entry looks like more of */
    kp_text_index by_path; /* to an entry */
} kp_data_index;

/* Call it before the functions below, with the names of all tables. A second call does nothing. */
KP_MUST_CHECK kp_status kp_data_index_list(kp_data_index *index, const kp_paths *declared,
                                           kp_error *error);

/* Appends the paths that are called `name`, but for case and the format's ending. False when out of
 * memory. */
KP_MUST_CHECK bool kp_data_index_find(const kp_data_index *index, const char *name,
                                      kp_paths *found);

/* Likewise for those of no table that are named like more of it: orders.csv.1, or orders_2.csv. */
KP_MUST_CHECK bool kp_data_index_find_lookalikes(const kp_data_index *index, const char *name,
                                                 kp_paths *found);

/* Likewise for all the other data that is no table's. */
KP_MUST_CHECK bool kp_data_index_find_neighbours(const kp_data_index *index, const char *name,
                                                 kp_paths *found);

void kp_data_index_account_for(kp_data_index *index, const char *const *paths, size_t count);

/* Warns of the data that is not accounted for, other than these files of definitions. */
KP_MUST_CHECK kp_status kp_data_index_warn(const kp_data_index *index, const kp_paths *definitions,
                                           kp_notes *warnings, kp_error *error);

void kp_data_index_free(kp_data_index *index);

#endif
