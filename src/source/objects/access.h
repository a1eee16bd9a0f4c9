/* A source's way to S3 and the web. The files of this folder, from the bottom up:
 *
 *     connection   the client, the S3 settings, and what is known of each object
 *     pieces       ranges of objects, fetched ahead and kept while there is room
 *     listing      a bucket as folders
 *     samples      how listed objects start
 *     object       an object as an input
 *
 * A source's readings share one connection, and a run's sources share their keys. */
#ifndef KP_SOURCE_OBJECTS_ACCESS_H
#define KP_SOURCE_OBJECTS_ACCESS_H

#include "io/s3/s3.h"
#include "source/source.h"

/* Readies the source for this address. The other functions of this folder do so themselves. */
KP_MUST_CHECK kp_status kp_objects_connect(kp_source *source, const char *address, kp_error *error);

/* From now on, the source reaches S3 with these, and with the user's own for those left out. */
KP_MUST_CHECK kp_status kp_objects_configure(kp_source *source, const kp_s3_settings *settings,
                                             kp_error *error);

/* One request to a web server, such as a catalog, as kp_http_fetch makes it: set `url`,
 * `most_bytes`, and any `headers` and `body`. It stays within the source's roots, and ends when the
 * run is cancelled. Any `status` is a success. A message doesn't name the URL. */
KP_MUST_CHECK kp_status kp_objects_fetch(kp_source *source, kp_http_request request,
                                         kp_arena *arena, int *status, kp_text *body,
                                         kp_error *error);

/* Whether the last attempt to list a bucket or to open an object failed with this HTTP status. */
bool kp_server_answered(const kp_source *source, int http_status);

/* After the source's inputs were last read. */
void kp_objects_disconnect(kp_source *source);

#endif
