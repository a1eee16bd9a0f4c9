#include "sql/remote.h"

#include "source/declared.h"
#include "source/names.h"
#include "source/notation.h"
#include "sql/reading.h"
#include "sql/row_cache.h"

enum { MOST_TABLES_NAMED = 12 };

static kp_names names_of(const kp_remote *remote) {
    return (kp_names){remote->names.items, remote->names.count, remote->label, NULL};
}

static kp_status find_field(kp_source *source, const char *name, const kp_field **field,
                            kp_error *error) {
    const kp_remote *remote = source->remote;
    const kp_text path = kp_text_of(name);
    kp_text head = path;
    size_t index = KP_NO_NAME;
    if (remote->dialect->find_member != NULL) {
        KP_TRY(kp_names_match_head(names_of(remote), &head, &index, error));
    } else {
        KP_TRY(kp_names_match(names_of(remote), path, &index, error));
    }
    if (index == KP_NO_NAME) {
        return KP_FAIL_UNKNOWN_NAME(names_of(remote), name, error);
    }
    *field = remote->shown.items[index];
    return head.size < path.size && remote->dialect->find_member != NULL
               ? remote->dialect->find_member(source, kp_remote_column_of(*field),
                                              kp_path_rest(path, head), field, error)
               : KP_OK;
}

static kp_status find_typed(kp_source *source, const char *name, const kp_field **field,
                            kp_error *error) {
    const kp_remote *remote = source->remote;
    size_t index = KP_NO_NAME;
    KP_TRY(kp_names_find_alone(names_of(remote), name, &index, error));
    *field = remote->shown.items[index];
    kp_remote_column *column = remote->columns.items[kp_remote_column_of(*field)->index];
    return remote->dialect->learn_type != NULL && column->field.type.kind == KP_TYPE_NULL
               ? remote->dialect->learn_type(source, column, error)
               : KP_OK;
}

static kp_status find_arrays(kp_source *source, const kp_field *field, bool *has_arrays,
                             kp_error *error) {
    const kp_dialect_methods *dialect = source->remote->dialect;
    *has_arrays = field->is_array;
    return dialect->find_arrays != NULL && !field->is_array
               ? dialect->find_arrays(source, field, has_arrays, error)
               : KP_OK;
}

static void close_remote(kp_source *source) {
    kp_remote *remote = source->remote;
    if (source->state != NULL) {
        remote->dialect->close(source);
    }
    kp_row_cache_free(remote->cache);
    free((void *)remote->columns.items);
    free((void *)remote->shown.items);
    free((void *)remote->names.items);
    free((void *)remote->withheld.items);
    free((void *)remote->locators.items);
}

static const kp_source_methods methods = {.find = find_field,
                                          .find_typed = find_typed,
                                          .read = kp_remote_read,
                                          .close = close_remote,
                                          .find_arrays = find_arrays};

kp_remote_column *kp_remote_add_column(kp_source *source, const char *name, kp_type type,
                                       bool is_shown) {
    kp_remote *remote = source->remote;
    kp_remote_column *column = KP_NEW(&source->arena, kp_remote_column, 1);
    kp_type *stored = KP_NEW(&source->arena, kp_type, 1);
    if (name == NULL || column == NULL || stored == NULL) {
        return NULL;
    }
    *stored = type;
    stored->is_utc = type.kind == KP_TYPE_TIMESTAMP;
    column->index = remote->columns.count;
    column->field = (kp_field){
        .name = name,
        .kind = kp_is_integral(type) || kp_is_floating(type) ? KP_KIND_FIXED
                : type.kind == KP_TYPE_BINARY                ? KP_KIND_BYTES
                                                             : KP_KIND_TEXT,
        .is_array = type.kind == KP_TYPE_ARRAY,
        .type = type,
        .notation = kp_notation_of(type),
        .stored_type =
            type.kind >= KP_TYPE_BOOLEAN && type.kind <= KP_TYPE_TIMESTAMP ? stored : NULL};
    const bool is_added =
        KP_PUSH(remote->columns, column) &&
        (!is_shown || (KP_PUSH(remote->shown, &column->field) && KP_PUSH(remote->names, name)));
    return is_added ? column : NULL;
}

typedef struct first_cells {
    kp_arena *arena;
    KP_VECTOR(kp_text) texts;
} first_cells;

static kp_status keep_first_cell(void *context, const kp_text *cells, kp_error *error) {
    first_cells *kept = context;
    const kp_text copy = {cells->data != NULL ? kp_arena_text(kept->arena, *cells) : NULL,
                          cells->size};
    KP_TRY_ALLOC((copy.data != NULL || cells->data == NULL) && KP_PUSH(kept->texts, copy), error);
    return KP_OK;
}

kp_status kp_remote_ask(kp_source *source, const char *sql, kp_text *answer, kp_error *error) {
    KP_TRY_ALLOC(sql, error);
    first_cells kept = {.arena = &source->arena};
    const kp_status status =
        source->remote->dialect->query(source, sql, keep_first_cell, &kept, error);
    *answer = kept.texts.count > 0 ? kept.texts.items[0] : (kp_text){0};
    free(kept.texts.items);
    return status;
}

static kp_status list_names(kp_source *source, const char *sql, kp_strings *names,
                            kp_error *error) {
    KP_TRY_ALLOC(sql, error);
    first_cells kept = {.arena = &source->arena};
    const kp_status status =
        source->remote->dialect->query(source, sql, keep_first_cell, &kept, error);
    *names = (kp_strings){KP_NEW(&source->arena, const char *, kept.texts.count), 0};
    for (; names->items != NULL && names->count < kept.texts.count; names->count++) {
        names->items[names->count] = kept.texts.items[names->count].data;
    }
    free(kept.texts.items);
    return status == KP_OK && names->items == NULL ? KP_FAIL_MEMORY(error) : status;
}

kp_status kp_remote_find_primary_key(kp_source *source, const char *sql, kp_error *error) {
    kp_remote *remote = source->remote;
    kp_strings key = {0};
    KP_TRY(list_names(source, sql, &key, error));
    for (size_t part = 0; part < key.count; part++) {
        size_t index = 0;
        while (index < remote->names.count &&
               strcmp(remote->names.items[index], key.items[part]) != 0) {
            index++;
        }
        if (index == remote->names.count) {
            remote->locators.count = 0;
            remote->order = NULL;
            return KP_OK;
        }
        const kp_field *field = remote->shown.items[index];
        remote->order = kp_arena_printf(&source->arena, "%s%s%s", part > 0 ? remote->order : "",
                                        part > 0 ? ", " : "", kp_remote_column_of(field)->sql);
        KP_TRY_ALLOC(remote->order != NULL && KP_PUSH(remote->locators, field), error);
    }
    return KP_OK;
}

kp_status kp_remote_tables(kp_source *source, kp_strings *names, kp_error *error) {
    return list_names(source, source->remote->tables_sql, names, error);
}

kp_status kp_remote_refuse_table(kp_source *source, kp_error *error) {
    const char *table = source->container->table;
    const char *database = source->container->paths[0];
    kp_strings names = {0};
    KP_TRY(kp_remote_tables(source, &names, error));
    kp_buffer list = {0};
    kp_buffer_add(&list, names.count == 0 ? "none that can be read" : "");
    kp_buffer_join(&list, names.items, KP_MIN(names.count, (size_t)MOST_TABLES_NAMED));
    kp_buffer_add(&list, names.count > MOST_TABLES_NAMED ? ", ..." : "");
    const char *known = kp_arena_take(&source->arena, &list);
    KP_TRY_ALLOC(known, error);
    if (table == NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "name a table of %s with --table (`table` in a check file); it has %s",
                       database, known);
    }
    if (source->setup.lacks_table != NULL) {
        *source->setup.lacks_table = true;
    }
    const char *meant = kp_nearest_name(table, names.items, names.count);
    return KP_FAIL(error, KP_ERROR_USAGE, "%s has no table '%s'; %s%s%s", database, table,
                   meant != NULL ? "did you mean '" : "it has ", meant != NULL ? meant : known,
                   meant != NULL ? "'?" : "");
}

/* A dialect that applies `types` itself has set `declared` already. */
static kp_status declare_types(kp_source *source, kp_error *error) {
    for (size_t index = 0; index < source->container->type_count; index++) {
        const kp_declared_type *type = &source->container->types[index];
        kp_field *field = NULL;
        KP_TRY(kp_declared_find(source, type, &field, error));
        kp_remote_column *column = source->remote->columns.items[kp_remote_column_of(field)->index];
        if (field->declared == NULL) {
            kp_declare_field(&column->field, type);
            column->key_sql = column->value_sql = NULL;
        }
    }
    return KP_OK;
}

static kp_status open_table(kp_source *source, kp_error *error) {
    kp_remote *remote = KP_NEW(&source->arena, kp_remote, 1);
    const char **files = KP_NEW(&source->arena, const char *, 2);
    source->file_rows = KP_NEW(&source->arena, uint64_t, 2);
    KP_TRY_ALLOC(remote && files && source->file_rows, error);
    const kp_container *container = source->container;
    remote->label = container->table != NULL ? container->table : container->name;
    source->remote = remote;
    source->methods = &methods;
    source->format = container->format;
    remote->dialect = kp_dialect_for(container, &source->setup);
    KP_TRY(remote->dialect->open(source, error));
    files[KP_STREAMED] = files[KP_CACHED] = remote->label;
    source->files = files;
    source->addresses = NULL;
    source->file_count = 2;
    source->columns = remote->shown.items;
    source->column_count = remote->shown.count;
    return remote->from != NULL ? declare_types(source, error) : KP_OK;
}

kp_status kp_remote_open(const kp_container *container, const kp_source_setup *setup,
                         kp_source **source, kp_error *error) {
    return kp_source_make(container, setup, open_table, source, error);
}
