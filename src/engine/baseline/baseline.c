#include "engine/baseline/baseline.h"

#include "base/temp_file.h"
#include "engine/baseline/definition.h"
#include "engine/task.h"

#include <unistd.h>

/* In the temporary file, the key follows. */
typedef struct group_head {
    uint64_t count;
    uint64_t key_size;
} group_head;

static kp_status fail(const kp_baseline *baseline, kp_error *error) {
    return KP_FAIL_ERRNO(error, "can't keep the keys of %s in %s (--temp-dir)", baseline->path,
                         baseline->engine->options.temp_dir);
}

kp_baseline_entry *kp_baseline_find(const kp_baseline *baseline, const json_t *named) {
    const size_t place = kp_text_index_find(&baseline->places, kp_address_key(named, 0));
    return place != KP_NOT_INDEXED ? baseline->entries.items[place] : NULL;
}

kp_baseline_entry *kp_baseline_add_entry(kp_baseline *baseline, json_t *definition) {
    kp_baseline_entry *entry = KP_NEW(&baseline->arena, kp_baseline_entry, 1);
    baseline->places.collation = &kp_definition_collation;
    if (entry == NULL || !KP_RESERVE(baseline->entries, baseline->entries.count + 1) ||
        !kp_text_index_add(&baseline->places, kp_address_key(definition, 0),
                           baseline->entries.count)) {
        return NULL;
    }
    baseline->entries.items[baseline->entries.count++] = entry;
    *entry = (kp_baseline_entry){json_incref(definition), .owner = baseline};
    return entry;
}

static kp_status open_groups(kp_baseline *baseline, kp_error *error) {
    const int descriptor = kp_temp_file_open(baseline->engine->options.temp_dir);
    if (descriptor < 0) {
        return fail(baseline, error);
    }
    baseline->groups = fdopen(descriptor, "w+");
    if (baseline->groups == NULL) {
        (void)close(descriptor);
        return KP_FAIL_MEMORY(error);
    }
    return KP_OK;
}

kp_status kp_baseline_add_group(kp_baseline_entry *entry, kp_text key, uint64_t count,
                                kp_error *error) {
    kp_baseline *baseline = entry->owner;
    KP_TRY(baseline->groups == NULL ? open_groups(baseline, error) : KP_OK);
    if (entry->group_count++ == 0) {
        entry->offset = ftello(baseline->groups);
    }
    const group_head head = {count, key.size};
    return entry->offset >= 0 && fwrite(&head, sizeof head, 1, baseline->groups) == 1 &&
                   fwrite(key.data, 1, key.size, baseline->groups) == key.size
               ? KP_OK
               : fail(baseline, error);
}

kp_status kp_baseline_next(kp_baseline_cursor *cursor, kp_error *error) {
    const kp_baseline_entry *entry = cursor->entry;
    cursor->count = 0;
    cursor->key.size = 0;
    if (entry == NULL || cursor->taken == entry->group_count) {
        return KP_OK;
    }
    FILE *file = entry->owner->groups;
    group_head head;
    if ((cursor->taken++ == 0 && fseeko(file, entry->offset, SEEK_SET) != 0) ||
        fread(&head, sizeof head, 1, file) != 1) {
        return fail(entry->owner, error);
    }
    KP_TRY_ALLOC(kp_buffer_reserve(&cursor->key, head.key_size), error);
    cursor->key.size = fread(cursor->key.data, 1, head.key_size, file);
    cursor->count = head.count;
    return cursor->key.size == head.key_size ? KP_OK : fail(entry->owner, error);
}

void kp_baseline_free(kp_baseline *baseline) {
    for (size_t index = 0; index < baseline->entries.count; index++) {
        json_decref(baseline->entries.items[index]->definition);
    }
    if (baseline->groups != NULL) {
        (void)fclose(baseline->groups);
    }
    free((void *)baseline->entries.items);
    kp_text_index_free(&baseline->places);
    kp_arena_free(&baseline->arena);
}
