/* Which containers a datastore's workbooks are.
 *
 * A workbook with one sheet is a container as any file is, whatever the sheet is called. One with
 * several is a container for each. Containers that exist stay with their data when a workbook goes
 * from one kind to the other, or can't be read for a while. */
#ifndef KP_SERVER_SHEETS_H
#define KP_SERVER_SHEETS_H

#include "server/work.h"

/* A container is known by its table or the last part of its path, which stay when its datastore
 * moves, and by its sheet. */
#define LOCATION_PATH "json_extract(location, '$.path')"
#define LOCATION_ENTRY                                                  \
    "coalesce(json_extract(location, '$.table'), substr(" LOCATION_PATH \
    ", length(rtrim(" LOCATION_PATH ", replace(" LOCATION_PATH ", '/', ''))) + 1))"

const char *srv_entry_of(const json_t *location);

/* `listed` has the `name` and the `container` of each of one workbook's sheets, or of the workbook
 * alone if they are not known. Appends those to describe to `tables`. One that an existing
 * container now stands for has that container's name as `known_name`. */
KP_MUST_CHECK kp_status srv_sheets_settle(srv_work *work, int64_t datastore, const json_t *listed,
                                          const kp_run_options *options, json_t *tables);

#endif
