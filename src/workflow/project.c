#include "workflow/project.h"

#include "io/file_text.h"
#include "io/folder.h"
#include "model/paths.h"
#include "workflow/view.h"

#include <errno.h>
#include <unistd.h>

static bool is_absent(const char *path) {
    return access(path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

static kp_status read_yaml(const kp_reader *reader, const char **yaml) {
    kp_text text;
    KP_TRY(
        kp_file_text(reader->file, KP_LARGEST_DEFINITION_MB, reader->arena, &text, reader->error));
    *yaml = text.data;
    if (strlen(text.data) < text.size) {
        return KP_FAIL(reader->error, KP_ERROR_USAGE,
                       "%s has a zero byte; save the file as UTF-8 text", reader->file);
    }
    return KP_OK;
}

static kp_status read_settings(const kp_reader *reader, kp_notes *warnings, kp_project *project) {
    static const char *keys[] = {"records"};
    static const char *record_keys[] = {"stream_id", "mutable"};
    if (is_absent(reader->file)) {
        return KP_OK;
    }
    const char *yaml = NULL;
    const kp_node *root = NULL;
    KP_TRY(read_yaml(reader, &yaml));
    KP_TRY(kp_project_file_parse(reader, yaml, (kp_strings){keys, 1}, warnings, &root));
    const kp_node *records = kp_node_get(root, "records");
    KP_TRY(kp_warn_of_slips(reader, records, (kp_strings){record_keys, 2}, warnings));
    KP_TRY(kp_node_name(reader, kp_node_get(records, "stream_id"), &project->stream));
    return kp_node_flag(reader, kp_node_get(records, "mutable"), &project->is_mutable);
}

static bool may_be_rule_set(const char *name, bool is_folder) {
    return name[0] != '.' && (is_folder || kp_is_rule_set_file(name));
}

/* Links are not resolved, so that a link to the current release keeps its meaning. */
static const char *absolute(const char *path, kp_arena *arena) {
    char *here = path[0] != '/' ? getcwd(NULL, 0) : NULL;
    const char *whole = path[0] == '/' ? path
                        : here != NULL ? kp_arena_printf(arena, "%s/%s", here, path)
                                       : NULL;
    free(here);
    return whole;
}

static kp_status add_view(const kp_reader *reader, kp_project *project) {
    kp_view_file view = {reader->file, absolute(reader->file, reader->arena), NULL};
    KP_TRY(read_yaml(reader, &view.yaml));
    KP_TRY_ALLOC(view.absolute_path != NULL && KP_PUSH(project->views, view), reader->error);
    return KP_OK;
}

static kp_status add_folder(const kp_reader *folder, kp_entry_filter wanted, kp_project *project) {
    kp_paths files = {0};
    kp_status status =
        is_absent(folder->file)
            ? KP_OK
            : kp_folder_list(folder->file, wanted, NULL, folder->arena, &files, folder->error);
    for (size_t index = 0; status == KP_OK && index < files.count; index++) {
        const kp_reader file = {files.items[index], folder->arena, folder->error};
        status = wanted == kp_may_hold_yaml
                     ? add_view(&file, project)
                     : kp_rule_sets_read(file.file, file.arena, &project->rule_sets, file.error);
    }
    free((void *)files.items);
    return status;
}

static const char *within(const char *folder, const char *name, kp_arena *arena) {
    return strcmp(folder, ".") == 0 ? name
                                    : kp_arena_printf(arena, "%s%s%s", folder,
                                                      kp_ends_with(folder, "/") ? "" : "/", name);
}

kp_status kp_project_read(const char *folder, kp_arena *arena, kp_notes *warnings,
                          kp_project *project, kp_error *error) {
    *project = (kp_project){.settings_file = within(folder, "settings.yaml", arena),
                            .stream = "validation"};
    const char *views = within(folder, "views", arena);
    const char *rule_sets = within(folder, "rulesets", arena);
    KP_TRY_ALLOC(project->settings_file != NULL && views != NULL && rule_sets != NULL, error);
    /* Deploying the wrong folder would retire every workflow. */
    if (folder[0] == '\0' || (is_absent(views) && is_absent(rule_sets))) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "'%s' is not a project; name the folder that holds views/ and rulesets/",
                       folder);
    }
    KP_TRY(read_settings(&(kp_reader){project->settings_file, arena, error}, warnings, project));
    KP_TRY(add_folder(&(kp_reader){rule_sets, arena, error}, may_be_rule_set, project));
    return add_folder(&(kp_reader){views, arena, error}, kp_may_hold_yaml, project);
}

void kp_project_free(kp_project *project) {
    free(project->rule_sets.items);
    free(project->views.items);
}
