/* RDF as a table: a row for each subject, and a column for each predicate's local name. */
#ifndef KP_FORMATS_RDF_RDF_H
#define KP_FORMATS_RDF_RDF_H

#include "source/source.h"

extern const kp_input_format kp_rdf_format;

#endif
