#include "server/sheets.h"

#include "server/health.h"
#include "server/shapes.h"
#include "server/suites.h"
#include "source/names.h"

const char *srv_entry_of(const json_t *location) {
    const char *table = srv_text(location, "table");
    return table != NULL ? table : strrchr(srv_text(location, "path"), '/') + 1;
}

typedef struct workbook {
    srv_work *work;
    const json_t *listed;
    json_t *known;       /* its containers, by their sheets */
    const json_t *whole; /* the one with no sheet, if it has read options or a check reads it */
    json_t *tables;
} workbook;

static json_t *location_at(const workbook *book, size_t index) {
    return json_object_get(json_array_get(book->listed, index), "container");
}

static const char *sheet_at(const workbook *book, size_t index) {
    return srv_text(location_at(book, index), "sheet");
}

/* `sheet` is NULL for the whole file. `known` is the container that it is, or NULL. */
static kp_status add(const workbook *book, const char *sheet, const json_t *known) {
    srv_work *work = book->work;
    const char *name = srv_text(json_array_get(book->listed, 0), "name");
    name = sheet != NULL ? kp_arena_printf(&work->arena, "%s.%s", name, sheet) : name;
    KP_TRY_ALLOC(json_array_append_new(book->tables,
                                       json_pack("{ss ss* s{ss ss*}}", "name", name, "known_name",
                                                 srv_text(known, "name"), "container", "path",
                                                 srv_text(location_at(book, 0), "path"), "sheet",
                                                 sheet)) == 0,
                 &work->error);
    return KP_OK;
}

/* Whether a check of all the fields that the whole file had would need no sheet to be named. It
 * does when another has them below a title, or has gained or lost a few. */
static kp_status is_plain_choice(const workbook *book, const kp_run_options *options,
                                 bool *is_plain) {
    srv_work *work = book->work;
    const json_t *fields = json_object_get(book->whole, "fields");
    json_t *names = srv_hold(work, json_array());
    for (size_t index = 0; index < json_array_size(fields); index++) {
        const char *name = srv_text(json_array_get(fields, index), "name");
        /* No header holds the name of a column that has none. */
        KP_TRY_ALLOC(strncmp(name, "_c", 2) == 0 ||
                         json_array_append_new(names, json_string(name)) == 0,
                     &work->error);
    }
    json_t *data =
        srv_hold(work, json_pack("{ss}", "path", srv_text(location_at(book, 0), "path")));
    KP_TRY_ALLOC(json_object_update(data, json_object_get(book->whole, "read_options")) == 0,
                 &work->error);
    const char *place = srv_dump(work, data, 0);
    KP_TRY_ALLOC(place, &work->error);
    const kp_status status = srv_suite_verify(
        work, place, srv_hold(work, json_pack("[{ss sO}]", "rule", "unique", "fields", names)),
        options);
    *is_plain = status == KP_OK;
    return status == KP_ERROR_CANCELLED ? status : KP_OK;
}

/* Sets `heir` to the only sheet that has the fields which the whole file had, if there is one. */
static kp_status find_heir(const workbook *book, const kp_run_options *options, const char **heir) {
    srv_work *work = book->work;
    size_t count = 0;
    for (size_t index = 0; index < json_array_size(book->listed); index++) {
        json_t *data = srv_hold(work, json_copy(location_at(book, index)));
        json_t *health = NULL;
        KP_TRY_ALLOC(json_object_update(data, json_object_get(book->whole, "read_options")) == 0,
                     &work->error);
        KP_TRY(srv_health_examine(work, 0, srv_dump(work, data, 0), options, &health));
        if (srv_flag(health, "is_opened", false) &&
            json_equal(json_object_get(health, "fields"), json_object_get(book->whole, "fields"))) {
            *heir = count++ == 0 ? sheet_at(book, index) : NULL;
        }
    }
    bool is_plain = false;
    KP_TRY(*heir != NULL ? is_plain_choice(book, options, &is_plain) : KP_OK);
    *heir = is_plain && json_object_get(book->known, *heir) == NULL ? *heir : NULL;
    return KP_OK;
}

static kp_status add_several(const workbook *book, const kp_run_options *options) {
    const char *chosen = srv_text(json_object_get(book->whole, "read_options"), "sheet");
    const char *heir = NULL;
    KP_TRY(book->whole != NULL && chosen == NULL ? find_heir(book, options, &heir) : KP_OK);
    KP_TRY(book->whole != NULL ? add(book, heir, book->whole) : KP_OK);
    const char *taken = chosen != NULL ? chosen : heir;
    for (size_t index = 0; index < json_array_size(book->listed); index++) {
        const char *sheet = sheet_at(book, index);
        const json_t *known = json_object_get(book->known, sheet);
        if (known != NULL || taken == NULL ||
            !kp_names_alike(kp_text_of(sheet), kp_text_of(taken))) {
            KP_TRY(add(book, sheet, known));
        }
    }
    return KP_OK;
}

/* A workbook that can't be read still has its sheets, for all that is known. */
static kp_status add_one(const workbook *book) {
    const char *only = sheet_at(book, 0);
    const char *sheet = NULL;
    const json_t *known = NULL;
    bool is_added = false;
    json_object_foreach(book->known, sheet, known) {
        if (*sheet != '\0' && (only == NULL || strcmp(sheet, only) == 0)) {
            KP_TRY(add(book, sheet, known));
            is_added = true;
        }
    }
    return !is_added || book->whole != NULL ? add(book, NULL, json_object_get(book->known, ""))
                                            : KP_OK;
}

kp_status srv_sheets_settle(srv_work *work, int64_t datastore, const json_t *listed,
                            const kp_run_options *options, json_t *tables) {
    workbook book = {work, listed, .tables = tables};
    KP_TRY(srv_get_json(work,
                        KP_SQL("SELECT json_group_object(coalesce(json_extract(location, "
                               "'$.sheet'), ''), json_object('name', name, "
                               "'fields', json(fields), 'read_options', json(read_options), "
                               "'is_used', " CONTAINER_IS_USED ")) FROM containers WHERE "
                               "datastore = ? AND " LOCATION_ENTRY " = ?",
                               KP_NUMBER(datastore), KP_TEXT(srv_entry_of(location_at(&book, 0)))),
                        &book.known));
    const json_t *whole = json_object_get(book.known, "");
    book.whole = srv_integer(whole, "is_used") ? whole : NULL;
    return json_array_size(listed) > 1 ? add_several(&book, options) : add_one(&book);
}
