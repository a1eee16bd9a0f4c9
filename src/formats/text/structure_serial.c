/* The structure of CSV a byte at a time, for what the masks of structure_algorithm.h can't express:
 * a separator of several bytes, and comment lines, in which a quote means nothing. */
#include "formats/text/structure_variant.h"

typedef struct finder {
    kp_structure *found;
    const kp_dialect *dialect;
    kp_text text;
    uint32_t at;
    bool is_kept; /* false once out of memory */
} finder;

static bool sees(const finder *job, kp_text wanted) {
    return job->text.size - job->at >= wanted.size && job->text.data[job->at] == wanted.data[0] &&
           memcmp(job->text.data + job->at, wanted.data, wanted.size) == 0;
}

static bool is_at_end(const finder *job) {
    return job->at == job->text.size;
}

static bool ends_cell(const finder *job) {
    return is_at_end(job) || kp_is_line_break(job->text.data[job->at]) ||
           sees(job, kp_separator(job->dialect));
}

static void add(finder *job, kp_offsets *offsets, uint32_t offset) {
    job->is_kept = job->is_kept && KP_PUSH(*offsets, offset);
}

static void pass_line_break(finder *job) {
    job->at += sees(job, kp_text_of("\r\n")) ? 2 : 1;
}

static void pass_byte(finder *job) {
    kp_offsets *spans = &job->found->non_ascii;
    if ((unsigned char)job->text.data[job->at++] < 0x80) {
        return;
    }
    if (spans->count > 0 && spans->items[spans->count - 1] == job->at - 1) {
        spans->items[spans->count - 1] = job->at;
    } else {
        add(job, spans, job->at - 1);
        add(job, spans, job->at);
    }
}

static void pass_quoted(finder *job) {
    const char quote = job->dialect->quote;
    const char escape = job->dialect->escape;
    for (job->at++; job->is_kept && !is_at_end(job);) {
        const char byte = job->text.data[job->at];
        const int next = job->at + 1 < job->text.size ? job->text.data[job->at + 1] : '\n';
        if ((byte == quote && next == quote) ||
            (escape != 0 && byte == escape && (next == quote || next == escape))) {
            job->found->has_escapes = true;
            job->at += 2;
        } else if (byte == quote) {
            job->at++;
            return;
        } else if (kp_is_line_break(byte)) {
            add(job, &job->found->other_breaks, job->at);
            pass_line_break(job);
        } else {
            pass_byte(job);
        }
    }
}

/* False at a flaw. */
static bool pass_cell(finder *job) {
    if (job->dialect->quote == 0 || !sees(job, (kp_text){&job->dialect->quote, 1})) {
        while (job->is_kept && !ends_cell(job)) {
            pass_byte(job);
        }
        return true;
    }
    pass_quoted(job);
    while (!ends_cell(job) && job->text.data[job->at] == ' ') {
        job->at++;
    }
    if (ends_cell(job)) {
        return true;
    }
    /* The text may end within a separator. */
    const kp_text separator = kp_separator(job->dialect);
    const size_t left = job->text.size - job->at;
    if (left >= separator.size || memcmp(job->text.data + job->at, separator.data, left) != 0) {
        job->found->flaw = job->at;
    }
    return false;
}

/* Leaves the finder at the record's line break. False when it has none. */
static bool pass_record(finder *job) {
    if (job->dialect->comment.size > 0 && sees(job, job->dialect->comment)) {
        while (!is_at_end(job) && !kp_is_line_break(job->text.data[job->at])) {
            job->at++;
        }
        return !is_at_end(job);
    }
    while (pass_cell(job) && job->is_kept && !is_at_end(job)) {
        if (kp_is_line_break(job->text.data[job->at])) {
            return true;
        }
        add(job, &job->found->marks, job->at);
        job->at += (uint32_t)kp_separator(job->dialect).size;
        job->at += job->dialect->is_spaced && sees(job, kp_text_of(" "));
    }
    return false;
}

bool kp_structure_needs_serial(const kp_dialect *dialect, kp_text text) {
    const kp_text comment = dialect->comment;
    const char *const end = text.data + text.size;
    for (const char *at = text.data;
         comment.size > 0 && (at = memchr(at, comment.data[0], (size_t)(end - at))) != NULL; at++) {
        if (at == text.data || kp_is_line_break(at[-1])) {
            return true;
        }
    }
    return dialect->long_delimiter.size > 0;
}

bool kp_structure_find_serial(kp_structure *structure, const kp_dialect *dialect, kp_text text) {
    finder job = {structure, dialect, text, .is_kept = true};
    while (pass_record(&job)) {
        add(&job, &structure->marks, job.at);
        add(&job, &structure->record_ends, (uint32_t)structure->marks.count);
        pass_line_break(&job);
    }
    return job.is_kept;
}
