/* A record of several lines may also be several rows, between two quotes that mean nothing. */
#ifndef KP_FORMATS_TEXT_STRAY_QUOTES_H
#define KP_FORMATS_TEXT_STRAY_QUOTES_H

#include "formats/text/dialect.h"

typedef enum kp_quoting {
    KP_QUOTES_SOUND,
    KP_QUOTES_UNSURE, /* its lines may be rows, if the whole file can be read without quotes */
    KP_QUOTES_STRAY,  /* each of its lines looks like a row */
} kp_quoting;

/* Writers of commas and semicolons do. Most others quote nothing. */
static inline bool kp_quotes_by_the_rules(const kp_dialect *dialect) {
    return dialect->delimiter == ',' || dialect->delimiter == ';';
}

/* `record` is without its last line break. */
kp_quoting kp_judge_quotes(const kp_dialect *dialect, kp_text record);

#endif
