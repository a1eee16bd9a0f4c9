/* RDF as a table: a row for each subject, and a column for each predicate's local name. */
#ifndef KP_FORMATS_RDF_RDF_H
#define KP_FORMATS_RDF_RDF_H

#include "source/source.h"

KP_MUST_CHECK kp_status kp_rdf_open(kp_source *source, kp_error *error);

#endif
