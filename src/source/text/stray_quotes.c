#include "source/text/stray_quotes.h"

/* A line, read as if nothing quoted. */
typedef struct line {
    size_t cells;
    bool has_lone_quote;
    bool has_prose; /* a space after a separator */
} line;

static line read_line(const kp_dialect *dialect, const char **at, const char *end) {
    const kp_text separator = kp_separator(dialect);
    line found = {0};
    for (const char *cell = *at;; ++*at) {
        const bool ends_line = *at == end || kp_is_line_break(**at);
        if (!ends_line && (**at != dialect->delimiter || (size_t)(end - *at) < separator.size ||
                           memcmp(*at, separator.data, separator.size) != 0)) {
            continue;
        }
        const kp_text text = kp_text_trim((kp_text){cell, (size_t)(*at - cell)});
        found.has_lone_quote |= text.size == 1 && text.data[0] == dialect->quote;
        found.has_prose |= found.cells++ > 0 && text.data > cell && !dialect->is_spaced;
        if (ends_line) {
            return found;
        }
        cell = *at + separator.size;
        *at = cell - 1;
    }
}

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

kp_quoting kp_judge_quotes(const kp_dialect *dialect, kp_text record) {
    const char *const end = record.data + record.size;
    size_t lone_quotes = 0;
    size_t lines = 0;
    bool is_alike = true;
    for (const char *at = record.data; at < end;) {
        if (kp_is_line_break(*at)) {
            at++;
            continue;
        }
        is_alike &= is_digit(*at) || !is_digit(record.data[0]);
        const line next = read_line(dialect, &at, end);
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
    /* Writers of commas and semicolons quote by the rules, so there it takes a whole row between
     * the quotes. Most others quote nothing. */
    const bool is_standard = dialect->delimiter == ',' || dialect->delimiter == ';';
    return !is_standard || (is_alike && lines > 2) ? KP_QUOTES_STRAY : KP_QUOTES_SOUND;
}
