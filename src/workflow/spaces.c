#include "workflow/spaces.h"

#include "model/near_miss.h"
#include "source/files.h"
#include "sql/remote.h"

/* A brace is escaped too, since two of them would start a variable. */
static void add_literal(kp_buffer *sql, const char *text) {
    kp_buffer_add_byte(sql, '\'');
    for (; *text != '\0'; text++) {
        if (strchr("'\\{", *text) != NULL) {
            kp_buffer_printf(sql, "\\u%04x", (unsigned)*text);
        } else {
            kp_buffer_add_byte(sql, *text);
        }
    }
    kp_buffer_add_byte(sql, '\'');
}

const char *kp_space_filter(const kp_view *view, const kp_source *source, kp_arena *arena) {
    const char *column = source->identity.space->name;
    const bool is_member = !kp_source_has_column(source, column);
    kp_buffer sql = {0};
    kp_buffer_add(&sql, "coalesce(string(`");
    for (const char *at = column; *at != '\0'; at++) {
        kp_buffer_add(&sql, *at == '`' ? "``" : *at == '.' && is_member ? "`.`" : (char[]){*at, 0});
    }
    kp_buffer_add(&sql, "`), ");
    add_literal(&sql, view->space);
    for (size_t index = 0; index < view->instance_spaces.count; index++) {
        kp_buffer_add(&sql, index == 0 ? ") IN (" : ", ");
        add_literal(&sql, view->instance_spaces.items[index]);
    }
    kp_buffer_add(&sql, ")");
    return kp_arena_take(arena, &sql);
}

enum { SHOWN_SIZE = 200 };

/* What one worker has seen of one listed space. */
typedef struct sighting {
    bool is_found;
    char near_miss[SHOWN_SIZE];
} sighting;

typedef struct search {
    const kp_view *view;
    sighting *sightings; /* by worker, then by space */
} search;

static void look_at(kp_strings listed, kp_text space, sighting *sightings) {
    bool is_listed = false;
    for (size_t index = 0; index < listed.count; index++) {
        if (kp_text_equal(space, kp_text_of(listed.items[index]))) {
            sightings[index].is_found = is_listed = true;
        }
    }
    for (size_t index = 0; !is_listed && index < listed.count; index++) {
        sighting *own = &sightings[index];
        if (!own->is_found && own->near_miss[0] == '\0' &&
            kp_is_near_miss(space, kp_text_of(listed.items[index]))) {
            (void)snprintf(own->near_miss, SHOWN_SIZE, "%.*s", (int)space.size, space.data);
        }
    }
}

static kp_status look(void *context, size_t worker, const kp_batch *batch, kp_error *error) {
    (void)error;
    const search *job = context;
    const kp_strings listed = job->view->instance_spaces;
    kp_text last = {0};
    for (size_t row = 0; row < batch->count; row++) {
        const kp_text space = kp_column_is_null(batch->columns, row) ? kp_text_of(job->view->space)
                                                                     : batch->columns->texts[row];
        if (!kp_text_equal(space, last)) {
            look_at(listed, space, job->sightings + worker * listed.count);
        }
        last = space;
    }
    return KP_OK;
}

kp_status kp_verify_spaces(const kp_view *view, kp_source *source, bool has_records,
                           kp_error *error) {
    const kp_strings listed = view->instance_spaces;
    const bool gives_rows = source->remote == NULL || source->remote->dialect->stream != NULL;
    if (listed.count == 0 || (listed.count == 1 && has_records) || source->identity.space == NULL ||
        !gives_rows) {
        return KP_OK;
    }
    const size_t threads = source->setup.threads;
    search job = {view, KP_NEW(&source->arena, sighting, threads * listed.count)};
    KP_TRY_ALLOC(job.sightings, error);
    const kp_selection spaces = {source->identity.space, KP_FORM_DISPLAY};
    KP_TRY(source->methods->read(source, &(kp_read){&spaces, 1, NULL, look, &job}, error));
    for (size_t index = 0; index < listed.count; index++) {
        bool is_found = false;
        const char *near_miss = NULL;
        for (size_t worker = 0; worker < threads; worker++) {
            const sighting *seen = &job.sightings[worker * listed.count + index];
            is_found |= seen->is_found;
            near_miss = seen->near_miss[0] != '\0' ? seen->near_miss : near_miss;
        }
        if (!is_found && near_miss != NULL) {
            return KP_FAIL(error, KP_ERROR_DATA,
                           "no instance of %s is in the space '%s', but some are in '%s'; correct "
                           "that entry of instance_spaces, or remove it",
                           kp_source_name(source), listed.items[index], near_miss);
        }
    }
    return KP_OK;
}
