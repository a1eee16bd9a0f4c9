/* CSV's marks as rows. A record is the marks up to a line break among them.
 *
 * Most records have the file's width and need no second look. The others go to judge(), which
 * keeps, skips or refuses them, and counts the odd lines that deserve a warning or a doubt.
 *
 * Invariants:
 * - `size` and `lines` move only past whole records, so another split can start there.
 * - A row's cells are well formed, which csv_cells.c relies on.
 * - Whatever a record's treatment depends on is in the record or the dialect: chosen rows are
 *   split again out of context, and must come out the same. */
#include "formats/text/split.h"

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

static void count_line(kp_line_tally *tally, uint32_t line) {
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

/* For records that may be blank, bare, of the wrong width, or no rows. */
static treatment judge(kp_split *split, const kp_dialect *dialect, const char *bytes, record line) {
    const kp_text text = {bytes + line.start, line.end - line.start};
    const bool is_loose = dialect->loose_header.size > 0;
    if (kp_is_comment(dialect, text) || (is_loose && is_header(dialect, text))) {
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

/* Most records of several lines are ruled out here, at little cost. Were they rows, the quotes
 * would hold the separators of one. Among commas, two lines take a ditto mark. */
static inline bool may_be_rows(const kp_split *split, const kp_dialect *dialect, const char *bytes,
                               record line, uint32_t first_break, size_t break_count) {
    const uint32_t *mark = split->structure.marks.items + line.first_mark;
    uint32_t start = line.start;
    for (; *mark < first_break; mark++) {
        start = *mark + (uint32_t)kp_separator(dialect).size;
    }
    start += bytes[start] == ' ';
    const char second = bytes[start + 1];
    if (break_count == 1 && kp_quotes_by_the_rules(dialect) && second != dialect->delimiter &&
        second != ' ' && !kp_is_line_break(second)) {
        return false;
    }
    return dialect->width == 1 || dialect->pads_short_rows ||
           memchr(bytes + start, dialect->delimiter, *mark - start) != NULL;
}

/* The line breaks within quotes, from one record's on. */
typedef struct quoted_breaks {
    const uint32_t *next;
    size_t left;
} quoted_breaks;

static uint32_t next_break(quoted_breaks breaks) {
    return breaks.left > 0 ? *breaks.next : KP_NO_OFFSET;
}

/* Gives the number that the record holds, and notes it if it may be several rows. */
static inline uint32_t pass_breaks(kp_split *split, const kp_dialect *dialect, const char *bytes,
                                   record line, quoted_breaks *breaks) {
    const uint32_t first = next_break(*breaks);
    uint32_t count = 0;
    for (; next_break(*breaks) < line.end; count++) {
        *breaks = (quoted_breaks){breaks->next + 1, breaks->left - 1};
    }
    const kp_quoting quoting =
        count > 0 && dialect->doubts_quotes &&
                may_be_rows(split, dialect, bytes, line, first, count)
            ? kp_judge_quotes(dialect, (kp_text){bytes + line.start, line.end - line.start})
            : KP_QUOTES_SOUND;
    if (quoting != KP_QUOTES_SOUND) {
        count_line(&split->odd_lines[quoting == KP_QUOTES_STRAY ? KP_LINE_STRAY_QUOTE
                                                                : KP_LINE_UNSURE_QUOTE],
                   line.line);
    }
    return count;
}

/* A row of the right width that is as long as this needs no judging. */
static uint32_t plain_size_of(const kp_dialect *dialect) {
    if (dialect->loose_header.size > 0 || (dialect->comment.size > 0 && dialect->width == 1)) {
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

static uint32_t after_line_break(kp_text text, uint32_t at) {
    return at + 1 + (text.data[at] == '\r' && at + 1 < text.size && text.data[at + 1] == '\n');
}

/* A split at work. */
typedef struct splitting {
    kp_split *split;
    const kp_dialect *dialect;
    kp_passage passage;
    uint32_t trusted; /* records end before this */
    size_t index;     /* of the next record */
    record line;      /* its start */
    quoted_breaks breaks;
} splitting;

/* The hot loop, apart so that it keeps its registers: takes records while they need no judging. */
__attribute__((noinline)) static void keep_plain_rows(splitting *job) {
    kp_split *split = job->split;
    if (job->index == split->structure.record_ends.count) {
        return;
    }
    const uint32_t *const marks = split->structure.marks.items;
    const uint32_t *const first_end = split->structure.record_ends.items + job->index;
    const uint32_t *const last_end = first_end + (split->structure.record_ends.count - job->index);
    const uint32_t width = (uint32_t)job->dialect->width;
    const uint32_t plain_size = plain_size_of(job->dialect);
    /* A line of one column may be blank, and a trailer must be. */
    const bool looks_at_ends = width == 1 || job->dialect->has_trailer;
    const uint32_t separator_size = (uint32_t)kp_separator(job->dialect).size;
    const kp_text text = job->passage.text;
    const size_t limit = job->passage.limit;
    uint32_t bound = KP_MIN(job->trusted, next_break(job->breaks));
    kp_split_row *out = split->rows.items + split->rows.count;
    kp_split_row row = {job->line.start, job->line.line, .first_mark = job->line.first_mark};
    const uint32_t *ends = first_end;
    for (; ends < last_end && row.start < limit && *ends - row.first_mark == width; ends++) {
        const uint32_t end = marks[*ends - 1];
        if (end - row.start < plain_size ||
            (looks_at_ends && (width == 1 ? (unsigned char)text.data[row.start] <= ' '
                                          : marks[*ends - 2] + separator_size != end))) {
            break;
        }
        *out = row;
        if (__builtin_expect(end >= bound, 0)) {
            if (end >= job->trusted) {
                break;
            }
            const record line = {row.start, end, row.line, row.first_mark, width};
            row.line += pass_breaks(split, job->dialect, text.data, line, &job->breaks);
            bound = KP_MIN(job->trusted, next_break(job->breaks));
        }
        out++;
        row.start = after_line_break(text, end);
        row.line++;
        row.first_mark += width;
    }
    job->line = (record){.start = row.start, .line = row.line, .first_mark = row.first_mark};
    job->index += (size_t)(ends - first_end);
    split->rows.count += (size_t)(ends - first_end);
}

/* False when there is no next record that ends in the trusted text. */
static bool find_next(splitting *job) {
    const kp_structure *found = &job->split->structure;
    if (job->line.start >= job->passage.limit || job->index == found->record_ends.count) {
        job->line.end = (uint32_t)job->passage.text.size;
        return false;
    }
    const uint32_t next_mark = found->record_ends.items[job->index];
    job->line.end = found->marks.items[next_mark - 1];
    job->line.cells = next_mark - job->line.first_mark;
    return job->line.end < job->trusted;
}

bool kp_split_csv(kp_split *split, const kp_dialect *dialect, kp_passage passage) {
    const kp_structure *found = &split->structure;
    if (!KP_RESERVE(split->rows, found->record_ends.count + 1)) {
        return false;
    }
    const char *const bytes = passage.text.data;
    const uint32_t size = (uint32_t)passage.text.size;
    /* A CR in the last byte may be half of a CRLF. */
    const bool may_cut_crlf = passage.ending == KP_MORE_FOLLOWS && bytes[size - 1] == '\r';
    splitting job = {split, dialect, passage, KP_MIN(found->flaw, may_cut_crlf ? size - 1 : size),
                     .breaks = {found->other_breaks.items, found->other_breaks.count}};
    treatment last = KEEP;
    for (keep_plain_rows(&job); find_next(&job); keep_plain_rows(&job)) {
        const record line = job.line;
        last = judge(split, dialect, bytes, line);
        if (last == REFUSE) {
            break;
        }
        split->rows.items[split->rows.count] =
            (kp_split_row){line.start, line.line, .first_mark = line.first_mark};
        split->rows.count += last == KEEP;
        job.index++;
        job.line.line += 1 + pass_breaks(split, dialect, bytes, line, &job.breaks);
        job.line.start = after_line_break(passage.text, line.end);
        job.line.first_mark += line.cells;
    }

    const record line = job.line;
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
