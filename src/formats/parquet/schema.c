#include "formats/parquet/schema.h"

#include "base/text_index.h"
#include "formats/parquet/annotation.h"
#include "formats/parquet/hints.h"
#include "model/spark_type.h"
#include "value/take.h"

/* A signature is this, the elements, the footer's `collated`, the leaves' duration units, and the
 * names of geometries. */
typedef struct signature_head {
    size_t is_from_spark;
    size_t element_count;
    size_t schema_size;
    size_t collated_size;
    size_t unit_count;
} signature_head;

void kp_schema_add_signature(kp_buffer *signature, const kp_footer *footer) {
    signature_head head = {footer->is_from_spark, footer->element_count, footer->schema.size,
                           footer->collated.size, 0};
    kp_buffer_append(signature, &head, sizeof head);
    kp_buffer_append(signature, footer->schema.data, footer->schema.size);
    kp_buffer_append(signature, footer->collated.data, footer->collated.size);
    const size_t start = signature->size;
    if (footer->arrow_schema.data != NULL) {
        kp_add_duration_units(signature, footer->arrow_schema, footer->element_count);
    }
    head.unit_count = signature->size - start;
    if (footer->geo.data != NULL) {
        kp_add_geometry_names(signature, footer->geo);
    }
    if (!signature->failed) {
        memcpy(signature->data, &head, sizeof head);
    }
}

/* The elements list the tree depth first. */
typedef struct builder {
    const kp_element *next;
    const kp_element *end;
    size_t leaf_count;
    bool is_from_spark;
    kp_text units;
    kp_text_index geometries;
    kp_arena *arena;
    kp_error *error;
} builder;

typedef struct levels {
    uint32_t definition;
    uint32_t repetition;
    size_t depth;
} levels;

static kp_status build_field(builder *job, levels at, kp_type *type, kp_schema_node *node);

static kp_status fail_malformed(const builder *job) {
    return KP_FAIL_DAMAGED(job->error, "its schema is malformed");
}

static kp_status build_leaf(builder *job, const kp_element *element, levels at, kp_type *type,
                            kp_schema_node *node) {
    static const size_t widths[] = {0, 4, 8, 12, 4, 8, 0};
    const bool is_fixed = element->physical == KP_PHYSICAL_FIXED_BYTES;
    if (element->physical > KP_PHYSICAL_FIXED_BYTES ||
        (is_fixed && (element->length <= 0 || element->length > INT32_MAX))) {
        return fail_malformed(job);
    }
    node->physical = (kp_physical_type)element->physical;
    node->width = is_fixed ? (size_t)element->length : widths[node->physical];
    *type = kp_element_type(element, job->is_from_spark);
    node->is_local = element->is_local;
    node->is_in_milliseconds = type->unit == KP_MILLISECONDS;
    type->unit = node->is_in_milliseconds ? KP_MICROSECONDS : type->unit;
    const size_t leaf = job->leaf_count++;
    if (leaf < job->units.size && job->units.data[leaf] != KP_NO_DURATION &&
        type->kind == KP_TYPE_BIGINT) {
        *type = (kp_type){KP_TYPE_DURATION, .unit = (kp_unit)job->units.data[leaf]};
    } else if (type->kind == KP_TYPE_BINARY && at.depth == 1 &&
               kp_text_index_find(&job->geometries, element->name) != KP_NOT_INDEXED) {
        type->kind = KP_TYPE_GEOMETRY;
    }
    return KP_OK;
}

static kp_status build_members(builder *job, size_t count, levels at, kp_type *type,
                               kp_schema_node *node) {
    if (count > (size_t)(job->end - job->next)) {
        return fail_malformed(job);
    }
    kp_type *types = KP_NEW(job->arena, kp_type, count);
    kp_schema_node *nodes = KP_NEW(job->arena, kp_schema_node, count);
    KP_TRY_ALLOC(types && nodes, job->error);
    type->members = types;
    type->member_count = count;
    node->members = nodes;
    for (size_t index = 0; index < count; index++) {
        KP_TRY(build_field(job, at, &types[index], &nodes[index]));
    }
    return KP_OK;
}

static kp_status build_value(builder *job, levels at, kp_type *type, kp_schema_node *node);

/* The next element is repeated, and is itself the array's element. */
static kp_status build_array(builder *job, levels at, kp_type *type, kp_schema_node *node) {
    kp_type *element = KP_NEW(job->arena, kp_type, 1);
    kp_schema_node *member = KP_NEW(job->arena, kp_schema_node, 1);
    KP_TRY_ALLOC(element && member, job->error);
    *type = (kp_type){KP_TYPE_ARRAY, .members = element, .member_count = 1};
    node->members = member;
    return build_value(job, (levels){at.definition + 1, at.repetition + 1, at.depth + 1}, element,
                       member);
}

/* By the specification's rules for the lists that early writers made, which have no such group. */
static bool only_wraps(const builder *job, const kp_element *list) {
    const kp_element *repeated = job->next;
    kp_text name = repeated->name;
    const bool is_tuple = kp_take_letters(&name, list->name.data, list->name.size) &&
                          kp_text_equal(name, kp_text_of("_tuple"));
    return repeated->child_count == 1 && repeated + 1 < job->end &&
           repeated[1].repetition != KP_REPEATED && !is_tuple &&
           !kp_text_equal(repeated->name, kp_text_of("array"));
}

static kp_status build_group(builder *job, const kp_element *group, levels at, kp_type *type,
                             kp_schema_node *node) {
    const kp_element *child = job->next;
    const bool has_entries = at.depth > 0 && group->child_count == 1 && child < job->end &&
                             child->repetition == KP_REPEATED;
    const bool is_map = has_entries && group->logical == KP_LOGICAL_MAP && child->child_count == 2;
    const bool is_list =
        has_entries && (group->logical == KP_LOGICAL_LIST || group->logical == KP_LOGICAL_MAP);
    /* A map with no values is a list of its keys. */
    if (is_map || (is_list && only_wraps(job, group))) {
        job->next++;
        *type = (kp_type){.kind = is_map ? KP_TYPE_MAP : KP_TYPE_ARRAY};
        return build_members(job, child->child_count,
                             (levels){at.definition + 1, at.repetition + 1, at.depth + 1}, type,
                             node);
    }
    if (is_list) {
        return build_array(job, at, type, node);
    }
    *type = (kp_type){KP_TYPE_STRUCT,
                      .incomparable = group->logical == KP_LOGICAL_VARIANT ? KP_VARIANT : NULL};
    return build_members(job, group->child_count, at, type, node);
}

static kp_schema_node node_at(const builder *job, levels at, const kp_type *type) {
    return (kp_schema_node){type, .definition = at.definition, .repetition = at.repetition,
                            .first_leaf = job->leaf_count};
}

static bool is_leaf(const kp_element *element) {
    return element->child_count == 0 && element->physical >= 0;
}

/* Counts the leaves of what is too deep to build, and leaves it a struct with no members. */
static kp_status pass_over(builder *job, kp_type *type) {
    for (size_t left = 1; left > 0; left--, job->next++) {
        if (job->next == job->end || job->next->child_count > (size_t)(job->end - job->next)) {
            return fail_malformed(job);
        }
        left += job->next->child_count;
        job->leaf_count += is_leaf(job->next);
    }
    *type = KP_TYPE(STRUCT);
    return KP_OK;
}

/* The next element, whatever its repetition, which `at` has counted. */
static kp_status build_value(builder *job, levels at, kp_type *type, kp_schema_node *node) {
    *node = node_at(job, at, type);
    if (at.depth > KP_DEEPEST_SCHEMA) {
        KP_TRY(pass_over(job, type));
    } else {
        const kp_element *element = job->next++;
        KP_TRY((is_leaf(element) && at.depth > 0 ? build_leaf : build_group)(job, element, at, type,
                                                                             node));
    }
    node->leaf_count = job->leaf_count - node->first_leaf;
    return KP_OK;
}

static kp_status build_field(builder *job, levels at, kp_type *type, kp_schema_node *node) {
    const kp_element *element = job->next;
    if (element == job->end || element->repetition < KP_REQUIRED ||
        element->repetition > KP_REPEATED) {
        return fail_malformed(job);
    }
    at.depth++;
    at.definition += element->repetition == KP_OPTIONAL;
    *node = node_at(job, at, type);
    KP_TRY((element->repetition == KP_REPEATED ? build_array : build_value)(job, at, type, node));
    node->leaf_count = job->leaf_count - node->first_leaf;
    const kp_text name = element->name;
    if (kp_text_valid_prefix(name) < name.size) {
        return KP_FAIL_DAMAGED(job->error, "the name of a column is not UTF-8");
    }
    type->field_id = (int)element->field_id;
    type->name = kp_arena_text(job->arena, name);
    KP_TRY_ALLOC(type->name, job->error);
    return KP_OK;
}

static kp_status build_root(builder *job, kp_text collated, kp_schema_node *root) {
    kp_type *row = KP_NEW(job->arena, kp_type, 1);
    KP_TRY_ALLOC(row, job->error);
    KP_TRY(build_value(job, (levels){0}, row, root));
    json_t *of_spark = json_loadb(collated.data, collated.size, 0, NULL);
    kp_spark_type_mark_collated(of_spark, row);
    json_decref(of_spark);
    return job->next == job->end ? KP_OK : fail_malformed(job);
}

kp_status kp_schema_read(kp_text signature, kp_arena *arena, kp_schema_node *root,
                         kp_error *error) {
    signature_head head;
    memcpy(&head, signature.data, sizeof head);
    kp_skip(&signature, sizeof head);
    kp_cursor in = kp_cursor_of((kp_text){signature.data, head.schema_size});
    kp_skip(&signature, head.schema_size);
    const kp_text collated = {signature.data, head.collated_size};
    kp_skip(&signature, head.collated_size);
    KP_VECTOR(kp_element) elements = {0};
    size_t leaf_count = 0;
    bool has_room = true;
    while (has_room && !in.failed && elements.count < head.element_count) {
        const kp_element element = kp_element_read(&in);
        leaf_count += elements.count > 0 && is_leaf(&element);
        has_room = KP_PUSH(elements, element);
    }
    /* A tool that changed the columns may have kept a stale ARROW:schema. */
    builder job = {elements.items,
                   elements.items + elements.count,
                   .is_from_spark = head.is_from_spark != 0,
                   .units = {signature.data, head.unit_count == leaf_count ? leaf_count : 0},
                   .arena = arena,
                   .error = error};
    for (kp_skip(&signature, head.unit_count); has_room && signature.size > 0;
         kp_skip(&signature, strlen(signature.data) + 1)) {
        has_room = kp_text_index_add(&job.geometries, kp_text_of(signature.data), 0);
    }
    const kp_status status = !has_room                          ? KP_FAIL_MEMORY(error)
                             : in.failed || elements.count == 0 ? fail_malformed(&job)
                                                                : build_root(&job, collated, root);
    kp_text_index_free(&job.geometries);
    free(elements.items);
    return status;
}
