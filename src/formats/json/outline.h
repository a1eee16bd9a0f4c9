/* Where the records are, when nobody has said. A file that is one JSON object may be one record, a
 * wrapper round an array of them, or a table written by column. The checked fields tell. */
#ifndef KP_FORMATS_JSON_OUTLINE_H
#define KP_FORMATS_JSON_OUTLINE_H

#include "formats/text/window.h"

typedef struct kp_json_holder kp_json_holder;

/* Set the source of a zeroed one, add each file, conclude, and free. */
typedef struct kp_json_outline {
    kp_source *source;
    const char *base;     /* the `records` that the files were copied from, or NULL */
    const char *lone;     /* the first file that is one object */
    const char *numbered; /* the first that starts with an object of numbered rows */
    const char *listed;   /* the first lone object in which a checked field holds several values */
    bool has_unnumbered;  /* some file is other than one such object */
    bool has_lines;       /* some file is several documents, so those are the records */
    bool has_list;        /* some file is an array of several records */
    bool has_more_holders;
    KP_VECTOR(kp_json_holder) holders; /* the top, then each array that has a checked field */
} kp_json_outline;

KP_MUST_CHECK kp_status kp_json_outline_add(kp_json_outline *outline, kp_text_file *file,
                                            kp_text_window *window, kp_error *error);

/* Gives what `records` should be, and notes the other readings as doubts. */
KP_MUST_CHECK kp_status kp_json_outline_conclude(const kp_json_outline *outline,
                                                 const char **records, kp_error *error);

void kp_json_outline_free(kp_json_outline *outline);

#endif
