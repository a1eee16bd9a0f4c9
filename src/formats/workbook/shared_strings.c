#include "formats/workbook/shared_strings.h"

#include "base/memory.h"

/* A phonetic guide, <rPh>, has texts too. It is no part of the value, so it is not listed. */
enum { TABLE = 1, ITEM, TEXT, RUN, RUN_TEXT };

typedef struct reading {
    kp_shared_strings *strings;
    kp_buffer text;
} reading;

static kp_status add_start(kp_shared_strings *strings, kp_error *error) {
    const uint64_t start = kp_paged_size(&strings->texts);
    return kp_paged_append(&strings->starts, &start, sizeof start, error);
}

static kp_status take_text(void *context, int element, kp_text text, kp_error *error) {
    reading *job = context;
    if (element == TEXT || element == RUN_TEXT) {
        job->text.size = 0;
        kp_xml_add_unescaped(&job->text, text);
        KP_TRY_ALLOC(!job->text.failed, error);
        text = kp_buffer_text(&job->text);
        return kp_paged_append(&job->strings->texts, text.data, text.size, error);
    }
    job->strings->count += element == ITEM;
    return element == ITEM ? add_start(job->strings, error) : KP_OK;
}

kp_status kp_shared_strings_read(const kp_contents *contents, kp_shared_strings *strings,
                                 kp_error *error) {
    static const kp_xml_element elements[] = {[TABLE] = {0, "sst", KP_XML_KNOWN},
                                              [ITEM] = {TABLE, "si"},
                                              [TEXT] = {ITEM, "t", KP_XML_TEXT},
                                              [RUN] = {ITEM, "r"},
                                              [RUN_TEXT] = {RUN, "t", KP_XML_TEXT}};
    const kp_package *package = &contents->package;
    const kp_source_setup *setup = &package->source->setup;
    const kp_spool spool = {.folder = setup->temp_dir, .descriptor = -1};
    /* They are freed before any key is kept, and so may take the keys' share. */
    const size_t share = kp_memory_for_keys(setup->memory_limit);
    *strings = (kp_shared_strings){.texts = {spool, package->name, .most_in_memory = share / 4 * 3},
                                   .starts = {spool, package->name, .most_in_memory = share / 4}};
    if (contents->strings == NULL) {
        return KP_OK;
    }
    KP_TRY(add_start(strings, error));
    reading job = {.strings = strings};
    const kp_xml_handler handler = {elements, KP_COUNT(elements), .end = take_text, .context = &job,
                                    .repeated = ITEM};
    const kp_status status = kp_xml_read(package, contents->strings, &handler, error);
    kp_buffer_free(&job.text);
    return status;
}

void kp_shared_strings_free(kp_shared_strings *strings) {
    kp_paged_free(&strings->texts);
    kp_paged_free(&strings->starts);
}
