#include "cli/describe.h"

enum { UNIQUE = 1, NOT_NULL = 2, DISTINCT_COUNT = 4, EXISTS_IN = 8 };

/* The flags that tune checks, and the rules that take each. */
static const struct {
    cli_flag_id flag;
    unsigned rules;
    const char *key; /* NULL for those of other tables */
    const char *takers;
} tunings[] = {
    {FLAG_FILTER, UNIQUE | NOT_NULL | DISTINCT_COUNT | EXISTS_IN, "filter",
     "--unique, --not-null, --primary-key, --references or --distinct-count"},
    {FLAG_COVERAGE, UNIQUE | NOT_NULL | EXISTS_IN, "coverage",
     "--unique, --not-null, --references or --primary-key"},
    {FLAG_NULLS, UNIQUE | EXISTS_IN, "nulls", "--unique, --references or --primary-key"},
    {FLAG_NORMALIZE, UNIQUE | DISTINCT_COUNT | EXISTS_IN, "normalize",
     "--unique, --primary-key, --references or --distinct-count"},
    {FLAG_ELEMENTS, UNIQUE, "properties", "--unique or --primary-key"},
    {FLAG_PERIOD, UNIQUE, "period", "--unique or --primary-key"},
    {FLAG_AGAINST, UNIQUE, NULL, "--unique or --primary-key"},
    {FLAG_AGAINST_TABLE, UNIQUE, NULL, "--unique or --primary-key"},
    {FLAG_REFERENCES_TABLE, EXISTS_IN, NULL, "--references"},
};

typedef struct describer {
    const cli_arguments *arguments;
    kp_suite *suite;
    kp_error *error;
    unsigned rules_given;
} describer;

/* Reads "status <= 3" from its end, since a field's name may hold the same signs. */
static kp_status set_threshold(json_t *check, const char *written, kp_error *error) {
    static const struct {
        const char *sign;
        const char *comparison; /* NULL for a sign that people try */
    } signs[] = {{"!=", NULL},  {"<>", NULL}, {"=<", NULL}, {"=>", NULL}, {"<=", "lte"},
                 {">=", "gte"}, {"==", "eq"}, {"=", "eq"},  {"<", "lt"},  {">", "gt"}};
    size_t end = strlen(written);
    while (end > 0 && strchr("<=>", written[end - 1]) == NULL) {
        end--;
    }
    for (size_t i = 0; i < KP_COUNT(signs); i++) {
        const size_t size = strlen(signs[i].sign);
        if (end < size || memcmp(written + end - size, signs[i].sign, size) != 0) {
            continue;
        }
        if (signs[i].comparison == NULL) {
            break;
        }
        const kp_text value = kp_text_trim(kp_text_of(written + end));
        json_t *properties = json_pack("{s:s,s:s%}", "comparison", signs[i].comparison, "value",
                                       value.data, value.size);
        KP_TRY_ALLOC(json_object_set_new(check, "properties", properties) == 0, error);
        return cli_set_list(check, "fields", (kp_text){written, end - size}, error);
    }
    return KP_FAIL(error, KP_ERROR_USAGE,
                   "give a field, one of = < <= > >= and a number, all in quotes, such as "
                   "'status <= 5'");
}

static kp_status set_tunings(const describer *from, unsigned rule, json_t *check) {
    for (size_t i = 0; i < KP_COUNT(tunings); i++) {
        const cli_flag_id flag = tunings[i].flag;
        const char *value = from->arguments->values[flag];
        if (value == NULL || tunings[i].key == NULL || (tunings[i].rules & rule) == 0) {
            continue;
        }
        if (flag == FLAG_NORMALIZE || flag == FLAG_PERIOD) {
            if (cli_set_list(check, tunings[i].key, kp_text_of(value), from->error) != KP_OK) {
                kp_error_prefix(from->error, "%s '%s': ", cli_flags[flag].name, value);
                return from->error->status;
            }
            continue;
        }
        json_t *setting = flag == FLAG_ELEMENTS ? json_pack("{s:b}", "is_element_context", 1)
                                                : json_string(value);
        KP_TRY_ALLOC(json_object_set_new(check, tunings[i].key, setting) == 0, from->error);
    }
    return rule == UNIQUE ? cli_set_history(from->arguments, check, from->error) : KP_OK;
}

static kp_status submit(const describer *from, json_t *check) {
    char *text = json_dumps(check, JSON_COMPACT);
    KP_TRY_ALLOC(text, from->error);
    const kp_status status = kp_suite_add_check(from->suite, text, from->error);
    free(text);
    return status;
}

static kp_status add_check(describer *from, unsigned rule, cli_given_flag given) {
    const char *name = rule == UNIQUE      ? "unique"
                       : rule == NOT_NULL  ? "notNull"
                       : rule == EXISTS_IN ? "existsIn"
                                           : "distinctCount";
    json_t *check = json_pack("{s:s}", "rule", name);
    KP_TRY_ALLOC(check, from->error);
    from->rules_given |= rule;
    kp_status status = rule == DISTINCT_COUNT ? set_threshold(check, given.value, from->error)
                       : rule == EXISTS_IN
                           ? cli_set_references(from->arguments, check, given.value, from->error)
                           : cli_set_list(check, "fields", kp_text_of(given.value), from->error);
    if (status == KP_OK) {
        status = set_tunings(from, rule, check);
    }
    if (status == KP_OK) {
        status = submit(from, check);
    }
    if (status != KP_OK) {
        /* A target may be a URL with a password. */
        const size_t shown = strcspn(given.value, rule == EXISTS_IN ? "=:" : "");
        kp_error_prefix(from->error, "%s '%.*s': ", cli_flags[given.id].name,
                        (int)KP_MIN(shown, 200), given.value);
    }
    json_decref(check);
    return status;
}

static kp_status add_flag(describer *from, cli_given_flag given) {
    switch (given.id) {
    case FLAG_UNIQUE:
    case FLAG_KEY:
        return add_check(from, UNIQUE, given);
    case FLAG_NOT_NULL:
        return add_check(from, NOT_NULL, given);
    case FLAG_PRIMARY_KEY:
        KP_TRY(add_check(from, UNIQUE, given));
        return add_check(from, NOT_NULL, given);
    case FLAG_DISTINCT_COUNT:
        return add_check(from, DISTINCT_COUNT, given);
    case FLAG_REFERENCES:
        return add_check(from, EXISTS_IN, given);
    case FLAG_CHECKS:
        return kp_suite_add_file(from->suite, given.value, from->error);
    default:
        return KP_OK;
    }
}

kp_status cli_describe_checks(const cli_arguments *arguments, kp_suite *suite, kp_error *error) {
    describer from = {arguments, suite, error, 0};
    for (size_t i = 0; i < arguments->given.count; i++) {
        KP_TRY(add_flag(&from, arguments->given.items[i]));
    }
    if (from.rules_given == 0 && arguments->values[FLAG_CHECKS] == NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE, "%s",
                       arguments->command == CLI_DUPLICATES
                           ? "no key to look for; name its fields, such as --key order_id,line"
                           : "no check to run; add one, such as --unique id, or a check file with "
                             "-c checks.yaml");
    }
    for (size_t i = 0; i < KP_COUNT(tunings); i++) {
        if (arguments->values[tunings[i].flag] != NULL &&
            (tunings[i].rules & from.rules_given) == 0) {
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "%s applies only to checks given by %s, and there is none; add one, or "
                           "put the setting in the check file",
                           cli_flags[tunings[i].flag].name, tunings[i].takers);
        }
    }
    return KP_OK;
}
