/* A part of a file in memory, and the rows in it. One thread at a time.
 *
 * Call order: move; extend; split; finish, if the split needs more; fault. Extending may move the
 * bytes, so `passage` and the split's rows are good only from a split until the next change. At the
 * end of the rows the window adds a line break if the file has none, so every record has an end. */
#ifndef KP_FORMATS_TEXT_WINDOW_H
#define KP_FORMATS_TEXT_WINDOW_H

#include "base/buffer.h"
#include "formats/text/file.h"
#include "formats/text/split.h"
#include "formats/text/tuning.h"

/* Ready for use with only `tuning` set. */
typedef struct kp_text_window {
    const kp_text_tuning *tuning;
    kp_input_reader reader;
    const kp_text_file *file;
    kp_buffer bytes;
    uint64_t begin; /* the file offsets of `bytes` */
    uint64_t end;

    kp_split split;
    char *passage;       /* what the split's offsets count from */
    kp_buffer unescaped; /* for a sheet: as large as the passage, and mostly untouched */
} kp_text_window;

/* Empties the window, and places it at an offset of a file. */
void kp_window_move(kp_text_window *window, const kp_text_file *file, uint64_t begin);

/* Adds the file's bytes up to `end`, or as far as it has rows. */
KP_MUST_CHECK kp_status kp_window_extend(kp_text_window *window, uint64_t end, kp_error *error);

/* Splits the records that start from `start` to before `limit`, as far as the window has them. */
KP_MUST_CHECK kp_status kp_window_split(kp_text_window *window, uint64_t start, uint64_t limit,
                                        kp_error *error);

/* After kp_window_split with the same offsets, reads on until the last record ends or is faulty. */
KP_MUST_CHECK kp_status kp_window_finish(kp_text_window *window, uint64_t start, uint64_t limit,
                                         kp_error *error);

/* Ranges are runs of whole records. Move the window, add some, then split them as one text. */
KP_MUST_CHECK kp_status kp_window_add_range(kp_text_window *window, uint64_t begin, uint64_t end,
                                            kp_error *error);
KP_MUST_CHECK kp_status kp_window_split_ranges(kp_text_window *window, kp_error *error);

/* KP_OK when the split is done, else its fault, for a passage that starts on `line`. */
KP_MUST_CHECK kp_status kp_window_fault(const kp_text_window *window, uint64_t line,
                                        kp_error *error);

void kp_window_free(kp_text_window *window);

#endif
