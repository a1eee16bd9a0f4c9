/* Loading the chosen rows of a chunk. Only the groups that hold one are read, neighbours in one
 * call, so a few rows cost a few small reads and many cost about what a full scan does. */
#include "formats/text/scan.h"

/* Reading through a gap this small is cheaper than another call. */
enum { SMALL_GAP = 2048 };

static uint64_t group_offset(const kp_chunk_map *map, size_t group) {
    const bool exists = group * KP_GROUP_ROWS < map->rows;
    return map->start.offset + (exists ? map->groups[group].offset : map->size);
}

/* Lists the group, and those before it that are cheaper to read than to pass. */
static bool add_group(kp_text_cursor *cursor, const kp_chunk_map *map, uint32_t group,
                      uint32_t chosen) {
    const size_t count = cursor->groups.count;
    uint32_t unlisted = count > 0 ? cursor->groups.items[count - 1].index + 1 : group;
    if (group_offset(map, group) - group_offset(map, unlisted) > SMALL_GAP) {
        unlisted = group;
    }
    for (; unlisted <= group; unlisted++) {
        if (!KP_PUSH(cursor->groups, (kp_chosen_group){unlisted, unlisted == group ? chosen : 0})) {
            return false;
        }
    }
    return true;
}

/* Lists the groups to read for the chunk's chosen rows, and makes room for those. */
static bool choose(kp_text_cursor *cursor, const kp_chunk_map *map) {
    const kp_row_set *set = cursor->scan->rows;
    const kp_row_id first = kp_row_id_of(cursor->file, map->start.row);
    size_t count = 0;
    cursor->groups.count = 0;
    for (size_t row = 0; row < map->rows; row += KP_BATCH_ROWS) {
        const kp_batch part = {.count = KP_MIN(map->rows - row, (size_t)KP_BATCH_ROWS),
                               .first_row = first + row};
        kp_mask mask;
        kp_row_set_mask(set, &part, &mask);
        for (size_t at = 0; at < part.count; at += KP_GROUP_ROWS) {
            const uint32_t chosen = (uint32_t)(mask.words[at / 64] >> at % 64);
            if (chosen == 0) {
                continue;
            }
            count += (size_t)__builtin_popcount(chosen);
            if (!add_group(cursor, map, (uint32_t)((row + at) / KP_GROUP_ROWS), chosen)) {
                return false;
            }
        }
    }
    return KP_RESERVE(cursor->ids, count) && KP_RESERVE(cursor->lines, count);
}

static kp_status read_groups(kp_text_cursor *cursor, const kp_chunk_map *map, kp_error *error) {
    kp_text_window *window = &cursor->window;
    const kp_text_file *file = &cursor->scan->table->files[cursor->file].text;
    const kp_chosen_group *groups = cursor->groups.items;
    size_t row_count = 0;
    kp_window_move(window, file, 0);
    for (size_t at = 0; at < cursor->groups.count;) {
        const size_t first = groups[at].index;
        size_t end = first;
        for (; at < cursor->groups.count && groups[at].index == end; at++) {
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

/* Moves the chosen rows to the front of the split, and works out their ids and lines. */
static void keep_chosen(kp_text_cursor *cursor, const kp_chunk_map *map) {
    kp_split_row *const rows = cursor->window.split.rows.items;
    kp_row_id *const ids = cursor->ids.items;
    uint64_t *const lines = cursor->lines.items;
    size_t kept = 0;
    for (size_t at = 0; at < cursor->groups.count; at++) {
        const kp_chosen_group group = cursor->groups.items[at];
        const kp_split_row *members = rows + at * KP_GROUP_ROWS;
        const uint64_t line_shift = map->start.line + map->groups[group.index].line - members->line;
        const kp_row_id first =
            kp_row_id_of(cursor->file, map->start.row + (uint64_t)group.index * KP_GROUP_ROWS);
        for (uint32_t rest = group.chosen; rest != 0; rest &= rest - 1, kept++) {
            const size_t member = (size_t)__builtin_ctz(rest);
            ids[kept] = first + member;
            lines[kept] = line_shift + members[member].line;
            rows[kept] = members[member];
        }
    }
    cursor->window.split.rows.count = kept;
}

kp_status kp_text_cursor_load_chosen(kp_text_cursor *cursor, size_t chunk, kp_error *error) {
    const kp_chunk_map *map = &cursor->scan->table->map.chunks[chunk];
    cursor->window.split.rows.count = 0;
    KP_TRY_ALLOC(choose(cursor, map), error);
    if (cursor->groups.count == 0) {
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
