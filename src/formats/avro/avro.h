/* Avro data files as a source. From the bottom up:
 *
 *     schema   how values are encoded, and their types
 *     decode   a record's bytes, to values
 *     blocks   a file's header and blocks, verified and unpacked
 *     read     batches, on several threads
 *
 * Opening walks the heads of all blocks, which counts the rows and finds a file that is cut. */
#ifndef KP_FORMATS_AVRO_AVRO_H
#define KP_FORMATS_AVRO_AVRO_H

#include "model/input_format.h"

extern const kp_input_format kp_avro_format;

#endif
