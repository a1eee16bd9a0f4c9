#include "model/decimal.h"
#include "model/definition.h"

const char *const kp_comparison_names[] = {"eq", "gt", "gte", "lt", "lte"};
const char *const kp_nulls_names[] = {"value", "skip-any", "skip-all"};

/* By the place of their bits. */
static const char *const step_names[KP_NORMALIZE_STEPS] = {"trim", "casefold", "nfc"};

size_t kp_normalize_names(unsigned bits, const char *names[KP_NORMALIZE_STEPS]) {
    size_t count = 0;
    for (size_t step = 0; step < KP_NORMALIZE_STEPS; step++) {
        names[count] = step_names[step];
        count += bits >> step & 1;
    }
    return count;
}

const char *kp_default_name(const kp_check *check, kp_arena *arena) {
    kp_buffer name = {0};
    kp_buffer_add(&name, check->rule->name);
    for (size_t i = 0; i < check->field_count; i++) {
        kp_buffer_add_byte(&name, i == 0 ? ':' : ',');
        kp_buffer_add(&name, check->fields[i]);
    }
    return kp_arena_take(arena, &name);
}

/* From "description" on, the keys belong to the REST payload and don't change a run. */
static const char *const check_keys[] = {"rule",
                                         "rule_type",
                                         "fields",
                                         "container",
                                         "filter",
                                         "coverage",
                                         "properties",
                                         "nulls",
                                         "normalize",
                                         "period",
                                         "against",
                                         "references",
                                         "fail_on_empty",
                                         "skip_missing_tables",
                                         "severity",
                                         "name",
                                         "tags",
                                         "global_tags",
                                         "status",
                                         "anomaly_message_field",
                                         "description",
                                         "id",
                                         "container_id",
                                         "additional_metadata",
                                         "template_id",
                                         "owner_id",
                                         "default_anomaly_assignee_id"};

static kp_status refuse_no_rule(const kp_reader *reader, const kp_node *map,
                                const char *const *names, size_t count) {
    kp_buffer list = {0};
    kp_buffer_join(&list, names, count - 1);
    const char *others = kp_arena_take(reader->arena, &list);
    KP_TRY_ALLOC(others, reader->error);
    return KP_REFUSE(reader, map, "a check needs a 'rule': %s or %s", others, names[count - 1]);
}

static kp_status read_rule(const kp_reader *reader, const kp_node *map, kp_check *check) {
    const char *names[KP_MOST_RULES] = {kp_rules[0]->name};
    size_t count = 1;
    for (; kp_rules[count] != NULL; count++) {
        names[count] = kp_rules[count]->name;
    }
    const kp_node *rule = kp_node_get(map, "rule");
    const kp_node *synonym = kp_node_get(map, "rule_type");
    if (rule == NULL && synonym == NULL) {
        return refuse_no_rule(reader, map, names, count);
    }
    size_t index = 0;
    KP_TRY(kp_node_choice(reader, rule, names, count, &index));
    const size_t first = index;
    KP_TRY(kp_node_choice(reader, synonym, names, count, &index));
    if (rule != NULL && synonym != NULL && index != first) {
        return KP_REFUSE(reader, synonym, "'rule' and 'rule_type' disagree; remove one of them");
    }
    check->rule = kp_rules[index];
    return KP_OK;
}

static bool takes(const kp_check *check, unsigned option) {
    return (check->rule->takes & option) != 0;
}

static kp_status read_names(const kp_reader *reader, const kp_node *list, const char **names) {
    for (size_t i = 0; i < kp_node_length(list); i++) {
        KP_TRY(kp_node_name(reader, kp_node_at(list, i), &names[i]));
    }
    return KP_OK;
}

kp_status kp_names_read(const kp_reader *reader, const kp_node *list, const char *const **names) {
    const char **read = KP_NEW(reader->arena, const char *, kp_node_length(list));
    KP_TRY_ALLOC(read, reader->error);
    *names = read;
    return read_names(reader, list, read);
}

static kp_status read_fields(const kp_reader *reader, const kp_node *map, kp_check *check) {
    const kp_node *list = kp_node_get(map, "fields");
    check->field_count = kp_node_length(list);
    if (check->field_count == 0) {
        return KP_REFUSE(reader, map, "a check needs 'fields', a list of at least one name");
    }
    if (!takes(check, KP_TAKES_MANY_FIELDS) && check->field_count > 1) {
        return KP_REFUSE(reader, list, "%s takes exactly one field, not %zu; make a check for each",
                         check->rule->name, check->field_count);
    }
    return kp_names_read(reader, list, &check->fields);
}

const kp_node *kp_key_or_property(const kp_node *check, const char *key) {
    const kp_node *own = kp_node_get(check, key);
    return own != NULL ? own : kp_node_get(kp_node_get(check, "properties"), key);
}

static kp_status read_period(const kp_reader *reader, const kp_node *list, kp_check *check) {
    if (list == NULL) {
        return KP_OK;
    }
    if (!takes(check, KP_TAKES_PERIOD)) {
        return KP_REFUSE(reader, list, "%s doesn't take 'period'; remove it", check->rule->name);
    }
    if (kp_node_length(list) != KP_PERIOD_BOUNDS) {
        return KP_REFUSE(reader, list,
                         "a period has two fields, its start and its end, such as valid_from and "
                         "valid_to");
    }
    KP_TRY(kp_names_read(reader, list, &check->period));
    return strcasecmp(check->period[0], check->period[1]) != 0
               ? KP_OK
               : KP_REFUSE(reader, list,
                           "'%.200s' is both the start and the end of the period, so none could "
                           "overlap; name two fields",
                           check->period[0]);
}

static kp_status read_tags(const kp_reader *reader, const kp_node *map, kp_check *check) {
    const kp_node *given = kp_node_get(map, "tags");
    const kp_node *returned = kp_node_get(map, "global_tags");
    check->tag_count = kp_node_length(given) + kp_node_length(returned);
    const char **tags = KP_NEW(reader->arena, const char *, check->tag_count);
    KP_TRY_ALLOC(tags, reader->error);
    check->tags = tags;
    KP_TRY(read_names(reader, given, tags));
    return read_names(reader, returned, tags + kp_node_length(given));
}

kp_status kp_coverage_read(const kp_reader *reader, const kp_node *node, kp_coverage *coverage) {
    *coverage = (kp_coverage){1, 1};
    if (node == NULL) {
        return KP_OK;
    }
    const char *text = "";
    KP_TRY(kp_node_text(reader, node, &text));
    if (!kp_decimal_parse(text, &coverage->numerator, &coverage->denominator) ||
        coverage->numerator > coverage->denominator) {
        return KP_REFUSE(reader, node,
                         "coverage must be a number from 0 to 1 with at most 19 decimals, not "
                         "'%.200s'; for 99.5%%, write 0.995",
                         text);
    }
    return KP_OK;
}

static kp_status read_coverage(const kp_reader *reader, const kp_node *node, kp_check *check) {
    kp_coverage *coverage = &check->coverage;
    KP_TRY(kp_coverage_read(reader, node, coverage));
    if (!takes(check, KP_TAKES_COVERAGE) && coverage->numerator != coverage->denominator) {
        return KP_REFUSE(reader, node,
                         "%s has no coverage, since no single row fails it; remove "
                         "'coverage' or set it to 1",
                         check->rule->name);
    }
    return KP_OK;
}

static kp_status read_nulls(const kp_reader *reader, const kp_node *node, kp_check *check) {
    size_t mode = check->rule->nulls;
    KP_TRY(kp_node_choice(reader, node, kp_nulls_names, KP_COUNT(kp_nulls_names), &mode));
    if (node != NULL && mode != KP_NULLS_VALUE && !takes(check, KP_TAKES_NULLS)) {
        return KP_REFUSE(reader, node, "%s doesn't take 'nulls'; remove it", check->rule->name);
    }
    check->nulls = (kp_nulls)mode;
    return KP_OK;
}

static kp_status read_normalize(const kp_reader *reader, const kp_node *list, kp_check *check) {
    for (size_t i = 0; i < kp_node_length(list); i++) {
        if (!takes(check, KP_TAKES_NORMALIZE)) {
            return KP_REFUSE(reader, list, "%s doesn't take 'normalize'; remove it",
                             check->rule->name);
        }
        size_t step = 0;
        KP_TRY(kp_node_choice(reader, kp_node_at(list, i), step_names, KP_NORMALIZE_STEPS, &step));
        check->normalize |= 1U << step;
    }
    return KP_OK;
}

static kp_status read_properties(const kp_reader *reader, const kp_node *map, kp_check *check) {
    const char *keys[KP_MOST_RULES * KP_MOST_PROPERTIES];
    const kp_rule *owners[KP_COUNT(keys)];
    size_t count = 0;
    for (const kp_rule *const *rule = kp_rules; *rule != NULL; rule++) {
        for (size_t i = 0; i < KP_MOST_PROPERTIES && (*rule)->properties[i] != NULL; i++) {
            owners[count] = *rule;
            keys[count++] = (*rule)->properties[i];
        }
    }
    const kp_node *properties = kp_node_get(map, "properties");
    const kp_node *elements = kp_node_get(properties, "is_element_context");
    KP_TRY(kp_node_expect_keys(reader, properties, "'properties'", keys, count));
    KP_TRY(kp_node_flag(reader, elements, &check->by_element));
    for (size_t i = 0; i < count; i++) {
        const kp_node *property = kp_node_get(properties, keys[i]);
        /* `is_element_context: false` asks for nothing, so any rule may have it. */
        if (property != NULL && owners[i] != check->rule &&
            (property != elements || check->by_element)) {
            return KP_REFUSE(reader, property, "'%s' is a property of %s, not of %s; remove it",
                             keys[i], owners[i]->name, check->rule->name);
        }
    }
    return check->rule->read != NULL ? check->rule->read(reader, map, check) : KP_OK;
}

/* Exported checks often have "" for a text that was never filled in. */
kp_status kp_optional_text_read(const kp_reader *reader, const kp_node *node, const char **text) {
    const char *written = "";
    KP_TRY(kp_node_text(reader, node, &written));
    *text = kp_text_trim(kp_text_of(written)).size > 0 ? written : NULL;
    return KP_OK;
}

static kp_status read_name(const kp_reader *reader, const kp_node *map, kp_definition *definition) {
    kp_check *check = &definition->check;
    KP_TRY(kp_optional_text_read(reader, kp_node_get(map, "name"), &check->name));
    if (check->name == NULL) {
        check->name = kp_default_name(check, reader->arena);
        KP_TRY_ALLOC(check->name, reader->error);
        definition->has_default_name = true;
    }
    return KP_OK;
}

static kp_status read_standing(const kp_reader *reader, const kp_node *map,
                               kp_definition *definition) {
    static const char *const severities[] = {"error", "warning"};
    static const char *const statuses[] = {"Active", "Draft"};
    size_t severity = 0;
    size_t status = 0;
    KP_TRY(kp_node_choice(reader, kp_node_get(map, "severity"), severities, 2, &severity));
    KP_TRY(kp_node_choice(reader, kp_node_get(map, "status"), statuses, 2, &status));
    definition->check.only_warns = severity == 1;
    definition->is_draft = status == 1;
    KP_TRY(kp_node_flag(reader, kp_node_get(map, "skip_missing_tables"),
                        &definition->check.skip_missing_tables));
    return kp_node_flag(reader, kp_node_get(map, "fail_on_empty"),
                        &definition->check.fail_on_empty);
}

kp_status kp_check_read(const kp_reader *reader, const kp_node *node, kp_definition *definition) {
    *definition = (kp_definition){0};
    kp_check *check = &definition->check;
    KP_TRY(kp_node_expect_keys(reader, node, "a check", check_keys, KP_COUNT(check_keys)));
    KP_TRY(read_rule(reader, node, check));
    KP_TRY(read_fields(reader, node, check));
    KP_TRY(read_coverage(reader, kp_node_get(node, "coverage"), check));
    KP_TRY(read_nulls(reader, kp_node_get(node, "nulls"), check));
    KP_TRY(read_normalize(reader, kp_node_get(node, "normalize"), check));
    KP_TRY(read_properties(reader, node, check));
    KP_TRY(kp_optional_text_read(reader, kp_node_get(node, "filter"), &check->filter));
    KP_TRY(read_period(reader, kp_key_or_property(node, "period"), check));
    KP_TRY(kp_other_tables_read(reader, node, check));
    if (check->by_element && (check->period != NULL || check->other_count > 0)) {
        return KP_REFUSE(reader, node,
                         "the elements of one array have no period and no history; leave out "
                         "--elements (is_element_context), or those");
    }
    if (takes(check, KP_TAKES_MESSAGE_FIELD)) {
        KP_TRY(kp_optional_text_read(reader, kp_node_get(node, "anomaly_message_field"),
                                     &check->message_field));
    }
    KP_TRY(read_tags(reader, node, check));
    KP_TRY(read_name(reader, node, definition));
    KP_TRY(read_standing(reader, node, definition));
    return kp_node_name(reader, kp_node_get(node, "container"), &definition->container_name);
}
