/* What to say of a function that is not in the table. */
#include "expr/functions/families.h"

typedef struct substitute {
    const char *names;
    const char *instead;
} substitute;

/* Functions of other SQL dialects, and how Spark says the same. */
static const substitute foreign[] = {
    {"charindex", "instr(text, part), whose arguments are the other way round"},
    {"strpos", "instr(text, part)"},
    {"editdistance edit_distance editdist3", "levenshtein(a, b)"},
    {"getdate sysdate getutcdate sysdatetime", "current_timestamp()"},
    {"today", "current_date()"},
    {"iff iif", "if(condition, a, b)"},
    {"convert safe_cast", "CAST(value AS type) or TRY_CAST"},
    {"isnumeric", "try_cast(text AS DOUBLE) IS NOT NULL"},
    {"isdate", "try_cast(text AS DATE) IS NOT NULL"},
    {"strftime format_date", "date_format(time, 'yyyy-MM-dd')"},
    {"strptime str_to_date parse_date", "to_date(text, 'dd/MM/yyyy')"},
    {"regexp_matches regexp_contains", "regexp_like(text, pattern)"},
    {"starts_with", "startswith(text, part)"},
    {"ends_with", "endswith(text, part)"},
    {"datalength", "octet_length(text)"},
    {"array_length", "size(array)"},
    {"json_extract json_value json_extract_scalar", "get_json_object(text, '$.name')"},
};

/* Functions of Spark that others can stand in for. */
static const substitute lacking[] = {
    {"percentile_approx approx_percentile", "percentile(value, share), which is exact"},
    {"approx_count_distinct", "count(DISTINCT value), which is exact"},
    {"mode", "GROUP BY value ORDER BY count(*) DESC LIMIT 1"},
    {"collect_list collect_set array_agg", "value IN (SELECT ...)"},
    {"explode explode_outer posexplode inline", "exists, filter or array_contains on the array"},
    {"from_json json_tuple parse_json try_parse_json variant_get try_variant_get",
     "get_json_object(text, '$.name')"},
    {"make_interval try_make_interval", "make_ym_interval or make_dt_interval"},
    {"format_string printf", "concat, lpad or format_number"},
    {"parse_url try_parse_url", "regexp_extract"},
};

static const char unsteady[] = "rand random randn uniform randstr uuid shuffle "
                               "monotonically_increasing_id spark_partition_id";

static bool is_among(const char *name, const char *names) {
    while (*names != '\0') {
        if (kp_text_equal(kp_next_word(&names), kp_text_of(name))) {
            return true;
        }
    }
    return false;
}

/* NULL when none is near, or when out of memory. */
static const char *nearest_function(kp_arena *arena, const char *typed) {
    KP_VECTOR(const char *) all = {0};
    bool listed = true;
    for (const kp_family *const *family = kp_families; *family != NULL; family++) {
        for (size_t index = 0; index < (*family)->count; index++) {
            const kp_function *function = &(*family)->functions[index];
            const char *names = (function->flags & KP_OPERATOR) == 0 ? function->names : "";
            while (listed && *names != '\0') {
                const char *name = kp_arena_text(arena, kp_next_word(&names));
                listed = name != NULL && KP_PUSH(all, name);
            }
        }
    }
    const char *nearest = kp_nearest_name(typed, all.items, all.count);
    free((void *)all.items);
    return nearest;
}

void kp_explain_unknown_function(kp_resolver *resolver, const kp_expr *call) {
    for (size_t index = 0; index < KP_COUNT(foreign); index++) {
        if (is_among(call->name, foreign[index].names)) {
            kp_resolver_fail(resolver, call->span, "%s is not Spark SQL; use %s", call->name,
                             foreign[index].instead);
            return;
        }
    }
    for (size_t index = 0; index < KP_COUNT(lacking); index++) {
        if (is_among(call->name, lacking[index].names)) {
            kp_resolver_fail(resolver, call->span, "the function '%s' is not supported; use %s",
                             call->name, lacking[index].instead);
            return;
        }
    }
    if (is_among(call->name, unsteady)) {
        kp_resolver_fail(resolver, call->span,
                         "%s is not supported, since the verdict would change from run to run; to "
                         "take a sample, write pmod(hash(id), 10) = 0",
                         call->name);
        return;
    }
    const char *nearest = nearest_function(resolver->arena, call->name);
    if (nearest != NULL) {
        kp_resolver_fail(resolver, call->span,
                         "the function '%s' is not supported; did you mean '%s'?", call->name,
                         nearest);
    } else {
        kp_resolver_fail(resolver, call->span,
                         "the function '%s' is not supported; docs/functions.md lists those that "
                         "are",
                         call->name);
    }
}
