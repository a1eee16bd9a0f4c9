#include "server/page.h"

#include "base/embedded.h"

extern const kp_embedded_file srv_page_files[];

static const char *type_of(const char *path) {
    return kp_ends_with(path, ".js")    ? "text/javascript; charset=utf-8"
           : kp_ends_with(path, ".css") ? "text/css; charset=utf-8"
           : kp_ends_with(path, ".svg") ? "image/svg+xml"
                                        : "text/html; charset=utf-8";
}

kp_status srv_serve_page(srv_request *request) {
    const char *path = request->path + (request->path[0] == '/');
    const kp_embedded_file *file = srv_page_files;
    while (file->path != NULL && strcmp(file->path, path[0] != '\0' ? path : "index.html") != 0) {
        file++;
    }
    if (file->path == NULL) {
        return srv_refuse(request, MHD_HTTP_NOT_FOUND,
                          "there is nothing at %.200s; the page is at /, and the API under /api/",
                          request->path);
    }
    if (strcmp(request->method, "GET") != 0 && strcmp(request->method, "HEAD") != 0) {
        request->answer.allowed_methods = "GET";
        return srv_refuse(request, MHD_HTTP_METHOD_NOT_ALLOWED,
                          "the page takes only GET; the API is under /api/");
    }
    request->answer.code = MHD_HTTP_OK;
    request->answer.type = type_of(file->path);
    kp_buffer_append(&request->answer.content, file->content->data, file->content->size);
    return KP_OK;
}
