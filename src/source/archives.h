/* The zip archives that a source's files lie in. One is listed when it is first entered, and a
 * member is unpacked when its format asks for its bytes.
 *
 * An archive from a stream, from a URL or within another is first copied to a temporary file. The
 * readings of one container share all this, since a stream can be read only once. One thread. */
#ifndef KP_SOURCE_ARCHIVES_H
#define KP_SOURCE_ARCHIVES_H

#include "io/zip_paths.h"
#include "source/source.h"

typedef struct kp_archives kp_archives;

typedef struct kp_archive {
    const char *path;
    kp_paths members;                   /* their paths, in the order of a walk through folders */
    const struct kp_archive *outermost; /* itself, unless it lies in another */
} kp_archive;

/* `address` is a local file, a URL, or a member. The result lives as long as the source. */
KP_MUST_CHECK kp_status kp_archive_enter(kp_source *source, const char *address,
                                         const kp_archive **archive, kp_error *error);

/* For a local file or a stream whose name doesn't tell: NULL unless its first bytes are a zip's. */
KP_MUST_CHECK kp_status kp_archive_detect(kp_source *source, const char *path,
                                          const kp_archive **archive, kp_error *error);

/* If kp_archive_detect has the stream open, gives its descriptor, which the caller then owns, and
 * the bytes that were taken from it. */
bool kp_archive_give_back(const kp_source *source, const char *path, int *descriptor,
                          kp_text *taken);

/* NULL when the path is no member. */
const kp_archive *kp_archive_holding(const kp_source *source, const char *path);

/* Whether the path is asked of a server. A member of an archive there is not. */
bool kp_is_fetched(const kp_source *source, const char *path);

/* Starts to read a member. End the stream with kp_zip_finish, before starting another. */
KP_MUST_CHECK kp_status kp_member_start(const kp_source *source, const char *path,
                                        kp_stream *stream, kp_error *error);

/* Fails when one of the source's files lies in a table, or a stream's output, within an archive. */
KP_MUST_CHECK kp_status kp_refuse_archived_tables(const kp_source *source, kp_error *error);

/* Both accept NULL. Each share is released once. */
kp_archives *kp_archives_share(kp_archives *archives);
void kp_archives_release(kp_archives *archives);

#endif
