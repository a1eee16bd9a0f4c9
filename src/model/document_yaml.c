/* Builds the tree from libyaml's events. An alias shares its anchor's nodes, and is charged for
 * all of them, so that a small file can't stand for an enormous one. */
#include "model/document.h"

#include "base/vector.h"

#include <yaml.h>

enum { MOST_NODES = 1000000, MOST_ANCHORS = 10000 };

typedef struct anchor {
    const char *name;
    kp_node node;
    size_t weight; /* its nodes, with aliases expanded */
} anchor;

typedef KP_VECTOR(kp_node) node_list;

typedef struct builder {
    const kp_reader *reader;
    kp_text text;
    yaml_parser_t parser;
    yaml_event_t event; /* the current one */
    KP_VECTOR(anchor) anchors;
    size_t weight;
} builder;

static kp_status refuse_syntax(const builder *build) {
    const yaml_parser_t *parser = &build->parser;
    KP_TRY_ALLOC(parser->error != YAML_MEMORY_ERROR, build->reader->error);
    size_t line = parser->problem_mark.line + 1;
    if (parser->error == YAML_READER_ERROR) {
        for (size_t i = 0; i < KP_MIN(parser->problem_offset, build->text.size); i++) {
            line += build->text.data[i] == '\n' ? 1 : 0;
        }
        kp_reader_error(build->reader, line, "not valid YAML: %s; save the file as UTF-8 text",
                        parser->problem);
    } else {
        kp_reader_error(build->reader, line,
                        "not valid YAML at column %zu: %s; check the indentation, and put quotes "
                        "around text that has any of {}[],:#*",
                        parser->problem_mark.column + 1, parser->problem);
    }
    return KP_ERROR_USAGE;
}

static kp_status advance(builder *build) {
    yaml_event_delete(&build->event);
    return yaml_parser_parse(&build->parser, &build->event) ? KP_OK : refuse_syntax(build);
}

static kp_status charge(builder *build, const kp_node *node, size_t weight) {
    build->weight += weight;
    if (build->weight > MOST_NODES || build->anchors.count > MOST_ANCHORS) {
        return KP_REFUSE(build->reader, node,
                         "more than %d values, counting aliases, or %d anchors; split the file",
                         MOST_NODES, MOST_ANCHORS);
    }
    return KP_OK;
}

static kp_status read_alias(builder *build, kp_node *node) {
    const char *name = (const char *)build->event.data.alias.anchor;
    for (size_t i = build->anchors.count; i > 0; i--) {
        const anchor *known = &build->anchors.items[i - 1];
        if (strcmp(known->name, name) == 0) {
            *node = (kp_node){
                known->node.kind,  node->key, known->node.text, node->line, known->node.items,
                known->node.count, false};
            return charge(build, node, known->weight);
        }
    }
    return KP_REFUSE(build->reader, node, "the alias *%.200s needs a complete &%.200s above it",
                     name, name);
}

static kp_status read_scalar(builder *build, kp_node *node) {
    static const char *const nulls[] = {"", "~", "null", "Null", "NULL"};
    const yaml_event_t *event = &build->event;
    const kp_text text = {(const char *)event->data.scalar.value, event->data.scalar.length};
    if (memchr(text.data, '\0', text.size) != NULL) {
        return KP_REFUSE(build->reader, node, "text can't hold a zero byte; remove it");
    }
    node->kind = KP_NODE_SCALAR;
    node->starts_below = event->data.scalar.style >= YAML_LITERAL_SCALAR_STYLE;
    node->text = kp_arena_text(build->reader->arena, text);
    KP_TRY_ALLOC(node->text, build->reader->error);
    for (size_t i = 0; event->data.scalar.plain_implicit && i < KP_COUNT(nulls); i++) {
        if (strcmp(node->text, nulls[i]) == 0) {
            node->kind = KP_NODE_NULL;
        }
    }
    return KP_OK;
}

static kp_status keep_items(const builder *build, const node_list *items, kp_node *node) {
    node->count = items->count;
    node->items = KP_COPY(build->reader->arena, items->items, items->count, 0);
    KP_TRY_ALLOC(node->items, build->reader->error);
    return KP_OK;
}

static int by_key_then_line(const void *left, const void *right) {
    const kp_node *a = left;
    const kp_node *b = right;
    const int order = strcmp(a->key, b->key);
    return order != 0 ? order : KP_ORDER(a->line, b->line);
}

/* Sorts `entries`. */
static kp_status refuse_repeated_keys(const builder *build, node_list *entries) {
    KP_SORT(*entries, by_key_then_line);
    for (size_t i = 1; i < entries->count; i++) {
        const kp_node *entry = &entries->items[i];
        if (strcmp(entry[-1].key, entry->key) == 0) {
            return KP_REFUSE(build->reader, entry,
                             "the key '%.200s' is already on line %zu; remove one of them",
                             entry->key, entry[-1].line);
        }
    }
    return KP_OK;
}

/* Replaces the map's `<<` entry with those entries of the maps it names that are still missing. */
static kp_status merge(const builder *build, kp_node *map, node_list *entries) {
    const kp_node *sources = kp_node_entry(map, "<<");
    if (sources == NULL) {
        return KP_OK;
    }
    entries->count = 0;
    for (size_t i = 0; i <= kp_node_length(sources); i++) {
        const kp_node *source = i == 0 ? map : kp_node_at(sources, i - 1);
        if (source->kind != KP_NODE_MAP) {
            return KP_REFUSE(build->reader, sources, "'<<' takes a mapping, or a list of them");
        }
        KP_TRY_ALLOC(KP_RESERVE(*entries, entries->count + source->count), build->reader->error);
        const kp_node earlier = {
            .kind = KP_NODE_MAP, .items = entries->items, .count = entries->count};
        for (size_t j = 0; j < source->count; j++) {
            const kp_node *entry = &source->items[j];
            if (entry != sources && kp_node_entry(&earlier, entry->key) == NULL) {
                entries->items[entries->count++] = *entry;
            }
        }
    }
    return keep_items(build, entries, map);
}

static kp_status read_node(builder *build, size_t depth, kp_node *node);

static kp_status read_items(builder *build, size_t depth, kp_node *node, node_list *items) {
    const bool is_map = node->kind == KP_NODE_MAP;
    KP_TRY(advance(build));
    while (build->event.type != (is_map ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT)) {
        kp_node item = {.key = node->key};
        if (is_map) {
            KP_TRY(read_node(build, depth + 1, &item));
            if (item.text == NULL) {
                return KP_REFUSE(build->reader, &item, "a key must be text; put it in quotes");
            }
            item = (kp_node){.key = item.text, .line = item.line};
        }
        KP_TRY(read_node(build, depth + 1, &item));
        KP_TRY_ALLOC(KP_PUSH(*items, item), build->reader->error);
    }
    KP_TRY(keep_items(build, items, node));
    if (is_map) {
        KP_TRY(refuse_repeated_keys(build, items));
        return merge(build, node, items);
    }
    return KP_OK;
}

static kp_status read_collection(builder *build, size_t depth, kp_node *node) {
    if (depth == KP_DEEPEST_NESTING) {
        return KP_REFUSE(build->reader, node, "nested more than %d deep, which no check needs",
                         KP_DEEPEST_NESTING);
    }
    node->kind = build->event.type == YAML_MAPPING_START_EVENT ? KP_NODE_MAP : KP_NODE_LIST;
    node_list items = {0};
    const kp_status status = read_items(build, depth, node, &items);
    free(items.items);
    return status;
}

/* Reads the node that starts at the current event, and moves past it. */
static kp_status read_node(builder *build, size_t depth, kp_node *node) {
    static const char standard_tags[] = "tag:yaml.org,2002:";
    const kp_reader *reader = build->reader;
    const yaml_event_t *event = &build->event;
    node->line = node->line > 0 ? node->line : event->start_mark.line + 1;
    if (event->type == YAML_ALIAS_EVENT) {
        KP_TRY(read_alias(build, node));
        return advance(build);
    }
    /* Scalars, sequences and mappings all start with an anchor and a tag. */
    const char *name = (const char *)event->data.scalar.anchor;
    const char *tag = (const char *)event->data.scalar.tag;
    if (tag != NULL && strncmp(tag, standard_tags, sizeof standard_tags - 1) != 0) {
        return KP_REFUSE(reader, node,
                         "unknown tag '%.200s'; put text that starts with ! in quotes", tag);
    }
    if (name != NULL) {
        name = kp_arena_string(reader->arena, name);
        KP_TRY_ALLOC(name, reader->error);
    }
    const size_t weight_before = build->weight;
    KP_TRY(charge(build, node, 1));
    KP_TRY(event->type == YAML_SCALAR_EVENT ? read_scalar(build, node)
                                            : read_collection(build, depth, node));
    if (name != NULL) {
        const anchor named = {name, *node, build->weight - weight_before};
        KP_TRY_ALLOC(KP_PUSH(build->anchors, named), reader->error);
    }
    return advance(build);
}

static kp_status read_stream(builder *build, node_list *roots, kp_node *documents) {
    KP_TRY(advance(build));
    KP_TRY(advance(build));
    while (build->event.type == YAML_DOCUMENT_START_EVENT) {
        kp_node root = {0};
        KP_TRY(advance(build));
        KP_TRY(read_node(build, 0, &root));
        KP_TRY_ALLOC(KP_PUSH(*roots, root), build->reader->error);
        KP_TRY(advance(build));
    }
    *documents = (kp_node){.kind = KP_NODE_LIST, .line = 1};
    return keep_items(build, roots, documents);
}

kp_status kp_parse_yaml(const kp_reader *reader, kp_text text, kp_node *documents) {
    builder build = {.reader = reader, .text = text};
    KP_TRY_ALLOC(yaml_parser_initialize(&build.parser), reader->error);
    yaml_parser_set_input_string(&build.parser, (const unsigned char *)text.data, text.size);
    node_list roots = {0};
    const kp_status status = read_stream(&build, &roots, documents);
    free(roots.items);
    free(build.anchors.items);
    yaml_event_delete(&build.event);
    yaml_parser_delete(&build.parser);
    return status;
}
