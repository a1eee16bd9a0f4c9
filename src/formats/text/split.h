/* The second pass over text: from its structure to rows, checked against the grammar. */
#ifndef KP_FORMATS_TEXT_SPLIT_H
#define KP_FORMATS_TEXT_SPLIT_H

#include "formats/text/stray_quotes.h"
#include "formats/text/structure.h"

typedef enum kp_ending {
    KP_MORE_FOLLOWS,
    KP_FILE_ENDS,  /* with a line break, which the caller adds if the file has none */
    KP_RANGE_ENDS, /* likewise, but a JSON array may go on */
} kp_ending;

/* Text that starts where a record does. Only records that start before `limit` are wanted. */
typedef struct kp_passage {
    kp_text text;
    size_t limit;
    kp_ending ending;
} kp_passage;

/* Why a split ended. All after the first two are faults of the data. */
typedef enum kp_stop {
    KP_STOP_DONE,
    KP_STOP_NEEDS_MORE,
    KP_STOP_NOT_UTF8,
    KP_STOP_TOO_LONG,
    KP_STOP_WRONG_WIDTH,
    KP_STOP_OPEN_QUOTE,
    KP_STOP_TEXT_AFTER_QUOTE,
    KP_STOP_NOT_AN_OBJECT,
    KP_STOP_OPEN_STRING,
    KP_STOP_OPEN_OBJECT,
    KP_STOP_OPEN_ARRAY,
    KP_STOP_NO_COMMA,
    KP_STOP_TEXT_AFTER_ARRAY,
} kp_stop;

typedef struct kp_split_row {
    uint32_t start;
    uint32_t line; /* line breaks before it in the passage */
    union {
        uint32_t first_mark; /* CSV: the index of the mark that ends its first cell */
        uint32_t end;        /* JSON: one past its closing brace */
    };
} kp_split_row;

/* Lines that deserve a warning, or a doubt. */
typedef enum kp_odd_line {
    KP_LINE_EMPTY,  /* kept as a row of NULLs */
    KP_LINE_SPACES, /* skipped, in a file of one column */
    KP_LINE_UNSURE_QUOTE,
    KP_LINE_STRAY_QUOTE,
    KP_ODD_LINE_COUNT,
} kp_odd_line;

typedef struct kp_line_tally {
    uint64_t count;
    uint64_t first_line;
} kp_line_tally;

/* A zeroed split is ready for use. */
typedef struct kp_split {
    kp_structure structure;
    KP_VECTOR(kp_split_row) rows; /* those before the stop */
    uint32_t size;                /* where the record after them starts */
    uint32_t lines;               /* line breaks before `size` */
    kp_line_tally odd_lines[KP_ODD_LINE_COUNT];

    kp_stop stop;
    uint32_t fault_at;
    uint32_t quote_at; /* for KP_STOP_TEXT_AFTER_QUOTE: where the cell opened */
    uint32_t cells;    /* for KP_STOP_WRONG_WIDTH */
} kp_split;

/* Both passes, and the check for UTF-8. False when out of memory. */
bool kp_split_passage(kp_split *split, kp_isa isa, const kp_dialect *dialect, kp_passage passage);

/* The first place in `text`, from `from` on, that looks like the start of a record, else its size.
 * `from` is above 0. The answer may be wrong, and costs little. Overwrites `split`. */
size_t kp_split_guess_start(kp_split *split, kp_isa isa, const kp_dialect *dialect, kp_text text,
                            size_t from);

void kp_split_free(kp_split *split);

/* For split.c: each format's second pass, and its next place that could start a record. */
bool kp_split_csv(kp_split *split, const kp_dialect *dialect, kp_passage passage);
bool kp_split_json(kp_split *split, const kp_dialect *dialect, kp_passage passage);
size_t kp_next_csv_start(kp_text text, size_t from);
size_t kp_next_json_start(const kp_dialect *dialect, kp_text text, size_t from);

#endif
