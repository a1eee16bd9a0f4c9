#include "rdf/turtle.h"

#include "base/memory.h"
#include "base/text_index.h"

#include <ctype.h>
#include <serd/serd.h>
#include <stdarg.h>
#include <strings.h>

/* serd recurses for each [ and (, with no limit of its own. This allows some hundreds. */
enum { MOST_STACK_BYTES = 128 << 10 };

/* Each use of a prefix costs its length. */
enum { LONGEST_PREFIX = 4 << 10 };

typedef struct parsing {
    const kp_turtle *turtle;
    kp_graph *graph;
    SerdEnv *names;         /* for the base only: it looks prefixes up one by one */
    kp_text_index prefixes; /* places in `namespaces` */
    KP_VECTOR(kp_text) namespaces;
    kp_arena arena;
    kp_buffer scratch;
    KP_VECTOR(size_t) quotes; /* the places of those that serd is to see escaped */
    size_t quotes_done;
    size_t at;
    uint32_t line;
    uintptr_t first_frame;
    kp_status status;
    kp_error *error;
} parsing;

KP_PRINTF(2, 3) static SerdStatus refuse(parsing *job, const char *format, ...) {
    if (job->status == KP_OK) {
        char cause[512];
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(cause, sizeof cause, format, arguments);
        va_end(arguments);
        job->status = KP_FAIL(job->error, KP_ERROR_DATA, "%s:%u: not valid Turtle: %s",
                              job->turtle->file, job->line, cause);
    }
    return SERD_ERR_BAD_SYNTAX;
}

static void lack_memory(parsing *job) {
    if (job->status == KP_OK && (job->arena.is_over || job->graph->arena.is_over)) {
        job->status = KP_FAIL_LIMIT(job->error, "RDF with its prefixes written out", "");
        kp_error_prefix(job->error, "%s: ", job->turtle->file);
    } else if (job->status == KP_OK) {
        job->status = KP_FAIL_MEMORY(job->error);
    }
}

/* One byte at a time, which tells the line of each statement and the depth of the parser. */
static size_t give_byte(void *byte, size_t size, size_t count, void *context) {
    (void)size, (void)count;
    parsing *job = context;
    const kp_text text = job->turtle->text;
    if (job->first_frame - (uintptr_t)__builtin_frame_address(0) > MOST_STACK_BYTES) {
        (void)refuse(job, "[ ] and ( ) are nested too deep; give the inner nodes names");
    }
    if (job->status != KP_OK || job->at == text.size) {
        return 0;
    }
    if (job->quotes_done < job->quotes.count && job->quotes.items[job->quotes_done] == job->at) {
        job->quotes_done++;
        *(char *)byte = '\\';
        return 1;
    }
    job->line += job->at > 0 && text.data[job->at - 1] == '\n';
    *(char *)byte = text.data[job->at++];
    return 1;
}

static int has_failed(void *context) {
    return ((const parsing *)context)->status != KP_OK;
}

static SerdStatus take_mistake(void *context, const SerdError *mistake) {
    char cause[256];
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): serd has started the list */
    (void)vsnprintf(cause, sizeof cause, mistake->fmt, *mistake->args);
    const kp_text shown = kp_text_trim(kp_text_of(cause));
    return refuse(context, "%.*s; look for a missing . ; or closing mark here or just above",
                  (int)kp_text_valid_prefix(shown), shown.data);
}

static kp_text text_of(const SerdNode *node) {
    return (kp_text){(const char *)node->buf, node->n_bytes};
}

static void add_iri(parsing *job, const SerdNode *node) {
    if (node->type != SERD_CURIE) {
        SerdNode whole = serd_env_expand_node(job->names, node);
        if (whole.buf == NULL) {
            (void)refuse(job, "<%.200s> can't be resolved; give an absolute @base", node->buf);
            return;
        }
        kp_buffer_append(&job->scratch, whole.buf, whole.n_bytes);
        serd_node_free(&whole);
        return;
    }
    const kp_text name = text_of(node);
    const size_t colon = strcspn(name.data, ":");
    const size_t place = kp_text_index_find(&job->prefixes, (kp_text){name.data, colon});
    if (place == KP_NOT_INDEXED || colon >= name.size) {
        (void)refuse(job, "the prefix of %.200s is unknown; declare it with @prefix", node->buf);
        return;
    }
    kp_buffer_append(&job->scratch, job->namespaces.items[place].data,
                     job->namespaces.items[place].size);
    kp_buffer_append(&job->scratch, name.data + colon + 1, name.size - colon - 1);
}

static SerdStatus verify_length(parsing *job, size_t size) {
    if (size > LONGEST_PREFIX && job->status == KP_OK) {
        job->status =
            KP_FAIL(job->error, KP_ERROR_DATA,
                    "%s:%u: a prefix or a base may take %d KB, and this one takes more; shorten it",
                    job->turtle->file, job->line, LONGEST_PREFIX >> 10);
    }
    return job->status == KP_OK ? SERD_SUCCESS : SERD_ERR_UNKNOWN;
}

static SerdStatus take_base(void *context, const SerdNode *iri) {
    parsing *job = context;
    const SerdStatus status = serd_env_set_base_uri(job->names, iri);
    return status != SERD_SUCCESS
               ? status
               : verify_length(job, serd_env_get_base_uri(job->names, NULL)->n_bytes);
}

static SerdStatus take_prefix(void *context, const SerdNode *name, const SerdNode *iri) {
    parsing *job = context;
    job->scratch.size = 0;
    if (serd_uri_string_has_scheme(iri->buf)) {
        kp_buffer_append(&job->scratch, iri->buf, iri->n_bytes);
    } else {
        add_iri(job, iri);
    }
    const kp_text key = {kp_arena_text(&job->arena, text_of(name)), name->n_bytes};
    const kp_text whole = {kp_arena_text(&job->arena, kp_buffer_text(&job->scratch)),
                           job->scratch.size};
    size_t *place = key.data != NULL ? kp_text_index_at(&job->prefixes, key) : NULL;
    if (place == NULL || whole.data == NULL || job->scratch.failed ||
        !KP_PUSH(job->namespaces, whole)) {
        lack_memory(job);
        return SERD_ERR_UNKNOWN;
    }
    *place = job->namespaces.count - 1;
    return verify_length(job, whole.size);
}

/* serd 0.30 takes the integer in `1.` for a string. It has read a byte past the dot, if any. */
static bool is_integer_before_dot(const parsing *job) {
    const char *end = job->turtle->text.data + job->at;
    end -= end[-1] != '.';
    return job->at >= 3 && end[-1] == '.' && isdigit((unsigned char)end[-2]);
}

static kp_term_id intern(parsing *job, const SerdNode *node, const SerdNode *datatype,
                         const SerdNode *language) {
    kp_buffer *scratch = &job->scratch;
    scratch->size = 0;
    kp_term term = {.kind = node->type == SERD_BLANK ? KP_TERM_BLANK : KP_TERM_IRI};
    if (node->type == SERD_LITERAL) {
        if (language != NULL && language->buf != NULL) {
            kp_buffer_add_byte(scratch, '@');
            for (size_t index = 0; index < language->n_bytes; index++) {
                kp_buffer_add_byte(scratch, (char)tolower(language->buf[index]));
            }
        } else if (datatype != NULL && datatype->buf != NULL) {
            add_iri(job, datatype);
        } else if (is_integer_before_dot(job)) {
            kp_buffer_add(scratch, KP_XSD "integer");
        }
        term = (kp_term){KP_TERM_LITERAL, text_of(node), kp_buffer_text(scratch)};
        term.datatype.size *= !kp_text_equal(term.datatype, kp_text_of(KP_XSD "string"));
    } else {
        if (term.kind == KP_TERM_BLANK) { /* a label means nothing outside its document */
            kp_buffer_printf(scratch, "_:%.*s.%zu", (int)node->n_bytes, node->buf,
                             job->graph->documents.count);
        } else {
            add_iri(job, node);
        }
        term = (kp_term){term.kind, kp_buffer_text(scratch), kp_text_of("")};
    }
    if (kp_text_valid_prefix(term.text) < term.text.size) {
        (void)refuse(job, "an escape stands for no character; write an emoji as \\U0001F600");
    }
    return scratch->failed ? 0 : kp_graph_intern(job->graph, term);
}

static SerdStatus take_statement(void *context, SerdStatementFlags flags, const SerdNode *graph,
                                 const SerdNode *subject, const SerdNode *predicate,
                                 const SerdNode *object, const SerdNode *datatype,
                                 const SerdNode *language) {
    (void)flags, (void)graph;
    parsing *job = context;
    kp_triple triple = {.document = (uint32_t)job->graph->documents.count - 1};
    triple.line = job->line;
    triple.subject = intern(job, subject, NULL, NULL);
    triple.predicate = intern(job, predicate, NULL, NULL);
    triple.object = intern(job, object, datatype, language);
    if (job->status == KP_OK && (triple.subject == 0 || triple.predicate == 0 ||
                                 triple.object == 0 || !KP_PUSH(job->graph->triples, triple))) {
        lack_memory(job);
    }
    return job->status == KP_OK ? SERD_SUCCESS : SERD_ERR_UNKNOWN;
}

static void refuse_at(parsing *job, size_t place, const char *cause) {
    for (size_t at = 0; at < place; at++) {
        job->line += job->turtle->text.data[at] == '\n';
    }
    (void)refuse(job, "%s", cause);
}

static bool is_triple_quote(kp_text text, size_t at) {
    return at + 2 < text.size && text.data[at] == text.data[at + 1] &&
           text.data[at] == text.data[at + 2];
}

/* serd 0.30 misreads an escape that follows a bare quote in a long string. Returns the place of the
 * string's last byte. */
static size_t note_quotes(parsing *job, size_t at) {
    const kp_text text = job->turtle->text;
    const char quote = text.data[at];
    const size_t width = is_triple_quote(text, at) ? 3 : 1;
    for (at += width; at < text.size; at += text.data[at] == '\\' ? 2 : 1) {
        if (text.data[at] == quote && (width == 1 || is_triple_quote(text, at))) {
            break;
        }
        if (text.data[at] == quote && !KP_PUSH(job->quotes, at)) {
            job->status = KP_FAIL_MEMORY(job->error);
        }
    }
    return at + width - 1;
}

/* Finds what serd 0.30 would get wrong without a word. It renames _:b1 to _:B1, for one. */
static void look_ahead(parsing *job) {
    const kp_text text = job->turtle->text;
    char label = 0;
    for (size_t at = 0; job->status == KP_OK && at < text.size; at++) {
        const char *next = text.data + at;
        if (*next == '"' || *next == '\'') {
            at = note_quotes(job, at);
        } else if (*next == '<' || *next == '#') {
            at += strcspn(next, *next == '<' ? ">" : "\r\n");
        } else if (*next == '\\') {
            at++;
        } else if (*next == '_' && (at == 0 || !isalpha((unsigned char)next[-1])) &&
                   strncasecmp(next, "_:b", 3) == 0 && isdigit((unsigned char)next[3])) {
            if (label != 0 && label != next[2]) {
                refuse_at(job, at, "labels like _:b1 and _:B1 can't be told apart; rename some");
            }
            label = next[2];
        }
    }
}

static void parse(parsing *job, SerdReader *reader) {
    const kp_text text = job->turtle->text;
    const size_t valid = kp_text_valid_prefix((kp_text){text.data, strnlen(text.data, text.size)});
    if (valid < text.size) {
        refuse_at(
            job, valid,
            "a byte is zero or is not UTF-8; save the file as plain UTF-8 text, uncompressed");
        return;
    }
    look_ahead(job);
    serd_reader_set_strict(reader, true);
    serd_reader_set_error_sink(reader, take_mistake, job);
    job->first_frame = (uintptr_t)__builtin_frame_address(0);
    if (serd_reader_read_source(reader, give_byte, has_failed, job, NULL, 1) > SERD_FAILURE ||
        job->at < text.size) {
        (void)refuse(job, "a statement is unfinished; complete it");
    }
}

static SerdNode base_of(const kp_turtle *turtle) {
    if (turtle->base != NULL) {
        const SerdNode given = serd_node_from_string(SERD_URI, (const uint8_t *)turtle->base);
        return serd_node_copy(&given);
    }
    char *path = realpath(turtle->file, NULL);
    const SerdNode base =
        serd_node_new_file_uri((const uint8_t *)(path != NULL ? path : "/"), NULL, NULL, true);
    free(path);
    return base;
}

kp_status kp_turtle_read(const kp_turtle *turtle, kp_graph *graph, kp_error *error) {
    SerdNode base = base_of(turtle);
    parsing job = {.turtle = turtle,
                   .graph = graph,
                   .names = serd_env_new(&base),
                   .line = (uint32_t)turtle->lines_before + 1,
                   .error = error};
    job.arena.most = graph->arena.most;
    SerdReader *reader =
        serd_reader_new(SERD_TURTLE, &job, NULL, take_base, take_prefix, take_statement, NULL);
    if (job.names == NULL || reader == NULL || !KP_PUSH(graph->documents, turtle->file)) {
        job.status = KP_FAIL_MEMORY(error);
    } else {
        parse(&job, reader);
    }
    serd_reader_free(reader);
    serd_env_free(job.names);
    serd_node_free(&base);
    kp_buffer_free(&job.scratch);
    free(job.quotes.items);
    free(job.namespaces.items);
    kp_text_index_free(&job.prefixes);
    kp_arena_free(&job.arena);
    return job.status;
}
