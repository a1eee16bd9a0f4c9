/* Where a task runs. After an obstacle that is here, and its remote tables are streamed, or asked
 * for its keys (see pushdown_lookup.h). */
#include "engine/pushdown.h"

#include "engine/index/index.h"
#include "engine/pushdown_lookup.h"
#include "source/files.h"

static const kp_dialect_methods *dialect_of(const kp_source *source) {
    const kp_remote *remote = source->remote;
    return remote != NULL && remote->dialect->add_key != NULL ? remote->dialect : NULL;
}

/* Sets `apart` to a source of the task that its own can't query, if there is one. */
static kp_status join_others(const kp_task *task, const kp_source **apart, kp_error *error) {
    kp_source *own = task->own.source;
    for (size_t index = 0; *apart == NULL && index + 1 < kp_task_input_count(task); index++) {
        kp_source *other = task->others[index].source;
        bool is_joined = false;
        if (dialect_of(own) != NULL && dialect_of(other) == dialect_of(own)) {
            KP_TRY(dialect_of(own)->join(own, other, &is_joined, error));
        }
        *apart = is_joined ? NULL : other;
    }
    return KP_OK;
}

/* Says why the source is streamed, or fails if it can't be. */
static kp_status fall_back(kp_task *task, const kp_source *source, kp_obstacle obstacle,
                           const kp_source *apart, kp_error *error) {
    const kp_dialect_methods *dialect = dialect_of(source);
    const char *check = task->result->check.name;
    kp_arena *arena = &task->engine->report->arena;
    const char *cause =
        apart == NULL
            ? kp_arena_printf(arena, "%s would not keep its exact meaning in %s", obstacle,
                              dialect->name)
            : kp_arena_printf(arena, "%s can't read both %s and %s in one query", dialect->name,
                              source->remote->label, kp_source_name(apart));
    KP_TRY_ALLOC(cause, error);
    if (dialect->stream == NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE, "%s: %s; %s, or run this check on the local engine",
                       check, cause, apart == NULL ? "do without it" : "put both there");
    }
    KP_TRY_ALLOC(kp_result_warn(task->result, task->engine->report,
                                "%s: the columns that it needs were streamed from %s to the "
                                "local engine, since %s",
                                check, source->remote->label, cause),
                 error);
    return KP_OK;
}

static kp_status choose_lookup(kp_task *task, kp_task_input *other, kp_error *error) {
    const kp_dialect_methods *dialect = dialect_of(other->source);
    if (dialect == NULL || other->source == task->own.source) {
        return KP_OK;
    }
    kp_obstacle obstacle = NULL;
    KP_TRY(dialect->add_lists != NULL ? kp_lookup_plan(task, other, &obstacle, error) : KP_OK);
    return other->lookup != NULL ? KP_OK
                                 : fall_back(task, other->source, obstacle,
                                             obstacle == NULL ? task->own.source : NULL, error);
}

kp_status kp_pushdown_choose(kp_task *task, kp_error *error) {
    const kp_source *apart = NULL;
    KP_TRY(join_others(task, &apart, error));
    if (dialect_of(task->own.source) != NULL) {
        kp_obstacle obstacle = NULL;
        KP_TRY(apart == NULL ? kp_pushdown_plan(task, &obstacle, error) : KP_OK);
        KP_TRY(task->pushed == NULL ? fall_back(task, task->own.source, obstacle, apart, error)
                                    : KP_OK);
    }
    for (size_t place = 0; place < kp_task_input_count(task); place++) {
        kp_task_input *input = kp_task_input_at(task, place);
        KP_TRY(task->pushed != NULL ? kp_index_pass_over(task, input, error)
               : place > 0          ? choose_lookup(task, input, error)
                                    : KP_OK);
    }
    return KP_OK;
}
