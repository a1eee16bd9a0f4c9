#include "import/dialect.h"

#include <inttypes.h>

enum { MOST_OPTIONS = 12 };

typedef struct translation {
    const kp_reader *reader;
    const kp_node *resource;
    const kp_node *dialect;
    kp_described_table *table;
    kp_node options;
} translation;

const kp_node *kp_dialect_get(const kp_node *dialect, const char *key) {
    for (const char *const *format = KP_WORDS("csv", "json", "excel", "sql"); *format != NULL;
         format++) {
        const kp_node *node = kp_node_get(kp_node_get(dialect, *format), key);
        if (node != NULL) {
            return node;
        }
    }
    return kp_node_get(dialect, key);
}

static const char *text_of(const translation *job, const char *key) {
    const kp_node *node = kp_dialect_get(job->dialect, key);
    return node != NULL ? node->text : NULL;
}

static kp_status obstruct(const translation *job, const char *key, const char *remedy) {
    job->table->obstacle = kp_arena_printf(
        job->reader->arena, "%s:%zu: can't check '%s': keyproof doesn't follow its '%s'; %s",
        job->reader->file, job->resource->line, job->table->name, key, remedy);
    KP_TRY_ALLOC(job->table->obstacle, job->reader->error);
    return KP_OK;
}

/* Moves `last` down over the comment rows that follow it directly. */
static kp_status pass_comments(const translation *job, uint64_t *last) {
    const kp_node *rows = kp_dialect_get(job->dialect, "commentRows");
    const uint64_t header = *last;
    uint64_t previous = 0;
    for (size_t i = 0; i < kp_node_length(rows); i++) {
        uint64_t row = 0;
        KP_TRY(kp_node_count(job->reader, kp_node_at(rows, i), &row));
        if (row <= previous || row == header || row > *last + 1) {
            return obstruct(job, "commentRows",
                            "list them in order, all above the data and none at 'headerRows', or "
                            "mark them with a 'commentChar'");
        }
        previous = row;
        *last = KP_MAX(*last, row);
    }
    return KP_OK;
}

/* Under several header rows or a row of comments, the data is read as if it had no header. */
static kp_status place_header(translation *job) {
    const kp_node *rows = kp_dialect_get(job->dialect, "headerRows");
    bool is_wanted = true;
    KP_TRY(kp_node_flag(job->reader, kp_dialect_get(job->dialect, "header"), &is_wanted));
    const size_t count = !is_wanted ? 0 : rows != NULL ? kp_node_length(rows) : 1;
    uint64_t header = count > 0;
    for (size_t i = 0; rows != NULL && i < count; i++) {
        uint64_t row = 0;
        KP_TRY(kp_node_count(job->reader, kp_node_at(rows, i), &row));
        header = KP_MAX(header, row);
    }
    uint64_t last = header;
    KP_TRY(pass_comments(job, &last));
    const bool has_names = count == 1 && last == header;
    kp_add_option(&job->options, "no_header", has_names ? NULL : "true");
    if (last > has_names) {
        const char *skip = kp_arena_printf(job->reader->arena, "%" PRIu64, last - has_names);
        KP_TRY_ALLOC(skip, job->reader->error);
        kp_add_option(&job->options, "skip", skip);
    }
    return KP_OK;
}

/* The keys of JSON objects are matched to the fields by position. */
static bool are_the_fields(const kp_node *keys, const kp_node *fields) {
    bool are_same = kp_node_length(keys) == kp_node_length(fields);
    for (size_t i = 0; are_same && i < kp_node_length(keys); i++) {
        are_same =
            kp_string_equal(kp_node_at(keys, i)->text, kp_text_at(kp_node_at(fields, i), "name"));
    }
    return are_same;
}

static kp_status obstruct_the_rest(const translation *job, const kp_node *schema) {
    static const char *const own_check = "write the keys as keyproof checks";
    const char *terminator = text_of(job, "lineTerminator");
    if (terminator != NULL && !kp_is_any_of(terminator, KP_WORDS("\r\n", "\n", "\r"))) {
        return obstruct(job, "lineTerminator", "end the rows with line breaks");
    }
    if (kp_is_any_of(text_of(job, "itemType"), KP_WORDS("array"))) {
        return obstruct(job, "itemType", "write the rows as objects");
    }
    for (const char *const *key = KP_WORDS("itemKeys", "keys"); *key != NULL; key++) {
        const kp_node *keys = kp_dialect_get(job->dialect, *key);
        if (keys != NULL && !are_the_fields(keys, kp_node_get(schema, "fields"))) {
            return obstruct(job, *key, "name the fields as the objects do");
        }
    }
    const char *number = text_of(job, "sheetNumber");
    if (number != NULL && strcmp(number, "1") != 0) {
        return obstruct(job, "sheetNumber", "give the 'sheetName'");
    }
    for (const char *const *key =
             KP_WORDS("fillMergedCells", "preserveFormatting", "adjustFloatingPointError");
         *key != NULL; key++) {
        if (kp_is_any_of(text_of(job, *key), KP_WORDS("true"))) {
            return obstruct(job, *key, own_check);
        }
    }
    return kp_node_get(job->resource, "layout") != NULL ? obstruct(job, "layout", own_check)
                                                        : KP_OK;
}

/* The framework's `sheet` is a name, or a number. */
static kp_status choose_sheet(translation *job) {
    const char *sheet = text_of(job, "sheet");
    const bool is_number = sheet != NULL && sheet[strspn(sheet, "0123456789")] == '\0';
    kp_add_option(&job->options, "sheet",
                  sheet != NULL && !is_number ? sheet : text_of(job, "sheetName"));
    return is_number && strcmp(sheet, "1") != 0 ? obstruct(job, "sheet", "give the 'sheetName'")
                                                : KP_OK;
}

kp_status kp_dialect_read(const kp_reader *reader, const kp_node *resource, const kp_node *dialect,
                          const kp_node *schema, kp_described_table *table) {
    static const char *const options[][2] = {
        {"delimiter", "delimiter"}, {"quoteChar", "quote"},  {"escapeChar", "escape"},
        {"commentChar", "comment"}, {"property", "records"}, {"skipBlankRows", "skip_empty_rows"}};
    kp_node items[MOST_OPTIONS];
    translation job = {reader,
                       resource,
                       dialect,
                       table,
                       {.kind = KP_NODE_MAP, .key = table->name, .items = items}};
    const char *encoding = kp_text_at(resource, "encoding");
    kp_add_option(&job.options, "path", "-");
    kp_add_option(&job.options, "encoding",
                  kp_is_any_of(encoding, KP_WORDS("utf-8-sig")) ? NULL : encoding);
    for (size_t i = 0; i < KP_COUNT(options); i++) {
        const char *text = text_of(&job, options[i][0]);
        const bool is_unset = kp_string_equal(text, "") && strcmp(options[i][1], "quote") != 0;
        kp_add_option(&job.options, options[i][1], is_unset ? NULL : text);
    }
    KP_TRY(choose_sheet(&job));
    KP_TRY(place_header(&job));
    KP_TRY(obstruct_the_rest(&job, schema));
    return kp_import_container(reader, resource, &job.options, &table->dialect);
}
