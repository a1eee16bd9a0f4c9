/* An RDF graph in memory. A zeroed one is empty: add documents, seal it, then ask. */
#ifndef KP_RDF_GRAPH_H
#define KP_RDF_GRAPH_H

#include "base/arena.h"
#include "base/vector.h"

#define KP_RDF "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
#define KP_RDFS "http://www.w3.org/2000/01/rdf-schema#"
#define KP_XSD "http://www.w3.org/2001/XMLSchema#"

/* Before a local name, it stands for every predicate that has that name. */
#define KP_ANY_NAMESPACE "*:"

/* Equal terms have one id, in order of first appearance. 0 is no term. */
typedef uint32_t kp_term_id;

typedef enum kp_term_kind { KP_TERM_IRI, KP_TERM_BLANK, KP_TERM_LITERAL } kp_term_kind;

/* Both texts are terminated, and valid UTF-8. */
typedef struct kp_term {
    kp_term_kind kind;
    kp_text text;
    kp_text datatype; /* empty for a string; "@en" for one with a language */
} kp_term;

typedef struct kp_triple {
    kp_term_id subject;
    kp_term_id predicate;
    kp_term_id object;
    uint32_t document;
    uint32_t line;
} kp_triple;

typedef struct kp_triples {
    const kp_triple *items;
    size_t count;
} kp_triples;

typedef struct kp_graph {
    kp_arena arena; /* its `most` bounds the texts of the terms, which prefixes make longer */
    KP_VECTOR(kp_term) terms;
    kp_term_id *slots; /* a hash table of the terms */
    size_t slot_count;
    KP_VECTOR(kp_triple) triples;      /* once sealed: in order, and each once */
    KP_VECTOR(const char *) documents; /* their files; not owned */
} kp_graph;

/* Copies the term if it is new. 0 when out of memory. */
kp_term_id kp_graph_intern(kp_graph *graph, kp_term term);

void kp_graph_seal(kp_graph *graph);

static inline const kp_term *kp_graph_term(const kp_graph *graph, kp_term_id id) {
    return &graph->terms.items[id - 1];
}

/* 0 when the graph doesn't mention it. */
kp_term_id kp_graph_iri(const kp_graph *graph, const char *iri);

kp_triples kp_graph_about(const kp_graph *graph, kp_term_id subject, kp_term_id predicate);

/* What follows the last `#`, `/` or `:`. */
const char *kp_local_name(const char *iri);

/* Whether both have the same triples, given that their blank nodes come in the same order. */
bool kp_graph_equal(const kp_graph *a, const kp_graph *b);

void kp_graph_free(kp_graph *graph);

#endif
