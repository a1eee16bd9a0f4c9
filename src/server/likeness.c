#include "server/likeness.h"

#include "model/key_list.h"
#include "value/take.h"

#include <math.h>
#include <strings.h>

enum { MOST_WEIGHED = 32, MOST_IN_EXAMPLE = 3 };

/* Of a weight, since names and the like repeat now and then. */
static const double ENOUGH = 0.8;

static const char *name_at(const json_t *names, size_t index) {
    return json_string_value(json_array_get(names, index));
}

static size_t place_at(const json_t *key, size_t index) {
    return (size_t)json_integer_value(json_array_get(key, index));
}

/* Past the last column when there is none. */
static size_t place_of(const srv_likeness *likeness, const char *name) {
    size_t place = 0;
    while (place < likeness->column_count &&
           strcasecmp(name_at(likeness->columns, place), name) != 0) {
        place++;
    }
    return place;
}

static bool add_key(const srv_likeness *likeness, const json_t *names) {
    json_t *key = json_array();
    for (size_t index = 0; index < json_array_size(names); index++) {
        const size_t place = place_of(likeness, name_at(names, index));
        if (place == likeness->column_count ||
            json_array_append_new(key, json_integer((json_int_t)place)) != 0) {
            json_decref(key);
            return place == likeness->column_count;
        }
    }
    return json_array_append_new(likeness->keys, key) == 0;
}

kp_status srv_likeness_begin(srv_work *work, int64_t container, const json_t *result,
                             srv_likeness *likeness) {
    const json_t *columns = json_object_get(result, "columns");
    *likeness =
        (srv_likeness){.columns = columns,
                       .column_count = json_array_size(columns),
                       .keys = srv_hold(work, json_array()),
                       .is_checked = KP_NEW(&work->arena, bool, json_array_size(columns) + 1)};
    const json_t *first = json_array_get(json_object_get(result, "record_anomalies"), 0);
    const json_t *locator = json_object_get(first, "locator");
    const char *primary = locator != NULL ? srv_dump(work, locator, 0) : "{}";
    KP_TRY_ALLOC(likeness->keys && likeness->is_checked && primary, &work->error);
    const json_t *checked = json_object_get(result, "fields");
    for (size_t index = 0; index < json_array_size(checked); index++) {
        likeness->is_checked[place_of(likeness, name_at(checked, index))] = true;
        if (kp_is_star(name_at(checked, index), &(kp_text){0})) {
            memset(likeness->is_checked, true, likeness->column_count);
        }
    }
    json_t *keys = NULL;
    KP_TRY(srv_get_json(
        work,
        KP_SQL("SELECT json_group_array(json(names)) FROM (SELECT json_group_array(key) AS names "
               "FROM json_each(?) UNION ALL SELECT (SELECT json_group_array(json_extract(value, "
               "'$.name')) FROM json_each(definition, '$.fields')) FROM checks WHERE container = ? "
               "AND status = 'Active' AND json_extract(definition, '$.rule') = 'unique' AND "
               "json_extract(definition, '$.filter') IS NULL AND json_extract(definition, "
               "'$.properties.period') IS NULL AND json_extract(definition, "
               "'$.properties.is_element_context') IS NOT 1 UNION ALL SELECT '[\"id\"]') "
               "WHERE names <> '[]'",
               KP_TEXT(primary), KP_NUMBER(container)),
        &keys));
    for (size_t index = 0; index < json_array_size(keys); index++) {
        KP_TRY_ALLOC(add_key(likeness, json_array_get(keys, index)), &work->error);
    }
    return KP_OK;
}

/* The checks can't pass, so no doubt makes them read again. */
static kp_status count_values(srv_work *work, const char *data, const kp_run_options *options,
                              const srv_likeness *likeness, srv_report *counts) {
    json_t *definitions = srv_hold(work, json_array());
    for (size_t place = 0; place < KP_MIN(likeness->column_count, (size_t)MOST_WEIGHED); place++) {
        json_t *definition = json_pack("{ss s[O] s{ss si ss}}", "rule", "distinctCount", "fields",
                                       json_array_get(likeness->columns, place), "properties",
                                       "comparison", "lt", "value", 0, "mode", "approximate");
        KP_TRY_ALLOC(json_array_append_new(definitions, definition) == 0, &work->error);
    }
    const kp_status status = srv_suite_run(work, data, definitions, options, counts);
    return status == KP_ERROR_CANCELLED ? status : KP_OK;
}

kp_status srv_likeness_weigh(srv_work *work, const char *data, const kp_run_options *options,
                             srv_report *counts, srv_likeness *likeness) {
    KP_TRY(counts->results == NULL ? count_values(work, data, options, likeness, counts) : KP_OK);
    double *weights = KP_NEW(&work->arena, double, likeness->column_count + 1);
    KP_TRY_ALLOC(weights, &work->error);
    for (size_t index = 0; index < counts->count; index++) {
        const srv_result *count = &counts->results[index];
        const size_t place =
            place_of(likeness, name_at(json_object_get(count->evidence, "fields"), 0));
        weights[place] = log((double)KP_MAX(count->distinct_count, 1));
        likeness->table_weight =
            fmax(likeness->table_weight, log((double)KP_MAX(count->records, 1)));
    }
    likeness->weights = counts->results != NULL ? weights : NULL;
    return KP_OK;
}

const json_t *srv_likeness_key(const srv_likeness *likeness, const kp_text *cells) {
    for (size_t index = 0; index < json_array_size(likeness->keys); index++) {
        const json_t *key = json_array_get(likeness->keys, index);
        size_t part = 0;
        while (part < json_array_size(key) && cells[place_at(key, part)].data != NULL) {
            part++;
        }
        if (part == json_array_size(key)) {
            return key;
        }
    }
    return NULL;
}

/* A time or an amount changes while its row stays. */
static bool looks_changeable(kp_text cell) {
    const size_t leading = kp_count_digits(cell);
    const size_t following =
        leading < cell.size
            ? kp_count_digits((kp_text){cell.data + leading + 1, cell.size - leading - 1})
            : 0;
    if (leading == 0 || following == 0) {
        return false;
    }
    const size_t end = leading + 1 + following;
    const char sign = cell.data[leading];
    return end == cell.size ? sign == '.'
                            : leading <= 4 && following <= 2 && cell.data[end] == sign &&
                                  (sign == '-' || sign == '/' || sign == '.' || sign == ':');
}

typedef struct comparison {
    size_t agreeing, differing; /* columns */
    double agreement;           /* the sum of those columns' weights */
    double most_agreeing;
    double most_differing;
    double most_steady_differing;
} comparison;

/* A checked field that has been filled in or emptied leaves the row what it was. */
static comparison compare(const srv_likeness *likeness, const kp_text *old, const kp_text *now) {
    comparison found = {0};
    for (size_t place = 0; place < likeness->column_count; place++) {
        const size_t nulls = (size_t)(old[place].data == NULL) + (now[place].data == NULL);
        const double weight = likeness->weights != NULL ? likeness->weights[place] : 0;
        if (old[place].size == SIZE_MAX || nulls == 2 ||
            (nulls == 1 && likeness->is_checked[place])) {
            continue;
        }
        if (kp_text_equal(old[place], now[place])) {
            found.agreeing++;
            found.agreement += weight;
            found.most_agreeing = fmax(found.most_agreeing, weight);
            continue;
        }
        found.differing++;
        found.most_differing = fmax(found.most_differing, weight);
        if (nulls == 0 && !looks_changeable(old[place])) {
            found.most_steady_differing = fmax(found.most_steady_differing, weight);
        }
    }
    return found;
}

double srv_likeness_score(const srv_likeness *likeness, const kp_text *old, const kp_text *now) {
    const json_t *key = srv_likeness_key(likeness, old);
    for (size_t part = 0; part < json_array_size(key); part++) {
        if (!kp_text_equal(old[place_at(key, part)], now[place_at(key, part)])) {
            return 0;
        }
    }
    const comparison found = compare(likeness, old, now);
    const bool is_named = found.agreement >= ENOUGH * likeness->table_weight &&
                          found.most_agreeing >= ENOUGH * found.most_steady_differing;
    const bool is_same = key != NULL || found.differing == 0 ||
                         (likeness->weights != NULL && found.agreeing > 0 &&
                          (is_named || found.most_differing == 0));
    return is_same ? 1 + found.agreement + 1.0 / (double)(1 + found.differing) : 0;
}

static bool add_cell(json_t *example, const srv_likeness *likeness, const kp_text *cells,
                     size_t place) {
    return cells[place].data == NULL || json_object_size(example) == MOST_IN_EXAMPLE ||
           json_object_set_new(example, name_at(likeness->columns, place),
                               json_stringn(cells[place].data, cells[place].size)) == 0;
}

json_t *srv_likeness_example(srv_work *work, const srv_likeness *likeness, const kp_text *cells) {
    const json_t *key = srv_likeness_key(likeness, cells);
    json_t *example = srv_hold(work, json_object());
    bool is_made = true;
    for (size_t part = 0; part < json_array_size(key); part++) {
        is_made &= add_cell(example, likeness, cells, place_at(key, part));
    }
    for (size_t place = 0; key == NULL && place < likeness->column_count; place++) {
        is_made &= !kp_is_named_like_a_key(name_at(likeness->columns, place)) ||
                   add_cell(example, likeness, cells, place);
    }
    for (size_t place = 0; key == NULL && place < likeness->column_count; place++) {
        is_made &= add_cell(example, likeness, cells, place);
    }
    return is_made ? example : NULL;
}
