#include "workflow/view.h"

#include "model/definition.h"
#include "model/near_miss.h"
#include "workflow/cron.h"

typedef struct reading {
    const kp_reader *reader;
    const kp_node *root;
    kp_store *store;
    kp_notes *warnings;
    kp_skips *skipped;
    kp_view *view;
    kp_constraints constraints; /* of the rule set in hand */
    KP_VECTOR(kp_view_rule) rules;
    kp_constraints strays;
} reading;

kp_status kp_warn_of_slips(const kp_reader *reader, const kp_node *map, kp_strings keys,
                           kp_notes *warnings) {
    if (map != NULL && map->kind != KP_NODE_MAP) {
        return KP_REFUSE(reader, map, "this must be a mapping, with keys such as '%s'",
                         keys.items[0]);
    }
    for (size_t index = 0; map != NULL && index < map->count; index++) {
        const kp_node *entry = &map->items[index];
        const char *meant = kp_nearest_name(entry->key, keys.items, keys.count);
        KP_TRY_ALLOC(meant == NULL || kp_strings_have(keys, entry->key) ||
                         kp_notes_add(warnings, "%s:%zu: '%s' is ignored; did you mean '%s'?",
                                      reader->file, entry->line, entry->key, meant),
                     reader->error);
    }
    return KP_OK;
}

kp_status kp_project_file_parse(const kp_reader *reader, const char *yaml, kp_strings keys,
                                kp_notes *warnings, const kp_node **map) {
    kp_node documents = {0};
    *map = NULL;
    KP_TRY(kp_parse_yaml(reader, kp_text_of(yaml), &documents));
    for (size_t index = 0; index < documents.count; index++) {
        const kp_node *document = &documents.items[index];
        if (document->kind != KP_NODE_NULL && *map != NULL) {
            return KP_REFUSE(reader, document, "a second document; give it a file of its own");
        }
        *map = document->kind != KP_NODE_NULL ? document : *map;
    }
    return kp_warn_of_slips(reader, *map, keys, warnings);
}

static kp_status read_names(const kp_reader *reader, const kp_node *list, kp_strings *names) {
    names->count = kp_node_length(list);
    names->items = KP_NEW(reader->arena, const char *, names->count);
    KP_TRY_ALLOC(names->items, reader->error);
    for (size_t index = 0; index < names->count; index++) {
        KP_TRY(kp_node_name(reader, kp_node_at(list, index), &names->items[index]));
    }
    return KP_OK;
}

static kp_status read_identity(const reading *job) {
    const kp_node *map = kp_node_get(job->root, "view");
    kp_view *view = job->view;
    KP_TRY(kp_node_name(job->reader, kp_node_get(map, "space"), &view->space));
    KP_TRY(kp_node_name(job->reader, kp_node_get(map, "external_id"), &view->external_id));
    KP_TRY(kp_node_name(job->reader, kp_node_get(map, "version"), &view->version));
    if (job->root == NULL || view->space == NULL || view->external_id == NULL ||
        view->version == NULL) {
        kp_reader_error(job->reader, map != NULL ? map->line : 1,
                        "a view needs its space, external_id and version, as in 'view: {space: "
                        "plant, external_id: Pump, version: v1}'");
        return KP_ERROR_USAGE;
    }
    return KP_OK;
}

static kp_status read_cron(const reading *job) {
    const kp_node *node = kp_node_entry(job->root, "uniqueness_cron");
    job->view->cron = node == NULL ? "0 6 * * *" : NULL;
    if (node == NULL || node->kind == KP_NODE_NULL) {
        return KP_OK;
    }
    KP_TRY(kp_node_text(job->reader, node, &job->view->cron));
    int64_t next = 0;
    const kp_status status = kp_cron_next(job->view->cron, 0, &next, job->reader->error);
    if (status != KP_OK) {
        kp_error_prefix(job->reader->error, "%s:%zu: ", job->reader->file, node->line);
    }
    return status;
}

static bool targets_view(const kp_constraint *constraint, const kp_view *view) {
    const kp_strings classes = constraint->check.targets->classes;
    for (size_t index = 0; index < classes.count; index++) {
        if (strcmp(kp_local_name(classes.items[index]), view->external_id) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_stray(const kp_constraint *constraint, const kp_view *view) {
    const kp_strings classes = constraint->check.targets->classes;
    for (size_t index = 0; index < classes.count; index++) {
        if (kp_is_near_miss(kp_text_of(kp_local_name(classes.items[index])),
                            kp_text_of(view->external_id))) {
            return true;
        }
    }
    return classes.count == 0;
}

static bool are_same(kp_strings a, kp_strings b) {
    bool same = a.count == b.count;
    for (size_t index = 0; same && index < a.count; index++) {
        same = kp_strings_have(b, a.items[index]);
    }
    return same;
}

/* A shape may declare one constraint twice, under both of its names. */
static bool is_repeat(const kp_constraint *a, const kp_constraint *b) {
    const kp_check *one = &a->check;
    const kp_check *other = &b->check;
    return strcmp(a->shape, b->shape) == 0 && strcmp(a->severity, b->severity) == 0 &&
           are_same(a->dimensions, b->dimensions) && one->compares_sets == other->compares_sets &&
           are_same((kp_strings){(const char **)one->predicates, one->field_count},
                    (kp_strings){(const char **)other->predicates, other->field_count});
}

static bool add_unless_repeated(reading *job, kp_view_rule rule) {
    for (size_t index = 0; index < job->rules.count; index++) {
        const kp_view_rule *other = &job->rules.items[index];
        if (other->rule_set_id == rule.rule_set_id && strcmp(other->property, rule.property) == 0 &&
            strcmp(other->constraint.check.name, rule.constraint.check.name) == 0) {
            if (is_repeat(&other->constraint, &rule.constraint)) {
                return true;
            }
            rule.namesakes++;
        }
    }
    return KP_PUSH(job->rules, rule);
}

static bool add_rule(reading *job, const kp_rule_set *set, const kp_constraint *constraint) {
    const kp_check *check = &constraint->check;
    if (!targets_view(constraint, job->view)) {
        return !is_stray(constraint, job->view) || KP_PUSH(job->strays, *constraint);
    }
    kp_buffer property = {0};
    for (size_t index = 0; index < check->field_count; index++) {
        kp_buffer_printf(&property, "%s%s", index > 0 ? "," : "", check->fields[index]);
    }
    const kp_view_rule rule = {*constraint, kp_arena_take(job->reader->arena, &property), set->id,
                               set->version, 0};
    return rule.property != NULL && add_unless_repeated(job, rule);
}

static kp_status add_reference(reading *job, const kp_node *node) {
    const kp_reader *reader = job->reader;
    kp_rule_set set = {0};
    KP_TRY(kp_node_name(reader, kp_node_get(node, "externalId"), &set.id));
    KP_TRY(kp_node_name(reader, kp_node_get(node, "version"), &set.version));
    if (set.id == NULL || set.version == NULL) {
        return KP_REFUSE(reader, node, "refer to a rule set as {externalId: NAME, version: \"1\"}");
    }
    for (size_t index = 0; index < job->rules.count; index++) {
        if (strcmp(job->rules.items[index].rule_set_id, set.id) == 0) {
            return KP_REFUSE(reader, node, "the rule set %s is listed twice; keep one version",
                             set.id);
        }
    }
    KP_TRY(kp_store_find_rule_set(job->store, &set, reader->arena, reader->error));
    if (set.part_count == 0) {
        return KP_REFUSE(reader, node,
                         "there is no version %s of the rule set %s; add its "
                         "*.RuleSetVersion.yaml to rulesets/, or refer to another",
                         set.version, set.id);
    }
    job->constraints.count = 0;
    KP_TRY(kp_rule_set_constraints(&set, reader->arena, &job->constraints, job->warnings,
                                   job->skipped, reader->error));
    for (size_t index = 0; index < job->constraints.count; index++) {
        KP_TRY_ALLOC(add_rule(job, &set, &job->constraints.items[index]), reader->error);
    }
    return KP_OK;
}

/* Such a slip would leave the view with no rules. Other modes' keys hold a file's name. */
static kp_status refuse_slip_for(const kp_reader *reader, const kp_node *map, const char *key) {
    for (size_t index = 0; map != NULL && map->kind == KP_NODE_MAP && index < map->count; index++) {
        const kp_node *entry = &map->items[index];
        if (entry->count > 0 && kp_nearest_name(entry->key, &key, 1) != NULL &&
            kp_node_entry(map, key) == NULL) {
            return kp_refuse_unknown(reader, entry->line, "key", entry->key, &key, 1);
        }
    }
    return KP_OK;
}

static kp_status read_rules(reading *job) {
    static const char *keys[] = {"ruleset_references"};
    const kp_node *map = kp_node_get(job->root, "shacl_rules");
    KP_TRY(kp_warn_of_slips(job->reader, map, (kp_strings){keys, 1}, job->warnings));
    KP_TRY(refuse_slip_for(job->reader, job->root, "shacl_rules"));
    KP_TRY(refuse_slip_for(job->reader, map, keys[0]));
    const kp_node *references = kp_node_get(map, keys[0]);
    for (size_t index = 0; index < kp_node_length(references); index++) {
        KP_TRY(add_reference(job, kp_node_at(references, index)));
    }
    kp_view *view = job->view;
    view->rules = KP_COPY(job->reader->arena, job->rules.items, job->rules.count, 0);
    view->rule_count = job->rules.count;
    view->strays = KP_COPY(job->reader->arena, job->strays.items, job->strays.count, 0);
    view->stray_count = job->strays.count;
    KP_TRY_ALLOC(view->rules && view->strays, job->reader->error);
    return KP_OK;
}

static kp_status read_indexes(const reading *job) {
    const kp_node *node = kp_node_get(job->root, "indexes");
    job->view->indexes_line = node != NULL ? node->line : job->root->line;
    return read_names(job->reader, node, &job->view->indexes);
}

static kp_status read_source(const reading *job) {
    static const char *const keys[] = {"space", "external_id", "last_updated_time"};
    const kp_reader *reader = job->reader;
    kp_view *view = job->view;
    const kp_node *source = kp_node_get(job->root, "source");
    if (source == NULL) {
        return KP_REFUSE(reader, job->root,
                         "the view needs data to check, as in 'source: {path: ../data/pumps.csv}'");
    }
    KP_TRY(kp_container_read(reader, source, &view->source));
    view->source.name = view->external_id;
    for (size_t index = 0; index < view->source.path_count; index++) {
        if (strcmp(view->source.paths[index], "-") == 0) {
            return KP_REFUSE(reader, source, "a workflow has no standard input; name a file");
        }
    }
    const kp_node *instance = kp_node_get(job->root, "instance");
    const char **columns[] = {&view->space_column, &view->id_column, &view->time_column};
    KP_TRY(kp_node_expect_keys(reader, instance, "'instance'", keys, KP_COUNT(keys)));
    for (size_t index = 0; index < KP_COUNT(keys); index++) {
        KP_TRY(kp_node_name(reader, kp_node_get(instance, keys[index]), columns[index]));
    }
    return read_names(reader, kp_node_get(job->root, "instance_spaces"), &view->instance_spaces);
}

static kp_status read_view(reading *job) {
    KP_TRY(read_identity(job));
    KP_TRY(read_cron(job));
    KP_TRY(read_rules(job));
    KP_TRY(read_indexes(job));
    return job->rules.count > 0 ? read_source(job) : KP_OK;
}

kp_status kp_view_read(const kp_reader *reader, const char *yaml, kp_store *store,
                       kp_notes *warnings, kp_skips *skipped, kp_view *view) {
    static const char *keys[] = {"view",        "source",          "indexes",        "instance",
                                 "shacl_rules", "instance_spaces", "uniqueness_cron"};
    *view = (kp_view){0};
    reading job = {
        .reader = reader, .store = store, .warnings = warnings, .skipped = skipped, .view = view};
    KP_TRY(kp_project_file_parse(reader, yaml, (kp_strings){keys, KP_COUNT(keys)}, warnings,
                                 &job.root));
    const kp_status status = read_view(&job);
    free(job.constraints.items);
    free(job.rules.items);
    free(job.strays.items);
    return status;
}
