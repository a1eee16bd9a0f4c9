/* The words for malformed text. */
#include "formats/text/window.h"

#include <inttypes.h>

static uint64_t breaks_before(const char *text, uint32_t offset) {
    uint64_t count = 0;
    for (uint32_t at = 0; at < offset; at++) {
        count += text[at] == '\r' || (text[at] == '\n' && (at == 0 || text[at - 1] != '\r'));
    }
    return count;
}

static void describe_width(const kp_text_window *window, kp_error *error) {
    const size_t cells = window->split.cells;
    const size_t width = window->file->dialect.width;
    if (window->file->dialect.has_trailer) {
        kp_error_set(
            error, KP_ERROR_DATA,
            "the row is not %zu cells and a last separator, as the first rows are; mend it",
            width - 1);
        return;
    }
    kp_error_set(error, KP_ERROR_DATA,
                 "the row has too %s cells: %zu, where the file has %zu column%s; %s, or name the "
                 "file's separator with --delimiter, or pass over title lines with --skip",
                 cells > width ? "many" : "few", cells, width, width == 1 ? "" : "s",
                 cells > width ? "quote cells that hold the separator"
                               : "add the missing cells or give --pad-short-rows, or leave the "
                                 "line out with --comment or --skip-footer");
}

static const char *fixed_words(kp_stop stop) {
    switch (stop) {
    case KP_STOP_OPEN_QUOTE:
        return "a quote opens a cell and is never closed; close it, or pass --quote '' if quotes "
               "mean nothing in this file";
    case KP_STOP_NOT_AN_OBJECT:
        return "expected a JSON object; write one object for each row, a line each or in one array";
    case KP_STOP_OPEN_STRING:
        return "the line ends inside a JSON string; close the string, and write a line break in "
               "it as \\n";
    case KP_STOP_OPEN_OBJECT:
        return "the JSON object that starts here is never closed; add the missing '}', or get "
               "the whole file if it was cut short";
    case KP_STOP_OPEN_ARRAY:
        return "the JSON array is never closed; add the missing ']', or get the whole file if it "
               "was cut short";
    case KP_STOP_NO_COMMA:
        return "expected ',' or ']' after an object of the JSON array; add the one that is missing";
    default:
        return "text follows the end of the JSON array; remove it, or give each array its own file";
    }
}

kp_status kp_window_fault(const kp_text_window *window, uint64_t line, kp_error *error) {
    const kp_split *split = &window->split;
    switch (split->stop) {
    case KP_STOP_DONE:
        return KP_OK;
    case KP_STOP_NOT_UTF8:
        kp_error_set(error, KP_ERROR_DATA,
                     "the text is not valid UTF-8 (byte 0x%02X); name the file's encoding, as in "
                     "--encoding windows-1252 or --encoding utf-16",
                     (unsigned char)window->passage[split->fault_at]);
        break;
    case KP_STOP_TOO_LONG:
        kp_error_set(error, KP_ERROR_DATA,
                     "the row is longer than the limit of %zu MB; look there for a %s that is "
                     "never closed, or raise --memory-limit if the limit is under 256 MB",
                     window->tuning->longest_row >> 20,
                     window->file->dialect.layout == KP_LAYOUT_CSV ? "quote" : "brace");
        break;
    case KP_STOP_WRONG_WIDTH:
        describe_width(window, error);
        break;
    case KP_STOP_TEXT_AFTER_QUOTE:
        kp_error_set(error, KP_ERROR_DATA,
                     "text follows the closing quote of a cell that opens on line %" PRIu64
                     "; double each quote inside a quoted cell, or pass --escape '\\' if they are "
                     "written as \\\", or --quote '' if quotes mean nothing in this file",
                     line + breaks_before(window->passage, split->quote_at));
        break;
    default:
        kp_error_set(error, KP_ERROR_DATA, "%s", fixed_words(split->stop));
    }
    kp_error_prefix(error, "%s, line %" PRIu64 ": ", window->file->input.name,
                    line + breaks_before(window->passage, split->fault_at));
    return KP_ERROR_DATA;
}
