/* The body of each file that cmake/OnDemand.cmake writes, which defines NAME and FUNCTIONS. */
#ifndef KP_BASE_ON_DEMAND_STUBS_H
#define KP_BASE_ON_DEMAND_STUBS_H

#include "base/on_demand.h"

#if defined(IS_MODULE)

/* Naming each function makes the linker record the library, and the versions that we need. */
#define DECLARE(function, unloaded) void function(void);
#define MENTION(function, unloaded) function,
FUNCTIONS(DECLARE)
__attribute__((visibility("default"))) void (*const kp_needed[])(void) = {FUNCTIONS(MENTION)};

#elif defined(FUNCTIONS)

/* A jump leaves the arguments as they are, whatever their types. Each starts with the mark that
 * lets it be called through a pointer. */
#if defined(__x86_64__)
#define JUMP(address) "endbr64; jmp *" address "(%rip)"
#elif defined(__aarch64__)
#define JUMP(address) "hint 34; adrp x16, " address "; ldr x16, [x16, :lo12:" address "]; br x16"
#else
#error "JUMP needs this processor's instructions"
#endif

static inline void kp_nothing_to_release(void) {}

#define STUB(function, unloaded)                                                       \
    void *kp_address_of_##function = (void *)(unloaded);                               \
    __asm__(".pushsection .text; .p2align 4; .globl " #function "; .hidden " #function \
            "; .type " #function ", %function; " #function                             \
            ": " JUMP("kp_address_of_" #function) "; .popsection");
#define ENTRY(function, unloaded) {#function, &kp_address_of_##function},
#define LIBRARY(name) LIBRARY_NAMED(name)
#define LIBRARY_NAMED(name) \
    kp_library kp_library_##name = {"keyproof-" #name ".so", functions, false}

FUNCTIONS(STUB)
static const kp_library_function functions[] = {FUNCTIONS(ENTRY){0}};
LIBRARY(NAME);

#endif
#endif
