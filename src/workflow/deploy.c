/* Making the state match a project, in one transaction. */
#include "base/json_out.h"
#include "workflow/cron.h"
#include "workflow/indexes.h"
#include "workflow/project.h"
#include "workflow/session.h"
#include "workflow/view.h"

typedef struct deployment {
    kp_session *session;
    kp_project project;
    kp_workflows wanted;
    KP_VECTOR(kp_workflow_result) results;
    KP_VECTOR(kp_view) views;
} deployment;

static kp_status have_same_rules(const kp_rule_set *a, const kp_rule_set *b, bool *are_same,
                                 kp_error *error) {
    kp_graph graphs[2] = {0};
    kp_status status = kp_rule_set_graph(a, &graphs[0], error);
    if (status == KP_OK) {
        status = kp_rule_set_graph(b, &graphs[1], error);
    }
    *are_same = status == KP_OK && kp_graph_equal(&graphs[0], &graphs[1]);
    kp_graph_free(&graphs[0]);
    kp_graph_free(&graphs[1]);
    return status;
}

static kp_status publish(kp_session *session, const kp_rule_set *set) {
    kp_error *error = session->error;
    kp_constraints constraints = {0};
    const kp_status status = kp_rule_set_constraints(set, &session->arena, &constraints,
                                                     &session->warnings, NULL, error);
    free(constraints.items);
    KP_TRY(status);
    kp_rule_set published = {.id = set->id, .version = set->version};
    KP_TRY(kp_store_find_rule_set(session->store, &published, &session->arena, error));
    bool is_allowed = published.part_count == 0;
    if (!is_allowed) {
        KP_TRY(have_same_rules(set, &published, &is_allowed, error));
    }
    if (!is_allowed) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "%s:%zu: version %s of the rule set %s is published with other rules, from "
                       "%s, and never changes; give these rules a new version",
                       set->file, set->line, set->version, set->id, published.parts->file);
    }
    /* Even the same rules are stored again, so that messages name the lines that they have now. */
    return kp_store_publish(session->store, set, error);
}

static kp_status declare_stream(const deployment *job) {
    const kp_project *project = &job->project;
    bool is_as_asked = false;
    KP_TRY(kp_store_declare_stream(job->session->store, project->stream, project->is_mutable,
                                   &is_as_asked, job->session->error));
    if (!is_as_asked) {
        return KP_FAIL(job->session->error, KP_ERROR_USAGE,
                       "%s: the stream '%s' has records and is %s, which can't change; choose a "
                       "new stream_id",
                       project->settings_file, project->stream,
                       project->is_mutable ? "immutable" : "mutable");
    }
    return KP_OK;
}

static bool warn_of_shared_summaries(const kp_view *view, const char *file, kp_notes *warnings) {
    for (const kp_view_rule *rule = view->rules; rule < view->rules + view->rule_count; rule++) {
        for (const kp_view_rule *earlier = view->rules; earlier < rule; earlier++) {
            if (earlier->rule_set_id == rule->rule_set_id &&
                strcmp(earlier->property, rule->property) == 0 &&
                !kp_notes_add(warnings,
                              "%s: the rules %s and %s are both on '%s', so on a mutable stream "
                              "they share one summary; drop one, or use an immutable stream",
                              file, earlier->constraint.check.name, rule->constraint.check.name,
                              rule->property)) {
                return false;
            }
        }
    }
    return true;
}

static kp_status add_result(deployment *job, const kp_workflow *workflow, const char *action) {
    kp_buffer json = {0};
    kp_buffer_add(&json, "{");
    kp_workflow_put(&json, workflow);
    kp_json_put_member(&json, "action", action);
    kp_buffer_add(&json, "}");
    const kp_workflow_result result = {kp_arena_take(&job->session->arena, &json), workflow->name,
                                       workflow->cron, workflow->next_run, .action = action};
    KP_TRY_ALLOC(result.json != NULL && KP_PUSH(job->results, result), job->session->error);
    return KP_OK;
}

static kp_status save(deployment *job, kp_workflow *workflow) {
    kp_session *session = job->session;
    const kp_workflow *twin = kp_workflow_named(&job->wanted, workflow->name);
    if (twin != NULL) {
        return KP_FAIL(
            session->error, KP_ERROR_USAGE,
            "%s and %s would both be the workflow %s; keep one view for each external_id",
            twin->file, workflow->file, workflow->name);
    }
    const kp_workflow *old = kp_workflow_named(&session->workflows, workflow->name);
    if (old != NULL && kp_string_equal(old->cron, workflow->cron)) {
        workflow->next_run = old->next_run; /* so that a deploy skips no run that is due */
    } else if (workflow->cron != NULL) {
        KP_TRY(kp_cron_next(workflow->cron, kp_session_now(session), &workflow->next_run,
                            session->error));
    }
    const bool is_unchanged =
        old != NULL && kp_string_equal(old->definition, workflow->definition) &&
        kp_string_equal(old->file, workflow->file) &&
        kp_string_equal(old->stream, workflow->stream) && old->is_mutable == workflow->is_mutable;
    KP_TRY_ALLOC(KP_PUSH(job->wanted, *workflow), session->error);
    KP_TRY(kp_store_save_workflow(session->store, workflow, session->error));
    return add_result(job, workflow,
                      old == NULL    ? "created"
                      : is_unchanged ? "unchanged"
                                     : "updated");
}

static kp_status deploy_view(deployment *job, const kp_view_file *file) {
    kp_session *session = job->session;
    const kp_reader reader = {file->path, &session->arena, session->error};
    kp_view view;
    KP_TRY(kp_view_read(&reader, file->yaml, session->store, &session->warnings, NULL, &view));
    KP_TRY_ALLOC(KP_PUSH(job->views, view), session->error);
    if (view.rule_count == 0) {
        KP_TRY_ALLOC(kp_notes_add(&session->warnings,
                                  "%s: no workflow, since none of its rule sets has a uniqueness "
                                  "constraint on a class called %s",
                                  file->path, view.external_id),
                     session->error);
        return KP_OK;
    }
    KP_TRY(kp_view_verify_indexes(&reader, &view, session->options.run));
    kp_workflow workflow = {
        .name = kp_arena_printf(&session->arena, "dq-%s-uniqueness", view.external_id),
        .view = view.external_id,
        .file = file->absolute_path,
        .definition = file->yaml,
        .stream = job->project.stream,
        .is_mutable = job->project.is_mutable,
        .cron = view.cron};
    KP_TRY_ALLOC(workflow.name != NULL &&
                     (!workflow.is_mutable ||
                      warn_of_shared_summaries(&view, file->path, &session->warnings)),
                 session->error);
    return save(job, &workflow);
}

static bool has_view(const deployment *job, kp_strings classes) {
    for (size_t index = 0; index < classes.count; index++) {
        for (size_t at = 0; at < job->views.count; at++) {
            if (strcmp(job->views.items[at].external_id, kp_local_name(classes.items[index])) ==
                0) {
                return true;
            }
        }
    }
    return false;
}

/* No run would ever tell that such a rule is broken. */
static kp_status refuse_strays(const deployment *job, const kp_view *view) {
    for (size_t index = 0; index < view->stray_count; index++) {
        const kp_constraint *rule = &view->strays[index];
        const kp_strings classes = rule->check.targets->classes;
        if (!has_view(job, classes)) {
            return KP_FAIL(job->session->error, KP_ERROR_USAGE,
                           "%s:%zu: the rule %s applies to no view; give its shape a "
                           "sh:targetClass called %s%s%s, or sh:deactivated true",
                           rule->file, rule->line, rule->check.name, view->external_id,
                           classes.count > 0 ? " rather than " : "",
                           classes.count > 0 ? kp_local_name(classes.items[0]) : "");
        }
    }
    return KP_OK;
}

static kp_status apply(deployment *job) {
    kp_session *session = job->session;
    job->wanted.count = 0;
    job->results.count = 0;
    job->views.count = 0;
    KP_TRY(kp_session_refresh(session));
    KP_TRY(declare_stream(job));
    for (size_t index = 0; index < job->project.rule_sets.count; index++) {
        KP_TRY(publish(session, &job->project.rule_sets.items[index]));
    }
    for (size_t index = 0; index < job->project.views.count; index++) {
        KP_TRY(deploy_view(job, &job->project.views.items[index]));
    }
    for (size_t index = 0; index < job->views.count; index++) {
        KP_TRY(refuse_strays(job, &job->views.items[index]));
    }
    for (size_t index = 0; index < session->workflows.count; index++) {
        kp_workflow old = session->workflows.items[index];
        if (kp_workflow_named(&job->wanted, old.name) == NULL) {
            old.next_run = 0;
            KP_TRY(kp_store_retire(session->store, &old, session->error));
            KP_TRY(add_result(job, &old, "retired"));
        }
    }
    return KP_OK;
}

static kp_status attempt(deployment *job, kp_store_mode mode, bool is_dry_run) {
    kp_session *session = job->session;
    kp_store_close(session->store);
    KP_TRY(kp_store_open(session->options.state, mode, &session->store, session->error));
    KP_TRY(kp_store_begin(session->store, session->error));
    const kp_status status = apply(job);
    if (is_dry_run) {
        kp_store_roll_back(session->store);
        return status;
    }
    return kp_store_end(session->store, status, session->error);
}

static kp_status deploy(deployment *job, const char *folder, bool is_dry_run) {
    kp_session *session = job->session;
    KP_TRY(kp_project_read(folder, &session->arena, &session->warnings, &job->project,
                           session->error));
    /* A first deploy is tried in memory, so that a refusal leaves no file. */
    KP_TRY(attempt(job, KP_STORE_IF_THERE, is_dry_run));
    if (kp_store_is_missing(session->store) && !is_dry_run) {
        KP_TRY(attempt(job, KP_STORE_CREATE, false));
    }
    kp_session_warn(session, &session->warnings);
    for (size_t index = 0; index < job->results.count; index++) {
        KP_TRY(kp_session_give_workflow(session, &job->results.items[index]));
    }
    return KP_OK;
}

kp_status kp_workflows_deploy(const kp_workflow_options *options, const char *folder,
                              bool is_dry_run, kp_error *error) {
    kp_session session;
    deployment job = {.session = &session};
    kp_status status = kp_session_begin(&session, options, error);
    if (status == KP_OK) {
        status = deploy(&job, folder, is_dry_run);
    }
    kp_project_free(&job.project);
    free(job.wanted.items);
    free(job.views.items);
    free(job.results.items);
    return kp_session_end(&session, status);
}
