/* For libFuzzer: parses any text as a filter, resolves it, and evaluates it on one row. */
#include "expr/evaluate.h"
#include "expr/resolve.h"
#include "expr/syntax/parse.h"

#include <stdlib.h>
#include <strings.h>

static const kp_type text_type = {.kind = KP_TYPE_STRING};
static const kp_field fields[] = {
    {"id", .type = {.kind = KP_TYPE_INT}},
    {"n", .type = {.kind = KP_TYPE_INT}},
    {"big", .type = {.kind = KP_TYPE_BIGINT}},
    {"ratio", .type = {.kind = KP_TYPE_DOUBLE}},
    {"price", .type = {.kind = KP_TYPE_DECIMAL, .precision = 10, .scale = 2}},
    {"name", .type = {.kind = KP_TYPE_STRING}},
    {"status", .type = {.kind = KP_TYPE_STRING}},
    {"day", .type = {.kind = KP_TYPE_DATE}},
    {"ts", .type = {.kind = KP_TYPE_TIMESTAMP}},
    {"tags", .type = {.kind = KP_TYPE_ARRAY, .members = &text_type, .member_count = 1}},
};

static kp_status find_typed(kp_source *source, const char *name, const kp_field **field,
                            kp_error *error) {
    (void)source;
    for (*field = fields; *field < fields + KP_COUNT(fields); ++*field) {
        if (strcasecmp((*field)->name, name) == 0) {
            return KP_OK;
        }
    }
    return KP_FAIL(error, KP_ERROR_USAGE, "no such column");
}

static void evaluate(const kp_expr *tree, kp_error *error) {
    static const kp_value tags[] = {{.text = {"red", 3}}, {.is_null = true}};
    const kp_column column = {.numbers = &(int64_t){19782},
                              .texts = &(kp_text){"Zo\xc3\xab 7", 6},
                              .values = &(kp_value){.items = tags, .count = KP_COUNT(tags)}};
    kp_column columns[KP_COUNT(fields)];
    for (size_t index = 0; index < KP_COUNT(columns); index++) {
        columns[index] = column;
    }
    kp_evaluation run = {.columns = columns, .error = error};
    kp_value result;
    if (kp_evaluate(&run, tree, &result) == KP_OK && !result.is_null && result.integer >> 1 != 0) {
        abort();
    }
    kp_evaluation_free(&run);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const kp_source_methods methods = {.find_typed = find_typed};
    static const char *const variables[] = {"least=5", "word=it's"};
    kp_source source = {.methods = &methods};
    kp_expr_input input = {.source = &source};
    kp_arena arena = {0};
    kp_error error = {0};
    const char *text = kp_arena_text(&arena, (kp_text){(const char *)data, size});
    kp_resolver resolver = {.text = text, .input = &input, .arena = &arena, .error = &error};
    kp_expr *tree = NULL;
    if (kp_parse_filter(text, (kp_variables){variables, 2}, &arena, &tree, &error) != KP_OK ||
        kp_resolve_condition(&resolver, &tree) != KP_OK) {
        if (error.message[0] == '\0') {
            abort();
        }
    } else if (resolver.subquery_count == 0) {
        evaluate(tree, &error);
    }
    free((void *)input.columns.items);
    kp_arena_free(&arena);
    return 0;
}
