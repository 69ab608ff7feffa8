/* The routes, and the replies that they make. */
#ifndef SERVER_HTTPD_ANSWER_H
#define SERVER_HTTPD_ANSWER_H

#include <time.h>

#include "server/net/http.h"

enum {
    ANSWER_BYTES = 1024, /* the most that answer_put writes */
    ANSWER_IDENTITY_BYTES = 256,
    ANSWER_FILLER = 'x',
};

/* What all of one worker's replies share. */
struct site {
    struct span identity;
    time_t second;
    char common_fields[sizeof "Server: perfexp\r\nDate: Thu, 01 Jan 1970 00:00:00 GMT\r\n"];
};

enum answer_content {
    ANSWER_REFUSAL,
    ANSWER_JSON,
    ANSWER_PLAINTEXT,
    ANSWER_IDENTITY,
    ANSWER_SIZED,
};

/* All that a reply needs of its request, whose bytes may be gone by the time that its body has been skipped. */
struct answer {
    enum answer_content content;
    int status;
    uint64_t filler_bytes; /* the body of ANSWER_SIZED, which the caller writes after answer_put */
    bool head_only, closes, version_1_0;
};

/* Keeps the Date field true. */
void site_set_time(struct site *site, time_t now);

void answer_choose(struct answer *answer, const struct http_head *request);
/* The refusal of a request that cannot be framed, after which the connection closes. */
struct answer answer_refusal(int status);
/* Returns the end of what it wrote. */
char *answer_put(char *out, const struct answer *answer, const struct site *site);

#endif
