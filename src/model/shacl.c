#include "model/shacl.h"

#include "model/shapes.h"

#define DIMENSION "http://purl.org/cognite/cdf_dq/DataQuality/dimension"

enum { MOST_PROPERTIES = 64 };

/* One dqs:uniquenessConstraint, dqs:unique or sh:uniqueValuesFor. */
typedef struct declaration {
    const kp_shapes *shapes;
    const kp_triple *triple;
    kp_term_id node; /* that has its settings: the constraint's own, or else the shape */
    bool is_own_node;
    kp_nodes holders; /* the shape, then those that put it on their nodes */
    const kp_term *properties[MOST_PROPERTIES]; /* names or IRIs */
    size_t property_count;
} declaration;

static kp_status add_property(declaration *rule, const kp_triple *naming) {
    const kp_term *term = kp_shapes_object(rule->shapes, naming);
    if (term->kind == KP_TERM_BLANK || kp_local_name(term->text.data)[0] == '\0' ||
        rule->property_count == MOST_PROPERTIES) {
        return kp_shapes_refuse(rule->shapes, naming,
                                "a key is made of up to 64 plain properties; name each, and use no "
                                "path");
    }
    rule->properties[rule->property_count++] = term;
    return KP_OK;
}

static kp_status add_only_property(declaration *rule, const char *predicate, const char *remedy) {
    const kp_triples found = kp_shapes_about(rule->shapes, rule->node, predicate);
    rule->is_own_node = true;
    return found.count == 1 ? add_property(rule, found.items)
                            : kp_shapes_refuse(rule->shapes, rule->triple, remedy);
}

static kp_status read_dqs(declaration *rule) {
    const kp_term *object = kp_shapes_object(rule->shapes, rule->triple);
    if (kp_is_boolean_term(object, true)) {
        return add_only_property(rule, KP_SH "path",
                                 "dqs:unique true needs a property shape; give it one sh:path");
    }
    if (object->kind == KP_TERM_LITERAL) {
        return add_property(rule, rule->triple);
    }
    rule->node = rule->triple->object;
    return add_only_property(rule, KP_DQS "property",
                             "a uniqueness constraint needs one dqs:property, as in [ dqs:property "
                             "\"serial\" ]; for a key of several, use sh:uniqueValuesFor");
}

static kp_status read_values_for(declaration *rule) {
    const kp_shapes *shapes = rule->shapes;
    const kp_term_id nil = kp_graph_iri(shapes->graph, KP_RDF "nil");
    kp_term_id list = rule->triple->object;
    if (kp_shapes_text(shapes, rule->node, KP_SH "path") != NULL) {
        return kp_shapes_refuse(shapes, rule->triple,
                                "sh:uniqueValuesFor is not supported on a property shape; put it "
                                "on a node shape");
    }
    if (list != nil && kp_shapes_text(shapes, list, KP_RDF "first") == NULL) {
        return add_property(rule, rule->triple);
    }
    do {
        const kp_triples first = kp_shapes_about(shapes, list, KP_RDF "first");
        const kp_triples rest = kp_shapes_about(shapes, list, KP_RDF "rest");
        if (first.count != 1 || rest.count != 1) {
            return kp_shapes_refuse(shapes, rule->triple,
                                    "this list is empty or broken; write it as ( ex:a ex:b )");
        }
        KP_TRY(add_property(rule, first.items));
        list = rest.items->object;
    } while (list != nil);
    return KP_OK;
}

/* The constraint's own setting, or else its shape's. */
static const char *setting(const declaration *rule, const char *predicate) {
    const char *own = kp_shapes_text(rule->shapes, rule->node, predicate);
    return own != NULL ? own : kp_shapes_text(rule->shapes, rule->triple->subject, predicate);
}

static const char *rule_id(const declaration *rule, const kp_check *check) {
    const kp_term *node = kp_graph_term(rule->shapes->graph, rule->node);
    const char *given = kp_shapes_text(rule->shapes, rule->node, KP_DQS "ruleId");
    if ((given == NULL || given[0] == '\0') && rule->is_own_node && node->kind == KP_TERM_IRI) {
        given = kp_local_name(node->text.data);
    }
    const bool is_given = given != NULL && given[0] != '\0';
    kp_buffer id = {0};
    kp_buffer_add(&id, is_given ? given : "unique");
    for (size_t index = 0; !is_given && index < check->field_count; index++) {
        kp_buffer_printf(&id, "_%s", check->fields[index]);
    }
    return kp_arena_take(rule->shapes->arena, &id);
}

static kp_status make_check(const declaration *rule, bool compares_sets, kp_check *check) {
    kp_arena *arena = rule->shapes->arena;
    const size_t count = rule->property_count;
    const char **names = KP_NEW(arena, const char *, 2 * count);
    KP_TRY_ALLOC(names, rule->shapes->error);
    for (size_t index = 0; index < count; index++) {
        const char *property = kp_arena_text(arena, rule->properties[index]->text);
        KP_TRY_ALLOC(property, rule->shapes->error);
        const bool is_iri = rule->properties[index]->kind == KP_TERM_IRI ||
                            strstr(property, "://") != NULL || strncmp(property, "urn:", 4) == 0;
        names[index] = is_iri ? kp_local_name(property) : property;
        names[count + index] =
            is_iri ? property : kp_arena_printf(arena, KP_ANY_NAMESPACE "%s", property);
        KP_TRY_ALLOC(names[count + index], rule->shapes->error);
    }
    const char *message = setting(rule, KP_SH "message");
    *check = (kp_check){.rule = &kp_unique_rule,
                        .fields = names,
                        .field_count = count,
                        .coverage = {1, 1},
                        .nulls = KP_NULLS_SKIP_ALL,
                        .compares_sets = compares_sets,
                        .predicates = names + count,
                        .note = message != NULL ? kp_arena_string(arena, message) : NULL};
    check->name = rule_id(rule, check);
    KP_TRY_ALLOC(check->name != NULL && (message == NULL || check->note != NULL),
                 rule->shapes->error);
    return KP_OK;
}

static kp_status describe(declaration *rule, kp_constraint *made) {
    static const char *uniqueness[] = {"Uniqueness"};
    static const char *milder[] = {KP_SH "Warning", KP_SH "Info", KP_SH "Debug", KP_SH "Trace"};
    const kp_shapes *shapes = rule->shapes;
    const kp_nodes own = {&rule->node, 1, 1};
    KP_TRY(kp_shapes_values(shapes, &own, DIMENSION, &made->dimensions));
    if (made->dimensions.count == 0) {
        KP_TRY(kp_shapes_values(shapes, &rule->holders, DIMENSION, &made->dimensions));
    }
    if (made->dimensions.count == 0) {
        made->dimensions = (kp_strings){uniqueness, 1};
    }
    const char *severity = setting(rule, KP_SH "severity");
    severity = severity != NULL ? severity : KP_SH "Violation";
    made->check.only_warns = kp_strings_have((kp_strings){milder, KP_COUNT(milder)}, severity);
    made->severity = kp_arena_string(shapes->arena, kp_local_name(severity));

    /* A shape without a name goes by that of the nearest one that holds it. */
    const kp_term *shape = kp_graph_term(shapes->graph, rule->holders.items[0]);
    for (size_t index = 1; shape->kind == KP_TERM_BLANK && index < rule->holders.count; index++) {
        shape = kp_graph_term(shapes->graph, rule->holders.items[index]);
    }
    made->shape = kp_arena_text(shapes->arena, shape->text);
    made->file = shapes->graph->documents.items[rule->triple->document];
    made->line = rule->triple->line;
    KP_TRY_ALLOC(made->severity != NULL && made->shape != NULL, shapes->error);
    return KP_OK;
}

static kp_status add_declared(declaration *rule, bool is_dqs, kp_constraints *constraints) {
    const kp_shapes *shapes = rule->shapes;
    const kp_term_id shape = rule->triple->subject;
    bool is_turned_off = false;
    KP_TRY_ALLOC(KP_PUSH(rule->holders, shape), shapes->error);
    KP_TRY(kp_shapes_holders(shapes, &rule->holders, &is_turned_off));
    if (!kp_shapes_is_active(shapes, shape) || !kp_shapes_is_active(shapes, rule->triple->object) ||
        kp_is_boolean_term(kp_shapes_object(shapes, rule->triple), false)) {
        return KP_OK;
    }
    kp_targets *targets = KP_NEW(shapes->arena, kp_targets, 1);
    KP_TRY_ALLOC(targets, shapes->error);
    KP_TRY(kp_shapes_targets(shapes, &rule->holders, targets));
    if (is_turned_off && targets->classes.count + targets->subjects_of.count +
                                 targets->objects_of.count + targets->nodes.count ==
                             0) {
        return KP_OK;
    }
    KP_TRY(is_dqs ? read_dqs(rule) : read_values_for(rule));
    kp_constraint made = {0};
    KP_TRY(make_check(rule, !is_dqs, &made.check));
    made.check.targets = targets;
    KP_TRY(describe(rule, &made));
    KP_TRY_ALLOC(KP_PUSH(*constraints, made), shapes->error);
    return KP_OK;
}

/* Misspelt or under a wrong prefix, a constraint would be lost without a word. */
static bool is_stray(const char *predicate) {
    const char *name = kp_local_name(predicate);
    static const char *names[] = {"uniquenessConstraint", "uniqueValuesFor", "unique"};
    const bool is_vocabulary = strstr(predicate, "w3.org/ns/shacl") != NULL ||
                               strstr(predicate, "cognite/dqs") != NULL ||
                               strstr(predicate, "cognite/cdf_dq/") != NULL;
    return is_vocabulary ? kp_nearest_name(name, names, KP_COUNT(names)) != NULL
                         : kp_strings_have((kp_strings){names, 2}, name);
}

static int order_by_line(const void *left, const void *right) {
    const kp_constraint *a = left;
    const kp_constraint *b = right;
    return a->line != b->line ? KP_ORDER(a->line, b->line) : strcmp(a->check.name, b->check.name);
}

static kp_status add_constraints(const kp_shapes *shapes, kp_constraints *constraints) {
    const kp_graph *graph = shapes->graph;
    for (size_t index = 0; index < graph->triples.count; index++) {
        const kp_triple *triple = &graph->triples.items[index];
        const char *predicate = kp_graph_term(graph, triple->predicate)->text.data;
        const bool is_dqs = strcmp(predicate, KP_DQS "uniquenessConstraint") == 0 ||
                            strcmp(predicate, KP_DQS "unique") == 0;
        if (is_dqs || strcmp(predicate, KP_SH "uniqueValuesFor") == 0) {
            declaration rule = {.shapes = shapes, .triple = triple, .node = triple->subject};
            const kp_status status = add_declared(&rule, is_dqs, constraints);
            free(rule.holders.items);
            KP_TRY(status);
        } else if (is_stray(predicate)) {
            return kp_shapes_refuse(shapes, triple,
                                    "this is no known way to declare uniqueness; write <" KP_DQS
                                    "uniquenessConstraint> or <" KP_SH "uniqueValuesFor>");
        }
    }
    return KP_OK;
}

kp_status kp_shacl_read(const kp_graph *graph, kp_arena *arena, kp_constraints *constraints,
                        kp_notes *warnings, kp_error *error) {
    kp_shapes shapes = {graph, arena, error, NULL};
    const size_t first = constraints->count;
    const kp_status status =
        kp_shapes_open(&shapes) ? add_constraints(&shapes, constraints) : KP_FAIL_MEMORY(error);
    kp_shapes_close(&shapes);
    KP_TRY(status);
    if (constraints->count > first) {
        qsort(constraints->items + first, constraints->count - first, sizeof(kp_constraint),
              order_by_line);
    }
    const size_t others = kp_shapes_count_others(&shapes);
    KP_TRY_ALLOC(others == 0 ||
                     kp_notes_add(warnings,
                                  "%s: %zu other constraint%s not evaluated, since "
                                  "keyproof checks only uniqueness",
                                  graph->documents.items[0], others, others == 1 ? " is" : "s are"),
                 error);
    return KP_OK;
}
