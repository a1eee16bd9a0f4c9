#include "engine/key_parts.h"

#include "engine/filter_members.h"
#include "expr/fold.h"
#include "expr/function.h"
#include "expr/syntax/parse.h"
#include "model/key_list.h"
#include "source/files.h"
#include "source/notation.h"
#include "sql/remote.h"
#include "value/key.h"

#include <strings.h>

typedef struct part {
    const char *name;
    const kp_field *field;
    kp_derivation *derivation;
} part;

typedef struct finding {
    kp_task *task;
    kp_task_input *input;
    KP_VECTOR(part) parts;
} finding;

static bool is_near_a_column(kp_source *source, const char *written) {
    const char **names = KP_NEW(&source->arena, const char *, source->column_count);
    for (size_t index = 0; names != NULL && index < source->column_count; index++) {
        names[index] = source->columns[index]->name;
    }
    return names != NULL && kp_nearest_name(written, names, source->column_count) != NULL;
}

static kp_status resolve(kp_expressions *expressions, const char *text, kp_expr *tree,
                         kp_error *error) {
    kp_resolver resolver = {
        .text = text, .input = &expressions->input, .arena = &expressions->arena, .error = error};
    KP_TRY(kp_resolve(&resolver, tree));
    KP_TRY(kp_reject_failing_constants(&resolver, tree));
    if (resolver.subquery_count > 0) {
        return KP_REJECT(
            &resolver, tree,
            "a key is computed from its own row, so it can't hold a subquery; put that "
            "in a filter");
    }
    if (expressions->input.reads_clock) {
        return KP_REJECT(&resolver, tree,
                         "this key would differ between runs, since it depends on the clock; write "
                         "the time out, or give it with --var");
    }
    return kp_seek_members(&expressions->input, tree, error);
}

static bool has_column(const kp_expr *expr) {
    bool has = expr->kind == KP_EXPR_COLUMN;
    for (size_t index = 0; !has && index < expr->count; index++) {
        has = has_column(expr->args[index]);
    }
    return has;
}

static kp_status describe_value(kp_source *source, const char *text, const kp_expr *tree,
                                part *made, kp_error *error) {
    const kp_type *type = &tree->type;
    if (!has_column(tree)) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "%s has no field '%s', and as an expression that is the same for every row; "
                       "name a field, without quotes or in backticks",
                       kp_source_name(source), text);
    }
    kp_field *field = KP_NEW(&source->arena, kp_field, 1);
    kp_derivation *derivation = KP_NEW(&source->arena, kp_derivation, 1);
    KP_TRY_ALLOC(field && derivation, error);
    *field = (kp_field){text,
                        kp_key_kind(type),
                        type->kind == KP_TYPE_ARRAY,
                        .type = *type,
                        .notation = kp_notation_of(*type),
                        .stored_type = type};
    if (kp_type_holds(*type, KP_TYPE_OPAQUE)) {
        field->refusal = "Spark has no type for the values of an expression in the key; declare "
                         "their column a string with --type";
    }
    *derivation = (kp_derivation){text, tree, .type = type};
    *made = (part){text, field, derivation};
    return KP_OK;
}

/* `error` comes with the reason why the text is no field, which stands if it looks like a slip. */
static kp_status find_computed(finding *job, const char *text, part *made, kp_error *error) {
    kp_task_input *input = job->input;
    kp_source *source = input->source;
    kp_error cause;
    kp_expr *tree = NULL;
    const kp_run_options *options = &job->task->engine->options;
    kp_status status =
        kp_parse_filter(text, (kp_variables){options->variables, options->variable_count},
                        &source->arena, &tree, &cause);
    /* What SQL takes for a comment is the rest of a name, as in id--old. */
    if (strchr(text, '(') == NULL && strchr(text, '\'') == NULL && text[0] != '`' &&
        (strstr(text, "--") != NULL || strstr(text, "/*") != NULL)) {
        return error->status;
    }
    if (status == KP_OK && tree->kind == KP_EXPR_NAME) {
        return strpbrk(text, "`({") != NULL
                   ? source->methods->find(source, tree->name, &made->field, error)
                   : error->status;
    }
    if (status == KP_OK && input->expressions == NULL) {
        input->expressions = KP_NEW(&source->arena, kp_expressions, 1);
        KP_TRY_ALLOC(input->expressions, error);
        kp_expressions_open(input->expressions, job->task->engine, source);
    }
    status = status == KP_OK ? resolve(input->expressions, text, tree, &cause) : status;
    status = status == KP_OK ? describe_value(source, text, tree, made, &cause) : status;
    if (status != KP_OK && (status != KP_ERROR_USAGE || (strpbrk(text, "([|'\"+*{") != NULL &&
                                                         !is_near_a_column(source, text)))) {
        *error = cause;
    }
    return status == KP_OK ? KP_OK : error->status;
}

static kp_status add_field(finding *job, const char *name, kp_error *error) {
    kp_source *source = job->input->source;
    part made = {.name = name};
    kp_status status = source->methods->find(source, name, &made.field, error);
    const kp_check *check = &job->task->result->check;
    if (status == KP_ERROR_USAGE && check->targets == NULL && !check->names_only &&
        !kp_source_has_column(source, name)) {
        status = find_computed(job, name, &made, error);
    }
    KP_TRY(status);
    KP_TRY_ALLOC(KP_PUSH(job->parts, made), error);
    return KP_OK;
}

/* Finding a column notes its doubts. Of those that share a name, none can be found. */
static kp_status add_column(finding *job, const kp_field *column, kp_error *error) {
    kp_source *source = job->input->source;
    const kp_field *found = NULL;
    const kp_status status = source->methods->find(source, column->name, &found, error);
    KP_TRY(status != KP_ERROR_USAGE ? status : KP_OK);
    KP_TRY_ALLOC(KP_PUSH(job->parts, (part){column->name, column, NULL}), error);
    return KP_OK;
}

static kp_status mark_excepted(kp_source *source, kp_strings names, bool *is_excepted,
                               kp_error *error) {
    for (size_t index = 0; index < names.count; index++) {
        const kp_field *field = NULL;
        KP_TRY(source->methods->find(source, names.items[index], &field, error));
        size_t column = 0;
        while (column < source->column_count && source->columns[column] != field) {
            column++;
        }
        if (column == source->column_count && source->column_count > 0) {
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "'%s' is a member of a column, and `* except` takes whole columns; "
                           "except that column, and add its other members to the key",
                           field->name);
        }
        is_excepted[column] = true;
    }
    return KP_OK;
}

/* As pandas and R save them: with no name, or with one that pandas made up. */
static bool may_be_labels(const kp_source *source, size_t column) {
    const char *name = source->columns[column]->name;
    return strncmp(name, "__index_level_", strlen("__index_level_")) == 0 ||
           strcmp(name, "Unnamed: 0") == 0 ||
           (column == 0 && strcmp(name, "_c0") == 0 && source->column_count > 1 &&
            strcmp(source->columns[1]->name, "_c1") != 0);
}

/* They would make every row unique. */
static kp_status add_labels(finding *job, const kp_field *column, kp_error *error) {
    kp_source *source = job->input->source;
    if ((source->container->readings & KP_READING_NO_LABELS) != 0) {
        return KP_OK;
    }
    const kp_container other = kp_with_reading(source->container, KP_READING_NO_LABELS);
    KP_TRY(kp_doubts_add(
        source->setup.doubts,
        (kp_doubt){column->name, KP_DOUBT_UNIQUE, &other, .may_lack_fields = true}, error,
        "the column '%s' of %s is either data, or only numbers a data frame's rows; "
        "say which with the key '*, %s' or '* except (%s)'",
        column->name, kp_source_name(source), column->name, column->name));
    return add_column(job, column, error);
}

static kp_status add_all_columns(finding *job, const char *written, kp_text excepted,
                                 kp_error *error) {
    kp_source *source = job->input->source;
    const kp_rule *rule = job->task->result->check.rule;
    if ((rule->takes & KP_TAKES_MANY_FIELDS) == 0) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "%s takes one field, and '%s' is many; name one, or use struct(a, b)",
                       rule->name, written);
    }
    if (source->remote != NULL && source->remote->withheld.count > 0) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "'%s' is every column of %s, and this role may not read '%s'; name the "
                       "columns, or grant it SELECT",
                       written, source->remote->label, source->remote->withheld.items[0]);
    }
    kp_strings names = {0};
    KP_TRY(excepted.data != NULL ? kp_split_key(excepted, &source->arena, &names, error) : KP_OK);
    KP_TRY(kp_source_find_columns(source, NULL, error));
    bool *is_excepted = KP_NEW(&source->arena, bool, source->column_count + 1);
    KP_TRY_ALLOC(is_excepted, error);
    KP_TRY(mark_excepted(source, names, is_excepted, error));
    const size_t before = job->parts.count;
    for (size_t column = 0; column < source->column_count; column++) {
        KP_TRY(is_excepted[column] ? KP_OK
                                   : (may_be_labels(source, column) ? add_labels : add_column)(
                                         job, source->columns[column], error));
    }
    if (source->column_count == 0) {
        return add_field(job, written, error); /* data without a record has every field */
    }
    return job->parts.count > before
               ? KP_OK
               : KP_FAIL(error, KP_ERROR_USAGE, "'%s' leaves no column of %s; except fewer",
                         written, kp_source_name(source));
}

static kp_status add_written(finding *job, size_t place, size_t index, const char *written,
                             kp_error *error) {
    kp_task_input *own = &job->task->own;
    const kp_check *check = &job->task->result->check;
    kp_text excepted;
    const bool is_star = !check->names_only && kp_is_star(written, &excepted) &&
                         !kp_source_has_column(job->input->source, written);
    if (place == 0 && !is_star) {
        return add_field(job, written, error);
    }
    if (place == 0) {
        own->is_star = own->is_star != NULL ? own->is_star
                                            : KP_NEW(&own->source->arena, bool, check->field_count);
        KP_TRY_ALLOC(own->is_star, error);
        own->is_star[index] = true;
        return add_all_columns(job, written, excepted, error);
    }
    const char *own_written = check->fields[index];
    if (is_star != (own->is_star != NULL && own->is_star[index]) ||
        (is_star && strcmp(written, own_written) != 0)) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "'%s' can't meet the target's '%s', since `*` goes by the columns' names; "
                       "name the fields of both",
                       own_written, written);
    }
    for (size_t at = own->firsts[index]; at < own->firsts[index + 1]; at++) {
        KP_TRY(add_field(job, is_star ? own->names[at] : written, error));
    }
    return KP_OK;
}

static kp_status find_parts(finding *job, size_t place, kp_error *error) {
    const kp_check *check = &job->task->result->check;
    kp_task_input *input = job->input;
    kp_arena *arena = &input->source->arena;
    const bool has_predicates =
        check->predicates != NULL && kp_format_has(input->source->format, KP_IS_GRAPH);
    const char *const *written = place > 0        ? check->others[place - 1].fields
                                 : has_predicates ? check->predicates
                                                  : check->fields;
    input->firsts = KP_NEW(arena, size_t, check->field_count + 1);
    KP_TRY_ALLOC(input->firsts, error);
    for (size_t index = 0; index < check->field_count; index++) {
        KP_TRY(add_written(job, place, index, written[index], error));
        input->firsts[index + 1] = job->parts.count;
    }
    for (size_t index = 0; check->period != NULL && index < KP_PERIOD_BOUNDS; index++) {
        KP_TRY(add_field(job, check->period[index], error));
    }
    input->names = KP_NEW(arena, const char *, job->parts.count);
    input->fields = KP_NEW(arena, const kp_field *, job->parts.count);
    input->derivations = KP_NEW(arena, kp_derivation *, job->parts.count);
    KP_TRY_ALLOC(input->names && input->fields && input->derivations, error);
    for (input->part_count = 0; input->part_count < job->parts.count; input->part_count++) {
        const part *next = &job->parts.items[input->part_count];
        input->names[input->part_count] = next->name;
        input->fields[input->part_count] = next->field;
        input->derivations[input->part_count] = next->derivation;
    }
    return KP_OK;
}

kp_status kp_key_parts_find(kp_task *task, size_t place, kp_error *error) {
    finding job = {task, .input = kp_task_input_at(task, place)};
    const kp_status status = find_parts(&job, place, error);
    free(job.parts.items);
    return status;
}

/* "Amount (USD)" and "order-id" parse too, but are far likelier to be names. */
static bool looks_computed(const char *text, const kp_expr *expr) {
    bool looks = expr->kind == KP_EXPR_CAST;
    if (expr->kind == KP_EXPR_CALL) {
        const kp_function *function = kp_function_named(expr->name);
        if (function == NULL || (function->flags & (KP_AGGREGATE | KP_WINDOW)) != 0) {
            return false;
        }
        const char *written = text + expr->span.start;
        const size_t size = strlen(expr->name);
        looks = kp_expr_calls(expr, "concat") || kp_expr_calls(expr, "case") ||
                (strncasecmp(written, expr->name, size) == 0 && written[size] == '(');
    }
    for (size_t index = 0; !looks && index < expr->count; index++) {
        looks = looks_computed(text, expr->args[index]);
    }
    return looks;
}

static bool add_names(const kp_expr *expr, kp_clues *clues) {
    bool added = expr->kind != KP_EXPR_NAME || KP_PUSH(*clues, expr->name);
    for (size_t index = 0; added && expr->kind != KP_EXPR_LAMBDA && index < expr->count; index++) {
        added = add_names(expr->args[index], clues);
    }
    return added;
}

bool kp_key_part_add_clues(const kp_engine *engine, const char *written, kp_clues *clues) {
    kp_arena *arena = &engine->report->arena;
    kp_error ignored;
    kp_text excepted;
    if (kp_is_star(written, &excepted)) {
        kp_strings names = {0};
        const bool has_names =
            excepted.data != NULL && kp_split_key(excepted, arena, &names, &ignored) == KP_OK;
        bool added = true;
        for (size_t index = 0; added && has_names && index < names.count; index++) {
            added = KP_PUSH(*clues, names.items[index]);
        }
        return added;
    }
    kp_expr *tree = NULL;
    const kp_variables variables = {engine->options.variables, engine->options.variable_count};
    const kp_status status = strpbrk(written, "(|: ") != NULL
                                 ? kp_parse_filter(written, variables, arena, &tree, &ignored)
                                 : KP_ERROR_USAGE;
    return status != KP_ERROR_MEMORY &&
           (status == KP_OK && looks_computed(written, tree) ? add_names(tree, clues)
                                                             : KP_PUSH(*clues, written));
}
