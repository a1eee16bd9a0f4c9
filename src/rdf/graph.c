#include "rdf/graph.h"

#include <xxhash.h>

static kp_term_id *slot_of(const kp_graph *graph, const kp_term *term) {
    const uint64_t seed = XXH3_64bits(term->datatype.data, term->datatype.size);
    for (size_t at = XXH3_64bits_withSeed(term->text.data, term->text.size, seed);; at++) {
        kp_term_id *slot = &graph->slots[at & (graph->slot_count - 1)];
        const kp_term *known = *slot != 0 ? kp_graph_term(graph, *slot) : NULL;
        if (known == NULL || (known->kind == term->kind && kp_text_equal(known->text, term->text) &&
                              kp_text_equal(known->datatype, term->datatype))) {
            return slot;
        }
    }
}

static kp_term_id find(const kp_graph *graph, const kp_term *term) {
    return graph->slot_count > 0 ? *slot_of(graph, term) : 0;
}

static bool grow(kp_graph *graph) {
    const size_t count = KP_MAX(2 * graph->slot_count, 256);
    kp_term_id *slots = count <= UINT32_MAX ? calloc(count, sizeof *slots) : NULL;
    if (slots == NULL) {
        return false;
    }
    free(graph->slots);
    graph->slots = slots;
    graph->slot_count = count;
    for (kp_term_id id = 1; id <= graph->terms.count; id++) {
        *slot_of(graph, kp_graph_term(graph, id)) = id;
    }
    return true;
}

kp_term_id kp_graph_intern(kp_graph *graph, kp_term term) {
    if (2 * graph->terms.count >= graph->slot_count && !grow(graph)) {
        return 0;
    }
    kp_term_id *slot = slot_of(graph, &term);
    if (*slot == 0) {
        term.text.data = kp_arena_text(&graph->arena, term.text);
        term.datatype.data = kp_arena_text(&graph->arena, term.datatype);
        if (term.text.data != NULL && term.datatype.data != NULL && KP_PUSH(graph->terms, term)) {
            *slot = (kp_term_id)graph->terms.count;
        }
    }
    return *slot;
}

static int order_statements(const void *left, const void *right) {
    const kp_triple *a = left;
    const kp_triple *b = right;
    return a->subject != b->subject       ? KP_ORDER(a->subject, b->subject)
           : a->predicate != b->predicate ? KP_ORDER(a->predicate, b->predicate)
                                          : KP_ORDER(a->object, b->object);
}

static int order_triples(const void *left, const void *right) {
    const kp_triple *a = left;
    const kp_triple *b = right;
    const int order = order_statements(a, b);
    return order != 0                   ? order
           : a->document != b->document ? KP_ORDER(a->document, b->document)
                                        : KP_ORDER(a->line, b->line);
}

void kp_graph_seal(kp_graph *graph) {
    KP_SORT(graph->triples, order_triples);
    kp_triple *triples = graph->triples.items;
    size_t kept = 0;
    for (size_t index = 0; index < graph->triples.count; index++) {
        if (kept == 0 || order_statements(&triples[kept - 1], &triples[index]) != 0) {
            triples[kept++] = triples[index];
        }
    }
    graph->triples.count = kept;
}

kp_term_id kp_graph_iri(const kp_graph *graph, const char *iri) {
    return find(graph, &(kp_term){KP_TERM_IRI, kp_text_of(iri), kp_text_of("")});
}

static size_t first_from(const kp_graph *graph, kp_triple least) {
    return KP_BISECT(at, graph->triples.count,
                     order_statements(&graph->triples.items[at], &least) < 0);
}

kp_triples kp_graph_about(const kp_graph *graph, kp_term_id subject, kp_term_id predicate) {
    const size_t start = first_from(graph, (kp_triple){subject, predicate, .object = 0});
    const size_t end = first_from(graph, (kp_triple){subject, predicate + 1, .object = 0});
    return (kp_triples){end > start ? &graph->triples.items[start] : NULL, end - start};
}

const char *kp_local_name(const char *iri) {
    const char *name = iri + strlen(iri);
    while (name > iri && strchr("#/:", name[-1]) == NULL) {
        name--;
    }
    return name;
}

bool kp_graph_equal(const kp_graph *a, const kp_graph *b) {
    bool is_equal = a->triples.count == b->triples.count;
    for (size_t index = 0; is_equal && index < a->triples.count; index++) {
        const kp_triple *own = &a->triples.items[index];
        const kp_triple sought = {find(b, kp_graph_term(a, own->subject)),
                                  find(b, kp_graph_term(a, own->predicate)),
                                  .object = find(b, kp_graph_term(a, own->object))};
        is_equal = bsearch(&sought, b->triples.items, b->triples.count, sizeof sought,
                           order_statements) != NULL;
    }
    return is_equal;
}

void kp_graph_free(kp_graph *graph) {
    kp_arena_free(&graph->arena);
    free(graph->terms.items);
    free(graph->slots);
    free(graph->triples.items);
    free((void *)graph->documents.items);
    *graph = (kp_graph){0};
}
