#include "formats/text/structure_variant.h"

/* Capacity is reserved a slice at a time, so it follows what the text has and not what it could. */
enum { SLICE_SIZE = 128 * KP_BLOCK_SIZE };

#if defined(__x86_64__)
static bool has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("pclmul") && __builtin_cpu_supports("popcnt");
}

static bool has_avx512(void) {
    return has_avx2() && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512vbmi2");
}
#endif

/* NULL when this processor can't run it. */
static kp_variant_fn *variant_for(kp_isa isa) {
    switch (isa) {
    case KP_ISA_PORTABLE:
        return kp_structure_add_portable;
#if defined(__x86_64__)
    case KP_ISA_AVX2:
        return has_avx2() ? kp_structure_add_avx2 : NULL;
    case KP_ISA_AVX512:
        return has_avx512() ? kp_structure_add_avx512 : NULL;
#elif defined(__AARCH64EL__)
    case KP_ISA_NEON:
        return kp_structure_add_neon;
#endif
    default:
        return NULL;
    }
}

bool kp_isa_available(kp_isa isa) {
    return variant_for(isa) != NULL;
}

kp_isa kp_isa_best(void) {
    kp_isa best = KP_ISA_PORTABLE;
    for (kp_isa isa = KP_ISA_PORTABLE; isa < KP_ISA_COUNT; isa++) {
        best = kp_isa_available(isa) ? isa : best;
    }
    return best;
}

static bool make_room(kp_offsets *offsets, size_t size) {
    return KP_RESERVE(*offsets, offsets->count + size + KP_BLOCK_SIZE);
}

bool kp_structure_find(kp_structure *structure, kp_isa isa, const kp_dialect *dialect,
                       kp_text text) {
    kp_variant_fn *const add = variant_for(isa);
    structure->marks.count = 0;
    structure->record_ends.count = 0;
    structure->other_breaks.count = 0;
    structure->non_ascii.count = 0;
    structure->flaw = KP_NO_OFFSET;
    structure->has_escapes = false;
    if (kp_structure_needs_serial(dialect, text)) {
        return kp_structure_find_serial(structure, dialect, text);
    }

    if (dialect->layout != KP_LAYOUT_CSV) {
        structure->stops.count = (text.size + KP_BLOCK_SIZE - 1) / KP_BLOCK_SIZE;
        if (!KP_RESERVE(structure->stops, structure->stops.count + 1)) {
            return false;
        }
        structure->stops.items[structure->stops.count] = UINT64_MAX;
    }

    kp_carry carry = {.after_separator = 1};
    char last_block[KP_BLOCK_SIZE] = {0};
    for (size_t at = 0; at < text.size;) {
        const size_t left = text.size - at;
        const size_t whole = KP_MIN(left - left % KP_BLOCK_SIZE, (size_t)SLICE_SIZE);
        kp_blocks blocks = {text.data + at, (uint32_t)at, (uint32_t)whole};
        if (whole == 0) {
            blocks.bytes = memcpy(last_block, text.data + at, left);
            blocks.size = KP_BLOCK_SIZE;
        }
        if (!make_room(&structure->marks, blocks.size) ||
            !make_room(&structure->record_ends, blocks.size) ||
            !make_room(&structure->other_breaks, blocks.size) ||
            !make_room(&structure->non_ascii, blocks.size)) {
            return false;
        }
        add(structure, dialect, blocks, &carry);
        at += blocks.size;
    }
    if (structure->flaw >= text.size) { /* the zeros that fill the last block are not text */
        structure->flaw = KP_NO_OFFSET;
    }
    return true;
}

void kp_structure_free(kp_structure *structure) {
    free(structure->marks.items);
    free(structure->record_ends.items);
    free(structure->other_breaks.items);
    free(structure->non_ascii.items);
    free(structure->stops.items);
    *structure = (kp_structure){0};
}
