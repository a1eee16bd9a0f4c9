/* The tables beside its own that a check reads: its history, or the target of its references. */
#include "model/address.h"
#include "model/definition.h"

/* A name, a map of a name as the REST API gives one, or a container that is written in place, which
 * may have a `name` for reports to call it by. */
static kp_status read_table(const kp_reader *reader, const kp_node *node, kp_check_input *input) {
    const kp_node *name = kp_node_get(node, "name");
    const bool has_place = kp_node_get(node, "path") != NULL || kp_node_get(node, "url") != NULL;
    if (node->kind != KP_NODE_MAP || name != NULL) {
        KP_TRY(kp_node_name(reader, node, &input->name));
    }
    if (input->name != NULL && !has_place) {
        return KP_OK;
    }
    kp_container *container = KP_NEW(reader->arena, kp_container, 1);
    kp_node *entries = KP_COPY(reader->arena, node->items, node->count, 0);
    KP_TRY_ALLOC(container && entries, reader->error);
    kp_node keys = *node;
    keys.key = input->name;
    keys.items = entries;
    if (name != NULL) {
        entries[name - node->items] = entries[--keys.count];
    }
    input->container = container;
    return kp_container_read(reader, &keys, container);
}

static kp_status read_history(const kp_reader *reader, const kp_node *list, kp_check *check) {
    check->other_count = kp_node_length(list);
    kp_check_input *inputs = KP_NEW(reader->arena, kp_check_input, check->other_count);
    KP_TRY_ALLOC(inputs, reader->error);
    check->others = inputs;
    for (size_t index = 0; index < check->other_count; index++) {
        kp_check_input *input = &inputs[index];
        *input = (kp_check_input){.fields = check->fields, .filter = check->filter};
        KP_TRY(read_table(reader, kp_node_at(list, index), input));
        const kp_container *container = input->container;
        input->label = input->name != NULL ? input->name
                       : container->table != NULL || container->path_count > 1
                           ? container->name
                           : kp_address_shown(container->paths[0], reader->arena);
        KP_TRY_ALLOC(input->label, reader->error);
    }
    return KP_OK;
}

static kp_status read_target_fields(const kp_reader *reader, const kp_node *list,
                                    const kp_check *check, kp_check_input *target) {
    target->fields = check->fields;
    if (list == NULL) {
        return KP_OK;
    }
    if (kp_node_length(list) != check->field_count) {
        return KP_REFUSE(reader, list,
                         "the check and its target must have as many fields, not %zu and %zu; name "
                         "one of the target's for each, in the same order",
                         check->field_count, kp_node_length(list));
    }
    return kp_names_read(reader, list, &target->fields);
}

static kp_status read_target(const kp_reader *reader, const kp_node *map, kp_check *check) {
    static const char *const keys[] = {"container", "fields", "filter"};
    const kp_node *references = kp_node_get(map, "references");
    const kp_node *properties = kp_node_get(map, "properties");
    KP_TRY(kp_node_expect_keys(reader, references, "'references'", keys, KP_COUNT(keys)));
    const kp_node *given[] = {kp_node_get(properties, "ref_container_name"),
                              kp_node_get(properties, "field_name"),
                              kp_node_get(properties, "ref_filter")};
    given[0] = given[0] != NULL ? given[0] : kp_node_get(properties, "ref_container_id");
    for (size_t index = 0; references != NULL && index < KP_COUNT(keys); index++) {
        if (given[index] != NULL) {
            return KP_REFUSE(reader, given[index],
                             "'references' and '%s' both describe the target; keep one",
                             given[index]->key);
        }
        given[index] = kp_node_get(references, keys[index]);
    }
    if (given[0] == NULL) {
        return KP_REFUSE(reader, references != NULL ? references : map,
                         "%s needs a target, such as references: {container: customers, fields: "
                         "[id]}",
                         check->rule->name);
    }
    kp_check_input *target = KP_NEW(reader->arena, kp_check_input, 1);
    KP_TRY_ALLOC(target, reader->error);
    check->others = target;
    check->other_count = 1;
    KP_TRY(read_table(reader, given[0], target));
    target->label = target->container != NULL ? target->container->name : target->name;
    KP_TRY(read_target_fields(reader, given[1], check, target));
    return kp_optional_text_read(reader, given[2], &target->filter);
}

kp_status kp_other_tables_read(const kp_reader *reader, const kp_node *map, kp_check *check) {
    const kp_node *against = kp_key_or_property(map, "against");
    const kp_node *references = kp_node_get(map, "references");
    const kp_node *stray = (check->rule->takes & KP_TAKES_HISTORY) == 0 ? against : NULL;
    stray = stray == NULL && !kp_has_target(check) ? references : stray;
    if (stray != NULL) {
        return KP_REFUSE(reader, stray, "%s doesn't take '%s'; remove it", check->rule->name,
                         stray->key);
    }
    if (against != NULL && kp_node_length(against) == 0) {
        return KP_REFUSE(reader, against, "'against' names no history; name some, or remove it");
    }
    return kp_has_target(check) ? read_target(reader, map, check)
                                : read_history(reader, against, check);
}
