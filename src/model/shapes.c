#include "model/shapes.h"

#include "base/text_index.h"

const char *kp_shapes_text(const kp_shapes *shapes, kp_term_id node, const char *predicate) {
    const kp_triples found = kp_shapes_about(shapes, node, predicate);
    return found.count > 0 ? kp_shapes_object(shapes, found.items)->text.data : NULL;
}

bool kp_is_boolean_term(const kp_term *term, bool value) {
    return strcmp(term->datatype.data, KP_XSD "boolean") == 0 &&
           (strcmp(term->text.data, value ? "true" : "false") == 0 ||
            strcmp(term->text.data, value ? "1" : "0") == 0);
}

bool kp_shapes_is_active(const kp_shapes *shapes, kp_term_id node) {
    const kp_triples found = kp_shapes_about(shapes, node, KP_SH "deactivated");
    return found.count == 0 || !kp_is_boolean_term(kp_shapes_object(shapes, found.items), true);
}

kp_status kp_shapes_refuse(const kp_shapes *shapes, const kp_triple *at, const char *cause) {
    return KP_FAIL(shapes->error, KP_ERROR_USAGE, "%s:%u: %s",
                   shapes->graph->documents.items[at->document], at->line, cause);
}

/* Each constraint takes the targets of all shapes above it, so a chain with one at every link is
 * quadratic by its meaning. */
enum { MOST_STEPS = 1000 * 1000 };

typedef struct holding {
    kp_term_id holder;
    size_t next; /* of the same held shape, from 1; 0 for none */
} holding;

typedef struct kp_holdings {
    KP_VECTOR(holding) all;
    size_t *firsts; /* by the held term: a place in `all`, from 1 */
    size_t *visits; /* by term: the latest walk that came by */
    size_t walk;
    size_t steps; /* of all walks */
} holdings;

static bool add_holding(holdings *own, const kp_triple *triple, kp_term_id held) {
    const bool added = KP_PUSH(own->all, (holding){triple->subject, own->firsts[held]});
    own->firsts[held] = own->all.count;
    return added;
}

/* A list may be a cycle, or share its tail with others. */
static bool add_members(const kp_shapes *shapes, const kp_triple *triple) {
    holdings *own = shapes->holdings;
    own->walk++;
    for (kp_term_id list = triple->object;
         own->visits[list] != own->walk && ++own->steps <= MOST_STEPS;) {
        own->visits[list] = own->walk;
        const kp_triples first = kp_shapes_about(shapes, list, KP_RDF "first");
        const kp_triples rest = kp_shapes_about(shapes, list, KP_RDF "rest");
        if (first.count > 0 && !add_holding(own, triple, first.items->object)) {
            return false;
        }
        list = first.count > 0 && rest.count > 0 ? rest.items->object : list;
    }
    return true;
}

bool kp_shapes_open(kp_shapes *shapes) {
    const kp_graph *graph = shapes->graph;
    const kp_term_id property = kp_graph_iri(graph, KP_SH "property");
    const kp_term_id node = kp_graph_iri(graph, KP_SH "node");
    const kp_term_id all = kp_graph_iri(graph, KP_SH "and");
    holdings *own = shapes->holdings = calloc(1, sizeof *own);
    bool opened = own != NULL &&
                  (own->firsts = calloc(graph->terms.count + 1, sizeof(size_t))) != NULL &&
                  (own->visits = calloc(graph->terms.count + 1, sizeof(size_t))) != NULL;
    /* Backwards, which leaves each shape's holders in the graph's order. */
    for (size_t index = graph->triples.count; opened && index-- > 0;) {
        const kp_triple *next = &graph->triples.items[index];
        if (next->predicate == all) {
            opened = add_members(shapes, next);
        } else if (next->predicate == property || next->predicate == node) {
            opened = add_holding(own, next, next->object);
        }
    }
    return opened;
}

void kp_shapes_close(kp_shapes *shapes) {
    if (shapes->holdings != NULL) {
        free(shapes->holdings->all.items);
        free(shapes->holdings->firsts);
        free(shapes->holdings->visits);
        free(shapes->holdings);
    }
}

kp_status kp_shapes_holders(const kp_shapes *shapes, kp_nodes *holders, bool *is_turned_off) {
    holdings *own = shapes->holdings;
    own->visits[holders->items[0]] = ++own->walk;
    bool has_inactive = false;
    bool has_top = false;
    for (size_t at = 0; at < holders->count && own->steps <= MOST_STEPS; at++) {
        bool is_top = true;
        for (size_t place = own->firsts[holders->items[at]]; place != 0;
             place = own->all.items[place - 1].next) {
            const kp_term_id above = own->all.items[place - 1].holder;
            const bool is_inactive = !kp_shapes_is_active(shapes, above);
            /* Under a path, a shape is about the values, not about the same nodes. */
            const bool is_holder =
                !is_inactive && kp_shapes_text(shapes, above, KP_SH "path") == NULL;
            has_inactive |= is_inactive;
            is_top &= !is_inactive && !is_holder;
            own->steps++;
            if (is_holder && own->visits[above] != own->walk) {
                own->visits[above] = own->walk;
                KP_TRY_ALLOC(KP_PUSH(*holders, above), shapes->error);
            }
        }
        has_top |= is_top;
    }
    *is_turned_off = has_inactive && !has_top;
    return own->steps <= MOST_STEPS
               ? KP_OK
               : KP_FAIL(shapes->error, KP_ERROR_USAGE,
                         "%s: the constraints have more than a million shapes and targets above "
                         "them in all, which is the limit; give them targets of their own in place "
                         "of sh:node and sh:and",
                         shapes->graph->documents.items[0]);
}

typedef struct gathering {
    KP_VECTOR(const char *) texts;
    kp_text_index known;
} gathering;

static bool gather(const kp_shapes *shapes, gathering *values, kp_text text) {
    const size_t count = values->known.count;
    if (!kp_text_index_add(&values->known, text, count)) {
        return false;
    }
    const char *copy = values->known.count > count ? kp_arena_text(shapes->arena, text) : "";
    return copy != NULL && (values->known.count == count || KP_PUSH(values->texts, copy));
}

static bool is_class(const kp_shapes *shapes, kp_term_id node) {
    const kp_triples types = kp_shapes_about(shapes, node, KP_RDF "type");
    for (size_t index = 0; index < types.count; index++) {
        const char *type = kp_shapes_object(shapes, &types.items[index])->text.data;
        if (strcmp(type, KP_RDFS "Class") == 0 || strcmp(type, KP_SH "ShapeClass") == 0 ||
            strcmp(type, "http://www.w3.org/2002/07/owl#Class") == 0) {
            return true;
        }
    }
    return false;
}

/* With `has_classes`, a node that is a class is a value too. */
static kp_status gather_values(const kp_shapes *shapes, const kp_nodes *nodes,
                               const char *predicate, bool has_classes, kp_strings *values) {
    const kp_term_id wanted = kp_graph_iri(shapes->graph, predicate);
    gathering found = {0};
    bool gathered = true;
    for (size_t index = 0; wanted != 0 && index < nodes->count; index++) {
        const kp_triples own = kp_graph_about(shapes->graph, nodes->items[index], wanted);
        for (size_t at = 0; gathered && at < own.count; at++) {
            gathered = gather(shapes, &found, kp_shapes_object(shapes, &own.items[at])->text);
        }
        shapes->holdings->steps += own.count;
    }
    for (size_t index = 0; gathered && has_classes && index < nodes->count; index++) {
        gathered = !is_class(shapes, nodes->items[index]) ||
                   gather(shapes, &found, kp_graph_term(shapes->graph, nodes->items[index])->text);
    }
    values->items = KP_COPY(shapes->arena, found.texts.items, found.texts.count, 0);
    values->count = found.texts.count;
    free((void *)found.texts.items);
    kp_text_index_free(&found.known);
    KP_TRY_ALLOC(gathered && values->items != NULL, shapes->error);
    return KP_OK;
}

kp_status kp_shapes_values(const kp_shapes *shapes, const kp_nodes *nodes, const char *predicate,
                           kp_strings *values) {
    return gather_values(shapes, nodes, predicate, false, values);
}

kp_status kp_shapes_targets(const kp_shapes *shapes, const kp_nodes *nodes, kp_targets *targets) {
    static const char *const unsupported[] = {KP_SH "target", KP_SH "targetWhere"};
    KP_TRY(gather_values(shapes, nodes, KP_SH "targetClass", true, &targets->classes));
    KP_TRY(kp_shapes_values(shapes, nodes, KP_SH "targetSubjectsOf", &targets->subjects_of));
    KP_TRY(kp_shapes_values(shapes, nodes, KP_SH "targetObjectsOf", &targets->objects_of));
    KP_TRY(kp_shapes_values(shapes, nodes, KP_SH "targetNode", &targets->nodes));
    for (const kp_term_id *node = nodes->items; node < nodes->items + nodes->count; node++) {
        for (size_t index = 0; index < KP_COUNT(unsupported); index++) {
            const kp_triples found = kp_shapes_about(shapes, *node, unsupported[index]);
            if (found.count > 0) {
                return kp_shapes_refuse(shapes, found.items,
                                        "this kind of target is not supported; use sh:targetClass, "
                                        "sh:targetSubjectsOf, sh:targetObjectsOf or sh:targetNode");
            }
        }
    }
    return KP_OK;
}

static bool is_other_constraint(const char *predicate) {
    static const char *names[] = {"and",
                                  "class",
                                  "closed",
                                  "datatype",
                                  "disjoint",
                                  "equals",
                                  "expression",
                                  "hasValue",
                                  "in",
                                  "languageIn",
                                  "lessThan",
                                  "lessThanOrEquals",
                                  "maxCount",
                                  "maxExclusive",
                                  "maxInclusive",
                                  "maxLength",
                                  "maxListLength",
                                  "memberShape",
                                  "minCount",
                                  "minExclusive",
                                  "minInclusive",
                                  "minLength",
                                  "minListLength",
                                  "node",
                                  "nodeKind",
                                  "not",
                                  "or",
                                  "pattern",
                                  "qualifiedValueShape",
                                  "singleLine",
                                  "someValue",
                                  "sparql",
                                  "uniqueLang",
                                  "uniqueMembers",
                                  "xone"};
    const char *name = kp_local_name(predicate);
    const kp_text space = {predicate, (size_t)(name - predicate)};
    if (kp_text_equal(space, kp_text_of(KP_DQS))) {
        return kp_ends_with(name, "Constraint") && strcmp(name, "uniquenessConstraint") != 0;
    }
    return kp_text_equal(space, kp_text_of(KP_SH)) &&
           kp_strings_have((kp_strings){names, KP_COUNT(names)}, name);
}

size_t kp_shapes_count_others(const kp_shapes *shapes) {
    size_t count = 0;
    for (size_t index = 0; index < shapes->graph->triples.count; index++) {
        const kp_term_id predicate = shapes->graph->triples.items[index].predicate;
        count += is_other_constraint(kp_graph_term(shapes->graph, predicate)->text.data);
    }
    return count;
}
