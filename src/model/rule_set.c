#include "model/rule_set.h"

#include "base/memory.h"
#include "io/file_text.h"
#include "model/document.h"
#include "model/shapes.h"

bool kp_is_rule_set_file(const char *path) {
    return kp_ends_with(path, ".RuleSetVersion.yaml") || kp_ends_with(path, ".RuleSetVersion.yml");
}

static kp_status read_whole_file(const char *path, kp_arena *arena, kp_rule_set *set,
                                 kp_error *error) {
    set->parts = KP_NEW(arena, kp_turtle, 1);
    KP_TRY_ALLOC(set->parts != NULL && path != NULL, error);
    set->part_count = 1;
    set->parts->file = path;
    return kp_file_text(path, KP_LARGEST_DEFINITION_MB, arena, &set->parts->text, error);
}

static kp_status read_beside(const kp_reader *reader, kp_rule_set *set) {
    const char *ending = strcasestr(reader->file, ".RuleSetVersion.y");
    const char *path =
        kp_arena_printf(reader->arena, "%.*s.ttl", (int)(ending - reader->file), reader->file);
    const kp_status status = read_whole_file(path, reader->arena, set, reader->error);
    if (status == KP_ERROR_SYSTEM) {
        kp_error_prefix(reader->error, "%s:%zu: without 'rules', the Turtle belongs beside it; ",
                        reader->file, set->line);
    }
    return status;
}

static kp_status read_rule_set(const kp_reader *reader, const kp_node *map, kp_rule_set *set) {
    *set = (kp_rule_set){.file = reader->file, .line = map->line};
    KP_TRY(kp_node_name(reader, kp_node_get(map, "ruleSetExternalId"), &set->id));
    KP_TRY(kp_node_name(reader, kp_node_get(map, "version"), &set->version));
    if (set->id == NULL || set->version == NULL) {
        return KP_REFUSE(reader, map, "a rule set needs a 'ruleSetExternalId' and a 'version'");
    }
    const kp_node *rules = kp_node_get(map, "rules");
    if (rules == NULL) {
        return read_beside(reader, set);
    }
    set->part_count = kp_node_length(rules);
    if (set->part_count == 0) {
        return KP_REFUSE(reader, rules, "'rules' is empty; add Turtle, or remove the key");
    }
    set->parts = KP_NEW(reader->arena, kp_turtle, set->part_count);
    KP_TRY_ALLOC(set->parts, reader->error);
    for (size_t index = 0; index < set->part_count; index++) {
        const kp_node *node = kp_node_at(rules, index);
        const char *text = "";
        KP_TRY(kp_node_text(reader, node, &text));
        set->parts[index] =
            (kp_turtle){kp_text_of(text), reader->file, node->line - !node->starts_below, NULL};
    }
    return KP_OK;
}

kp_status kp_rule_sets_read(const char *path, kp_arena *arena, kp_rule_sets *sets,
                            kp_error *error) {
    kp_rule_set set = {.file = path, .line = 1};
    if (!kp_is_rule_set_file(path)) {
        KP_TRY(read_whole_file(path, arena, &set, error));
        KP_TRY_ALLOC(KP_PUSH(*sets, set), error);
        return KP_OK;
    }
    const kp_reader reader = {path, arena, error};
    kp_node documents = {0};
    KP_TRY(kp_parse_file(&reader, &documents));
    for (size_t index = 0; index < documents.count; index++) {
        const kp_node *root = &documents.items[index];
        for (size_t at = 0; root->kind != KP_NODE_NULL && at < kp_node_length(root); at++) {
            KP_TRY(read_rule_set(&reader, kp_node_at(root, at), &set));
            KP_TRY_ALLOC(KP_PUSH(*sets, set), error);
        }
    }
    return KP_OK;
}

kp_status kp_rule_set_graph(const kp_rule_set *set, kp_graph *graph, kp_error *error) {
    /* Prefixes make a graph far larger than its file. */
    graph->arena.most = (size_t)8 * KP_LARGEST_DEFINITION_MB * KP_MB;
    /* A published version must mean the same wherever its file was. */
    const char *base =
        set->id != NULL ? kp_arena_printf(&graph->arena, "keyproof://rulesets/%s", set->id) : NULL;
    KP_TRY_ALLOC(set->id == NULL || base != NULL, error);
    for (size_t index = 0; index < set->part_count; index++) {
        kp_turtle part = set->parts[index];
        part.base = base;
        const kp_status status = kp_turtle_read(&part, graph, error);
        if (graph->arena.is_over) {
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "%s: with their prefixes written out, the shapes are over the limit of "
                           "%zu MB; shorten the prefixes, or split the shapes",
                           part.file, graph->arena.most / KP_MB);
        }
        KP_TRY(status);
    }
    kp_graph_seal(graph);
    return KP_OK;
}

kp_status kp_rule_set_constraints(const kp_rule_set *set, kp_arena *arena,
                                  kp_constraints *constraints, kp_notes *warnings,
                                  kp_skips *skipped, kp_error *error) {
    kp_graph graph = {0};
    kp_status status = kp_rule_set_graph(set, &graph, error);
    if (status == KP_OK) {
        status = kp_shacl_read(&graph, arena, constraints, warnings, error);
    }
    const size_t others = status == KP_OK && skipped != NULL
                              ? kp_shapes_count_others(&(kp_shapes){.graph = &graph})
                              : 0;
    const kp_skipped other = {NULL, "SHACL constraint", "keyproof checks only uniqueness"};
    for (size_t index = 0; status == KP_OK && index < others; index++) {
        status = KP_PUSH(*skipped, other) ? KP_OK : KP_FAIL_MEMORY(error);
    }
    kp_graph_free(&graph);
    return status;
}
