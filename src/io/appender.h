/* Appending to a file through buffers, which a thread of its own writes while the caller fills the
 * next. One caller at a time. */
#ifndef KP_IO_APPENDER_H
#define KP_IO_APPENDER_H

#include <stdbool.h>
#include <stddef.h>

enum { KP_LEAST_APPENDER_ROOM = 64 };

typedef struct kp_appender kp_appender;

/* The thread starts with the first buffer that is full, if it may. NULL when out of memory. */
kp_appender *kp_appender_new(int descriptor, bool may_start_thread);

/* Where the next bytes go; at least KP_LEAST_APPENDER_ROOM fit. */
char *kp_appender_room(kp_appender *appender, size_t *capacity);

/* Both are false, with errno set, once a write has failed. */
bool kp_appender_add(kp_appender *appender, size_t size);
bool kp_appender_flush(kp_appender *appender);

/* Flush it first. Accepts NULL. */
void kp_appender_free(kp_appender *appender);

#endif
