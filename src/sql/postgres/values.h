/* Values as PostgreSQL reads them: constants, and the keys that are sent to a table. */
#ifndef KP_SQL_POSTGRES_VALUES_H
#define KP_SQL_POSTGRES_VALUES_H

#include "sql/remote.h"

/* One that is no string, without quotes. False for a time that the two spell differently. */
KP_MUST_CHECK bool kp_postgres_add_value(kp_type type, kp_value value, kp_buffer *sql);

/* Dialect methods. */
kp_listing kp_postgres_list_value(const kp_source *source, const kp_type *type, kp_value value,
                                  kp_buffer *list);
void kp_postgres_add_lists(const kp_source *source, const kp_remote_part *parts,
                           const kp_buffer *lists, size_t count, kp_buffer *sql);

#endif
