/* Finding the entry that was made for a check, or saying why there is none. */
#include "engine/baseline/baselines.h"
#include "engine/baseline/definition.h"

enum { MOST_NAMES = 5 };

#define REMEDY                                                                                  \
    "; check what it was made for, or record this check's duplicates with --write-baseline in " \
    "place of --baseline, and --only to leave other checks as they are"

/* Frees the message. */
static kp_status refuse(kp_buffer *message, kp_error *error) {
    const kp_status status = kp_buffer_string(message) != NULL
                                 ? KP_FAIL(error, KP_ERROR_USAGE, "%s", message->data)
                                 : KP_FAIL_MEMORY(error);
    kp_buffer_free(message);
    return status;
}

static kp_status refuse_baseline(const kp_baseline *known, const json_t *wanted, kp_error *error) {
    const kp_baseline_entry *namesake = kp_baseline_find(known, wanted);
    kp_buffer message = {0};
    kp_buffer_printf(&message, "the baseline %s was not made for the check ", known->path);
    kp_definition_add_name(&message, wanted);
    if (namesake != NULL) {
        const char *setting = kp_definition_difference(namesake->definition, wanted);
        kp_buffer_printf(&message, " as it is now: '%s' was ", setting);
        kp_definition_add_setting(&message, namesake->definition, setting);
        kp_buffer_add(&message, ", and is ");
        kp_definition_add_setting(&message, wanted, setting);
    }
    for (size_t index = 0; namesake == NULL && index < known->entries.count; index++) {
        if (index == MOST_NAMES) {
            kp_buffer_printf(&message, " and %zu more", known->entries.count - index);
            break;
        }
        kp_buffer_add(&message, index == 0 ? ", but for " : ", ");
        kp_definition_add_name(&message, known->entries.items[index]->definition);
    }
    kp_buffer_add(&message, REMEDY);
    return refuse(&message, error);
}

/* A check that was renamed, or is now given by flags, still finds its entry, if only one fits. */
static const kp_baseline_entry *entry_for(const kp_baseline *known,
                                          const kp_baseline_claim *claim) {
    const kp_baseline_entry *namesake = kp_baseline_find(known, claim->definition);
    if (namesake != NULL &&
        kp_definition_difference(namesake->definition, claim->definition) == NULL) {
        return namesake;
    }
    const char *own = kp_definition_text(claim->definition, "container");
    own = own != NULL ? own : claim->result->container->name;
    const kp_baseline_entry *found = NULL;
    size_t count = 0;
    for (size_t index = 0; index < known->entries.count; index++) {
        const kp_baseline_entry *entry = known->entries.items[index];
        const char *container = kp_definition_text(entry->definition, "container");
        if (kp_definition_difference(entry->definition, claim->definition) != NULL) {
            continue;
        }
        if (container != NULL ? strcmp(container, own) == 0 : claim->result->is_on_data) {
            found = entry;
            count++;
        }
    }
    return count == 1 ? found : NULL;
}

/* Checks that differ must not share an entry. */
static kp_status refuse_namesakes(kp_baselines *own, const kp_baseline_claim *claim,
                                  kp_error *error) {
    const kp_container *container = claim->result->container;
    const kp_text name = kp_text_of(container->name);
    const kp_text names = kp_address_key(claim->definition, 0);
    own->by_check.collation = &kp_definition_collation;
    KP_TRY_ALLOC(kp_text_index_add(&own->by_container, name, own->claims.count - 1) &&
                     kp_text_index_add(&own->by_check, names, own->claims.count - 1),
                 error);
    const kp_baseline_claim *other =
        own->claims.items[kp_text_index_find(&own->by_container, name)];
    /* An imported table reads a copy of its container, which shares the paths. */
    if (other->result->container->paths != container->paths) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "two containers are called '%s', which a baseline can't tell apart; "
                       "rename one",
                       container->name);
    }
    other = own->claims.items[kp_text_index_find(&own->by_check, names)];
    if (other->result->container != container ||
        kp_definition_difference(other->definition, claim->definition) != NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "two checks on %s are called '%s', which a baseline can't tell apart; "
                       "rename one",
                       container->name, claim->result->check.name);
    }
    return KP_OK;
}

static kp_status refuse_source(const kp_task *task, kp_error *error) {
    const kp_container *container = task->own.source->container;
    if (task->own.source->remote != NULL && !kp_is_database(container)) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "a baseline can't be used on Spark; check %s on the local engine",
                       container->name);
    }
    /* The keys are numbers that a graph gives its terms as it reads them. */
    if (kp_format_has(task->own.source->format, KP_IS_GRAPH)) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "a baseline can't hold the keys of RDF data; check %s in a run without one",
                       container->name);
    }
    return KP_OK;
}

kp_status kp_baselines_claim(kp_task *task, kp_error *error) {
    kp_baselines *own = task->engine->baselines;
    const kp_check *check = &task->result->check;
    kp_notes *warnings = &task->engine->report->warnings;
    if (own == NULL || (check->rule->takes & KP_TAKES_BASELINE) == 0) {
        return KP_OK;
    }
    if ((kp_rule_of(task->result)->takes & KP_TAKES_BASELINE) == 0) {
        KP_TRY_ALLOC(kp_notes_add(warnings,
                                  "%s: a baseline holds keys that the rows of one table share, so "
                                  "it doesn't apply to %s",
                                  check->name,
                                  check->period != NULL    ? "periods"
                                  : check->other_count > 0 ? "a batch against history"
                                                           : "repeats within an array"),
                     error);
        return KP_OK;
    }
    KP_TRY(refuse_source(task, error));
    kp_baseline_claim *claim = KP_NEW(&own->known.arena, kp_baseline_claim, 1);
    KP_TRY_ALLOC(claim != NULL && KP_RESERVE(own->claims, own->claims.count + 1), error);
    claim->result = task->result;
    claim->definition = kp_definition_of(task);
    KP_TRY_ALLOC(claim->definition, error);
    own->claims.items[own->claims.count++] = claim;
    KP_TRY(refuse_namesakes(own, claim, error));
    task->baseline = claim;
    if (own->known.path == NULL) {
        return KP_OK;
    }
    claim->known = entry_for(&own->known, claim);
    if (claim->known == NULL) {
        return refuse_baseline(&own->known, claim->definition, error);
    }
    KP_TRY_ALLOC(
        (check->coverage.numerator == check->coverage.denominator && check->allowed == 0) ||
            kp_notes_add(warnings,
                         "%s: the baseline takes the place of its %s, so any new "
                         "duplicate fails it",
                         check->name, check->allowed > 0 ? "threshold" : "coverage"),
        error);
    return KP_OK;
}
