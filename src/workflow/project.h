/* The files of a project's folder: settings.yaml, rulesets/ and views/. */
#ifndef KP_WORKFLOW_PROJECT_H
#define KP_WORKFLOW_PROJECT_H

#include "model/rule_set.h"

typedef struct kp_view_file {
    const char *path;
    const char *absolute_path;
    const char *yaml;
} kp_view_file;

typedef struct kp_project {
    const char *settings_file;
    const char *stream;
    bool is_mutable;
    kp_rule_sets rule_sets;
    KP_VECTOR(kp_view_file) views;
} kp_project;

/* Free the project even after a failure. */
KP_MUST_CHECK kp_status kp_project_read(const char *folder, kp_arena *arena, kp_notes *warnings,
                                        kp_project *project, kp_error *error);

void kp_project_free(kp_project *project);

#endif
