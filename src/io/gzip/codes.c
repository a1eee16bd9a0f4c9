#include "io/gzip/codes.h"

enum { END_SYMBOL = 256, FIRST_LENGTH = 257, LENGTH_SYMBOLS = 29, DISTANCE_SYMBOLS = 30 };
enum { HEADER_SYMBOLS = 19, HEADER_BITS = 7, NO_SYMBOL = KP_MOST_SYMBOLS };

/* The values that a symbol stands for. */
typedef struct range {
    uint32_t least;
    unsigned extra_bits;
} range;

static range lengths_of(unsigned symbol) {
    const unsigned index = symbol - FIRST_LENGTH;
    if (index < 4 || index == LENGTH_SYMBOLS - 1) {
        return (range){index < 4 ? index + 3 : 258, 0};
    }
    return (range){((4 + index % 4) << (index / 4 - 1)) + 3, index / 4 - 1};
}

static range distances_of(unsigned symbol) {
    return symbol < 2 ? (range){symbol + 1, 0}
                      : (range){((2 + symbol % 2) << (symbol / 2 - 1)) + 1, symbol / 2 - 1};
}

/* False when the lengths ask for more codes than there are. */
static bool make_code(kp_huffman_code *code, const uint8_t *lengths, unsigned count) {
    memcpy(code->lengths, lengths, count);
    memset(code->counts, 0, sizeof code->counts);
    for (unsigned symbol = 0; symbol < count; symbol++) {
        code->counts[lengths[symbol]]++;
    }
    unsigned places[KP_LONGEST_CODE + 1];
    unsigned place = 0;
    unsigned used = 0;
    for (unsigned length = 1; length <= KP_LONGEST_CODE; length++) {
        places[length] = place;
        place += code->counts[length];
        used += (unsigned)code->counts[length] << (KP_LONGEST_CODE - length);
    }
    places[0] = place;
    for (unsigned symbol = 0; symbol < count; symbol++) {
        code->symbols[places[lengths[symbol]]++] = (uint16_t)symbol;
    }
    return used <= 1U << KP_LONGEST_CODE;
}

/* Gives NO_SYMBOL after `longest` bits that are no code. */
static unsigned take_symbol(const kp_huffman_code *code, unsigned longest, uint64_t bits,
                            unsigned *size) {
    bits >>= *size;
    unsigned rank = 0; /* among the codes of this length */
    unsigned shorter = 0;
    for (unsigned length = 1; length <= longest; length++, bits >>= 1) {
        rank = rank * 2 + (bits & 1);
        if (rank < code->counts[length]) {
            *size += length;
            return code->symbols[shorter + rank];
        }
        rank -= code->counts[length];
        shorter += code->counts[length];
    }
    *size += longest;
    return NO_SYMBOL;
}

static uint32_t take_value(range values, uint64_t bits, unsigned *size) {
    const uint32_t extra = (uint32_t)(bits >> *size) & ((1U << values.extra_bits) - 1);
    *size += values.extra_bits;
    return values.least + extra;
}

uint32_t kp_codes_decode(const kp_block_codes *codes, uint64_t bits, unsigned *size) {
    *size = 0;
    unsigned symbol = take_symbol(&codes->literal_code, KP_LONGEST_CODE, bits, size);
    if (symbol <= END_SYMBOL) {
        return symbol == END_SYMBOL ? KP_END_OF_BLOCK : kp_token_of(symbol, 1);
    }
    if (symbol >= FIRST_LENGTH + LENGTH_SYMBOLS) {
        return KP_NO_SUCH_CODE;
    }
    const uint32_t length = take_value(lengths_of(symbol), bits, size);
    symbol = take_symbol(&codes->distance_code, KP_LONGEST_CODE, bits, size);
    return symbol < DISTANCE_SYMBOLS
               ? kp_token_of(take_value(distances_of(symbol), bits, size), length)
               : KP_NO_SUCH_CODE;
}

/* ---- Tables. One of n bits is that of n - 1 twice, and then what takes n bits. ---- */

/* The codes that fit a table, in order, each with its first bit lowest. */
typedef struct listing {
    uint16_t codes[KP_MOST_SYMBOLS];
    unsigned firsts[KP_LITERAL_BITS + 2]; /* by length */
} listing;

static void list_codes(const kp_huffman_code *code, unsigned bits, listing *list) {
    unsigned next = 0;
    unsigned place = 0;
    for (unsigned length = 1; length <= bits; length++) {
        list->firsts[length] = place;
        for (unsigned left = code->counts[length]; left > 0; left--) {
            list->codes[place++] = (uint16_t)next;
            /* Adds one from the top. */
            const unsigned zero = 1U << (31 - __builtin_clz((next ^ ((1U << length) - 1)) | 1));
            next = (next & (zero - 1)) | zero;
        }
    }
    list->firsts[bits + 1] = place;
}

static void double_table(uint32_t *table, unsigned bits) {
    memcpy(table + (1U << bits) / 2, table, sizeof *table * (1U << bits) / 2);
}

static void fill_distances(kp_block_codes *codes) {
    listing list;
    list_codes(&codes->distance_code, KP_DISTANCE_BITS, &list);
    codes->distances[0] = KP_IS_RARE;
    for (unsigned bits = 1; bits <= KP_DISTANCE_BITS; bits++) {
        double_table(codes->distances, bits);
        memcpy(codes->distance_sizes + (1U << bits) / 2, codes->distance_sizes, (1U << bits) / 2);
        for (unsigned place = list.firsts[bits]; place < list.firsts[bits + 1]; place++) {
            const range values = distances_of(codes->distance_code.symbols[place]);
            codes->distances[list.codes[place]] = values.least << 16 | (bits + values.extra_bits);
            codes->distance_sizes[list.codes[place]] = (uint8_t)bits;
        }
    }
}

/* Those in which the literal at `place` has `size` of the bits. Literals come first in a length. */
static void add_pairs(kp_block_codes *codes, const listing *list, unsigned place, unsigned size,
                      unsigned bits) {
    const uint16_t *const symbols = codes->literal_code.symbols;
    const uint32_t entry = kp_token_of(symbols[place], 2) | bits;
    const unsigned end = list->firsts[bits - size + 1];
    for (unsigned second = list->firsts[bits - size]; second < end && symbols[second] < END_SYMBOL;
         second++) {
        codes->literals[list->codes[place] | list->codes[second] << size] =
            entry | (uint32_t)symbols[second] << 24;
    }
}

static void add_entries(kp_block_codes *codes, const listing *list, unsigned place, unsigned bits) {
    const unsigned symbol = codes->literal_code.symbols[place];
    const unsigned size = codes->literal_code.lengths[symbol];
    const unsigned code = list->codes[place];
    if (symbol < END_SYMBOL && size == bits) {
        codes->literals[code] = kp_token_of(symbol, 1) | bits;
    } else if (symbol < END_SYMBOL) {
        add_pairs(codes, list, place, size, bits);
    } else if (symbol > END_SYMBOL && symbol < FIRST_LENGTH + LENGTH_SYMBOLS) {
        const range values = lengths_of(symbol);
        for (uint32_t extra = 0;
             size + values.extra_bits == bits && extra >> values.extra_bits == 0; extra++) {
            codes->literals[code | extra << size] = kp_token_of(0, values.least + extra) | bits;
        }
    }
}

static void fill_tables(kp_block_codes *codes) {
    listing list;
    list_codes(&codes->literal_code, KP_LITERAL_BITS, &list);
    codes->literals[0] = kp_token_of(0, 1) | KP_IS_RARE;
    for (unsigned bits = 1; bits <= KP_LITERAL_BITS; bits++) {
        double_table(codes->literals, bits);
        for (unsigned place = 0; place < list.firsts[bits + 1]; place++) {
            add_entries(codes, &list, place, bits);
        }
    }
    fill_distances(codes);
}

/* ---- Headers ---- */

void kp_codes_fix(kp_block_codes *codes) {
    if (codes->are_fixed) {
        return;
    }
    uint8_t lengths[KP_MOST_SYMBOLS];
    for (unsigned symbol = 0; symbol < KP_MOST_SYMBOLS; symbol++) {
        lengths[symbol] = symbol < 144 || symbol >= 280 ? 8 : symbol < END_SYMBOL ? 9 : 7;
    }
    (void)make_code(&codes->literal_code, lengths, KP_MOST_SYMBOLS);
    memset(lengths, 5, DISTANCE_SYMBOLS);
    (void)make_code(&codes->distance_code, lengths, DISTANCE_SYMBOLS);
    fill_tables(codes);
    codes->are_fixed = true;
}

static bool read_lengths(const kp_huffman_code *code, const char *bytes, size_t *at,
                         uint8_t *lengths, unsigned count) {
    static const range repeats[] = {{3, 2}, {3, 3}, {11, 7}};
    for (unsigned done = 0; done < count;) {
        const uint64_t bits = kp_bits_at(bytes, *at);
        unsigned size = 0;
        const unsigned symbol = take_symbol(code, HEADER_BITS, bits, &size);
        const bool is_repeat = symbol > KP_LONGEST_CODE && symbol != NO_SYMBOL;
        const unsigned run = is_repeat ? take_value(repeats[symbol - 16], bits, &size) : 1;
        *at += size;
        if (symbol == NO_SYMBOL || run > count - done || (symbol == 16 && done == 0)) {
            return false;
        }
        memset(lengths + done, symbol == 16 ? lengths[done - 1] : is_repeat ? 0 : (int)symbol, run);
        done += run;
    }
    return true;
}

bool kp_codes_read(kp_block_codes *codes, const char *bytes, size_t *at) {
    static const uint8_t order[HEADER_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                  11, 4,  12, 3, 13, 2, 14, 1, 15};
    codes->are_fixed = false;
    const unsigned literal_count = FIRST_LENGTH + kp_take_bits(bytes, at, 5);
    const unsigned distance_count = 1 + kp_take_bits(bytes, at, 5);
    const unsigned header_count = 4 + kp_take_bits(bytes, at, 4);
    if (literal_count > FIRST_LENGTH + LENGTH_SYMBOLS || distance_count > DISTANCE_SYMBOLS) {
        return false;
    }
    uint8_t lengths[FIRST_LENGTH + LENGTH_SYMBOLS + DISTANCE_SYMBOLS] = {0};
    for (unsigned index = 0; index < header_count; index++) {
        lengths[order[index]] = (uint8_t)kp_take_bits(bytes, at, 3);
    }
    kp_huffman_code header_code;
    if (!make_code(&header_code, lengths, HEADER_SYMBOLS) ||
        !read_lengths(&header_code, bytes, at, lengths, literal_count + distance_count) ||
        lengths[END_SYMBOL] == 0 || !make_code(&codes->literal_code, lengths, literal_count) ||
        !make_code(&codes->distance_code, lengths + literal_count, distance_count)) {
        return false;
    }
    fill_tables(codes);
    return true;
}
