#include "formats/avro/unions.h"

#include "model/caseless.h"

#include <xxhash.h>

typedef struct walk {
    kp_source *source;
    const char *file;
    kp_text_index members; /* by the hash of a branch and of the way to it */
    kp_arena arena;
    kp_buffer field; /* a dotted path */
    kp_error *error;
} walk;

static kp_status note_member(walk *job, uint64_t way, size_t member, bool *has_moved) {
    const uint64_t *key = KP_COPY(&job->arena, &way, 1, 0);
    size_t *known = key != NULL
                        ? kp_text_index_at(&job->members, (kp_text){(const char *)key, sizeof *key})
                        : NULL;
    KP_TRY_ALLOC(known, job->error);
    *known = *known == KP_NOT_INDEXED ? member : *known;
    *has_moved |= *known != member;
    return KP_OK;
}

/* `field` is NULL for all. */
static kp_status doubt(const walk *job, const char *field) {
    return kp_doubts_add(job->source->setup.doubts, (kp_doubt){.field = field}, job->error,
                         "%s orders the branches of a union%s%s unlike an earlier file, so equal "
                         "values may differ; write the files with one schema",
                         job->file, field != NULL ? " in " : "", field != NULL ? field : "");
}

static kp_status visit(walk *job, const kp_avro_node *node, uint64_t way, bool *has_moved);

static kp_status visit_field(walk *job, const kp_avro_node *node, const char *name, uint64_t way,
                             bool *has_moved) {
    const size_t size = job->field.size;
    kp_buffer_add(&job->field, size > 0 ? "." : "");
    kp_buffer_add(&job->field, name);
    bool is_doubted = false;
    KP_TRY(visit(job, node, kp_caseless.hash(kp_text_of(name), way), &is_doubted));
    const char *field = kp_buffer_string(&job->field);
    KP_TRY_ALLOC(field, job->error);
    job->field.size = size;
    *has_moved |= is_doubted;
    return is_doubted ? doubt(job, field) : KP_OK;
}

static kp_status visit(walk *job, const kp_avro_node *node, uint64_t way, bool *has_moved) {
    if (node->kind < KP_AVRO_ARRAY || node->kind == KP_AVRO_RECURSION) {
        return KP_OK;
    }
    for (size_t index = 0, member = 0; index < node->count; index++) {
        const kp_avro_node *child = node->children[index];
        if (node->kind == KP_AVRO_RECORD) {
            KP_TRY(visit_field(job, child, node->type.members[index].name, way, has_moved));
        } else if (!node->has_choice) {
            KP_TRY(visit(job, child, way, has_moved));
        } else if (child->kind != KP_AVRO_NULL) {
            const uint64_t branch =
                XXH3_64bits_withSeed(child->name.data, child->name.size, way + child->kind);
            KP_TRY(note_member(job, branch, member, has_moved));
            KP_TRY(visit_field(job, child, node->type.members[member++].name, branch, has_moved));
        }
    }
    return KP_OK;
}

kp_status kp_avro_doubt_unions(kp_source *source, const kp_avro_files *files, kp_error *error) {
    walk job = {source, .error = error};
    kp_status status = KP_OK;
    for (size_t index = 0; status == KP_OK && files->roots.count > 1 && index < files->roots.count;
         index++) {
        const size_t file = files->schemas.items[index].first_file_with_rows;
        bool has_moved = false;
        if (file != KP_NO_FILE) {
            job.file = files->items[file].input.name;
            status = visit(&job, files->roots.items[index], 0, &has_moved);
        }
        /* The records themselves are that union. */
        if (status == KP_OK && has_moved && files->roots.items[index]->has_choice) {
            status = doubt(&job, NULL);
        }
    }
    kp_text_index_free(&job.members);
    kp_arena_free(&job.arena);
    kp_buffer_free(&job.field);
    return status;
}
