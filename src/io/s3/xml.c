#include "io/s3/xml.h"

#include <ctype.h>
#include <expat.h>
#include <limits.h>

enum { LONGEST_PATH = 512 };

typedef struct walk {
    XML_Parser parser;
    kp_element_fn take;
    void *context;
    kp_buffer path;
    kp_buffer content;
    kp_status status;
    kp_error *error;
} walk;

static kp_status malformed(kp_error *error) {
    return KP_FAIL(error, KP_ERROR_DATA, "is cut short, or is not S3's XML");
}

static void stop_on_failure(walk *own, kp_status status) {
    if (status != KP_OK) {
        own->status = status;
        (void)XML_StopParser(own->parser, XML_FALSE);
    }
}

static void begin_element(void *context, const XML_Char *name, const XML_Char **attributes) {
    (void)attributes;
    walk *own = context;
    const char *colon = strchr(name, ':');
    kp_buffer_add_byte(&own->path, '/');
    kp_buffer_add(&own->path, colon != NULL ? colon + 1 : name);
    own->content.size = 0;
    if (own->status == KP_OK && own->path.size > LONGEST_PATH) {
        stop_on_failure(own, malformed(own->error));
    }
}

static void add_content(void *context, const XML_Char *text, int size) {
    kp_buffer_append(&((walk *)context)->content, text, (size_t)size);
}

static void end_element(void *context, const XML_Char *name) {
    (void)name;
    walk *own = context;
    if (own->status != KP_OK) {
        return;
    }
    const char *path = kp_buffer_string(&own->path);
    const char *content = kp_buffer_string(&own->content);
    if (path == NULL || content == NULL) {
        stop_on_failure(own, KP_FAIL_MEMORY(own->error));
        return;
    }
    stop_on_failure(own, own->take(own->context, path, content, own->error));
    own->path.size = (size_t)(strrchr(path, '/') - path);
    own->content.size = 0;
}

/* Entities could swell, or hide elements. */
static void refuse_doctype(void *context, const XML_Char *name, const XML_Char *system_id,
                           const XML_Char *public_id, int has_subset) {
    (void)name, (void)system_id, (void)public_id, (void)has_subset;
    stop_on_failure(context, malformed(((walk *)context)->error));
}

kp_status kp_aws_xml_walk(kp_text xml, kp_element_fn take, void *context, kp_error *error) {
    walk own = {XML_ParserCreate(NULL), take, context, .error = error};
    KP_TRY_ALLOC(own.parser, error);
    XML_SetUserData(own.parser, &own);
    XML_SetElementHandler(own.parser, begin_element, end_element);
    XML_SetCharacterDataHandler(own.parser, add_content);
    XML_SetStartDoctypeDeclHandler(own.parser, refuse_doctype);
    xml = kp_text_trim(xml);
    const bool is_whole = xml.size <= INT_MAX &&
                          XML_Parse(own.parser, xml.data, (int)xml.size, XML_TRUE) == XML_STATUS_OK;
    if (!is_whole && own.status == KP_OK) {
        own.status = XML_GetErrorCode(own.parser) == XML_ERROR_NO_MEMORY ? KP_FAIL_MEMORY(error)
                                                                         : malformed(error);
    }
    XML_ParserFree(own.parser);
    kp_buffer_free(&own.path);
    kp_buffer_free(&own.content);
    return own.status;
}

typedef struct search {
    const char *path_end;
    kp_arena *arena;
    const char *found;
} search;

static kp_status take_first(void *context, const char *path, const char *content, kp_error *error) {
    (void)error;
    search *own = context;
    if (own->found == NULL && kp_ends_with(path, own->path_end)) {
        own->found = kp_arena_string(own->arena, content);
    }
    return KP_OK;
}

const char *kp_aws_xml_find(kp_text xml, const char *path_end, kp_arena *arena) {
    search own = {path_end, arena, NULL};
    kp_error ignored;
    /* An element that has ended is whole, whatever follows it. */
    (void)!kp_aws_xml_walk(xml, take_first, &own, &ignored);
    return own.found;
}

kp_aws_code kp_aws_code_in(kp_text xml) {
    kp_arena arena = {0};
    const char *found = kp_aws_xml_find(xml, "/Error/Code", &arena);
    kp_aws_code code = {""};
    for (size_t at = 0;
         found != NULL && at + 1 < sizeof code.text && isalnum((unsigned char)found[at]); at++) {
        code.text[at] = found[at];
    }
    kp_arena_free(&arena);
    return code;
}
