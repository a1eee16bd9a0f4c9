/* As many of a table's rows as fit in memory, with each value as a code: two cells of a column have
 * the same code exactly when a check would take them for equal. */
#ifndef KP_DISCOVER_SAMPLE_H
#define KP_DISCOVER_SAMPLE_H

#include "engine/progress.h"
#include "source/source.h"

enum { KP_MOST_CATEGORIES = 25 };

typedef struct kp_sample_column {
    const kp_field *field;
    KP_VECTOR(uint32_t) codes;
    /* Other than NULL. It is of all rows that were read, if it is at most KP_MOST_CATEGORIES. */
    uint32_t distinct;
    bool has_nulls;     /* in any row that was read */
    bool has_fractions; /* its texts are numbers with decimals */
    bool has_prose;     /* many of its texts are long, or several words */
} kp_sample_column;

typedef struct kp_sample {
    kp_sample_column *columns;
    size_t column_count;
    size_t row_count; /* below 2^31 */
    bool is_whole;    /* no row that was read is left out */
} kp_sample;

typedef struct kp_sampling {
    kp_source *source;
    kp_progress *progress;
    const kp_field *const *fields;
    size_t field_count;
    size_t most_bytes;
} kp_sampling;

/* Reads `rows`, or all for NULL. Free the sample even after a failure. */
KP_MUST_CHECK kp_status kp_sample_load(kp_sample *sample, const kp_sampling *sampling,
                                       const kp_row_set *rows, kp_error *error);

void kp_sample_free(kp_sample *sample);

#endif
