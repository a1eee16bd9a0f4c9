#include "formats/text/file.h"

uint64_t kp_text_file_line(const kp_text_file *file, uint64_t line) {
    size_t low = 0;
    for (size_t high = file->folds.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (file->folds.items[middle].line <= line) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low > 0 ? line - file->folds.items[low - 1].extra : line;
}
