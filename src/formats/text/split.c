/* What CSV and JSON share of splitting: the order of the passes, UTF-8, and guessing a start.
 *
 * A split reads only its passage and changes only its kp_split, so any thread may run one, and a
 * split from a wrong guess can be thrown away. A fault of the data is no failure here: it is the
 * split's `stop`, with the rows before it kept, and window_fault.c words it once it is certain. */
#include "formats/text/split.h"

enum { PROBE_SIZE = 1024, PROBES = 8 };

static bool split_unvalidated(kp_split *split, kp_isa isa, const kp_dialect *dialect,
                              kp_passage passage) {
    *split = (kp_split){.structure = split->structure, .rows = split->rows};
    split->rows.count = 0;
    if (!kp_structure_find(&split->structure, isa, dialect, passage.text)) {
        return false;
    }
    return dialect->layout == KP_LAYOUT_CSV ? kp_split_csv(split, dialect, passage)
                                            : kp_split_json(split, dialect, passage);
}

static uint32_t first_invalid_byte(const kp_split *split, const char *bytes) {
    const kp_offsets *spans = &split->structure.non_ascii;
    for (size_t i = 0; i < spans->count && spans->items[i] < split->size; i += 2) {
        const uint32_t begin = spans->items[i];
        const kp_text span = {bytes + begin, KP_MIN(spans->items[i + 1], split->size) - begin};
        const size_t valid = kp_text_valid_prefix(span);
        if (valid < span.size) {
            return begin + (uint32_t)valid;
        }
    }
    return KP_NO_OFFSET;
}

bool kp_split_passage(kp_split *split, kp_isa isa, const kp_dialect *dialect, kp_passage passage) {
    if (!split_unvalidated(split, isa, dialect, passage)) {
        return false;
    }
    const uint32_t invalid = first_invalid_byte(split, passage.text.data);
    if (invalid != KP_NO_OFFSET) {
        split->stop = KP_STOP_NOT_UTF8;
        split->fault_at = invalid;
        /* Drop the row that holds the byte, and all after it. */
        while (split->rows.count > 0 && split->rows.items[--split->rows.count].start > invalid) {
        }
    }
    return true;
}

size_t kp_split_guess_start(kp_split *split, kp_isa isa, const kp_dialect *dialect, kp_text text,
                            size_t from) {
    const bool is_csv = dialect->layout == KP_LAYOUT_CSV;
    for (size_t probes = 0; probes < PROBES; probes++) {
        const size_t start =
            is_csv ? kp_next_csv_start(text, from) : kp_next_json_start(dialect, text, from);
        const size_t size = KP_MIN(text.size - start, (size_t)PROBE_SIZE);
        const kp_passage probe = {{text.data + start, size}, size, KP_MORE_FOLLOWS};
        if (size == 0 || !split_unvalidated(split, isa, dialect, probe) ||
            split->stop <= KP_STOP_NEEDS_MORE) {
            return start;
        }
        /* If this is the middle of a quoted cell, no record starts before the next quote. */
        const char *skipped =
            is_csv ? memchr(text.data + start, dialect->quote, text.size - start) : probe.text.data;
        if (skipped == NULL) {
            break;
        }
        from = (size_t)(skipped - text.data) + 1;
    }
    return text.size;
}

void kp_split_free(kp_split *split) {
    kp_structure_free(&split->structure);
    free(split->rows.items);
    *split = (kp_split){0};
}
