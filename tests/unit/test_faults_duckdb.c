/* Fails the Nth allocation, read or write of a run, for every N. The linker sends the library's own
 * calls here. Each run must end in an error, or else give just what an undisturbed one does. */
#include "expr/subquery/duckdb/database.h"
#include "folders.h"
#include "io/file_text.h"

#include <errno.h>
#include <isa-l/crc.h>
#include <keyproof/workflows.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

static atomic_long calls_until_fault; /* 0 or less: none is to come */

static bool fails(int cause) {
    const bool is_due = atomic_fetch_sub(&calls_until_fault, 1) == 1;
    errno = is_due ? cause : errno;
    return is_due;
}

/* NOLINTBEGIN(bugprone-*,cert-*,performance-no-int-to-ptr,readability-*): the linker's names */
#define WRAP(type, name, parameters, arguments, cause, failure)  \
    type __real_##name parameters;                               \
    type __wrap_##name parameters;                               \
    type __wrap_##name parameters {                              \
        return fails(cause) ? failure : __real_##name arguments; \
    }

/* clang-format off */
WRAP(void *, malloc, (size_t size), (size), ENOMEM, NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), ENOMEM, NULL)
WRAP(void *, reallocarray, (void *old, size_t count, size_t size), (old, count, size), ENOMEM, NULL)
WRAP(void *, aligned_alloc, (size_t unit, size_t size), (unit, size), ENOMEM, NULL)
WRAP(char *, strdup, (const char *text), (text), ENOMEM, NULL)
WRAP(int, vasprintf, (char **out, const char *format, va_list list), (out, format, list), ENOMEM, -1)
WRAP(void *, mmap, (void *at, size_t size, int access, int flags, int file, off_t offset),
     (at, size, access, flags, file, offset), ENOMEM, MAP_FAILED)
WRAP(ssize_t, write, (int file, const void *bytes, size_t size), (file, bytes, size), ENOSPC, -1)
WRAP(ssize_t, pread, (int file, void *bytes, size_t size, off_t at), (file, bytes, size, at), EIO, -1)
/* clang-format on */
/* NOLINTEND(bugprone-*,cert-*,performance-no-int-to-ptr,readability-*) */

/* Past this many calls, the sweep takes ever longer steps: they are then a loop's. */
enum { CALLS_SWEPT = 1500 };

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
}

static kp_text text_in(const char *path, kp_arena *arena) {
    kp_error error;
    kp_text text;
    assert_int_equal(kp_file_text(path, 0, arena, &text, &error), KP_OK);
    return text;
}

static void make_data(const char *sql) {
    kp_error error;
    kp_database database = {0};
    assert_int_equal(kp_database_open(&database, 1, (size_t)1 << 30, &error), KP_OK);
    assert_int_equal(kp_database_run(&database, sql, &error), KP_OK);
    kp_database_close(&database);
}

/* False for an error. It writes report.json, and maybe `rows`. */
typedef bool (*scenario)(const char *rows);

static bool run_with(kp_run_options options) {
    options.threads = 1;
    options.memory_limit = 1 << 20;
    options.temp_dir = ".";
    kp_error error;
    kp_suite *suite = NULL;
    kp_report *report = NULL;
    const bool is_done = kp_suite_new(&suite, &error) == KP_OK &&
                         kp_suite_add_file(suite, "checks.yaml", &error) == KP_OK &&
                         kp_suite_run(suite, &options, &report, &error) == KP_OK &&
                         kp_report_outcome(report) != KP_OUTCOME_ERROR &&
                         kp_report_save(report, KP_FORMAT_JSON, "report.json", &error) == KP_OK;
    kp_report_free(report);
    kp_suite_free(suite);
    return is_done;
}

static bool run_checks(const char *rows) {
    kp_run_options options = KP_RUN_OPTIONS_INIT;
    options.failed_rows = rows;
    return run_with(options);
}

/* Doing without an index, or without history's cells, costs only a warning. */
static bool is_report(const char *report, const char *wanted) {
    return strcmp(report, wanted) == 0 || strstr(report, "not its index") != NULL ||
           strstr(report, "not brought up to date") != NULL ||
           strstr(report, "leave out history's cells") != NULL;
}

static void sweep(scenario run, const char *rows) {
    kp_arena kept = {0};
    write_file(rows, "old");
    assert_true(run(rows));
    const char *wanted_report = text_in("report.json", &kept).data;
    const kp_text wanted_rows = text_in(rows, &kept);
    bool has_failed = true;
    for (long call = 1; has_failed; call += call < CALLS_SWEPT ? 1 : call / 50) {
        write_file("report.json", "old");
        write_file(rows, "old");
        calls_until_fault = call;
        const bool is_done = run(rows);
        has_failed = atomic_exchange(&calls_until_fault, 0) <= 0;
        kp_arena arena = {0};
        const char *report = text_in("report.json", &arena).data;
        const kp_text written = text_in(rows, &arena);
        if ((!is_done && !has_failed) || !is_report(report, is_done ? wanted_report : "old") ||
            (!kp_text_equal(written, wanted_rows) &&
             (is_done || strcmp(written.data, "old") != 0))) {
            fail_msg("call %ld gave %s", call, report);
        }
        kp_arena_free(&arena);
    }
    kp_arena_free(&kept);
}

#define CHECKS_ON(path)                                                           \
    "containers: {t: {path: " path "}}\nchecks:\n"                                \
    "- {rule: unique, container: t, fields: [k, n], normalize: [casefold]}\n"     \
    "- {rule: notNull, container: t, fields: [n], filter: \"upper(k) <> 'B'\"}\n" \
    "- {rule: distinctCount, container: t, fields: [k], properties: {comparison: eq, value: 2}}\n"
#define FEW_ROWS "(FROM (VALUES ('a', 1), ('A', 1), ('b', NULL), ('c', NULL)) t(k, n))"

static void packed_csv_in_partitions(void **state) {
    (void)state;
    assert_int_equal(mkdir("day=1", 0700), 0);
    make_data("COPY " FEW_ROWS " TO 'day=1/t.csv.gz'");
    write_file("checks.yaml", CHECKS_ON("day=1"));
    sweep(run_checks, "rows.jsonl");
}

static void csv_that_spills(void **state) {
    (void)state;
    make_data(
        "COPY (SELECT CASE WHEN i % 4 = 0 THEN i % 5000 ELSE i END AS k FROM range(44000) t(i)) "
        "TO 'big.csv'");
    write_file("checks.yaml", "containers: {t: {path: big.csv}}\n"
                              "checks: [{rule: unique, container: t, fields: [k]}]");
    sweep(run_checks, "rows.csv");
}

static void parquet(void **state) {
    (void)state;
    make_data("COPY (SELECT *, [{'m': map([k], [n])}] AS nested, 1.5::DECIMAL(30, 2) AS wide, "
              "{'a': [k]}::VARIANT AS any_value FROM " FEW_ROWS ") TO 't.parquet'");
    write_file("checks.yaml", CHECKS_ON("t.parquet"));
    sweep(run_checks, "rows.parquet");
}

static void add_number(kp_buffer *out, size_t number, size_t size) {
    kp_buffer_append(out, &number, size);
}

/* With one member, which is stored as it is. */
static void write_zip(const char *path, const char *name, kp_text content) {
    kp_buffer entry = {0};
    kp_buffer_append(&entry, (char[10]){20}, 10);
    add_number(&entry, crc32_gzip_refl(0, (const uint8_t *)content.data, content.size), 4);
    add_number(&entry, content.size << 32 | content.size, 8);
    add_number(&entry, strlen(name), 4);
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    kp_buffer zip = {0};
    kp_buffer_add(&zip, "PK\3\4");
    kp_buffer_append(&zip, entry.data, entry.size);
    kp_buffer_add(&zip, name);
    kp_buffer_append(&zip, content.data, content.size);
    const size_t directory = zip.size;
    kp_buffer_append(&zip, "PK\1\2\24", 6);
    kp_buffer_append(&zip, entry.data, entry.size);
    kp_buffer_append(&zip, (char[14]){0}, 14);
    kp_buffer_add(&zip, name);
    const size_t directory_size = zip.size - directory;
    kp_buffer_append(&zip, "PK\5\6\0\0\0\0\1\0\1", 12);
    add_number(&zip, directory << 32 | directory_size, 8);
    add_number(&zip, 0, 2);
    assert_int_equal(fwrite(zip.data, 1, zip.size, file), zip.size);
    assert_int_equal(fclose(file), 0);
    kp_buffer_free(&entry);
    kp_buffer_free(&zip);
}

static void avro_in_a_zip(void **state) {
    (void)state;
    static const char avro[] =
        "Obj\1\2\26avro.schema\226\2"
        "{\"type\":\"record\",\"name\":\"r\",\"fields\":[{\"name\":\"k\",\"type\":\"string\"},"
        "{\"name\":\"n\",\"type\":[\"null\",\"int\"]},{\"name\":\"next\",\"type\":[\"null\",\"r\"]}"
        "]}"
        "\0sixteen--bytes--\6\44\2a\2\2\0\2A\2\2\2\2z\0\0\2b\0\0sixteen--bytes--";
    write_zip("t.zip", "day=1/t.avro", (kp_text){avro, sizeof avro - 1});
    write_file("checks.yaml", CHECKS_ON("\"*.zip\""));
    sweep(run_checks, "rows.jsonl");
}

static void json(void **state) {
    (void)state;
    make_data("COPY " FEW_ROWS " TO 't.json'");
    write_file("checks.yaml", CHECKS_ON("t.json"));
    sweep(run_checks, "rows.csv");
}

static void keys_across_tables(void **state) {
    (void)state;
    make_data("COPY " FEW_ROWS " TO 'old.parquet'");
    write_file("t.csv", "k,n,until\na,1,3\nA,2,\nz,01,2\n");
    write_file("checks.yaml",
               "containers: {t: {path: t.csv}, old: {path: old.parquet}}\nchecks:\n"
               "- {rule: unique, container: t, fields: [lower(k)], period: [n, until]}\n"
               "- {rule: unique, container: t, fields: [k, n], against: old}\n"
               "- {rule: existsIn, container: t, fields: [n], references: {container: old}}\n");
    sweep(run_checks, "rows.jsonl");
}

static bool run_with_a_new_file(const char *rows) {
    write_file("lake/new.csv", "k\nb\n");
    return run_checks(rows);
}

static void an_index(void **state) {
    (void)state;
    assert_int_equal(mkdir("lake", 0700), 0);
    write_file("lake/old.csv", "k\na\n");
    write_file("t.csv", "k\na\nb\nc\n");
    write_file("checks.yaml", "containers: {t: {path: t.csv}, lake: {path: lake, index: index}}\n"
                              "checks: [{rule: unique, container: t, fields: [k], against: lake}]");
    sweep(run_with_a_new_file, "rows.csv");
}

/* The baseline that it writes takes the place of the rows. */
static bool run_baselines(const char *rows) {
    kp_run_options options = KP_RUN_OPTIONS_INIT;
    options.baseline = "known.jsonl";
    options.write_baseline = "next.jsonl";
    const bool is_done = run_with(options);
    (void)rename("next.jsonl", rows);
    return is_done;
}

static void baselines(void **state) {
    (void)state;
    write_file("t.csv", "k\na\na\nb\nb\nb\nc\nc\n");
    write_file("checks.yaml", "containers: {t: {path: t.csv}}\n"
                              "checks: [{rule: unique, fields: [k], name: once}]");
    write_file("known.jsonl",
               "{\"format\": \"keyproof-baseline\", \"version\": 1}\n"
               "{\"container\": \"t\", \"check\": \"once\", \"fields\": [\"k\"]}\n"
               "{\"container\": \"t\", \"check\": \"once\", \"key\": [\"a\"], \"count\": 2}\n"
               "{\"container\": \"t\", \"check\": \"once\", \"key\": [\"b\"], \"count\": 2}\n"
               "{\"end\": true}\n");
    sweep(run_baselines, "written.jsonl");
}

static bool keep_record(void *last, const char *json) {
    return snprintf(last, BUFSIZ, "%s", json) > 0;
}

static bool run_workflow(const char *rows) {
    (void)rows;
    (void)unlink("state.db");
    char last[BUFSIZ] = "";
    const kp_workflow_options options = {sizeof options, "state.db", 1, .on_result = keep_record,
                                         .context = last};
    kp_error error;
    kp_outcome outcome = KP_OUTCOME_ERROR;
    const bool is_done =
        kp_workflows_deploy(&options, ".", false, &error) == KP_OK &&
        kp_workflows_run(&options, "dq-T-uniqueness", NULL, &outcome, &error) == KP_OK &&
        outcome != KP_OUTCOME_ERROR && kp_workflows_records(&options, NULL, &error) == KP_OK;
    write_file("report.json", is_done ? last : "old");
    return is_done;
}

static void workflow(void **state) {
    (void)state;
    assert_int_equal(mkdir("views", 0700) | mkdir("rulesets", 0700), 0);
    write_file("t.ttl", "<urn:a> a <urn:T> ; <urn:k> 1 . <urn:b> a <urn:T> ; <urn:k> 1 .");
    write_file("rulesets/r.RuleSetVersion.yaml", "{ruleSetExternalId: r, version: 1}");
    write_file("rulesets/r.ttl", "[] <http://www.w3.org/ns/shacl#targetClass> <urn:T> ;"
                                 "   <http://purl.org/cognite/dqs#unique> 'k' .");
    write_file("views/v.yaml", "view: {space: s, external_id: T, version: 1}\n"
                               "source: {path: ../t.ttl}\nindexes: [k]\n"
                               "shacl_rules: {ruleset_references: {externalId: r, version: 1}}");
    sweep(run_workflow, "unused");
}

int main(void) {
    char folder[] = "/tmp/faults-XXXXXX";
    if (mkdtemp(folder) == NULL || chdir(folder) != 0) {
        return 1;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packed_csv_in_partitions),
        cmocka_unit_test(csv_that_spills),
        cmocka_unit_test(parquet),
        cmocka_unit_test(avro_in_a_zip),
        cmocka_unit_test(json),
        cmocka_unit_test(keys_across_tables),
        cmocka_unit_test(an_index),
        cmocka_unit_test(baselines),
        cmocka_unit_test(workflow),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    return !remove_folder(folder) || failed != 0;
}
