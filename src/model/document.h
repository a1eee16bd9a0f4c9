/* A YAML or JSON document as one kind of tree, and typed access to it with errors that name the
 * line. A scalar stays the text that was written until its key says what it is, so that `007` and
 * `no` can be names and 0.995 is never a binary fraction. */
#ifndef KP_MODEL_DOCUMENT_H
#define KP_MODEL_DOCUMENT_H

#include "base/arena.h"

enum { KP_DEEPEST_NESTING = 64 };

typedef enum kp_node_kind { KP_NODE_NULL, KP_NODE_SCALAR, KP_NODE_LIST, KP_NODE_MAP } kp_node_kind;

typedef struct kp_node {
    kp_node_kind kind;
    const char *key;  /* in a map, its own; in a list, the list's; NULL at the top */
    const char *text; /* of a scalar, and of a null that YAML spelt; else NULL */
    size_t line;      /* from 1; of its key, in a map */
    struct kp_node *items;
    size_t count;
    bool starts_below; /* YAML's | and >, whose text begins on the next line */
} kp_node;

/* What reading one document needs. Nodes, and all that is made from them, live in `arena`. */
typedef struct kp_reader {
    const char *file; /* NULL for text that came through the API */
    kp_arena *arena;
    kp_error *error;
} kp_reader;

KP_MUST_CHECK kp_status kp_parse_json(const kp_reader *reader, kp_text text, kp_node *root);

/* `documents` becomes a list of the stream's documents. */
KP_MUST_CHECK kp_status kp_parse_yaml(const kp_reader *reader, kp_text text, kp_node *documents);

/* Likewise for the reader's file, which is one JSON document if its name ends in .json. */
KP_MUST_CHECK kp_status kp_parse_file(const kp_reader *reader, kp_node *documents);

KP_PRINTF(3, 4)
void kp_reader_error(const kp_reader *reader, size_t line, const char *format, ...);

#define KP_REFUSE(reader, node, ...) \
    (kp_reader_error(reader, (node)->line, __VA_ARGS__), KP_ERROR_USAGE)

/* Refuses `typed` as an unknown `what`, with the nearest of `names`, or else all of them. */
KP_MUST_CHECK kp_status kp_refuse_unknown(const kp_reader *reader, size_t line, const char *what,
                                          const char *typed, const char *const *names,
                                          size_t count);

/* The entry of a map, even a null one; else NULL. */
const kp_node *kp_node_entry(const kp_node *map, const char *key);

/* NULL when the map is NULL, or the entry is absent or null. */
const kp_node *kp_node_get(const kp_node *map, const char *key);

/* The functions below take NULL for an absent node, and then leave their result as it was. */

/* Refuses all but a map with only these keys. `what` names it, such as "a check". */
KP_MUST_CHECK kp_status kp_node_expect_keys(const kp_reader *reader, const kp_node *node,
                                            const char *what, const char *const *keys,
                                            size_t count);

KP_MUST_CHECK kp_status kp_node_text(const kp_reader *reader, const kp_node *node,
                                     const char **text);

/* Text that is not empty. A map stands for its `name`, which is how the REST API returns one. */
KP_MUST_CHECK kp_status kp_node_name(const kp_reader *reader, const kp_node *node,
                                     const char **name);

KP_MUST_CHECK kp_status kp_node_flag(const kp_reader *reader, const kp_node *node, bool *flag);

KP_MUST_CHECK kp_status kp_node_count(const kp_reader *reader, const kp_node *node,
                                      uint64_t *count);

/* The index of the node's text in `names`, ignoring case. */
KP_MUST_CHECK kp_status kp_node_choice(const kp_reader *reader, const kp_node *node,
                                       const char *const *names, size_t count, size_t *index);

/* Where a list is wanted, any other node is a list of one. */
size_t kp_node_length(const kp_node *node);
const kp_node *kp_node_at(const kp_node *node, size_t index);

#endif
