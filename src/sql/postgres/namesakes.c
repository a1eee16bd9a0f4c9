#include "sql/postgres/namesakes.h"

#include "model/description.h"
#include "sql/postgres/connection.h"

#include <strings.h>

#define REMEDY "put the model's schema first in the search_path, or give --table"

/* dbt puts the target's schema and a _ before the setting, unless the project's macro does not. */
static bool fits_custom_schema(const kp_container *container, const char *schema) {
    const char *custom = container->description->custom_schema;
    if (custom == NULL || !kp_ends_with(schema, custom)) {
        return false;
    }
    const size_t start = strlen(schema) - strlen(custom);
    return start == 0 || schema[start - 1] == '_';
}

typedef struct namesakes {
    kp_source *source;
    const char *own; /* the open table's full name; NULL until it is seen */
    bool own_fits;
} namesakes;

static kp_status doubt_owner(const namesakes *found, const char *schema, kp_error *error) {
    const kp_container *container = found->source->container;
    const kp_strings taken = container->description->source_schemas;
    for (size_t i = 0; i < taken.count; i++) {
        if (strcasecmp(taken.items[i], schema) == 0) {
            return kp_doubts_add(found->source->setup.doubts, (kp_doubt){0}, error,
                                 "%s may be the model '%s' or the source's table of that name; "
                                 "choose one with --only, " REMEDY,
                                 found->own, container->name);
        }
    }
    return KP_OK;
}

static kp_status take_namesake(void *context, const kp_text *cells, kp_error *error) {
    namesakes *found = context;
    kp_source *source = found->source;
    const char *schema = kp_arena_text(&source->arena, cells[0]);
    const char *name = kp_arena_text(&source->arena, cells[1]);
    KP_TRY_ALLOC(schema != NULL && name != NULL, error);
    const bool fits = fits_custom_schema(source->container, schema);
    if (found->own == NULL) {
        found->own = name;
        found->own_fits = fits;
        return fits ? KP_OK : doubt_owner(found, schema, error);
    }
    kp_container other = *source->container;
    other.table = name;
    other.description = NULL;
    return found->own_fits || !fits
               ? KP_OK
               : kp_doubts_add(source->setup.doubts, (kp_doubt){.other = &other}, error,
                               "the model '%s' is either %s or, by its schema '%s', %s; " REMEDY,
                               other.name, found->own,
                               source->container->description->custom_schema, name);
}

kp_status kp_postgres_doubt_namesakes(kp_source *source, const char *oid, kp_error *error) {
    const char *sql = kp_arena_printf(
        &source->arena,
        "SELECT nspname, " KP_POSTGRES_FULL_NAME " FROM " KP_POSTGRES_RELATIONS
        " AND relname = (SELECT relname FROM pg_class WHERE oid = %s) ORDER BY c.oid <> %s, 1",
        oid, oid);
    KP_TRY_ALLOC(sql, error);
    return kp_postgres_query(source, sql, take_namesake, &(namesakes){.source = source}, error);
}
