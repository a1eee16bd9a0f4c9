#include "formats/delta/paths.h"

#include "io/url.h"
#include "source/partitions.h"

kp_status kp_delta_address(kp_lake_storage *storage, const char *base, kp_text reference,
                           const char **address, kp_error *error) {
    if (reference.size == 0) {
        return KP_LAKE_DAMAGED(error, "%s", "its log names a file with no path");
    }
    const kp_text path = kp_percent_decode(reference, &storage->arena);
    KP_TRY_ALLOC(path.data, error);
    if (strlen(path.data) < path.size) {
        return KP_LAKE_DAMAGED(error, "%s", "a path in its log holds a zero byte");
    }
    const bool is_absolute = reference.data[0] == '/' || kp_is_url(reference.data) ||
                             strncmp(reference.data, "file:/", strlen("file:/")) == 0;
    *address = is_absolute ? kp_lake_address(storage, path.data)
                           : kp_arena_printf(&storage->arena, "%s/%s", base, path.data);
    KP_TRY_ALLOC(*address, error);
    return KP_OK;
}
