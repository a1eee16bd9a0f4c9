/* One XML part of a workbook, streamed through expat and matched against a table of elements.
 *
 * Elements are known by their parent and their name without its prefix, so Strict and Transitional
 * files read alike. Any other element is passed over with all that it holds. Of markup
 * compatibility's alternatives, the fallback is read. */
#ifndef KP_FORMATS_WORKBOOK_XML_H
#define KP_FORMATS_WORKBOOK_XML_H

#include "io/zip.h"
#include "source/source.h"

typedef enum kp_xml_content {
    KP_XML_ANY,
    KP_XML_TEXT,
    KP_XML_KNOWN, /* data could hide in a child that the table lacks, so that is an error */
} kp_xml_content;

/* An element's number is its place in the table, where 0 stands for the document. */
typedef struct kp_xml_element {
    int parent;
    const char *name;
    kp_xml_content content;
} kp_xml_element;

/* Names and values in turn, ended by NULL. */
typedef const char *const *kp_xml_attributes;

typedef struct kp_xml_handler {
    const kp_xml_element *elements; /* each after its parent */
    size_t element_count;
    /* Either may be NULL. A KP_ERROR_DATA gives only the cause, such as "a cell repeats". */
    kp_status (*start)(void *context, int element, kp_xml_attributes attributes, kp_error *error);
    kp_status (*end)(void *context, int element, kp_text text, kp_error *error);
    void *context;
    int repeated;          /* the element that the part mostly consists of; or 0 */
    const bool *is_enough; /* the rest is not read once this is set; or NULL */
} kp_xml_handler;

/* An open zip archive of XML parts. */
typedef struct kp_package {
    const kp_source *source;
    const char *name; /* for messages */
    kp_zip *zip;
} kp_package;

KP_MUST_CHECK kp_status kp_xml_read(const kp_package *package, const kp_zip_entry *part,
                                    const kp_xml_handler *handler, kp_error *error);

/* Puts the workbook's name before the cause that the error holds, and a remedy after it. */
kp_status kp_package_blame(const kp_package *package, kp_error *error);

/* The value, or "" when there is none. A name that starts with ':' takes any prefix. */
const char *kp_xml_attribute(kp_xml_attributes attributes, const char *name);

/* Digits between optional spaces, for a number below 2^32. */
bool kp_xml_number(kp_text text, uint32_t *number);

/* Adds a workbook's text, in which _x000D_ stands for that unit of UTF-16. */
void kp_xml_add_unescaped(kp_buffer *out, kp_text text);

#endif
