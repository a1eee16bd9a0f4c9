/* Loading the chosen rows of a chunk. Only the groups that hold one are read, neighbours in one
 * call, so a few rows cost a few small reads and many cost about what a full scan does. */
#include "formats/text/scan.h"

/* Reading through a gap this small is cheaper than another call. */
enum { SMALL_GAP = 2048 };

static uint64_t group_offset(const kp_chunk_map *map, size_t group) {
    const bool exists = group * KP_GROUP_ROWS < map->rows;
    return map->start.offset + (exists ? map->groups[group].offset : map->size);
}

/* Lists the chunk's chosen rows, and the groups to read for them. */
static bool choose(kp_text_cursor *cursor, const kp_chunk_map *map) {
    const kp_row_set *set = cursor->scan->rows;
    const kp_row_id first = kp_row_id_of(cursor->file, map->start.row);
    const kp_row_id end = first + map->rows;
    cursor->ids.count = 0;
    cursor->groups.count = 0;
    uint32_t unlisted = 0;
    for (kp_row_id id = kp_row_set_next(set, first, end); id != KP_NO_ROW;
         id = kp_row_set_next(set, id + 1, end)) {
        const uint32_t group = (uint32_t)((id - first) / KP_GROUP_ROWS);
        if (group > unlisted &&
            (cursor->groups.count == 0 ||
             group_offset(map, group) - group_offset(map, unlisted) > SMALL_GAP)) {
            unlisted = group;
        }
        for (; unlisted <= group; unlisted++) {
            if (!KP_PUSH(cursor->groups, unlisted)) {
                return false;
            }
        }
        if (!KP_PUSH(cursor->ids, id)) {
            return false;
        }
    }
    return KP_RESERVE(cursor->lines, cursor->ids.count);
}

static kp_status read_groups(kp_text_cursor *cursor, const kp_chunk_map *map, kp_error *error) {
    kp_text_window *window = &cursor->window;
    const kp_text_file *file = &cursor->scan->table->files[cursor->file].text;
    const uint32_t *groups = cursor->groups.items;
    size_t row_count = 0;
    kp_window_move(window, file, 0);
    for (size_t at = 0; at < cursor->groups.count;) {
        const size_t first = groups[at];
        size_t end = first;
        for (; at < cursor->groups.count && groups[at] == end; at++) {
            end++;
        }
        KP_TRY(
            kp_window_add_range(window, group_offset(map, first), group_offset(map, end), error));
        row_count += KP_MIN(end * KP_GROUP_ROWS, (size_t)map->rows) - first * KP_GROUP_ROWS;
    }
    KP_TRY(kp_window_split_ranges(window, error));
    if (window->split.stop != KP_STOP_DONE || window->split.rows.count != row_count) {
        return KP_FAIL_CHANGED(error, file->input.name);
    }
    return KP_OK;
}

/* Moves the chosen rows to the front of the split, and works out their lines. */
static void keep_chosen(kp_text_cursor *cursor, const kp_chunk_map *map) {
    kp_split_row *rows = cursor->window.split.rows.items;
    size_t kept = 0;
    for (size_t at = 0; at < cursor->groups.count; at++) {
        const size_t group = cursor->groups.items[at];
        const kp_split_row *members = rows + at * KP_GROUP_ROWS;
        const uint64_t line_shift = map->start.line + map->groups[group].line - members->line;
        const kp_row_id first = kp_row_id_of(cursor->file, map->start.row + group * KP_GROUP_ROWS);
        for (; kept < cursor->ids.count && cursor->ids.items[kept] < first + KP_GROUP_ROWS;
             kept++) {
            rows[kept] = members[cursor->ids.items[kept] - first];
            cursor->lines.items[kept] = line_shift + rows[kept].line;
        }
    }
    cursor->window.split.rows.count = kept;
}

kp_status kp_text_cursor_load_chosen(kp_text_cursor *cursor, size_t chunk, kp_error *error) {
    const kp_chunk_map *map = &cursor->scan->table->map.chunks[chunk];
    cursor->window.split.rows.count = 0;
    KP_TRY_ALLOC(choose(cursor, map), error);
    if (cursor->ids.count == 0) {
        return KP_OK;
    }
    const kp_status status = read_groups(cursor, map, error);
    if (status != KP_OK) {
        cursor->window.split.rows.count = 0;
        return status;
    }
    keep_chosen(cursor, map);
    cursor->row_share = 1.0 / (double)cursor->scan->chosen_count;
    return KP_OK;
}
