#include "formats/rdf/targets.h"

#include "model/near_miss.h"

typedef enum role { AS_CLASS, AS_PREDICATE, AS_NODE } role;

/* The search for one IRI that a shape names. */
typedef struct search {
    const char *what; /* the shape's word for it */
    role role;
    const bool *subjects; /* only their triples count; NULL for all */
    kp_strings named;     /* by the shape in the same role, so no near misses */
} search;

static void mark_iris(const kp_graph *graph, kp_strings iris, bool *marks) {
    for (size_t index = 0; index < iris.count; index++) {
        marks[kp_graph_iri(graph, iris.items[index])] = true;
    }
}

static void mark_subclasses(const kp_graph *graph, bool *is_class) {
    const kp_term_id subclass_of = kp_graph_iri(graph, KP_RDFS "subClassOf");
    for (bool grew = subclass_of != 0; grew;) {
        grew = false;
        for (size_t index = 0; index < graph->triples.count; index++) {
            const kp_triple *next = &graph->triples.items[index];
            if (next->predicate == subclass_of && is_class[next->object] &&
                !is_class[next->subject]) {
                is_class[next->subject] = grew = true;
            }
        }
    }
}

/* In any namespace. A number or a letter may be all that tells two nodes apart. */
static bool is_near(const search *job, const char *iri, const char *other) {
    const kp_text name = kp_text_of(kp_local_name(iri));
    const kp_text other_name = kp_text_of(kp_local_name(other));
    if (other_name.size == 0 || strcmp(iri, other) == 0) { /* a slash too many, or a literal */
        return strncmp(iri, other, strlen(iri)) == 0 && strlen(other) <= strlen(iri) + 1;
    }
    return (job->role == AS_NODE ? kp_text_equal(name, other_name)
                                 : kp_is_near_miss(name, other_name)) &&
           !kp_strings_have(job->named, other);
}

static kp_status verify(const kp_graph *graph, const search *job, const char *iri,
                        const char *place, kp_error *error) {
    const kp_term_id wanted = kp_graph_iri(graph, iri);
    const kp_term_id type = kp_graph_iri(graph, KP_RDF "type");
    const kp_term_id subclass_of = kp_graph_iri(graph, KP_RDFS "subClassOf");
    bool *is_used = calloc(graph->terms.count + 1, sizeof *is_used);
    KP_TRY_ALLOC(is_used, error);
    for (size_t index = 0; index < graph->triples.count; index++) {
        const kp_triple *next = &graph->triples.items[index];
        if (job->role != AS_CLASS) {
            is_used[job->role == AS_NODE ? next->subject : next->predicate] |=
                job->subjects == NULL || job->subjects[next->subject];
        } else if (next->predicate == type || next->predicate == subclass_of) {
            is_used[next->object] = true;
        }
    }
    const char *near_miss = NULL;
    for (kp_term_id id = 1; !is_used[wanted] && near_miss == NULL && id <= graph->terms.count;
         id++) {
        const char *other = kp_graph_term(graph, id)->text.data;
        near_miss = is_used[id] && is_near(job, iri, other) ? other : NULL;
    }
    free(is_used);
    return near_miss == NULL
               ? KP_OK
               : KP_FAIL(error, KP_ERROR_DATA,
                         "the %s <%s> matches nothing in %s, which has <%s>; correct the shape or "
                         "the data's prefix, or turn the shape off with sh:deactivated",
                         job->what, iri, place, near_miss);
}

static kp_status verify_targets(const kp_graph *graph, const kp_targets *targets, const char *place,
                                kp_error *error) {
    const search searches[] = {{"sh:targetClass", AS_CLASS, NULL, targets->classes},
                               {"sh:targetSubjectsOf", AS_PREDICATE, NULL, targets->subjects_of},
                               {"sh:targetObjectsOf", AS_PREDICATE, NULL, targets->objects_of},
                               {"sh:targetNode", AS_NODE, NULL, targets->nodes}};
    size_t count = 0;
    for (const search *job = searches; job < searches + KP_COUNT(searches); job++) {
        for (size_t index = 0; index < job->named.count; index++, count++) {
            const char *iri = job->named.items[index];
            /* A shape may list many nodes, and each search is a pass over the graph. */
            if (job->role != AS_NODE || kp_graph_iri(graph, iri) == 0) {
                KP_TRY(verify(graph, job, iri, place, error));
            }
        }
    }
    return count > 0 ? KP_OK
                     : KP_FAIL(error, KP_ERROR_USAGE,
                               "a shape has no target, so it is about no node of %s; give it one, "
                               "such as sh:targetClass",
                               place);
}

kp_status kp_rdf_mark_targets(const kp_graph *graph, const kp_targets *targets, const char *place,
                              bool *is_target, kp_error *error) {
    KP_TRY(verify_targets(graph, targets, place, error));
    const size_t size = graph->terms.count + 1;
    bool *is_class = calloc(3, size);
    KP_TRY_ALLOC(is_class, error);
    bool *leads_from = is_class + size;
    bool *leads_to = leads_from + size;
    mark_iris(graph, targets->nodes, is_target);
    mark_iris(graph, targets->classes, is_class);
    mark_iris(graph, targets->subjects_of, leads_from);
    mark_iris(graph, targets->objects_of, leads_to);
    mark_subclasses(graph, is_class);
    const kp_term_id type = kp_graph_iri(graph, KP_RDF "type");
    for (size_t index = 0; index < graph->triples.count; index++) {
        const kp_triple *next = &graph->triples.items[index];
        is_target[next->subject] |=
            leads_from[next->predicate] || (next->predicate == type && is_class[next->object]);
        is_target[next->object] |= leads_to[next->predicate];
    }
    free(is_class);
    return KP_OK;
}

kp_status kp_rdf_verify_property(const kp_graph *graph, const char *iri, const char *place,
                                 const bool *is_target, kp_error *error) {
    return verify(graph, &(search){"property", AS_PREDICATE, is_target, {0}}, iri, place, error);
}
