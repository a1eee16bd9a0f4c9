/* Prints docs/functions.md from the table of functions. `make docs` runs it. */
#include "expr/functions/families.h"
#include "expr/signature.h"

static const char introduction[] =
    "# Functions\n\n"
    "The functions that a [filter](filters.md) may call. Each behaves as in Spark, and any other "
    "is refused\nby name. `make docs` writes this page from the tables in "
    "`src/expr/functions/`.\n";

static void add_cell(kp_buffer *page, const char *text) {
    for (; *text != '\0'; text++) {
        kp_buffer_add(page, *text == '|' ? "\\" : "");
        kp_buffer_add_byte(page, *text);
    }
}

static void add_function(kp_buffer *page, const kp_function *function) {
    const char *names = function->names;
    kp_buffer_add(page, "| `");
    kp_signature_add_usage(page, function, kp_next_word(&names));
    while (*names != '\0') {
        const kp_text alias = kp_next_word(&names);
        kp_buffer_printf(page, "`, `%.*s", (int)alias.size, alias.data);
    }
    kp_buffer_add(page, "` | ");
    add_cell(page, function->summary);
    kp_buffer_add(page, " | `` ");
    add_cell(page, function->example);
    kp_buffer_add(page, " `` |\n");
}

int main(void) {
    kp_buffer page = {0};
    kp_buffer_add(&page, introduction);
    const char *title = "";
    for (const kp_family *const *family = kp_families; *family != NULL; family++) {
        for (size_t index = 0; index < (*family)->count; index++) {
            const kp_function *function = &(*family)->functions[index];
            if ((function->flags & KP_OPERATOR) != 0) {
                continue;
            }
            if (strcmp(title, (*family)->title) != 0) {
                title = (*family)->title;
                kp_buffer_printf(
                    &page, "\n## %s\n\n| Call | Result | Example |\n| --- | --- | --- |\n", title);
            }
            add_function(&page, function);
        }
    }
    const bool printed = kp_buffer_string(&page) != NULL && fputs(page.data, stdout) >= 0;
    kp_buffer_free(&page);
    return printed ? EXIT_SUCCESS : EXIT_FAILURE;
}
