/* A part of an S3 bucket, listed once and then walked as if it had folders. */
#ifndef KP_SOURCE_OBJECTS_LISTING_H
#define KP_SOURCE_OBJECTS_LISTING_H

#include "io/folder.h"
#include "source/objects/access.h"

/* Appends, in the order of a walk through folders, the objects whose addresses start as `start`
 * does up to its first mark of a pattern. The addresses live as long as the source. */
KP_MUST_CHECK kp_status kp_objects_list(kp_source *source, const char *start, kp_paths *objects,
                                        kp_error *error);

/* Whether that listing would have the object, or all of the folder. */
bool kp_listing_covers(const char *start, const char *address);

/* Sends for a listing that kp_objects_list is about to be asked for. */
KP_MUST_CHECK kp_status kp_objects_expect_listing(kp_source *source, const char *start,
                                                  kp_error *error);

/* Whether this is one of the objects or, with `as_folder`, a folder of one. */
bool kp_objects_have(const kp_paths *objects, const char *address, bool as_folder);

/* As kp_folder_list. False when out of memory. */
KP_MUST_CHECK bool kp_objects_below(const kp_paths *objects, const char *folder,
                                    kp_entry_filter wanted, kp_paths *paths);

/* As glob() with GLOB_MARK: folders end in a slash. False when out of memory. */
KP_MUST_CHECK bool kp_objects_match(const kp_paths *objects, const char *pattern, kp_arena *arena,
                                    kp_paths *matches);

#endif
