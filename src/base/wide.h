/* KP_WIDE compiles a hot loop for each generation of x86-64, to be chosen when the program loads.
 * The sanitizers can't instrument that choice, and older compilers don't know the names. */
#ifndef KP_BASE_WIDE_H
#define KP_BASE_WIDE_H

#if defined(__x86_64__) && __GNUC__ >= 12 && !defined(__SANITIZE_THREAD__) && \
    !defined(__SANITIZE_ADDRESS__)
#define KP_WIDE __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define KP_WIDE
#endif

/* For what such a loop calls, since a clone inlines nothing else. */
#define KP_INLINE static inline __attribute__((always_inline))

#endif
