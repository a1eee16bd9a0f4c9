#include "formats/workbook/merges.h"

#include "base/memory.h"

static kp_status spend(const kp_merges *merges, size_t size, kp_error *error) {
    kp_sheet_store *store = merges->writer->store;
    if (size > store->merge_room) {
        const kp_status status =
            KP_FAIL_LIMIT(error, "the list of merged cells", ", or unmerge them");
        kp_error_prefix(error, "%s: ", merges->writer->name);
        return status;
    }
    store->merge_room -= size;
    return KP_OK;
}

kp_status kp_merges_add(kp_merges *merges, kp_sheet_merge merge, kp_error *error) {
    if (merge.last_row > merge.first_row) {
        merge.text = merge.serial = kp_text_of("");
        KP_TRY(spend(merges, sizeof merge, error));
        KP_TRY_ALLOC(KP_PUSH(merges->found, merge), error);
    }
    return KP_OK;
}

static kp_status copy(const kp_merges *merges, kp_text text, kp_text *made, kp_error *error) {
    if (text.size > 0) {
        KP_TRY(spend(merges, text.size, error));
        *made = (kp_text){kp_arena_text(merges->writer->store->arena, text), text.size};
        KP_TRY_ALLOC(made->data, error);
    }
    return KP_OK;
}

static kp_status take_values(void *context, uint32_t row, const kp_sheet_cell *cells, size_t count,
                             kp_error *error) {
    kp_merges *merges = context;
    kp_sheet_merge *const end = merges->found.items + merges->found.count;
    kp_sheet_merge *merge = merges->found.items + merges->next;
    for (; merge < end && merge->first_row <= row; merge++, merges->next++) {
        const size_t place = KP_BISECT(at, count, cells[at].column < merge->column);
        if (merge->first_row == row && place < count && cells[place].column == merge->column) {
            KP_TRY(copy(merges, cells[place].text, &merge->text, error));
            merge->serial = merge->text;
            KP_TRY(copy(merges, cells[place].serial, &merge->serial, error));
        }
    }
    merges->is_enough = merge == end;
    return KP_OK;
}

static int by_row(const void *a, const void *b) {
    return KP_ORDER(((const kp_sheet_merge *)a)->first_row, ((const kp_sheet_merge *)b)->first_row);
}

static int by_column(const void *first, const void *second) {
    const kp_sheet_merge *a = first;
    const kp_sheet_merge *b = second;
    return a->column != b->column ? KP_ORDER(a->column, b->column) : by_row(a, b);
}

kp_status kp_merges_finish(kp_merges *merges, kp_book *book, const kp_sheet *sheet,
                           kp_error *error) {
    if (merges->found.count == 0) {
        return KP_OK;
    }
    KP_SORT(merges->found, by_row);
    const kp_row_taker taker = {take_values, merges, .is_enough = &merges->is_enough};
    KP_TRY(kp_sheet_read(book, sheet, &taker, error));
    KP_SORT(merges->found, by_column);
    kp_sheet_lines *lines = &merges->writer->lines;
    lines->merges =
        KP_COPY(merges->writer->store->arena, merges->found.items, merges->found.count, 0);
    lines->merge_count = merges->found.count;
    KP_TRY_ALLOC(lines->merges, error);
    return KP_OK;
}
