#include "engine/baseline/definition.h"

#include "base/json_out.h"
#include "expr/syntax/parse.h"

#include <ctype.h>
#include <xxhash.h>

/* In the order of the file. One that has its default is left out. */
static const char *const settings[] = {"fields",    "filter", "variables", "nulls",
                                       "normalize", "arrays", "durations"};

/* Those of the filter, and of the key's expressions. */
static void put_variables(kp_buffer *out, const kp_check *check, kp_variables variables) {
    size_t count = 0;
    kp_notes names = {0};
    kp_buffer texts = {0};
    kp_buffer_add(&texts, check->filter != NULL ? check->filter : "");
    kp_buffer_join(&texts, check->fields, check->field_count);
    out->failed |= kp_buffer_string(&texts) == NULL;
    for (const char *at = out->failed ? NULL : strstr(texts.data, "{{"); at != NULL;
         at = strstr(at + 1, "{{")) {
        kp_text name = {0};
        const char *value = kp_placeholder_value(at, variables, &name);
        kp_buffer lower = {0};
        for (size_t index = 0; value != NULL && index < name.size; index++) {
            kp_buffer_add_byte(&lower, (char)tolower((unsigned char)name.data[index]));
        }
        out->failed |= value != NULL && (kp_buffer_string(&lower) == NULL ||
                                         !kp_notes_add(&names, "%s", lower.data));
        if (names.count > count) {
            kp_buffer_add(out, count++ == 0 ? ", \"variables\": {" : "");
            kp_json_put_member(out, lower.data, value);
        }
        kp_buffer_free(&lower);
    }
    kp_buffer_add(out, count > 0 ? "}" : "");
    kp_notes_free(&names);
    kp_buffer_free(&texts);
}

/* A duration's key is only its number, so the units of all within the type go with the check. */
static void add_units(kp_buffer *out, const kp_type *type) {
    if (type->kind == KP_TYPE_DURATION) {
        kp_buffer_add(out, out->size > 0 ? " " : "");
        kp_buffer_add(out, (const char *[]){"us", "ns", "ms", "s"}[type->unit]);
    }
    for (size_t index = 0; index < type->member_count; index++) {
        add_units(out, &type->members[index]);
    }
}

static void put_durations(kp_buffer *out, const kp_task_input *input) {
    kp_buffer units = {0};
    for (size_t part = 0; part < input->shape.part_count; part++) {
        if (input->fields[part]->stored_type != NULL) {
            add_units(&units, input->fields[part]->stored_type);
        }
    }
    if (units.size > 0) {
        kp_json_put_name(out, "durations");
        kp_json_put_text(out, kp_buffer_text(&units));
    }
    out->failed |= units.failed;
    kp_buffer_free(&units);
}

json_t *kp_definition_of(const kp_task *task) {
    const kp_result *result = task->result;
    const kp_run_options *options = &task->engine->options;
    const kp_check *check = &result->check;
    kp_buffer out = {0};
    kp_buffer_add(&out, "{");
    /* Data that is no table is named after its file, which may be another tomorrow. */
    const char *container =
        result->is_on_data && (result->container->table == NULL || result->container->is_nameless)
            ? result->container_name
            : result->container->name;
    if (container != NULL) {
        kp_json_put_member(&out, "container", container);
    }
    kp_json_put_member(&out, "check", check->name);
    kp_json_put_name(&out, "fields");
    kp_json_put_strings(&out, check->fields, check->field_count);
    if (check->filter != NULL) {
        kp_json_put_name(&out, "filter");
        kp_json_put_text(&out, kp_text_trim(kp_text_of(check->filter)));
    }
    put_variables(&out, check, (kp_variables){options->variables, options->variable_count});
    if (check->nulls != KP_NULLS_VALUE) {
        kp_json_put_member(&out, "nulls", kp_nulls_names[check->nulls]);
    }
    if (check->normalize != 0) {
        const char *steps[KP_NORMALIZE_STEPS];
        kp_json_put_name(&out, "normalize");
        kp_json_put_strings(&out, steps, kp_normalize_names(check->normalize, steps));
    }
    if (check->compares_sets) {
        kp_json_put_member(&out, "arrays", "sets");
    }
    put_durations(&out, &task->own);
    kp_buffer_add(&out, "}");
    json_t *definition = out.failed ? NULL : json_loadb(out.data, out.size, 0, NULL);
    kp_buffer_free(&out);
    return definition;
}

bool kp_definition_has_setting(const char *name) {
    return kp_strings_have((kp_strings){(const char **)settings, KP_COUNT(settings)}, name);
}

const char *kp_definition_difference(const json_t *one, const json_t *other) {
    for (size_t index = 0; index < KP_COUNT(settings); index++) {
        const json_t *left = json_object_get(one, settings[index]);
        const json_t *right = json_object_get(other, settings[index]);
        /* The first release noted no units, and its keys stand for the data's. */
        const bool is_unknown = left == NULL && strcmp(settings[index], "durations") == 0;
        if (left != right && !json_equal(left, right) && !is_unknown) {
            return settings[index];
        }
    }
    return NULL;
}

const char *kp_definition_text(const json_t *definition, const char *member) {
    return json_string_value(json_object_get(definition, member));
}

static int order_by(const json_t *one, const json_t *other, const char *member) {
    const char *left = kp_definition_text(one, member);
    const char *right = kp_definition_text(other, member);
    return left != NULL && right != NULL ? strcmp(left, right) : (left != NULL) - (right != NULL);
}

int kp_definition_order(const json_t *one, const json_t *other) {
    const int order = order_by(one, other, "container");
    return order != 0 ? order : order_by(one, other, "check");
}

static uint64_t hash_names(kp_text key, uint64_t seed) {
    static const char *const members[] = {"container", "check"};
    for (size_t index = 0; index < KP_COUNT(members); index++) {
        const char *name = kp_definition_text((const void *)key.data, members[index]);
        seed = name != NULL ? XXH3_64bits_withSeed(name, strlen(name), seed) : seed;
    }
    return seed;
}

static bool have_same_names(kp_text a, kp_text b) {
    return kp_definition_order((const void *)a.data, (const void *)b.data) == 0;
}

const kp_collation kp_definition_collation = {hash_names, have_same_names};

void kp_definition_add_name(kp_buffer *out, const json_t *definition) {
    const char *container = kp_definition_text(definition, "container");
    kp_buffer_printf(out, "'%s'%s%s", kp_definition_text(definition, "check"),
                     container != NULL ? " on " : "", container != NULL ? container : "");
}

static int add_bytes(const char *bytes, size_t size, void *out) {
    kp_buffer_append(out, bytes, size);
    return 0;
}

void kp_definition_add_setting(kp_buffer *out, const json_t *definition, const char *setting) {
    const json_t *value = json_object_get(definition, setting);
    if (value == NULL) {
        kp_buffer_add(out, "not set");
    } else if (json_dump_callback(value, add_bytes, out, JSON_ENCODE_ANY | JSON_SORT_KEYS) != 0) {
        out->failed = true;
    }
}

void kp_definition_add_start(kp_buffer *out, const json_t *definition) {
    const char *container = kp_definition_text(definition, "container");
    kp_buffer_add(out, "{");
    if (container != NULL) {
        kp_json_put_member(out, "container", container);
    }
    kp_json_put_member(out, "check", kp_definition_text(definition, "check"));
}

void kp_definition_add(kp_buffer *out, const json_t *definition) {
    kp_definition_add_start(out, definition);
    for (size_t index = 0; index < KP_COUNT(settings); index++) {
        if (json_object_get(definition, settings[index]) != NULL) {
            kp_json_put_name(out, settings[index]);
            kp_definition_add_setting(out, definition, settings[index]);
        }
    }
    kp_buffer_add(out, "}");
}
