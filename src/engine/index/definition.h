/* What an index is an index of. Segments serve only runs with the same definition. */
#ifndef KP_ENGINE_INDEX_DEFINITION_H
#define KP_ENGINE_INDEX_DEFINITION_H

#include "engine/task.h"
#include "source/stamp.h"

/* The source's own fields that the input's key and filter are made from. Free `items`. False when
 * out of memory. */
KP_MUST_CHECK bool kp_index_fields(const kp_task_input *input, kp_fields *fields);

/* Of all but the files that decides a row's fingerprint, and whether it has one. False when out of
 * memory. */
KP_MUST_CHECK bool kp_index_definition(const kp_engine *engine, const kp_task_input *input,
                                       kp_fields fields, kp_stamp *definition);

#endif
