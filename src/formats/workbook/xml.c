/* expat reads a part, but for the runs of repeated elements that plain_xml.c can. Those are cut out
 * only where expat has just ended one and holds no byte beyond it. So it sees a document with fewer
 * of them, which is well-formed exactly when the whole is. */
#include "formats/workbook/xml.h"

#include "base/utf8.h"
#include "formats/workbook/plain_xml.h"

#include <expat.h>
#include <unicode/utf16.h>

/* expat holds a whole tag or comment, and a name for each open element. */
enum { PIECE_SIZE = 128 << 10, LONGEST_TOKEN = 8 << 20, MOST_DEPTH = 256, MOST_MISSES = 3 };

/* What an open element is, if not one of the table's. */
enum { UNKNOWN = -1, TRANSPARENT = -2 };

typedef struct parsing {
    const kp_package *package;
    const kp_xml_handler *handler;
    XML_Parser parser;
    size_t capacity; /* of `piece`, before its zero */
    char *piece;
    kp_token *tokens;
    int open[MOST_DEPTH];
    size_t depth;
    int current;          /* the innermost known element */
    size_t unknown_depth; /* of the elements that are passed over */
    kp_buffer text;
    bool has_moved;    /* expat has finished a token, since this was cleared */
    size_t unfinished; /* about how many bytes it holds of the next */
    XML_Index fed;
    XML_Index repeat_end; /* among the bytes fed */
    bool is_recoded;
    kp_status status;
    kp_error *error;
} parsing;

static const char *local_name(const char *name) {
    for (const char *at = name; *at != '\0'; at++) {
        name = *at == ':' ? at + 1 : name;
    }
    return name;
}

/* Most names are a letter or two, for which a call of strcmp costs too much. */
static bool is_same(const char *a, const char *b) {
    for (; *a == *b && *a != '\0'; a++, b++) {
    }
    return *a == *b;
}

static int identify(const parsing *job, const char *name) {
    const kp_xml_handler *handler = job->handler;
    for (size_t index = (size_t)job->current + 1; index < handler->element_count; index++) {
        const kp_xml_element *element = &handler->elements[index];
        if (element->parent == job->current && is_same(element->name, name)) {
            return (int)index;
        }
    }
    return is_same(name, "AlternateContent") || is_same(name, "Fallback") ? TRANSPARENT : UNKNOWN;
}

static kp_status start(parsing *job, const char *name, kp_xml_attributes attributes) {
    const kp_xml_handler *handler = job->handler;
    if (job->depth == MOST_DEPTH) {
        return KP_FAIL(job->error, KP_ERROR_DATA, "its elements are nested too deeply");
    }
    name = local_name(name);
    const int element = job->unknown_depth > 0 ? UNKNOWN : identify(job, name);
    job->open[job->depth++] = element;
    if (element >= 0) {
        job->current = element;
        job->text.size = 0;
        return handler->start != NULL
                   ? handler->start(handler->context, element, attributes, job->error)
                   : KP_OK;
    }
    if (element == TRANSPARENT || job->unknown_depth++ > 0) {
        return KP_OK;
    }
    const bool may_be_passed =
        job->current > 0 && handler->elements[job->current].content == KP_XML_ANY;
    return may_be_passed ||
                   (job->current > 0 && (is_same(name, "extLst") || is_same(name, "Choice")))
               ? KP_OK
               : KP_FAIL(job->error, KP_ERROR_DATA, "the element <%.100s> is out of place", name);
}

static kp_status end(parsing *job) {
    const kp_xml_handler *handler = job->handler;
    const int element = job->open[--job->depth];
    job->unknown_depth -= element == UNKNOWN;
    if (element < 0) {
        return KP_OK;
    }
    job->current = handler->elements[element].parent;
    if (job->text.is_over) {
        return KP_FAIL(job->error, KP_ERROR_DATA, "a text is longer than %d MB",
                       LONGEST_TOKEN >> 20);
    }
    KP_TRY_ALLOC(!job->text.failed, job->error);
    return handler->end != NULL
               ? handler->end(handler->context, element, kp_buffer_text(&job->text), job->error)
               : KP_OK;
}

static bool has_stopped(const parsing *job) {
    return job->status != KP_OK || (job->handler->is_enough != NULL && *job->handler->is_enough);
}

static void on_start(void *context, const char *name, const char **attributes) {
    parsing *job = context;
    job->has_moved = true;
    if (!has_stopped(job)) {
        job->status = start(job, name, attributes);
    }
}

static void on_end(void *context, const char *name) {
    (void)name;
    parsing *job = context;
    if (!has_stopped(job)) {
        if (job->open[job->depth - 1] == job->handler->repeated) {
            job->repeat_end =
                XML_GetCurrentByteIndex(job->parser) + XML_GetCurrentByteCount(job->parser);
        }
        job->status = end(job);
    }
}

static bool wants_text(const parsing *job) {
    return job->unknown_depth == 0 && job->handler->elements[job->current].content == KP_XML_TEXT;
}

static void on_text(void *context, const char *text, int size) {
    parsing *job = context;
    job->has_moved = true;
    if (wants_text(job)) {
        kp_buffer_append(&job->text, text, (size_t)size);
    }
}

/* The format forbids one, and without it there are no entities to expand. */
static void on_doctype(void *context, const char *name, const char *system, const char *public,
                       int has_subset) {
    (void)name, (void)system, (void)public, (void)has_subset;
    parsing *job = context;
    job->status = KP_FAIL(job->error, KP_ERROR_DATA, "it has a DOCTYPE, which no workbook may");
    (void)XML_StopParser(job->parser, XML_FALSE);
}

static void on_declaration(void *context, const char *version, const char *encoding,
                           int standalone) {
    (void)version, (void)standalone;
    ((parsing *)context)->is_recoded = encoding != NULL && strcasecmp(encoding, "UTF-8") != 0;
}

/* No bytes are the end. */
static kp_status feed(parsing *job, const char *bytes, size_t size) {
    job->has_moved = false;
    job->fed += (XML_Index)size;
    const bool is_parsed = XML_Parse(job->parser, bytes, (int)size, size == 0) == XML_STATUS_OK;
    if (has_stopped(job)) {
        return job->status;
    }
    if (!is_parsed) {
        const enum XML_Error code = XML_GetErrorCode(job->parser);
        KP_TRY_ALLOC(code != XML_ERROR_NO_MEMORY, job->error);
        return KP_FAIL(job->error, KP_ERROR_DATA, "its XML is %s (%s)",
                       size == 0 ? "cut short" : "malformed", XML_ErrorString(code));
    }
    job->unfinished = job->has_moved ? 0 : job->unfinished + size;
    return job->unfinished <= LONGEST_TOKEN
               ? KP_OK
               : KP_FAIL(job->error, KP_ERROR_DATA, "a tag is longer than %d MB",
                         LONGEST_TOKEN >> 20);
}

static const char *terminated(const kp_token *token) {
    token->data[token->size] = '\0';
    return token->data;
}

static kp_status replay(parsing *job, const kp_token *token, const kp_token *last) {
    for (; token <= last && !has_stopped(job); token++) {
        if (token->kind == KP_TOKEN_START) {
            const char *name = terminated(token);
            const char *attributes[2 * KP_MOST_PLAIN_ATTRIBUTES + 1];
            size_t count = 0;
            while (token[1].kind == KP_TOKEN_ATTRIBUTE) {
                attributes[count++] = terminated(++token);
            }
            attributes[count] = NULL;
            KP_TRY(start(job, name, attributes));
        } else if (token->kind == KP_TOKEN_END) {
            KP_TRY(end(job));
        } else if (token->kind == KP_TOKEN_TEXT && wants_text(job)) {
            kp_buffer_append(&job->text, token->data, token->size);
        } else if (wants_text(job)) {
            kp_add_character(&job->text, (int32_t)token->size);
        }
    }
    return KP_OK;
}

static bool is_between_repeats(const parsing *job) {
    return job->repeat_end == job->fed && !job->is_recoded;
}

/* Just past what is likely the next tag of the repeated element, or else `end`. */
static char *next_stop(const parsing *job, char *at, char *end) {
    const char *name = job->handler->elements[job->handler->repeated].name;
    for (char *close = at;
         name != NULL && (close = memchr(close, '>', (size_t)(end - close))) != NULL; close++) {
        const size_t size = strlen(name);
        if ((size_t)(close - at) >= size && memcmp(close - size, name, size) == 0) {
            return close + 1;
        }
    }
    return end;
}

static kp_status parse_piece(parsing *job, char *at, char *end) {
    *end = '\0';
    for (size_t misses = 0; at < end && !has_stopped(job);) {
        size_t count = 0;
        char *stop = is_between_repeats(job) ? kp_plain_xml_split(at, job->tokens, &count) : NULL;
        if (stop != NULL) {
            KP_TRY(replay(job, job->tokens, job->tokens + count - 1));
        } else {
            /* expat starts an unfinished token over at each call, so calls must be few. */
            stop = misses < MOST_MISSES ? next_stop(job, at, end) : end;
            KP_TRY(feed(job, at, (size_t)(stop - at)));
            misses = is_between_repeats(job) ? 0 : misses + 1;
        }
        at = stop;
    }
    return KP_OK;
}

static kp_status parse(parsing *job, const kp_zip_entry *part, kp_stream stream) {
    XML_SetUserData(job->parser, job);
    XML_SetElementHandler(job->parser, on_start, on_end);
    XML_SetCharacterDataHandler(job->parser, on_text);
    XML_SetXmlDeclHandler(job->parser, on_declaration);
    XML_SetStartDoctypeDeclHandler(job->parser, on_doctype);
    char *const piece = job->piece;
    for (size_t size = 1; size > 0 && !has_stopped(job);) {
        KP_TRY(kp_source_poll(job->package->source, job->error));
        KP_TRY(stream.read(stream.context, piece, job->capacity, &size, job->error));
        const kp_status status =
            size > 0 ? parse_piece(job, piece, piece + size) : feed(job, piece, 0);
        if (status == KP_ERROR_DATA) {
            kp_error_prefix(job->error, "in %s, ", part->name);
            return kp_package_blame(job->package, job->error);
        }
        KP_TRY(status);
    }
    return KP_OK;
}

kp_status kp_xml_read(const kp_package *package, const kp_zip_entry *part,
                      const kp_xml_handler *handler, kp_error *error) {
    kp_stream stream;
    KP_TRY(kp_zip_start(package->zip, part, &stream, error));
    const size_t capacity = KP_MIN(part->size, (uint64_t)PIECE_SIZE - 1) + 1;
    parsing job = {package,
                   handler,
                   XML_ParserCreate(NULL),
                   capacity,
                   malloc(capacity + 1),
                   malloc((capacity + 1) * sizeof(kp_token)),
                   .text.most = LONGEST_TOKEN,
                   .repeat_end = -1,
                   .error = error};
    const kp_status status = job.parser != NULL && job.piece != NULL && job.tokens != NULL
                                 ? parse(&job, part, stream)
                                 : KP_FAIL_MEMORY(error);
    XML_ParserFree(job.parser);
    free(job.piece);
    free(job.tokens);
    kp_buffer_free(&job.text);
    kp_zip_finish(stream);
    return status;
}

kp_status kp_package_blame(const kp_package *package, kp_error *error) {
    const kp_error cause = *error;
    return KP_FAIL(error, KP_ERROR_DATA,
                   "%s is not a whole .xlsx workbook: %s; write it again, or open it in a "
                   "spreadsheet program and save a copy",
                   package->name, cause.message);
}

const char *kp_xml_attribute(kp_xml_attributes attributes, const char *name) {
    for (; *attributes != NULL; attributes += 2) {
        const char *own = *name == ':' ? strchr(*attributes, ':') : *attributes;
        if (own != NULL && is_same(own, name) &&
            (own == *attributes || strncmp(*attributes, "xmlns:", 6) != 0)) {
            return attributes[1];
        }
    }
    return "";
}

bool kp_xml_number(kp_text text, uint32_t *number) {
    text = kp_text_trim(text);
    uint64_t value = 0;
    for (size_t at = 0; at < text.size; at++) {
        value = value * 10 + (uint64_t)(text.data[at] - '0');
        if (text.data[at] < '0' || text.data[at] > '9' || value > UINT32_MAX) {
            return false;
        }
    }
    *number = (uint32_t)value;
    return text.size > 0;
}

enum { ESCAPE_SIZE = 7 };

/* The unit that is escaped at `at`, or -1. */
static int32_t escaped_unit(const char *at, const char *end) {
    if (end - at < ESCAPE_SIZE || at[0] != '_' || at[1] != 'x' || at[ESCAPE_SIZE - 1] != '_') {
        return -1;
    }
    const char digits[] = {at[2], at[3], at[4], at[5], '\0'};
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? (int32_t)strtol(digits, NULL, 16) : -1;
}

void kp_xml_add_unescaped(kp_buffer *out, kp_text text) {
    const char *const end = text.data + text.size;
    const char *added = text.data;
    for (const char *at = added; (at = memchr(at, '_', (size_t)(end - at))) != NULL;) {
        int32_t character = escaped_unit(at, end);
        const int32_t next = character >= 0 ? escaped_unit(at + ESCAPE_SIZE, end) : -1;
        const bool is_pair = U16_IS_LEAD((uint32_t)character) && U16_IS_TRAIL((uint32_t)next);
        /* Half a pair is no character, and keeps its spelling so that different ones differ. */
        if (character < 0 || (U16_IS_SURROGATE((uint32_t)character) && !is_pair)) {
            at++;
            continue;
        }
        character = is_pair ? U16_GET_SUPPLEMENTARY(character, next) : character;
        kp_buffer_append(out, added, (size_t)(at - added));
        kp_add_character(out, character);
        added = at += is_pair ? 2 * ESCAPE_SIZE : ESCAPE_SIZE;
    }
    kp_buffer_append(out, added, (size_t)(end - added));
}
