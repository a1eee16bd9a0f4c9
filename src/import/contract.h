/* What the parts of the reader of data contracts share. */
#ifndef KP_IMPORT_CONTRACT_H
#define KP_IMPORT_CONTRACT_H

#include "import/import.h"

/* Adds the `relationships` of an object, or of the property that is `column`. `start` is what their
 * checks start from. All of the contract's objects must have their tables by now. */
KP_MUST_CHECK kp_status kp_contract_add_relationships(kp_import *import, const kp_draft *start,
                                                      const kp_node *owner,
                                                      const kp_described_column *column);

/* The same text for all paths to a file; its name alone if there is none. NULL when out of memory.
 */
const char *kp_contract_identity(const char *path, kp_arena *arena);

#endif
