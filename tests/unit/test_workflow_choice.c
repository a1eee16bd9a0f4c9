/* `only` in kp_workflows_check, which the command doesn't offer. */
#include "model/result.h"

#include <keyproof/workflows.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* It needs the headers above. */
#include <cmocka.h>

static const char *const files[][2] = {
    {"pumps.csv", "externalId,serial,tag\np0,a,x\np1,a,y\n"},
    {"rulesets/rules.RuleSetVersion.yaml", "{ruleSetExternalId: rules, version: '1'}"},
    {"rulesets/rules.ttl", "<urn:Keys> <http://www.w3.org/ns/shacl#targetClass> <urn:Pump> ;\n"
                           "<http://purl.org/cognite/dqs#unique> 'serial', 'tag' ."},
    {"views/pump.yaml", "view: {space: plant, external_id: Pump, version: v1}\n"
                        "source: {path: ../pumps.csv}\nindexes: [serial, tag]\n"
                        "shacl_rules: {ruleset_references: [{externalId: rules, version: '1'}]}"}};

static void expect(const char *label, kp_status status, size_t count, kp_outcome outcome) {
    kp_run_options run = KP_RUN_OPTIONS_INIT;
    run.only = (const char *const[]){label, NULL};
    const kp_workflow_options options = {.size = sizeof options, .state = "state.db", .run = &run};
    kp_report *report = NULL;
    kp_error error;
    assert_int_equal(kp_workflows_check(&options, "dq-Pump-uniqueness", &report, &error), status);
    assert_int_equal(report != NULL ? report->results.count : 0, count);
    assert_int_equal(report != NULL ? kp_report_outcome(report) : KP_OUTCOME_ERROR, outcome);
    kp_report_free(report);
}

static void only_picks_rules_by_id_or_class(void **state) {
    (void)state;
    char folder[] = "/tmp/keyproof-choice-XXXXXX";
    assert_non_null(mkdtemp(folder));
    assert_int_equal(chdir(folder) + mkdir("rulesets", 0700) + mkdir("views", 0700), 0);
    for (size_t index = 0; index < KP_COUNT(files); index++) {
        FILE *file = fopen(files[index][0], "we");
        assert_true(file != NULL && fputs(files[index][1], file) >= 0 && fclose(file) == 0);
    }
    kp_error error;
    const kp_workflow_options options = {.size = sizeof options, .state = "state.db"};
    assert_int_equal(kp_workflows_deploy(&options, ".", false, &error), KP_OK);

    expect("unique_tag", KP_OK, 1, KP_OUTCOME_PASSED);
    expect("unique_serial", KP_OK, 1, KP_OUTCOME_FAILED);
    expect("Pump", KP_OK, 2, KP_OUTCOME_FAILED);
    expect("unique_site", KP_ERROR_USAGE, 0, KP_OUTCOME_ERROR);

    for (size_t index = 0; index < KP_COUNT(files); index++) {
        assert_int_equal(remove(files[index][0]), 0);
    }
    assert_int_equal(remove("rulesets") + remove("views") + remove("state.db") + remove(folder), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_picks_rules_by_id_or_class)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
