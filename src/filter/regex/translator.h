/* What the files of the translator share. */
#ifndef KP_FILTER_REGEX_TRANSLATOR_H
#define KP_FILTER_REGEX_TRANSLATOR_H

#include "filter/regex/reader.h"
#include "filter/regex/translate.h"

enum { KP_UNBOUNDED = INT32_MAX, KP_LONGEST_TRANSLATION = 1 << 22 };

typedef struct kp_translator {
    kp_pattern_reader reader;
    kp_translation *out;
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

/* Makes a group of what has been written since `start`. */
void kp_wrap_pattern(kp_buffer *out, size_t start, const char *opening);

/* Applies to the groups from `first` on. */
void kp_distrust_captures(kp_translation *out, size_t first, kp_capture_trust trust);

/* Reads a group's name and the > after it. */
KP_MUST_CHECK kp_status kp_read_group_name(kp_translator *translator, const char **name);

#endif
