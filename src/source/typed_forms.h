/* From a typed field's values to the form that a read asks for. A format only decodes. */
#ifndef KP_SOURCE_TYPED_FORMS_H
#define KP_SOURCE_TYPED_FORMS_H

#include "source/typed_fields.h"

/* False when a column's `valid` is all that it takes. */
bool kp_form_needs_values(const kp_source *source, kp_selection selection);

/* `column` has the batch's rows, in the field's stored type, or in the one that `widening` starts
 * from unless that is NULL. What it comes to point at lies in the workspace. */
KP_MUST_CHECK kp_status kp_typed_form(const kp_source *source, kp_selection selection,
                                      const kp_conversion *widening, const kp_batch *batch,
                                      kp_column *column, kp_workspace *space, kp_error *error);

/* Gives `status`, and names the limit in the message when it was the workspace's that ran out. */
kp_status kp_explain_long_values(const kp_workspace *space, kp_status status, kp_error *error);

#endif
