/* From a pattern of Java 17 to one of PCRE2 that matches the same. Flags, classes and anchors are
 * all spelled out, so that only the constructs on which the two agree are left. */
#ifndef KP_EXPR_REGEX_TRANSLATE_H
#define KP_EXPR_REGEX_TRANSLATE_H

#include "base/arena.h"
#include "base/vector.h"

#include <unicode/uset.h>

/* The callouts of a translated pattern, for what PCRE2 can't say. */
enum {
    KP_AT_BOUNDARY = 1,     /* \b */
    KP_AT_UNICODE_BOUNDARY, /* \b under (?U) */
    KP_MARK_PLACE,          /* where a look-behind of varying length must end */
    KP_AT_MARK,
    KP_AT_METER, /* a chance to stop a long match */
};

/* Java does not always undo a capture when it backtracks. */
typedef enum kp_capture_trust {
    KP_CAPTURE_EXACT,
    KP_CAPTURE_EXACT_IF_SET,
    KP_CAPTURE_UNSURE,
} kp_capture_trust;

#define KP_STALE_CAPTURE                                                                 \
    "which Java may leave with the text of a failed attempt; move the group out of the " \
    "look-around, atomic group or repetition that holds it"

typedef struct kp_capture {
    bool is_closed;
    kp_capture_trust trust;
    const char *name; /* or NULL */
} kp_capture;

typedef struct kp_translation {
    bool is_metered; /* set it beforehand: see meter.c */
    kp_buffer pattern;
    KP_VECTOR(kp_capture) captures; /* the whole match, then each group */
    kp_arena arena;
    bool has_callouts;       /* that may fail a match */
    bool misleads_shortcuts; /* it starts with a look-ahead, or an atomic group has choices */
    USet *doubtful;          /* characters of a text on which Java might give another answer */

    /* What Java could match, if it started between the halves of an astral character. */
    bool matches_nothing_within;
    bool matches_half;
} kp_translation;

/* Fails with KP_ERROR_DATA where Java does, and with KP_ERROR_USAGE for what is refused. The
 * translation starts zeroed, and is to be freed either way. */
KP_MUST_CHECK kp_status kp_translate_pattern(kp_text pattern, kp_translation *out, kp_error *error);

/* The number of the group with this name, or 0. */
size_t kp_capture_named(const kp_translation *translation, kp_text name);

void kp_translation_free(kp_translation *translation);

#endif
