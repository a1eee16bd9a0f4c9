/* Stands in for libFuzzer among the unit tests: gives a target each seed that is named, and then
 * the same mutations of it on every run. After a crash, the input is in the file `mutant`.
 *
 * Usage: mutate_TARGET MUTANTS_OF_EACH SEED... */
#include "../unit/seeded.h"
#include "base/vector.h"
#include "io/file_text.h"
#include "target.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static void mutate(uint64_t *state, uint8_t *bytes, size_t size) {
    static const uint8_t edges[] = {0, 1, 2, 0x7f, 0x80, 0xff};
    const size_t at = below(state, size);
    const size_t from = below(state, size);
    const size_t span = below(state, 8) + 1;
    switch (below(state, 4)) {
    case 0:
        bytes[at] ^= (uint8_t)(1 << below(state, 8));
        break;
    case 1:
        /* A step of one, in Thrift's numbers. */
        bytes[at] = (uint8_t)(bytes[at] + (one_in(state, 2) ? 2 : -2));
        break;
    case 2:
        bytes[at] = ANY_OF(state, edges);
        break;
    default:
        memmove(bytes + at, bytes + from, KP_MIN(span, size - KP_MAX(at, from)));
    }
}

int main(int count, char **arguments) {
    require(count > 2);
    const long mutants = strtol(arguments[1], NULL, 10);
    const int last = open("mutant", O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
    for (int index = 2; index < count; index++) {
        kp_arena arena = {0};
        kp_text seed = {0};
        require(kp_file_text(arguments[index], 0, &arena, &seed, &(kp_error){0}) == KP_OK);
        uint8_t *bytes = malloc(seed.size);
        require(bytes != NULL && ftruncate(last, (off_t)seed.size) == 0);
        uint64_t state = (uint64_t)index;
        for (long mutant = 0; mutant <= mutants; mutant++) {
            memcpy(bytes, seed.data, seed.size);
            for (size_t left = mutant > 0 ? below(&state, 3) + 1 : 0; left > 0; left--) {
                mutate(&state, bytes, seed.size);
            }
            require(pwrite(last, bytes, seed.size, 0) == (ssize_t)seed.size);
            (void)LLVMFuzzerTestOneInput(bytes, seed.size);
        }
        free(bytes);
        kp_arena_free(&arena);
    }
    return close(last);
}
