#include "source/text/stray_quotes.h"

/* A line, read as if nothing quoted. */
typedef struct line {
    size_t cells;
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
    for (const char *stop = at; found.cells == 0 || stop < end; at = stop + separator.size) {
        stop = separator.size == 1 ? find(at, end, dialect->delimiter)
                                   : memmem(at, (size_t)(end - at), separator.data, separator.size);
        stop = stop != NULL ? stop : end;
        const bool is_spaced = found.cells++ > 0 && at < stop && *at == ' ';
        found.has_lone_quote |= stop - at == 1 + is_spaced && at[is_spaced] == dialect->quote;
        found.has_prose |= is_spaced && !dialect->is_spaced;
    }
    return found;
}

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

kp_quoting kp_judge_quotes(const kp_dialect *dialect, kp_text record) {
    const char *const end = record.data + record.size;
    size_t lone_quotes = 0;
    size_t lines = 0;
    bool is_alike = true;
    const char *feed = record.data;
    for (const char *at = record.data; at < end;) {
        if (kp_is_line_break(*at)) {
            at++;
            continue;
        }
        is_alike &= is_digit(*at) || !is_digit(record.data[0]);
        feed = feed > at ? feed : find(at, end, '\n');
        const char *const line_end = find(at, feed, '\r');
        const line next = read_line(dialect, at, line_end);
        at = line_end;
        if (next.cells > dialect->width ||
            (next.cells < dialect->width && !dialect->pads_short_rows)) {
            return KP_QUOTES_SOUND;
        }
        lines++;
        is_alike &= !next.has_prose;
        lone_quotes += next.has_lone_quote;
    }
    if (lone_quotes > 1 && dialect->width > 1) {
        return KP_QUOTES_DITTO;
    }
    return !kp_quotes_by_the_rules(dialect) || (is_alike && lines > 2) ? KP_QUOTES_STRAY
                                                                       : KP_QUOTES_SOUND;
}
