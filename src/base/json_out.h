/* Text as JSON, for output that is streamed or that holds numbers too long for a JSON library. */
#ifndef KP_BASE_JSON_OUT_H
#define KP_BASE_JSON_OUT_H

#include "base/buffer.h"

/* NULL becomes null. A byte that is not UTF-8, as a file's name may have, becomes U+FFFD. */
void kp_json_put_text(kp_buffer *out, kp_text text);
void kp_json_put_string(kp_buffer *out, const char *string);
void kp_json_put_strings(kp_buffer *out, const char *const *strings, size_t count);

/* Starts a member of the object that `out` ends in, with a comma if it is not the first. */
void kp_json_put_name(kp_buffer *out, const char *name);
void kp_json_put_member(kp_buffer *out, const char *name, const char *string);
void kp_json_put_count(kp_buffer *out, const char *name, uint64_t count);
void kp_json_put_flag(kp_buffer *out, const char *name, bool flag);

#endif
