#include "check/shapes.h"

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

static bool has_node(const kp_nodes *nodes, kp_term_id node) {
    for (size_t index = 0; index < nodes->count; index++) {
        if (nodes->items[index] == node) {
            return true;
        }
    }
    return false;
}

/* The walk is bounded, since a list may be a cycle. */
static bool is_in_list(const kp_shapes *shapes, kp_term_id list, kp_term_id node) {
    for (size_t step = 0; step < shapes->graph->terms.count; step++) {
        const kp_triples first = kp_shapes_about(shapes, list, KP_RDF "first");
        const kp_triples rest = kp_shapes_about(shapes, list, KP_RDF "rest");
        if (first.count == 0 || first.items->object == node || rest.count == 0) {
            return first.count > 0 && first.items->object == node;
        }
        list = rest.items->object;
    }
    return false;
}

bool kp_shapes_holders(const kp_shapes *shapes, kp_nodes *holders, bool *is_turned_off) {
    const kp_graph *graph = shapes->graph;
    const kp_term_id property = kp_graph_iri(graph, KP_SH "property");
    const kp_term_id node = kp_graph_iri(graph, KP_SH "node");
    const kp_term_id all = kp_graph_iri(graph, KP_SH "and");
    bool has_inactive = false;
    bool has_top = false;
    for (size_t at = 0; at < holders->count; at++) {
        bool is_top = true;
        for (size_t index = 0; index < graph->triples.count; index++) {
            const kp_triple *next = &graph->triples.items[index];
            const bool holds = next->predicate == all
                                   ? is_in_list(shapes, next->object, holders->items[at])
                                   : (next->predicate == property || next->predicate == node) &&
                                         next->object == holders->items[at];
            const bool is_inactive = holds && !kp_shapes_is_active(shapes, next->subject);
            /* Under a path, a shape is about the values, not about the same nodes. */
            const bool is_holder = holds && !is_inactive &&
                                   kp_shapes_text(shapes, next->subject, KP_SH "path") == NULL;
            has_inactive |= is_inactive;
            is_top &= !is_inactive && !is_holder;
            if (is_holder && !has_node(holders, next->subject) &&
                !KP_PUSH(*holders, next->subject)) {
                return false;
            }
        }
        has_top |= is_top;
    }
    *is_turned_off = has_inactive && !has_top;
    return true;
}

/* Leaves room for each node to add itself. */
kp_status kp_shapes_values(const kp_shapes *shapes, const kp_nodes *nodes, const char *predicate,
                           kp_strings *values) {
    size_t most = nodes->count;
    for (size_t index = 0; index < nodes->count; index++) {
        most += kp_shapes_about(shapes, nodes->items[index], predicate).count;
    }
    *values = (kp_strings){.items = KP_NEW(shapes->arena, const char *, most)};
    KP_TRY_ALLOC(values->items, shapes->error);
    for (size_t index = 0; index < nodes->count; index++) {
        const kp_triples found = kp_shapes_about(shapes, nodes->items[index], predicate);
        for (size_t at = 0; at < found.count; at++) {
            const kp_text text = kp_shapes_object(shapes, &found.items[at])->text;
            if (!kp_strings_have(*values, text.data)) {
                values->items[values->count] = kp_arena_text(shapes->arena, text);
                KP_TRY_ALLOC(values->items[values->count++], shapes->error);
            }
        }
    }
    return KP_OK;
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

kp_status kp_shapes_targets(const kp_shapes *shapes, const kp_nodes *nodes, kp_targets *targets) {
    static const char *const unsupported[] = {KP_SH "target", KP_SH "targetWhere"};
    KP_TRY(kp_shapes_values(shapes, nodes, KP_SH "targetClass", &targets->classes));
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
        const kp_text own = kp_graph_term(shapes->graph, *node)->text;
        kp_strings *classes = &targets->classes;
        if (is_class(shapes, *node) && !kp_strings_have(*classes, own.data)) {
            classes->items[classes->count] = kp_arena_text(shapes->arena, own);
            KP_TRY_ALLOC(classes->items[classes->count++], shapes->error);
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
