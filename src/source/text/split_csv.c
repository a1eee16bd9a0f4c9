#include "source/text/split.h"

#include <strings.h>

/* A line, or several when a quoted cell spans them. */
typedef struct record {
    uint32_t start;
    uint32_t end; /* its line break */
    uint32_t line;
    uint32_t first_mark;
    uint32_t cells;
} record;

typedef enum treatment { KEEP, SKIP, REFUSE } treatment;

static void count_line(kp_tally *tally, uint32_t line) {
    if (tally->count++ == 0) {
        tally->first_line = line;
    }
}

static bool is_padding(const kp_dialect *dialect, const char *bytes, record line) {
    uint32_t at = line.start;
    while (at < line.end && kp_is_padding(dialect, bytes[at])) {
        at++;
    }
    return at == line.end;
}

/* Where the separator that ends before `end` starts, or `end` if there is none. */
static uint32_t back_over_separator(const kp_dialect *dialect, const char *bytes, uint32_t start,
                                    uint32_t end) {
    const uint32_t last = end - (dialect->is_spaced && end > start && bytes[end - 1] == ' ');
    const kp_text separator = kp_separator(dialect);
    const uint32_t size = (uint32_t)separator.size;
    return last - start >= size && memcmp(bytes + last - size, separator.data, size) == 0
               ? last - size
               : end;
}

static bool has_only_separators(const kp_dialect *dialect, const char *bytes, record line) {
    for (uint32_t end = line.end + 1; line.end < end;) {
        end = line.end;
        line.end = back_over_separator(dialect, bytes, line.start, end);
    }
    return line.end == line.start;
}

/* But for quotes and case, in which the writers of joined files may differ. */
static bool is_header(const kp_dialect *dialect, kp_text line) {
    const kp_text header = dialect->loose_header;
    size_t matched = 0;
    for (size_t at = kp_seam_size(line);; at++, matched++) {
        for (; at < line.size && line.data[at] == dialect->quote; at++) {
        }
        for (; matched < header.size && header.data[matched] == dialect->quote; matched++) {
        }
        if (at == line.size || matched == header.size) {
            return at == line.size && matched == header.size;
        }
        if (strncasecmp(line.data + at, header.data + matched, 1) != 0) {
            return false;
        }
    }
}

static bool is_comment(const kp_dialect *dialect, kp_text line) {
    return dialect->comment.size > 0 && line.size >= dialect->comment.size &&
           memcmp(line.data, dialect->comment.data, dialect->comment.size) == 0;
}

/* For records that may be blank, bare, of the wrong width, or no rows. */
static treatment judge(kp_split *split, const kp_dialect *dialect, const char *bytes, record line) {
    const kp_text text = {bytes + line.start, line.end - line.start};
    const bool is_loose = dialect->loose_header.size > 0;
    if (is_comment(dialect, text) || (is_loose && is_header(dialect, text))) {
        return SKIP;
    }
    const bool lacks_trailer =
        dialect->has_trailer &&
        back_over_separator(dialect, bytes, line.start, line.end) == line.end;
    const bool is_short = line.cells < dialect->width && dialect->pads_short_rows;
    const bool fits = (line.cells == dialect->width && !lacks_trailer) || dialect->width == 0;
    const bool is_bare = has_only_separators(dialect, bytes, line);
    if (is_bare && (dialect->skip_empty_rows || is_loose)) {
        return SKIP;
    }
    if (is_bare && (fits || (is_short && line.cells > 1))) {
        count_line(&split->odd_lines[KP_LINE_EMPTY], line.line);
        return KEEP;
    }
    if (line.cells == 1 && is_padding(dialect, bytes, line) && !dialect->keeps_spaces) {
        if (dialect->width == 1 && !dialect->skip_empty_rows) {
            count_line(&split->odd_lines[KP_LINE_SPACES], line.line);
        }
        return SKIP;
    }
    /* The first reading has shown that the rows fit, so under a loose header this is a title. */
    return fits || is_short ? KEEP : is_loose ? SKIP : REFUSE;
}

/* For a record of several lines. One of each kind is enough. */
static void weigh_quotes(kp_split *split, const kp_dialect *dialect, const char *bytes,
                         record line) {
    if (dialect->doubts_quotes && split->odd_lines[KP_LINE_DITTO].count == 0) {
        const kp_quoting quoting =
            kp_judge_quotes(dialect, (kp_text){bytes + line.start, line.end - line.start});
        if (quoting != KP_QUOTES_SOUND) {
            count_line(
                &split->odd_lines[quoting == KP_QUOTES_DITTO ? KP_LINE_DITTO : KP_LINE_STRAY_QUOTE],
                line.line);
        }
    }
}

/* A row of the right width that is as long as this needs no judging. */
static uint32_t plain_size_of(const kp_dialect *dialect) {
    if (dialect->has_trailer || dialect->loose_header.size > 0 ||
        (dialect->comment.size > 0 && dialect->width == 1)) {
        return UINT32_MAX;
    }
    const size_t separator = kp_separator(dialect).size + dialect->is_spaced;
    return (uint32_t)((dialect->width - 1) * separator + 1);
}

/* The start of the cell that holds `offset`, in the record at `split->size`. */
static uint32_t cell_start(const kp_split *split, uint32_t offset) {
    const kp_offsets *marks = &split->structure.marks;
    uint32_t start = split->size;
    for (size_t i = 0; i < marks->count && marks->items[i] < offset; i++) {
        start = KP_MAX(start, marks->items[i] + 1);
    }
    return start;
}

/* Says why the record at `split->size`, which reaches at least to `end`, has no clean end. */
static void stop_early(kp_split *split, kp_ending ending, uint32_t end) {
    if (split->structure.flaw < end) {
        split->stop = KP_STOP_TEXT_AFTER_QUOTE;
        split->fault_at = split->structure.flaw;
        split->quote_at = cell_start(split, split->fault_at);
    } else if (ending == KP_MORE_FOLLOWS) {
        split->stop = KP_STOP_NEEDS_MORE;
    } else {
        split->stop = KP_STOP_OPEN_QUOTE;
        split->fault_at = cell_start(split, end);
    }
}

bool kp_split_csv(kp_split *split, const kp_dialect *dialect, kp_passage passage) {
    const kp_structure found = split->structure;
    if (!KP_RESERVE(split->rows, found.record_ends.count + 1)) {
        return false;
    }
    const char *const bytes = passage.text.data;
    const uint32_t size = (uint32_t)passage.text.size;
    const uint32_t width = (uint32_t)dialect->width;
    const uint32_t plain_size = plain_size_of(dialect);
    /* A CR in the last byte may be half of a CRLF. */
    const bool may_cut_crlf = passage.ending == KP_MORE_FOLLOWS && bytes[size - 1] == '\r';
    const uint32_t trusted = KP_MIN(found.flaw, may_cut_crlf ? size - 1 : size);

    kp_split_row *row = split->rows.items;
    record line = {0};
    size_t quoted_breaks = 0;
    treatment last = KEEP;
    for (size_t index = 0; line.start < passage.limit; index++) {
        if (index == found.record_ends.count) {
            line.end = size;
            break;
        }
        const uint32_t next_mark = found.record_ends.items[index];
        line.end = found.marks.items[next_mark - 1];
        line.cells = next_mark - line.first_mark;
        if (line.end >= trusted) {
            break;
        }
        *row =
            (kp_split_row){.start = line.start, .line = line.line, .first_mark = line.first_mark};
        if (line.cells == width && line.end - line.start >= plain_size &&
            (width > 1 || (unsigned char)bytes[line.start] > ' ')) {
            row++;
        } else {
            last = judge(split, dialect, bytes, line);
            if (last == REFUSE) {
                break;
            }
            row += last == KEEP;
        }
        const size_t breaks_before = quoted_breaks;
        while (quoted_breaks < found.other_breaks.count &&
               found.other_breaks.items[quoted_breaks] < line.end) {
            quoted_breaks++;
        }
        if (quoted_breaks > breaks_before) {
            weigh_quotes(split, dialect, bytes, line);
        }
        const bool is_crlf =
            bytes[line.end] == '\r' && line.end + 1 < size && bytes[line.end + 1] == '\n';
        line.start = line.end + (is_crlf ? 2 : 1);
        line.line = (uint32_t)(index + 1 + quoted_breaks);
        line.first_mark = next_mark;
    }

    split->rows.count = (size_t)(row - split->rows.items);
    split->size = line.start;
    split->lines = line.line;
    if (last == REFUSE) {
        split->stop = KP_STOP_WRONG_WIDTH;
        split->fault_at = line.start;
        split->cells = line.cells;
    } else if (line.start < passage.limit) {
        stop_early(split, passage.ending, line.end);
    }
    return true;
}

size_t kp_next_csv_start(kp_text text, size_t from) {
    for (size_t at = from; at < text.size; at++) {
        const char before = text.data[at - 1];
        if (before == '\n' || (before == '\r' && text.data[at] != '\n')) {
            return at;
        }
    }
    return text.size;
}
