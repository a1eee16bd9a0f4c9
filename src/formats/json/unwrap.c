#include "formats/json/unwrap.h"

#include "base/json_out.h"
#include "formats/json/document.h"
#include "formats/json/outline.h"
#include "formats/text/prologue.h"
#include "formats/text/scan.h"
#include "source/names.h"

enum { FLUSH_SIZE = 128 << 10, DEEPEST = 200, MOST_COLUMNS = 10000 };

typedef struct copying {
    kp_walker walk;
    const char *records;
    kp_spool *spool;
    kp_buffer out;
    uint64_t line; /* that the copy has reached */
    kp_error *error;
} copying;

static kp_status flush(copying *job, size_t least) {
    KP_TRY_ALLOC(!job->out.failed, job->error);
    const size_t size = job->out.size;
    if (size < least) {
        return KP_OK;
    }
    job->out.size = 0;
    return kp_spool_append(job->spool, job->out.data, size, job->walk.file->input.name, job->error);
}

static kp_status reach_line(copying *job, uint64_t line) {
    for (; job->line < line; job->line++) {
        kp_buffer_add_byte(&job->out, '\n');
        KP_TRY(flush(job, FLUSH_SIZE));
    }
    return KP_OK;
}

static kp_status copy_value(copying *job, kp_walker *walk) {
    const uint64_t line = walk->line;
    uint64_t at = walk->at;
    kp_json_document_pass(walk);
    job->line += walk->line - line;
    for (; at < walk->at && walk->failure.status == KP_OK; at += FLUSH_SIZE) {
        kp_walker_copy(walk, at, KP_MIN(walk->at, at + FLUSH_SIZE), &job->out);
        KP_TRY(flush(job, FLUSH_SIZE));
    }
    return KP_OK;
}

/* ---- Within a document ---- */

static kp_status refuse_path(const copying *job, const char *cause) {
    return KP_WALKER_REFUSE(
        &job->walk,
        "the records should be at '%s', but %s; name the member that holds an array of "
        "objects with --records",
        job->records, cause);
}

/* What follows the name in the path, or NULL when it doesn't start so. A name may hold dots. */
static const char *path_below(const char *path, kp_text name) {
    const bool fits = strlen(path) >= name.size && strchr(".", path[name.size]) != NULL &&
                      kp_names_alike((kp_text){path, name.size}, name);
    return fits ? path + name.size + (path[name.size] == '.') : NULL;
}

static kp_status copy_within(copying *job, const char *path, size_t depth);
static kp_status copy_columns(copying *job);

static kp_status copy_members(copying *job, const char *path, size_t depth, kp_json_level *level) {
    bool is_found = false;
    while (kp_json_document_next(&job->walk, level)) {
        const char *rest =
            level->closer == ']' ? path : path_below(path, kp_buffer_text(&level->name));
        is_found |= rest != NULL;
        if (rest != NULL) {
            KP_TRY(copy_within(job, rest, depth + 1));
        } else {
            kp_json_document_pass(&job->walk);
        }
    }
    return is_found || level->closer == ']'
               ? KP_OK
               : refuse_path(job, "the object that ends here has no such member");
}

/* An array on the way stands for each of its elements. */
static kp_status copy_within(copying *job, const char *path, size_t depth) {
    const int first = kp_walker_pass_spaces(&job->walk);
    if ((first != '{' && first != '[') || depth > DEEPEST) {
        return refuse_path(job, "this is neither an object nor an array of them");
    }
    if (first == '{' && strcmp(path, KP_RECORDS_BY_COLUMN) == 0) {
        return copy_columns(job);
    }
    if (first == '{' && *path == '\0') {
        KP_TRY(reach_line(job, job->walk.line));
        return copy_value(job, &job->walk);
    }
    kp_json_level level = {0};
    const kp_status status = copy_members(job, path, depth, &level);
    kp_buffer_free(&level.name);
    return status;
}

/* ---- By column ---- */

typedef struct column {
    kp_walker walk;
    kp_json_level level;
    kp_buffer label; /* its name, as JSON */
} column;

typedef KP_VECTOR(column) columns;

static kp_status refuse_columns(const copying *job, const char *cause) {
    return KP_WALKER_REFUSE(
        &job->walk,
        "read by column, %s; write it with orient='records', or give --records . if "
        "each object at the top is one record",
        cause);
}

static void drop_columns(columns *all) {
    for (; all->count > 0; all->count--) {
        kp_buffer_free(&all->items[all->count - 1].level.name);
        kp_buffer_free(&all->items[all->count - 1].label);
    }
}

/* The columns are the members that are lists or, if none is, objects. The rest describe them. */
static kp_status find_columns(copying *job, kp_json_level *level, columns *found) {
    for (int opener = '{'; kp_json_document_next(&job->walk, level);) {
        const int first = kp_walker_peek(&job->walk);
        if (first == '[' && opener != first) {
            drop_columns(found);
            opener = first;
        }
        if (first != opener) {
            kp_json_document_pass(&job->walk);
            continue;
        }
        if (found->count == MOST_COLUMNS) {
            return refuse_columns(job, "there may be 10,000 members at most");
        }
        KP_TRY_ALLOC(KP_PUSH(*found, (column){.walk = job->walk}), job->error);
        const kp_text name = kp_buffer_text(&level->name);
        if (kp_text_valid_prefix(name) < name.size) {
            return refuse_columns(job, "a name is not valid UTF-8");
        }
        kp_buffer *label = &found->items[found->count - 1].label;
        kp_json_put_text(label, name);
        KP_TRY_ALLOC(!label->failed, job->error);
        kp_json_document_pass(&job->walk);
    }
    return found->count > 0 || level->count == 0
               ? KP_OK
               : refuse_columns(job, "the members must be lists or objects");
}

/* Each column has a walker of its own, and they go down the rows together. */
static kp_status copy_rows(copying *job, columns all) {
    for (bool has_row = all.count > 0; has_row;) {
        for (column *own = all.items; own < all.items + all.count; own++) {
            const bool has_value = kp_json_document_next(&own->walk, &own->level);
            KP_TRY(kp_walker_outcome(&own->walk, KP_OK));
            has_row = own == all.items ? has_value : has_row;
            if (has_value != has_row ||
                (has_row && !kp_text_equal(kp_buffer_text(&own->level.name),
                                           kp_buffer_text(&all.items->level.name)))) {
                return refuse_columns(job, "the members must have the same rows in the same order");
            }
            if (has_row) {
                KP_TRY(reach_line(job, all.items->walk.line));
                kp_buffer_add_byte(&job->out, own == all.items ? '{' : ',');
                kp_buffer_append(&job->out, own->label.data, own->label.size);
                kp_buffer_add_byte(&job->out, ':');
                KP_TRY(copy_value(job, &own->walk));
                KP_TRY(kp_walker_outcome(&own->walk, KP_OK));
            }
        }
        kp_buffer_add(&job->out, has_row ? "}" : "");
    }
    return KP_OK;
}

static kp_status copy_columns(copying *job) {
    kp_json_level level = {0};
    columns all = {0};
    kp_status status = find_columns(job, &level, &all);
    status = status == KP_OK ? copy_rows(job, all) : status;
    drop_columns(&all);
    free(all.items);
    kp_buffer_free(&level.name);
    return status;
}

static kp_status copy_documents(copying *job) {
    KP_TRY(kp_prologue_begin(&job->walk));
    const bool is_empty = kp_walker_pass_spaces(&job->walk) == KP_NO_BYTE;
    const uint64_t start = job->spool->size;
    while (kp_walker_pass_spaces(&job->walk) != KP_NO_BYTE) {
        KP_TRY(copy_within(job, job->records, 0));
    }
    /* A table of no rows is not an empty file. */
    kp_buffer_add(&job->out, !is_empty && job->spool->size + job->out.size == start ? "[]" : "");
    KP_TRY(flush(job, 0));
    return kp_input_reader_verify(&job->walk.window->reader, job->error);
}

/* Makes `file` the copy. */
static kp_status copy_file(kp_text_file *file, const char *records, kp_text_window *window,
                           kp_spool *spool, kp_error *error) {
    const uint64_t start = spool->size;
    copying job = {.walk = {.file = file, .window = window, .line = 1, .error = error},
                   .records = records,
                   .spool = spool,
                   .line = 1,
                   .error = error};
    const kp_status status = kp_walker_outcome(&job.walk, copy_documents(&job));
    kp_buffer_free(&job.out);
    kp_input_reader_close(&window->reader);
    *file = (kp_text_file){.input = kp_spool_since(spool, start, file->input.name)};
    return status;
}

static kp_status find_records(kp_text_table *table, kp_text_window *window, const char *base,
                              const char **records, kp_error *error) {
    kp_json_outline outline = {.source = table->source, .base = base};
    kp_status status = KP_OK;
    for (size_t index = 0; status == KP_OK && index < table->file_count; index++) {
        status = kp_json_outline_add(&outline, &table->files[index].text, window, error);
    }
    status = status == KP_OK ? kp_json_outline_conclude(&outline, records, error) : status;
    kp_json_outline_free(&outline);
    return status;
}

static kp_status copy_records(kp_text_table *table, kp_text_window *window, const char *records,
                              kp_error *error) {
    for (size_t index = 0; strcmp(records, KP_RECORDS_AT_TOP) != 0 && index < table->file_count;
         index++) {
        KP_TRY(copy_file(&table->files[index].text, records, window, &table->spool, error));
    }
    return KP_OK;
}

/* A path leaves open whether what is there is written by column, unless it ends in `.` or `*`. */
kp_status kp_json_unwrap(kp_text_table *table, kp_text_window *window, kp_error *error) {
    const char *given = table->source->container->records;
    if (given != NULL) {
        KP_TRY(copy_records(table, window, given, error));
        if (kp_ends_with(given, KP_RECORDS_AT_TOP) || kp_ends_with(given, KP_RECORDS_BY_COLUMN)) {
            return KP_OK;
        }
    }
    const char *found = NULL;
    KP_TRY(find_records(table, window, given, &found, error));
    return copy_records(table, window, found, error);
}
