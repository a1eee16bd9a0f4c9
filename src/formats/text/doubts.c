#include "formats/text/doubts.h"

#include <inttypes.h>

#define PLACE "%s, line %" PRIu64 ": "

enum { MOST_TITLES_NAMED = 3 };

enum { ROW_ABOVE = 1, FIRST_LINE = 2, RIVAL = 4, CELLS = 8, TAIL = 16 };

static bool is_new(kp_prologue_tally *tally, unsigned doubt, bool is_found) {
    const bool was_known = (tally->doubts & doubt) != 0;
    tally->doubts |= is_found ? doubt : 0;
    return is_found && !was_known;
}

static kp_status doubt_row_above(kp_source *source, kp_doubt doubt, kp_file_line row,
                                 uint64_t header, kp_error *error) {
    const kp_container other =
        kp_with_reading(source->container,
                        KP_READING_LOOSE_HEADER | (doubt.is_weak ? KP_READING_TITLE_AS_ROWS : 0));
    doubt.other = &other;
    return kp_doubts_add(source->setup.doubts, doubt, error,
                         PLACE "this was skipped as a title of the header on line %" PRIu64
                               ", but it may be a row; if it is a title give --skip %" PRIu64
                               ", and if not put the header first",
                         row.file, row.line, header, header - 1);
}

static kp_status doubt_title(kp_source *source, const kp_text_file *file,
                             const kp_prologue *prologue, kp_prologue_tally *tally,
                             kp_error *error) {
    const kp_title *title = &prologue->title;
    const uint64_t header = prologue->header_line;
    if (is_new(tally, FIRST_LINE, title->may_be_header)) {
        KP_TRY(kp_doubts_add(source->setup.doubts, (kp_doubt){0}, error,
                             PLACE "this is either the header, below a title, or a row that "
                                   "happens to hold a checked field's name; say which with --skip "
                                   "%" PRIu64 " or --skip 0",
                             file->input.name, header, header - 1));
    }
    if ((source->container->readings & KP_READING_LOOSE_HEADER) != 0) {
        return KP_OK;
    }
    if (is_new(tally, ROW_ABOVE, title->row.line > 0)) {
        const kp_file_line row = {file->input.name, title->row.line};
        KP_TRY(doubt_row_above(source, (kp_doubt){0}, row, header, error));
    }
    /* Even a line that looks like a title is a doubt, if it holds a key that a row has too. */
    const kp_file_line line = {file->input.name, title->fitting.line};
    for (size_t at = 0; at < KP_MIN(title->width, prologue->name_count); at++) {
        const char *field =
            title->is_filled[at] ? kp_checked_field(&source->setup, prologue->names[at]) : NULL;
        const kp_doubt doubt = {field, KP_DOUBT_UNIQUE, .is_weak = true,
                                .reading = "the title is rows"};
        KP_TRY(field != NULL ? doubt_row_above(source, doubt, line, header, error) : KP_OK);
    }
    return KP_OK;
}

static kp_status doubt_rival(kp_source *source, const kp_text_file *file,
                             const kp_prologue *prologue, kp_error *error) {
    const uint64_t rival = prologue->title.rival_line;
    kp_container other = *source->container;
    other.csv.has_skip = true;
    other.csv.skip = rival - 1;
    return kp_doubts_add(source->setup.doubts, (kp_doubt){.other = &other}, error,
                         "%s: the header may be on line %" PRIu64 " or on line %" PRIu64
                         ", since both name the checked fields; say which with --skip %" PRIu64
                         " or --skip %" PRIu64,
                         file->input.name, prologue->header_line, rival, prologue->header_line - 1,
                         rival - 1);
}

static kp_status doubt_one_name(kp_source *source, const char *file, char separator,
                                unsigned reading, kp_error *error) {
    const kp_container other = kp_with_reading(source->container, reading);
    const char *shown = separator == '\t' ? "\\t" : (char[]){separator, 0};
    return kp_doubts_add(source->setup.doubts, (kp_doubt){.other = &other, .is_weak = true}, error,
                         "%s has one name above rows that hold '%s', so each is either one value "
                         "or several cells; for one value give --delimiter ',', and for cells "
                         "--delimiter '%s' --no-header --skip 1, with the field _c%d",
                         file, shown, shown, reading == KP_READING_LAST_CELL);
}

kp_status kp_doubt_prologue(kp_source *source, const kp_text_file *file,
                            const kp_prologue *prologue, kp_prologue_tally *tally,
                            kp_error *error) {
    if (prologue->has_title && tally->titles++ < MOST_TITLES_NAMED) {
        KP_TRY_ALLOC(kp_notes_add(source->setup.warnings,
                                  "%s: the header is on line %" PRIu64 ", and the lines above it "
                                  "were skipped as a title%s; --skip sets the header's place",
                                  file->input.name, prologue->header_line,
                                  tally->titles == MOST_TITLES_NAMED
                                      ? ", as they are in any more such files"
                                      : ""),
                     error);
    }
    KP_TRY(doubt_title(source, file, prologue, tally, error));
    if (is_new(tally, RIVAL, prologue->title.rival_line > 0)) {
        KP_TRY(doubt_rival(source, file, prologue, error));
    }
    const char separator = prologue->held_separator;
    if (is_new(tally, CELLS, separator != 0)) {
        KP_TRY(doubt_one_name(source, file->input.name, separator, KP_READING_FIRST_CELL, error));
        KP_TRY(separator == '\t' ? doubt_one_name(source, file->input.name, separator,
                                                  KP_READING_LAST_CELL, error)
                                 : KP_OK);
    }
    return is_new(tally, TAIL, prologue->has_blank_tail)
               ? kp_doubt_blank_line(source, (kp_file_line){file->input.name, 0}, error)
               : KP_OK;
}

static kp_status doubt_null_mark(kp_source *source, bool is_word, const char *column,
                                 kp_file_line place, kp_error *error) {
    kp_container other = *source->container;
    if (kp_is_null_value(&other, kp_text_of(""))) {
        return KP_OK;
    }
    const char **values =
        KP_NEW(&source->arena, const char *, other.null_value_count + KP_COUNT(kp_null_marks) + 1);
    KP_TRY_ALLOC(values, error);
    for (size_t index = 0; index < other.null_value_count; index++) {
        values[index] = other.null_values[index];
    }
    for (size_t index = 0; index < KP_COUNT(kp_null_marks); index++) {
        values[other.null_value_count++] = kp_null_marks[index];
    }
    values[other.null_value_count++] = "";
    other.null_values = values;
    const kp_doubt doubt = {column, is_word ? KP_DOUBT_OF_NULLS : KP_DOUBT_ALL_RULES,
                            .other = &other, .reading = "marks are NULL"};
    return kp_doubts_add(source->setup.doubts, doubt, error,
                         PLACE "the column '%s' holds %s, which is either a "
                               "database's mark for NULL or a value; name the mark, as in --null "
                               "%s, or give --null '' if it is a value",
                         place.file, place.line, column, is_word ? "null" : "\\N or NULL",
                         is_word ? "null" : "'\\N' or --null NULL");
}

kp_status kp_doubt_cell(kp_source *source, kp_oddity oddity, const char *column, kp_file_line place,
                        kp_error *error) {
    const kp_container other = kp_with_reading(source->container, KP_READING_LOOSE_HEADER);
    const bool is_same = oddity == KP_ODD_SAME_HEADER;
    if (oddity == KP_ODD_NULL_MARK || oddity == KP_ODD_NULL_WORD) {
        return doubt_null_mark(source, oddity == KP_ODD_NULL_WORD, column, place, error);
    }
    if (is_same && other.readings == source->container->readings) {
        return KP_OK;
    }
    const kp_doubt doubt = is_same ? (kp_doubt){column, KP_DOUBT_OF_ROWS, .other = &other,
                                                .reading = "the header repeats"}
                                   : (kp_doubt){.field = column};
    return kp_doubts_add(source->setup.doubts, doubt, error,
                         PLACE "this is either a row, or the header of another file that was "
                               "joined on%s; name the files apart, or if it is a row give "
                               "--no-header --skip 1, with the fields _c0, _c1, ...",
                         place.file, place.line,
                         is_same ? "" : ", whose columns are in another order");
}

kp_status kp_doubt_quotes(kp_source *source, kp_quoting quoting, kp_file_line place,
                          kp_error *error) {
    kp_container other = *source->container;
    other.csv.no_quote = true;
    const kp_doubt doubt = {.other = &other, .is_weak = quoting != KP_QUOTES_STRAY};
    return kp_doubts_add(source->setup.doubts, doubt, error,
                         PLACE "the lines from here are either one row with a quoted line break, "
                               "or several rows with stray quotes or ditto marks; say which with "
                               "--quote '\"' or --quote ''",
                         place.file, place.line);
}

kp_status kp_doubt_blank_line(kp_source *source, kp_file_line place, kp_error *error) {
    const kp_container other = kp_with_reading(source->container, KP_READING_BLANK_LINES);
    const kp_doubt doubt = {.other = &other, .is_weak = true};
    return place.line == 0
               ? kp_doubts_add(source->setup.doubts, doubt, error,
                               "%s has one column and ends in blank lines, which are either "
                               "nothing or NULLs; give --skip-empty-rows if they are nothing, or "
                               "write \"\" for each NULL",
                               place.file)
               : kp_doubts_add(source->setup.doubts, doubt, error,
                               PLACE "in a file of one column, a line of spaces is either nothing "
                                     "or a value; give --skip-empty-rows if it is nothing, or "
                                     "quote it",
                               place.file, place.line);
}
