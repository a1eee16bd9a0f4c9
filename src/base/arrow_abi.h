/* The three structs through which programs hand each other Arrow data. The Arrow C data and stream
 * interfaces fix their layout. Whoever holds one calls its `release` once, which sets that member
 * to NULL and also frees the children and the dictionary. */
#ifndef KP_BASE_ARROW_ABI_H
#define KP_BASE_ARROW_ABI_H

#include <stdint.h>

typedef struct ArrowSchema kp_arrow_schema;
typedef struct ArrowArray kp_arrow_array;
typedef struct ArrowArrayStream kp_arrow_stream;

struct ArrowSchema {
    const char *format, *name;
    const char *metadata; /* NULL, or a count and that many sized keys and values */
    int64_t flags, child_count;
    kp_arrow_schema **children, *dictionary;
    void (*release)(kp_arrow_schema *self);
    void *owner;
};

struct ArrowArray {
    int64_t length;
    int64_t null_count; /* -1 when nobody has counted */
    int64_t offset;     /* the slots to pass over in each buffer, and in a struct's children */
    int64_t buffer_count, child_count;
    const void **buffers;
    kp_arrow_array **children, *dictionary;
    void (*release)(kp_arrow_array *self);
    void *owner;
};

/* The getters return 0 or an errno. After the last batch comes one with no `release`. */
struct ArrowArrayStream {
    int (*get_schema)(kp_arrow_stream *self, kp_arrow_schema *schema);
    int (*get_next)(kp_arrow_stream *self, kp_arrow_array *batch);
    const char *(*get_last_error)(kp_arrow_stream *self);
    void (*release)(kp_arrow_stream *self);
    void *owner;
};

#endif
