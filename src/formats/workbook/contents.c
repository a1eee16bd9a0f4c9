/* The package's relationships lead to the workbook part, which lists the sheets, and whose own
 * relationships lead to them, the shared strings and the styles (ECMA-376, parts 1 and 2). */
#include "formats/workbook/contents.h"

#include "source/names.h"
#include "source/partitions.h"

enum { MOST_LISTED = 32 << 20, SAMPLE_SIZE = 64 << 10 };

typedef struct relationship {
    const char *kind; /* the last word of its type, which Strict and Transitional share */
    const kp_zip_entry *part;
} relationship;

typedef struct opening {
    kp_contents *contents;
    kp_name_index parts;
    kp_text folder; /* of the part whose relationships are read, with its slash */
    KP_VECTOR(relationship) relationships;
    kp_text_index ids;
    kp_buffer path;
} opening;

/* ---- Files of other kinds ---- */

static kp_status refuse_kind(const char *name, const char *kind, kp_error *error) {
    return KP_FAIL(error, KP_ERROR_DATA,
                   "%s is %s, which keyproof doesn't read; save it as .xlsx or CSV, as `soffice "
                   "--convert-to xlsx FILE` does",
                   name, kind);
}

/* Both are compound files. Only an encrypted one has a stream of this name, in UTF-16. */
static kp_status refuse_compound_file(kp_input_reader *reader, const kp_input *input, char *sample,
                                      kp_error *error) {
    static const char name[] = "E\0n\0c\0r\0y\0p\0t\0e\0d\0P\0a\0c\0k\0a\0g\0e";
    /* Its entry starts at a multiple of 128 bytes, and so lies within one piece. */
    for (uint64_t at = 0; at < input->size; at += SAMPLE_SIZE) {
        const size_t size = KP_MIN(input->size - at, (uint64_t)SAMPLE_SIZE);
        KP_TRY(kp_read_at(reader, input, at, sample, size, error));
        if (memmem(sample, size, name, sizeof name) != NULL) {
            return KP_FAIL(error, KP_ERROR_DATA,
                           "%s is a workbook with a password; save a copy without one",
                           input->name);
        }
    }
    return refuse_kind(input->name, "an old .xls workbook", error);
}

static kp_status verify_start(kp_input_reader *reader, const kp_input *input, char *sample,
                              kp_error *error) {
    const size_t size = KP_MIN(input->size, (uint64_t)4);
    KP_TRY(kp_read_at(reader, input, 0, sample, size, error));
    if (size == 4 && memcmp(sample, "\xd0\xcf\x11\xe0", size) == 0) {
        return refuse_compound_file(reader, input, sample, error);
    }
    return size < 2 || memcmp(sample, "PK", 2) == 0
               ? KP_OK
               : KP_FAIL(
                     error, KP_ERROR_DATA,
                     "%s is no .xlsx workbook, since it is no zip archive; name its real format "
                     "with --input-format, or open it in a spreadsheet program and save it as "
                     ".xlsx",
                     input->name);
}

/* ---- Relationships ---- */

/* A part's name has no case, and a writer may or may not undo its %20 in the archive. */
static const kp_zip_entry *find_part(opening *job) {
    const kp_text path = kp_buffer_text(&job->path);
    size_t found = kp_name_index_first(&job->parts, path, KP_NAME_EXACT);
    if (found == KP_NO_NAME) {
        found = kp_name_index_first(&job->parts, path, KP_NAME_ALIKE);
    }
    if (found == KP_NO_NAME) {
        const kp_text decoded = kp_percent_decode(path, &job->contents->arena);
        job->path.failed |= decoded.data == NULL;
        found =
            decoded.data != NULL ? kp_name_index_first(&job->parts, decoded, KP_NAME_ALIKE) : found;
    }
    return found != KP_NO_NAME ? &kp_zip_list(job->contents->package.zip).items[found] : NULL;
}

static const kp_zip_entry *follow(opening *job, const char *target) {
    kp_buffer *path = &job->path;
    path->size = 0;
    kp_buffer_append(path, job->folder.data, *target == '/' ? 0 : job->folder.size);
    for (size_t size = 0; *target != '\0'; target += size + (target[size] != '\0')) {
        size = strcspn(target, "/\\");
        if (size == 2 && strncmp(target, "..", size) == 0) {
            for (path->size -= path->size > 0;
                 path->size > 0 && path->data[path->size - 1] != '/';) {
                path->size--;
            }
        } else if (size > 1 || (size == 1 && *target != '.')) {
            kp_buffer_append(path, target, size);
            kp_buffer_add(path, target[size] != '\0' ? "/" : "");
        }
    }
    return find_part(job);
}

static kp_status fail_to_list(const kp_contents *contents, kp_error *error) {
    return contents->arena.is_over
               ? KP_FAIL(error, KP_ERROR_DATA, "its lists take over %d MB", MOST_LISTED >> 20)
               : KP_FAIL_MEMORY(error);
}

enum { RELATIONSHIPS = 1, RELATIONSHIP };

static kp_status add_relationship(void *context, int element, kp_xml_attributes attributes,
                                  kp_error *error) {
    opening *job = context;
    if (element != RELATIONSHIP) {
        return KP_OK;
    }
    kp_arena *arena = &job->contents->arena;
    const char *type = kp_xml_attribute(attributes, "Type");
    const char *id = kp_arena_string(arena, kp_xml_attribute(attributes, "Id"));
    const relationship made = {
        kp_arena_string(arena, strrchr(type, '/') != NULL ? strrchr(type, '/') + 1 : type),
        follow(job, kp_xml_attribute(attributes, "Target"))};
    size_t *place =
        id != NULL && made.kind != NULL ? kp_text_index_at(&job->ids, kp_text_of(id)) : NULL;
    if (place == NULL || job->path.failed || !KP_PUSH(job->relationships, made)) {
        return fail_to_list(job->contents, error);
    }
    if (*place != KP_NOT_INDEXED) {
        return KP_FAIL(error, KP_ERROR_DATA, "two relationships are called %.100s", id);
    }
    *place = job->relationships.count - 1;
    return KP_OK;
}

/* Those of the part with this name, or of the package for "". */
static kp_status read_relationships(opening *job, const char *name, kp_error *error) {
    static const kp_xml_element elements[] = {
        [RELATIONSHIPS] = {0, "Relationships"}, [RELATIONSHIP] = {RELATIONSHIPS, "Relationship"}};
    const char *slash = strrchr(name, '/');
    job->folder = (kp_text){name, slash != NULL ? (size_t)(slash + 1 - name) : 0};
    job->relationships.count = job->path.size = 0;
    kp_text_index_free(&job->ids);
    job->ids = (kp_text_index){0};
    kp_buffer_printf(&job->path, "%.*s_rels/%s.rels", (int)job->folder.size, name,
                     name + job->folder.size);
    const kp_zip_entry *part = find_part(job);
    KP_TRY_ALLOC(!job->path.failed, error);
    const kp_xml_handler handler = {elements, KP_COUNT(elements), add_relationship, .context = job};
    return part != NULL ? kp_xml_read(&job->contents->package, part, &handler, error) : KP_OK;
}

static const kp_zip_entry *related(const opening *job, const char *kind) {
    for (size_t index = 0; index < job->relationships.count; index++) {
        if (strcmp(job->relationships.items[index].kind, kind) == 0) {
            return job->relationships.items[index].part;
        }
    }
    return NULL;
}

/* ---- The workbook part ---- */

enum { WORKBOOK = 1, PROPERTIES, SHEETS, SHEET, CALCULATION };

static kp_status add_sheet(opening *job, kp_xml_attributes attributes, kp_error *error) {
    kp_contents *contents = job->contents;
    kp_buffer name = {0};
    kp_xml_add_unescaped(&name, kp_text_of(kp_xml_attribute(attributes, "name")));
    kp_sheet sheet = {kp_arena_take(&contents->arena, &name),
                      .is_hidden = kp_ends_with(kp_xml_attribute(attributes, "state"), "hidden")};
    const size_t place =
        kp_text_index_find(&job->ids, kp_text_of(kp_xml_attribute(attributes, ":id")));
    /* Excel lists the modules of old macros as sheets with no part. */
    if (place != KP_NOT_INDEXED) {
        const relationship *own = &job->relationships.items[place];
        sheet.part = own->part;
        sheet.has_cells = strcmp(own->kind, "chartsheet") != 0 &&
                          strcmp(own->kind, "dialogsheet") != 0 &&
                          !kp_ends_with(own->kind, "macrosheet");
    } else {
        sheet.has_cells = !sheet.is_hidden || *kp_xml_attribute(attributes, ":id") != '\0';
    }
    if (sheet.name != NULL && *sheet.name == '\0') {
        return KP_FAIL(error, KP_ERROR_DATA, "a sheet has no name");
    }
    return sheet.name != NULL && KP_PUSH(contents->sheets, sheet) ? KP_OK
                                                                  : fail_to_list(contents, error);
}

static bool is_set(kp_xml_attributes attributes, const char *name) {
    const char *setting = kp_xml_attribute(attributes, name);
    return strcmp(setting, "1") == 0 || strcasecmp(setting, "true") == 0;
}

static kp_status take_element(void *context, int element, kp_xml_attributes attributes,
                              kp_error *error) {
    opening *job = context;
    if (element == PROPERTIES) {
        job->contents->counts_from_1904 = is_set(attributes, "date1904");
    } else if (element == CALCULATION) {
        job->contents->awaits_results = is_set(attributes, "fullCalcOnLoad");
    }
    return element == SHEET ? add_sheet(job, attributes, error) : KP_OK;
}

static kp_status read_contents(opening *job, kp_error *error) {
    static const kp_xml_element elements[] = {[WORKBOOK] = {0, "workbook"},
                                              [PROPERTIES] = {WORKBOOK, "workbookPr"},
                                              [SHEETS] = {WORKBOOK, "sheets"},
                                              [SHEET] = {SHEETS, "sheet"},
                                              [CALCULATION] = {WORKBOOK, "calcPr"}};
    kp_contents *contents = job->contents;
    const kp_package *package = &contents->package;
    const kp_zip_entries entries = kp_zip_list(package->zip);
    for (const kp_zip_entry *at = entries.items; at < entries.items + entries.count; at++) {
        KP_TRY_ALLOC(kp_name_index_add(&job->parts, kp_text_of(at->name + (*at->name == '/'))),
                     error);
    }
    KP_TRY(read_relationships(job, "", error));
    const kp_zip_entry *workbook = related(job, "officeDocument");
    if (workbook == NULL && kp_zip_find(package->zip, "content.xml") != NULL) {
        return refuse_kind(package->name, "an OpenDocument file, such as .ods", error);
    }
    if (workbook == NULL) {
        kp_error_set(error, KP_ERROR_DATA, "it is a zip archive with no workbook part");
        return kp_package_blame(package, error);
    }
    if (kp_ends_with(workbook->name, ".bin")) {
        return refuse_kind(package->name, "a binary .xlsb workbook", error);
    }
    KP_TRY(read_relationships(job, workbook->name + (*workbook->name == '/'), error));
    contents->strings = related(job, "sharedStrings");
    contents->styles = related(job, "styles");
    const kp_xml_handler handler = {elements, KP_COUNT(elements), take_element, .context = job};
    return kp_xml_read(package, workbook, &handler, error);
}

kp_status kp_contents_open(kp_contents *contents, const kp_source *source, const kp_input *input,
                           kp_error *error) {
    *contents = (kp_contents){{source, .name = input->name}, .arena.most = MOST_LISTED};
    char *sample = kp_arena_bytes(&contents->arena, SAMPLE_SIZE);
    KP_TRY_ALLOC(sample, error);
    kp_input_reader reader = {0};
    kp_status status = verify_start(&reader, input, sample, error);
    kp_input_reader_close(&reader);
    KP_TRY(status);
    KP_TRY(kp_zip_open(input, &contents->package.zip, error));
    opening job = {.contents = contents};
    status = read_contents(&job, error);
    kp_name_index_free(&job.parts);
    free(job.relationships.items);
    kp_text_index_free(&job.ids);
    kp_buffer_free(&job.path);
    return status;
}

void kp_contents_close(kp_contents *contents) {
    kp_zip_close(contents->package.zip);
    kp_arena_free(&contents->arena);
    free(contents->sheets.items);
}
