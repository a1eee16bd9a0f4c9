/* Growable arrays. A zeroed vector is empty; release one with free(vector.items). */
#ifndef KP_BASE_VECTOR_H
#define KP_BASE_VECTOR_H

#include <stdbool.h>
#include <stdlib.h>

#define KP_VECTOR(type)  \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

/* `items` is the address of the vector's pointer. */
bool kp_vector_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);

/* Makes room for `total` items in all. False when out of memory, with the vector unchanged. */
#define KP_RESERVE(vector, total)                                                               \
    ((total) <= (vector).capacity || kp_vector_grow(&(vector).items, &(vector).capacity, total, \
                                                    sizeof(__typeof__(*(vector).items))))

/* False when out of memory. */
#define KP_PUSH(vector, ...)                   \
    (KP_RESERVE(vector, (vector).count + 1) && \
     ((vector).items[(vector).count++] = (__VA_ARGS__), true))

/* qsort, which may not be given the NULL of an empty vector. */
#define KP_SORT(vector, compare)                                                                 \
    do {                                                                                         \
        if ((vector).count > 1) {                                                                \
            qsort((vector).items, (vector).count, sizeof(__typeof__(*(vector).items)), compare); \
        }                                                                                        \
    } while (0)

/* How many places from 0 `holds` is true of, among `count`, given that it is false of all later
 * ones. `at` names the place within it. */
#define KP_BISECT(at, count, holds)                                  \
    __extension__({                                                  \
        size_t at##_low = 0;                                         \
        for (size_t at##_high = (count); at##_low < at##_high;) {    \
            const size_t at = at##_low + (at##_high - at##_low) / 2; \
            if (holds) {                                             \
                at##_low = (at) + 1;                                 \
            } else {                                                 \
                at##_high = (at);                                    \
            }                                                        \
        }                                                            \
        at##_low;                                                    \
    })

#define KP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define KP_MAX(a, b) ((a) > (b) ? (a) : (b))

/* -1, 0 or 1, for comparison functions. */
#define KP_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif
