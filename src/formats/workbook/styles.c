#include "formats/workbook/styles.h"

#include <strings.h>

/* Excel's own limits are 250 and 65,490. */
enum { MOST_FORMATS = 1 << 20 };

typedef struct number_format {
    uint32_t id;
    uint32_t place; /* of two with one id, the later counts */
    kp_number_style style;
} number_format;

typedef struct reading {
    KP_VECTOR(number_format) formats;
    KP_VECTOR(uint32_t) ids; /* of each cell format's number format */
} reading;

/* ECMA-376 part 1, 18.8.30. Those from 27 to 58 are Chinese, Japanese and Korean, and the last are
 * Thai. */
static kp_number_style built_in_style(uint32_t id) {
    if (id == 46 || id == 79) {
        return KP_SHOWS_DURATION;
    }
    return (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || id == 45 || id == 47 ||
                   (id >= 50 && id <= 58) || (id >= 71 && id <= 81)
               ? KP_SHOWS_MOMENT
               : KP_SHOWS_NUMBER;
}

static bool starts_with_any(const char *code, const char *const *words) {
    for (; *words != NULL && strncasecmp(code, *words, strlen(*words)) != 0; words++) {
    }
    return *words != NULL;
}

/* The size of what shows nothing of the value: a literal, padding, a colour, a condition or a
 * locale. */
static size_t literal_size(const char *code) {
    const char *close = *code == '"'   ? strchr(code + 1, '"')
                        : *code == '[' ? strchr(code, ']')
                                       : NULL;
    if (*code == '"' || *code == '[') {
        return close != NULL ? (size_t)(close + 1 - code) : strlen(code);
    }
    return strchr("\\_*!", *code) != NULL && code[1] != '\0' ? 2 : 0;
}

/* The first section that shows the value decides. One with a place for digits shows a number, even
 * if its writer left a unit unquoted, as in 0.0 km. */
static kp_number_style style_of(const char *code) {
    /* aaa is a weekday, and the last are Thai. */
    static const char *const moments[] = {"y", "m", "d", "h", "s", "aaa", "ว",
                                          "ด", "ป", "ช", "น", "ท", NULL};
    static const char *const numbers[] = {"0", "#", "?", "General", "Standard", NULL};
    kp_number_style style = KP_SHOWS_NUMBER;
    for (const char *at = code; *at != '\0' && (*at != ';' || style == KP_SHOWS_NUMBER);) {
        const size_t literal = literal_size(at);
        if (literal > 2 && *at == '[' && strspn(at + 1, "hHmMsS") == literal - 2) {
            style = KP_SHOWS_DURATION;
        } else if (style != KP_SHOWS_NUMBER && (*at == '.' || *at == ',') && at[1] == '0') {
            at += strspn(at + 1, "0"); /* of a second */
        } else if (literal == 2 && style != KP_SHOWS_NUMBER && at[1] == '.') {
            at += strspn(at + 2, "0");
        } else if (literal == 0 && starts_with_any(at, numbers)) {
            return KP_SHOWS_NUMBER;
        } else if (literal == 0 && style == KP_SHOWS_NUMBER && starts_with_any(at, moments)) {
            style = KP_SHOWS_MOMENT;
        }
        at += KP_MAX(literal, (size_t)1);
    }
    return style;
}

enum { STYLE_SHEET = 1, NUMBER_FORMATS, NUMBER_FORMAT, CELL_FORMATS, CELL_FORMAT };

static kp_status take_format(void *context, int element, kp_xml_attributes attributes,
                             kp_error *error) {
    reading *job = context;
    if (element != NUMBER_FORMAT && element != CELL_FORMAT) {
        return KP_OK;
    }
    if (job->formats.count + job->ids.count == MOST_FORMATS) {
        return KP_FAIL(error, KP_ERROR_DATA, "there are over a million formats");
    }
    uint32_t id = 0;
    (void)kp_xml_number(kp_text_of(kp_xml_attribute(attributes, "numFmtId")), &id);
    const number_format format = {id, (uint32_t)job->formats.count,
                                  style_of(kp_xml_attribute(attributes, "formatCode"))};
    KP_TRY_ALLOC(element == CELL_FORMAT ? KP_PUSH(job->ids, id) : KP_PUSH(job->formats, format),
                 error);
    return KP_OK;
}

static int by_id(const void *first, const void *second) {
    const number_format *a = first;
    const number_format *b = second;
    return a->id != b->id ? KP_ORDER(a->id, b->id) : KP_ORDER(a->place, b->place);
}

static kp_status read_styles(reading *job, const kp_contents *contents, kp_styles *styles,
                             kp_error *error) {
    static const kp_xml_element elements[] = {[STYLE_SHEET] = {0, "styleSheet"},
                                              [NUMBER_FORMATS] = {STYLE_SHEET, "numFmts"},
                                              [NUMBER_FORMAT] = {NUMBER_FORMATS, "numFmt"},
                                              [CELL_FORMATS] = {STYLE_SHEET, "cellXfs"},
                                              [CELL_FORMAT] = {CELL_FORMATS, "xf"}};
    const kp_xml_handler handler = {elements, KP_COUNT(elements), take_format, .context = job};
    KP_TRY(kp_xml_read(&contents->package, contents->styles, &handler, error));
    KP_SORT(job->formats, by_id);
    const number_format *formats = job->formats.items;
    for (size_t index = 0; index < job->ids.count; index++) {
        const uint32_t id = job->ids.items[index];
        const size_t after = KP_BISECT(at, job->formats.count, formats[at].id <= id);
        const bool is_custom = after > 0 && formats[after - 1].id == id;
        KP_TRY_ALLOC(
            KP_PUSH(*styles, (uint8_t)(is_custom ? formats[after - 1].style : built_in_style(id))),
            error);
    }
    return KP_OK;
}

kp_status kp_styles_read(const kp_contents *contents, kp_styles *styles, kp_error *error) {
    reading job = {0};
    const kp_status status =
        contents->styles != NULL ? read_styles(&job, contents, styles, error) : KP_OK;
    free(job.formats.items);
    free(job.ids.items);
    return status;
}
