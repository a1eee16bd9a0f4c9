/* The files of web/, which are compiled in. */
#ifndef KP_SERVER_PAGE_H
#define KP_SERVER_PAGE_H

#include "server/request.h"

srv_handler srv_serve_page;

#endif
