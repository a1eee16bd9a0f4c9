#include "cli/listing.h"

#include "base/clock.h"
#include "base/display.h"

#include <jansson.h>

enum { CELLS_HELD = 6000, GAP = 2 };

typedef struct column {
    const char *title;
    const char *key; /* in the JSON that the state file holds */
    const char *fallback_key;
} column;

static const column tables[CLI_COMMAND_COUNT][CLI_MOST_COLUMNS + 1] = {
    [CLI_DEPLOY] = {{.title = "WORKFLOW"},
                    {.title = "ACTION"},
                    {.title = "CRON"},
                    {.title = "NEXT RUN"}},
    [CLI_WORKFLOWS] = {{.title = "WORKFLOW"},
                       {.title = "CRON"},
                       {.title = "NEXT RUN"},
                       {.title = "LAST RUN"},
                       {.title = "OUTCOME"}},
    [CLI_RECORDS] = {{"TIME", .key = "lastUpdatedTime"},
                     {"RULE", .key = "ruleId"},
                     {"TYPE", "groupViolationType", "validationType"},
                     {"INSTANCE", .key = "focusNodeInstance"},
                     {"MESSAGE", .key = "resultMessage"}},
    [CLI_TOKEN] = {{"NUMBER", .key = "id"},
                   {"NAME", .key = "name"},
                   {"ROLE", .key = "role"},
                   {"STATUS", .key = "status"},
                   {"EXPIRES", .key = "expires"}},
};

kp_status cli_listing_begin(cli_listing *listing, const cli_arguments *arguments, kp_error *error) {
    static const char *const names[] = {
        [CLI_LIST_TEXT] = "text", [CLI_LIST_JSON] = "json", [CLI_LIST_LINES] = "jsonl"};
    const char *name = arguments->values[FLAG_LIST_FORMAT];
    *listing =
        (cli_listing){.command = arguments->command,
                      .format = arguments->command == CLI_RUN ? CLI_LIST_LINES : CLI_LIST_TEXT};
    while (name != NULL && strcmp(names[listing->format], name) != 0) {
        if (++listing->format == KP_COUNT(names)) {
            return KP_FAIL(error, KP_ERROR_USAGE, "--format is text, json or jsonl, not '%s'",
                           name);
        }
    }
    return KP_OK;
}

static kp_text text_of(const json_t *string) {
    return (kp_text){json_string_value(string), json_string_length(string)};
}

static const char *cell_of(const json_t *object, const column *shown, kp_arena *arena) {
    const json_t *value = json_object_get(object, shown->key);
    if (value == NULL && shown->fallback_key != NULL) {
        value = json_object_get(object, shown->fallback_key);
    }
    kp_buffer cell = {0};
    if (strcmp(shown->key, "id") == 0) {
        kp_buffer_printf(&cell, "%.0f", json_number_value(value));
    } else if (json_is_number(value)) {
        kp_buffer_add(&cell, kp_time_text_of((int64_t)json_number_value(value)).text);
    } else if (json_is_object(value)) {
        (void)kp_display_add(&cell, text_of(json_object_get(value, "space")), SIZE_MAX);
        kp_buffer_add(&cell, "/");
        (void)kp_display_add(&cell, text_of(json_object_get(value, "externalId")), SIZE_MAX);
    } else {
        (void)kp_display_add(&cell, json_is_string(value) ? text_of(value) : kp_text_of("-"),
                             SIZE_MAX);
    }
    return kp_arena_take(arena, &cell);
}

static bool add_cell(cli_listing *listing, size_t place, const char *cell) {
    if (cell == NULL) {
        return false;
    }
    listing->widths[place] = KP_MAX(listing->widths[place], kp_display_width(kp_text_of(cell)));
    return KP_PUSH(listing->cells, cell);
}

static const char *shown_text(const char *text, kp_arena *arena) {
    kp_buffer cell = {0};
    (void)kp_display_add(&cell, kp_text_of(text != NULL ? text : "-"), SIZE_MAX);
    return kp_arena_take(arena, &cell);
}

static bool add_row(cli_listing *listing, const char *json, const char *const *cells) {
    const column *columns = tables[listing->command];
    json_t *stored =
        cells == NULL ? json_loads(json, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL) : NULL;
    bool is_added = cells != NULL || stored != NULL;
    for (size_t index = 0; is_added && listing->count == 0 && columns[index].title != NULL;
         index++) {
        is_added = add_cell(listing, index, columns[index].title);
    }
    for (size_t index = 0; is_added && columns[index].title != NULL; index++) {
        is_added = add_cell(listing, index,
                            cells != NULL ? shown_text(cells[index], &listing->arena)
                                          : cell_of(stored, &columns[index], &listing->arena));
    }
    json_decref(stored);
    return is_added;
}

static void write_rows(cli_listing *listing) {
    size_t place = 0;
    for (size_t index = 0; index < listing->cells.count; index++) {
        const char *cell = listing->cells.items[index];
        const bool is_last = tables[listing->command][place + 1].title == NULL;
        const size_t padding = listing->widths[place] + GAP - kp_display_width(kp_text_of(cell));
        (void)printf("%s%*s", cell, is_last ? 0 : (int)padding, is_last ? "\n" : "");
        place = is_last ? 0 : place + 1;
    }
    listing->cells.count = 0;
    kp_arena_reset(&listing->arena);
}

bool cli_listing_add(cli_listing *listing, const char *json, const char *const *cells) {
    if (listing->format == CLI_LIST_LINES) {
        (void)puts(json);
    } else if (listing->format == CLI_LIST_JSON) {
        (void)printf("%s\n  %s", listing->count == 0 ? "[" : ",", json);
    } else {
        listing->is_out_of_memory = !add_row(listing, json, cells);
    }
    listing->count++;
    if (listing->cells.count >= CELLS_HELD) {
        write_rows(listing);
    }
    if (listing->command == CLI_RUN) { /* the next run may take long */
        (void)fflush(stdout);
    }
    return !listing->is_out_of_memory && !ferror(stdout);
}

kp_status cli_listing_end(cli_listing *listing, kp_status status, kp_error *error) {
    write_rows(listing);
    free((void *)listing->cells.items);
    kp_arena_free(&listing->arena);
    if (status == KP_OK && listing->format == CLI_LIST_JSON) {
        (void)puts(listing->count == 0 ? "[]" : "\n]");
    } else if (status == KP_OK && listing->format == CLI_LIST_TEXT && listing->count == 0) {
        (void)puts(listing->command == CLI_RECORDS ? "No records."
                   : listing->command == CLI_TOKEN ? "No tokens."
                                                   : "No workflows.");
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        return KP_FAIL_ERRNO(error, "can't write to standard output");
    }
    return listing->is_out_of_memory ? KP_FAIL_MEMORY(error) : status;
}
