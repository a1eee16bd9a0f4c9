#include "server/meaning.h"

#include "expr/syntax/token.h"
#include "server/targets.h"

static json_t *name_at(const json_t *list, size_t index) {
    json_t *item = json_array_get(list, index);
    return json_is_object(item) ? json_object_get(item, "name") : item;
}

/* As an object's keys, which have no order. Each item stays with the one at its place in
 * `partners`, which may be NULL. */
static json_t *set_of(srv_work *work, const json_t *list, const json_t *partners) {
    json_t *set = json_object();
    for (size_t index = 0; index < KP_MAX(json_array_size(list), json_array_size(partners));
         index++) {
        json_t *pair = json_pack("[O? O?]", name_at(list, index), name_at(partners, index));
        if (json_object_set(set, srv_dump(work, srv_hold(work, pair), 0), json_null()) != 0) {
            json_decref(set);
            return NULL;
        }
    }
    return set;
}

/* Any word but these and a function's may name a field, and two fields may differ only in case. */
static bool ignores_case(const kp_token *token) {
    static const char *const keywords[] = {"and",  "or",    "not",   "is",      "null", "in",
                                           "like", "ilike", "rlike", "between", "true", "false",
                                           "case", "when",  "then",  "else",    "end",  "as"};
    return token->kind == KP_TOKEN_WORD &&
           (strcmp(token[1].key, "(") == 0 ||
            kp_strings_have((kp_strings){(const char **)keywords, KP_COUNT(keywords)}, token->key));
}

/* Without the white space and comments between its tokens. */
static json_t *tokens_of(srv_work *work, json_t *filter) {
    kp_error mistake;
    kp_lexer lexer = {.text = json_string_value(filter), .arena = &work->arena, .error = &mistake};
    const bool is_lexed = lexer.text != NULL && kp_lex(&lexer) == KP_OK;
    json_t *tokens = is_lexed ? json_array() : json_incref(filter);
    for (size_t index = 0; is_lexed && tokens != NULL && index < lexer.tokens.count; index++) {
        const kp_token *token = &lexer.tokens.items[index];
        const kp_span span = token->span;
        json_t *spelt = ignores_case(token)
                            ? json_string(token->key)
                            : json_stringn_nocheck(lexer.text + span.start, span.end - span.start);
        if (json_array_append_new(tokens, spelt) != 0) {
            json_decref(tokens);
            tokens = NULL;
        }
    }
    kp_lexer_free(&lexer);
    return tokens;
}

static json_t *meaning_of(srv_work *work, json_t *definition) {
    const json_t *properties = json_object_get(definition, "properties");
    const json_t *fields = json_object_get(definition, "fields");
    const char *mode = srv_text(properties, "mode");
    const char *nulls = srv_text(definition, "nulls");
    const bool skips_any = json_array_size(fields) == 1 && kp_string_equal(nulls, "skip-all");
    json_t *target_filter = json_object_get(properties, "ref_filter");
    json_t *others =
        json_pack("[O? o O? o]", json_object_get(properties, "period"),
                  set_of(work, json_object_get(properties, "against"), NULL),
                  json_object_get(properties, "ref_container_id"),
                  tokens_of(work, target_filter != NULL ? target_filter : json_null()));
    return srv_hold(
        work,
        json_pack(
            "[s o oo o f s b b s? f s]", srv_text(definition, "rule"), others,
            set_of(work, fields, srv_target_fields(work, definition)),
            set_of(work, json_object_get(definition, "normalize"), NULL),
            tokens_of(work, json_object_get(definition, "filter")),
            json_number_value(json_object_get(definition, "coverage")),
            skips_any ? "skip-any" : nulls, srv_flag(definition, "fail_on_empty", false),
            srv_flag(properties, "is_element_context", false), srv_text(properties, "comparison"),
            json_number_value(json_object_get(properties, "value")), mode != NULL ? mode : "auto"));
}

kp_status srv_same_meaning(srv_work *work, json_t *one, json_t *other, bool *is_same) {
    *is_same = json_equal(one, other);
    if (*is_same || one == NULL || other == NULL) {
        return KP_OK;
    }
    const json_t *ones = meaning_of(work, one);
    const json_t *others = meaning_of(work, other);
    KP_TRY_ALLOC(ones && others, &work->error);
    *is_same = json_equal(ones, others);
    return KP_OK;
}
