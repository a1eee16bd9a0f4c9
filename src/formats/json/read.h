/* JSON records as the batches of a read. */
#ifndef KP_FORMATS_JSON_READ_H
#define KP_FORMATS_JSON_READ_H

#include "formats/json/paths.h"
#include "source/source.h"

/* `paths` has that of each selection's field. */
KP_MUST_CHECK kp_status kp_json_read(kp_source *source, const kp_read *read,
                                     const kp_json_path *const *paths, kp_error *error);

#endif
