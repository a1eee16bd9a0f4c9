/* The public API, as a program that links the shared library sees it. */
#include "folders.h"

#include <keyproof/arrow.h>
#include <keyproof/catalog.h>
#include <keyproof/discover.h>
#include <keyproof/keyproof.h>
#include <keyproof/results.h>
#include <keyproof/workflows.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

#define UNIQUE(field) "{\"rule\": \"unique\", \"fields\": [\"" field "\"]}"

typedef struct fixture {
    char folder[32];
    kp_suite *suite;
    kp_report *report;
    kp_error error;
    char *written;
} fixture;

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
}

static int set_up(void **state) {
    fixture *self = malloc(sizeof *self);
    assert_non_null(self);
    *self = (fixture){.folder = "/tmp/keyproof-api-XXXXXX"};
    *state = self;
    assert_non_null(mkdtemp(self->folder));
    assert_int_equal(chdir(self->folder), 0);
    write_file("orders.csv", "id,sku\n1,a\n2,b\n3,a\n");
    assert_int_equal(kp_suite_new(&self->suite, &self->error), KP_OK);
    return kp_suite_set_data(self->suite, "{\"path\": \"orders.csv\"}", &self->error) != KP_OK;
}

static int tear_down(void **state) {
    fixture *self = *state;
    kp_report_free(self->report);
    kp_suite_free(self->suite);
    free(self->written);
    const int failed = chdir("/") || !remove_folder(self->folder);
    free(self);
    return failed;
}

static void add(fixture *self, const char *check) {
    assert_int_equal(kp_suite_add_check(self->suite, check, &self->error), KP_OK);
}

static kp_outcome run(fixture *self, const kp_run_options *options) {
    kp_report_free(self->report);
    assert_int_equal(kp_suite_run(self->suite, options, &self->report, &self->error), KP_OK);
    return kp_report_outcome(self->report);
}

static const char *written(fixture *self, kp_format format) {
    size_t size = 0;
    free(self->written);
    FILE *stream = open_memstream(&self->written, &size);
    assert_non_null(stream);
    assert_int_equal(kp_report_write(self->report, format, 0, stream, &self->error), KP_OK);
    assert_int_equal(fclose(stream), 0);
    return self->written;
}

static void a_unique_key_passes(void **state) {
    fixture *self = *state;
    add(self, UNIQUE("id"));
    assert_int_equal(run(self, NULL), KP_OUTCOME_PASSED);
    assert_null(kp_report_error(self->report, 0));
}

static void a_repeated_key_fails_in_both_formats(void **state) {
    fixture *self = *state;
    const char *message = "For the field 'sku', 66.667% of 3 records (2) contain duplicate values";
    add(self, UNIQUE("sku"));
    assert_int_equal(run(self, NULL), KP_OUTCOME_FAILED);
    assert_non_null(strstr(written(self, KP_FORMAT_TEXT), message));
    assert_non_null(strstr(written(self, KP_FORMAT_JSON), message));
}

static uint64_t figure(const kp_result *result, kp_figure wanted) {
    uint64_t value = 0;
    assert_true(kp_result_figure(result, wanted, &value));
    return value;
}

static void assert_cell(kp_cell cell, const char *name, const char *text) {
    assert_string_equal(cell.name, name);
    assert_int_equal(cell.size, strlen(text));
    assert_memory_equal(cell.text, text, cell.size);
}

static void a_result_gives_its_check_and_its_groups(void **state) {
    fixture *self = *state;
    add(self, "{\"rule\": \"unique\", \"fields\": [\"sku\"], \"coverage\": 0.95, \"filter\": \"id "
              "> 0\"}");
    assert_int_equal(run(self, NULL), KP_OUTCOME_FAILED);
    const kp_result *result = kp_report_result(self->report, 0);
    assert_null(kp_report_result(self->report, 1));
    assert_string_equal(kp_result_name(result), "unique:sku");
    assert_string_equal(kp_result_rule(result), "unique");
    assert_string_equal(kp_result_container(result), "orders");
    assert_string_equal(kp_result_field(result, 0), "sku");
    assert_null(kp_result_field(result, 1));
    assert_string_equal(kp_result_filter(result), "id > 0");
    assert_false(kp_result_only_warns(result));
    uint64_t share[2];
    assert_true(kp_result_coverage(result, &share[0], &share[1]));
    assert_int_equal(share[0], 95);
    assert_int_equal(share[1], 100);

    assert_int_equal(kp_result_verdict(result), KP_VERDICT_FAILED);
    assert_non_null(strstr(kp_result_message(result), "66.667% of 3 records"));
    assert_int_equal(figure(result, KP_FIGURE_RECORDS), 3);
    assert_int_equal(figure(result, KP_FIGURE_ANOMALOUS_RECORDS), 2);
    assert_int_equal(figure(result, KP_FIGURE_DUPLICATE_GROUPS), 1);
    assert_false(kp_result_figure(result, KP_FIGURE_DISTINCT_COUNT, share));
    assert_false(kp_result_figure(result, (kp_figure)1000, share));

    const kp_group *group = kp_result_group(result, 0);
    kp_cell cell;
    size_t column = 1;
    assert_null(kp_result_group(result, 1));
    assert_int_equal(kp_group_size(group), 2);
    assert_true(kp_group_key(result, group, 0, &cell));
    assert_cell(cell, "sku", "a");
    assert_false(kp_group_key(result, group, 1, &cell));
    assert_false(kp_group_differing(group, 1, &column));
    assert_true(kp_group_differing(group, 0, &column));
    assert_string_equal(kp_result_column(result, column), "id");
    assert_null(kp_group_uncompared(group, 0));

    const kp_row *row = kp_group_row(group, 1);
    assert_null(kp_group_row(group, 2));
    assert_string_equal(kp_row_path(row), "orders.csv");
    assert_int_equal(kp_row_number(row), 3);
    assert_int_equal(kp_row_line(row), 4);
    assert_true(kp_row_cell(result, row, column, &cell));
    assert_cell(cell, "id", "3");
    assert_false(kp_row_cell(result, row, 2, &cell));
    assert_false(kp_row_key(result, row, 0, &cell));
    assert_false(kp_row_locator(row, 0, &cell));
}

static void each_rule_gives_its_own_findings_and_an_error_none(void **state) {
    fixture *self = *state;
    write_file("orders.csv", "id,sku\n1,\n2, b\n");
    add(self, "{\"rule\": \"notNull\", \"fields\": [\"sku\"]}");
    add(self, "{\"rule\": \"distinctCount\", \"fields\": [\"sku\"], \"properties\": "
              "{\"comparison\": \"lte\", \"value\": 5}}");
    add(self, UNIQUE("colour"));
    assert_int_equal(run(self, NULL), KP_OUTCOME_ERROR);
    const kp_result *result = kp_report_result(self->report, 0);
    const kp_row *row = kp_result_row(result, 0);
    kp_cell cell;
    assert_null(kp_result_row(result, 1));
    assert_string_equal(kp_row_message(row), "The field 'sku' is null");
    assert_true(kp_row_key(result, row, 0, &cell));
    assert_null(cell.text);

    result = kp_report_result(self->report, 1);
    assert_string_equal(kp_result_comparison(result), "lte");
    assert_int_equal(figure(result, KP_FIGURE_THRESHOLD), 5);
    assert_int_equal(figure(result, KP_FIGURE_DISTINCT_COUNT), 1);
    assert_true(kp_result_is_exact(result));
    assert_non_null(strstr(kp_result_warning(result, 0), "outer spaces"));
    assert_string_equal(kp_result_warning(result, 0), kp_report_warning(self->report, 0));
    assert_null(kp_result_warning(result, 1));

    result = kp_report_result(self->report, 2);
    uint64_t records = 1;
    assert_int_equal(kp_result_verdict(result), KP_VERDICT_ERROR);
    assert_false(kp_result_is_unread(result));
    assert_false(kp_result_figure(result, KP_FIGURE_RECORDS, &records));
    assert_int_equal(records, 0);
    assert_null(kp_report_skipped(self->report, 0));
}

static void a_baseline_has_its_figures(void **state) {
    fixture *self = *state;
    add(self, UNIQUE("sku"));
    kp_run_options options = KP_RUN_OPTIONS_INIT;
    options.write_baseline = "known.jsonl";
    (void)run(self, &options);
    assert_int_equal(kp_report_written_baseline(self->report)->groups, 1);
    write_file("orders.csv", "id,sku\n1,a\n2,a\n3,a\n");
    options.baseline = options.write_baseline;
    options.write_baseline = NULL;
    assert_int_equal(run(self, &options), KP_OUTCOME_FAILED);
    const kp_result *result = kp_report_result(self->report, 0);
    assert_null(kp_report_written_baseline(self->report));
    assert_int_equal(figure(result, KP_FIGURE_NEW_GROUPS), 1);
    assert_int_equal(figure(result, KP_FIGURE_NEW_RECORDS), 3);
    assert_int_equal(figure(result, KP_FIGURE_FIXED_GROUPS), 0);
    assert_int_equal(kp_group_known_size(kp_result_group(result, 0)), 2);
}

enum { TRAIL_SIZE = 1000 };

/* Notes each event, and ends the walk at a check's `message`. */
static bool note_event(void *trail, kp_event event, const kp_cell *value) {
    const size_t used = strlen(trail);
    (void)snprintf((char *)trail + used, TRAIL_SIZE - used, "%s%c%.*s ",
                   value->name != NULL ? value->name : "", "{[;$#?!"[event], (int)value -> size,
                   value -> size > 0 ? value -> text : "");
    return value->name == NULL || strcmp(value->name, "message") != 0;
}

static void a_walk_gives_the_keys_of_the_json_until_it_is_ended(void **state) {
    fixture *self = *state;
    char trail[TRAIL_SIZE] = "";
    add(self, UNIQUE("id"));
    assert_int_equal(run(self, NULL), KP_OUTCOME_PASSED);
    assert_int_equal(
        kp_result_walk(kp_report_result(self->report, 0), 0, note_event, trail, &self->error),
        KP_ERROR_CANCELLED);
    assert_string_equal(trail, "{ name$unique:id rule$unique container$orders fields[ $id ; "
                               "filter!null coverage#1 severity$error result$passed message!null ");
}

static void a_discovery_gives_its_keys(void **state) {
    fixture *self = *state;
    kp_discovery *found = NULL;
    char trail[TRAIL_SIZE] = "";
    assert_int_equal(
        kp_discovery_run("{\"path\": \"orders.csv\"}", "{}", NULL, &found, &self->error), KP_OK);
    assert_string_equal(kp_discovery_summarize(found)->container, "orders");
    assert_int_equal(kp_discovery_summarize(found)->records, 3);
    assert_int_equal(kp_discovery_key(found, 0)->field_count, 1);
    assert_string_equal(kp_discovery_key(found, 0)->fields[0], "id");
    assert_null(kp_discovery_key(found, 1));
    assert_null(kp_discovery_warning(found, 0));
    assert_int_equal(kp_discovery_walk(found, note_event, trail, &self->error), KP_OK);
    assert_non_null(strstr(trail, "max_fields#3 complete?true keys[ { fields[ $id ; "));
    assert_int_equal(kp_discovery_write(found, KP_FORMAT_HTML, stdout, &self->error),
                     KP_ERROR_USAGE);
    kp_discovery_free(found);
    assert_int_equal(kp_discovery_run_arrow(self->suite, "{}", NULL, &found, &self->error),
                     KP_ERROR_USAGE);
}

static void each_run_reads_the_data_afresh(void **state) {
    fixture *self = *state;
    add(self, UNIQUE("sku"));
    assert_int_equal(run(self, NULL), KP_OUTCOME_FAILED);
    write_file("orders.csv", "id,sku\n1,a\n2,b\n");
    assert_int_equal(run(self, NULL), KP_OUTCOME_PASSED);
}

static void an_unknown_field_is_in_the_report_not_the_status(void **state) {
    fixture *self = *state;
    add(self, UNIQUE("colour"));
    assert_int_equal(run(self, NULL), KP_OUTCOME_ERROR);
    assert_non_null(strstr(kp_report_error(self->report, 0), "colour"));
    assert_null(kp_report_error(self->report, 1));
}

static void a_refused_check_leaves_the_suite_usable(void **state) {
    fixture *self = *state;
    const char *check = "{\"rule\": \"odd\", \"fields\": [\"id\"]}";
    assert_int_equal(kp_suite_add_check(self->suite, check, &self->error), KP_ERROR_USAGE);
    assert_int_equal(self->error.status, KP_ERROR_USAGE);
    assert_non_null(strstr(self->error.message, "odd"));
    add(self, UNIQUE("id"));
    assert_int_equal(run(self, NULL), KP_OUTCOME_PASSED);
}

static void a_check_file_is_run_and_its_report_saved(void **state) {
    fixture *self = *state;
    write_file("checks.yaml", "- {name: by-id, rule: unique, fields: [id]}\n"
                              "- {name: by-sku, rule: unique, fields: [sku]}\n");
    assert_int_equal(kp_suite_add_file(self->suite, "checks.yaml", &self->error), KP_OK);
    kp_run_options options = KP_RUN_OPTIONS_INIT;
    options.only = (const char *const[]){"by-id", NULL};
    assert_int_equal(run(self, &options), KP_OUTCOME_PASSED);

    assert_int_equal(kp_report_save(self->report, KP_FORMAT_JSON, "out.json", &self->error), KP_OK);
    char saved[4096] = {0};
    FILE *file = fopen("out.json", "r");
    assert_non_null(file);
    assert_true(fread(saved, 1, sizeof saved - 1, file) > 0);
    assert_int_equal(fclose(file), 0);
    assert_string_equal(saved, written(self, KP_FORMAT_JSON));
    assert_int_equal(unlink("checks.yaml") || unlink("out.json"), 0);
}

static bool cancel(void *calls, const char *step, double fraction) {
    (void)step;
    (void)fraction;
    ++*(int *)calls;
    return false;
}

static void progress_can_cancel_a_run(void **state) {
    fixture *self = *state;
    int calls = 0;
    kp_run_options options = KP_RUN_OPTIONS_INIT;
    options.progress = cancel;
    options.progress_context = &calls;
    add(self, UNIQUE("id"));
    assert_int_equal(kp_suite_run(self->suite, &options, &self->report, &self->error),
                     KP_ERROR_CANCELLED);
    assert_true(calls > 0);
}

static bool count_result(void *count, const char *json) {
    ++*(int *)count;
    return json[0] == '{';
}

static bool count_failed(void *count, const kp_workflow_result *result) {
    assert_string_equal(result->name, "dq-Order-uniqueness");
    *(int *)count += strcmp(result->last_outcome, "failed") == 0 ? 10 : 0;
    return true;
}

static void a_workflow_is_deployed_run_and_read(void **state) {
    fixture *self = *state;
    assert_int_equal(mkdir("views", 0700) | mkdir("rulesets", 0700), 0);
    write_file("rulesets/r.RuleSetVersion.yaml", "{ruleSetExternalId: r, version: 1}");
    write_file("rulesets/r.ttl", "[] <http://www.w3.org/ns/shacl#targetClass> <urn:Order> ;"
                                 "   <http://purl.org/cognite/dqs#unique> 'sku' .");
    write_file("views/v.yaml", "view: {space: s, external_id: Order, version: 1}\n"
                               "source: {path: ../orders.csv}\n"
                               "instance: {external_id: id}\n"
                               "indexes: [sku]\n"
                               "shacl_rules: {ruleset_references: {externalId: r, version: 1}}");
    int results = 0;
    kp_outcome outcome = KP_OUTCOME_ERROR;
    kp_workflow_options options = KP_WORKFLOW_OPTIONS_INIT;
    options.now = 1;
    assert_int_equal(kp_workflows_deploy(&options, ".", false, &self->error), KP_OK);
    assert_int_equal(kp_workflows_run_due(NULL, &outcome, &self->error), KP_OK);
    assert_int_equal(outcome, KP_OUTCOME_FAILED);
    assert_int_equal(kp_workflows_run(NULL, "gone", NULL, &outcome, &self->error), KP_OK);
    assert_int_equal(outcome, KP_OUTCOME_ERROR);
    assert_int_equal(kp_workflows_check(NULL, "dq-Order-uniqueness", &self->report, &self->error),
                     KP_OK);
    assert_int_equal(kp_report_outcome(self->report), KP_OUTCOME_FAILED);
    options.on_result = count_result;
    options.context = &results;
    assert_int_equal(kp_workflows_list(&options, &self->error), KP_OK);
    assert_int_equal(kp_workflows_records(&options, NULL, &self->error), KP_OK);
    assert_int_equal(results, 1 + 2);
    options.on_workflow = count_failed;
    assert_int_equal(kp_workflows_list(&options, &self->error), KP_OK);
    assert_int_equal(results, 1 + 2 + 10);
    options.size = offsetof(kp_workflow_options, on_workflow); /* as an earlier header has it */
    assert_int_equal(kp_workflows_list(&options, &self->error), KP_OK);
    assert_int_equal(results, 1 + 2 + 10 + 1);
}

static void a_suite_is_verified_without_a_verdict(void **state) {
    fixture *self = *state;
    assert_int_equal(kp_suite_add_check(self->suite, UNIQUE("sku"), &self->error), KP_OK);
    assert_int_equal(kp_suite_verify(self->suite, NULL, &self->error), KP_OK);
    assert_int_equal(kp_suite_add_check(self->suite, UNIQUE("skew"), &self->error), KP_OK);
    assert_int_equal(kp_suite_verify(self->suite, NULL, &self->error), KP_ERROR_USAGE);
    assert_non_null(strstr(self->error.message, "no field 'skew'"));
}

static void data_outside_the_roots_is_not_read(void **state) {
    fixture *self = *state;
    assert_int_equal(mkdir("root", 0700), 0);
    assert_int_equal(symlink("../orders.csv", "root/link.csv"), 0);
    assert_int_equal(kp_suite_add_check(self->suite, UNIQUE("id"), &self->error), KP_OK);
    kp_run_options options = KP_RUN_OPTIONS_INIT;
    options.roots = (const char *[]){"root", NULL};
    const char *const ways[] = {"{\"path\": \"root\"}", "{\"path\": \"root/../*.csv\"}",
                                "{\"path\": \"-\"}"};
    for (size_t index = 0; index < sizeof ways / sizeof *ways; index++) {
        assert_int_equal(kp_suite_set_data(self->suite, ways[index], &self->error), KP_OK);
        assert_int_equal(kp_suite_verify(self->suite, &options, &self->error), KP_ERROR_USAGE);
        assert_non_null(strstr(self->error.message, "outside the data roots"));
    }
    assert_int_equal(kp_suite_set_data(self->suite, "{\"path\": \"root/*\"}", &self->error), KP_OK);
    assert_int_equal(kp_suite_verify(self->suite, &options, &self->error), KP_ERROR_SYSTEM);
}

static bool keep_first(void *kept, const char *json) {
    (void)snprintf(kept, 100, "%s", json);
    return false;
}

static void the_catalog_lists_tables_and_fields(void **state) {
    fixture *self = *state;
    char first[100];
    assert_int_equal(kp_catalog_tables("{\"path\": \".\"}", NULL, keep_first, first, &self->error),
                     KP_ERROR_CANCELLED);
    assert_string_equal(first,
                        "{\"name\": \"orders\", \"container\": {\"path\": \"./orders.csv\"}}");
    assert_int_equal(
        kp_catalog_fields("{\"path\": \"orders.csv\"}", NULL, keep_first, first, &self->error),
        KP_ERROR_CANCELLED);
    assert_string_equal(first, "{\"name\": \"id\", \"type\": \"string\"}");
}

/* As the Arrow C stream interface lays it out. */
struct ArrowArrayStream {
    void (*getters[3])(void);
    void (*release)(struct ArrowArrayStream *self);
    void *owner;
};

static void failed_rows_are_a_stream_that_can_be_checked(void **state) {
    fixture *self = *state;
    add(self, UNIQUE("sku"));
    struct ArrowArrayStream rows;
    assert_int_equal(kp_suite_failed_rows(self->suite, NULL, "order", &rows, &self->error),
                     KP_ERROR_USAGE);
    assert_int_equal(kp_suite_failed_rows(self->suite, NULL, "orders", &rows, &self->error), KP_OK);
    assert_int_equal(kp_suite_set_arrow(self->suite, "failed", &rows, NULL, &self->error), KP_OK);
    assert_null(rows.release);
    assert_int_equal(run(self, NULL), KP_OUTCOME_FAILED);
    assert_non_null(strstr(written(self, KP_FORMAT_TEXT), "100.000% of 2 records (2)"));
    assert_int_equal(kp_suite_set_arrow(self->suite, "again", &rows, NULL, &self->error),
                     KP_ERROR_USAGE);
}

static void a_stream_may_be_history_and_a_target(void **state) {
    fixture *self = *state;
    add(self, UNIQUE("sku"));
    struct ArrowArrayStream rows;
    assert_int_equal(kp_suite_failed_rows(self->suite, NULL, "orders", &rows, &self->error), KP_OK);
    assert_int_equal(kp_suite_add_arrow(self->suite, "old", &rows, NULL, &self->error), KP_OK);
    add(self, "{\"rule\": \"unique\", \"fields\": [\"id\"], \"against\": \"old\"}");
    add(self,
        "{\"rule\": \"existsIn\", \"fields\": [\"id\"], \"references\": {\"container\": \"old\"}}");
    assert_int_equal(run(self, NULL), KP_OUTCOME_FAILED);
    const kp_result *clashes = kp_report_result(self->report, 1);
    assert_string_equal(kp_result_history(clashes, 0), "old");
    assert_int_equal(figure(clashes, KP_FIGURE_CLASHING_RECORDS), 2);
    const kp_group *group = kp_result_group(clashes, 0);
    assert_int_equal(kp_group_history_size(group), 1);
    assert_true(kp_row_is_history(kp_group_row(group, 0)) !=
                kp_row_is_history(kp_group_row(group, 1)));
    const kp_result *missing = kp_report_result(self->report, 2);
    assert_string_equal(kp_result_target(missing), "old");
    assert_string_equal(kp_result_target_field(missing, 0), "id");
    assert_int_equal(figure(missing, KP_FIGURE_MISSING_KEYS), 1);
}

static void the_version_has_three_numbers(void **state) {
    (void)state;
    const char *version = kp_version();
    assert_int_equal(strspn(version, "0123456789."), strlen(version));
    assert_ptr_not_equal(strchr(version, '.'), strrchr(version, '.'));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_unique_key_passes),
        TEST(a_repeated_key_fails_in_both_formats),
        TEST(a_result_gives_its_check_and_its_groups),
        TEST(each_rule_gives_its_own_findings_and_an_error_none),
        TEST(a_baseline_has_its_figures),
        TEST(a_walk_gives_the_keys_of_the_json_until_it_is_ended),
        TEST(a_discovery_gives_its_keys),
        TEST(each_run_reads_the_data_afresh),
        TEST(an_unknown_field_is_in_the_report_not_the_status),
        TEST(a_refused_check_leaves_the_suite_usable),
        TEST(a_check_file_is_run_and_its_report_saved),
        TEST(progress_can_cancel_a_run),
        TEST(a_workflow_is_deployed_run_and_read),
        TEST(a_suite_is_verified_without_a_verdict),
        TEST(data_outside_the_roots_is_not_read),
        TEST(the_catalog_lists_tables_and_fields),
        TEST(failed_rows_are_a_stream_that_can_be_checked),
        TEST(a_stream_may_be_history_and_a_target),
        cmocka_unit_test(the_version_has_three_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
