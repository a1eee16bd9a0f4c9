/* A second plausible reading of a source's data. The source reads by the likelier one and notes the
 * other here; engine/doubts.c then lets a check pass only if it holds under both. */
#ifndef KP_SOURCE_DOUBT_H
#define KP_SOURCE_DOUBT_H

#include "base/arena.h"
#include "base/vector.h"
#include "model/container.h"

typedef enum kp_doubt_reach {
    KP_DOUBT_ALL_RULES,
    KP_DOUBT_UNIQUE,      /* too unlikely to matter, unless a key would then repeat */
    KP_DOUBT_OF_ROWS,     /* the other reading has only fewer rows, so it matters to counts alone */
    KP_DOUBT_ACROSS_ROWS, /* all but the checks of the elements within a row */
    KP_DOUBT_OF_NULLS,    /* Not Null, and filters */
} kp_doubt_reach;

typedef struct kp_doubt {
    const char *field; /* it concerns only checks whose key or filter has this; NULL for all */
    kp_doubt_reach reach;
    const kp_container *other; /* the data, read the other way; NULL when that can't be tried */
    bool is_weak;              /* it is void when the data is malformed under the other reading */
    bool may_lack_fields;      /* it is void for a check whose fields the other reading lacks */
    const char *reading;       /* a name for `other`, so that doubts share its trial; or NULL */
    const char *message;       /* the place, both readings, and the option that picks one */
} kp_doubt;

/* A zeroed list is empty. */
typedef struct kp_doubts {
    kp_arena arena;
    KP_VECTOR(kp_doubt) list;
} kp_doubts;

/* Copies the doubt, with this as its message, unless the list is NULL, or has one like it for the
 * field. Its `reading`, and what the other container points to, must outlive the list. */
KP_MUST_CHECK KP_PRINTF(4, 5) kp_status
    kp_doubts_add(kp_doubts *doubts, kp_doubt doubt, kp_error *error, const char *format, ...);

void kp_doubts_free(kp_doubts *doubts);

#endif
