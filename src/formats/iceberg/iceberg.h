/* A snapshot of an Iceberg table as a source, in format versions 1 to 3. The rules are those of
 * format/spec.md in apache/iceberg.
 *
 *   versions.c, rest_catalog.c  the current metadata, from a folder or from a catalog
 *   rest_session.c              requests to that catalog
 *   rest_listing.c              its tables
 *   metadata.c                  the snapshot and the schema that are asked for
 *   schema.c, defaults.c        columns, their defaults, and the name mapping
 *   manifests.c, partition.c    the snapshot's data files and delete files
 *   deletes.c, equality.c       the rows that those delete */
#ifndef KP_FORMATS_ICEBERG_ICEBERG_H
#define KP_FORMATS_ICEBERG_ICEBERG_H

#include "source/source.h"

extern const kp_input_format kp_iceberg_format;

#endif
