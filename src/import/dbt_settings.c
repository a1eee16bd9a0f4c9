/* dbt's settings, in its order: a model's code, then its properties, then dbt_project.yml from the
 * deepest level up. This follows context_config.py in dbt-core. */
#include "import/dbt.h"

#include <ctype.h>

bool kp_has_jinja(const char *text) {
    return kp_holds_any_of(text, KP_WORDS("{{", "{%", "{#"));
}

static kp_status make_room(kp_import *import, size_t more, kp_node *settings) {
    settings->kind = KP_NODE_MAP;
    settings->items = KP_COPY(import->reader.arena, settings->items, settings->count, more);
    KP_TRY_ALLOC(settings->items, import->reader.error);
    return KP_OK;
}

kp_status kp_dbt_add_settings(kp_import *import, const kp_node *map, kp_node *settings) {
    const kp_node *const levels[] = {kp_node_get(map, "config"), map};
    for (size_t level = 0; level < KP_COUNT(levels); level++) {
        const kp_node *own = levels[level];
        const size_t count = own != NULL && own->kind == KP_NODE_MAP ? own->count : 0;
        KP_TRY(count > 0 ? make_room(import, count, settings) : KP_OK);
        for (size_t i = 0; i < count; i++) {
            settings->items[settings->count] = own->items[i];
            settings->count += own->items[i].kind != KP_NODE_NULL;
        }
    }
    return KP_OK;
}

/* Without a +, a mapping is the next level. NULL for that. */
static const char *setting_named_by(const kp_node *entry) {
    if (entry->key[0] == '+') {
        return entry->key + 1 + strspn(entry->key + 1, " ");
    }
    return entry->kind != KP_NODE_MAP ? entry->key : NULL;
}

static kp_status add_level(kp_import *import, const kp_node *level, kp_node *settings) {
    size_t count = 0;
    for (size_t i = 0; i < level->count; i++) {
        count += setting_named_by(&level->items[i]) != NULL;
    }
    KP_TRY(make_room(import, count, settings));
    for (size_t i = 0; i < level->count; i++) {
        const char *key = setting_named_by(&level->items[i]);
        if (key != NULL) {
            settings->items[settings->count] = level->items[i];
            settings->items[settings->count++].key = key;
        }
    }
    return KP_OK;
}

static const kp_node *level_below(const kp_node *level, kp_text name) {
    for (size_t i = 0; i < level->count; i++) {
        if (level->items[i].kind == KP_NODE_MAP &&
            kp_text_equal(kp_text_of(level->items[i].key), name)) {
            return &level->items[i];
        }
    }
    return NULL;
}

static kp_status add_levels(kp_import *import, const kp_node *level, const char *path,
                            const char *const *names, kp_node *settings) {
    if (level == NULL) {
        return KP_OK;
    }
    const char *slash = strchr(path, '/');
    if (slash != NULL) {
        const kp_node *below = level_below(level, (kp_text){path, (size_t)(slash - path)});
        KP_TRY(add_levels(import, below, slash + 1, names, settings));
    } else if (*names != NULL) {
        KP_TRY(add_levels(import, level_below(level, kp_text_of(*names)), "", names + 1, settings));
    }
    return add_level(import, level, settings);
}

kp_status kp_dbt_add_project_settings(kp_import *import, const char *section, const char *path,
                                      const char *const *names, kp_node *settings) {
    const kp_node *root = import->project != NULL ? import->project->root : NULL;
    const kp_node *top = kp_node_get(root, section);
    top = top == NULL && strcmp(section, "data_tests") == 0 ? kp_node_get(root, "tests") : top;
    if (top == NULL || top->kind != KP_NODE_MAP) {
        return KP_OK;
    }
    const char *package = kp_text_at(root, "name");
    KP_TRY(add_levels(import, package != NULL ? level_below(top, kp_text_of(package)) : NULL, path,
                      names, settings));
    return add_level(import, top, settings);
}

/* ---- config() in a model's code ---- */

static bool starts_word(const char *code, const char *at, const char *word) {
    return strncmp(at, word, strlen(word)) == 0 &&
           (at == code || (!isalnum((unsigned char)at[-1]) && at[-1] != '_'));
}

/* Past a quoted text or a Jinja comment that starts here, or else one byte. */
static const char *step(const char *at, bool has_quotes) {
    const char *end = has_quotes && (*at == '\'' || *at == '"') ? strchr(at + 1, *at)
                      : strncmp(at, "{#", 2) == 0               ? strstr(at, "#}")
                                                                : at;
    return end != NULL ? end + 1 : strchr(at, '\0');
}

/* A plain string or truth value as its text. Anything else stands as Jinja. */
static const char *value_at(const char *at, bool is_conditional, kp_arena *arena) {
    const bool is_quoted = *at == '\'' || *at == '"';
    const char *end = is_quoted ? step(at, true) : at + strcspn(at, ",) \t\r\n");
    const char follower = *kp_after_spaces(end);
    if (is_conditional || (follower != ',' && follower != ')')) {
        return "{{ }}";
    }
    const char *text =
        kp_arena_text(arena, (kp_text){at + is_quoted, (size_t)(end - at) - 2 * (size_t)is_quoted});
    return text == NULL || is_quoted || kp_is_any_of(text, KP_WORDS("true", "false")) ? text
                                                                                      : "{{ }}";
}

/* From the call's opening parenthesis, to which `*at` points, to its end. */
static kp_status add_call(kp_import *import, const char **at, bool is_conditional, kp_node *own) {
    const char *start = *at;
    size_t depth = 0;
    do {
        depth += **at == '(';
        depth -= **at == ')';
        for (size_t i = 0; depth == 1 && i < own->count; i++) {
            kp_node *setting = &own->items[i];
            const bool is_key =
                (**at == '\'' || **at == '"') && starts_word(start, *at + 1, setting->key);
            if (is_key || starts_word(start, *at, setting->key)) {
                const char *sign =
                    kp_after_spaces(is_key ? step(*at, true) : *at + strlen(setting->key));
                if (*sign == (is_key ? ':' : '=')) {
                    setting->text =
                        value_at(kp_after_spaces(sign + 1), is_conditional, import->reader.arena);
                    KP_TRY_ALLOC(setting->text, import->reader.error);
                    setting->kind = KP_NODE_SCALAR;
                }
            }
        }
        *at = step(*at, true);
    } while (depth > 0 && **at != '\0');
    return KP_OK;
}

kp_status kp_dbt_add_code_settings(kp_import *import, const char *code, kp_node *settings) {
    kp_node items[] = {
        {.key = "enabled"}, {.key = "alias"}, {.key = "schema"}, {.key = "target_schema"}};
    kp_node own = {.kind = KP_NODE_MAP, .items = items, .count = KP_COUNT(items)};
    bool is_conditional = false;
    for (const char *at = code;
         at != NULL && *at != '\0' && !starts_word(code, at, "endsnapshot");) {
        if (strncmp(at, "{%", 2) == 0) {
            is_conditional |= strncmp(at + 2 + strspn(at + 2, "- \t\r\n"), "if", 2) == 0;
        }
        if (starts_word(code, at, "config") && *kp_after_spaces(at + strlen("config")) == '(') {
            at = strchr(at, '(');
            KP_TRY(add_call(import, &at, is_conditional, &own));
        } else {
            at = step(at, false);
        }
    }
    return kp_dbt_add_settings(import, &own, settings);
}

/* ---- Reading them ---- */

kp_status kp_dbt_read_enabled(kp_import *import, const kp_node *settings, bool *is_disabled) {
    const kp_node *node = kp_node_get(settings, "enabled");
    *is_disabled = false;
    if (node != NULL && kp_has_jinja(node->text)) {
        return kp_import_warn(import, "an 'enabled' that is Jinja counts as true");
    }
    bool enabled = true;
    KP_TRY(kp_node_flag(&import->reader, node, &enabled));
    *is_disabled = !enabled;
    return KP_OK;
}

kp_status kp_dbt_read_severity(kp_import *import, const kp_node *settings, bool *only_warns) {
    static const char *const severities[] = {"error", "warn"};
    const kp_node *node = kp_node_get(settings, "severity");
    *only_warns = false;
    if (node != NULL && kp_has_jinja(node->text)) {
        return kp_import_warn(import, "a 'severity' that is Jinja counts as error");
    }
    size_t index = 0;
    KP_TRY(kp_node_choice(&import->reader, node, severities, KP_COUNT(severities), &index));
    *only_warns = index == 1;
    return KP_OK;
}

kp_status kp_dbt_add_tags(kp_import *import, const kp_node *settings, kp_draft *draft) {
    for (size_t i = 0; i < settings->count; i++) {
        if (strcmp(settings->items[i].key, "tags") == 0) {
            KP_TRY(kp_draft_add_tags(import, draft, &settings->items[i]));
        }
    }
    return KP_OK;
}

kp_status kp_dbt_verify_settings(kp_import *import, const kp_node *section) {
    if (section == NULL || section->kind != KP_NODE_MAP) {
        return KP_OK;
    }
    kp_node settings = {0};
    KP_TRY(add_level(import, section, &settings));
    if (!kp_has_jinja(kp_text_at(&settings, "enabled"))) {
        KP_TRY(kp_dbt_read_enabled(import, &settings, &(bool){false}));
    }
    if (!kp_has_jinja(kp_text_at(&settings, "severity"))) {
        KP_TRY(kp_dbt_read_severity(import, &settings, &(bool){false}));
    }
    for (size_t i = 0; i < section->count; i++) {
        if (setting_named_by(&section->items[i]) == NULL) {
            KP_TRY(kp_dbt_verify_settings(import, &section->items[i]));
        }
    }
    return KP_OK;
}
