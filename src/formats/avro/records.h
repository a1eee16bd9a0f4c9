/* The records of an Avro object container file, one by one: for files that describe a table. */
#ifndef KP_FORMATS_AVRO_RECORDS_H
#define KP_FORMATS_AVRO_RECORDS_H

#include "io/input.h"
#include "value/value.h"

/* `schema` is a struct, whose members at any depth have their `name` and `field_id`. It lasts until
 * the last record, and `record` only for the call. A failure stops the read and is its result. */
typedef kp_status (*kp_avro_record_fn)(void *context, const kp_type *schema, const kp_value *record,
                                       kp_error *error);

/* Gives each record in order, within `memory_limit` bytes. A file that is cut between two blocks
 * looks whole, so compare the input's size with the one that its table lists. */
KP_MUST_CHECK kp_status kp_avro_records_read(const kp_input *input, size_t memory_limit,
                                             kp_avro_record_fn take, void *context,
                                             kp_error *error);

#endif
