/* Memory that is freed all at once. A zeroed arena is empty. One thread at a time.
 * Every allocation returns NULL when out of memory. */
#ifndef KP_BASE_ARENA_H
#define KP_BASE_ARENA_H

#include "base/buffer.h"

#include <stdalign.h>
#include <stdarg.h>

typedef struct kp_arena {
    struct kp_arena_block *newest;
    size_t used;  /* of that block */
    size_t spent; /* of the others */
    size_t most;  /* bytes that it may hand out; 0 for any number */
    bool is_over; /* it has refused an allocation for that reason, since it was reset */
} kp_arena;

/* The bytes handed out. */
static inline size_t kp_arena_size(const kp_arena *arena) {
    return arena->spent + arena->used;
}

/* Not zeroed and not aligned. */
char *kp_arena_bytes(kp_arena *arena, size_t size);

/* Not zeroed, and aligned for any type. */
void *kp_arena_aligned(kp_arena *arena, size_t size);

/* Zeroed, and aligned for any type. A count of 0 gives a valid pointer. */
void *kp_arena_array(kp_arena *arena, size_t count, size_t item_size);
#define KP_NEW(arena, type, count) ((type *)kp_arena_array(arena, count, sizeof(type)))

/* A copy of `count` items, followed by `extra` zeroed ones. */
void *kp_arena_copy(kp_arena *arena, const void *items, size_t count, size_t extra,
                    size_t item_size);
#define KP_COPY(arena, items, count, extra) \
    kp_arena_copy(arena, (const void *)(items), count, extra, sizeof(__typeof__(*(items))))

/* Terminated copies. */
char *kp_arena_text(kp_arena *arena, kp_text text);
char *kp_arena_string(kp_arena *arena, const char *string);
KP_PRINTF(2, 3) char *kp_arena_printf(kp_arena *arena, const char *format, ...);
KP_PRINTF(2, 0) char *kp_arena_vprintf(kp_arena *arena, const char *format, va_list arguments);

/* The text itself if it is UTF-8; else a terminated copy with U+FFFD for each byte that is not. */
kp_text kp_arena_valid_text(kp_arena *arena, kp_text text);

/* Moves the buffer's contents here and frees it; NULL too when the buffer had failed. */
char *kp_arena_take(kp_arena *arena, kp_buffer *buffer);

/* Forgets every allocation, and keeps a block for the next ones. */
void kp_arena_reset(kp_arena *arena);

/* Hands all of `other`'s memory to `arena`, and leaves `other` empty. */
void kp_arena_adopt(kp_arena *arena, kp_arena *other);

void kp_arena_free(kp_arena *arena);

#endif
