#include "formats/json/paths.h"

#include "base/workers.h"
#include "source/names.h"
#include "value/take.h"

/* Up to here, comparing a name with each is faster than hashing it. */
enum { MOST_COMPARED = 8 };

static kp_status refuse_variant(kp_text object, kp_text wanted, kp_arena *arena, kp_error *error) {
    for (kp_json_walk walk = {.rest = object}; kp_json_next(&walk);) {
        const kp_text name = kp_json_content(walk.name, arena);
        KP_TRY_ALLOC(name.data, error);
        if (kp_names_alike(name, wanted)) {
            return KP_FAIL(
                error, KP_ERROR_DATA,
                "this record has '%.*s' where others have '%.*s'; spell the name in one way",
                (int)name.size, name.data, (int)wanted.size, wanted.data);
        }
    }
    return KP_OK;
}

kp_status kp_json_refuse_repeat(kp_text name, kp_error *error) {
    return KP_FAIL(error, KP_ERROR_DATA, "the member '%.*s' occurs twice; keep one", (int)name.size,
                   name.data);
}

kp_status kp_json_follow(kp_text record, const kp_json_path *path, kp_arena *arena, kp_text *value,
                         kp_error *error) {
    kp_text holder = record;
    if (path->parent != NULL) {
        KP_TRY(kp_json_follow(record, path->parent, arena, &holder, error));
    }
    *value = (kp_text){0};
    if (holder.data == NULL || holder.data[0] != '{') {
        return KP_OK;
    }
    for (kp_json_walk walk = {.rest = holder}; kp_json_next(&walk);) {
        /* Quotes and escapes only make a name longer. */
        if (walk.name.size < path->name.size + 2) {
            continue;
        }
        const kp_text name = kp_json_content(walk.name, arena);
        KP_TRY_ALLOC(name.data, error);
        if (kp_text_equal(name, path->name)) {
            if (value->data != NULL) {
                return kp_json_refuse_repeat(name, error);
            }
            *value = walk.value;
        }
    }
    return value->data != NULL ? KP_OK : refuse_variant(holder, path->name, arena, error);
}

/* ---- Many paths at once ---- */

struct kp_json_step {
    kp_text name;
    size_t element; /* that the name also stands for in an array, or SIZE_MAX */
    KP_VECTOR(size_t) children;
    kp_name_index names; /* of the children, in their order */
    bool is_strict;
};

static size_t element_of(kp_text name) {
    int64_t number = 0;
    const bool is_padded = name.size > 1 && name.data[0] == '0';
    return !is_padded && kp_take_number(&name, 1, name.size, &number) && name.size == 0
               ? (size_t)number
               : SIZE_MAX;
}

size_t kp_json_paths_add(kp_json_paths *paths, const kp_json_path *path, bool is_strict) {
    if (path == NULL) {
        return paths->count > 0 || KP_PUSH(*paths, (kp_json_step){0}) ? 0 : SIZE_MAX;
    }
    const size_t outer = kp_json_paths_add(paths, path->parent, is_strict);
    if (outer == SIZE_MAX || !KP_RESERVE(*paths, paths->count + 1)) {
        return SIZE_MAX;
    }
    kp_json_step *parent = &paths->items[outer];
    size_t child = kp_name_index_first(&parent->names, path->name, KP_NAME_EXACT);
    if (child == KP_NO_NAME) {
        child = parent->children.count;
        if (!kp_name_index_add(&parent->names, path->name) ||
            !KP_PUSH(parent->children, paths->count)) {
            return SIZE_MAX;
        }
        paths->items[paths->count++] =
            (kp_json_step){path->name, .element = element_of(path->name)};
    }
    paths->items[parent->children.items[child]].is_strict |= is_strict;
    return parent->children.items[child];
}

void kp_json_paths_free(kp_json_paths *paths) {
    for (size_t index = 0; index < paths->count; index++) {
        free(paths->items[index].children.items);
        kp_name_index_free(&paths->items[index].names);
    }
    free(paths->items);
}

/* The next child that matches, after the one given, or the first after KP_NO_NAME. */
static inline size_t next_child(const kp_json_step *steps, const kp_json_step *parent, kp_text name,
                                kp_likeness likeness, size_t after) {
    if (parent->children.count > MOST_COMPARED) {
        return after == KP_NO_NAME ? kp_name_index_first(&parent->names, name, likeness)
                                   : kp_name_index_next(&parent->names, after, likeness);
    }
    for (size_t child = after + 1; child < parent->children.count; child++) {
        const kp_text own = steps[parent->children.items[child]].name;
        if (likeness == KP_NAME_EXACT ? kp_text_equal(own, name) : kp_names_alike(own, name)) {
            return child;
        }
    }
    return KP_NO_NAME;
}

/* Notes a doubt if a member is like a strict child that is missing. */
static bool seek_variants(const kp_json_step *steps, const kp_json_step *parent,
                          kp_json_finder *finder, kp_arena *arena) {
    for (size_t index = 0; index < finder->parser.members.count; index++) {
        const kp_text name = kp_json_name(&finder->parser.members.items[index], arena);
        if (name.data == NULL) {
            return false;
        }
        for (size_t child = KP_NO_NAME;
             (child = next_child(steps, parent, name, KP_NAME_ALIKE, child)) != KP_NO_NAME;) {
            const size_t step = parent->children.items[child];
            finder->has_doubt |= steps[step].is_strict && finder->values[step].data == NULL;
        }
    }
    return true;
}

/* Among the members that the parser has just listed. False when out of memory. */
static bool find_members(const kp_json_step *steps, const kp_json_step *parent,
                         kp_json_finder *finder, kp_arena *arena) {
    for (size_t index = 0; index < finder->parser.members.count; index++) {
        const kp_json_member *member = &finder->parser.members.items[index];
        const kp_text name = kp_json_name(member, arena);
        if (name.data == NULL) {
            return false;
        }
        const size_t child = next_child(steps, parent, name, KP_NAME_EXACT, KP_NO_NAME);
        if (child == KP_NO_NAME) {
            continue;
        }
        const size_t step = parent->children.items[child];
        if (finder->values[step].data == NULL) {
            finder->values[step] = member->value;
        } else {
            finder->has_doubt |= steps[step].is_strict;
        }
    }
    for (size_t child = 0; child < parent->children.count; child++) {
        const size_t step = parent->children.items[child];
        if (steps[step].is_strict && finder->values[step].data == NULL) {
            return seek_variants(steps, parent, finder, arena);
        }
    }
    return true;
}

static void find_elements(const kp_json_step *steps, const kp_json_step *parent, kp_text array,
                          kp_text *values) {
    for (size_t child = 0; child < parent->children.count; child++) {
        const size_t step = parent->children.items[child];
        kp_json_walk walk = {.rest = array};
        size_t passed = 0;
        while (steps[step].element != SIZE_MAX && kp_json_next(&walk)) {
            if (passed++ == steps[step].element) {
                values[step] = walk.value;
                break;
            }
        }
    }
}

static kp_status parse_and_find(const kp_json_paths *paths, kp_text record, kp_json_finder *finder,
                                kp_arena *arena) {
    if (finder->values == NULL) {
        finder->values = kp_workers_alloc(paths->count, sizeof *finder->values);
    }
    if (finder->values == NULL) {
        return KP_ERROR_MEMORY;
    }
    finder->has_escapes = true;
    memset(finder->values, 0, paths->count * sizeof *finder->values);
    finder->values[0] = record;
    finder->has_doubt = false;
    /* A step comes after its parent. */
    for (size_t index = 0; index < paths->count; index++) {
        const kp_json_step *step = &paths->items[index];
        const kp_text holder = finder->values[index];
        if (holder.data == NULL || (index > 0 && step->children.count == 0)) {
            continue;
        }
        KP_TRY(kp_json_parse(&finder->parser, holder));
        if (holder.data[0] == '[') {
            find_elements(paths->items, step, holder, finder->values);
        } else if (step->children.count > 0 && !find_members(paths->items, step, finder, arena)) {
            return KP_ERROR_MEMORY;
        }
    }
    return KP_OK;
}

/* ---- By a template ---- */

/* A template is kept while most records fit. Where none lasts, ever fewer are made. */
enum { FIRST_CREDIT = 8, MOST_CREDIT = 32, LONGEST_PAUSE = 1024 };

/* A step's value; or where the tree has only step 0, a member. */
typedef struct kp_json_finding {
    kp_json_span value;
    kp_json_span name;
    bool exists;
    bool has_escapes; /* in the name */
} finding;

static bool note_members(kp_json_finder *finder, kp_text record) {
    for (size_t index = 0; index < finder->parser.members.count; index++) {
        const kp_json_member *member = &finder->parser.members.items[index];
        const finding found = {kp_json_template_span(&finder->model, record, member->value),
                               kp_json_template_span(&finder->model, record, member->name), true,
                               member->has_escapes};
        if (!KP_PUSH(finder->findings, found)) {
            return false;
        }
    }
    return true;
}

static bool note_steps(const kp_json_paths *paths, kp_json_finder *finder, kp_text record) {
    for (size_t step = 1; step < paths->count; step++) {
        const kp_text value = finder->values[step];
        finding found = {.exists = value.data != NULL};
        if (found.exists) {
            /* What is within a hole differs from record to record. */
            if (paths->items[step].children.count > 0 && value.data[0] != '{') {
                return false;
            }
            found.value = kp_json_template_span(&finder->model, record, value);
        }
        if (!KP_PUSH(finder->findings, found)) {
            return false;
        }
    }
    return true;
}

static void pause_templates(kp_json_finder *finder) {
    finder->pause = finder->penalty;
    finder->penalty = KP_MIN(2 * finder->penalty + FIRST_CREDIT, (uint32_t)LONGEST_PAUSE);
}

/* After a record that had to be parsed. */
static void reconsider_template(const kp_json_paths *paths, kp_text record,
                                kp_json_finder *finder) {
    if (finder->credit > 0) {
        if (--finder->credit == 0) {
            pause_templates(finder);
        }
        return;
    }
    if (finder->pause > 0) {
        finder->pause--;
        return;
    }
    finder->findings.count = 0;
    finder->has_template_doubt = finder->has_doubt;
    if (kp_json_template_make(&finder->model, record) &&
        (paths->count == 1 ? note_members(finder, record) : note_steps(paths, finder, record))) {
        finder->credit = FIRST_CREDIT;
    } else {
        pause_templates(finder);
    }
}

/* The parser has listed as many members before, so it has room. */
static void take_findings(const kp_json_paths *paths, kp_text record, kp_json_finder *finder) {
    const kp_json_template *model = &finder->model;
    const finding *const findings = finder->findings.items;
    const size_t count = finder->findings.count;
    finder->values[0] = record;
    finder->has_doubt = finder->has_template_doubt;
    finder->has_escapes = model->has_escapes;
    if (paths->count > 1) {
        for (size_t index = 0; index < count; index++) {
            finder->values[index + 1] = findings[index].exists
                                            ? kp_json_template_cut(model, findings[index].value)
                                            : (kp_text){0};
        }
        return;
    }
    finder->parser.members.count = count;
    for (size_t index = 0; index < count; index++) {
        finder->parser.members.items[index] = (kp_json_member){
            kp_json_template_cut(model, findings[index].name),
            kp_json_template_cut(model, findings[index].value), findings[index].has_escapes};
    }
}

__attribute__((noinline)) static kp_status find_slowly(const kp_json_paths *paths, kp_text record,
                                                       kp_json_finder *finder, kp_arena *arena) {
    KP_TRY(parse_and_find(paths, record, finder, arena));
    if (finder->stops.text != NULL) {
        reconsider_template(paths, record, finder);
    }
    return KP_OK;
}

kp_status kp_json_find(const kp_json_paths *paths, kp_text record, kp_json_finder *finder,
                       kp_arena *arena) {
    if (finder->credit == 0 ||
        !kp_json_template_fits(&finder->model, record, finder->stops, &finder->parser)) {
        return find_slowly(paths, record, finder, arena);
    }
    if (finder->credit < MOST_CREDIT) {
        finder->credit++;
    } else {
        finder->penalty = 0;
    }
    take_findings(paths, record, finder);
    return KP_OK;
}

void kp_json_finder_free(kp_json_finder *finder) {
    kp_json_parser_free(&finder->parser);
    kp_json_template_free(&finder->model);
    free(finder->findings.items);
    free(finder->values);
}
