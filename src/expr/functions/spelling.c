/* Telling near misses: edit distances, sounds and check digits. */
#include "expr/functions/families.h"
#include "expr/values/characters.h"

#include <unicode/uchar.h>

/* Leaves the edit distance in `row[count]`. It is exact when it is at most `limit`, for which only
 * a band around the diagonal matters. */
static kp_status fill_distances(kp_evaluation *run, const kp_expr *call, kp_text text,
                                const int32_t *characters, size_t count, size_t limit,
                                size_t *row) {
    for (size_t j = 0; j <= count; j++) {
        row[j] = j;
    }
    for (size_t i = 1, at = 0; at < text.size; i++) {
        const int32_t character = kp_next_character(text, &at);
        const size_t first = i > limit ? i - limit : 1;
        const size_t last = KP_MIN(count, i + limit);
        KP_TRY(kp_spend(run, call, KP_MIN(count, 2 * limit)));
        size_t diagonal = row[first - 1];
        row[first - 1] = i;
        for (size_t j = first; j <= last; j++) {
            const size_t replaced = diagonal + (character != characters[j - 1]);
            const size_t shifted = KP_MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = KP_MIN(replaced, shifted);
        }
    }
    return KP_OK;
}

static kp_status levenshtein(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                             kp_value *result) {
    const int64_t limit = call->count > 2 ? args[2].integer : INT32_MAX;
    const size_t count = kp_character_count(args[1].text);
    result->integer = -1;
    if (llabs((int64_t)kp_character_count(args[0].text) - (int64_t)count) > limit) {
        return KP_OK;
    }
    int32_t *characters = KP_NEW(&run->arena, int32_t, count);
    size_t *row = KP_NEW(&run->arena, size_t, count + 1);
    KP_TRY_ALLOC(characters != NULL && row != NULL, run->error);
    for (size_t j = 0, at = 0; j < count; j++) {
        characters[j] = kp_next_character(args[1].text, &at);
    }
    KP_TRY(fill_distances(run, call, args[0].text, characters, count, (size_t)limit, row));
    const size_t distance = row[count];
    if (distance <= (size_t)limit) {
        result->integer = (int64_t)distance;
    }
    return KP_OK;
}

static bool is_letter(char byte) {
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

/* '0' for what parts two like sounds, and '-' for H and W, which don't. */
static char sound_of(char byte) {
    return (char)(is_letter(byte) ? "0123012-02245501262301-202"[(byte | 0x20) - 'a'] : '0');
}

static kp_status soundex(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                         kp_value *result) {
    enum { CODE_SIZE = 4 };
    const kp_text text = args[0].text;
    if (text.size == 0 || !is_letter(text.data[0])) {
        result->text = text;
        return KP_OK;
    }
    char *code = NULL;
    KP_TRY(kp_new_text(run, call, CODE_SIZE, result, &code));
    memset(code, '0', CODE_SIZE);
    code[0] = (char)(text.data[0] & ~0x20);
    char previous = sound_of(text.data[0]);
    for (size_t i = 1, size = 1; i < text.size && size < CODE_SIZE; i++) {
        const char sound = sound_of(text.data[i]);
        if (sound == '-') {
            continue;
        }
        if (sound != '0' && sound != previous) {
            code[size++] = sound;
        }
        previous = sound;
    }
    return KP_OK;
}

static kp_status luhn_check(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                            kp_value *result) {
    (void)run, (void)call;
    int sum = 0;
    bool doubles = false;
    for (size_t at = args[0].text.size; at > 0; doubles = !doubles) {
        const int32_t character = kp_previous_character(args[0].text, &at);
        if (character >= KP_FIRST_ASTRAL || !u_isdigit(character)) {
            return KP_OK;
        }
        const int value = u_charDigitValue(character) * (doubles ? 2 : 1);
        sum = (sum + value / 10 + value % 10) % 10;
    }
    result->integer = args[0].text.size > 0 && sum == 0;
    return KP_OK;
}

static const kp_function functions[] = {
    {"levenshtein", "string a, string b, int? threshold -> int",
     "The fewest characters to insert, remove or replace to get from one to the other, or -1 if "
     "that is above the threshold.",
     "levenshtein('kitten', 'sitting') = 3", .body = levenshtein},
    {"soundex", "string text -> string",
     "The Soundex code, or the text itself unless it starts with a letter from A to Z.",
     "soundex('Robert') = 'R163'", .body = soundex},
    {"luhn_check", "string digits -> boolean",
     "Whether the text is all digits and ends in its Luhn check digit, as card numbers do.",
     "luhn_check('79927398713')", .body = luhn_check},
};

const kp_family kp_spelling_family = KP_FAMILY("Strings", functions);
