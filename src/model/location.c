#include "model/location.h"

#include "model/address.h"
#include "model/paths.h"

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* As libpq reads it: up to the first @, unless a slash comes before that. */
static const char *after_user(const char *authority) {
    const char *end = authority + strcspn(authority, "@/");
    return *end == '@' ? end + 1 : authority;
}

/* libpq lets a parameter, maybe percent-encoded, overrule the host and the port. */
static bool may_name_server(const char *query) {
    for (const char *at = query; *at != '\0'; at += 1 + strcspn(at + 1, "&")) {
        if (at[1 + strcspn(at + 1, "%=")] == '%' || strncmp(at + 1, "host", 4) == 0 ||
            strncmp(at + 1, "port", 4) == 0 || strncmp(at + 1, "service", 7) == 0) {
            return true;
        }
    }
    return false;
}

typedef struct url_parts {
    kp_text user;
    kp_text password; /* this and the next two have the sign before them */
    kp_text server;
    const char *query;
} url_parts;

static url_parts split_url(const char *url) {
    const char *authority = strstr(url, "://") + 3;
    const char *host = after_user(authority);
    const char *server = host != authority ? host - 1 : host;
    const char *password = host != authority ? authority + strcspn(authority, ":@") : host;
    const char *path = host + strcspn(host, "/?");
    const char *query = path + strcspn(path, "?");
    return (url_parts){{authority, (size_t)(password - authority)},
                       {password, (size_t)(server - password)},
                       {server, (size_t)(path - server)},
                       query};
}

const char *kp_url_restored(const char *edited, const char *old, kp_arena *arena) {
    if (kp_url_is_on_web(old)) {
        return kp_string_equal(edited, kp_url_shown(old, arena)) ? old : edited;
    }
    const url_parts now = split_url(edited);
    const url_parts before = split_url(old);
    const bool has_query = now.query[0] != '\0';
    if (!starts_with(edited, "postgres") || !kp_text_equal(now.user, before.user) ||
        !kp_text_equal(now.server, before.server) || may_name_server(now.query) ||
        (has_query && may_name_server(before.query))) {
        return edited;
    }
    const bool has_password = now.password.size > 0;
    const kp_text password = has_password ? now.password : before.password;
    const bool would_overrule = has_password && strstr(before.query, "password=") != NULL;
    return kp_arena_printf(arena, "%.*s%.*s%.*s%s", (int)(now.password.data - edited), edited,
                           (int)password.size, password.data, (int)(now.query - now.server.data),
                           now.server.data, has_query || would_overrule ? now.query : before.query);
}

static kp_status take_postgres(const kp_reader *reader, const kp_node *node, const char **path,
                               kp_container *container) {
    const char *host = after_user(strstr(*path, "://") + 3);
    /* A part of the password would pass for the host or the database, and so be shown. */
    if (strchr(host, '@') != NULL) {
        return KP_REFUSE(reader, node,
                         "the database's URL has a stray @; in a name or a password, write %%40 "
                         "for @ and %%2F for /");
    }
    const char *password = strstr(*path, "password=");
    if (password != NULL && password < host + strcspn(host, "?")) {
        return KP_REFUSE(reader, node,
                         "the database's URL has password= before its parameters; write it as "
                         "postgresql://USER@HOST/DATABASE?password=..., with %%40 for @");
    }
    container->format = &kp_postgres_format;
    container->url = *path;
    *path = kp_url_shown(*path, reader->arena);
    return KP_OK;
}

static kp_status take_path(const kp_reader *reader, const kp_node *node, const char **path,
                           kp_container *container) {
    static const char *const file_schemes[] = {"s3://",    "s3a://",  "http://", "https://",
                                               "file://",  "hdfs://", "gs://",   "abfs://",
                                               "abfss://", "wasbs://"};
    if (**path == '\0') {
        return KP_REFUSE(reader, node, "a path is empty; name a file, a folder or a glob");
    }
    if (starts_with(*path, "postgresql://") || starts_with(*path, "postgres://")) {
        return take_postgres(reader, node, path, container);
    }
    if (starts_with(*path, "sqlite:///")) {
        container->format = &kp_sqlite_format;
        *path += strlen("sqlite:///");
    }
    bool is_known = !kp_is_url(*path) && strstr(*path, "password=") == NULL;
    for (size_t index = 0; index < KP_COUNT(file_schemes); index++) {
        is_known |= starts_with(*path, file_schemes[index]);
    }
    if (!is_known) {
        return KP_REFUSE(reader, node,
                         "this kind of address is not known; start it with postgresql://, "
                         "sqlite:///, s3:// or https://");
    }
    kp_error fault;
    if (kp_address_vet(*path, reader->arena, &fault) != KP_OK) {
        return KP_REFUSE(reader, node, "%s", fault.message);
    }
    if (container->format == NULL && kp_has_ending(*path, kp_sqlite_format.endings)) {
        container->format = &kp_sqlite_format;
    }
    if (container->format == &kp_sqlite_format && kp_is_url(*path)) {
        return KP_REFUSE(reader, node, "a SQLite database is read from a disk; download it first");
    }
    *path = reader->file != NULL ? kp_path_beside(reader->file, *path, reader->arena) : *path;
    return KP_OK;
}

static kp_status read_paths(const kp_reader *reader, const kp_node *list, kp_container *container) {
    container->path_count = KP_MAX(kp_node_length(list), 1);
    const char **paths = KP_NEW(reader->arena, const char *, container->path_count);
    KP_TRY_ALLOC(paths, reader->error);
    container->paths = paths;
    if (kp_node_length(list) == 0) {
        container->format = &kp_catalog_format;
        paths[0] = container->table;
    }
    for (size_t index = 0; index < kp_node_length(list); index++) {
        KP_TRY(kp_node_text(reader, kp_node_at(list, index), &paths[index]));
        KP_TRY(take_path(reader, list, &paths[index], container));
        KP_TRY_ALLOC(paths[index], reader->error);
    }
    return KP_OK;
}

static kp_status name_after_data(const kp_reader *reader, kp_container *container) {
    const char *path = kp_url_shown(container->paths[0], reader->arena);
    KP_TRY_ALLOC(path, reader->error);
    container->name = container->table != NULL ? container->table
                      : container->path_count > 1
                          ? "data"
                          : kp_arena_text(reader->arena, kp_path_table_name(path));
    KP_TRY_ALLOC(container->name, reader->error);
    return KP_OK;
}

kp_status kp_location_read(const kp_reader *reader, const kp_node *map, kp_container *container) {
    const kp_node *url = kp_node_get(map, "url");
    const kp_node *list = url != NULL ? url : kp_node_get(map, "path");
    KP_TRY(kp_node_name(reader, kp_node_get(map, "table"), &container->table));
    if (url != NULL && kp_node_get(map, "path") != NULL) {
        return KP_REFUSE(reader, map, "a container has a 'path' or a 'url'; keep one");
    }
    if (kp_node_length(list) == 0 && container->table == NULL) {
        return KP_REFUSE(reader, map,
                         "a container needs a 'path': a file, a folder or a glob; or a database's "
                         "'url' and a 'table'");
    }
    KP_TRY(read_paths(reader, list, container));
    if (kp_is_database(container) && container->path_count > 1) {
        return KP_REFUSE(reader, list, "a database is checked alone; leave out the other data");
    }
    const bool is_rest_catalog =
        container->path_count == 1 && kp_url_is_on_web(container->paths[0]) &&
        (container->format == NULL || container->format->list_tables != NULL);
    if (container->table != NULL && !kp_is_database(container) && !is_rest_catalog &&
        !kp_format_has(container->format, KP_IS_CATALOG)) {
        return KP_REFUSE(reader, map,
                         "only a database or a REST catalog has tables; leave the table out, or "
                         "for SQLite under "
                         "another name give --input-format sqlite (`format` in a check file)");
    }
    container->name = map->key;
    return map->key != NULL ? KP_OK : name_after_data(reader, container);
}
