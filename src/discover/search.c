#include "discover/search.h"

#include "base/clock.h"
#include "discover/column_set.h"

typedef KP_VECTOR(size_t) indexes;

/* The choice of one more column. */
typedef struct level {
    uint64_t *open;     /* the columns that may still join */
    uint64_t *branches; /* those of which one must */
    indexes unmet;      /* differences that have none of the chosen columns, by their first word */
    size_t seen_words;  /* of the differences */
} level;

typedef struct search {
    kp_trials *trials;
    int64_t deadline;
    kp_error *error;
    size_t words;
    size_t size; /* of the keys in hand */
    size_t *chosen;
    uint64_t *chosen_set;
    level *levels;
    indexes *keys_with; /* the smaller keys, by column */
    bool has_reached_size;
    bool is_cut_short;
    kp_arena arena;
} search;

static const uint64_t *difference_at(const search *job, size_t first_word) {
    return job->trials->differences.items + first_word;
}

static bool catch_up(const search *job, level *own) {
    for (; own->seen_words < job->trials->differences.count; own->seen_words += job->words) {
        if (kp_set_shared(difference_at(job, own->seen_words), job->chosen_set, job->words) == 0 &&
            !KP_PUSH(own->unmet, own->seen_words)) {
            return false;
        }
    }
    return true;
}

static kp_status poll(search *job) {
    job->is_cut_short = kp_now() > job->deadline || job->trials->keys.count >= KP_MOST_KEYS;
    return kp_progress_poll(&job->trials->work->engine->progress, job->error);
}

/* The last column must meet every difference that is left. */
static kp_status try_last_columns(search *job, level *own) {
    job->has_reached_size = true;
    for (size_t applied = 0;;) {
        KP_TRY_ALLOC(catch_up(job, own), job->error);
        for (; applied < own->unmet.count; applied++) {
            if (!kp_set_intersect(own->open, difference_at(job, own->unmet.items[applied]),
                                  job->words)) {
                return KP_OK;
            }
        }
        job->chosen[job->size - 1] = kp_set_take(own->open, job->words);
        if (job->chosen[job->size - 1] == KP_NO_COLUMN) {
            return KP_OK;
        }
        KP_TRY(poll(job));
        if (job->is_cut_short) {
            return KP_OK;
        }
        KP_TRY(kp_trials_try(job->trials, job->chosen, job->size, job->error));
    }
}

/* Takes the difference that leaves the least choice, and returns how much that is. */
static size_t choose_branches(const search *job, level *own) {
    const uint64_t *narrowest = own->open;
    size_t least = kp_set_shared(own->open, own->open, job->words);
    for (size_t index = 0; least > 0 && index < own->unmet.count; index++) {
        const uint64_t *difference = difference_at(job, own->unmet.items[index]);
        const size_t count = kp_set_shared(difference, own->open, job->words);
        narrowest = count < least ? difference : narrowest;
        least = KP_MIN(count, least);
    }
    for (size_t word = 0; word < job->words; word++) {
        own->branches[word] = narrowest[word] & own->open[word];
    }
    return least;
}

/* A column that would complete a smaller key can't be part of a minimal one. */
static void close_completers(const search *job, size_t column, uint64_t *open) {
    const indexes keys = job->keys_with[column];
    for (size_t index = 0; index < keys.count; index++) {
        const kp_key *key = &job->trials->keys.items[keys.items[index]];
        size_t missing = 0;
        size_t last = 0;
        for (size_t part = 0; part < key->count; part++) {
            if (!kp_set_has(job->chosen_set, key->columns[part])) {
                missing++;
                last = key->columns[part];
            }
        }
        if (missing == 1) {
            kp_set_remove(open, last);
        }
    }
}

static bool prepare_next(const search *job, level *own, size_t column) {
    level *next = own + 1;
    if (!KP_RESERVE(next->unmet, own->unmet.count)) {
        return false;
    }
    next->unmet.count = 0;
    next->seen_words = own->seen_words;
    for (size_t index = 0; index < own->unmet.count; index++) {
        next->unmet.items[next->unmet.count] = own->unmet.items[index];
        next->unmet.count += !kp_set_has(difference_at(job, own->unmet.items[index]), column);
    }
    memcpy(next->open, own->open, job->words * sizeof(uint64_t));
    close_completers(job, column, next->open);
    return true;
}

static kp_status descend(search *job, size_t depth, double share) {
    level *own = &job->levels[depth];
    kp_progress *progress = &job->trials->work->engine->progress;
    if (depth + 1 == job->size) {
        KP_TRY(try_last_columns(job, own));
        return kp_progress_add(progress, share, job->error);
    }
    KP_TRY(poll(job));
    KP_TRY_ALLOC(catch_up(job, own), job->error);
    const size_t branch_count = choose_branches(job, own);
    for (size_t branch = 0; branch < branch_count && !job->is_cut_short; branch++) {
        const size_t column = job->chosen[depth] = kp_set_take(own->branches, job->words);
        KP_TRY_ALLOC(catch_up(job, own), job->error);
        kp_set_remove(own->open, column); /* so later branches don't repeat this one */
        kp_set_add(job->chosen_set, column);
        KP_TRY_ALLOC(prepare_next(job, own, column), job->error);
        KP_TRY(descend(job, depth + 1, share / (double)branch_count));
        kp_set_remove(job->chosen_set, column);
    }
    return branch_count > 0 ? KP_OK : kp_progress_add(progress, share, job->error);
}

static kp_status search_size(search *job) {
    kp_trials *trials = job->trials;
    level *last = &job->levels[job->size - 1];
    last->open = KP_NEW(&job->arena, uint64_t, job->words);
    last->branches = KP_NEW(&job->arena, uint64_t, job->words);
    const char *step = kp_arena_printf(&job->arena, "Finding %zu-field keys of", job->size);
    KP_TRY_ALLOC(last->open && last->branches && step, job->error);
    KP_TRY(kp_progress_begin(&trials->work->engine->progress, step, trials->work->container->name,
                             job->error));
    for (size_t column = 0; column < trials->sample->column_count; column++) {
        kp_set_add(job->levels->open, column);
        close_completers(job, column, job->levels->open);
    }
    const size_t earlier = trials->keys.count;
    job->has_reached_size = false;
    KP_TRY(descend(job, 0, 1));
    KP_TRY(kp_trials_settle(trials, job->error));
    for (size_t index = earlier; index < trials->keys.count; index++) {
        for (size_t part = 0; part < job->size; part++) {
            indexes *keys = &job->keys_with[trials->keys.items[index].columns[part]];
            KP_TRY_ALLOC(KP_PUSH(*keys, index), job->error);
        }
    }
    return KP_OK;
}

static kp_status search_sizes(search *job, size_t most_fields, size_t *complete_size) {
    for (job->size = 1; job->size <= most_fields; job->size++) {
        KP_TRY(search_size(job));
        if (job->is_cut_short) {
            *complete_size = job->size - 1;
            break;
        }
        if (!job->has_reached_size) {
            break;
        }
    }
    return KP_OK;
}

kp_status kp_keys_search(kp_trials *trials, size_t most_fields, int64_t deadline,
                         size_t *complete_size, kp_error *error) {
    const size_t width = trials->sample->column_count;
    search job = {trials, deadline, error, .words = kp_set_words(width)};
    *complete_size = most_fields;
    job.chosen = KP_NEW(&job.arena, size_t, width);
    job.chosen_set = KP_NEW(&job.arena, uint64_t, job.words);
    job.levels = KP_NEW(&job.arena, level, width);
    job.keys_with = KP_NEW(&job.arena, indexes, width);
    const bool is_ready = job.chosen && job.chosen_set && job.levels && job.keys_with;
    const kp_status status = is_ready
                                 ? search_sizes(&job, KP_MIN(most_fields, width), complete_size)
                                 : KP_FAIL_MEMORY(error);
    for (size_t index = 0; is_ready && index < width; index++) {
        free(job.levels[index].unmet.items);
        free(job.keys_with[index].items);
    }
    kp_arena_free(&job.arena);
    return status;
}
