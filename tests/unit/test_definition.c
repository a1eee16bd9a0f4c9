/* From YAML and JSON to checks and containers. */
#include "formats/json/json.h"
#include "model/definition.h"
#include "model/paths.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <stdlib.h>

typedef struct bench {
    kp_arena arena;
    kp_error error;
    kp_reader reader;
    kp_definition definition;
    kp_container container;
} bench;

static int make_bench(void **state) {
    bench *b = calloc(1, sizeof *b);
    if (b != NULL) {
        b->reader = (kp_reader){"dir/c.yaml", &b->arena, &b->error};
    }
    *state = b;
    return b == NULL;
}

static int free_bench(void **state) {
    bench *b = *state;
    kp_arena_free(&b->arena);
    free(b);
    return 0;
}

static kp_status read_check(bench *b, const char *yaml) {
    kp_node documents;
    KP_TRY(kp_parse_yaml(&b->reader, kp_text_of(yaml), &documents));
    return kp_check_read(&b->reader, &documents.items[0], &b->definition);
}

static kp_status read_json_check(bench *b, const char *json) {
    kp_node root;
    KP_TRY(kp_parse_json(&b->reader, kp_text_of(json), &root));
    return kp_check_read(&b->reader, &root, &b->definition);
}

static kp_status read_container(bench *b, const char *yaml) {
    kp_node documents;
    KP_TRY(kp_parse_yaml(&b->reader, kp_text_of(yaml), &documents));
    return kp_container_read(&b->reader, &documents.items[0], &b->container);
}

static void assert_refused(const bench *b, kp_status status, const char *part) {
    if (status != KP_ERROR_USAGE || strstr(b->error.message, part) == NULL) {
        fail_msg("wanted \"%s\", got status %d: %s", part, status, b->error.message);
    }
}

static void yaml_scalars_keep_their_text(void **state) {
    bench *b = *state;
    static const char *const names[] = {"no", "007", "1.0", "null", "~", "1e3"};
    assert_int_equal(read_check(b, "rule: unique\nfields: [no, 007, 1.0, null, ~, 1e3]"), KP_OK);
    assert_int_equal(read_container(b, "path: a\nnull_values: [no, 007, 1.0, null, ~, 1e3]"),
                     KP_OK);
    assert_int_equal(b->definition.check.field_count, KP_COUNT(names));
    assert_int_equal(b->container.null_value_count, KP_COUNT(names));
    for (size_t i = 0; i < KP_COUNT(names); i++) {
        assert_string_equal(b->definition.check.fields[i], names[i]);
        assert_string_equal(b->container.null_values[i], names[i]);
    }
    assert_int_equal(read_container(b, "path: a\nnull_values: NULL"), KP_OK);
    assert_string_equal(b->container.null_values[0], "NULL");
    assert_int_equal(read_container(b, "path: a\nnull_values: null"), KP_OK);
    assert_int_equal(b->container.null_value_count, 0);
}

static void a_check_as_the_api_returns_it_is_read(void **state) {
    bench *b = *state;
    const char *json =
        "{\"id\": 99999999999999999999, \"description\": \"\\ud83d\\ude00 \\\" ]}\","
        " \"additional_metadata\": {\"a\": [[], {}, [1, true]]}, \"rule_type\": \"unique\","
        " \"container\": {\"id\": 1, \"name\": \"t\"}, \"fields\": [{\"name\": \"k\"}],"
        " \"global_tags\": [{\"name\": \"pk\"}], \"filter\": \"\", \"properties\": null,"
        " \"status\": \"Draft\", \"coverage\": 0.1000000000000000001}";
    assert_int_equal(read_json_check(b, json), KP_OK);
    const kp_check *check = &b->definition.check;
    assert_string_equal(check->name, "unique:k");
    assert_string_equal(check->tags[0], "pk");
    assert_string_equal(b->definition.container_name, "t");
    assert_true(b->definition.is_draft);
    assert_null(check->filter);
    assert_int_equal(check->coverage.numerator, UINT64_C(1000000000000000001));
}

static void settings_reach_the_check(void **state) {
    bench *b = *state;
    const kp_check *check = &b->definition.check;
    assert_int_equal(read_check(b, "{rule: unique, fields: k, nulls: skip-all, severity: warning,"
                                   " normalize: [nfc, trim], fail_on_empty: yes,"
                                   " properties: {is_element_context: true}}"),
                     KP_OK);
    assert_int_equal(check->nulls, KP_NULLS_SKIP_ALL);
    assert_int_equal(check->normalize, KP_NORMALIZE_NFC | KP_NORMALIZE_TRIM);
    assert_true(check->only_warns && check->fail_on_empty && check->by_element);
    assert_int_equal(read_check(b, "{rule: distinctCount, fields: [k], coverage: 1.0,"
                                   " properties: {comparison: gte, value: 3.0, mode: exact}}"),
                     KP_OK);
    assert_int_equal(check->comparison, KP_GTE);
    assert_int_equal(check->value, 3);
    assert_int_equal(check->count_mode, KP_COUNT_EXACT);
}

static void bad_checks_are_refused_with_their_line(void **state) {
    bench *b = *state;
    static const char *const cases[][2] = {
        {"rule: unique\nfields: [k]\ncoverge: 1",
         "c.yaml:3: unknown key 'coverge'; did you mean 'coverage'?"},
        {"fields: [k]", ":1: a check needs a 'rule'"},
        {"rule: between\nfields: [k]", "'between'; use one of: unique,"},
        {"rule: unique\nrule_type: notNull\nfields: [k]", ":2: 'rule' and 'rule_type' disagree"},
        {"rule: unique\nfields: []", "needs 'fields'"},
        {"rule: unique\nfields:\n - a\n - [b]", ":4: 'fields' has a list"},
        {"rule: unique\nfields: [k]\ncoverage: 1.01", ":3: coverage must be"},
        {"rule: unique\nfields: [k]\ncoverage: -0.5", ":3: coverage must be"},
        {"rule: unique\nfields: [k]\nfail_on_empty: 2", "true or false"},
        {"rule: unique\nfields: [k]\nproperties: {value: 1}", "property of distinctCount"},
        {"rule: notNull\nfields: [k]\nnulls: skip-any", "doesn't take 'nulls'"},
        {"rule: notNull\nfields: [k]\nnormalize: trim", "doesn't take 'normalize'"},
        {"rule: distinctCount\nfields: [k]", "needs a comparison and a value"},
        {"rule: distinctCount\nfields: [k]\nproperties: {comparison: eq, value: 1.5}",
         "whole number"},
        {"rule: unique\nfields: [a]\nfields: [b]", ":3: the key 'fields' is already on line 2"},
        {"rule: unique\nfields: [\"a\\0b\"]", "zero byte"},
        {"rule: unique\nfields: !env K", "unknown tag"},
        {"rule: unique\nfields: &a [*a]", "the alias *a"},
        {"rule: unique\nfields: [k\n", "not valid YAML"},
        {"rule: unique\nfields: [caf\xe9]\n", ":2: not valid YAML"},
        {"just text", "must be a mapping"},
    };
    for (size_t i = 0; i < KP_COUNT(cases); i++) {
        assert_refused(b, read_check(b, cases[i][0]), cases[i][1]);
    }
}

static void json_errors_name_the_line(void **state) {
    bench *b = *state;
    assert_refused(
        b,
        read_json_check(
            b, "\xef\xbb\xbf{\"rule\": \"unique\",\n\"fields\": [\n\"k\"\n],\n\"nuls\": 1}"),
        ":5: unknown key 'nuls'");
    assert_refused(b, read_json_check(b, "{\"rule\": 1,\n\"rule\": 2}"), ":2: not valid JSON");
    assert_refused(b, read_json_check(b, ""), "not valid JSON");
}

static void merged_keys_give_way_to_those_written(void **state) {
    bench *b = *state;
    assert_int_equal(
        read_check(b,
                   "additional_metadata: [&a {rule: notNull, name: x}, &b {name: y, fields: [k]}]\n"
                   "<<: [*a, *b]\nrule: unique"),
        KP_OK);
    assert_ptr_equal(b->definition.check.rule, &kp_unique_rule);
    assert_string_equal(b->definition.check.name, "x");
    assert_string_equal(b->definition.check.fields[0], "k");
}

static void deep_and_exploding_documents_are_refused(void **state) {
    bench *b = *state;
    char deep[401] = {0};
    memset(deep, '[', 200);
    memset(deep + 200, ']', 200);
    assert_refused(b, read_check(b, deep), "nested more than");
    assert_refused(b, read_json_check(b, deep), "nested more than");
    kp_buffer bomb = {0};
    kp_buffer_add(&bomb, "- &a0 [x, x]\n");
    for (int i = 1; i < 60; i++) {
        kp_buffer_printf(&bomb, "- &a%d [*a%d, *a%d]\n", i, i - 1, i - 1);
    }
    assert_refused(b, read_check(b, kp_arena_take(&b->arena, &bomb)), "counting aliases");
}

static void settings_reach_the_container(void **state) {
    bench *b = *state;
    const kp_container *container = &b->container;
    assert_int_equal(setenv("KP_TEST_DAY", "mon", 1), 0);
    assert_int_equal(read_container(b, "path: [\"${KP_TEST_DAY}/$${x}.csv\", /abs.csv, '-']\n"
                                       "format: jsonl\ndelimiter: tab\nquote: ''\nskip: 2\n"
                                       "encoding: UTF-8\nno_header: true\n"
                                       "types: {a: LONG, b: 'decimal(38, 2)'}"),
                     KP_OK);
    assert_string_equal(container->paths[0], "dir/mon/${x}.csv");
    assert_string_equal(container->paths[1], "/abs.csv");
    assert_string_equal(container->paths[2], "-");
    assert_ptr_equal(container->format, &kp_json_format);
    assert_string_equal(container->csv.delimiter, "\t");
    assert_int_equal(container->csv.skip, 2);
    assert_true(container->csv.no_quote && container->csv.no_header);
    assert_null(container->encoding);
    assert_int_equal(container->types[0].type.kind, KP_TYPE_BIGINT);
    assert_int_equal(container->types[1].type.precision, 38);
    assert_int_equal(container->types[1].type.scale, 2);

    b->reader.file = NULL;
    assert_int_equal(read_container(b, "path: ${KP_TEST_DAY}"), KP_OK);
    assert_string_equal(container->paths[0], "${KP_TEST_DAY}");
}

static void bad_containers_are_refused(void **state) {
    bench *b = *state;
    static const char *const cases[][2] = {
        {"format: csv", "needs a 'path'"},
        {"path: ''", "a path is empty"},
        {"path: ${KP_TEST_UNSET}", "KP_TEST_UNSET is not set"},
        {"path: ${oops", "needs a name and a '}'"},
        {"path: a\ndelimeter: x", ":2: unknown key 'delimeter'; did you mean 'delimiter'?"},
        {"path: a\nquote: '||'", "one ASCII character"},
        {"path: a\ndelimiter: '\"'", "can't be the delimiter"},
        {"path: a\nencoding: ascii//IGNORE", "a name alone"},
        {"path: a\ntypes: {a: bigin}", "did you mean 'bigint'?"},
        {"path: a\ntypes: {a: int(4)}", "unknown type"},
        {"path: a\ntypes: {a: decimal(39)}", "no decimal type"},
        {"path: a\ntypes: {a: 'decimal(2,3)'}", "no decimal type"},
        {"path: a\ntypes: {a: decimal(10,2)}", "in quotes"},
    };
    for (size_t i = 0; i < KP_COUNT(cases); i++) {
        assert_refused(b, read_container(b, cases[i][0]), cases[i][1]);
    }
}

static void tables_are_named_after_their_paths(void **state) {
    bench *b = *state;
    static const char *const cases[][2] = {{"d/orders.csv.gz", "orders"},
                                           {"d/orders/", "orders"},
                                           {"orders/*.parquet", "orders"},
                                           {"v1.2.JSONL", "v1.2"},
                                           {"*.csv", "data"},
                                           {".", "data"},
                                           {"-", "stdin"}};
    for (size_t i = 0; i < KP_COUNT(cases); i++) {
        assert_string_equal(kp_arena_text(&b->arena, kp_path_table_name(cases[i][0])), cases[i][1]);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, make_bench, free_bench)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(yaml_scalars_keep_their_text),
        TEST(a_check_as_the_api_returns_it_is_read),
        TEST(settings_reach_the_check),
        TEST(bad_checks_are_refused_with_their_line),
        TEST(json_errors_name_the_line),
        TEST(merged_keys_give_way_to_those_written),
        TEST(deep_and_exploding_documents_are_refused),
        TEST(settings_reach_the_container),
        TEST(bad_containers_are_refused),
        TEST(tables_are_named_after_their_paths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
