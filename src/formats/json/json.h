/* JSON and JSON Lines as a source. The text scanner splits the records, which gives each its row
 * and line, and base/json_in.c parses them on the scanner's threads. */
#ifndef KP_FORMATS_JSON_JSON_H
#define KP_FORMATS_JSON_JSON_H

#include "source/source.h"

extern const kp_input_format kp_json_format;

#endif
