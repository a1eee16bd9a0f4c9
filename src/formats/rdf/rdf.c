/* A cell is the set of a subject's objects, and its key is their ids, so terms compare exactly. */
#include "formats/rdf/rdf.h"

#include "base/memory.h"
#include "formats/rdf/targets.h"
#include "model/location.h"
#include "rdf/turtle.h"
#include "source/archives.h"
#include "source/file_input.h"
#include "source/files.h"
#include "source/in_memory.h"
#include "source/names.h"
#include "source/objects/object.h"

#include <sys/stat.h>
#include <unistd.h>

enum { GRAPH_BYTES_FOR_A_BYTE = 6 };

typedef struct rdf_field {
    kp_field field;
    KP_VECTOR(kp_term_id) predicates;
} rdf_field;

typedef struct rdf_state {
    kp_in_memory in_memory;
    kp_graph graph;
    KP_VECTOR(kp_triple) subjects; /* each with the place of its first statement, by row */
    KP_VECTOR(rdf_field *) fields; /* the focus node, the other columns, then single predicates */
    KP_VECTOR(const char *) names; /* of the columns */
    const rdf_field
        *by_name; /* a shape's key, if it has only a local name, until its targets come */
    KP_VECTOR(const char *) iris; /* likewise, those of its key */
} rdf_state;

static int order_ids(const void *a, const void *b) {
    return KP_ORDER(*(const kp_term_id *)a, *(const kp_term_id *)b);
}

static kp_text objects_of(const rdf_state *state, const rdf_field *field, kp_term_id subject,
                          kp_arena *arena, size_t *count) {
    kp_buffer ids = {0};
    for (size_t index = 0; index < field->predicates.count; index++) {
        const kp_triples found =
            kp_graph_about(&state->graph, subject, field->predicates.items[index]);
        for (size_t at = 0; at < found.count; at++) {
            kp_buffer_append(&ids, &found.items[at].object, sizeof(kp_term_id));
        }
    }
    if (field == state->fields.items[0]) {
        kp_buffer_append(&ids, &subject, sizeof subject);
    }
    kp_term_id *items = (kp_term_id *)(void *)ids.data;
    const size_t all = ids.size / sizeof *items;
    if (all > 1) {
        qsort(items, all, sizeof *items, order_ids);
    }
    *count = 0;
    for (size_t index = 0; index < all; index++) {
        if (*count == 0 || items[*count - 1] != items[index]) {
            items[(*count)++] = items[index];
        }
    }
    return (kp_text){kp_arena_take(arena, &ids), *count * sizeof *items};
}

static kp_status read_cell(const kp_source *source, kp_selection selection, size_t row,
                           kp_arena *arena, kp_text *cell, kp_error *error) {
    const rdf_state *state = source->state;
    size_t count = 0;
    const kp_text ids = objects_of(state, (const rdf_field *)selection.field,
                                   state->subjects.items[row].subject, arena, &count);
    KP_TRY_ALLOC(ids.data, error);
    *cell = count > 0 ? ids : (kp_text){0};
    if (count == 0 || selection.form == KP_FORM_KEY) {
        return KP_OK;
    }
    kp_buffer shown = {0};
    for (size_t index = 0; index < count; index++) {
        kp_term_id id = 0;
        memcpy(&id, ids.data + index * sizeof id, sizeof id);
        const kp_term *term = kp_graph_term(&state->graph, id);
        kp_buffer_add(&shown, index > 0 ? ", " : "");
        kp_buffer_append(&shown, term->text.data, term->text.size);
    }
    cell->size = shown.size;
    cell->data = kp_arena_take(arena, &shown);
    KP_TRY_ALLOC(cell->data, error);
    return KP_OK;
}

/* NULL when out of memory. */
static rdf_field *add_field(kp_source *source, const char *name) {
    rdf_state *state = source->state;
    rdf_field *field = KP_NEW(&source->arena, rdf_field, 1);
    if (field == NULL || !KP_PUSH(state->fields, field)) {
        return NULL;
    }
    field->field = (kp_field){.name = name, .kind = KP_KIND_BYTES};
    return field;
}

/* An IRI needs no triples: without them, no node has the property. Nor does a shape's local name,
 * as long as the shape has no nodes here. */
static kp_status find_field(kp_source *source, const char *name, const kp_field **field,
                            kp_error *error) {
    rdf_state *state = source->state;
    const bool is_of_shape = strncmp(name, KP_ANY_NAMESPACE, strlen(KP_ANY_NAMESPACE)) == 0;
    const bool is_iri = !is_of_shape && strchr(name, ':') != NULL;
    const kp_names names = {state->names.items, state->names.count, kp_source_name(source), NULL};
    size_t index = KP_NO_NAME;
    name += is_of_shape ? strlen(KP_ANY_NAMESPACE) : 0;
    if (!is_iri) {
        KP_TRY(kp_names_match(names, kp_text_of(name), &index, error));
    }
    if (index == KP_NO_NAME && !is_iri && !is_of_shape) {
        return KP_FAIL_UNKNOWN_NAME(names, name, error);
    }
    rdf_field *found = index != KP_NO_NAME ? state->fields.items[index] : NULL;
    if (found == NULL) {
        const char *shown = kp_arena_string(&source->arena, is_iri ? kp_local_name(name) : name);
        found = shown != NULL ? add_field(source, shown) : NULL;
        KP_TRY_ALLOC(found != NULL &&
                         (!is_iri || KP_PUSH(found->predicates, kp_graph_iri(&state->graph, name))),
                     error);
    }
    const char *iri = is_iri ? kp_arena_string(&source->arena, name) : NULL;
    KP_TRY_ALLOC(!is_iri || (iri != NULL && KP_PUSH(state->iris, iri)), error);
    state->by_name = is_of_shape ? found : NULL;
    *field = &found->field;
    return KP_OK;
}

/* Whether one of the row's values is an earlier row's too. Marks them in `is_taken`. */
static bool shares_value(kp_text ids, bool *is_taken) {
    bool shares = false;
    for (size_t at = 0; at < ids.size; at += sizeof(kp_term_id)) {
        kp_term_id id = 0;
        memcpy(&id, ids.data + at, sizeof id);
        shares |= is_taken[id];
        is_taken[id] = true;
    }
    return shares;
}

/* A plain name doesn't say whether a node's several values are one key, or a key each. */
static kp_status doubt_sets(kp_source *source, const bool *is_target, bool *is_taken,
                            kp_arena *scratch, kp_error *error) {
    const rdf_state *state = source->state;
    const char *name = state->by_name->field.name;
    kp_term_id sharer = 0;
    bool has_sets = false;
    for (size_t row = 0; row < state->subjects.count; row++) {
        const kp_term_id subject = state->subjects.items[row].subject;
        if (is_target[subject]) {
            size_t count = 0;
            kp_arena_reset(scratch);
            const kp_text ids = objects_of(state, state->by_name, subject, scratch, &count);
            KP_TRY_ALLOC(ids.data, error);
            sharer = shares_value(ids, is_taken) && sharer == 0 ? subject : sharer;
            has_sets |= count > 1;
        }
    }
    return sharer == 0 || !has_sets
               ? KP_OK
               : kp_doubts_add(source->setup.doubts, (kp_doubt){.field = name}, error,
                               "%s in %s shares a value of '%s' with another node, and nodes have "
                               "several, which are either a key each or one set; "
                               "sh:uniqueValuesFor compares sets",
                               kp_graph_term(&state->graph, sharer)->text.data,
                               kp_source_name(source), name);
}

static kp_status verify_key(kp_source *source, const bool *is_target, size_t target_count,
                            kp_error *error) {
    const rdf_state *state = source->state;
    const rdf_field *key = state->by_name;
    const char *place = kp_source_name(source);
    for (size_t index = 0; index < state->iris.count; index++) {
        KP_TRY(kp_rdf_verify_property(&state->graph, state->iris.items[index], place, is_target,
                                      error));
    }
    if (key == NULL || key == state->fields.items[0] || target_count == 0) {
        return KP_OK;
    }
    if (key->predicates.count == 0) {
        const kp_names names = {state->names.items, state->names.count, place, NULL};
        return KP_FAIL_UNKNOWN_NAME(names, key->field.name, error);
    }
    bool *is_taken = calloc(state->graph.terms.count + 1, sizeof *is_taken);
    KP_TRY_ALLOC(is_taken, error);
    kp_arena scratch = {0};
    const kp_status status = doubt_sets(source, is_target, is_taken, &scratch, error);
    kp_arena_free(&scratch);
    free(is_taken);
    return status;
}

static kp_status choose_rows(kp_source *source, const kp_targets *targets, bool *is_target,
                             kp_row_set *rows, kp_error *error) {
    const rdf_state *state = source->state;
    KP_TRY(kp_rdf_mark_targets(&state->graph, targets, kp_source_name(source), is_target, error));
    KP_TRY_ALLOC(kp_row_set_init(rows, source->file_rows, source->file_count), error);
    const kp_triple *next = state->subjects.items;
    for (size_t file = 0; file < source->file_count; file++) {
        for (uint64_t row = 0; row < source->file_rows[file]; row++, next++) {
            if (is_target[next->subject]) {
                kp_row_set_add(rows, kp_row_id_of(file, row));
            }
        }
    }
    return verify_key(source, is_target, kp_row_set_count(rows), error);
}

static kp_status find_targets(kp_source *source, const kp_targets *targets, kp_row_set *rows,
                              kp_error *error) {
    rdf_state *state = source->state;
    bool *is_target = calloc(state->graph.terms.count + 1, sizeof *is_target);
    const kp_status status = is_target != NULL
                                 ? choose_rows(source, targets, is_target, rows, error)
                                 : KP_FAIL_MEMORY(error);
    free(is_target);
    state->iris.count = 0;
    return status;
}

static int order_places(const void *left, const void *right) {
    const kp_triple *a = left;
    const kp_triple *b = right;
    return a->document != b->document ? KP_ORDER(a->document, b->document)
           : a->line != b->line       ? KP_ORDER(a->line, b->line)
                                      : KP_ORDER(a->subject, b->subject);
}

static bool list_rows(kp_source *source) {
    rdf_state *state = source->state;
    for (size_t index = 0; index < state->graph.triples.count; index++) {
        const kp_triple *next = &state->graph.triples.items[index];
        if ((index == 0 || next[-1].subject != next->subject) && !KP_PUSH(state->subjects, *next)) {
            return false;
        }
        kp_triple *first = &state->subjects.items[state->subjects.count - 1];
        *first = order_places(next, first) < 0 ? *next : *first;
    }
    KP_SORT(state->subjects, order_places);
    uint64_t *lines = KP_NEW(&source->arena, uint64_t, state->subjects.count);
    for (size_t row = 0; lines != NULL && row < state->subjects.count; row++) {
        lines[row] = state->subjects.items[row].line;
        source->file_rows[state->subjects.items[row].document]++;
    }
    state->in_memory.lines = lines;
    return lines != NULL;
}

static bool add_predicate(kp_source *source, kp_term_id predicate) {
    rdf_state *state = source->state;
    const char *name = kp_local_name(kp_graph_term(&state->graph, predicate)->text.data);
    size_t column = 1;
    while (column < state->names.count && strcmp(state->names.items[column], name) != 0) {
        column++;
    }
    return (column < state->names.count ||
            (KP_PUSH(state->names, name) && add_field(source, name))) &&
           KP_PUSH(state->fields.items[column]->predicates, predicate);
}

static bool list_columns(kp_source *source) {
    rdf_state *state = source->state;
    const kp_graph *graph = &state->graph;
    bool *is_listed = KP_NEW(&source->arena, bool, graph->terms.count + 1);
    bool listed =
        is_listed && KP_PUSH(state->names, "focus_node") && add_field(source, "focus_node");
    for (size_t index = 0; listed && index < graph->triples.count; index++) {
        const kp_term_id predicate = graph->triples.items[index].predicate;
        listed = is_listed[predicate] || add_predicate(source, predicate);
        is_listed[predicate] = true;
    }
    const kp_field **columns = KP_NEW(&source->arena, const kp_field *, state->fields.count);
    for (size_t index = 0; columns != NULL && index < state->fields.count; index++) {
        columns[index] = &state->fields.items[index]->field;
    }
    source->columns = columns;
    source->column_count = state->fields.count;
    return listed && columns != NULL;
}

static void close_graph(kp_source *source) {
    rdf_state *state = source->state;
    for (size_t index = 0; index < state->fields.count; index++) {
        free(state->fields.items[index]->predicates.items);
    }
    free((void *)state->fields.items);
    free((void *)state->names.items);
    free((void *)state->iris.items);
    free(state->subjects.items);
    kp_graph_free(&state->graph);
}

static kp_status verify_size(kp_source *source, kp_error *error) {
    size_t bytes = 0;
    for (size_t file = 0; file < source->file_count; file++) {
        struct stat facts;
        uint64_t object_size = 0;
        if (kp_is_fetched(source, source->files[file])) {
            KP_TRY(kp_object_size_of_file(source, file, &object_size, error));
            bytes += object_size;
        } else if (stat(source->files[file], &facts) == 0) {
            bytes += (size_t)facts.st_size;
        }
    }
    return kp_in_memory_verify_size(source, bytes * GRAPH_BYTES_FOR_A_BYTE, error);
}

/* `total` counts the bytes of all files so far, which unpacking may have multiplied. */
static kp_status read_text(kp_source *source, const kp_input *input, size_t *total, kp_buffer *text,
                           kp_error *error) {
    *total += input->size;
    KP_TRY(kp_in_memory_verify_size(source, *total * GRAPH_BYTES_FOR_A_BYTE, error));
    KP_TRY_ALLOC(kp_buffer_reserve(text, input->size + 1), error);
    kp_input_reader reader = {0};
    const kp_status status = kp_read_at(&reader, input, 0, text->data, input->size, error);
    kp_input_reader_close(&reader);
    text->size = input->size;
    text->data[text->size] = '\0';
    return status == KP_OK ? kp_input_verify(input, error) : status;
}

typedef struct copying {
    const kp_source *source;
    kp_spool spool;
} copying;

static kp_status verify_copy(void *context, kp_error *error) {
    const copying *job = context;
    return kp_in_memory_verify_size(job->source, job->spool.size * GRAPH_BYTES_FOR_A_BYTE, error);
}

static kp_status read_file(kp_source *source, size_t file, size_t *total, kp_graph *graph,
                           kp_error *error) {
    copying job = {source, {source->setup.temp_dir, -1, .vet = {verify_copy, &job, 1 << 20}}};
    kp_input input;
    kp_buffer text = {0};
    kp_status status = kp_file_input(source, file, (kp_access){0}, &job.spool, &input, error);
    status = status == KP_OK ? read_text(source, &input, total, &text, error) : status;
    if (status == KP_OK) {
        kp_turtle turtle = {.file = source->files[file], .text = kp_buffer_text(&text)};
        status = kp_turtle_read(&turtle, graph, error);
    }
    kp_buffer_free(&text);
    kp_spool_close(&job.spool);
    return status;
}

static kp_status open_graph(kp_source *source, kp_error *error) {
    static const kp_source_methods methods = {.find = find_field,
                                              .find_typed = kp_in_memory_find_typed,
                                              .read = kp_in_memory_read,
                                              .close = close_graph,
                                              .find_targets = find_targets};
    const kp_container *container = source->container;
    if (container->type_count > 0 || container->null_value_count > 0 || container->encoding) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "RDF is UTF-8 and is compared term by term; leave out types, null values "
                       "and the encoding");
    }
    rdf_state *state = KP_NEW(&source->arena, rdf_state, 1);
    KP_TRY_ALLOC(state, error);
    state->in_memory.cell = read_cell;
    KP_TRY(verify_size(source, error));
    /* Prefixes make a graph far larger than its file. */
    state->graph.arena.most = kp_memory_for_reading(source->setup.memory_limit);
    source->methods = &methods;
    source->state = state;
    size_t total = 0;
    for (size_t file = 0; file < source->file_count; file++) {
        KP_TRY(read_file(source, file, &total, &state->graph, error));
    }
    kp_graph_seal(&state->graph);
    KP_TRY_ALLOC(list_rows(source) && list_columns(source), error);
    source->identity.id = source->columns[0];
    return KP_OK;
}

const kp_input_format kp_rdf_format = {
    .title = "RDF",
    .names = {"turtle"},
    .endings = {".ttl", ".nt"},
    .traits = KP_IS_GRAPH,
    .open = open_graph,
};
