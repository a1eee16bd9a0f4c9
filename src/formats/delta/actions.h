/* The actions in a log's files, as a commit spells them, whether the files are JSON or Parquet. */
#ifndef KP_FORMATS_DELTA_ACTIONS_H
#define KP_FORMATS_DELTA_ACTIONS_H

#include "formats/lake/storage.h"

/* `action` is an object such as {"add": {...}}. Take a reference to keep a part of it. */
typedef kp_status (*kp_delta_action_fn)(void *context, json_t *action, kp_error *error);

/* Of a Parquet file, only what a snapshot needs is given. */
KP_MUST_CHECK kp_status kp_delta_actions_read(kp_lake_storage *storage, const kp_paths *files,
                                              kp_delta_action_fn take, void *context,
                                              kp_error *error);

/* Any number is read, as a real, and a string may hold a zero byte. */
enum { KP_DELTA_JSON = JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL };

#endif
