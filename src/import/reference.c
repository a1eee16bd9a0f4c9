#include "import/reference.h"

#include "import/suite_state.h"
#include "model/paths.h"

#include <strings.h>

bool kp_references_agree(const kp_reference *a, const kp_reference *b) {
    if (a == NULL || b == NULL) {
        return a == b;
    }
    bool agree = a->naming == b->naming && kp_string_equal(a->name, b->name) &&
                 kp_string_equal(a->package, b->package) && kp_string_equal(a->filter, b->filter) &&
                 a->fields.count == b->fields.count;
    for (size_t i = 0; agree && i < a->fields.count; i++) {
        agree = strcmp(a->fields.items[i], b->fields.items[i]) == 0;
    }
    return agree;
}

/* ---- Which table ---- */

/* How well a table answers a reference. */
typedef enum fit { NO_FIT, OTHER_PACKAGE, ELSEWHERE, BESIDE, EXACT } fit;

/* A model's schema is known only to dbt. So it may be the one that is given, but not in a database,
 * which can be asked, nor for the model that refers, which would pass against itself. */
static fit fit_relation(const kp_suite *suite, const kp_origin *origin,
                        const kp_described_table *table) {
    const kp_described_table *given = origin->reference->stand_in;
    if (table->qualified != NULL) {
        return given->qualified != NULL && strcasecmp(table->qualified, given->qualified) == 0
                   ? EXACT
                   : NO_FIT;
    }
    const bool may_be =
        given->qualified == NULL ||
        (table != origin->table && (suite->data == NULL || !kp_has_tables(suite->data)));
    return may_be && strcasecmp(kp_first_name(table), given->known_as[0]) == 0 ? BESIDE : NO_FIT;
}

bool kp_reference_names(const kp_reference *reference, const kp_described_table *table) {
    if (reference->naming == KP_BY_ID) {
        return kp_string_equal(table->id, reference->name);
    }
    const bool wants_source = reference->stand_in != NULL && reference->stand_in->qualified != NULL;
    return (table->qualified != NULL) == wants_source &&
           (kp_string_equal(table->name, reference->name) ||
            kp_string_equal(table->other_name, reference->name));
}

static fit fit_of(const kp_suite *suite, const kp_origin *origin, const kp_described_table *table) {
    const kp_reference *reference = origin->reference;
    if (table->tool != origin->table->tool || table->is_stand_in) {
        return NO_FIT;
    }
    if (reference->naming == KP_BY_RELATION) {
        return fit_relation(suite, origin, table);
    }
    if (!kp_reference_names(reference, table)) {
        return NO_FIT;
    }
    const bool is_beside = table->scope == origin->table->scope;
    if (reference->package == NULL) {
        return is_beside ? BESIDE : ELSEWHERE;
    }
    /* A contract that a URL names is given as a file. */
    return kp_string_equal(table->package, reference->package) ? EXACT
           : !is_beside && table->package != NULL &&
                   strcmp(kp_base_name(table->package), reference->package) == 0
               ? ELSEWHERE
               : OTHER_PACKAGE;
}

/* Sets `table` or `obstacle`, unless it is out of memory. */
static void choose_table(kp_arena *arena, const kp_suite *suite, const kp_origin *origin,
                         kp_target *target) {
    const kp_reference *reference = origin->reference;
    const kp_described_table *chosen = reference->stand_in;
    fit best = NO_FIT;
    bool is_tied = false;
    for (size_t i = 0; i < suite->tables.count; i++) {
        const kp_described_table *table = suite->tables.items[i];
        const fit next = fit_of(suite, origin, table);
        if (next > best || (next == best && next != NO_FIT && chosen->is_disabled)) {
            best = next;
            chosen = table;
            is_tied = false;
        } else if (next == best && next != NO_FIT && !table->is_disabled) {
            is_tied |= table->scope != chosen->scope;
        }
    }
    const char *package = reference->package != NULL ? kp_base_name(reference->package) : NULL;
    if (best < BESIDE && reference->stand_in != NULL && reference->stand_in->scope != NULL) {
        /* Its own project has a file of that name. */
        target->table = reference->stand_in;
    } else if (best == OTHER_PACKAGE || (chosen == NULL && package != NULL)) {
        target->is_undescribed = true;
        target->obstacle = kp_arena_printf(
            arena, "it refers to the '%.200s' of %.200s, which no file given describes; give -c %s",
            reference->name, package,
            origin->table->tool == KP_TOOL_DBT ? "that package's dbt_project.yml" : "that one too");
    } else if (chosen == NULL) {
        target->obstacle = kp_arena_printf(
            arena, "no object has the id '%.200s'; mend the reference", reference->name);
    } else if (is_tied) {
        target->obstacle = kp_arena_printf(
            arena, "it refers to '%.200s', which several files describe; give -c only one of them",
            reference->name);
    } else {
        target->table = chosen;
    }
}

/* ---- Which columns ---- */

const kp_described_column *kp_referred_column(const kp_reference *reference,
                                              const kp_described_table *table, const char *field) {
    if (reference->naming != KP_BY_ID) {
        return kp_column_called(table, field);
    }
    for (size_t i = 0; i < table->column_count; i++) {
        if (strcmp(table->columns[i].id, field) == 0) {
            return &table->columns[i];
        }
    }
    return NULL;
}

static kp_status choose_field(const kp_reader *reader, const kp_reference *reference, size_t index,
                              kp_target *target) {
    const char *name = target->fields[index] = reference->fields.items[index];
    const kp_described_column *column = kp_referred_column(reference, target->table, name);
    if (column == NULL && reference->naming == KP_BY_ID) {
        target->obstacle = kp_arena_printf(reader->arena, KP_NO_SUCH_ID, target->table->name, name);
        KP_TRY_ALLOC(target->obstacle, reader->error);
    }
    if (column == NULL || column->field == NULL) {
        return KP_OK;
    }
    target->fields[index] = column->field;
    if (column->obstacle != NULL) {
        target->needs_type = target->obstacle == NULL && column->needs_type ? column->field : NULL;
        target->obstacle = column->obstacle;
    }
    return kp_declare_as(reader, &target->typed, column->field, column);
}

kp_status kp_reference_resolve(const kp_reader *reader, const kp_suite *suite,
                               const kp_origin *origin, kp_target *target) {
    const kp_reference *reference = origin->reference;
    *target = (kp_target){.table = reference->name == NULL ? origin->table : NULL,
                          .fields = KP_NEW(reader->arena, const char *, reference->fields.count)};
    if (reference->name != NULL) {
        choose_table(reader->arena, suite, origin, target);
    }
    KP_TRY_ALLOC(target->fields != NULL && (target->table != NULL || target->obstacle != NULL),
                 reader->error);
    if (target->table == NULL) {
        return KP_OK;
    }
    target->typed = *target->table;
    target->typed.type_count = target->typed.description.exact.count = 0;
    for (size_t i = 0; i < reference->fields.count; i++) {
        KP_TRY(choose_field(reader, reference, i, target));
    }
    for (size_t i = 0; i < reference->columns.count; i++) {
        KP_TRY(kp_declare_column(reader, &target->typed, reference->columns.items[i]));
    }
    return KP_OK;
}
