/* A JSON record runs from a brace to the one that matches it. What lies between records is checked
 * here, and what lies within them by whoever parses them. */
#include "formats/text/split.h"

static uint32_t stop_at(kp_split *split, kp_stop stop, uint32_t offset) {
    split->stop = stop;
    split->fault_at = offset;
    return KP_NO_OFFSET;
}

static uint32_t skip_spaces(kp_text text, uint32_t at) {
    while (at < text.size && kp_is_json_space(text.data[at])) {
        at++;
    }
    return at;
}

/* One past the record at `split->size`, whose first brace is `*mark`; KP_NO_OFFSET at a stop. */
static uint32_t record_end(kp_split *split, const kp_passage *passage, size_t *mark) {
    const kp_structure *found = &split->structure;
    if (passage->text.data[split->size] != '{') {
        return stop_at(split, KP_STOP_NOT_AN_OBJECT, split->size);
    }
    size_t depth = 0;
    while (*mark < found->marks.count && found->marks.items[*mark] < found->flaw) {
        const uint32_t brace = found->marks.items[(*mark)++];
        depth = passage->text.data[brace] == '{' ? depth + 1 : depth - 1;
        if (depth == 0) {
            return brace + 1;
        }
    }
    if (found->flaw != KP_NO_OFFSET) {
        return stop_at(split, KP_STOP_OPEN_STRING, found->flaw);
    }
    return stop_at(split,
                   passage->ending == KP_MORE_FOLLOWS ? KP_STOP_NEEDS_MORE : KP_STOP_OPEN_OBJECT,
                   split->size);
}

/* Where the record after the one that ends at `end` starts; KP_NO_OFFSET at a stop. */
static uint32_t next_start(kp_split *split, const kp_passage *passage, bool in_array,
                           uint32_t end) {
    const kp_text text = passage->text;
    uint32_t at = skip_spaces(text, end);
    if (in_array && at < text.size) {
        const char punctuation = text.data[at];
        if (punctuation != ',' && punctuation != ']') {
            return stop_at(split, KP_STOP_NO_COMMA, at);
        }
        at = skip_spaces(text, at + 1);
        in_array = punctuation == ',';
        if (!in_array && at < text.size) {
            return stop_at(split, KP_STOP_TEXT_AFTER_ARRAY, at);
        }
    }
    if (at == text.size && passage->ending == KP_MORE_FOLLOWS) {
        return stop_at(split, KP_STOP_NEEDS_MORE, at);
    }
    if (at == text.size && passage->ending == KP_FILE_ENDS && in_array) {
        return stop_at(split, KP_STOP_OPEN_ARRAY, end);
    }
    return at;
}

bool kp_split_json(kp_split *split, const kp_dialect *dialect, kp_passage passage) {
    const kp_offsets *breaks = &split->structure.other_breaks;
    if (!KP_RESERVE(split->rows, split->structure.marks.count / 2 + 1)) {
        return false;
    }
    const bool in_array = dialect->layout == KP_LAYOUT_JSON_ARRAY;
    size_t mark = 0;
    while (split->size < passage.limit) {
        const uint32_t end = record_end(split, &passage, &mark);
        const uint32_t next =
            end != KP_NO_OFFSET ? next_start(split, &passage, in_array, end) : end;
        if (next == KP_NO_OFFSET) {
            break;
        }
        split->rows.items[split->rows.count++] =
            (kp_split_row){.start = split->size, .line = split->lines, .end = end};
        split->size = next;
        while (split->lines < breaks->count && breaks->items[split->lines] < next) {
            split->lines++;
        }
    }
    return true;
}

/* Steps back over white space and then over `byte`, if that is what comes before `*at`. */
static bool step_back_over(kp_text text, size_t *at, char byte) {
    while (*at > 0 && kp_is_json_space(text.data[*at - 1])) {
        --*at;
    }
    return *at > 0 && text.data[--*at] == byte;
}

size_t kp_next_json_start(const kp_dialect *dialect, kp_text text, size_t from) {
    for (size_t start = from; start < text.size; start++) {
        size_t at = start;
        if (text.data[start] == '{' &&
            (dialect->layout != KP_LAYOUT_JSON_ARRAY || step_back_over(text, &at, ',')) &&
            step_back_over(text, &at, '}')) {
            return start;
        }
    }
    return text.size;
}
