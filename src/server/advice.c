#include "server/advice.h"

#include "model/key_list.h"

#include <ctype.h>

#define READ_OPTION(key) "the read option " key

typedef struct wording {
    const char *of_command;
    const char *of_server;
} wording;

static const wording wordings[] = {
    {"--allow-missing-columns", READ_OPTION("allow_missing_columns")},
    {"--comment", READ_OPTION("comment")},
    {"--delimiter", READ_OPTION("delimiter")},
    {"--encoding", READ_OPTION("encoding")},
    {"--escape", READ_OPTION("escape")},
    {"--exclude", READ_OPTION("exclude")},
    {"another kind of file, give --input-format", "another kind of file, add its folder instead"},
    {"--input-format xlsx (`format` in a check file)", READ_OPTION("format xlsx")},
    {"--input-format", READ_OPTION("format")},
    {"--no-header --skip", "the read options no_header and skip"},
    {"--no-header", READ_OPTION("no_header")},
    {"--null", READ_OPTION("null_values")},
    {"--pad-short-rows", READ_OPTION("pad_short_rows")},
    {"--quote", READ_OPTION("quote")},
    {"--records", READ_OPTION("records")},
    {"--sheet (`sheet` in a check file)", READ_OPTION("sheet")},
    {"--sheet", READ_OPTION("sheet")},
    {"--skip", READ_OPTION("skip")},
    {"--skip-empty-rows", READ_OPTION("skip_empty_rows")},
    {"--skip-footer", READ_OPTION("skip_footer")},
    {"--type", READ_OPTION("types")},
    {"--elements (is_element_context)", "the check's is_element_context"},
    {"--fail-on-empty (fail_on_empty)", "the check's fail_on_empty"},
    {"--normalize", "the check's normalize"},
    {"--coverage", "a lower coverage"},
    {"--max-fields (max_fields)", "max_fields"},
    {"--max-fields", "max_fields"},
    {"--time-limit (time_limit)", "time_limit"},
    {"--time-limit", "time_limit"},
    {"--data-root", "the server's --data-root"},
    {"--memory-limit", "the server's --memory-limit"},
    {"--temp-dir", "the server's --temp-dir"},
    {"--threads", "--threads for the server"},
    {"save them with 'keyproof check --failed-rows'", "download the failed rows"},
    {"choose some with --only", "make some of them drafts"},
    {"--engine spark", "the keyproof command on Spark"},
    {"give it one with --var", "the server has no variables, so write the value itself"},
    {"or give it with --var", "since the server has no variables"},
    {"write {{ name }}, and set it with --var", "write the value itself"},
};

static bool is_of_word(char byte) {
    return isalnum((unsigned char)byte) || byte == '-' || byte == '_';
}

static const wording *wording_at(const char *text) {
    for (const wording *known = wordings; known < wordings + KP_COUNT(wordings); known++) {
        const size_t size = strlen(known->of_command);
        if (strncmp(text, known->of_command, size) == 0 && !is_of_word(text[size])) {
            return known;
        }
    }
    return NULL;
}

/* Past a quoted name or value that starts here; else past one byte. */
static const char *after_quoted(const char *start, const char *end) {
    for (const char *at = start + 1; *start == '\'' && at < end; at++) {
        if (*at == '\'' && !is_of_word(at[1])) {
            return at + 1;
        }
    }
    return start + 1;
}

/* Later lines show a filter or the data, so only the first is reworded. */
json_t *srv_advice(srv_work *work, const char *message) {
    const char *end = message + strcspn(message, "\n");
    kp_buffer out = {0};
    bool has_option = false; /* later ones go by their bare names */
    for (const char *at = message; at < end;) {
        const bool starts_word = at == message || at[-1] == ' ' || at[-1] == '(';
        const wording *found = starts_word ? wording_at(at) : NULL;
        if (found == NULL) {
            const char *next = starts_word ? after_quoted(at, end) : at + 1;
            kp_buffer_append(&out, at, (size_t)(next - at));
            at = next;
        } else {
            const bool is_option =
                strncmp(found->of_server, READ_OPTION(), strlen(READ_OPTION())) == 0;
            kp_buffer_add(&out,
                          found->of_server + (is_option && has_option ? strlen(READ_OPTION()) : 0));
            has_option |= is_option;
            /* What follows --var is its value. */
            at = kp_ends_with(found->of_command, "--var") ? end : at + strlen(found->of_command);
        }
    }
    kp_buffer_add(&out, end);
    const char *text = kp_arena_take(&work->arena, &out);
    return text != NULL ? srv_message(work, text) : NULL;
}

bool srv_add_advice(srv_work *work, json_t *messages, const char *message) {
    return json_array_append(messages, srv_advice(work, message)) == 0;
}

json_t *srv_warnings_of_read(srv_work *work, const kp_report *report) {
    json_t *left = srv_hold(work, json_object());
    const char *warning = NULL;
    for (size_t index = 0; (warning = kp_report_warning(report, index)) != NULL; index++) {
        if (json_object_set_nocheck(left, warning, srv_advice(work, warning)) != 0) {
            return NULL;
        }
    }
    const kp_result *result = NULL;
    for (size_t check = 0; (result = kp_report_result(report, check)) != NULL; check++) {
        for (size_t index = 0; (warning = kp_result_warning(result, index)) != NULL; index++) {
            (void)json_object_del(left, warning);
        }
    }
    return left;
}

/* A reader that warns of one field begins with "the field '" or the like. */
static bool concerns(srv_work *work, const char *warning, const kp_result *result) {
    static const char *const openings[] = {"the field '", "the column '",
                                           "no decimal of 38 digits holds all of '"};
    const char *name = NULL;
    for (size_t index = 0; index < KP_COUNT(openings); index++) {
        const size_t size = strlen(openings[index]);
        name = strncmp(warning, openings[index], size) == 0 ? warning + size : name;
    }
    name = name != NULL ? kp_arena_text(&work->arena, (kp_text){name, strcspn(name, "'")}) : NULL;
    const char *filter = kp_result_filter(result);
    bool is_used = name == NULL || (filter != NULL && strcasestr(filter, name) != NULL);
    for (size_t index = 0; !is_used && kp_result_field(result, index) != NULL; index++) {
        const char *part = kp_result_field(result, index);
        is_used = strcasestr(part, name) != NULL || kp_is_star(part, &(kp_text){0});
    }
    return is_used;
}

json_t *srv_warnings_of_check(srv_work *work, const kp_result *result, json_t *of_read) {
    json_t *own = srv_hold(work, json_array());
    const char *text = NULL;
    for (size_t index = 0; (text = kp_result_warning(result, index)) != NULL; index++) {
        if (!srv_add_advice(work, own, text)) {
            return NULL;
        }
    }
    json_t *advice = NULL;
    json_object_foreach(of_read, text, advice) {
        if (concerns(work, text, result) && json_array_append(own, advice) != 0) {
            return NULL;
        }
    }
    return own;
}
