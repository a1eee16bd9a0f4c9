#include "formats/text/stray_quotes.h"

/* A line, read as if no quote reached beyond it. */
typedef struct line {
    size_t cells;
    size_t quoted_separators; /* within the cells that it quotes whole */
    bool has_lone_quote;
    bool has_prose; /* a space after a separator */
} line;

static const char *find(const char *at, const char *end, char byte) {
    const char *found = memchr(at, byte, (size_t)(end - at));
    return found != NULL ? found : end;
}

static line read_line(const kp_dialect *dialect, const char *at, const char *end) {
    const kp_text separator = kp_separator(dialect);
    line found = {0};
    size_t opened = 0; /* the cell, from 1, whose quote is not closed yet */
    bool has_quoted_prose = false;
    for (const char *stop = at; stop < end; at = stop < end ? stop + separator.size : end) {
        stop = separator.size == 1 ? find(at, end, dialect->delimiter)
                                   : memmem(at, (size_t)(end - at), separator.data, separator.size);
        stop = stop != NULL ? stop : end;
        const kp_text cell = kp_text_trim((kp_text){at, (size_t)(stop - at)});
        const bool opens = cell.size > 0 && cell.data[0] == dialect->quote;
        const bool closes = cell.size > 0 && cell.data[cell.size - 1] == dialect->quote;
        const bool is_prose = found.cells++ > 0 && cell.data > at && !dialect->is_spaced;
        *(opened > 0 ? &has_quoted_prose : &found.has_prose) |= is_prose;
        found.has_lone_quote |= opens && cell.size == 1;
        if (opened > 0 && closes) {
            found.quoted_separators += found.cells - opened;
            has_quoted_prose = false;
        }
        opened = closes ? 0 : opens ? found.cells : opened;
    }
    found.has_prose |= has_quoted_prose;
    return found;
}

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static bool fits(const kp_dialect *dialect, size_t cells) {
    return cells == dialect->width || (cells < dialect->width && dialect->pads_short_rows);
}

kp_quoting kp_judge_quotes(const kp_dialect *dialect, kp_text record) {
    const char *const end = record.data + record.size;
    size_t lone_quotes = 0;
    size_t lines = 0;
    size_t alike = 0;
    const char *feed = record.data;
    for (const char *at = record.data, *line_end; at < end; at = line_end + (line_end < end)) {
        feed = feed > at ? feed : find(at, end, '\n');
        line_end = find(at, feed, '\r');
        if (line_end == at || kp_is_comment(dialect, (kp_text){at, (size_t)(line_end - at)})) {
            continue;
        }
        const line next = read_line(dialect, at, line_end);
        if (!fits(dialect, next.cells) && !fits(dialect, next.cells - next.quoted_separators)) {
            return KP_QUOTES_SOUND;
        }
        lines++;
        alike += !next.has_prose && (is_digit(*at) || !is_digit(record.data[0]));
        lone_quotes += next.has_lone_quote;
    }
    /* Any line fits one column, or may be padded. */
    const bool is_telling = dialect->width > 1 && !dialect->pads_short_rows;
    if (dialect->width > 1 && lone_quotes > 1) {
        return KP_QUOTES_STRAY;
    }
    if (kp_quotes_by_the_rules(dialect) && (dialect->width == 1 || alike < 3)) {
        return KP_QUOTES_SOUND;
    }
    return is_telling && lines > 1 ? KP_QUOTES_STRAY : KP_QUOTES_UNSURE;
}
