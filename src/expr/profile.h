/* What all the cells of a CSV column look like. It costs a read of the column, so it is made only
 * where a filter's own words don't tell the type. */
#ifndef KP_EXPR_PROFILE_H
#define KP_EXPR_PROFILE_H

#include "expr/input.h"

enum { KP_FEW_WORDS = 3 };

typedef struct kp_profile {
    const kp_field *field;
    uint64_t numbers;
    uint64_t comma_numbers;
    uint64_t moments; /* ISO dates and timestamps */
    uint64_t local_dates;
    uint64_t words; /* all other cells, but for NULL, NaN and the infinities */

    /* Hashes of different words, up to one more than a few. */
    uint64_t word_hashes[KP_FEW_WORDS + 1];
    size_t different_words;

    int64_t whole_digits; /* the most that any number has */
    int64_t scale;
    bool needs_decimal; /* some number is no bigint */
    bool has_exponents;
    bool has_specials; /* NaN or an infinity */
    bool has_times;
} kp_profile;

/* The profile of a column, which is made once and lives in `arena`. */
KP_MUST_CHECK kp_status kp_profile_column(kp_expr_input *input, const char *name, kp_arena *arena,
                                          const kp_profile **profile, kp_error *error);

void kp_profile_add(kp_profile *total, const kp_profile *part);

#endif
