/* Ranges of objects, each one request, that are fetched before they are read.
 *
 * It is only a cache: a read fetches what it doesn't find, and when the memory is used up, the
 * pieces go that were expected longest ago. So a reader that keeps within its input's `ahead` finds
 * all that it has expected, and a second read of small data asks the server nothing.
 *
 * The object's size and version must be known. Any number of threads may expect and read. */
#ifndef KP_SOURCE_OBJECTS_PIECES_H
#define KP_SOURCE_OBJECTS_PIECES_H

#include "source/objects/connection.h"

enum { KP_LEAST_REQUEST = 128 << 10 };

/* Starts to fetch what it lacks of these bytes. */
KP_MUST_CHECK kp_status kp_pieces_expect(kp_object *object, uint64_t offset, uint64_t size,
                                         kp_error *error);

KP_MUST_CHECK kp_status kp_pieces_read(kp_object *object, uint64_t offset, char *bytes, size_t size,
                                       kp_error *error);

/* These two are not for use while another thread reads. */

/* Takes a call whose response has bytes of the object in memory, even after a failure. */
KP_MUST_CHECK kp_status kp_pieces_adopt(kp_object *object, kp_http_call *call,
                                        const kp_http_response *response, kp_error *error);

/* Lets go of those that have nothing from `offset` on. */
void kp_pieces_drop_before(kp_object *object, uint64_t offset);

#endif
