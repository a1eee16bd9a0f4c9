#include "formats/text/file.h"

uint64_t kp_text_file_line(const kp_text_file *file, uint64_t line) {
    const size_t passed = KP_BISECT(at, file->folds.count, file->folds.items[at].line <= line);
    return passed > 0 ? line - file->folds.items[passed - 1].extra : line;
}
