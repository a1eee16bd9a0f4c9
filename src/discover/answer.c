#include "discover/answer.h"

#include "discover/written.h"

/* The texts of the summary and of the keys are those of `json`. */
struct kp_discovery {
    kp_discovery_summary summary;
    kp_discovered_key *keys;
    json_t *json;
    kp_arena arena;
};

static const char *const *texts_of(const json_t *array, kp_arena *arena) {
    const char **texts = KP_NEW(arena, const char *, json_array_size(array));
    for (size_t index = 0; texts != NULL && index < json_array_size(array); index++) {
        texts[index] = json_string_value(json_array_get(array, index));
    }
    return texts;
}

static bool add_key(kp_discovery *found, size_t index, const kp_sample *sample, const kp_key *key) {
    static const char *const names[] = {"NULLs", "fractions", "free text"};
    unsigned bits = 0;
    for (size_t part = 0; part < key->count; part++) {
        bits |= kp_column_doubts(&sample->columns[key->columns[part]]);
    }
    json_t *item = json_pack("{so sI s[]}", "fields", kp_key_fields(sample, key),
                             "anomalous_records", (json_int_t)key->anomalous, "doubts");
    if (json_array_append_new(json_object_get(found->json, "keys"), item) != 0) {
        return false;
    }
    json_t *doubts = json_object_get(item, "doubts");
    for (size_t bit = 0; bit < KP_COUNT(names); bit++) {
        if ((bits >> bit & 1) != 0 && json_array_append_new(doubts, json_string(names[bit])) != 0) {
            return false;
        }
    }
    found->keys[index] = (kp_discovered_key){
        texts_of(json_object_get(item, "fields"), &found->arena), key->count, key->anomalous,
        texts_of(doubts, &found->arena), json_array_size(doubts)};
    return found->keys[index].fields != NULL && found->keys[index].doubts != NULL;
}

kp_discovery *kp_discovery_new(kp_discovery_summary summary, const kp_trials *trials,
                               const kp_notes *warnings, json_t *checks) {
    kp_discovery *found = calloc(1, sizeof *found);
    if (found == NULL) {
        return NULL;
    }
    found->json =
        json_pack("{ss sI sI sb s[] sO s[]}", "container", summary.container, "records",
                  (json_int_t)summary.records, "max_fields", (json_int_t)summary.max_fields,
                  "complete", summary.is_complete, "keys", "checks", checks, "warnings");
    found->summary = summary;
    found->summary.container = json_string_value(json_object_get(found->json, "container"));
    found->keys = KP_NEW(&found->arena, kp_discovered_key, summary.key_count);
    bool is_made = found->json != NULL && found->keys != NULL;
    if (summary.check_file != NULL) {
        found->summary.check_file = kp_arena_string(&found->arena, summary.check_file);
        is_made &= found->summary.check_file != NULL;
    }
    for (size_t index = 0; is_made && index < summary.key_count; index++) {
        is_made = add_key(found, index, trials->sample, &trials->keys.items[index]);
    }
    for (size_t index = 0; is_made && index < warnings->count; index++) {
        const kp_text warning = kp_text_of(warnings->items[index]);
        is_made =
            json_array_append_new(json_object_get(found->json, "warnings"),
                                  json_stringn(warning.data, kp_text_valid_prefix(warning))) == 0;
    }
    if (!is_made) {
        kp_discovery_free(found);
    }
    return is_made ? found : NULL;
}

const kp_discovery_summary *kp_discovery_summarize(const kp_discovery *discovery) {
    return &discovery->summary;
}

const kp_discovered_key *kp_discovery_key(const kp_discovery *discovery, size_t index) {
    return index < discovery->summary.key_count ? &discovery->keys[index] : NULL;
}

const char *kp_discovery_warning(const kp_discovery *discovery, size_t index) {
    return json_string_value(json_array_get(json_object_get(discovery->json, "warnings"), index));
}

char *kp_discovery_json(const kp_discovery *discovery) {
    return json_dumps(discovery->json, KP_CHECKS_AS_JSON);
}

static bool walk(const char *name, json_t *value, kp_event_fn take, void *context) {
    if (json_is_string(value)) {
        return take(context, KP_EVENT_STRING,
                    &(kp_cell){name, json_string_value(value), json_string_length(value)});
    }
    if (!json_is_object(value) && !json_is_array(value)) {
        char text[32];
        const size_t size =
            json_dumpb(value, text, sizeof text, JSON_ENCODE_ANY | KP_CHECKS_AS_JSON);
        const kp_event event = json_is_number(value) ? KP_EVENT_NUMBER
                               : json_is_null(value) ? KP_EVENT_NULL
                                                     : KP_EVENT_BOOLEAN;
        return size > 0 && take(context, event, &(kp_cell){name, text, size});
    }
    bool goes_on = take(context, json_is_object(value) ? KP_EVENT_OBJECT : KP_EVENT_ARRAY,
                        &(kp_cell){.name = name});
    for (void *at = json_object_iter(value); goes_on && at != NULL;
         at = json_object_iter_next(value, at)) {
        goes_on = walk(json_object_iter_key(at), json_object_iter_value(at), take, context);
    }
    for (size_t index = 0; goes_on && index < json_array_size(value); index++) {
        goes_on = walk(NULL, json_array_get(value, index), take, context);
    }
    return goes_on && take(context, KP_EVENT_END, &(kp_cell){0});
}

kp_status kp_discovery_walk(const kp_discovery *discovery, kp_event_fn take, void *context,
                            kp_error *error) {
    return kp_go_on(walk(NULL, discovery->json, take, context), error);
}

void kp_discovery_free(kp_discovery *discovery) {
    if (discovery != NULL) {
        json_decref(discovery->json);
        kp_arena_free(&discovery->arena);
        free(discovery);
    }
}
