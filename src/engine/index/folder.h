/* The folder of an index. Its segments are called keyproof-DEFINITION-ID.index, so any number of
 * indexes may share it, and no file of another name is touched.
 *
 * It needs no lock. A segment appears whole or not at all and never changes, a run holds open those
 * that it uses, and the loss of one only makes a later run read its files again. */
#ifndef KP_ENGINE_INDEX_FOLDER_H
#define KP_ENGINE_INDEX_FOLDER_H

#include "engine/index/write.h"

/* Adds the definition's segments, largest first. It removes those that are damaged, and those of
 * any definition that no run has used for a month. A folder that can't be read has none. */
KP_MUST_CHECK kp_status kp_index_folder_list(const char *folder, kp_stamp definition,
                                             kp_arena *arena, kp_segments *segments,
                                             kp_error *error);

/* Writes a segment in the folder, which it makes if need be. One that `is_private` gets no name. */
KP_MUST_CHECK kp_status kp_index_folder_add(const char *folder, bool is_private,
                                            const kp_segment_plan *plan, kp_arena *arena,
                                            kp_segment **segment, kp_error *error);

/* Closes it, and with `removes` takes it out of its folder. */
void kp_segment_close(kp_segment *segment, bool removes);

#endif
