#include "base/arena.h"

#include "base/vector.h"

#include <sys/mman.h>

enum { FIRST_BLOCK = 512, HUGE_PAGE = 2 << 20, LARGEST_BLOCK = 32 << 20 };

struct kp_arena_block {
    struct kp_arena_block *older;
    size_t size;
    alignas(max_align_t) char bytes[];
};

/* Large blocks ask for huge pages, since faulting in small ones costs more than filling them. They
 * bypass malloc, which would keep them when freed, far past a memory limit. */
static void *map_huge(size_t total) {
    char *mapped =
        mmap(NULL, total + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) {
        return NULL;
    }
    const size_t before = -(uintptr_t)mapped % HUGE_PAGE;
    if (before > 0) {
        (void)munmap(mapped, before);
    }
    (void)munmap(mapped + before + total, HUGE_PAGE - before);
    (void)madvise(mapped + before, total, MADV_HUGEPAGE);
    return mapped + before;
}

static struct kp_arena_block *new_block(size_t total) {
    total += total >= HUGE_PAGE ? -total % HUGE_PAGE : 0;
    struct kp_arena_block *block = total >= HUGE_PAGE ? map_huge(total) : malloc(total);
    if (block != NULL) {
        block->size = total - sizeof *block;
    }
    return block;
}

char *kp_arena_bytes(kp_arena *arena, size_t size) {
    if (arena->most > 0 && (size > arena->most || kp_arena_size(arena) > arena->most - size)) {
        arena->is_over = true;
        return NULL;
    }
    struct kp_arena_block *block = arena->newest;
    if (block == NULL || arena->used > block->size || size > block->size - arena->used) {
        const size_t usual =
            block == NULL ? FIRST_BLOCK : KP_MIN((sizeof *block + block->size) * 4, LARGEST_BLOCK);
        block = size > SIZE_MAX / 2 ? NULL : new_block(KP_MAX(sizeof *block + size, usual));
        if (block == NULL) {
            return NULL;
        }
        block->older = arena->newest;
        arena->newest = block;
        arena->spent += arena->used;
        arena->used = 0;
    }
    arena->used += size;
    return block->bytes + arena->used - size;
}

void *kp_arena_aligned(kp_arena *arena, size_t size) {
    arena->used += -arena->used % alignof(max_align_t);
    return kp_arena_bytes(arena, size);
}

void *kp_arena_array(kp_arena *arena, size_t count, size_t item_size) {
    size_t size = 0;
    if (__builtin_mul_overflow(count, item_size, &size)) {
        return NULL;
    }
    void *memory = kp_arena_aligned(arena, size);
    return memory == NULL ? NULL : memset(memory, 0, size);
}

void *kp_arena_copy(kp_arena *arena, const void *items, size_t count, size_t extra,
                    size_t item_size) {
    void *copy = kp_arena_array(arena, count + extra, item_size);
    return copy != NULL && count > 0 ? memcpy(copy, items, count * item_size) : copy;
}

char *kp_arena_text(kp_arena *arena, kp_text text) {
    char *copy = kp_arena_bytes(arena, text.size + 1);
    if (copy != NULL) {
        memcpy(copy, text.size > 0 ? text.data : "", text.size);
        copy[text.size] = '\0';
    }
    return copy;
}

char *kp_arena_string(kp_arena *arena, const char *string) {
    return kp_arena_text(arena, kp_text_of(string));
}

char *kp_arena_vprintf(kp_arena *arena, const char *format, va_list arguments) {
    char *printed = NULL;
    const int size = vasprintf(&printed, format, arguments);
    if (size < 0) {
        return NULL;
    }
    char *copy = kp_arena_text(arena, (kp_text){printed, (size_t)size});
    free(printed);
    return copy;
}

char *kp_arena_printf(kp_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *printed = kp_arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return printed;
}

char *kp_arena_take(kp_arena *arena, kp_buffer *buffer) {
    char *copy = buffer->failed ? NULL : kp_arena_text(arena, kp_buffer_text(buffer));
    kp_buffer_free(buffer);
    return copy;
}

kp_text kp_arena_valid_text(kp_arena *arena, kp_text text) {
    size_t valid = kp_text_valid_prefix(text);
    if (valid == text.size) {
        return text;
    }
    kp_buffer out = {0};
    for (; valid < text.size; valid = kp_text_valid_prefix(text)) {
        kp_buffer_append(&out, text.data, valid);
        kp_buffer_add(&out, "\xef\xbf\xbd");
        text = (kp_text){text.data + valid + 1, text.size - valid - 1};
    }
    kp_buffer_append(&out, text.data, text.size);
    const size_t size = out.size;
    return (kp_text){kp_arena_take(arena, &out), size};
}

static void free_blocks(struct kp_arena_block *block) {
    while (block != NULL) {
        struct kp_arena_block *older = block->older;
        if (sizeof *block + block->size >= HUGE_PAGE) {
            (void)munmap(block, sizeof *block + block->size);
        } else {
            free(block);
        }
        block = older;
    }
}

void kp_arena_reset(kp_arena *arena) {
    if (arena->newest != NULL) {
        free_blocks(arena->newest->older);
        arena->newest->older = NULL;
    }
    *arena = (kp_arena){.newest = arena->newest, .most = arena->most};
}

void kp_arena_adopt(kp_arena *arena, kp_arena *other) {
    if (other->newest == NULL) {
        return;
    }
    struct kp_arena_block *oldest = other->newest;
    while (oldest->older != NULL) {
        oldest = oldest->older;
    }
    oldest->older = arena->newest;
    *arena = (kp_arena){other->newest, other->used, kp_arena_size(arena) + other->spent,
                        .most = arena->most};
    *other = (kp_arena){0};
}

void kp_arena_free(kp_arena *arena) {
    free_blocks(arena->newest);
    *arena = (kp_arena){.most = arena->most};
}
