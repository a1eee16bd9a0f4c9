/* What the names of data files say about containers. */
#ifndef KP_MODEL_PATHS_H
#define KP_MODEL_PATHS_H

#include "io/folder.h"
#include "model/container.h"

/* "orders" for orders.csv.gz. */
kp_text kp_without_endings(kp_text name);

/* "orders" for data/orders.csv.gz, data/orders/ and a glob within that folder. */
kp_text kp_path_table_name(const char *path);

/* `path`, as written in `file`, from the working directory. NULL when out of memory. */
const char *kp_path_beside(const char *file, const char *path, kp_arena *arena);

/* Without a slash after it, or a URL's query. */
kp_text kp_path_last_part(const char *path);

/* Whether its ending is a format's, or a zip archive's. */
bool kp_is_named_data(const char *path);

bool kp_is_folder(const char *path);

/* Whether it is a local zip archive, or a folder in one. orders.csv.zip is rather a file. */
bool kp_is_archived_folder(const char *path);

/* Whether both lead to one plain file. */
bool kp_is_same_file(const char *a, const char *b);

/* A kp_entry_filter for YAML files, and the folders that may hold them. */
bool kp_may_hold_yaml(const char *name, bool is_folder);

#endif
