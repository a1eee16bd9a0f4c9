/* The first pass over text: where its structural bytes are, found 64 bytes at a time.
 *
 * Every instruction set gives the same structure. This pass needs nothing but libc and
 * base/vector.c, so that it can be cross-compiled and tested alone. */
#ifndef KP_FORMATS_TEXT_STRUCTURE_H
#define KP_FORMATS_TEXT_STRUCTURE_H

#include "base/text.h"
#include "base/vector.h"
#include "formats/text/dialect.h"

#include <stdint.h>

/* Of those that a processor has, the last is the fastest. */
typedef enum kp_isa {
    KP_ISA_PORTABLE,
    KP_ISA_NEON,
    KP_ISA_AVX2,
    KP_ISA_AVX512,
    KP_ISA_COUNT,
} kp_isa;

bool kp_isa_available(kp_isa isa);
kp_isa kp_isa_best(void);

#define KP_NO_OFFSET UINT32_MAX

typedef KP_VECTOR(uint32_t) kp_offsets;

/* Offsets ascend, and that of a CRLF is its CR's. A zeroed structure is ready for use. */
typedef struct kp_structure {
    /* CSV: the delimiters and line breaks outside quotes. JSON: the braces outside strings. */
    kp_offsets marks;
    /* CSV: for each line break among the marks, the number of marks up to and including it. */
    kp_offsets record_ends;
    /* The line breaks that are not marks. */
    kp_offsets other_breaks;
    /* The begins and ends, in turn, of spans outside which all is ASCII. None cuts a character. */
    kp_offsets non_ascii;
    /* JSON: see kp_json_stops. */
    KP_VECTOR(uint64_t) stops;
    /* The first text after a closing quote (CSV) or line break in a string (JSON), else
     * KP_NO_OFFSET. What was found beyond it means nothing. */
    uint32_t flaw;
    /* CSV: false when no quoted cell holds a doubled quote or an escape. */
    bool has_escapes;
} kp_structure;

/* Bytes past the end of a window's text that may be read, though they mean nothing. */
enum { KP_TEXT_SLACK = 16 };

/* A bit for each byte of a JSON text, from the lowest of each byte of `bits`. Those are set that
 * end a plain run: in a string, its own two quotes, backslashes and control characters; elsewhere,
 * all but digits. A word may be read at the byte of any bit. */
typedef struct kp_json_stops {
    const char *text;
    const uint64_t *bits;
} kp_json_stops;

/* `text` starts where a record does, and is shorter than 4 GB. False when out of memory. */
bool kp_structure_find(kp_structure *structure, kp_isa isa, const kp_dialect *dialect,
                       kp_text text);

void kp_structure_free(kp_structure *structure);

#endif
