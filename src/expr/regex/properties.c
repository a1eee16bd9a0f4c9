/* Java's names for classes of characters, as ICU's sets. */
#include "expr/regex/reader.h"

#include <strings.h>
#include <unicode/uchar.h>

typedef struct property {
    const char *name;
    const UChar *set;
    const UChar *caseless_set; /* if it differs */
} property;

#define ANY_CASE u"[[:Lowercase:][:Uppercase:][:Lt:]]"

static const property exact_names[] = {
    {"Lu", u"[:Lu:]", u"[:LC:]"},
    {"Ll", u"[:Ll:]", u"[:LC:]"},
    {"Lt", u"[:Lt:]", u"[:LC:]"},
    {"LD", .set = u"[[:L:][:Nd:]]"},
    {"L1", .set = u"[\\x00-\\xff]"},
    {"all", .set = u"[:Any:]"},
    {"ASCII", .set = u"[\\x00-\\x7f]"},
    {"Alnum", .set = u"[a-zA-Z0-9]"},
    {"Alpha", .set = u"[a-zA-Z]"},
    {"Blank", .set = u"[\\x09\\x20]"},
    {"Cntrl", .set = u"[\\x00-\\x1f\\x7f]"},
    {"Digit", .set = u"[0-9]"},
    {"Graph", .set = u"[!-~]"},
    {"Lower", u"[a-z]", u"[a-zA-Z]"},
    {"Print", .set = u"[\\x20-~]"},
    {"Punct", .set = u"[[!-~]-[a-zA-Z0-9]]"},
    {"Space", .set = u"[\\x09-\\x0d\\x20]"},
    {"Upper", u"[A-Z]", u"[a-zA-Z]"},
    {"XDigit", .set = u"[0-9a-fA-F]"},
    {"javaLowerCase", u"[:Lowercase:]", ANY_CASE},
    {"javaUpperCase", u"[:Uppercase:]", ANY_CASE},
    {"javaTitleCase", u"[:Lt:]", ANY_CASE},
    {"javaAlphabetic", .set = u"[:Alphabetic:]"},
    {"javaIdeographic", .set = u"[:Ideographic:]"},
    {"javaDigit", .set = u"[:Nd:]"},
    {"javaDefined", .set = u"[:^Cn:]"},
    {"javaLetter", .set = u"[:L:]"},
    {"javaLetterOrDigit", .set = u"[[:L:][:Nd:]]"},
    {"javaSpaceChar", .set = u"[:Z:]"},
    {"javaWhitespace", .set = u"[[[:Z:]\\x09-\\x0d\\x1c-\\x1f]-[\\xa0\\u2007\\u202f]]"},
    {"javaISOControl", .set = u"[:Cc:]"},
    {"javaMirrored", .set = u"[:Bidi_Mirrored:]"},
    {0},
};

/* What the POSIX names mean after "Is", or under (?U). */
static const property unicode_posix_names[] = {
    {"Alnum", .set = u"[[:Alphabetic:][:Nd:]]"},
    {"Alpha", .set = u"[:Alphabetic:]"},
    {"Blank", .set = u"[[:Zs:]\\x09]"},
    {"Cntrl", .set = u"[:Cc:]"},
    {"Digit", .set = u"[:Nd:]"},
    {"Graph", .set = u"[^[:Z:][:Cc:][:Cs:][:Cn:]]"},
    {"Lower", u"[:Lowercase:]", ANY_CASE},
    {"Print", .set = u"[^[:Zl:][:Zp:][:Cc:][:Cs:][:Cn:]]"},
    {"Punct", .set = u"[:P:]"},
    {"Space", .set = u"[:White_Space:]"},
    {"Upper", u"[:Uppercase:]", ANY_CASE},
    {"XDigit", .set = u"[[:Nd:][:Hex_Digit:]]"},
    {0},
};

static const property unicode_names[] = {
    {"Alphabetic", .set = u"[:Alphabetic:]"},
    {"Assigned", .set = u"[:^Cn:]"},
    {"Control", .set = u"[:Cc:]"},
    {"HexDigit", .set = u"[[:Nd:][:Hex_Digit:]]"},
    {"Hex_Digit", .set = u"[[:Nd:][:Hex_Digit:]]"},
    {"Ideographic", .set = u"[:Ideographic:]"},
    {"JoinControl", .set = u"[:Join_Control:]"},
    {"Join_Control", .set = u"[:Join_Control:]"},
    {"Letter", .set = u"[:L:]"},
    {"Lowercase", u"[:Lowercase:]", ANY_CASE},
    {"Punctuation", .set = u"[:P:]"},
    {"Titlecase", u"[:Lt:]", ANY_CASE},
    {"Uppercase", u"[:Uppercase:]", ANY_CASE},
    {"WhiteSpace", .set = u"[:White_Space:]"},
    {"White_Space", .set = u"[:White_Space:]"},
    {"Word", .set = u"[[:Alphabetic:][:M:][:Nd:][:Pc:][:Join_Control:]]"},
    {0},
};

static bool apply(USet *set, const UChar *pattern) {
    UErrorCode status = U_ZERO_ERROR;
    (void)uset_applyPattern(set, pattern, -1, 0, &status);
    return U_SUCCESS(status);
}

static bool find_listed(const property *list, int (*compare)(const char *, const char *),
                        const char *name, unsigned flags, USet *set) {
    for (; list->name != NULL; list++) {
        if (compare(list->name, name) == 0) {
            const bool is_caseless = (flags & KP_IGNORE_CASE) != 0 && list->caseless_set != NULL;
            return apply(set, is_caseless ? list->caseless_set : list->set);
        }
    }
    return false;
}

static bool apply_value(USet *set, UProperty kind, int32_t value) {
    UErrorCode status = U_ZERO_ERROR;
    uset_applyIntPropertyValue(set, kind, value, &status);
    return U_SUCCESS(status);
}

/* ICU matches names loosely, and Java doesn't. */
static bool is_named(UProperty kind, int32_t value, UPropertyNameChoice choice,
                     int (*compare)(const char *, const char *), const char *name) {
    const char *official = u_getPropertyValueName(kind, value, choice);
    return official != NULL && compare(official, name) == 0;
}

static bool find_category(const char *name, unsigned flags, USet *set) {
    const UProperty kind = UCHAR_GENERAL_CATEGORY_MASK;
    const int32_t mask = u_getPropertyValueEnum(kind, name);
    return find_listed(exact_names, strcmp, name, flags, set) ||
           (is_named(kind, mask, U_SHORT_PROPERTY_NAME, strcmp, name) &&
            apply_value(set, kind, mask));
}

static bool find_script(const char *name, USet *set) {
    const int32_t script = u_getPropertyValueEnum(UCHAR_SCRIPT, name);
    return (is_named(UCHAR_SCRIPT, script, U_SHORT_PROPERTY_NAME, strcasecmp, name) ||
            is_named(UCHAR_SCRIPT, script, U_LONG_PROPERTY_NAME, strcasecmp, name)) &&
           apply_value(set, UCHAR_SCRIPT, script) && !uset_isEmpty(set);
}

/* Java takes a block's name with its spaces, without them, or with underscores. */
static int compare_blocks(const char *official, const char *name) {
    for (; *official != '\0'; official++) {
        if (*official == '_') {
            name += *name == '_' || *name == ' ' || *name == '-';
        } else if (strncasecmp(official, name++, 1) != 0) {
            return 1;
        }
    }
    return *name != '\0';
}

static bool find_block(const char *name, USet *set) {
    const int32_t block = u_getPropertyValueEnum(UCHAR_BLOCK, name);
    return (is_named(UCHAR_BLOCK, block, U_LONG_PROPERTY_NAME, compare_blocks, name) ||
            strcasecmp(name, "Greek") == 0) &&
           block != UBLOCK_NO_BLOCK && apply_value(set, UCHAR_BLOCK, block);
}

static bool has_key(const char *name, const char *key) {
    return strncasecmp(name, key, strlen(key)) == 0;
}

bool kp_pattern_property(const char *name, unsigned flags, USet *set) {
    const char *value = name + strcspn(name, "=") + 1;
    if (has_key(name, "script=") || has_key(name, "sc=")) {
        return find_script(value, set);
    }
    if (has_key(name, "block=") || has_key(name, "blk=")) {
        return find_block(value, set);
    }
    if (has_key(name, "general_category=") || has_key(name, "gc=")) {
        return find_category(value, flags, set);
    }
    if (strncmp(name, "In", 2) == 0) {
        return find_block(name + 2, set);
    }
    if (strncmp(name, "Is", 2) == 0) {
        return find_listed(unicode_names, strcasecmp, name + 2, flags, set) ||
               find_listed(unicode_posix_names, strcasecmp, name + 2, flags, set) ||
               find_category(name + 2, flags, set) || find_script(name + 2, set);
    }
    return ((flags & KP_UNICODE_CLASSES) != 0 &&
            find_listed(unicode_posix_names, strcasecmp, name, flags, set)) ||
           find_category(name, flags, set);
}
