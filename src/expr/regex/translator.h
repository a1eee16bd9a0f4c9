/* What the files of the translator share. */
#ifndef KP_EXPR_REGEX_TRANSLATOR_H
#define KP_EXPR_REGEX_TRANSLATOR_H

#include "expr/regex/reader.h"
#include "expr/regex/translate.h"

enum { KP_UNBOUNDED = INT32_MAX, KP_LONGEST_TRANSLATION = 1 << 22 };

/* What a match may have done since its last KP_AT_METER. */
typedef struct kp_unmetered {
    int64_t ways; /* in which it can have come here */
    int64_t terms;
} kp_unmetered;

typedef struct kp_translator {
    kp_unmetered unmetered;
    bool is_past_lead;  /* there is more before here than characters, classes, anchors and groups */
    size_t spare_meter; /* one past the place of a callout that can go at the end; or 0 */
    kp_pattern_reader reader;
    kp_translation *out;
    bool has_read_set;     /* a character or a class */
    bool has_surroundings; /* what may hold within an astral character, yet not before it */
    size_t look_behind_depth;
} kp_translator;

/* What is known of a part of a pattern, once it is written. */
typedef struct kp_piece {
    int64_t least; /* characters matched */
    int64_t most;
    bool is_set; /* takes a quantifier without a group around it */
    bool is_capture;
    bool has_choices;  /* a | or a quantifier with a range */
    bool has_astral;   /* may match an astral character, or half of one */
    bool stays_within; /* between the halves of an astral character, may match nothing */
    bool takes_half;   /* there, may match the second half */
} kp_piece;

/* Translates a character, a class, an anchor or a back-reference. */
KP_MUST_CHECK kp_status kp_translate_leaf(kp_translator *translator, kp_piece *piece);

/* Follows a (. Clears `is_group` when that only sets flags. */
KP_MUST_CHECK kp_status kp_translate_group(kp_translator *translator, kp_piece *piece,
                                           bool *is_group);

/* Up to a ) or the end. */
KP_MUST_CHECK kp_status kp_translate_alternatives(kp_translator *translator, kp_piece *piece);

typedef struct kp_term_cost {
    int64_t longest; /* characters that it may pass over with no callout of its own */
    int64_t ways;    /* of its quantifier */
    bool is_set;
    bool
        may_lead; /* \A, a set that is alone or has * or +, or a plain group that is not repeated */
} kp_term_cost;

/* Follows each term, which was written from `start` on. */
void kp_meter_term(kp_translator *translator, size_t start, kp_term_cost cost);

/* Meters each turn of a loop over what has been written since `start`. */
void kp_meter_turns(kp_translator *translator, size_t start);

/* Follows the whole pattern. */
void kp_meter_end(kp_translator *translator);

/* Puts text before what has been written since `start`. */
void kp_insert_pattern(kp_buffer *out, size_t start, const char *text);

/* Makes a group of what has been written since `start`. */
void kp_wrap_pattern(kp_buffer *out, size_t start, const char *opening);

/* Applies to the groups from `first` on. */
void kp_distrust_captures(kp_translation *out, size_t first, kp_capture_trust trust);

/* Reads a group's name and the > after it. */
KP_MUST_CHECK kp_status kp_read_group_name(kp_translator *translator, const char **name);

#endif
