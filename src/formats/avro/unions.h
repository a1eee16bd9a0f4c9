/* A union's members are numbered by their place, as in Spark. When files have one branch in
 * different places, equal values are different members, so no check can pass on that field. */
#ifndef KP_FORMATS_AVRO_UNIONS_H
#define KP_FORMATS_AVRO_UNIONS_H

#include "formats/avro/files.h"

KP_MUST_CHECK kp_status kp_avro_doubt_unions(kp_source *source, const kp_avro_files *files,
                                             kp_error *error);

#endif
