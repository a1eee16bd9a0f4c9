/* The library's messages advise the command's flags, which nobody can give to a running server.
 * These say the same with the API's keys. */
#ifndef KP_SERVER_ADVICE_H
#define KP_SERVER_ADVICE_H

#include "server/values.h"

/* An error or a warning, as a JSON string. NULL when out of memory. */
json_t *srv_advice(srv_work *work, const char *message);

/* Adds the advice to an array. False when out of memory. */
KP_MUST_CHECK bool srv_add_advice(srv_work *work, json_t *messages, const char *message);

/* The report's warnings that are no check's own, as advice by their text. NULL when out of memory.
 */
json_t *srv_warnings_of_read(srv_work *work, const kp_report *report);

/* An array of the check's own warnings, and of those of the read that concern it. Likewise. */
json_t *srv_warnings_of_check(srv_work *work, const kp_result *result, json_t *of_read);

#endif
