#include "io/braces.h"
#include "model/definition.h"
#include "model/location.h"
#include "model/paths.h"
#include "model/spark_type.h"

#include <limits.h>
#include <stdlib.h>
#include <strings.h>

enum { LONGEST_MARK = 64 };

static const char *const container_keys[] = {
    "path",        "format",          "encoding",
    "delimiter",   "quote",           "escape",
    "skip",        "no_header",       "types",
    "null_values", "skip_empty_rows", "url",
    "table",       "sheet",           "snapshot",
    "skip_footer", "comment",         "pad_short_rows",
    "records",     "exclude",         "allow_missing_columns",
    "index"};

/* Adds the variable whose name starts at `*at`, and moves past its closing brace. */
static kp_status add_variable(const kp_reader *reader, const kp_node *node, const char **at,
                              kp_buffer *out) {
    const kp_text written = {*at, strcspn(*at, "}")};
    if (written.size == 0 || written.data[written.size] != '}') {
        return KP_REFUSE(reader, node, "'${' needs a name and a '}'; write '$${' for the text");
    }
    const char *name = kp_arena_text(reader->arena, written);
    KP_TRY_ALLOC(name, reader->error);
    const char *value = getenv(name);
    if (value == NULL) {
        return KP_REFUSE(reader, node, "the environment variable %.200s is not set; export it",
                         name);
    }
    kp_buffer_add(out, value);
    *at += written.size + 1;
    return KP_OK;
}

static kp_status expand_text(const kp_reader *reader, kp_node *node) {
    kp_buffer out = {0};
    kp_status status = KP_OK;
    for (const char *at = node->text; status == KP_OK && *at != '\0';) {
        if (strncmp(at, "$${", 3) == 0) {
            kp_buffer_add(&out, "${");
            at += 3;
        } else if (strncmp(at, "${", 2) == 0) {
            at += 2;
            status = add_variable(reader, node, &at, &out);
        } else {
            kp_buffer_add_byte(&out, *at++);
        }
    }
    node->text = kp_arena_take(reader->arena, &out);
    KP_TRY_ALLOC(node->text, reader->error);
    return status;
}

/* Works on copies of the items, which aliases may share. */
static kp_status expand_variables(const kp_reader *reader, kp_node *node, int levels) {
    if (node->text != NULL) {
        return expand_text(reader, node);
    }
    if (levels == 0) {
        return KP_OK;
    }
    const kp_node *shared = node->items;
    node->items = KP_NEW(reader->arena, kp_node, node->count);
    KP_TRY_ALLOC(node->items, reader->error);
    for (size_t i = 0; i < node->count; i++) {
        node->items[i] = shared[i];
        KP_TRY(expand_variables(reader, &node->items[i], levels - 1));
    }
    return KP_OK;
}

static kp_status read_format(const kp_reader *reader, const kp_node *node,
                             kp_container *container) {
    const kp_format_words names = kp_format_names();
    size_t index = 0;
    KP_TRY(kp_node_choice(reader, node, names.items, names.count, &index));
    container->format = node != NULL ? kp_format_called(names.items[index]) : NULL;
    return KP_OK;
}

static kp_status read_encoding(const kp_reader *reader, const kp_node *node,
                               kp_container *container) {
    const char *name = NULL;
    KP_TRY(kp_node_name(reader, node, &name));
    if (name == NULL || strcasecmp(name, "utf-8") == 0 || strcasecmp(name, "utf8") == 0) {
        return KP_OK;
    }
    /* iconv's //IGNORE and //TRANSLIT would make different keys equal. */
    if (strchr(name, '/') != NULL) {
        return KP_REFUSE(reader, node, "'encoding' must be a name alone, such as latin1 or utf-16");
    }
    container->encoding = name;
    return KP_OK;
}

static bool is_tab(const char *text) {
    return strcmp(text, "\\t") == 0 || strcasecmp(text, "tab") == 0;
}

static kp_status read_character(const kp_reader *reader, const kp_node *node, char *character) {
    if (node == NULL) {
        return KP_OK;
    }
    const char *text = "";
    KP_TRY(kp_node_text(reader, node, &text));
    text = is_tab(text) ? "\t" : text;
    if (strlen(text) != 1 || (unsigned char)text[0] >= 0x80 || text[0] == '\n' || text[0] == '\r') {
        return KP_REFUSE(reader, node,
                         "'%s' must be 'tab' or one ASCII character that ends no line, not "
                         "'%.200s'",
                         node->key, text);
    }
    *character = text[0];
    return KP_OK;
}

/* Text that a line may hold, without the quote or the escape. */
static kp_status read_mark(const kp_reader *reader, const kp_node *node, const kp_csv_options *csv,
                           const char **mark) {
    KP_TRY(kp_node_text(reader, node, mark));
    if (*mark == NULL) {
        return KP_OK;
    }
    *mark = is_tab(*mark) ? "\t" : *mark;
    if (**mark == '\0' || strlen(*mark) > LONGEST_MARK || strpbrk(*mark, "\r\n") != NULL) {
        return KP_REFUSE(reader, node, "'%s' must be 'tab', or 1 to %d bytes that end no line",
                         node->key, LONGEST_MARK);
    }
    const int quote = csv->no_quote || csv->quote != 0 ? csv->quote : '"';
    for (const char *at = *mark; *at != '\0'; at++) {
        if (*at == quote || *at == csv->escape) {
            return KP_REFUSE(reader, node,
                             "'%c' can't be the %s and also the quote or escape; change one", *at,
                             node->key);
        }
    }
    return KP_OK;
}

static kp_status read_csv_options(const kp_reader *reader, const kp_node *map,
                                  kp_csv_options *csv) {
    const kp_node *quote = kp_node_get(map, "quote");
    csv->no_quote = quote != NULL && quote->text != NULL && quote->text[0] == '\0';
    KP_TRY(read_character(reader, csv->no_quote ? NULL : quote, &csv->quote));
    KP_TRY(read_character(reader, kp_node_get(map, "escape"), &csv->escape));
    KP_TRY(read_mark(reader, kp_node_get(map, "delimiter"), csv, &csv->delimiter));
    KP_TRY(read_mark(reader, kp_node_get(map, "comment"), csv, &csv->comment));
    uint64_t skip = 0;
    KP_TRY(kp_node_count(reader, kp_node_get(map, "skip"), &skip));
    csv->skip = skip;
    csv->has_skip = kp_node_get(map, "skip") != NULL;
    uint64_t footer = 0;
    KP_TRY(kp_node_count(reader, kp_node_get(map, "skip_footer"), &footer));
    csv->skip_footer = footer;
    KP_TRY(kp_node_flag(reader, kp_node_get(map, "pad_short_rows"), &csv->pad_short_rows));
    KP_TRY(kp_node_flag(reader, kp_node_get(map, "no_header"), &csv->no_header));
    return kp_node_flag(reader, kp_node_get(map, "skip_empty_rows"), &csv->skip_empty_rows);
}

static kp_status read_null_values(const kp_reader *reader, const kp_node *map,
                                  kp_container *container) {
    const kp_node *list = kp_node_entry(map, "null_values");
    /* YAML takes `null_values: NULL` for no value, but whoever wrote that meant the text. */
    if (list != NULL && list->kind == KP_NODE_NULL && (list->text == NULL || *list->text != 'N')) {
        return KP_OK;
    }
    container->null_value_count = kp_node_length(list);
    const char **values = KP_NEW(reader->arena, const char *, container->null_value_count);
    KP_TRY_ALLOC(values, reader->error);
    container->null_values = values;
    for (size_t i = 0; i < container->null_value_count; i++) {
        KP_TRY(kp_node_text(reader, kp_node_at(list, i), &values[i]));
    }
    return KP_OK;
}

static kp_status expand_patterns(const kp_reader *reader, const kp_node *list, kp_paths *patterns) {
    for (size_t i = 0; i < kp_node_length(list); i++) {
        const char *pattern = "";
        KP_TRY(kp_node_name(reader, kp_node_at(list, i), &pattern));
        pattern += strncmp(pattern, "./", 2) == 0 ? 2 : strncmp(pattern, "**/", 3) == 0 ? 3 : 0;
        pattern = kp_arena_text(reader->arena,
                                (kp_text){pattern, strlen(pattern) - kp_ends_with(pattern, "/")});
        KP_TRY_ALLOC(pattern, reader->error);
        KP_TRY(kp_braces_expand(pattern, reader->arena, patterns, reader->error));
    }
    return KP_OK;
}

static kp_status read_excluded(const kp_reader *reader, const kp_node *list, kp_strings *excluded) {
    kp_paths patterns = {0};
    const kp_status status = expand_patterns(reader, list, &patterns);
    *excluded =
        (kp_strings){KP_COPY(reader->arena, patterns.items, patterns.count, 0), patterns.count};
    free((void *)patterns.items);
    KP_TRY(status);
    KP_TRY_ALLOC(excluded->items, reader->error);
    return KP_OK;
}

static kp_status read_types(const kp_reader *reader, const kp_node *map, kp_container *container) {
    if (map == NULL) {
        return KP_OK;
    }
    if (map->kind != KP_NODE_MAP) {
        return KP_REFUSE(reader, map, "'types' must map fields to types, such as {id: bigint}");
    }
    kp_declared_type *types = KP_NEW(reader->arena, kp_declared_type, map->count);
    KP_TRY_ALLOC(types, reader->error);
    container->types = types;
    container->type_count = map->count;
    for (size_t i = 0; i < map->count; i++) {
        KP_TRY(kp_spark_type_read(reader, &map->items[i], &types[i]));
    }
    return KP_OK;
}

bool kp_is_excluded(const kp_container *container, const char *path, size_t base_size) {
    if (container->excluded.count == 0) {
        return false;
    }
    char start[PATH_MAX];
    (void)snprintf(start, sizeof start, "%s", path);
    for (char *end = strchr(start, '\0'); end != NULL && end > start + base_size;
         end = strrchr(start, '/')) {
        *end = '\0';
        for (size_t i = 0; i < container->excluded.count; i++) {
            if (kp_path_end_matches(container->excluded.items[i], start)) {
                return true;
            }
        }
    }
    return false;
}

static kp_status read_index(const kp_reader *reader, const kp_node *node, const char **folder) {
    KP_TRY(kp_node_name(reader, node, folder));
    if (*folder != NULL && kp_is_url(*folder)) {
        return KP_REFUSE(reader, node, "an index is kept on a disk, not at a URL; name a folder");
    }
    if (*folder != NULL && reader->file != NULL) {
        *folder = kp_path_beside(reader->file, *folder, reader->arena);
        KP_TRY_ALLOC(*folder, reader->error);
    }
    return KP_OK;
}

kp_status kp_container_read(const kp_reader *reader, const kp_node *node, kp_container *container) {
    *container = (kp_container){0};
    kp_node map = *node;
    KP_TRY(kp_node_expect_keys(reader, &map, "a container, such as {path: orders.csv},",
                               container_keys, KP_COUNT(container_keys)));
    if (reader->file != NULL) {
        KP_TRY(expand_variables(reader, &map, 2));
    }
    KP_TRY(read_format(reader, kp_node_get(&map, "format"), container));
    KP_TRY(kp_location_read(reader, &map, container));
    KP_TRY(kp_node_name(reader, kp_node_get(&map, "sheet"), &container->sheet));
    KP_TRY(kp_node_name(reader, kp_node_get(&map, "snapshot"), &container->snapshot));
    KP_TRY(read_encoding(reader, kp_node_get(&map, "encoding"), container));
    KP_TRY(read_csv_options(reader, &map, &container->csv));
    KP_TRY(kp_node_name(reader, kp_node_get(&map, "records"), &container->records));
    KP_TRY(read_excluded(reader, kp_node_get(&map, "exclude"), &container->excluded));
    KP_TRY(kp_node_flag(reader, kp_node_get(&map, "allow_missing_columns"),
                        &container->allow_missing_columns));
    KP_TRY(read_index(reader, kp_node_get(&map, "index"), &container->index));
    KP_TRY(read_null_values(reader, &map, container));
    return read_types(reader, kp_node_get(&map, "types"), container);
}

bool kp_with_type(const kp_container *container, kp_declared_type type, kp_arena *arena,
                  kp_container *other) {
    kp_declared_type *types = KP_COPY(arena, container->types, container->type_count, 1);
    if (types != NULL) {
        *other = *container;
        types[other->type_count++] = type;
        other->types = types;
    }
    return types != NULL;
}
