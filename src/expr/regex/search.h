/* Finding the matches of a Java pattern one after another, as Java's Matcher does. */
#ifndef KP_EXPR_REGEX_SEARCH_H
#define KP_EXPR_REGEX_SEARCH_H

#include "expr/evaluate.h"

typedef struct kp_search {
    kp_evaluation *run;
    const kp_expr *call;
    struct kp_regex *regex;
    kp_text text;
    bool skips_empty; /* set it when an empty match would have no effect */

    bool is_found; /* of the latest step, and where */
    size_t start;
    size_t end;
} kp_search;

/* Whether a pattern can be used; else KP_ERROR_DATA if Java rejects it, or KP_ERROR_USAGE. */
KP_MUST_CHECK kp_status kp_check_pattern(kp_text pattern, kp_error *error);

/* Finds the first match. The compiled pattern is kept for the call's next row. */
KP_MUST_CHECK kp_status kp_search_begin(kp_evaluation *run, const kp_expr *call, kp_text pattern,
                                        kp_text text, kp_search *search);

/* Follows a match with the next. */
KP_MUST_CHECK kp_status kp_search_next(kp_search *search);

size_t kp_search_group_count(const kp_search *search);

/* The number of the group with this name, or 0. */
size_t kp_search_group_named(const kp_search *search, kp_text name);

/* What a group of the match holds: 0 is all of it, and one that took no part is empty. */
KP_MUST_CHECK kp_status kp_search_group(const kp_search *search, int64_t number, kp_text *text);

#endif
